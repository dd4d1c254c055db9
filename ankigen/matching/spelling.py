"""Classifies two tokens by how probably they are spellings of one word."""

import unicodedata
from enum import IntEnum
from pathlib import PurePosixPath

from rapidfuzz.distance import OSA, Prefix

from ankigen.matching.tokenizer import is_word
from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import MEDIA_PLACEHOLDER

MIN_TYPO_LENGTH = 4  # shorter words that differ by a letter are usually both words
MIN_TWO_EDIT_LENGTH = 7

_KEYBOARD_ROWS = "qwertyuiop asdfghjkl zxcvbnm"
_ROMAN_NUMERAL = define_pattern("[ivx]+")
_REPEATED_LETTER = define_pattern(r"(.)\1+")
_COMBINING_ACCENT = define_pattern("[\u0300-\u036f]")


class Respelling(IntEnum):
    UNRELATED = 0
    VARIANT = 1  # a few letters differ, which may make another word: Iran and Iraq, Niger and Nigeria
    TYPO = 2  # a pattern of typing errors: captial, comittee, captal, capitsl


def classify_respelling(old_token: str, new_token: str) -> Respelling:
    if old_token[0] == new_token[0] == MEDIA_PLACEHOLDER:
        has_same_stem = PurePosixPath(old_token[1:]).stem == PurePosixPath(new_token[1:]).stem
        return Respelling.TYPO if has_same_stem else Respelling.UNRELATED
    shorter, longer = sorted((old_token, new_token), key=len)
    if not (is_word(shorter) and is_word(longer)) or len(shorter) == 1 or _ROMAN_NUMERAL.fullmatch(shorter + longer):
        return Respelling.UNRELATED
    max_distance = 2 if len(longer) >= MIN_TWO_EDIT_LENGTH else 1
    distance = OSA.distance(shorter, longer, score_cutoff=max_distance)
    if len(longer) < MIN_TYPO_LENGTH:
        is_transposition = distance == 1 and sorted(shorter) == sorted(longer)
        if is_transposition:
            return Respelling.TYPO
    elif _fold_spelling(shorter) == _fold_spelling(longer) or (distance == 1 and _is_typing_error(shorter, longer)):
        return Respelling.TYPO
    return Respelling.VARIANT if distance <= max_distance else Respelling.UNRELATED


def _fold_spelling(word: str) -> str:
    """Return `word` without accents and repeated letters."""
    if not word.isascii():
        word = _COMBINING_ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))
    return _REPEATED_LETTER.sub(r"\1", word)


def _is_typing_error(shorter: str, longer: str) -> bool:
    """Return whether the one edit between two words is a transposition, an inner omission or an adjacent key."""
    offset = Prefix.similarity(shorter, longer)
    if len(shorter) < len(longer):
        return 0 < offset < len(shorter)
    if sorted(shorter) == sorted(longer):
        return True
    letters = shorter[offset] + longer[offset]
    return offset > 0 and (letters in _KEYBOARD_ROWS or letters[::-1] in _KEYBOARD_ROWS)
