"""Finds the letters of a paragraph whose trailing digit is an index, and not an exponent typed on the baseline."""

from ankigen.patterns import define_pattern

POSSIBLE_EXPONENTS = ("2", "3", "4")

_NUMBERED_LETTER = define_pattern(r"[015-9₀-₉](?<=([^\W\d_]).)")
_POSSIBLY_SQUARED_LETTER = define_pattern(r"[234](?<=([^\W\d_]).)")


def find_indexed_letters(text: str) -> frozenset[str]:
    """Return a set with `x` if `text` has both `x2` and `x1`."""
    letters = frozenset(_POSSIBLY_SQUARED_LETTER.findall(text))
    if not letters:
        return letters
    return letters.intersection(_NUMBERED_LETTER.findall(text))
