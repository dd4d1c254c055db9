"""Resolves the key of a multiple-choice question, such as `B`, `A, C`, `2` or the text of a choice."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from ankigen.patterns import define_pattern
from ankigen.readers.records.choices import list_choice_letters
from ankigen.readers.records.model import Choice
from ankigen.record import Record

_MAX_KEY_LIST_LENGTH = 200
_DECORATION = " \t\n*_`\"'.:()[]（）。✅✔✓️"
_KEY_PREFIX = define_pattern(r"(?i)\b(?:option|choice|answer)s?[ _]?(?=\w\b)")
_KEY_SEPARATOR = define_pattern(r"(?i)(?:[\s,;/&|+、，]|\b(?:and|und|et)\b)+")
_LABEL_AND_TEXT = define_pattern(
    r"(?s)[*_(\[]*(?P<label>\w{1,2})(?:[*_]*[.):\]）、]|[*_]*\s+[-–—(]|[*_]*\n)(?P<text>.*)"
)
_NUMBER = define_pattern(r"[0-9]{1,3}")


class Question(Record, frozen=True):
    key: str
    choices: Sequence[Choice]


# Returns the indexes of the choices that the key names, or an empty list.
KeyNotation = Callable[[Question], list[int]]


class KeyResolver:
    """Reads keys in the notation that fits most of `questions`: a key `2` may be a text, a number or an index."""

    def __init__(self, questions: Sequence[Question], prefers_index: bool) -> None:
        numeric = (_match_index, _match_number) if prefers_index else (_match_number, _match_index)
        notations: list[KeyNotation] = [_match_labels, _match_text, *numeric]
        counts: dict[KeyNotation, int] = {}
        for notation in notations:
            counts[notation] = sum(bool(notation(question)) for question in questions)
            if counts[notation] == len(questions) and notation not in numeric:
                break
        best_notation = max(counts, key=counts.__getitem__)
        self._notations = [best_notation, _match_text, _match_labels, _match_label_with_text]
        self.is_base_ambiguous = best_notation in numeric and counts[_match_index] == counts[_match_number]

    def find_correct_indexes(self, question: Question) -> list[int]:
        return next((indexes for notation in self._notations if (indexes := notation(question))), [])


def list_key_readings(question: Question) -> list[set[int]]:
    """Return the indexes of the choices that the key names, for each notation in which it names any."""
    notations = (_match_labels, _match_text, _match_label_with_text, _match_index, _match_number)
    return [set(indexes) for notation in notations if (indexes := notation(question))]


def has_explanation(question: Question) -> bool:
    """Return whether the key says more than which choice is correct, as in `B. It has two cusps`."""
    if _match_labels(question) or _match_text(question):
        return False
    match = _LABEL_AND_TEXT.fullmatch(question.key)
    return (
        match is not None
        and bool(_match_label_with_text(question))
        and not _match_text(question._replace(key=match["text"]))
    )


def _normalize_text(text: str) -> str:
    return " ".join(text.strip(_DECORATION).casefold().split())


@lru_cache(maxsize=256)
def _split_key(key: str) -> tuple[str, ...]:
    if len(key) > _MAX_KEY_LIST_LENGTH:
        return ()
    parts = (part.strip(_DECORATION) for part in _KEY_SEPARATOR.split(_KEY_PREFIX.sub("", key)))
    return tuple(part for part in parts if part)


def _match_text(question: Question) -> list[int]:
    for normalize in (str.strip, _normalize_text):
        indexes_by_text = {normalize(choice.field.text): index for index, choice in enumerate(question.choices)}
        indexes_by_text.pop("", None)
        for parts in (
            [question.key],
            question.key.split("\n"),
            re.split("[;|]", question.key),
            question.key.split(","),
        ):
            texts = list(map(normalize, parts))
            if all(text in indexes_by_text for text in texts):
                return [indexes_by_text[text] for text in texts]
    return []


def _match_labels(question: Question) -> list[int]:
    indexes = {letter: index for index, letter in enumerate(list_choice_letters(question.choices))}
    indexes |= {choice.label.upper(): index for index, choice in enumerate(question.choices) if choice.label}
    parts = _split_key(question.key)
    if len(parts) == 1 and parts[0].upper() not in indexes and parts[0].isalpha():
        letters = list(parts[0])
        if letters == sorted(set(letters)) and not parts[0].istitle():  # `ACD`, but not a word
            parts = tuple(letters)
    labels = [part.upper() for part in parts]
    return [indexes[label] for label in labels] if all(label in indexes for label in labels) else []


def _match_label_with_text(question: Question) -> list[int]:
    """Match `B. Mitral`, or one such line per correct choice. A text that is another choice's contradicts the label."""
    line_matches = [_LABEL_AND_TEXT.fullmatch(line.strip()) for line in question.key.split("\n")]
    matches = line_matches if all(line_matches) else [_LABEL_AND_TEXT.fullmatch(question.key)]
    indexes = []
    for match in matches[: len(question.choices)]:
        if match is None:
            return []
        label_indexes = _match_labels(question._replace(key=match["label"]))
        if _match_text(question._replace(key=match["text"])) not in ([], label_indexes):
            return []
        indexes += label_indexes
    return indexes


def _match_numbers(question: Question, base: int) -> list[int]:
    parts = _split_key(question.key)
    if not all(map(_NUMBER.fullmatch, parts)):
        return []
    indexes = [int(part) - base for part in parts]
    return indexes if all(0 <= index < len(question.choices) for index in indexes) else []


def _match_index(question: Question) -> list[int]:
    return _match_numbers(question, base=0)


def _match_number(question: Question) -> list[int]:
    return _match_numbers(question, base=1)
