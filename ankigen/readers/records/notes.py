"""Builds a note from each row of a table."""

from collections.abc import Mapping, Sequence

from ankigen.anki.names import normalize_deck_name, normalize_tag, split_tags
from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.model import BUILT_IN_TYPE_KEYS, FLAG_FIELDS, Field, Note, NoteType, Origin
from ankigen.readers.base import Source
from ankigen.readers.closing_offer import is_closing_offer
from ankigen.readers.records.cells import FieldPart, is_comment, join_field_parts, make_cell_field
from ankigen.readers.records.choices import build_choice_fields
from ankigen.readers.records.columns import Column, TableColumns
from ankigen.readers.records.field_mapping import FieldMapping, map_columns_to_fields
from ankigen.readers.records.media import format_media_links
from ankigen.readers.records.note_types import NoteTypeSelection, select_note_type
from ankigen.readers.records.roles import MEDIA_ROLES, Role
from ankigen.readers.records.rows import Row, Table
from ankigen.syntax.cloze import has_cloze_opener
from ankigen.syntax.comments import strip_line_comments

_BASIC = NoteTypeSelection(key="basic")
_CLOZE = NoteTypeSelection(key="cloze")
_UNLABELLED_ROLES = (Role.EXTRA, Role.FRONT, Role.BACK, *MEDIA_ROLES)  # their cells get no header in `Extra`
_ROLES_BY_FLAG_FIELD = {name: Role(name.lower()) for name in FLAG_FIELDS}
_FALSE_VALUES = ("", "n", "no", "false", "0", "-")
_MAX_SUFFIX_LENGTH = 6


def read_cell_field(table: Table, row: Row, index: int) -> Field:
    """Return the cell `index` of `row` as a field, in the markup that `table` gives it."""
    if row.record:
        return row.record.values[index].field
    source_range = row.get_cell_range(index)
    if html := table.cell_html.get((row.line, index)):
        return Field(text=html, line=row.line, markup="html", source_range=source_range)
    text = row.cells[index].strip()
    if table.is_markdown:
        return Field(text=text, line=row.line, markup="markdown", source_range=source_range)
    return make_cell_field(text, row.line, source_range, table.is_html)


def _select_filled_cells(row: Row, columns: Sequence[Column]) -> list[tuple[Column, str]]:
    """Return each of `columns` whose cell in `row` is not empty, with the stripped text of that cell."""
    cells = row.cells
    filled_cells = []
    for column in columns:
        if column.position < len(cells) and (text := cells[column.position].strip()):
            filled_cells.append((column, text))
    return filled_cells


def _find_missing_side(note_type: NoteType, fields: Mapping[str, Field]) -> str:
    """Return "question" or "answer" if `fields` lack it, or an empty string if they make a card."""
    question_field = (note_type.cloze_fields or note_type.fields)[0]
    if not fields or (question_field not in fields and note_type.key in BUILT_IN_TYPE_KEYS):
        return "question"
    if (note_type.key == "basic" and "Back" not in fields) or (note_type.key == "vocab" and len(fields) == 1):
        return "answer"
    return ""


def _apply_flags(
    fields: dict[str, Field], selection: NoteTypeSelection, metadata: Mapping[Role, str], line: int
) -> None:
    """Add the flag fields to the `fields` of a basic note."""
    flag_fields = selection.flag_fields
    if selection.has_optional_reverse and "Extra" in fields:
        del fields["Extra"]
        flag_fields += ("Reversed",)
    for name, role in _ROLES_BY_FLAG_FIELD.items():
        if name in flag_fields or metadata.get(role, "").lower() not in _FALSE_VALUES:
            fields[name] = Field(text="y", line=line)


class NoteBuilder:
    """Builds notes from rows that have the same `columns`. Appends to `diagnostics`."""

    def __init__(
        self,
        table: Table,
        source: Source,
        columns: TableColumns,
        default_selection: NoteTypeSelection,
        diagnostics: list[Diagnostic],
    ) -> None:
        self._table = table
        self._source = source
        self._path = str(source.path)
        self._columns = columns
        self._diagnostics = diagnostics
        self._is_html = table.is_html
        self._default_tags = (*table.tags, *table.directives.get("tags", "").split())
        self._default_deck = "" if source.settings.deck else normalize_deck_name(table.directives.get("deck", ""))
        self._selections_by_name = {"": default_selection}
        self._mappings: dict[NoteTypeSelection, FieldMapping] = {}
        self._reported_type_names: set[str] = set()
        self._reported_columns: set[Column] = set()

    def build_note(self, row: Row) -> Note | None:
        metadata, tags = self._read_metadata(row)
        selection = self._select_note_type(metadata.get(Role.NOTETYPE, ""), row)
        note_type = self._source.note_types[selection.key]
        mapping = self._get_mapping(selection)
        fields = self._build_fields(row, mapping, note_type)
        if row.record and row.record.choices and "Front" in fields:
            extra_fields = {name: field for name, field in fields.items() if name == "Extra"}
            fields = build_choice_fields(fields["Front"], row.record.choices) | extra_fields
        if mapping.unused_columns:
            self._warn_unused_columns(row, mapping, note_type)
        if missing_side := _find_missing_side(note_type, fields):
            self._warn_skipped_row(row, missing_side, has_fields=bool(fields))
            return None
        if selection.key == "basic":
            _apply_flags(fields, selection, metadata, row.line)
        return Note(
            type=selection.key,
            fields=fields,
            path=self._path,
            line=row.line,
            deck=self._resolve_deck(metadata, row),
            tags=tags,
            id=" ".join(metadata.get(Role.ID, "").split()),
            origin=Origin(guid=metadata[Role.GUID]) if Role.GUID in metadata else None,
            source_range=row.source_range,
        )

    def _read_metadata(self, row: Row) -> tuple[dict[Role, str], tuple[str, ...]]:
        """Return the metadata cells of `row` by role, and all of its tags."""
        metadata = {}
        tags = self._default_tags + row.record.tags if row.record else self._default_tags
        for column, text in _select_filled_cells(row, self._columns.metadata):
            if not is_comment(text):
                role = column.role
                metadata[role] = strip_line_comments(text).strip() if row.record else text  # a table's cells have none
                tags += self._parse_tags(metadata[role], role)
        return metadata, tags

    def _parse_tags(self, text: str, role: Role) -> tuple[str, ...]:
        if role is Role.TOPIC:
            return (normalize_tag(text),)
        if role is not Role.TAGS:
            return ()
        if "tags column" in self._table.directives:
            return tuple(text.split())  # a tag that Anki exported may contain commas
        return tuple(split_tags(text.replace(";", ",")))

    def _resolve_deck(self, metadata: Mapping[Role, str], row: Row) -> str:
        default_deck = (row.record and row.record.deck) or self._default_deck
        if Role.DECK not in metadata and Role.SUBDECK not in metadata:
            return default_deck
        deck = normalize_deck_name(metadata.get(Role.DECK, "")) or default_deck
        subdeck = normalize_deck_name(metadata.get(Role.SUBDECK, ""))
        return f"{deck}::{subdeck}" if subdeck else deck

    def _select_note_type(self, type_name: str, row: Row) -> NoteTypeSelection:
        """Return the note type of `row`. `type_name` is the text of its type cell, if it has one."""
        if row.record and row.record.choices:
            return _BASIC
        if type_name not in self._selections_by_name:
            self._selections_by_name[type_name] = select_note_type(type_name, self._source.note_types)
        selection = self._selections_by_name[type_name]
        if not selection.is_known:
            self._warn_unknown_type(type_name, row)
        is_default_basic = selection.key == "basic" and not type_name
        if selection.key and not is_default_basic:
            return selection
        if row.has_deletion() and self._has_cloze_question(row):
            return _CLOZE
        return selection if selection.key else selection._replace(key="basic")

    def _has_cloze_question(self, row: Row) -> bool:
        """Return whether `row` has a deletion in its first field, as a cloze note or as a basic note."""
        for selection in (_CLOZE, _BASIC):
            first_field_columns = next(iter(self._get_mapping(selection).columns_by_field.values()), [])
            for column, text in _select_filled_cells(row, first_field_columns):
                # An HTML field follows Anki's syntax, in which `{{C1::` is text.
                is_html = self._build_cell_field(text, row, column, field_name="").markup == "html"
                if has_cloze_opener(text) and ("{{c" in text or not is_html):
                    return True
        return False

    def _get_mapping(self, selection: NoteTypeSelection) -> FieldMapping:
        if selection not in self._mappings:
            columns = self._columns.content
            is_two_sided = selection.key in ("basic", "cloze") or (selection.key == "vocab" and len(columns) == 2)
            self._mappings[selection] = map_columns_to_fields(
                columns,
                self._source.note_types[selection.key],
                is_positional=selection.has_all_fields or not is_two_sided,
            )
        return self._mappings[selection]

    def _build_fields(self, row: Row, mapping: FieldMapping, note_type: NoteType) -> dict[str, Field]:
        fields = {}
        for name, columns in mapping.columns_by_field.items():
            cells = _select_filled_cells(row, columns)
            # A comment that is a whole question or answer is the content of a card about HTML.
            if name == "Extra" or name not in note_type.fields[:2]:
                cells = [(column, text) for column, text in cells if not is_comment(text)]
            if len(cells) == 1 and name != "Extra":
                column, text = cells[0]
                fields[name] = self._build_cell_field(text, row, column, name)
            elif cells:
                fields[name] = join_field_parts(
                    [
                        FieldPart(
                            field=self._build_cell_field(text, row, column, name), label=_get_label(column, name, row)
                        )
                        for column, text in cells
                    ]
                )
        return fields

    def _build_cell_field(self, text: str, row: Row, column: Column, field_name: str) -> Field:
        if "." in text[-_MAX_SUFFIX_LENGTH:] and (column.header or not self._is_html):
            is_media_column = column.role in MEDIA_ROLES or field_name == "Audio"
            if links := format_media_links(text, is_media_column, self._source):
                return read_cell_field(self._table, row, column.position)._replace(text=links, markup="markdown")
        return read_cell_field(self._table, row, column.position)

    def _warn_row(self, row: Row, code: str, message: str) -> None:
        self._diagnostics.append(make_warning(self._path, row.line, code, message, end_line=row.source_range.end_line))

    def _warn_unknown_type(self, type_name: str, row: Row) -> None:
        if type_name in self._reported_type_names:
            return
        self._reported_type_names.add(type_name)
        excerpt = format_excerpt(type_name or self._table.directives["notetype"])
        message = (
            f"the project has no note type {excerpt}, so its notes become basic or cloze notes; "
            "to keep its cards unchanged, export an .apkg from Anki"
        )
        self._warn_row(row, "unknown-type", message)

    def _warn_unused_columns(self, row: Row, mapping: FieldMapping, note_type: NoteType) -> None:
        for column, _ in _select_filled_cells(row, mapping.unused_columns):
            if column not in self._reported_columns:
                self._reported_columns.add(column)
                name = format_excerpt(column.header) if column.header else column.position + 1
                message = (
                    f"column {name} is on no card: a {note_type.key} note has no field for it; `columns` can assign it"
                )
                self._warn_row(row, "unused-column", message)

    def _warn_skipped_row(self, row: Row, missing_side: str, has_fields: bool) -> None:
        text = " ".join(row.cells).strip()
        is_placeholder = not has_fields and row.count_filled_cells() <= 1  # such as a row with only its number
        is_comment_line = text.startswith("#") and len(row.cells) == 1
        is_offer = row is self._table.rows[-1] and len(row.cells) == 1 and is_closing_offer(text, is_chat_reply=True)
        if is_placeholder or is_comment_line or is_offer:
            return
        sheet = f" of the sheet {format_excerpt(self._table.sheet_name)}" if self._table.sheet_name else ""
        noun = "card" if row.record else "row"
        message = (
            f"skipped: the {noun} {format_excerpt(text)}{sheet} has no {missing_side}; fill it in, or remove the {noun}"
        )
        self._warn_row(row, "skipped-card", message)


def _get_label(column: Column, field_name: str, row: Row) -> str:
    """Return the header that precedes a cell of `column` in the field `field_name`, or an empty string."""
    if field_name != "Extra" or column.field_name or column.role in _UNLABELLED_ROLES or is_comment(column.header):
        return ""
    is_explanation = row.record is not None and column.role is Role.DESCRIPTION
    return "" if is_explanation else column.header
