"""Builds notes from records. Records with the same labels are mapped like the rows of one table."""

from collections import Counter
from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic, InputError, make_error
from ankigen.model import Note
from ankigen.readers.base import Source
from ankigen.readers.records.aliases import get_header_role
from ankigen.readers.records.choice_records import resolve_choices
from ankigen.readers.records.columns import classify_columns
from ankigen.readers.records.model import CardRecord
from ankigen.readers.records.note_types import NoteTypeSelection
from ankigen.readers.records.notes import NoteBuilder
from ankigen.readers.records.roles import METADATA_ROLES, Role
from ankigen.readers.records.rows import Row, Table, TableBody
from ankigen.record import Record

_SIDES = ((Role.FRONT, Role.WORD), (Role.BACK, Role.MEANING))


class _Layout(Record, frozen=True):
    labels: tuple[str, ...]
    has_choices: bool


def select_file_type(source: Source) -> NoteTypeSelection:
    """Return the note type that the settings of `source` give. Raise `InputError` if there is no such type."""
    try:
        type_key, flag_fields = source.note_types.resolve_note_type(source.note_type)
    except LookupError as error:
        raise InputError(make_error(source.path, source.type_line, "unknown-type", str(error))) from None
    return NoteTypeSelection(key=type_key, flag_fields=flag_fields)


def build_notes(
    records: Sequence[CardRecord],
    source: Source,
    diagnostics: list[Diagnostic],
    prefers_index: bool = False,
    table: Table | None = None,
) -> list[Note]:
    """Return a note for each of `records`, and add a warning to `diagnostics` for each that makes no card.

    `prefers_index`: numeric keys count from 0, unless they show otherwise. `table`: where the records come from.
    """
    file_selection = select_file_type(source)
    records = resolve_choices(records, source, diagnostics, prefers_index)
    rows = list(map(_convert_to_row, records))
    layouts = [
        _Layout(labels=tuple(value.label for value in record.values), has_choices=bool(record.choices))
        for record in records
    ]
    rows_by_layout: dict[_Layout, list[Row]] = {}
    for layout, row in zip(layouts, rows, strict=True):
        rows_by_layout.setdefault(layout, []).append(row)
    if not rows:
        return []
    common_layout, _ = Counter(layouts).most_common(1)[0]
    table = table or Table(rows=rows)
    builders = {}
    for layout, layout_rows in rows_by_layout.items():
        selection = file_selection
        if layout.has_choices and selection.key != "basic":
            selection = NoteTypeSelection(key="basic")
        body = TableBody(header=_complete_header(layout, common_layout), rows=layout_rows)
        columns = classify_columns(body, table.directives, source.note_types[selection.key], source, diagnostics)
        builders[layout] = NoteBuilder(table, source, columns, selection, diagnostics)
    return [note for layout, row in zip(layouts, rows, strict=True) if (note := builders[layout].build_note(row))]


def _convert_to_row(record: CardRecord) -> Row:
    return Row(
        line=record.source_range.start_line,
        cells=[value.field.text for value in record.values],
        source_range=record.source_range,
        record=record,
    )


def _complete_header(layout: _Layout, common_layout: _Layout) -> list[str]:
    """Return the labels of `layout`, plus an empty column for a missing side, so that a hint does not replace it."""
    header = list(layout.labels)
    roles = {get_header_role(label) for label in header if label or not layout.has_choices}
    if layout.has_choices:
        lacks_question = Role.DESCRIPTION in roles and roles <= {Role.DESCRIPTION, *METADATA_ROLES}
        return [*header, "Back", "Front"] if lacks_question else [*header, "Back"]
    if roles & {Role.UNKNOWN, Role.CLOZE, Role.LANGUAGE, Role.DESCRIPTION, Role.KEY}:
        return header
    for side in _SIDES:
        if roles.isdisjoint(side):
            header += [label for label in common_layout.labels if get_header_role(label) in side][:1]
    return header
