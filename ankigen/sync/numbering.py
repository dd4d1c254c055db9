"""Continues the numbering of a `qa` file in the notes that are appended to it: `Q3:`, or `**Card 3**` above each."""

from collections.abc import Sequence

from ankigen.model import Note
from ankigen.patterns import define_pattern
from ankigen.readers.qa.blocks import get_unnumbered_label
from ankigen.syntax.lines import classify_lines

_NUMBERED_TEXT = define_pattern(r"(?P<prefix>\D{0,24})(?P<number>[0-9]{1,5})(?P<suffix>[\W_]{0,8})")


class NoteNumbering:
    """`text` is the normalized content of the file that has `notes`."""

    def __init__(self, text: str, notes: Sequence[Note]) -> None:
        lines = text.split("\n")
        self._labels = _find_numbered_labels(lines, notes)
        self._counter = _find_last_counter(lines, notes)

    def number_blocks(self, blocks: Sequence[str]) -> list[str]:
        return [self._number_block(block, offset) for offset, block in enumerate(blocks, 1)]

    def _number_block(self, block: str, offset: int) -> str:
        lines = block.split("\n")
        for line in classify_lines(block, ()):
            if line.line_type == "label" and line.name in self._labels:
                label = _increment_number(self._labels[line.name], offset)
                lines[line.number - 1] = label + lines[line.number - 1].removeprefix(line.name)
        if self._counter:
            lines.insert(0, _increment_number(self._counter, offset))
        return "\n".join(lines)


def _find_numbered_labels(lines: Sequence[str], notes: Sequence[Note]) -> dict[str, str]:
    """Return the last numbered spelling of `Q` and of `A`, if the file numbers its questions.

    In such a file, one `Q:` without a number would turn all numbered labels into text.
    """
    labels: dict[str, str] = {}
    for note in notes:
        note_text = "\n".join(lines[note.line - 1 : note.source_range.end_line])
        names = [line.name for line in classify_lines(note_text, ()) if line.line_type == "label"]
        if names and get_unnumbered_label(names[0].casefold()) == "Q":
            if not _NUMBERED_TEXT.fullmatch(names[0]):
                return {}
            labels |= {get_unnumbered_label(name.casefold()): name for name in names if _NUMBERED_TEXT.fullmatch(name)}
    return labels


def _find_last_counter(lines: Sequence[str], notes: Sequence[Note]) -> str:
    """Return the line above the last of `notes`, if it only continues the count in the line above the one before."""
    counters = [next(filter(None, reversed(lines[: note.source_range.start_line - 1])), "") for note in notes[-2:]]
    if len(counters) == 2 and _NUMBERED_TEXT.fullmatch(counters[0]):
        if _increment_number(counters[0], 1) == counters[1]:
            return counters[1]
    return ""


def _increment_number(text: str, increment: int) -> str:
    match = _NUMBERED_TEXT.fullmatch(text)
    if match is None:
        return text
    number = str(int(match["number"]) + increment).zfill(len(match["number"]))
    return f"{match['prefix']}{number}{match['suffix']}"
