"""Reads the keys that a bank lists apart from its questions: in a table, in a list, or above each solution."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.choice.answers import EXPLANATION_LABEL
from ankigen.readers.pasted.cards import Card, Part, get_text
from ankigen.readers.pasted.lines import Line, LineType, make_text_line, remove_label
from ankigen.readers.pasted.vocabulary import LabelType
from ankigen.record import Record

_NUMBER = r"\[?(?i:(?:q(?:uestion)?|câu|ans(?:wer)?|a)[ .]?)?(?P<number>\d{1,5})(?:\]\(#[\w-]*\))?"
_LETTER = r"[A-Ha-hА-Еа-е]"
_LETTERS = rf"(?P<key>{_LETTER}(?:(?:, ?| and | & |/){_LETTER}\b)*)"
_FILLER = r"[\s*_.:()\[\]=→>—–\\✅-]"
_ENTRY = define_pattern(rf"{_NUMBER}{_FILLER}{{0,9}}(?i:(?:correct )?ans(?:wer)?{_FILLER}{{1,6}})?{_LETTERS}(?![^\W_])")
_ENTRY_START = define_pattern(r"[\s>*_•-]*(?:(?i:answers|answer key|keys?)[*_]*:[\s*_]*)?")
_ENTRY_SEPARATOR = define_pattern(r"(?:[\s*_.,;|)\]·]|&nbsp;)*")
_EXPLANATION_START = define_pattern(r"(?:[*_]*[.):\]][*_]*(?=\s)|[*_]+(?=\s)|(?=\s[-–—(]))(?:\s[-–—:](?=\s))?\s*")
_NUMBER_CELL = define_pattern(rf"[\s*]*{_NUMBER}[\s*.]*")
_KEY_CELL = define_pattern(rf"[\s*(]*{_LETTERS}(?:[\s*.)]*|[*]*(?:[.)]| [-–—])[*]* .*)")
_CELL = define_pattern(r"(?:[^|\\]|\\.)+")
_TABLE_RULE = define_pattern(r"[\s|:-]+")


class Entry(Record, frozen=True):
    number: int
    key: Line
    explanation: list[Line]


def find_entries(lines: Sequence[Line]) -> dict[int, list[Entry]]:
    """Return the entries of each line that consists of them, by its index. The header of their table has none."""
    entries_by_index: dict[int, list[Entry]] = {}
    header_indexes: list[int] = []
    for index, line in enumerate(lines):
        if line.line_type not in (LineType.TEXT, LineType.HEADING):
            header_indexes = []
        elif "|" in line.text and line.text.lstrip().startswith("|"):
            previous_row = next(
                (lines[row] for row in reversed(header_indexes[-2:]) if not _TABLE_RULE.fullmatch(lines[row].text)),
                None,
            )
            if entries := _parse_table_row(line, previous_row):
                entries_by_index |= {row: [] for row in header_indexes} | {index: entries}
                header_indexes = []
            else:
                header_indexes.append(index)
        elif entries := _parse_entries(line):
            entries_by_index[index] = entries
    return entries_by_index


def _parse_entries(line: Line) -> list[Entry]:
    entries: list[Entry] = []
    offset = _skip_pattern(_ENTRY_START, line.text, 0)
    while match := _ENTRY.match(line.text, offset):
        entries.append(_make_entry(line, match, match))
        offset = _skip_pattern(_ENTRY_SEPARATOR, line.text, match.end())
        if offset == len(line.text):
            return entries
        if len(entries) == 1 and not _ENTRY.match(line.text, offset):
            text_start = _EXPLANATION_START.match(line.text, match.end())
            if text_start and not line.text.endswith("?"):
                text = line.text[text_start.end() :]
                explanation = make_text_line(line, text_start.end())
                if text.count("**") % 2:
                    explanation = explanation._replace(text=text.replace("**", "", 1))
                entries[0].explanation.append(explanation)
                return entries
    return []


def _skip_pattern(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset


def _make_entry(line: Line, number: re.Match[str], key: re.Match[str]) -> Entry:
    return Entry(number=int(number["number"]), key=make_text_line(line, *key.span("key")), explanation=[])


def _parse_table_row(line: Line, previous_row: Line | None) -> list[Entry]:
    """Return the pairs of a number and a key in neighbouring cells, or in `previous_row` and `line`."""
    spans = [cell.span() for cell in _CELL.finditer(line.text)]
    numbers = [_NUMBER_CELL.fullmatch(line.text, *span) for span in spans]
    keys = [_KEY_CELL.fullmatch(line.text, *span) for span in spans]
    pairs = [(number, key) for number, key in zip(numbers, keys[1:], strict=False) if number and key]
    if not pairs and previous_row:
        numbers = [_NUMBER_CELL.fullmatch(cell) for cell in _CELL.findall(previous_row.text)]
        return [_make_entry(line, number, key) for number, key in zip(numbers, keys, strict=False) if number and key]
    entries = [_make_entry(line, number, key) for number, key in pairs]
    if len(entries) == 1:
        cells = [make_text_line(line, start + 1, end) for start, end in spans if start > pairs[0][1].end()]
        entries[0].explanation.extend(cell for cell in cells if line.text[cell.column - line.column - 1] == " ")
    return entries


class KeyAssigner:
    """Gives each entry to the earliest card with its number that has no key, since sections may restart at 1."""

    def __init__(self) -> None:
        self._unkeyed_cards: defaultdict[int, deque[Card]] = defaultdict(deque)
        self._latest_cards: dict[int, Card] = {}
        self._card_count = 0

    def add_card(self, card: Card) -> None:
        self._card_count += 1
        number = self._card_count if card.number is None else card.number
        self._latest_cards[number] = card
        if not card.is_complete:
            self._unkeyed_cards[number].append(card)

    def has_card(self, number: int) -> bool:
        return number in self._latest_cards

    def assign_entry(self, entry: Entry) -> list[Line] | None:
        """Return the list that receives the further explanation of `entry`, or `None` if it fits no card."""
        cards = self._unkeyed_cards[entry.number]
        card = cards.popleft() if cards else self._latest_cards.get(entry.number)
        if not card:
            return None
        card.last_line = card.find_last_line()
        if not (card.is_complete and card.back):
            card.back = [entry.key]
        elif card.back[0].text[:1].lower() != entry.key.text[:1].lower():
            return None
        explanation = list(_remove_choice_text(entry.explanation, card))
        card.parts.append(Part(label=EXPLANATION_LABEL, lines=explanation))
        return explanation


def _remove_choice_text(lines: Sequence[Line], card: Card) -> Iterator[Line]:
    """Yield `lines` without one that only repeats the text of a choice."""
    texts = {get_text(choice.lines).strip(" .*`").casefold() for choice in card.choices}
    for line in lines:
        if line.text.strip(" .*`").casefold() not in texts:
            yield remove_label(line) if line.prefix.label_type is LabelType.EXPLANATION else line
