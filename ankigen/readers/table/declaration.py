"""Decides whether a table declares that it holds cards. One that does not may be private data."""

from ankigen.readers.base import DATA_CONFIDENCE, DELIMITED_SUFFIXES, Source
from ankigen.readers.records.aliases import names_two_sides
from ankigen.readers.records.choice_records import find_choice_layout
from ankigen.readers.records.plausibility import has_personal_columns, resembles_data
from ankigen.readers.records.rows import Table
from ankigen.readers.table.delimited import DASH_SEPARATOR
from ankigen.readers.table.header import split_header
from ankigen.readers.table.separators import has_space_after_separators

_EVIDENT_TABLE_CONFIDENCE = 0.85
_PUNCTUATION_CONFIDENCE = 0.6
_PERSONAL_CONFIDENCE = 0.2


def rate_table(table: Table, source: Source) -> float:
    """Return the `ParseResult.confidence` that the rows of `table` are cards."""
    if source.settings.columns or source.settings.type or is_card_table(table, source):
        return 1.0
    if resembles_data(table.rows):
        return DATA_CONFIDENCE
    if has_personal_columns(table.rows[0]):
        return _PERSONAL_CONFIDENCE
    if source.suffix in DELIMITED_SUFFIXES or not _may_split_at_punctuation(table):
        return _EVIDENT_TABLE_CONFIDENCE
    return _PUNCTUATION_CONFIDENCE


def _may_split_at_punctuation(table: Table) -> bool:
    """Return whether the separator of `table` may be part of a list's text, as in `term: one, two`."""
    if table.separator == DASH_SEPARATOR:
        return any(len(row.cells) == 1 or row.cells[0].startswith(("- ", "* ")) for row in table.rows)
    spaced_count = sum(has_space_after_separators(row.cells) for row in table.rows)
    return table.separator in (",", ";") and 2 * spaced_count > len(table.rows)


def is_card_table(table: Table, source: Source) -> bool:
    if table.has_anki_directives:
        return True
    header = split_header(table, source, field_names=(), diagnostics=[]).header if table.rows else []
    if names_two_sides(header) or (header and find_choice_layout(header, source).has_choices):
        return True
    return any(row.has_deletion() for row in table.rows)
