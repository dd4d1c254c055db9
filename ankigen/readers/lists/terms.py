"""Reads lists in which a marked term stands above its definition."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ankigen.readers.pasted.cards import Card, ContenderTest, Layout, get_text
from ankigen.readers.pasted.lines import (
    Line,
    LineType,
    find_content,
    is_bold,
    is_instruction,
    is_question,
    remove_label,
    remove_prefix,
)
from ankigen.readers.pasted.plausibility import SAMPLE_SIZE, rate_lengths, rate_pairs
from ankigen.readers.pasted.questions import extract_question, is_card_title
from ankigen.readers.pasted.vocabulary import FRONT_TYPES, LabelType

_TermTest = Callable[[Sequence[Line], int], bool]
_MIN_CARD_COUNT = 2


def _is_labelled_term(lines: Sequence[Line], index: int) -> bool:
    return lines[index].prefix.label_type in FRONT_TYPES or is_card_title(lines[index])


def _is_numbered_bold_term(lines: Sequence[Line], index: int) -> bool:
    return lines[index].prefix.number is not None and _is_bold_term(lines, index)


def _is_bold_term(lines: Sequence[Line], index: int) -> bool:
    return lines[index].prefix.indent < 2 and is_bold(lines[index])


def _is_bold_question(lines: Sequence[Line], index: int) -> bool:
    """Return whether the line is a bold term, where a bold line that ends with a colon is a caption in an answer."""
    return _is_bold_term(lines, index) and not lines[index].text.rstrip("*_").endswith(":")


def _is_numbered_term(lines: Sequence[Line], index: int) -> bool:
    line = lines[index]
    return not line.level and line.prefix.number is not None and line.prefix.marker_end > 0 and line.prefix.indent < 2


def _is_question_term(lines: Sequence[Line], index: int) -> bool:
    line = lines[index]
    if line.level or line.prefix.indent >= 2:
        return False
    if is_question(line.text):
        return True
    # Directly below a question, or in a list, an instruction is an answer.
    previous_index = find_content(lines, index - 1, step=-1)
    follows_question = previous_index is not None and is_question(lines[previous_index].text)
    starts_paragraph = previous_index != index - 1 and not line.prefix.bullet
    return starts_paragraph and not follows_question and is_instruction(line.text)


def _is_quoted_term(lines: Sequence[Line], index: int) -> bool:
    """Return whether the line is a quote of one line, above text that is not quoted."""
    next_index = find_content(lines, index + 1)
    if next_index is None or not lines[index].prefix.is_quoted or (index and lines[index - 1].has_content):
        return False
    return not lines[next_index].prefix.is_quoted


def _is_above_marked_definition(lines: Sequence[Line], index: int) -> bool:
    """Return whether the line is above a bullet, a quote, an indented line or the `:` of a definition list."""
    next_index = find_content(lines, index + 1)
    if next_index is None or not _is_unmarked_text(lines[index]):
        return False
    next_line = lines[next_index]
    return (next_line.prefix.marker_end > 0 and next_line.prefix.number is None) or next_line.text.startswith(": ")


def _is_parent_item(lines: Sequence[Line], index: int) -> bool:
    """Return whether the line is an item of a list with another list inside."""
    prefix = lines[index].prefix
    next_index = find_content(lines, index + 1)
    if next_index is None or not prefix.bullet or prefix.indent:
        return False
    return lines[next_index].prefix.indent > 0 and bool(lines[next_index].prefix.bullet)


# With the plausibility of each. Where two give the same cards, the first one wins.
_TERM_TESTS: tuple[tuple[_TermTest, float], ...] = (
    (_is_labelled_term, 1),
    (_is_numbered_bold_term, 1),
    (_is_bold_question, 0.98),
    (_is_bold_term, 0.95),
    (_is_numbered_term, 0.93),
    (_is_above_marked_definition, 0.92),
    (_is_parent_item, 0.9),
    (_is_quoted_term, 0.88),
    (_is_question_term, 0.85),
)


def parse_marked_terms(lines: Sequence[Line], is_contender: ContenderTest) -> Iterator[Layout]:
    """Yield a layout for each way of marking a term that repeats in `lines`."""
    indexes = [index for index, line in enumerate(lines) if line.line_type in (LineType.TEXT, LineType.HEADING)]
    for is_term, plausibility in _TERM_TESTS:
        starts = [index for index in indexes if is_term(lines, index)] if is_contender(plausibility) else []
        if len(starts) < _MIN_CARD_COUNT:
            continue
        if is_term in (_is_numbered_bold_term, _is_numbered_term):
            starts = _select_numbered_starts(lines, starts, indexes)
        is_paragraph = is_term is _is_above_marked_definition
        first_indexes = [_find_paragraph_start(lines, start) for start in starts] if is_paragraph else starts
        cards = (
            _build_card(lines[first_index:end], start - first_index + 1)
            for first_index, start, end in zip(first_indexes, starts, [*first_indexes[1:], len(lines)], strict=False)
        )
        sample = list(islice(cards, SAMPLE_SIZE))
        if is_term is not _is_labelled_term:
            plausibility *= rate_lengths(sample)
        if is_contender(plausibility) and is_contender(plausibility := plausibility * rate_pairs(sample)):
            yield Layout(cards=[*sample, *cards], plausibility=plausibility)


def _build_card(lines: Sequence[Line], front_end: int) -> Card:
    """Return the card at the start of `lines`, whose question is `lines[:front_end]`."""
    end = next((index for index in range(1, len(lines)) if _ends_card(lines[index], lines[0])), len(lines))
    if not extract_question(lines[:1]):  # the title of the card is above its question
        front_end = (find_content(lines[:end], 1) or 0) + 1
    back = list(lines[front_end:end])
    first_index = find_content(back, 0)
    if first_index is not None and back[first_index].prefix.label_type is LabelType.ANSWER:
        back[first_index] = remove_label(back[first_index])
    elif (
        first_index is not None
        and back[first_index].text.startswith((": ", "A. "))
        and len(get_text(back).split("\n")) == 1
    ):
        back[first_index] = remove_prefix(back[first_index], len(": "))
    front = extract_question(lines[:front_end])
    if len(front) == 1 and is_bold(lines[0]):
        front = [front[0]._replace(text=front[0].text.removesuffix(":"))]
    return Card(first_line=lines[0].number, front=front, back=back)


def _ends_card(line: Line, first_line: Line) -> bool:
    return line.is_boundary and not 0 < first_line.level < line.level


def _select_numbered_starts(lines: Sequence[Line], starts: list[int], indexes: list[int]) -> list[int]:
    """Return `starts` without the items of lists inside an answer, and with the numbers that their sequence skips."""
    start_set = set(starts)
    selected: list[int] = []
    number = 0  # of the latest card
    list_number = 0  # of the latest item of an inner list
    has_answer = True
    for index in indexes:
        line = lines[index]
        if not _is_numbered_term(lines, index):
            has_answer = True
            number = 0 if line.level and index not in start_set else number
            selected += [index] if index in start_set else []
            continue
        line_number = line.prefix.number or 0
        is_next = bool(selected) and line_number == number + 1
        is_inner = (line_number == 1 and number > 0) or (list_number > 0 and line_number == list_number + 1)
        is_marked = index in start_set and (is_question(line.text) or is_bold(line))
        if is_inner and not (is_marked and is_next and has_answer):
            list_number = line_number
        elif index in start_set or (is_next and "**" in line.text):
            selected.append(index)
            number, list_number, has_answer = line_number, 0, False
    return selected


def _find_paragraph_start(lines: Sequence[Line], index: int) -> int:
    """Return the start of the lines without markers that end at `index`."""
    while index and _is_unmarked_text(lines[index]) and _is_unmarked_text(lines[index - 1]):
        index -= 1
    return index


def _is_unmarked_text(line: Line) -> bool:
    return line.line_type is LineType.TEXT and not line.prefix.marker_end and not line.text.startswith(": ")
