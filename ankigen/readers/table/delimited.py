"""Splits delimited text into rows of cells.

Quizlet and most authors quote nothing, so a quotation mark that does not enclose a whole cell is text. The `csv`
module would drop it, or read the following rows into its cell.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from ankigen.model import SourceRange
from ankigen.patterns import define_pattern
from ankigen.readers.records.rows import Row

DASH_SEPARATOR = " - "
_CARD_SEPARATOR = define_pattern(r";(?! )")
# A dash separator, or a comma that is neither punctuation nor part of a number.
_CELL_SEPARATOR = define_pattern(r"\D,\S|,[^\s\d]| - ")
# A comment, or a sentence with a deletion, even a malformed one.
_STANDALONE_LINE = define_pattern(r"^#|\{\{[cC]\d")


class _Cursor:
    """Converts offsets of `text` into lines and columns. The offsets must not decrease from call to call."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1
        self._line_start = 0

    def advance_to(self, offset: int) -> tuple[int, int]:
        """Return the line and the column of `offset`."""
        if break_count := self._text.count("\n", self._offset, offset):
            self._line += break_count
            self._line_start = self._text.rfind("\n", self._offset, offset) + 1
        self._offset = offset
        return self._line, offset - self._line_start

    def advance_over(self, start: int, end: int) -> SourceRange:
        """Return the range of the text between `start` and `end`, without surrounding whitespace."""
        start, end = trim_offsets(self._text[start:end], start)
        start_line, start_column = self.advance_to(start)
        end_line, end_column = self.advance_to(end)
        return SourceRange(start_line=start_line, start_column=start_column, end_line=end_line, end_column=end_column)


def trim_offsets(cell: str, start: int) -> tuple[int, int]:
    """Return the start and end offsets of `cell.strip()`, given the `start` offset of `cell`."""
    stripped_cell = cell.strip()
    start += cell.find(stripped_cell)
    return start, start + len(stripped_cell)


def is_standalone_line(line: str) -> bool:
    """Return whether `line` is complete without a separator."""
    return _STANDALONE_LINE.search(line) is not None


def split_rows(text: str, separator: str) -> Iterator[Row]:
    """Yield the rows of `text` that are not empty. Cells keep their surrounding whitespace."""
    cell_pattern = _compile_cell_pattern(separator)
    cursor = _Cursor(text)
    start = 0
    line_number = 1
    while start < len(text):
        end = text.find("\n", start)
        line = text[start:end] if end >= 0 else text[start:]
        if '"' in line and separator != DASH_SEPARATOR:
            matches = list(_match_cells(text, start, cell_pattern, separator))
            row = _parse_quoted_row(matches, line, separator, cursor)
            start = matches[-1].end() + 1
        else:
            row = _parse_unquoted_row(line, line_number, separator)
            start += len(line) + 1
        line_number = row.source_range.end_line + 1
        if "".join(row.cells).strip():
            yield row


def _parse_quoted_row(matches: list[re.Match[str]], first_line: str, separator: str, cursor: _Cursor) -> Row:
    """Return the row whose cells are `matches`. It may span several lines."""
    start_line, _ = cursor.advance_to(matches[0].start())
    cells = []
    cell_ranges = []
    for match in matches:
        cell, (start, end) = _get_cell_content(match, first_line, separator)
        cells.append(cell)
        cell_ranges.append(cursor.advance_over(start, end))
    end_line, end_column = cursor.advance_to(matches[-1].end())
    source_range = SourceRange(start_line=start_line, end_line=end_line, end_column=end_column)
    return Row(line=start_line, cells=cells, source_range=source_range, cell_ranges=cell_ranges)


def _compile_cell_pattern(separator: str) -> re.Pattern[str]:
    """Return a pattern for one cell. The group `quoted` is the content of a cell in quotation marks."""
    escaped_separator = re.escape(separator)
    padding = "" if separator == " " else " *+"
    quoted_cell = rf'{padding}"(?P<quoted>(?:[^"]++|"")*+)"{padding}(?={escaped_separator}|\n|\Z)'
    unquoted_cell = rf"(?:(?!{escaped_separator}).)*+"
    return re.compile(f"{quoted_cell}|{unquoted_cell}")


def _match_cells(text: str, offset: int, cell_pattern: re.Pattern[str], separator: str) -> Iterator[re.Match[str]]:
    """Yield a match for each cell of the row that starts at `offset`."""
    while match := cell_pattern.match(text, offset):
        yield match
        if not text.startswith(separator, match.end()):
            return
        offset = match.end() + len(separator)


def _get_cell_content(match: re.Match[str], line: str, separator: str) -> tuple[str, tuple[int, int]]:
    """Return the text of the cell in `match`, and its start and end offsets."""
    if match["quoted"] is None or (separator == "|" and _is_quotation(match[0], line)):
        return match[0], match.span()
    return match["quoted"].replace('""', '"'), match.span("quoted")


def _is_quotation(cell: str, line: str) -> bool:
    """Return whether the quotation marks of `cell` are text, as in `"Out, damned spot" | Lady Macbeth`.

    A program puts no spaces around a quoted cell, and has no need to quote this one.
    """
    is_padded = cell != cell.strip()
    is_line_quoted = line.startswith('"') and line.endswith('"')
    needs_quoting = cell.count('"') != 2 or "|" in cell or "\n" in cell
    return is_padded and not is_line_quoted and not needs_quoting


def _parse_unquoted_row(line: str, line_number: int, separator: str) -> Row:
    # Positional arguments, because keywords are measurably slower in this per-cell loop.
    cells = line.split(separator)
    cell_ranges = []
    column = 0
    for cell in cells:
        start, end = trim_offsets(cell, column)
        cell_ranges.append(SourceRange(line_number, start, line_number, end))
        column += len(cell) + len(separator)
    return Row(line_number, cells, SourceRange(line_number, 0, line_number, len(line)), cell_ranges)


def split_single_line_export(text: str) -> str:
    """Return `text` with one card per line, if it is a Quizlet export with semicolons between its cards."""
    line = text.strip().removesuffix(";")
    if ";" not in line or "\n" in line or line.startswith('"'):
        return text
    if "\t" in line:
        first, *inner_cells, last = line.split("\t")
        if inner_cells and all(";" in cell for cell in inner_cells):
            return "\t".join([first, *("\n".join(cell.rsplit(";", 1)) for cell in inner_cells), last])
        return text
    cards = _CARD_SEPARATOR.split(line)
    if len(cards) > 1 and all(map(_CELL_SEPARATOR.search, cards)):
        return "\n".join(cards)
    return text


def relocate_rows(rows: list[Row], split_text: str, original_text: str) -> list[Row]:
    """Return `rows` with ranges in `original_text`, of which `split_single_line_export` made `split_text`."""
    content_start, _ = trim_offsets(original_text, 0)
    line, first_column = _Cursor(original_text).advance_to(content_start)
    line_starts = list(accumulate((len(card) + 1 for card in split_text.split("\n")), initial=first_column))

    def relocate_range(source_range: SourceRange) -> SourceRange:
        return SourceRange(
            start_line=line,
            start_column=line_starts[source_range.start_line - 1] + source_range.start_column,
            end_line=line,
            end_column=line_starts[source_range.end_line - 1] + source_range.end_column,
        )

    return [
        row._replace(
            source_range=relocate_range(row.source_range), cell_ranges=list(map(relocate_range, row.cell_ranges))
        )
        for row in rows
    ]
