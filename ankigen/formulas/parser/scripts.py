"""Parses the operand of `_` or `^`, and decides where one without brackets ends."""

from typing import TYPE_CHECKING, Literal

from ankigen.formulas.lexer.token_types import TokenType, expand_types
from ankigen.formulas.lexer.tokenizer import Token
from ankigen.formulas.nodes import Accent, BigOperator, Function, Node, Power, Subscript, make_row
from ankigen.formulas.parser import conventions, implied_scripts
from ankigen.formulas.parser.cursor import Cursor
from ankigen.formulas.parser.rows import strip_brackets

if TYPE_CHECKING:
    from ankigen.formulas.parser.grammar import Parser

ScriptLevel = Literal["_", "^"]

POSTFIX_TYPES = expand_types("SCRIPT SUFFIX OPEN number")
ROW_END_TYPES = expand_types("CLOSE edge")
_OPEN = expand_types("OPEN")
_SIGN = expand_types("SIGN")
_LATIN = expand_types("LATIN")
_VARIABLE = expand_types("VARIABLE")
_SEVERAL_LETTERS = expand_types("LETTERS word")
_EXPONENT_FUNCTIONS = ("O", "Θ", "Ω", "φ", "ϕ", "phi")
_MINUS_ONE = make_row("-", "1")


def parse_script(parser: "Parser", base: Node, level: ScriptLevel) -> Node:
    outer_keeps_slashes = parser.keeps_slashes
    parser.keeps_slashes = True
    if parser.peek_type() in _OPEN:
        node = _parse_bracketed_script(parser, base, level)
    elif level == "^":
        node = _parse_exponent(parser, base)
    elif parser.is_adjacent(("equals", "arrow"), 1) and conventions.takes_bounds(base):
        node = parser.parse_bound()
    else:
        node = _parse_index(parser, base)
    parser.keeps_slashes = outer_keeps_slashes
    return node


def _parse_bracketed_script(parser: "Parser", base: Node, level: ScriptLevel) -> Node:
    # x^(i) and a^[l] number a sample or a layer, so their brackets are part of the notation.
    is_one_character = parser.peek_type(2) in ROW_END_TYPES and len(parser.peek_token(1).text) == 1
    is_ordinal = level == "^" and is_one_character and base != "e" and parser.peek_token().text != "{"
    is_short = parser.peek_type(2) in ROW_END_TYPES or parser.peek_type(3) in ROW_END_TYPES
    outer_in_short_index = parser.in_short_index
    parser.in_short_index = level == "_" and is_short
    group = parser.parse_group()
    parser.in_short_index = outer_in_short_index
    return group if is_ordinal else strip_brackets(group)


def _parse_index(parser: "Parser", base: Node) -> Node:
    token_type, text = parser.peek_type(), parser.peek_token().text
    if implied_scripts.is_at_shifted_index(parser, parser.statistics):
        return parser.consume_tex() + parser.consume_tex() + parser.consume_tex()
    ends_in_capital = text[:1].islower() and text[-1].isupper()  # μ_sN
    if _is_at_letters(parser, 2) and (ends_in_capital or parser.is_adjacent(("underscore",), 1)):  # x_iy_i
        return parser.consume_letter()
    if token_type in ("product", "word") and len(text) > 2 and text.islower():
        return conventions.make_index(parser.consume_token().text)
    index = parser.parse_signed_primary()
    if extended_index := _extend_index(parser, base, index, text):
        return extended_index
    if token_type in _LATIN and parser.is_adjacent(("number",)):  # C_a0
        return make_row(index, parser.consume_tex())
    return index


def _extend_index(parser: Cursor, base: Node, index: Node, index_text: str) -> Node | None:
    """Return `index` with the following tokens that belong to it, or None if no convention applies."""
    is_primed_argument = parser.is_adjacent(("prime",)) and isinstance(base, Function | BigOperator)
    if is_primed_argument or parser.is_adjacent(("accent",)):  # max_a'  σ_p̂
        return attach_suffix(index, parser.peek_type(), parser.consume_token())
    is_quantile = base in ("z", "Z", "t") and index == r"\alpha"  # z_α/2
    is_half_life = base == "t" and index == "1" and parser.index == len("t_1")  # t_1/2, at the formula's start
    if is_quantile or is_half_life:
        return append_denominator(parser, index)
    if index == "1" and parser.is_adjacent(_SIGN) and parser.peek_token(1).tex == r"\alpha":  # z_1-α/2
        return append_denominator(parser, make_row(index, parser.consume_tex(), parser.consume_tex()))
    if implied_scripts.is_at_second_index(parser, index_text):
        return make_row(index, parser.consume_tex(), parser.consume_tex())
    if index_text == "2" and parser.is_adjacent(("letter_n",)) and not parser.is_adjacent(POSTFIX_TYPES, 1):  # D_2n
        return make_row(index, parser.consume_tex())
    if parser.is_adjacent(("times",)) and parser.is_adjacent(_LATIN, 1) and parser.peek_token().text == "x":  # A_mxn
        parser.consume_token()
        return make_row(index, r" \times ", parser.consume_tex())
    return None


def _parse_exponent(parser: "Parser", base: Node) -> Node:
    token_type, text = parser.peek_type(), parser.peek_token().text
    is_transpose = text.startswith("T") and _is_at_letters(parser, 1, 2, 3)  # w^Tw
    if is_transpose or (_is_at_letters(parser, 2) and parser.is_adjacent(("caret",), 1)):  # a^nb^n
        return parser.consume_letter()
    if function_exponent := _parse_function_exponent(parser):
        return function_exponent
    exponent = _extend_exponent(parser, base, parser.parse_signed_primary(), token_type)
    if not parser.is_adjacent(("caret",)):
        return exponent
    parser.increase_depth()  # 2^2^n
    parser.consume_token()
    if token_type == "compound":  # its charge may already be a superscript
        exponent = make_row("{", exponent, "}")
    return Power(base=exponent, exponent=parse_script(parser, exponent, "^"))


def _parse_function_exponent(parser: "Parser") -> Node | None:
    text = parser.peek_token().text
    is_function = parser.peek_type() == "function"
    if (is_function or text in _EXPONENT_FUNCTIONS) and parser.is_adjacent(("paren",), 1):  # 2^O(n)
        return conventions.make_call(parser.parse_primary(), parser.parse_group())
    if is_function and parser.peek_type(1) in _VARIABLE:  # e^ln x
        return make_row(parser.parse_primary(), " ", parser.parse_factor())
    if text == "log" and parser.is_adjacent(("underscore", "subscript", "number"), 1):  # n^log_2(3)
        return parser.parse_factor()
    return None


def _extend_exponent(parser: "Parser", base: Node, exponent: Node, exponent_type: TokenType) -> Node:
    """Return `exponent` with the following tokens that belong to it."""
    if exponent in ("1", _MINUS_ONE):  # a first power is never written, so `x^1/2` is a root
        exponent = append_denominator(parser, exponent)
    is_one_letter = exponent_type in _VARIABLE and isinstance(exponent, str) and "_" not in exponent
    if is_one_letter and _is_at_exponent_index(parser):
        exponent = Subscript(base=exponent, index=parser.consume_tex())
    is_repetition = base in ("0", "1", "a", "b") and exponent_type == "number"
    if is_repetition and parser.is_adjacent(("letter_n", "unit_letter")):  # a^2n b^3m
        exponent = make_row(exponent, parser.consume_tex())
    if base == "e" or exponent == r"\Delta":  # e^2x, e^-λt
        return _append_factors(parser, exponent)
    return exponent


def _is_at_exponent_index(parser: Cursor) -> bool:
    """Return whether the next token is the last digit of `p1^a1`."""
    is_small_number = parser.is_adjacent(("number",)) and parser.peek_token().text in ("0", "1", "2", "3")
    return is_small_number and not parser.is_adjacent(("caret",), 1)


def _append_factors(parser: "Parser", exponent: Node) -> Node:
    parts = [exponent]
    while parser.is_adjacent(conventions.LETTER_TYPES) and not parser.is_adjacent(("caret", "paren"), 1):
        parts += " ", parser.parse_factor()
    return make_row(*parts) if len(parts) > 1 else exponent


def _is_at_letters(parser: Cursor, *lengths: int) -> bool:
    text = parser.peek_token().text
    return parser.peek_type() in _SEVERAL_LETTERS and text.isascii() and len(text) in lengths


def append_denominator(parser: Cursor, script: Node) -> Node:
    """Return `script` with the slash and the number that directly follow it, if they do."""
    if parser.is_adjacent(("slash",)) and parser.is_adjacent(("number",), 1):
        return make_row(script, parser.consume_tex(), parser.consume_tex())
    return script


def attach_suffix(base: Node, token_type: TokenType, token: Token) -> Node:
    """Return `base` with an accent, a prime, a factorial sign or a percent sign."""
    if token_type == "accent":
        return Accent(base=base, command=token.tex)
    return make_row(base, token.tex)
