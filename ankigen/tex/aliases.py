"""The symbols of KaTeX and Wikipedia that Anki's MathJax knows under another name."""

from collections.abc import Container

from ankigen.patterns import define_pattern
from ankigen.tex.macros import expand_macros

_NUMBER_SETS = {"N": "N natnums", "Z": "Z", "Q": "Q", "R": "R reals Reals", "C": "C cnums Complex"}
_SYNONYMS = {
    "emptyset": "empty", "exists": "exist", "infty": "infin", "in": "isin", "langle": "lang", "rangle": "rang",
    "rightarrow": "rarr", "leftarrow": "larr", "leftrightarrow": "harr lrarr", "uparrow": "uarr", "downarrow": "darr",
    "Rightarrow": "Rarr rArr", "Leftarrow": "Larr lArr", "Leftrightarrow": "Harr hArr Lrarr lrArr",
    "subset": "sub", "subseteq": "sube", "supseteq": "supe", "pm": "plusmn", "cdot": "sdot", "aleph": "alef alefsym",
}  # fmt: skip
_ALIASES = {
    **{alias: f"\\mathbb{{{letter}}}" for letter, aliases in _NUMBER_SETS.items() for alias in aliases.split()},
    **{alias: f"\\{command}" for command, aliases in _SYNONYMS.items() for alias in aliases.split()},
}
_ALIAS = define_pattern(rf"\\({'|'.join(_ALIASES)})(?![A-Za-z])")


def has_alias(tex: str) -> bool:
    return _ALIAS.search(tex) is not None


def expand_aliases(tex: str, defined_commands: Container[str]) -> str:
    """Return `tex` with MathJax's name for each alias, unless the note defines it as one of `defined_commands`."""
    aliases = {name: _ALIASES[name] for name in _ALIAS.findall(tex) if f"\\{name}" not in defined_commands}
    return expand_macros(tex, aliases)
