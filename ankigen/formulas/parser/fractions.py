"""Converts a slash to a fraction where the numerator and the denominator are unambiguous."""

from ankigen.formulas.lexer.token_types import expand_types
from ankigen.formulas.nodes import BigOperator, Fraction, Node
from ankigen.formulas.parser.rows import RowItem, join_items, strip_brackets

# Operators that have lower precedence than a slash for every author.
_TERM_SEPARATORS = {*expand_types("SIGN RELATION tilde arrow given separator"), "unary_sign"}
_DENOMINATOR_TYPES = expand_types("SYMBOL OPEN root differential word capitals acronym")
_NUMERATOR_TYPES = _DENOMINATOR_TYPES | expand_types("product short prefix")
_OPERATORS = {*expand_types("INFIX"), "unary_sign"}
_OPEN = expand_types("OPEN")


def convert_fractions(items: list[RowItem]) -> list[RowItem]:
    converted_items: list[RowItem] = []
    term_start = 0
    for index, item in enumerate(items):
        if item.item_type in _TERM_SEPARATORS:
            converted_items += [*_convert_term(items[term_start:index]), item]
            term_start = index + 1
    return converted_items + _convert_term(items[term_start:])


def _convert_term(items: list[RowItem]) -> list[RowItem]:
    """Return `items` unchanged if they have two readings, as `a/b/c`, `1/2x`, `a*b/c` and `sin x/y` do."""
    slash_indexes = [index for index, item in enumerate(items) if item.item_type == "slash"]
    if len(slash_indexes) != 1:
        return items
    numerator = items[: slash_indexes[0]]
    after_slash = items[slash_indexes[0] + 1 :]
    has_prefix = len(after_slash) > 1 and after_slash[0].node in (r"\partial", r"\Delta")  # ∂w is one symbol
    denominator_length = 2 if has_prefix else 1
    denominator = after_slash[:denominator_length]
    remainder = after_slash[denominator_length:]
    if not _is_numerator(numerator) or not _is_denominator(denominator, remainder):
        return items
    fraction = Fraction(top=_join_operand(numerator), bottom=_join_operand(denominator))
    return [RowItem(node=fraction, item_type="fraction", first_token=numerator[0].first_token), *remainder]


def _is_numerator(items: list[RowItem]) -> bool:
    if not items or any(item.item_type not in _NUMERATOR_TYPES for item in items):
        return False
    if any(item.first_token.leading_spaces for item in items[1:]):
        return False
    is_sum_of_fractions = isinstance(items[0].node, BigOperator) and items[-1].item_type == "number"  # Σ1/n²
    return not is_sum_of_fractions


def _is_denominator(items: list[RowItem], remainder: list[RowItem]) -> bool:
    if not items or items[-1].item_type not in _DENOMINATOR_TYPES:
        return False
    if not remainder:
        return True
    # A space ends a denominator only in a coefficient (β/2 x) or a derivative (d/dx f).
    if len(items) == 1 and items[0].item_type not in ("number", "differential"):
        return False
    next_item = remainder[0]
    if next_item.item_type in _OPERATORS:
        return False
    is_derivative_argument = items[0].item_type == "differential" and next_item.item_type in _OPEN
    return next_item.first_token.leading_spaces > 0 or is_derivative_argument


def _join_operand(items: list[RowItem]) -> Node:
    node = join_items(items)
    return strip_brackets(node) if items[0].first_token.text == "(" else node
