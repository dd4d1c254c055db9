"""Parses what follows a primary: scripts, arguments, primes, accents and other suffixes."""

from typing import TYPE_CHECKING

from ankigen.formulas.lexer.token_types import TokenType, expand_types
from ankigen.formulas.lexer.tokenizer import Token
from ankigen.formulas.nodes import Accent, BigOperator, Compound, Function, Node, Power, Subscript, Transpose, make_row
from ankigen.formulas.parser import conventions, implied_scripts
from ankigen.formulas.parser.scripts import POSTFIX_TYPES, append_denominator, attach_suffix, parse_script

if TYPE_CHECKING:
    from ankigen.formulas.parser.grammar import Parser

CALLABLE_TYPES = expand_types("VARIABLE named function routine WORD label capitals acronym")
_OPEN = expand_types("OPEN")
_INDEXABLE = conventions.LETTER_TYPES | expand_types("word acronym unit")
_LOGARITHM = Function(command=r"\log")
_ACCENT_NAMES = ("hat", "bar", "dot", "tilde")
# The script level that each type of postfix occupies, as its TeX operator.
_SCRIPT_LEVELS = {
    **dict.fromkeys(expand_types("underscore subscript number"), "_"),
    **dict.fromkeys(expand_types("caret superscript prime degree charge"), "^"),
}


def parse_postfixes(parser: "Parser", node: Node, base_type: TokenType) -> Node:
    """Return `node` with all postfixes that follow it. `base_type` is the type of its first token."""
    used_levels = _get_used_levels(node)
    start, outer_depth = parser.index, parser.depth
    while (token_type := parser.peek_type()) in POSTFIX_TYPES:
        if not used_levels and _is_at_braced_bound(parser, node):
            node = Subscript(base=node, index=parse_script(parser, node, "_"))
            used_levels = "_"
            continue
        if token_type in _OPEN:
            token = parser.peek_token()
            if token.leading_spaces or base_type not in CALLABLE_TYPES or token.token_type == "bar":
                break
            node = _parse_call(parser, node)
            base_type, used_levels = "close", ""
            continue
        if token_type == "number" and not (parser.index == start and _takes_number_script(parser, node, base_type)):
            break
        parser.increase_depth()
        level = _SCRIPT_LEVELS.get(token_type, "")
        is_repeated_prime = token_type == "prime" and parser.peek_type(-1) == "prime"
        # TeX allows one script on each level, so a second needs braces around the first.
        if level and level in used_levels and not is_repeated_prime:
            node = make_row("{", node, "}")
            used_levels = ""
        node = parse_postfix(parser, node)
        used_levels += level
    parser.depth = outer_depth
    return node


def _get_used_levels(node: Node) -> str:
    if isinstance(node, Subscript):
        return "_"
    if isinstance(node, Power) or (isinstance(node, Compound) and node.charge):
        return "^"
    return ""


def _is_at_braced_bound(parser: "Parser", node: Node) -> bool:
    """Return whether the next tokens are the bound of `Σ{x∈A}` or `∑{i=1}`."""
    if not parser.is_adjacent(("brace",)):
        return False
    return conventions.takes_bounds(node) and parser.peek_type(2) in ("equals", "relation")


def _takes_number_script(parser: "Parser", node: Node, base_type: TokenType) -> bool:
    """Return whether the next number is a script of `node`, as in `x1` and `log2`."""
    if isinstance(node, BigOperator) or parser.in_short_index:
        return False
    return (base_type in _INDEXABLE or node == _LOGARITHM) and implied_scripts.is_at_number_script(parser, node)


def _parse_call(parser: "Parser", name: Node) -> Node:
    outer_keeps_slashes = parser.keeps_slashes
    parser.keeps_slashes |= name == "P"  # the bar of P(A|B) is also typed as a slash
    arguments = parser.parse_group()
    parser.keeps_slashes = outer_keeps_slashes
    return conventions.make_call(name, arguments)


def parse_postfix(parser: "Parser", base: Node) -> Node:
    """Return `base` with the next postfix."""
    token_type = parser.peek_type()
    token = parser.consume_token()
    match token_type:
        case "underscore" if parser.peek_token().text in _ACCENT_NAMES:
            return Accent(base=base, command="\\" + parser.consume_token().text)
        case "underscore":
            return Subscript(base=base, index=parse_script(parser, base, "_"))
        case "number" | "subscript" if base == "t" and token.text in ("1", "₁", "½"):
            return Subscript(base=base, index=_parse_half_life_index(parser, token))
        case "number" if implied_scripts.is_possible_fraction_script(parser, base):
            return make_row(base, append_denominator(parser, token.tex))
        case "number" if implied_scripts.is_flattened_exponent(parser, parser.statistics, base):
            return Power(base=base, exponent=token.tex)
        case "number" if implied_scripts.is_possible_exponent(parser, parser.indexed_letters, base):
            return make_row(base, token.tex)
        case "number" | "subscript":
            return Subscript(base=base, index=conventions.make_index(token.tex))
        case "caret":
            return _make_power(base, parse_script(parser, base, "^"))
        case "superscript":
            return _make_power(base, conventions.make_exponent(token.tex))
        case "degree" | "charge":
            return Power(base=base, exponent=token.tex)
    return attach_suffix(base, token_type, token)


def _parse_half_life_index(parser: "Parser", token: Token) -> Node:
    """Parse the index of `t1/2` or `t½`, whose first `token` is consumed."""
    return "1/2" if token.text == "½" else append_denominator(parser, token.tex)


def _make_power(base: Node, exponent: Node) -> Node:
    if exponent in ("T", r"\top") and base != "e" and not conventions.takes_bounds(base):
        return Transpose(base=base, mark=exponent)
    return Power(base=base, exponent=exponent)
