"""Messages that suggest a replacement for a command or environment that Anki's MathJax does not know."""

from collections.abc import Iterable

from ankigen.tex.names import COMMANDS, ENVIRONMENTS

# Commands of LaTeX packages, KaTeX and Wikipedia.
_COMMAND_REPLACEMENTS = {
    r"\bm": r"\boldsymbol",
    r"\bold": r"\mathbf",
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\emph": r"\textit",
    r"\textsc": r"\text",
    r"\intertext": r"\text",
    r"\textsuperscript": r"^{\text{…}}",
    r"\textsubscript": r"_{\text{…}}",
    r"\nicefrac": r"\tfrac",
    r"\sfrac": r"\tfrac",
    r"\argmax": r"\operatorname*{arg\,max}",
    r"\argmin": r"\operatorname*{arg\,min}",
    r"\abs": r"\lvert … \rvert",
    r"\norm": r"\lVert … \rVert",
    r"\llbracket": r"[\![",
    r"\rrbracket": r"]\!]",
    r"\dd": r"\mathrm{d}",
    r"\dv": r"\frac{d…}{d…}",
    r"\pdv": r"\frac{\partial …}{\partial …}",
    r"\grad": r"\nabla",
    r"\oiint": "∯",
    r"\euro": r"\text{€}",
    r"\AA": r"\text{Å}",
    r"\qed": r"\blacksquare",
    **dict.fromkeys((r"\SI", r"\si", r"\unit"), r"\pu{…}"),
    **{f"\\{letter}": f"\\mathbb{{{letter}}}" for letter in "EP"},
    **{f"\\{name}": f"\\operatorname{{{name}}}" for name in ("Var", "Cov", "tr", "sgn", "rank", "diag", "lcm")},
}
_ENVIRONMENT_REPLACEMENTS = {"tabular": "array", "displaymath": "equation*", "math": "equation*"}


def describe_unknown_command(command: str) -> str:
    if command == "#":
        return "a bare `#` is not allowed in math: write `\\#`"
    if command in _COMMAND_REPLACEMENTS:
        return f"`{command}` is not in Anki's MathJax: use `{_COMMAND_REPLACEMENTS[command]}`"
    if suggestions := [
        f"`{suggestion}`"
        for suggestion in (_find_similar_name(command, COMMANDS), _split_trailing_letters(command))
        if suggestion
    ]:
        return f"unknown command `{command}`: did you mean {' or '.join(suggestions)}?"
    return f"unknown command `{command}`: correct its name, or define it under [macros] in ankigen.toml"


def describe_unknown_environment(name: str) -> str:
    if name in _ENVIRONMENT_REPLACEMENTS:
        return f"`{name}` is not in Anki's MathJax: use `{_ENVIRONMENT_REPLACEMENTS[name]}`"
    if suggestion := _find_similar_name(name, ENVIRONMENTS):
        return f"unknown environment `{name}`: did you mean `{suggestion}`?"
    return f"unknown environment `{name}`: use one such as `aligned`, `cases`, `array` or `pmatrix`"


def _find_similar_name(name: str, known_names: Iterable[str]) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    # Nearly every short name is one edit away from another.
    max_distance = 0 if len(name) < 4 else 1 if len(name) < 9 else 2
    best_match = process.extractOne(name, list(known_names), scorer=OSA.distance, score_cutoff=max_distance)
    return best_match[0] if best_match else None


def _split_trailing_letters(command: str) -> str | None:
    """Return `\\pi r` for `\\pir`, or None if `command` does not start with a known command."""
    for letter_count in (1, 2):
        if len(command) - letter_count > 2 and command[:-letter_count] in COMMANDS:
            return f"{command[:-letter_count]} {command[-letter_count:]}"
    return None
