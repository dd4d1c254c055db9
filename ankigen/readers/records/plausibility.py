"""Tells cards from data, such as measurements or expenses, where no label names the sides."""

from collections.abc import Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.records.aliases import normalize_header
from ankigen.readers.records.rows import Row

_QUANTITY = define_pattern(r"[-+$€£]?\d[\d.,:/ TZ-]*+(?:[eE][-+]?\d+)?%?")
_DATE_OR_TIME = define_pattern(
    r"\d{4}[-/]\d\d?[-/]\d\d?(?:[ T].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}(?: .*)?|\d\d:\d\d:\d\d.*"
)
_DATA_HEADERS = frozenset("amount balance cost price quantity qty total timestamp latitude longitude".split())
_PERSONAL_HEADERS = frozenset("password username email phone salary".split())
_ACCOUNT_HEADERS = frozenset("site website url service account login user name".split())
_PERSON_HEADERS = frozenset("name student pupil employee patient candidate".split())
_ASSESSMENT_HEADERS = frozenset("grade grades mark marks score gpa result attendance".split())
_SAMPLE_ROW_COUNT = 100
_MIN_LOG_ROW_COUNT = 10
_MIN_DATA_WIDTH = 3  # two columns, such as dates and events, are a plausible deck


def has_personal_columns(header: Row) -> bool:
    """Of two columns, both must be such headers: `password,Passwort` is a card."""
    names = set(map(normalize_header, header.cells))
    if names & _PERSON_HEADERS and names & _ASSESSMENT_HEADERS:
        return True
    is_header = len(names) >= _MIN_DATA_WIDTH or names <= _PERSONAL_HEADERS | _ACCOUNT_HEADERS
    return is_header and not _PERSONAL_HEADERS.isdisjoint(names)


def resembles_data(rows: Sequence[Row]) -> bool:
    """Return whether `rows`, of which the first may be a header, are measurements or records of transactions."""
    header = set(map(normalize_header, rows[0].cells))
    sample = [[cell.strip() for cell in row.cells] for row in rows[1:_SAMPLE_ROW_COUNT]]
    if not sample:
        return False
    columns = [[cell for cell in column if cell] for column in zip(*sample, strict=False)]
    columns = [column for column in columns if column]
    quantity_count = sum(all(map(_QUANTITY.fullmatch, column)) for column in columns)
    if len(columns) < _MIN_DATA_WIDTH:
        return bool(columns) and quantity_count == len(columns) and any("." in cell for cell in columns[-1])
    has_dates = any(all(map(_DATE_OR_TIME.fullmatch, column)) for column in columns)
    if not header.isdisjoint(_DATA_HEADERS):
        return True
    if len(sample) >= _MIN_LOG_ROW_COUNT and not any(map(_has_varying_text, columns)):
        return True  # a log, whose words only name its numbers
    return (has_dates and quantity_count > 1) or 3 * quantity_count > 2 * len(columns)


def _has_varying_text(column: Sequence[str]) -> bool:
    return len(set(column)) > 1 and not all(map(_QUANTITY.fullmatch, column))
