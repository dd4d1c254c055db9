"""Joins a sequence of operators and factors into one node."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from ankigen.formulas.lexer.token_types import TokenType
from ankigen.formulas.lexer.tokenizer import Token
from ankigen.formulas.nodes import Function, Group, Node, Row

# The type of an item's first token, or the role that the parser found for the item.
ItemType = TokenType | Literal["unary_sign", "measurement_unit", "fraction"]

MOD_FUNCTION = Function(command=r"\operatorname{mod}")
_GROUPING_BRACKETS = (("(", ")"), (r"\{", r"\}"))


class RowItem(Struct):
    node: Node
    item_type: ItemType
    first_token: Token


def join_items(items: Sequence[RowItem]) -> Node:
    """Return `items` as one node. TeX ignores spaces between them, but authors edit what `convert` writes."""
    if not items:
        return ""
    if len(items) == 1:
        return items[0].node
    previous_item = items[0]
    parts = [previous_item.node]
    for item in items[1:]:
        parts += _get_spacing(previous_item, item), item.node
        previous_item = item
    return Row(parts=tuple(parts))


def _get_spacing(previous_item: RowItem, item: RowItem) -> str:
    if previous_item.item_type == "number" == item.item_type or _is_modulus(item):  # [1 0] is not [10]
        return r" \; "
    if previous_item.item_type == "unary_sign":
        return "" if previous_item.node in ("+", "-") else " "
    if previous_item.item_type == "slash" or item.item_type in ("separator", "slash"):
        return ""
    token = item.first_token
    follows_coefficient = previous_item.item_type == "number" and not token.leading_spaces and token.text.isalpha()
    return "" if follows_coefficient else " "


def _is_modulus(item: RowItem) -> bool:
    """Return whether `item` has the form `(mod n)`."""
    if item.item_type != "parenthetical" or not isinstance(item.node, Group):
        return False
    return isinstance(item.node.body, Row) and item.node.body.parts[0] == MOD_FUNCTION


def strip_brackets(node: Node) -> Node:
    """Return `node` without enclosing parentheses or braces, which a script, root or fraction makes redundant."""
    if isinstance(node, Group) and (node.left, node.right) in _GROUPING_BRACKETS:
        return node.body
    return node
