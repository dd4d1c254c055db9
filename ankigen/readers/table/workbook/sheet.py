"""The sparse model of a worksheet that the .xlsx and .ods parsers share."""

from dataclasses import dataclass, field

from ankigen import limits
from ankigen.record import Record

MAX_COLUMN_COUNT = 16_384


class CellLimitError(Exception):
    """A sheet exceeds `limits.SHEET_CELLS`."""


class TextRun(Record, frozen=True):
    text: str
    tags: tuple[str, ...] = ()  # the HTML elements for formatting that changes the meaning: s, sub, sup


class CellWarning(Record, frozen=True):
    row: int  # from 1; 0 if there is no anchor cell
    column: int  # from 0
    code: str
    message: str


@dataclass
class Sheet:
    name: str
    is_hidden: bool = False
    rows: dict[int, dict[int, list[TextRun]]] = field(default_factory=dict)  # by row from 1, then column from 0
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    warnings: list[CellWarning] = field(default_factory=list)
    _cell_count: int = 0

    def add_row(self, row: int, cells: dict[int, list[TextRun]], is_hidden: bool) -> None:
        if is_hidden:
            self.hidden_rows.add(row)
        if cells:
            self._cell_count += max(cells) + 1
            if self._cell_count > limits.SHEET_CELLS:
                raise CellLimitError
            self.rows[row] = self.rows[row] | cells if row in self.rows else cells

    def warn_picture(self, row: int, column: int) -> None:
        message = "a picture is on no card; save it beside the workbook and put its file name in a `Picture` column"
        self.warnings.append(CellWarning(row=row, column=column, code="cell-picture", message=message))

    def warn_value(self, row: int, column: int, message: str) -> None:
        self.warnings.append(CellWarning(row=row, column=column, code="cell-value", message=message))


def parse_column_letters(letters: str) -> int:
    """Return the index, from 0, of the column `letters`."""
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError(f"invalid column {letters[:20]!r}")
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def format_column_letters(index: int) -> str:
    quotient, remainder = divmod(index, 26)
    return (format_column_letters(quotient - 1) if quotient > 0 else "") + chr(ord("A") + remainder)
