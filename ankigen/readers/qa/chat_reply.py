"""Finds the text that a chat assistant puts around its cards: a counter above each, and an offer after the last."""

from collections.abc import Sequence
from itertools import pairwise

from ankigen.patterns import define_pattern
from ankigen.readers.closing_offer import is_closing_offer
from ankigen.readers.qa.model import NoteBlock
from ankigen.syntax.lines import ClassifiedLine

_MAX_LINE_LENGTH = 300
# `**Card 2**`, `Karte 2:`, `[2/20]` or `**Card 2: Valves**`.
_COUNTER = define_pattern(r"(?P<prefix>\D{0,24})\d{1,5}(?:(?: ?/ ?| of )\d{1,5})?(?:[\W_]*|[*_]*(?:[:.)]| [-–—(]).*)")


def remove_chat_text(notes: Sequence[NoteBlock], source_lines: Sequence[str]) -> list[int]:
    """Remove the counters and the closing offer from the fields of `notes`. Return the counters' line numbers."""
    if not notes:
        return []
    counter_lines = _remove_counters(notes, source_lines)
    last_lines = notes[-1].fields[-1].lines
    paragraph_starts = _find_paragraph_starts(last_lines)
    # After numbered cards of one paragraph each, a further paragraph is a closing remark in any language.
    is_uniform = len(counter_lines) > 1 and not any(
        _find_paragraph_starts(note.fields[-1].lines) for note in notes[:-1]
    )
    for index in paragraph_starts:
        line = last_lines[index]
        is_remark = is_uniform and line.text[0].isalpha() and line.text.endswith(("?", "!", "？", "！"))
        if line.line_type == "text" and (is_remark or is_closing_offer(line.text, is_chat_reply=bool(counter_lines))):
            del last_lines[index:]
            break
    return counter_lines


def _remove_counters(notes: Sequence[NoteBlock], source_lines: Sequence[str]) -> list[int]:
    """Remove the lines that end a note and have the form of the counter above the first note."""
    first_number = next((number for number in range(notes[0].line - 1, 0, -1) if source_lines[number - 1]), 0)
    prefix = _get_counter_prefix(source_lines[first_number - 1]) if first_number else None
    if prefix is None:
        return []
    counter_lines = [first_number]
    for note, next_note in pairwise(notes):
        lines = note.fields[-1].lines
        indexes = [index for index, line in enumerate(lines) if line.text]
        if len(indexes) < 2 or lines[-1].number != next_note.line - 1:
            continue
        line = lines[indexes[-1]]
        # A bare number also starts an item of a list.
        is_delimited = any(map(str.isalpha, prefix)) or not lines[indexes[-1] - 1].text
        if line.line_type == "text" and is_delimited and _get_counter_prefix(line.text) == prefix:
            counter_lines.append(line.number)
            del lines[indexes[-1] :]
    return counter_lines


def _get_counter_prefix(text: str) -> str | None:
    """Return the text before the number, or None if `text` is not a counter."""
    counter = _COUNTER.fullmatch(text[:_MAX_LINE_LENGTH])
    return counter["prefix"] if counter else None


def _find_paragraph_starts(lines: Sequence[ClassifiedLine]) -> list[int]:
    """Return the index of each paragraph after the first, except those that a colon introduces."""
    indexes = [index for index, line in enumerate(lines) if line.text]
    return [
        index
        for previous_index, index in pairwise(indexes)
        if index > previous_index + 1 and not lines[previous_index].text.endswith(":")
    ]
