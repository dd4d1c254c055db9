"""The spellings by which the search of a page finds a TeX command."""

from ankigen.formulas.lexer.symbols import SYMBOLS, THIN_SPACE
from ankigen.patterns import define_pattern

_COMMAND = define_pattern(r"\\(?:[a-zA-Z]+|\|)")
# The formula finder writes the value where an author may write the key.
_CANONICAL_COMMANDS = {
    r"\leq": r"\le", r"\geq": r"\ge", r"\neq": r"\ne", r"\rightarrow": r"\to", r"\implies": r"\Rightarrow",
    r"\iff": r"\Leftrightarrow", r"\wedge": r"\land", r"\vee": r"\lor", r"\ldots": r"\dots", r"\lVert": r"\|",
    r"\rVert": r"\|", r"\varnothing": r"\emptyset",
}  # fmt: skip
_EXTRA_SPELLINGS = {r"\mid": "|", r"\vert": "|", r"\sum": "Σ", r"\prod": "Π", r"\lt": "<", r"\gt": ">"}


def get_tex_spellings() -> dict[str, list[str]]:
    r"""Return the spellings of each TeX command, the displayed one first: `\beta` has `β` and `beta`."""
    spellings: dict[str, list[str]] = {}
    for spelling, symbol in sorted(SYMBOLS.items(), key=lambda item: item[0].isascii()):
        if _COMMAND.fullmatch(symbol.tex) and spelling != THIN_SPACE and "\\" not in spelling:
            spellings.setdefault(symbol.tex, []).append(spelling)
    for command, spelling in _EXTRA_SPELLINGS.items():
        spellings.setdefault(command, []).append(spelling)
    return spellings | {alias: spellings[command] for alias, command in _CANONICAL_COMMANDS.items()}
