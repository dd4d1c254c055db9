"""Converts text to tokens. No token holds a space, so each chunk between spaces is tokenized once and cached."""

import sys
from functools import lru_cache
from itertools import chain

from msgspec import Struct, structs

from ankigen.formulas.lexer import words
from ankigen.formulas.lexer.conversion import convert_lexeme
from ankigen.formulas.lexer.lexemes import split_lexemes
from ankigen.formulas.lexer.symbols import GREEK, SYMBOLS
from ankigen.formulas.lexer.token_types import TokenType
from ankigen.patterns import define_pattern

_CACHE_SIZE = 1 << 15
_MAX_LOWERCASE_GREEK_FACTORS = 2
# Includes the invisible characters in text that was copied from typeset math.
_SPACES = " \xa0\u2002\u2004\u2005\u2006\u2009\u200a\u202f\u205f\u200b\u2061\u2062"
_CHUNK = define_pattern(f"[{_SPACES}]*+[^{_SPACES}]+")


class Token(Struct, eq=False):
    """Tokens are never modified. They are cached and compared by identity, which makes a tuple of them a cheap cache key."""

    token_type: TokenType
    text: str
    tex: str
    leading_spaces: int
    width: int  # in characters, including the leading spaces
    tag: str  # `token_type`, prefixed with one space if there are leading spaces; rules match tags


def tokenize(text: str) -> tuple[Token, ...]:
    chunks = _CHUNK.findall(text.rstrip(_SPACES))
    return tuple(chain.from_iterable(map(_tokenize_chunk, chunks)))


def make_token(token_type: TokenType, text: str, tex: str, leading_spaces: int = 0) -> Token:
    return Token(
        token_type=token_type,
        text=text,
        tex=tex,
        leading_spaces=leading_spaces,
        width=leading_spaces + len(text),
        tag=sys.intern(" " + token_type if leading_spaces else token_type),
    )


@lru_cache(maxsize=_CACHE_SIZE)
def _tokenize_chunk(chunk: str) -> tuple[Token, ...]:
    stripped_chunk = chunk.lstrip(_SPACES)
    leading_spaces = len(chunk) - len(stripped_chunk)
    tokens: list[Token] = []
    for lexeme in split_lexemes(stripped_chunk):
        tokens += _tokenize_lexeme(lexeme.lexeme_type, lexeme.text, leading_spaces)
        leading_spaces = 0
    return tuple(tokens)


@lru_cache(maxsize=_CACHE_SIZE)
def _tokenize_lexeme(lexeme_type: str, text: str, leading_spaces: int) -> tuple[Token, ...]:
    if lexeme_type == "escaped_symbol":
        return (_convert_escaped_symbol(text, leading_spaces),)
    first_part, *other_parts = _split_factors(lexeme_type, text)
    first_token = _convert_to_token(lexeme_type, first_part, leading_spaces)
    return (first_token, *(_convert_to_token(lexeme_type, part, 0) for part in other_parts))


def _split_factors(lexeme_type: str, text: str) -> list[str]:
    if lexeme_type == "latin_letters" and text not in SYMBOLS:
        return words.split_concatenated_names(text)
    if lexeme_type == "greek_letters" and not _is_greek_prose(text):
        return list(text)
    return [text]


def _is_greek_prose(text: str) -> bool:
    if text in words.GREEK_WORDS or any(letter not in GREEK for letter in text):
        return True
    return sum(map(str.islower, text)) > _MAX_LOWERCASE_GREEK_FACTORS


def _convert_escaped_symbol(text: str, leading_spaces: int) -> Token:
    """Return the token of an emphasized letter or an escaped symbol. Its width includes the markup."""
    character = text[-1] if text[0] == "\\" else text.strip("*_")
    token = _convert_to_token("latin_letters" if character.isalpha() else "symbol", character, leading_spaces)
    is_bold = text.startswith(("**", "__"))
    tex = rf"\mathbf{{{character}}}" if is_bold else token.tex
    return structs.replace(token, tex=tex, width=leading_spaces + len(text))


def _convert_to_token(lexeme_type: str, text: str, leading_spaces: int) -> Token:
    symbol = convert_lexeme(lexeme_type, text)
    return make_token(symbol.token_type, text, symbol.tex, leading_spaces)
