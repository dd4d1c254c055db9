"""Reads the notes of all tables of a source."""

from collections.abc import Sequence

from ankigen.anki.names import normalize_deck_name, pad_single_digits
from ankigen.diagnostics import Diagnostic, InputError, format_excerpt, make_error, make_notice, make_warning
from ankigen.model import Note
from ankigen.readers.base import ParseResult, Source
from ankigen.readers.records.aliases import is_header_row
from ankigen.readers.records.mapper import select_file_type
from ankigen.readers.records.rows import WORKBOOK_SUFFIXES, Table
from ankigen.readers.table.declaration import is_card_table, rate_table
from ankigen.readers.table.directives import get_declared_separator
from ankigen.readers.table.header import HEADER_SEARCH_ROW_COUNT
from ankigen.readers.table.loader import load_tables
from ankigen.readers.table.notes import build_table_notes


def read_table_notes(source: Source) -> ParseResult:
    if source.is_repository_metadata and source.suffix not in WORKBOOK_SUFFIXES:
        return ParseResult()
    loaded = load_tables(source)
    is_declared = any(is_card_table(table, source) for table in loaded.tables)
    try:
        file_selection = select_file_type(source)
    except InputError as error:
        return ParseResult(diagnostics=error.problems, is_declared=is_declared)
    diagnostics = list(loaded.diagnostics)
    notes_by_sheet: list[tuple[str, list[Note]]] = []
    for table in loaded.tables:
        if not table.rows:
            continue
        if file_selection.key != "cloze" and not _has_card_row(table):
            diagnostics.append(_report_single_column(table, source, table_count=len(loaded.tables)))
        elif notes := build_table_notes(table, source, file_selection, diagnostics):
            notes_by_sheet.append((table.sheet_name, notes))
    return ParseResult(
        notes=_combine_sheets(notes_by_sheet),
        diagnostics=diagnostics,
        title=loaded.title,
        structure_lines=_list_structure_lines(source, loaded.tables),
        confidence=max((rate_table(table, source) for table in loaded.tables if table.rows), default=0),
        is_declared=is_declared,
    )


def _list_structure_lines(source: Source, tables: Sequence[Table]) -> list[int]:
    """Return the lines of headers and, in delimited text, those that are no rows: directives, comments, empty rows."""
    if not source.text or not tables:
        return []
    if tables[0].is_markdown:
        return [table.rows[0].line for table in tables]
    rows = tables[0].rows
    lines = set(range(1, source.text.count("\n") + 2))
    for row in rows:
        lines.difference_update(range(row.source_range.start_line, row.source_range.end_line + 1))
    header = next((row.cells for row in rows[:HEADER_SEARCH_ROW_COUNT] if is_header_row(row.cells)), None)
    return [*lines, *(row.line for row in rows if row.cells == header)]


def _has_card_row(table: Table) -> bool:
    return any(row.count_filled_cells() > 1 or row.has_deletion() for row in table.rows)


def _report_single_column(table: Table, source: Source, table_count: int) -> Diagnostic:
    line = table.rows[0].line
    if table_count > 1:
        message = f"skipped: the sheet {format_excerpt(table.sheet_name)} has a single column"
        return make_notice(source.path, line, "one-column", message)
    message = "this table has a single column; a card needs a question and an answer"
    if get_declared_separator(table.directives):
        message += ", delimited by the separator that the start of the file declares"
    elif table.separator:
        message += ", separated by a comma, a semicolon, a tab or |"
    make_diagnostic = make_error if source.is_explicit else make_warning
    return make_diagnostic(source.path, line, "one-column", message)


def _combine_sheets(notes_by_sheet: list[tuple[str, list[Note]]]) -> list[Note]:
    """Return all notes. If they come from several sheets of a workbook, each sheet becomes a subdeck."""
    if len(notes_by_sheet) > 1:
        first_sheet_name, _ = notes_by_sheet[0]
        if first_sheet_name:
            return [_move_to_subdeck(note, name) for name, notes in notes_by_sheet for note in notes]
    return [note for _, notes in notes_by_sheet for note in notes]


def _move_to_subdeck(note: Note, sheet_name: str) -> Note:
    has_absolute_deck = bool(note.deck) and not note.deck.startswith("::")
    if has_absolute_deck:
        return note
    return note._replace(deck=f"::{pad_single_digits(normalize_deck_name(sheet_name))}{note.deck}")
