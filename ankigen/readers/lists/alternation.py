"""Reads lists in which only the position tells a term from its definition."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import sqrt

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.cards import Card, ContenderTest, Layout, get_text
from ankigen.readers.pasted.lines import Line, LineType, find_content, is_question, make_text_line, trim_lines
from ankigen.readers.pasted.plausibility import SAMPLE_SIZE, rate_lengths, rate_pairs
from ankigen.readers.pasted.questions import extract_question
from ankigen.readers.pasted.vocabulary import CHAT_PHRASE

_Block = Sequence[Line]
_Group = Sequence[_Block]  # of one card; the first block is the front
_MIN_CARD_COUNT = 2
_PERIODS = (2, 3, 4)
_MIN_LENGTH_FACTOR = 1.5
_LETTER = define_pattern(r"[^\W\d_]")
_INNER_TAB = define_pattern(r"(?<=[^\s])(?<!^\w[.)])(?<!^[-*•])\t")
_BLOCK_PLAUSIBILITY = 0.9
_PERIOD_PLAUSIBILITY = 0.8
_UNIFORM_BLOCK_CONTRAST = 0.7  # blocks of exactly two short lines are evidence by themselves
_MAX_SHORT_LINE_LENGTH = 60
_MIN_UNIFORM_BLOCK_COUNT = 4
_MIN_PARAGRAPH_PAIR_RATIO = 0.7


def parse_alternating_text(lines: Sequence[Line], is_contender: ContenderTest) -> Iterator[Layout]:
    """Yield the layouts with a card for each block, for each two paragraphs, and for each few lines."""
    for layout in _build_layouts(lines, is_contender):
        if len(layout.cards) >= _MIN_CARD_COUNT:
            yield layout


def _build_layouts(lines: Sequence[Line], is_contender: ContenderTest) -> Iterator[Layout]:
    if not is_contender(_BLOCK_PLAUSIBILITY):
        return
    sections = _split_lines(_remove_greeting(lines), lambda line: line.is_boundary)
    paragraphs = _remove_introduction(_split_lines(lines, lambda line: not line.has_content or line.level > 0))
    single_lines = [[line] for paragraph in paragraphs for line in paragraph]

    yield _build_delimited_layout([_split_section(section) for section in sections], is_contender)
    yield _build_delimited_layout([[block[:1], block[1:]] for block in paragraphs], is_contender)
    yield _build_periodic_layout(paragraphs, 2, is_contender)
    if wide_blocks := _split_at_wide_gaps(_remove_greeting(lines)):  # prose lacks this shape
        cards = list(map(_build_card, _skip_introduction([_split_section(block) for block in wide_blocks])))
        yield Layout(cards=cards, plausibility=_BLOCK_PLAUSIBILITY * rate_lengths(cards) * sqrt(rate_pairs(cards)))
    has_code = any(line.line_type is LineType.LITERAL for line in lines)
    if not has_code and len(paragraphs) * 2 * _MIN_CARD_COUNT <= len(single_lines):
        for period in _PERIODS:
            yield _build_periodic_layout(single_lines, period, is_contender)


def parse_tabbed_blocks(lines: Sequence[Line]) -> Iterator[Layout]:
    """Yield a layout if most blocks have one tab, before which a question may span lines, as in a Quizlet export."""
    if not any("\t" in line.text for line in lines):
        return
    for blocks in (
        _split_lines(lines, lambda line: line.is_boundary),
        _split_lines(lines, lambda line: not line.has_content),
    ):
        cards = [_split_at_tab(block) for block in blocks]
        multiline_count = sum(card.is_complete and len(card.front) > 1 for card in cards)
        if multiline_count >= max(len(cards) / 2, _MIN_CARD_COUNT):
            yield Layout(cards=cards, plausibility=rate_pairs(cards))


def _split_at_tab(block: _Block) -> Card:
    """Return the card of `block`, which has no answer unless exactly one line has a tab after text."""
    tabs = [(index, tab) for index, line in enumerate(block) if (tab := _INNER_TAB.search(line.text))]
    if len(tabs) != 1:
        return Card(first_line=block[0].number, front=list(block))
    index, tab = tabs[0]
    front = extract_question([*block[:index], make_text_line(block[index], 0, tab.start())])
    back = [make_text_line(block[index], tab.end()), *block[index + 1 :]]
    return Card(first_line=block[0].number, front=front, back=back)


def _split_lines(lines: Sequence[Line], is_delimiter: Callable[[Line], bool]) -> list[_Block]:
    blocks: list[list[Line]] = [[]]
    for line in lines:
        if is_delimiter(line):
            blocks.append([])
        else:
            blocks[-1].append(line)
    return [block for block in map(trim_lines, blocks) if block]


def _split_at_wide_gaps(lines: Sequence[Line]) -> list[_Block]:
    """Return the blocks between runs of several blank lines, if most consist of two paragraphs."""
    gap_numbers = {
        line.number
        for previous_line, line in pairwise(lines)
        if previous_line.line_type is line.line_type is LineType.BLANK
    }
    if not gap_numbers:
        return []
    blocks = _split_lines(lines, lambda line: line.is_boundary or line.number in gap_numbers)
    pair_count = sum(sum(line.line_type is LineType.BLANK for line in block) == 1 for block in blocks)
    is_regular = pair_count >= max(len(blocks) * _MIN_PARAGRAPH_PAIR_RATIO, _MIN_UNIFORM_BLOCK_COUNT)
    return blocks if is_regular else []


def _remove_greeting(lines: Sequence[Line]) -> Sequence[Line]:
    index = find_content(lines, 0)
    return lines[index + 1 :] if index is not None and CHAT_PHRASE.match(lines[index].text) else lines


def _remove_introduction(paragraphs: list[_Block]) -> list[_Block]:
    """Return `paragraphs` without a greeting and a closing offer, which would shift every pair."""
    if paragraphs and len(paragraphs[0]) == 1:
        text = paragraphs[0][0].text
        if CHAT_PHRASE.match(text) or text.endswith(":") or (len(paragraphs) > 1 and len(paragraphs[1]) > 1):
            paragraphs = paragraphs[1:]
    return paragraphs[:-1] if paragraphs and CHAT_PHRASE.match(paragraphs[-1][0].text) else paragraphs


def _split_section(section: _Block) -> _Group:
    """Split `section` after its first paragraph or, if it has only one, after its first line."""
    end = next((index for index, line in enumerate(section) if line.line_type is LineType.BLANK), 1)
    return [section[:end], section[end:]]


def _build_card(group: _Group) -> Card:
    front, *rest = group
    return Card(
        first_line=front[0].number, front=extract_question(front), back=[line for block in rest for line in block]
    )


def _skip_introduction(groups: list[_Group]) -> list[_Group]:
    first_cards = map(_build_card, groups[:1])
    is_introduction = any(not card.is_complete and not is_question(get_text(card.front)) for card in first_cards)
    return groups[1:] if is_introduction else groups


def _build_delimited_layout(groups: list[_Group], is_contender: ContenderTest) -> Layout:
    groups = _skip_introduction(groups)
    texts = [list(map(get_text, group)) for group in groups]
    if 2 * sum(is_question(group[0]) for group in texts) > len(texts):  # the other fronts are instructions
        return _build_layout(groups, _BLOCK_PLAUSIBILITY, is_contender)
    contrast = _rate_contrast(texts)
    if len(groups) >= _MIN_UNIFORM_BLOCK_COUNT and all(map(_has_two_short_lines, map(_build_card, groups))):
        contrast = max(contrast, _UNIFORM_BLOCK_CONTRAST)
    return _build_layout(groups, _BLOCK_PLAUSIBILITY * contrast, is_contender)


def _build_periodic_layout(blocks: Sequence[_Block], period: int, is_contender: ContenderTest) -> Layout:
    if not is_contender(_PERIOD_PLAUSIBILITY):
        return Layout()
    groups = [blocks[start : start + period] for start in range(0, len(blocks), period)]
    contrast = _rate_contrast([list(map(get_text, group)) for group in groups])
    return _build_layout(groups, _PERIOD_PLAUSIBILITY * contrast, is_contender)


def _build_layout(groups: Sequence[_Group], max_plausibility: float, is_contender: ContenderTest) -> Layout:
    """Return a card for each of `groups`, or no cards if they are too implausible to win."""
    if not is_contender(max_plausibility):
        return Layout()
    sample = list(map(_build_card, groups[:SAMPLE_SIZE]))
    plausibility = max_plausibility * rate_lengths(sample) * rate_pairs(sample)
    if not is_contender(plausibility):
        return Layout()
    return Layout(cards=[*sample, *map(_build_card, groups[SAMPLE_SIZE:])], plausibility=plausibility)


def _has_two_short_lines(card: Card) -> bool:
    lines = trim_lines([*card.front, *card.back])
    return len(lines) == 2 and len(lines[0].text) <= _MAX_SHORT_LINE_LENGTH


def _get_script(text: str) -> str:
    """Return the script of the first letter of `text`, or the symbol with which it starts."""
    if text and not text[0].isalnum():
        return text[0]
    letter = _LETTER.search(text)
    name = unicodedata.name(letter[0], "").partition(" ")[0] if letter else ""
    return "CJK" if name in ("HIRAGANA", "KATAKANA") else name


def _rate_contrast(groups: Sequence[Sequence[str]]) -> float:
    """Return from 0 to 1 how consistently the first text of each group differs from the second."""
    pairs = [(group[0], group[1]) for group in groups if len(group) > 1 and group[1]]
    if not pairs:
        return 0
    question_count = sum(is_question(front) and "\n" not in front and not is_question(back) for front, back in pairs)
    longer_count = sum("\n" not in front and len(back) >= len(front) * _MIN_LENGTH_FACTOR for front, back in pairs)
    scripts = Counter((_get_script(front), _get_script(back)) for front, back in pairs)
    script_count = max((count for (first, second), count in scripts.items() if first != second), default=0)
    # A multiple of the true period has the same contrast again, later in each group.
    if any(len(group) > 2 for group in groups):
        longer_count = 0
        question_count -= sum(any(map(is_question, group[2:])) for group in groups)
        script_count -= sum(len(group) > 3 and _get_script(group[1]) == _get_script(group[3]) for group in groups)
    # By chance, a third of all pairs have a longer second text.
    return max(question_count / len(groups), script_count / len(groups), (longer_count / len(groups)) ** 2)
