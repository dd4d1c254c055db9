"""Finds the end of a block of several lines: a code fence, display math or a comment.

Line numbers count from 1, so the number of a line is also the index of the line below it.
"""

import re

from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.spans import FENCE, is_closing_fence

MATH_DELIMITER = "$$"
# A `Q:`, `C:` or `Question:` label, which may be bold.
NOTE_START = define_pattern(r"(?i)(?:\*\*)?(?:q|c|question)(?:\*\*)?:(?:\*\*)?(?:\s|$)")
# Indentation, quote markers and one list marker.
_LINE_PREFIX = define_pattern(r"[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s+)?")
_TEX_CHARACTER = define_pattern(r"[\\^_=]")


class BlockEnd(Record, frozen=True):
    line: int  # the number of the block's last line; 0 if there is no block
    is_unclosed: bool = False


NO_BLOCK = BlockEnd(line=0)


class BlockScanner:
    """Looks ahead in `lines`. `label_pattern` matches the built-in labels, which limit an unclosed block."""

    def __init__(self, lines: list[str], label_pattern: re.Pattern[str]) -> None:
        self._lines = lines
        self._match_label = label_pattern.match
        self._missing_delimiters: set[str] = set()  # absent from the remaining lines; keeps the scan linear

    def find_delimiter_line(self, delimiter: str, start_line: int) -> int:
        """Return the number of the first line after `start_line` that contains `delimiter`, or 0."""
        if delimiter in self._missing_delimiters:
            return 0
        for index in range(start_line, len(self._lines)):
            if delimiter in self._lines[index]:
                return index + 1
        self._missing_delimiters.add(delimiter)
        return 0

    def find_fence_end(self, delimiter: str, start_line: int) -> BlockEnd:
        """Return the end of the fence that opens on `start_line`. An unclosed fence ends before the next note."""
        next_note_index = 0
        for index in range(start_line, len(self._lines)):
            line = self._lines[index]
            if is_closing_fence(line, delimiter):
                if next_note_index and self._opens_code_block(index, delimiter):
                    break
                return BlockEnd(line=index + 1)
            if not next_note_index and NOTE_START.match(line):
                next_note_index = index
            elif next_note_index and self._opens_fence(line, delimiter):
                break
        return BlockEnd(line=next_note_index or len(self._lines), is_unclosed=True)

    def _opens_fence(self, line: str, delimiter: str) -> bool:
        """Return whether `line`, after its label if it has one, opens a fence with `delimiter`."""
        if delimiter not in line:
            return False
        label = self._match_label(line)
        fence = FENCE.match(line[label.end() :] if label else line)
        return fence is not None and fence[1] == delimiter

    def _opens_code_block(self, index: int, delimiter: str) -> bool:
        """Return whether the fence at `index` has code directly below it and is closed before the next label."""
        next_line = self._get_line(index + 1)
        if not next_line or self._match_label(next_line):
            return False
        for later_index in range(index + 1, len(self._lines)):
            line = self._lines[later_index]
            if delimiter in line or self._match_label(line):
                return is_closing_fence(line, delimiter)
        return False

    def find_math_end(self, masked_text: str, start_line: int, has_label: bool) -> BlockEnd:
        """Return the end of the `$$` block that opens in `masked_text`, the text of `start_line` with code masked."""
        delimiter_count = masked_text.count(MATH_DELIMITER) - masked_text.count(f"\\{MATH_DELIMITER}")
        if delimiter_count % 2 == 0:
            return NO_BLOCK
        prefix, _, suffix = masked_text.rpartition(MATH_DELIMITER)
        next_line = self._get_line(start_line)
        if not suffix and self._match_label(next_line):
            return NO_BLOCK

        # `$$` is also a price range and the shell's process id.
        starts_line = _LINE_PREFIX.fullmatch(prefix) is not None
        is_whole_field = has_label and not suffix and not next_line
        is_math = bool(_TEX_CHARACTER.search(suffix)) or (starts_line and not is_whole_field)
        end_line = self.find_delimiter_line(MATH_DELIMITER, start_line)
        if end_line and (is_math or not suffix) and not self._contains_note_start(start_line, end_line):
            return BlockEnd(line=end_line)
        return BlockEnd(line=0, is_unclosed=is_math)

    def _contains_note_start(self, start_index: int, end_index: int) -> bool:
        """Return whether the range has a note's first label after an empty line or before another label."""
        for index in range(start_index, end_index):
            if not NOTE_START.match(self._lines[index]):
                continue
            if not self._lines[index - 1]:
                return True
            if index + 1 < end_index and self._match_label(self._lines[index + 1]):
                return True
        return False

    def _get_line(self, index: int) -> str:
        return self._lines[index] if index < len(self._lines) else ""
