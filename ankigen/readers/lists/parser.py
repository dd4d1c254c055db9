"""Proposes the layouts that a list of terms and definitions may have."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ankigen.readers.lists import MAX_INFERRED_CONFIDENCE
from ankigen.readers.lists.alternation import parse_alternating_text, parse_tabbed_blocks
from ankigen.readers.lists.answer_lists import parse_answer_list
from ankigen.readers.lists.rows import find_separator_pair, split_rows
from ankigen.readers.lists.separators import find_separators, parse_separated_lines, rate_separator
from ankigen.readers.lists.terms import parse_marked_terms
from ankigen.readers.pasted.cards import ContenderTest, Layout
from ankigen.readers.pasted.lexer import Document
from ankigen.readers.pasted.lines import Line, LineType
from ankigen.readers.pasted.plausibility import rate_pairs

_MIN_SENTINEL_RATIO = 0.15
_MIN_SENTINEL_COUNT = 2


def parse_list(document: Document, is_contender: ContenderTest, separator: str = "") -> Iterator[Layout]:
    """Yield the candidate layouts of `document`. A non-empty `separator` is the only one that is tried."""
    sentinel_lines = _find_sentinel_lines(document.lines)
    lines = [
        line._replace(line_type=LineType.RULE) if line.number in sentinel_lines else line for line in document.lines
    ]
    weight = 1 if separator else MAX_INFERRED_CONFIDENCE
    layouts = (
        _parse_configured_layouts(lines, separator)
        if separator
        else _infer_layouts(lines, lambda plausibility: is_contender(plausibility * weight))
    )
    for layout in layouts:
        layout.plausibility *= weight
        layout.structure_lines |= sentinel_lines
        yield layout


def _parse_configured_layouts(lines: Sequence[Line], separator: str) -> list[Layout]:
    layouts = [parse_separated_lines(lines, separator, is_configured=True)]
    pair = find_separator_pair(lines)
    if pair and pair[0].strip(" ") == separator.strip(" "):
        layouts.insert(0, parse_separated_lines(list(split_rows(lines, pair[1])), separator, is_configured=True))
    return layouts


def _infer_layouts(lines: Sequence[Line], is_contender: ContenderTest) -> Iterator[Layout]:
    if pair := find_separator_pair(lines):
        cards = parse_separated_lines(list(split_rows(lines, pair[1])), pair[0], is_configured=True).cards
        yield Layout(cards=cards, plausibility=rate_pairs(cards))
    for separator in find_separators(lines):
        if is_contender(rate_separator(separator)):
            yield parse_separated_lines(lines, separator)
    if is_contender(1):
        yield from parse_answer_list(lines)
        yield from parse_marked_terms(lines, is_contender)
        yield from parse_alternating_text(lines, is_contender)
        yield from parse_tabbed_blocks(lines)


def _find_sentinel_lines(lines: Sequence[Line]) -> set[int]:
    """Return the numbers of the lines that repeat one meaningless word, such as `%%` or `XXXX`, between the cards."""
    counts = Counter(line.text for line in lines if line.line_type is LineType.TEXT)
    for text, count in counts.most_common(1):
        is_meaningless = (len(set(text)) == 1 and len(text) > 2 and not text.isdecimal()) or not any(
            map(str.isalnum, text)
        )
        if is_meaningless and count >= max(counts.total() * _MIN_SENTINEL_RATIO, _MIN_SENTINEL_COUNT):
            return {line.number for line in lines if line.text == text}
    return set()
