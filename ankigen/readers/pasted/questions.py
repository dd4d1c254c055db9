"""Finds where the questions start when only their ends are certain: at an answer label, or at a list of choices."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum, auto

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.lines import (
    Line,
    LineType,
    is_bold,
    is_question,
    remove_bold,
    remove_label,
    remove_marker,
    remove_prefix,
    trim_lines,
)
from ankigen.readers.pasted.vocabulary import FRONT_TYPES, LabelType

_IDENTIFIER = define_pattern(r"[\W_]*[\w.#-]{0,40}\d[\W_]*")
_NUMBERED_TITLE = define_pattern(r"[\W_]*\w{1,20} #?\d{1,5}[\W_]*")
_ATTACHMENT = define_pattern(r"\s*(?:!\[|<img|\||[-*+>] |\(?(?:\d{1,2}|[ivxIVX]{1,4})[.)] )")
_MIN_STYLE_RATIO = 0.5


class Style(IntEnum):
    """How the first line of a question is marked, from the strongest evidence to the weakest."""

    LABEL = auto()
    CARD = auto()
    MARKED_NUMBER = auto()  # in a heading or in bold
    NUMBER = auto()
    HEADING = auto()
    BOLD = auto()


def classify_style(line: Line) -> Style | None:
    prefix = line.prefix
    if prefix.label_type in FRONT_TYPES:
        return Style.LABEL
    if prefix.label_type is LabelType.CARD:
        return Style.CARD
    if prefix.label_type is not LabelType.UNKNOWN:
        return None
    if prefix.number is not None and prefix.marker_end and not prefix.bullet:
        return Style.MARKED_NUMBER if line.level or "**" in line.text[: prefix.marker_end + 2] else Style.NUMBER
    if line.level:
        return Style.HEADING
    return Style.BOLD if is_bold(line) else None


def is_card_title(line: Line) -> bool:
    """Return whether `line` names a card, as `Card 3` or an id does, and so is neither a question nor a topic."""
    if line.prefix.label_type is LabelType.CARD:
        return line.prefix.number is not None or line.prefix.label_end == len(line.text)
    if line.prefix.label_type is LabelType.QUESTION:
        return line.prefix.number is not None and line.prefix.label_end == len(line.text)
    return line.level > 0 and _IDENTIFIER.fullmatch(line.text) is not None


def is_numbered_title(line: Line) -> bool:
    """Return whether `line` is only a word and a number, such as `Example 2:`."""
    return line.line_type is LineType.TEXT and _NUMBERED_TITLE.fullmatch(line.text) is not None


class QuestionFinder:
    """Infers the style of the questions from `gaps`, the index ranges that each end with one question."""

    def __init__(self, lines: Sequence[Line], gaps: Sequence[range]) -> None:
        self._lines = lines
        self._styles = [classify_style(line) for line in lines]
        counts = Counter(style for gap in gaps for style in {self._styles[index] for index in gap})
        number_count = counts[Style.NUMBER] + counts[Style.MARKED_NUMBER]
        self._repeated_styles = [style for style in Style if counts[style] > len(gaps) * _MIN_STYLE_RATIO]
        if number_count > len(gaps) * _MIN_STYLE_RATIO:  # sets of questions that were pasted together may differ
            self._repeated_styles = sorted(
                {*self._repeated_styles, Style.NUMBER, Style.MARKED_NUMBER},
                key=lambda style: (style not in self._repeated_styles, style),
            )
        self.has_marked_questions = any(style <= Style.NUMBER for style in self._repeated_styles)

    def starts_question(self, index: int) -> bool:
        """Return whether the line at `index` has the label or the number by which the document marks its questions."""
        return self.has_marked_questions and self._styles[index] in (self._repeated_styles[0], Style.LABEL)

    def find_marked_start(self, gap: range, previous_number: int | None = None) -> int | None:
        """Return the index of the line in `gap` that starts a question in the document's style."""
        for style in (Style.LABEL, *self._repeated_styles):
            indexes = [index for index in gap if self._styles[index] is style]
            if style in (Style.NUMBER, Style.MARKED_NUMBER):
                indexes = self._remove_inner_lists(indexes, previous_number)
            if indexes and not self._is_interrupted(range(indexes[-1] + 1, gap.stop), self._lines[indexes[-1]]):
                return indexes[-1]
        return None

    def find_start(self, gap: range, previous_number: int | None = None) -> int:
        """Return the index at which the question that ends `gap` starts, or `gap.stop` if there is none."""
        start = self.find_marked_start(gap, previous_number)
        return self._find_paragraph_start(gap) if start is None else start

    def _is_interrupted(self, indexes: range, first_line: Line) -> bool:
        """Return whether a rule or a heading of another section lies between `first_line` and its answer."""
        lines = trim_lines([self._lines[index] for index in indexes])
        return any(line.is_boundary and not 0 < first_line.level < line.level for line in lines[1:])

    def _remove_inner_lists(self, indexes: list[int], previous_number: int | None) -> list[int]:
        """Return the numbered lines of `indexes` without the lists inside a question or an explanation."""
        outer_indexes: list[int] = []
        expected_number = (previous_number or 0) + 1
        list_number = 0  # of the latest item of an inner list
        for position, index in enumerate(indexes):
            number = self._lines[index].prefix.number
            next_number = self._lines[indexes[position + 1]].prefix.number if position + 1 < len(indexes) else None
            if (number == 1 and next_number == 2) or (list_number and number == list_number + 1):
                list_number = number
            else:
                list_number = 0
                outer_indexes.append(index)
        if not outer_indexes:
            return [index for index in indexes if self._lines[index].prefix.number == expected_number][-1:]
        sequence = []  # the lines that continue the numbers of the questions
        for index in outer_indexes:
            if self._lines[index].prefix.number == expected_number:
                sequence.append(index)
                expected_number += 1
        return sequence or outer_indexes

    def _find_paragraph_start(self, gap: range) -> int:
        """Return the start of the last paragraph of `gap`, with the code, pictures and lists below it."""
        start = gap.stop
        has_prose = False
        for index in reversed(gap):
            line = self._lines[index]
            if line.is_boundary:
                return index if line.level and (not has_prose or is_question(line.text)) else start
            if line.line_type is LineType.BLANK:
                if has_prose:
                    break
                continue
            if has_prose and (line.line_type is LineType.LITERAL or line.prefix.label_type is LabelType.EXPLANATION):
                break
            start = index
            has_prose |= line.line_type is LineType.TEXT and (
                is_question(line.text) or not _ATTACHMENT.match(line.text)
            )
        return start


def extract_question(lines: Sequence[Line]) -> list[Line]:
    """Return the lines of a question without its number, its label and the title of its card."""
    question: list[Line] = []
    for line in lines:
        if line.prefix.label_type is LabelType.CHOICES and line.prefix.label_end == len(line.text):
            continue
        if question:
            question.append(remove_bold(line) if not line.prefix.indent else line)
        elif line.has_content and (first_line := _remove_number(line)).has_content:
            question.append(remove_bold(first_line))
    return question


def _remove_number(line: Line) -> Line:
    if line.line_type is LineType.LITERAL:
        return line
    if line.prefix.label_type in (*FRONT_TYPES, LabelType.CARD):
        return remove_label(line)
    return remove_prefix(line, len(line.text)) if is_card_title(line) else remove_marker(line)
