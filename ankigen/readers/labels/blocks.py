"""The state machine that groups labelled lines into cards."""

from collections.abc import Sequence

from ankigen.readers.labels.inference import Schema
from ankigen.readers.labels.variants import find_variant_cards
from ankigen.readers.pasted.cards import Card, Part, get_text
from ankigen.readers.pasted.collapsibles import BODY_LABEL
from ankigen.readers.pasted.lines import Line, LineType, find_content, is_bold, is_question, remove_bold, remove_label
from ankigen.readers.pasted.questions import QuestionFinder, extract_question, is_card_title
from ankigen.readers.pasted.vocabulary import BACK_TYPES, FRONT_TYPES, SECONDARY_TYPES, LabelType

_BACK_START_LINE_COUNT = 3  # the lines that tell whether an answer has begun


def _is_bare_number(line: Line) -> bool:
    return line.prefix.number is not None and line.prefix.marker_end == len(line.text)


class BlockParser:
    def __init__(self, lines: Sequence[Line], schema: Schema) -> None:
        self._lines = lines
        self._schema = schema
        self._unanswered_indexes: set[int] = set()  # of the questions in the usual style that no answer label follows
        self._question_ends = self._find_unlabelled_questions()  # by the index of the question's first line
        self._variant_cards = find_variant_cards(lines, schema)
        self._variant_back_indexes = set(self._variant_cards.values())

        self.cards: list[Card] = []
        self.title_lines: set[int] = set()
        self._card: Card | None = None
        self._value: list[Line] = []  # receives the lines that have no label
        self._leading_parts: list[Part] = []  # for the next card
        self._has_bold_captions = False
        self._has_back = False
        self._back_line = Line(line_type=LineType.BLANK, number=0)  # the label of the latest back
        self._title_level = 0  # of the heading that starts the card
        self._is_collapsible = False  # whether the lines are inside a collapsible block

    def parse_lines(self) -> None:
        index = 0
        while index < len(self._lines):
            if index in self._question_ends:
                end = self._question_ends[index]
                self._open_card(self._lines[index], extract_question(self._lines[index:end]))
                index = end
            self._parse_line(index)
            index += 1

    def _find_unlabelled_questions(self) -> dict[int, int]:
        """Return the index ranges of the questions, if only the answers have labels."""
        if self._schema.front:
            return {}
        ends = [index for index, line in enumerate(self._lines) if line.prefix.label == self._schema.back]
        gaps = [range(start + 1, end) for start, end in zip([-1, *ends], ends, strict=False)]
        finder = QuestionFinder(self._lines, gaps)
        question_ends = {}
        number = None
        for gap in gaps:
            start = finder.find_start(self._skip_answer_start(gap), number)
            self._unanswered_indexes.update(
                index
                for index in range(gap.start, start)
                if finder.starts_question(index)
                and number is not None
                and self._lines[index].prefix.number == number + 1
                and is_question(self._lines[index].text)
            )
            if start < gap.stop:
                question_ends[start] = gap.stop
                number = self._lines[start].prefix.number
        return question_ends

    def _skip_answer_start(self, gap: range) -> range:
        """Return `gap` without the lines that are certainly the previous answer."""
        if not gap.start:
            return gap
        if self._schema.back == BODY_LABEL:
            end = next((index for index in gap if self._lines[index].line_type is LineType.END), gap.start)
            return range(end, gap.stop)
        if remove_label(self._lines[gap.start - 1]).has_content:
            return gap
        return range(min((find_content(self._lines, gap.start) or 0) + 1, gap.stop), gap.stop)

    def _parse_line(self, index: int) -> None:
        line = self._lines[index]
        if self._is_variant(index):
            self._value.append(line)
        elif self._is_front(index):
            self._open_card(line, [remove_bold(remove_label(line))])
        elif self._is_back(line) or index in self._variant_back_indexes:
            self._open_back(line)
        elif line.prefix.label in self._schema.leading_fields and (self._has_back or not self._card):
            self._card = None
            self._leading_parts.append(Part(label=line.prefix.label_text, lines=[remove_label(line)]))
        elif index in self._unanswered_indexes:
            self._open_card(line, extract_question([line]))
        elif is_card_title(line) or self._is_caption(index):
            self._card = None
            self._title_level = line.level
            self.title_lines.add(line.number)
        elif self._card and self._is_field(line):
            self._value = [remove_label(line)]
            self._card.parts.append(Part(label=line.prefix.label_text, lines=self._value))
        elif self._ends_card(index):
            self._card = None
            self._is_collapsible = False
            self._title_level = 0 if line.level else self._title_level
        elif self._card:
            self._value.append(line)

    def _is_caption(self, index: int) -> bool:
        """Return whether the line, directly above a card, is its number or the name of its section."""
        line = self._lines[index]
        next_index = find_content(self._lines, index + 1) if line.line_type is LineType.TEXT else None
        if next_index is None or (self._card and not (self._has_back and _has_back_text(self._card))):
            return False
        next_line = self._lines[next_index]
        if not (
            next_index in self._question_ends
            or self._is_front(next_index)
            or _is_bare_number(next_line)
            or is_card_title(next_line)
        ):
            return False
        if _is_bare_number(line):
            return True
        if index > 0 and self._lines[index - 1].has_content:
            return False
        if not self.cards:  # bold is an emphasis in the answer, unless the first card has such a caption too
            self._has_bold_captions = is_bold(line)
        is_section = line.prefix.label_type is LabelType.METADATA and line.prefix.number is not None
        return is_section or (self._has_bold_captions and is_bold(line) and not line.text.rstrip("*").endswith("."))

    def _is_variant(self, index: int) -> bool:
        """Return whether the line repeats the label above it with a qualifier, as `Q (DE):` does below `Q (EN):`."""
        line = self._lines[index]
        is_repeated = index > 0 and bool(line.prefix.label) and line.prefix.label == self._lines[index - 1].prefix.label
        return is_repeated and self._card is not None and "(" in line.text[: line.prefix.label_end]

    def _is_front(self, index: int) -> bool:
        if index in self._variant_cards:
            return True
        prefix = self._lines[index].prefix
        if not prefix.label or prefix.label == self._schema.front:
            return bool(prefix.label)
        if prefix.label_type not in FRONT_TYPES or (self._is_collapsible and self._card):
            return False
        # Another name for the front counts if a back follows at once.
        for line in self._lines[index + 1 : index + 4]:
            if line.prefix.label:
                return line.prefix.label_type in BACK_TYPES and (self._has_back or not self._card)
        return False

    def _is_back(self, line: Line) -> bool:
        prefix = line.prefix
        if self._card and self._has_back:
            if not _has_back_text(self._card):  # `Answer:` as the first line of a collapsible block
                return (
                    prefix.label_type is LabelType.ANSWER
                    and self._is_collapsible
                    and len(self._card.back) < _BACK_START_LINE_COUNT
                )
            is_same_style = (prefix.bullet, prefix.indent) == (
                self._back_line.prefix.bullet,
                self._back_line.prefix.indent,
            )
            return prefix.label == self._schema.back and is_same_style and prefix.label != "a"
        if prefix.label == self._schema.back:
            return True
        return self._card is not None and prefix.label_type in BACK_TYPES and prefix.label not in self._schema.fields

    def _is_field(self, line: Line) -> bool:
        prefix = line.prefix
        if not prefix.label or (self._has_back and self._card and not _has_back_text(self._card)):
            return False
        is_list_item = bool(prefix.bullet) and not self._back_line.prefix.bullet and self._has_back
        if prefix.label in self._schema.fields:
            return not (is_list_item and self._is_collapsible)
        return prefix.label_type in SECONDARY_TYPES and not is_list_item and self._is_named_field(line)

    @staticmethod
    def _is_named_field(line: Line) -> bool:
        """Return whether a label that few cards have keeps its role. `Model:` or `Section:` may well be text."""
        return line.prefix.label_type is not LabelType.METADATA or line.prefix.label in ("tag", "tags", "deck")

    def _ends_card(self, index: int) -> bool:
        line = self._lines[index]
        if line.line_type is LineType.END:
            return self._has_back
        if self._is_collapsible and line.level != 1:
            return False
        if line.level:
            return not 0 < self._title_level < line.level
        if line.line_type is LineType.RULE:
            return self._has_back or not self._is_followed_by_back(index)
        # A card on one line goes on only in indented lines.
        is_one_line = self._has_back and self._back_line.is_inline and self._schema.back != BODY_LABEL
        return is_one_line and line.line_type is LineType.TEXT and not line.prefix.marker_end

    def _is_followed_by_back(self, index: int) -> bool:
        next_index = find_content(self._lines, index + 1)
        return next_index is not None and self._lines[next_index].prefix.label == self._schema.back

    def _open_card(self, line: Line, front: list[Line]) -> None:
        previous_card = self._card
        if previous_card and not self._has_back and not get_text(previous_card.front):
            self.cards.pop()  # a title, such as `Question 1` above `Q:`
            self.title_lines.add(previous_card.first_line)
        first_line = min([line.number, *(part.lines[0].number for part in self._leading_parts)])
        self._card = Card(first_line=first_line, front=front, parts=self._leading_parts)
        self._leading_parts = []
        self.cards.append(self._card)
        self._value = front
        self._has_back = False
        self._is_collapsible = False
        self._title_level = line.level or self._title_level

    def _open_back(self, line: Line) -> None:
        if not self._card or (self._has_back and get_text(self._card.back)):
            self._open_card(line, [])
        assert self._card
        self._card.back = self._value = [remove_label(line)]
        self._has_back = True
        self._back_line = line
        self._is_collapsible |= line.prefix.label == BODY_LABEL


def _has_back_text(card: Card) -> bool:
    return bool(get_text(card.back[:_BACK_START_LINE_COUNT]))
