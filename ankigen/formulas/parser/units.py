"""Decides whether letters are a unit or a variable."""

from collections.abc import Sequence

from ankigen.formulas.lexer.token_types import expand_types
from ankigen.formulas.lexer.words import UNIT_LETTERS, UNITS
from ankigen.formulas.parser.cursor import Cursor
from ankigen.formulas.parser.rows import ItemType

_AFTER_UNIT = expand_types("edge caret superscript unit unit_letter CLOSE equals")


def is_at_unit(cursor: Cursor, previous_types: Sequence[ItemType]) -> bool:
    """Return whether the next token is a unit. `kg` is one; `m` is one only after a number or another unit.

    `previous_types`: the types of the preceding items of the row.
    """
    if cursor.peek_token().token_type == "unit":
        return not previous_types or previous_types[-1] in ("number", "measurement_unit", "slash")
    if not previous_types:
        return False
    last_type = previous_types[-1]
    second_last_type = previous_types[-2] if len(previous_types) > 1 else None
    if last_type in ("slash", "times", "star"):
        return second_last_type in ("measurement_unit", "unit")
    if last_type == "measurement_unit" or cursor.peek_type(-1) == "degree":
        return True
    if last_type != "number" or second_last_type == "slash":  # 1/2 m v^2
        return False
    return _is_unit_after_number(cursor)


def _is_unit_after_number(cursor: Cursor) -> bool:
    is_spaced = cursor.peek_token().leading_spaces > 0
    second_token, third_token = cursor.peek_token(1), cursor.peek_token(2)
    if cursor.peek_type(1) == "slash":
        denominator = third_token.text
        return denominator in UNITS or denominator == "s" or (denominator in UNIT_LETTERS and is_spaced)
    is_quotient = second_token.text in UNIT_LETTERS and third_token.tex.startswith("-1")  # J C⁻¹
    is_adjacent_times = second_token.token_type == "times" and not second_token.leading_spaces
    is_product = is_adjacent_times and third_token.text in UNIT_LETTERS  # N·m
    return is_spaced and (is_quotient or is_product or cursor.peek_type(1) in _AFTER_UNIT)
