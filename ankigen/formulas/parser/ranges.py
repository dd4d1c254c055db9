"""Distinguishes the dash of a range, such as `n = 10-20`, from a minus sign."""

from ankigen.formulas.lexer.token_types import expand_types
from ankigen.formulas.lexer.words import UNIT_LETTERS
from ankigen.formulas.parser.cursor import Cursor

_BEFORE_RANGE = expand_types("RELATION tilde edge")
_AFTER_RANGE = expand_types("percent degree unit times edge")


def is_range_dash(cursor: Cursor) -> bool:
    """Return whether the consumed dash joins two ascending numbers, or two powers of ten, that form a whole side."""
    if cursor.peek_token(-1).leading_spaces or not cursor.is_adjacent(("number",)):
        return False
    is_power = cursor.peek_type(-2) == cursor.peek_type(1) == "superscript"
    first_offset, next_offset = (-3, 2) if is_power else (-2, 1)
    if cursor.peek_type(first_offset) != "number" or cursor.peek_type(first_offset - 1) not in _BEFORE_RANGE:
        return False
    if cursor.peek_type(next_offset) not in _AFTER_RANGE and cursor.peek_token(next_offset).text not in UNIT_LETTERS:
        return False
    first_number, second_number = cursor.peek_token(first_offset).text, cursor.peek_token().text
    if is_power:
        return first_number == second_number == "10"
    return first_number == "10" or _is_ascending(first_number, second_number)  # 10-7 may also be a flattened power


def _is_ascending(first_number: str, second_number: str) -> bool:
    try:
        return float(first_number.replace(",", "")) < float(second_number.replace(",", ""))
    except ValueError:  # a vulgar fraction, or dimensions such as 800x600
        return False
