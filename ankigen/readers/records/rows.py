"""The model of a table that delimited text, Markdown and workbooks are parsed into."""

from collections.abc import Mapping, Sequence

from ankigen.model import SourceRange
from ankigen.readers.records.model import CardRecord
from ankigen.record import Record
from ankigen.syntax.cloze import has_cloze_opener

DELIMITED_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".ods")


def join_source_ranges(first: SourceRange, last: SourceRange) -> SourceRange:
    """Return the range from the start of `first` to the end of `last`."""
    return SourceRange(
        start_line=first.start_line, start_column=first.start_column, end_line=last.end_line, end_column=last.end_column
    )


class Row(Record, frozen=True):
    line: int
    cells: list[str]
    source_range: SourceRange
    # The range of each cell's text, without quotes and surrounding whitespace. Empty if the format has no columns.
    cell_ranges: Sequence[SourceRange] = ()
    record: CardRecord | None = None  # if the cells are the values of a record

    def get_cell_range(self, index: int) -> SourceRange:
        return self.cell_ranges[index] if self.cell_ranges else self.source_range

    def count_filled_cells(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def has_deletion(self) -> bool:
        return has_cloze_opener("\n".join(self.cells))

    def merge_cells(self, groups: Sequence[Sequence[int]], separator: str) -> "Row":
        """Return a row with one cell for each of `groups`, a list of the indexes to join with `separator`."""
        cells = [separator.join([self.cells[index] for index in group]) for group in groups]
        ranges = [join_source_ranges(self.get_cell_range(group[0]), self.get_cell_range(group[-1])) for group in groups]
        return self._replace(cells=cells, cell_ranges=ranges)


class Table(Record, frozen=True):
    rows: list[Row]  # without the empty ones
    sheet_name: str = ""
    separator: str = ""  # empty for a workbook and for Markdown
    directives: Mapping[str, str] = {}  # Anki's `#key:value` lines, and Excel's `sep=` under the key "sep"
    is_markdown: bool = False
    tags: tuple[str, ...] = ()
    cell_html: Mapping[tuple[int, int], str] = {}  # the formatted cells of a workbook, by line and column index

    @property
    def has_anki_directives(self) -> bool:
        return any(key != "sep" for key in self.directives)

    @property
    def is_html(self) -> bool | None:
        """The value of the `#html:` directive, or None if there is none."""
        return {"true": True, "false": False}.get(self.directives.get("html", "").lower())


class TableBody(Record, frozen=True):
    header: list[str]  # empty if the table has none
    rows: list[Row]
