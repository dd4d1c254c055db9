"""Classifies the lines of a Brainscape page. Card text may look like any of these, so a type is only a candidate."""

from enum import Enum, auto

from ankigen.patterns import define_pattern
from ankigen.record import Record


class LineType(Enum):
    EMPTY = auto()
    NUMBER = auto()
    QUESTION_LABEL = auto()
    ANSWER_LABEL = auto()
    RATING_PROMPT = auto()
    STUDY_BUTTON = auto()
    TEXT = auto()


class PageLine(Record, frozen=True):
    line_type: LineType
    number: int
    text: str
    stripped_text: str


_NUMBER = define_pattern(r"[0-9]{1,6}")
_TYPES_BY_TEXT = {"": LineType.EMPTY, "Q": LineType.QUESTION_LABEL, "A": LineType.ANSWER_LABEL}
_TYPES_BY_LOWERCASE_TEXT = {
    "how well did you know this?": LineType.RATING_PROMPT,
    "study these flashcards": LineType.STUDY_BUTTON,
}


def classify_page_lines(text: str) -> list[PageLine]:
    return [_classify_line(number, line) for number, line in enumerate(text.split("\n"), 1)]


def _classify_line(number: int, text: str) -> PageLine:
    stripped_text = text.strip()
    line_type = _TYPES_BY_TEXT.get(stripped_text) or _TYPES_BY_LOWERCASE_TEXT.get(stripped_text.lower())
    if not line_type:
        line_type = LineType.NUMBER if _NUMBER.fullmatch(stripped_text) else LineType.TEXT
    return PageLine(line_type=line_type, number=number, text=text, stripped_text=stripped_text)
