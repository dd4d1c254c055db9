"""Parses a source into tables, by its container format: workbook, Markdown or delimited text."""

from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic
from ankigen.readers.base import Source
from ankigen.readers.records.rows import WORKBOOK_SUFFIXES, Row, Table
from ankigen.readers.table.comments import strip_table_comments
from ankigen.readers.table.delimited import DASH_SEPARATOR, relocate_rows, split_rows, split_single_line_export
from ankigen.readers.table.directives import get_declared_separator, split_directives
from ankigen.readers.table.markdown import has_pipe_table, parse_pipe_tables
from ankigen.readers.table.separators import detect_separator
from ankigen.record import Record
from ankigen.syntax.cloze import has_cloze_opener

_DELETION_SEARCH_LENGTH = 10_000
_MIN_DASH_SPLIT_RATIO = 0.5


class LoadedTables(Record, frozen=True):
    tables: list[Table]  # without comments
    title: str = ""
    diagnostics: Sequence[Diagnostic] = ()


def load_tables(source: Source) -> LoadedTables:
    if source.suffix in WORKBOOK_SUFFIXES and not source.text:
        from ankigen.readers.table.workbook.reader import read_sheets

        diagnostics: list[Diagnostic] = []
        tables = [strip_table_comments(table) for table in read_sheets(source, diagnostics)]
        return LoadedTables(tables=tables, diagnostics=diagnostics)
    directives, text = split_directives(source.text, source.suffix)
    if not directives and not source.settings.separator and has_pipe_table(source):
        pipe_tables = parse_pipe_tables(source)
        return LoadedTables(tables=pipe_tables.tables, title=pipe_tables.title)
    return LoadedTables(tables=[strip_table_comments(_parse_delimited_text(text, directives, source))])


def _parse_delimited_text(text: str, directives: dict[str, str], source: Source) -> Table:
    split_text = text if directives else split_single_line_export(text)
    separator = get_declared_separator(directives) or source.settings.separator
    if not separator:
        separator = _choose_separator(split_text, directives.get("columns", ""), source.suffix)
    rows = list(split_rows(split_text, separator))
    if split_text != text:
        rows = relocate_rows(rows, split_text, text)
    table = Table(rows=rows, separator=separator, directives=directives)
    if table.has_anki_directives:
        return table._replace(rows=[row for row in rows if not _is_anki_comment(row)])
    return table


def _is_anki_comment(row: Row) -> bool:
    """Anki skips every row that starts with an unquoted `#`. A row such as `#include` with its answer is kept."""
    is_unquoted = row.get_cell_range(0).start_column == 0
    return is_unquoted and row.cells[0].startswith("# " if row.count_filled_cells() > 1 else "#")


def _choose_separator(text: str, header_line: str, suffix: str) -> str:
    """Return the detected separator, or a tab if that one is only punctuation in a single column."""
    statistics = detect_separator(header_line + text, suffix)
    is_mostly_punctuation = statistics.punctuation_ratio > statistics.split_ratio / 2
    if is_mostly_punctuation and has_cloze_opener(text[:_DELETION_SEARCH_LENGTH]):
        return "\t"
    if statistics.separator == DASH_SEPARATOR and statistics.split_ratio < _MIN_DASH_SPLIT_RATIO:
        return "\t"
    return statistics.separator
