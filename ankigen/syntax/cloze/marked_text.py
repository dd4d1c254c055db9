"""Parses text in which `CLOZE_START` and `CLOZE_END` enclose each deletion."""

from ankigen.record import Record
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_MARKER, CLOZE_START


class MarkedDeletion(Record, frozen=True):
    """The range of a deletion in the text without markers, which `strip_cloze_markers` returns."""

    start: int
    end: int


class SplitText(Record, frozen=True):
    visible_parts: list[str]  # the text before, between and after the deletions
    hidden_parts: list[str]  # the text of each outermost deletion


def find_marked_deletions(text: str) -> list[MarkedDeletion]:
    """Return all deletions, including nested ones, in order of opening. An unclosed one ends with the text."""
    markers = list(CLOZE_MARKER.finditer(text))
    deletions: list[MarkedDeletion] = []
    unclosed_indexes = []
    for marker_count, marker in enumerate(markers):
        offset = marker.start() - marker_count
        if marker[0] == CLOZE_START:
            unclosed_indexes.append(len(deletions))
            deletions.append(MarkedDeletion(start=offset, end=len(text) - len(markers)))
        elif unclosed_indexes:
            index = unclosed_indexes.pop()
            deletions[index] = deletions[index]._replace(end=offset)
    return deletions


def split_at_deletions(text: str) -> SplitText:
    """Split `text` at its outermost deletions. No part holds a marker."""
    groups: list[list[str]] = [[]]  # alternately outside and inside a deletion
    depth = 0
    for token in CLOZE_MARKER.split(text):
        if token == CLOZE_START:
            depth += 1
            if depth == 1:
                groups.append([])
        elif token == CLOZE_END:
            depth -= 1
            if depth == 0:
                groups.append([])
        else:
            groups[-1].append(token)
    parts = ["".join(group) for group in groups]
    return SplitText(visible_parts=parts[::2], hidden_parts=parts[1::2])
