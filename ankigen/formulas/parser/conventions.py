"""Conventions of notation: which letters are operators, which scripts are words, and what a call denotes."""

from ankigen.formulas.lexer.token_types import expand_types
from ankigen.formulas.lexer.tokenizer import Token
from ankigen.formulas.lexer.words import ONE_LETTER_ELEMENTS, SUBSCRIPT_WORDS
from ankigen.formulas.nodes import (
    BigOperator,
    Call,
    Expectation,
    Function,
    Group,
    Node,
    Power,
    Probability,
    Subscript,
    Word,
)
from ankigen.formulas.parser.chemistry import parse_compound
from ankigen.formulas.parser.cursor import Cursor

LETTER_TYPES = expand_types("LATIN greek tex_command named product short particle capitals differential")
_OPEN = expand_types("OPEN")
_START = expand_types("START")
_END = expand_types("END")
_EVENT = expand_types("capital article function_letter prime")
_SET = _EVENT | expand_types("close paren brace parenthetical")
_SET_END = _SET | expand_types("number subscript")
_SUMMAND = LETTER_TYPES | expand_types("OPEN function routine compound")
_EXPECTATION_NAMES = ("E", r"\mathbb{E}")
_PROBABILITY_NAMES = ("P", "p", r"\mathbb{P}", Function(command=r"\Pr"))
_LOGIC_SYMBOLS = ("¬", "∧", "⇔", "↔")


def parse_variable(cursor: Cursor, token: Token) -> Node:
    """Return the node of the consumed `token` of letters. In some contexts it is an operator or a compound."""
    match token.text:
        case "*":
            return r"\ast"
        case "Σ" if cursor.peek_type() in _SUMMAND or _is_at_bound_or_summand(cursor):
            return BigOperator(command=r"\sum")
        case "delta" if cursor.peek_type() in LETTER_TYPES:  # delta H is a change
            return r"\Delta"
        case "mu" if "mv" in cursor.spellings:  # mv - mu is a change of momentum
            return token.text
        case "o" if _is_infix_letter(cursor):  # f o g
            return r"\circ"
        case "v" if _is_infix_letter(cursor) and not cursor.spellings.isdisjoint(_LOGIC_SYMBOLS):  # ¬p v q
            return r"\lor"
        case "U" if _has_spaces_around(cursor) and cursor.peek_type(-2) in _SET_END and cursor.peek_type() in _SET:
            return r"\cup"
        case "n" | "u" if _is_between_events(cursor):
            return r"\cap" if token.text == "n" else r"\cup"
        case text if cursor.is_reaction and set(text) <= set(ONE_LETTER_ELEMENTS):
            return parse_compound(text)
    return token.tex


def _has_spaces_around(cursor: Cursor) -> bool:
    return cursor.peek_token(-1).leading_spaces > 0 and cursor.peek_token().leading_spaces > 0


def _is_between_events(cursor: Cursor) -> bool:
    """Return whether the consumed letter is the operator of `P(A n B)`, or of `A n B` without arithmetic."""
    if not _has_spaces_around(cursor) or not {cursor.peek_type(-2), cursor.peek_type()} <= _SET_END:
        return False
    if cursor.spellings >= {"P", "("} and cursor.peek_type() in _EVENT:
        return True
    has_arithmetic = not cursor.spellings.isdisjoint(("/", "*", "^"))
    return cursor.peek_token(-1).text == "n" and cursor.spellings >= {"A", "B"} and not has_arithmetic


def _is_infix_letter(cursor: Cursor) -> bool:
    """Return whether the consumed letter is spaced between operands, and not in a list such as `a e i o u`."""
    follows_letters = {cursor.peek_type(-3), cursor.peek_type(-2)} <= LETTER_TYPES
    precedes_letters = {cursor.peek_type(), cursor.peek_type(1)} <= LETTER_TYPES
    return _has_spaces_around(cursor) and is_between_operands(cursor) and not (follows_letters or precedes_letters)


def _is_at_bound_or_summand(cursor: Cursor) -> bool:
    """Return whether the consumed Σ is a sum (`Σ_{i=1}`, `Σ_i x_i`, `Σᵢ₌₁`, `Σ 1/n`), and not a matrix (`Σ_N`, `Σ1`)."""
    token = cursor.peek_token()
    match cursor.peek_type():
        case "underscore":
            has_summand = cursor.peek_token(2).leading_spaces > 0 and cursor.peek_type(2) in _SUMMAND
            return (cursor.peek_token(1).text in ("i", "j", "k") and has_summand) or cursor.peek_type(1) in _OPEN
        case "subscript":
            return "=" in token.tex
        case "number":
            is_power_of_two = token.text == "2" and cursor.peek_type(1) == "caret"
            return token.leading_spaces > 0 or cursor.peek_type(1) == "slash" or is_power_of_two
    return False


def is_variable_x(cursor: Cursor) -> bool:
    """Return whether the consumed `x`, which was retagged as `times`, is the formula's variable after all."""
    is_between_sets = {cursor.peek_type(-2), cursor.peek_type()} <= {"capital", "article"}
    return cursor.has_variable_x and cursor.peek_type() != "number" and not is_between_sets


def is_between_operands(cursor: Cursor) -> bool:
    """Return whether the consumed token has an operand on either side."""
    return cursor.peek_type(-2) in _END and cursor.peek_type() in _START


def make_index(letters: str) -> Node:
    """Return the node of a subscript. `eq` and `load` are upright words, and `ijk` is not."""
    is_word = len(letters) > 2 and letters.isalpha() and letters.islower() and letters.strip("ijklxyz")
    return Word(text=letters) if is_word or letters in SUBSCRIPT_WORDS else letters


def make_exponent(letters: str) -> Node:
    return Word(text=letters) if letters in SUBSCRIPT_WORDS else letters


def make_call(name: Node, arguments: Group) -> Node:
    if name in _EXPECTATION_NAMES:
        return Expectation(name=name, body=arguments.body, left=arguments.left, right=arguments.right)
    if name in _PROBABILITY_NAMES:
        return Probability(name=name, body=arguments.body, left=arguments.left, right=arguments.right)
    return Call(name=name, arguments=arguments)


def takes_bounds(node: Node) -> bool:
    """Return whether `node`, without its scripts, is a big operator."""
    while isinstance(node, Subscript | Power):
        node = node.base
    return isinstance(node, BigOperator) or node == r"\Sigma"
