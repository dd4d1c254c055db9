"""Collects the questions of a multiple-choice bank around its runs of choices."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ankigen.readers.choice.answers import parse_answer, split_key
from ankigen.readers.choice.gift import parse_gift
from ankigen.readers.choice.key_lists import Entry, KeyAssigner, find_entries
from ankigen.readers.choice.markers import Family, parse_marker, split_inline_choices
from ankigen.readers.choice.marks import apply_weak_marks, build_choice
from ankigen.readers.choice.runs import Run, find_runs
from ankigen.readers.choice.segmentation import find_questions, list_gaps
from ankigen.readers.pasted.cards import Card, ContenderTest, Layout, Part, get_text, remove_chat_phrases
from ankigen.readers.pasted.lexer import Document
from ankigen.readers.pasted.lines import Line, LineType, find_content, is_question, remove_label, remove_marker
from ankigen.readers.pasted.questions import QuestionFinder, extract_question, is_card_title, is_numbered_title
from ankigen.readers.pasted.vocabulary import LabelType

_MIN_CHOICE_CARD_RATIO = 0.3
_UNKEYED_PLAUSIBILITY = 0.3
# Unlettered lists are also statements, steps and tasks.
_PLAUSIBILITIES = {
    Family.LETTER: 1,
    Family.CHECKBOX: 1,
    Family.BARE_LETTER: 0.95,
    Family.NUMBER: 0.95,
    Family.BULLET: 0.9,
}
_MAX_TITLE_WORD_COUNT = 4
_MAX_LEADING_ANSWER_COUNT = 2  # of answers in words, above the first letter of a list of keys


def parse_bank(document: Document, is_contender: ContenderTest) -> Iterator[Layout]:
    """Yield a layout for GIFT, and one for each family of markers that `document` has choices in."""
    yield from parse_gift(document.lines)
    lines = list(split_inline_choices(document.labelled_lines))
    markers = list(map(parse_marker, lines))
    if not any(markers):
        return
    entries = find_entries(lines)
    markers = [None if index in entries else marker for index, marker in enumerate(markers)]
    for family in Family:
        if is_contender(_PLAUSIBILITIES[family]) and (runs := find_runs(lines, markers, family)):
            layout = _BankParser(lines, runs, entries).parse_questions()
            layout.plausibility = _rate_bank(layout.cards, family)
            if layout.plausibility:
                yield layout


def _rate_bank(cards: Sequence[Card], family: Family) -> float:
    """Return from 0 to 1 how certain it is that the lists in `cards` are choices."""
    # A list with an answer for each of its items holds the parts of a question.
    choice_cards = [card for card in cards if len(card.choices) > len(card.back)]
    if not choice_cards or len(choice_cards) < len(cards) * _MIN_CHOICE_CARD_RATIO:
        return 0
    if family is Family.LETTER:
        # Without any key, the lists may be answers; the warnings then explain why there are no notes.
        return 1 if any(card.is_complete for card in choice_cards) else _UNKEYED_PLAUSIBILITY
    # A list of tasks also has checked items, and a list of terms has bold ones, but no questions above them.
    question_count = sum(card.is_complete and (bool(card.back) or _has_question(card)) for card in choice_cards)
    return _PLAUSIBILITIES[family] * question_count / len(choice_cards)


def _has_question(card: Card) -> bool:
    text = get_text(card.front)
    return card.number is not None or "?" in text or "___" in text


class _BankParser:
    def __init__(self, lines: Sequence[Line], runs: Sequence[Run], entries: dict[int, list[Entry]]) -> None:
        self._lines = lines
        self._runs = runs
        self._entries = entries
        self._finder = QuestionFinder(lines, list_gaps(runs))
        self._layout = Layout(is_declared=True)
        self._assigner = KeyAssigner()
        self._open_cards: dict[int | None, Card] = {}  # without choices and without an answer, by number
        self._first_entry_index = min(entries, default=len(lines) + _MAX_LEADING_ANSWER_COUNT)

    def parse_questions(self) -> Layout:
        questions = find_questions(self._lines, self._runs, self._finder, self._entries)
        starts = [*(question.start for question in questions), len(self._lines)]
        self._parse_other_lines(range(starts[0]))
        for question, next_start in zip(questions, starts[1:], strict=True):
            card = self._add_card(range(question.start, question.run.starts[0]))
            card.choices = self._build_choices(question.run)
            end = parse_answer(card, self._lines, range(question.run.end, next_start), self._ends_card)
            self._assigner.add_card(card)
            self._parse_other_lines(range(end, next_start))
        remove_chat_phrases(self._layout.cards)
        for card in self._layout.cards:
            if card.choices:
                split_key(card)
                apply_weak_marks(card)
        return self._layout

    def _add_card(self, question: range) -> Card:
        first_line = self._lines[question.start]
        front = extract_question(self._lines[question.start : question.stop])
        self._layout.cards.append(Card(first_line=first_line.number, front=front, number=first_line.prefix.number))
        return self._layout.cards[-1]

    def _build_choices(self, run: Run) -> list[Part]:
        ranges = pairwise([*run.starts, run.end])
        return [
            build_choice(marker, self._lines[start:end])
            for marker, (start, end) in zip(run.markers, ranges, strict=True)
        ]

    def _ends_card(self, index: int) -> bool:
        line = self._lines[index]
        if index in self._entries or self._is_key_list_title(index) or is_card_title(line):
            return True
        if is_numbered_title(line) and line.text.endswith(":"):
            return True
        is_list_item = line.prefix.marker_end > 0 and "**" not in line.text and "?" not in line.text
        return self._finder.starts_question(index) and (not is_list_item or self._has_next_number(index))

    def _has_next_number(self, index: int) -> bool:
        """Return whether the line at `index` continues the numbers of the questions, and not those of a list."""
        previous_index = find_content(self._lines, index - 1, step=-1)
        if previous_index is None or self._lines[previous_index].prefix.number is not None:
            return False
        return self._lines[index].prefix.number == (self._layout.cards[-1].number or 0) + 1 > 1

    def _is_key_list_title(self, index: int) -> bool:
        """Return whether the line at `index` is a caption such as `Answer key` or `Part 2` above an entry."""
        line = self._lines[index]
        if not self._entries or line.line_type is not LineType.TEXT:
            return False
        if find_content(self._lines, index + 1) not in self._entries:
            return False
        is_short = len(line.text.split()) <= _MAX_TITLE_WORD_COUNT and not line.text.endswith(".")
        has_value = bool(line.prefix.label) and remove_label(line).has_content
        return is_short and not has_value and not self._lines[index - 1].has_content

    def _parse_other_lines(self, indexes: range) -> None:
        """Read the lists of keys in `indexes`, and the questions that have an answer but no choices."""
        explanation: list[Line] | None = None  # of the latest entry
        question_start = None
        index = indexes.start
        while index < indexes.stop:
            line = self._lines[index]
            next_index = index + 1
            if index in self._entries:
                explanation = self._assign_entries(index)
                question_start = None
            elif line.prefix.number in self._open_cards and self._is_in_key_list(index):
                open_card = self._open_cards.pop(line.prefix.number)
                open_card.back = explanation = [remove_marker(line)]
                self._layout.structure_lines.add(line.number)
            elif self._is_key_list_title(index):
                self._layout.structure_lines.add(line.number)
                question_start = explanation = None
            elif question_start is not None and line.prefix.label_type is LabelType.ANSWER and not line.level:
                card = self._add_card(range(question_start, index))
                end = parse_answer(card, self._lines, range(index, indexes.stop), self._ends_card)
                next_index = max(end, next_index)
                question_start = None
            elif self._finder.starts_question(index) and (explanation is None or is_question(line.text)):
                self._add_open_card(question_start, index)
                question_start, explanation = index, None
            elif line.is_boundary:
                self._add_open_card(question_start, index)
                question_start = explanation = None
            elif explanation is not None:
                explanation.append(remove_label(line) if line.prefix.label_type is LabelType.EXPLANATION else line)
                self._layout.structure_lines.add(line.number)
            index = next_index
        self._add_open_card(question_start, indexes.stop)

    def _add_open_card(self, start: int | None, end: int) -> None:
        """Add the question at `start`, which has no choices and no answer yet, if it is evidently one of the bank's."""
        if start is None or not self._layout.cards:
            return
        number = self._lines[start].prefix.number
        is_next = number == (self._layout.cards[-1].number or 0) + 1
        if number and is_next and extract_question(self._lines[start:end]):
            card = self._open_cards[number] = self._add_card(range(start, end))
            card.last_line = card.find_last_line()

    def _is_in_key_list(self, index: int) -> bool:
        """Return whether a list of keys has started above `index`, or starts in the next lines."""
        return self._first_entry_index <= index + _MAX_LEADING_ANSWER_COUNT

    def _assign_entries(self, index: int) -> list[Line] | None:
        """Give the keys at `index` to their cards. Return the list that receives the explanation below a single key."""
        number = self._lines[index].number
        explanations = [self._assigner.assign_entry(entry) for entry in self._entries[index]]
        for entry, explanation in zip(self._entries[index], explanations, strict=True):
            if explanation is None and self._assigner.has_card(entry.number):
                message = (
                    f"question {entry.number} already has a key other than `{entry.key.text}`; correct one of them"
                )
                self._layout.key_conflicts.append((number, message))
        if None not in explanations:
            self._layout.structure_lines.add(number)
        return explanations[0] if len(explanations) == 1 else None
