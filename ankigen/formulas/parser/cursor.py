"""A position in the tokens of a formula."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from ankigen.formulas.lexer.token_types import TokenType
from ankigen.formulas.lexer.tokenizer import Token, make_token

# The tokens are padded with this many edges, so that no lookahead or lookbehind is out of range.
_PADDING_LENGTH = 3
_EDGE = make_token("edge", text="", tex="", leading_spaces=1)


class FormulaParseError(Exception):
    """The tokens do not match the grammar, so they stay text."""


class Cursor:
    """An `offset` is relative to the next token: 0 is the next token, and -1 is the last consumed one."""

    def __init__(self, tokens: Sequence[Token], token_types: Sequence[TokenType]) -> None:
        self.tokens = [*tokens, *[_EDGE] * _PADDING_LENGTH]
        # The types after retagging. `Token.token_type` is the type that the lexer assigned.
        self.types = [*token_types, *[_EDGE.token_type] * _PADDING_LENGTH]
        self.index = 0
        self.has_variable_x = "letter_x" in token_types
        self.is_reaction = "compound" in token_types and "arrow" in token_types

    @cached_property
    def is_list(self) -> bool:
        """True for a tuple or a sequence, such as `(x2, y2)`."""
        return "separator" in self.types or "dots" in self.types

    @cached_property
    def spellings(self) -> set[str]:
        """The source text and the TeX of every token, so that `𝑂` counts as `O`."""
        return {spelling for token in self.tokens for spelling in (token.text, token.tex)}

    @cached_property
    def numbered_bases(self) -> set[str]:
        """The text of each token that digits directly follow, such as the `x` of `x1`."""
        pairs = pairwise(self.tokens)
        return {base.text for base, suffix in pairs if suffix.text.isdigit() and not suffix.leading_spaces}

    def peek_token(self, offset: int = 0) -> Token:
        return self.tokens[self.index + offset]

    def peek_type(self, offset: int = 0) -> TokenType:
        return self.types[self.index + offset]

    def is_adjacent(self, token_types: frozenset[TokenType] | tuple[TokenType, ...], offset: int = 0) -> bool:
        """Return whether the token at `offset` has one of `token_types` and no space before it."""
        index = self.index + offset
        return self.types[index] in token_types and not self.tokens[index].leading_spaces

    def consume_token(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def consume_tex(self) -> str:
        return self.consume_token().tex

    def consume_letter(self) -> str:
        """Return the first letter of the next token, and leave its other letters as a product."""
        text = self.peek_token().text
        self.tokens[self.index] = make_token("product", text=text[1:], tex=text[1:])
        self.types[self.index] = "product"
        return text[0]
