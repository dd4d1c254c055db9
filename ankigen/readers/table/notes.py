"""Passes the rows of a table to the record mapper."""

from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic, format_excerpt, make_error, make_warning
from ankigen.model import Note
from ankigen.readers.base import Source
from ankigen.readers.records.choice_records import find_choice_layout
from ankigen.readers.records.columns import Column, classify_columns
from ankigen.readers.records.mapper import build_notes
from ankigen.readers.records.model import CardRecord, Value
from ankigen.readers.records.note_types import NoteTypeSelection, select_note_type
from ankigen.readers.records.notes import NoteBuilder, read_cell_field
from ankigen.readers.records.roles import Role
from ankigen.readers.records.rows import Row, Table
from ankigen.readers.table.choice_columns import infer_choice_labels
from ankigen.readers.table.header import split_header
from ankigen.readers.table.repair import repair_rows


def build_table_notes(
    table: Table, source: Source, file_selection: NoteTypeSelection, diagnostics: list[Diagnostic]
) -> list[Note]:
    """Return the notes of `table`. `file_selection` is the note type that the settings of `source` give."""
    if source.note_type:
        default_selection = file_selection
    else:
        default_selection = select_note_type(table.directives.get("notetype", ""), source.note_types)
    note_type = source.note_types[default_selection.key or "basic"]
    body = split_header(table, source, note_type.fields, diagnostics)
    rows = repair_rows(body, table, source, diagnostics)
    make_diagnostic = (
        make_error if source.is_explicit and not table.sheet_name and not table.is_markdown else make_warning
    )
    if not rows:
        if body.header:
            message = "this table has only a header; add a row for each card"
            diagnostics.append(make_diagnostic(source.path, table.rows[-1].line, "empty-table", message))
        return []
    labels = body.header or [""] * len(rows[0].cells)
    if not source.settings.columns and not table.has_anki_directives:
        labels = infer_choice_labels(labels, rows)
    if note_type.key == "basic" and find_choice_layout(labels, source).has_choices:
        records = [_convert_to_record(row, labels, table) for row in rows]
        return build_notes(records, source, diagnostics, table=table)
    columns = classify_columns(body._replace(rows=rows), table.directives, note_type, source, diagnostics)
    if empty_column := _find_empty_side(columns.content, rows, note_type.key):
        message = f"the column {format_excerpt(empty_column.header)} is empty, so no row makes a card; fill it in"
        diagnostics.append(
            make_diagnostic(source.path, rows[0].line, "empty-table", message, end_line=rows[-1].source_range.end_line)
        )
        return []
    builder = NoteBuilder(table, source, columns, default_selection, diagnostics)
    return [note for row in rows if (note := builder.build_note(row))]


def _find_empty_side(columns: Sequence[Column], rows: Sequence[Row], type_key: str) -> Column | None:
    """Return the question or answer column of a basic table, if none of `rows` fills it."""
    for role in (Role.FRONT, Role.BACK, Role.WORD, Role.MEANING):
        side = [column for column in columns if column.role is role]
        if type_key != "basic" or len(side) != 1 or (role in (Role.WORD, Role.MEANING) and len(columns) > 2):
            continue
        position = side[0].position
        if not any("".join(row.cells[position : position + 1]).strip() or row.has_deletion() for row in rows):
            return side[0]
    return None


def _convert_to_record(row: Row, labels: list[str], table: Table) -> CardRecord:
    missing_count = len(labels) - len(row.cells)
    if missing_count > 0:
        ranges = [*map(row.get_cell_range, range(len(row.cells))), *[row.source_range] * missing_count]
        row = row._replace(cells=[*row.cells, *[""] * missing_count], cell_ranges=ranges)
    values = [
        Value(label=labels[index] if index < len(labels) else "", field=read_cell_field(table, row, index))
        for index in range(len(row.cells))
    ]
    return CardRecord(values=values, source_range=row.source_range)
