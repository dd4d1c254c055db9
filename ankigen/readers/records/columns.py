"""Classifies each column of a table as content, or as metadata such as tags, deck, id or note type."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from ankigen.diagnostics import Diagnostic, InputError, format_suggestion, make_error, make_notice
from ankigen.model import NoteType, get_flag_fields
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.readers.records.aliases import classify_header, get_header_role, normalize_header, parse_choice_label
from ankigen.readers.records.media import is_media_name
from ankigen.readers.records.note_types import select_note_type
from ankigen.readers.records.roles import (
    ANSWER_ROLES,
    CHOICE_ROLES,
    MEDIA_ROLES,
    METADATA_ROLES,
    QUESTION_ROLES,
    SUPPLEMENTARY_CLASSES,
    UNKNOWN_CLASS,
    HeaderClass,
    Role,
)
from ankigen.readers.records.rows import TableBody
from ankigen.record import Record
from ankigen.syntax.cloze import has_cloze_opener

_COLUMN_NUMBER = define_pattern(r"[0-9]{1,6}")
_ROW_NUMBER = define_pattern(r"[0-9]{1,9}")
_MAX_ROW_NUMBER_STEP = 3  # rows may have been deleted
_SAMPLE_SIZE = 200
_SIDE_ROLES = QUESTION_ROLES + ANSWER_ROLES
OTHER_COLUMNS = "*"  # the key of `columns` for each column that no other key names
_SKIP_NAMES = ("", "skip", "ignore")
_SUGGESTED_NAMES = ("tags", "deck", "id", "guid", "type", "audio", "picture", "skip")


class Column(Record, frozen=True):
    position: int  # the index of its cell in a row
    header: str
    header_class: HeaderClass = UNKNOWN_CLASS
    field_name: str = ""  # if the header or the `columns` setting names a field
    is_declared: bool = False  # a directive or the `columns` setting gives its role

    @property
    def role(self) -> Role:
        return self.header_class.role


class TableColumns(Record, frozen=True):
    content: list[Column]
    metadata: list[Column]


def list_content_fields(note_type: NoteType) -> list[str]:
    """Return the field names of `note_type`, without the flag fields of `basic`."""
    return [name for name in note_type.fields if name not in get_flag_fields(note_type.key)]


def classify_columns(
    body: TableBody, directives: Mapping[str, str], note_type: NoteType, source: Source, diagnostics: list[Diagnostic]
) -> TableColumns:
    samples = _sample_columns(body)
    columns = _ColumnClassifier(directives, note_type, source).classify_all(body.header, samples)
    is_cloze = bool(note_type.cloze_fields) or any(has_cloze_opener(sample[0]) for sample in samples if sample)
    columns = _ensure_content_columns(columns, min_count=1 if is_cloze else 2)
    for column in columns:
        if column.role is Role.ROW_NUMBER:
            message = (
                f"column {column.position + 1} only numbers the rows, so it is on no card; `columns` can assign it"
            )
            diagnostics.append(make_notice(source.path, body.rows[0].line, "unused-column", message))
    return TableColumns(
        content=[column for column in columns if column.role not in METADATA_ROLES],
        metadata=[column for column in columns if column.role in METADATA_ROLES],
    )


def _sample_columns(body: TableBody) -> list[list[str]]:
    """Return the first non-empty cells of each column."""
    width = max(len(body.header), *(len(row.cells) for row in body.rows))
    samples: list[list[str]] = [[] for _ in range(width)]
    for row in body.rows:
        for sample, cell in zip(samples, row.cells, strict=False):
            if len(sample) < _SAMPLE_SIZE and (text := cell.strip()):
                sample.append(text)
    return samples


def _ensure_content_columns(columns: list[Column], min_count: int) -> list[Column]:
    """Turn metadata columns into content until there are `min_count`: `Tag,Meaning` and `1,one` are cards."""
    content_count = sum(column.role not in METADATA_ROLES for column in columns)
    result = []
    for column in columns:
        if content_count < min_count and column.role in METADATA_ROLES and not column.is_declared:
            result.append(column._replace(header_class=UNKNOWN_CLASS))
            content_count += 1
        else:
            result.append(column)
    return result


class _ColumnClassifier:
    """Classifies columns by directives, then the `columns` setting, then field names, then headers and cells."""

    def __init__(self, directives: Mapping[str, str], note_type: NoteType, source: Source) -> None:
        self._directives = directives
        self._note_type = note_type
        self._source = source
        self._field_names = {normalize_header(name): name for name in list_content_fields(note_type)}
        self._directive_roles = {
            int(value) - 1: Role(key.removesuffix(" column"))
            for key, value in directives.items()
            if key.endswith(" column") and _COLUMN_NUMBER.fullmatch(value)
        }

    def classify_all(self, header_row: Sequence[str], samples: Sequence[Sequence[str]]) -> list[Column]:
        """Return the columns, without the empty ones that have no purpose."""
        names_note_type = "notetype" in self._directives or Role.NOTETYPE in self._directive_roles.values()
        has_positional_fields = not header_row and self._note_type.key != "basic" and len(self._note_type.fields) > 2
        headers = [cell.strip() for cell in header_row] + [""] * (len(samples) - len(header_row))
        configured_names = resolve_configured_names(self._source, dict(enumerate(headers)))
        columns: list[Column] = []
        has_seen_text = False
        for position, (header, sample) in enumerate(zip(headers, samples, strict=True)):
            column = Column(position=position, header=header)
            if named_column := self._classify_by_name(column, configured_names.get(position)):
                columns.append(named_column)
            elif sample or names_note_type or get_header_role(header) in _SIDE_ROLES:
                may_number_rows = not (columns or header or self._directives)
                columns.append(column._replace(header_class=self._infer_class(header, sample, may_number_rows)))
            elif has_positional_fields and has_seen_text:
                columns.append(column)  # an empty field keeps its position
            has_seen_text |= bool(sample)
        return columns

    def _classify_by_name(self, column: Column, configured_name: str | None) -> Column | None:
        if column.position in self._directive_roles:
            role = self._directive_roles[column.position]
            return column._replace(header_class=HeaderClass(role=role), is_declared=True)
        if configured_name is not None:
            return self._apply_configured_name(column, configured_name)
        field_name = self._field_names.get(normalize_header(column.header))
        if field_name is None:
            return None
        header_class = classify_header(column.header)
        if header_class.role in METADATA_ROLES:
            header_class = UNKNOWN_CLASS
        return column._replace(header_class=header_class, field_name=field_name)

    def _apply_configured_name(self, column: Column, name: str) -> Column:
        """Classify `column` by `name`, its value in the `columns` setting."""
        field_name = self._field_names.get(normalize_header(name))
        if field_name is not None:
            roles = (get_header_role(name), get_header_role(column.header))
            media_role = next((role for role in roles if role in MEDIA_ROLES), Role.UNKNOWN)
            return column._replace(header_class=HeaderClass(role=media_role), field_name=field_name)
        if header_class := _parse_configured_role(name):
            return column._replace(header_class=header_class, is_declared=True)
        valid_names = [*self._field_names.values(), *_SUGGESTED_NAMES]
        advice = format_suggestion(name, valid_names) or f"; use {', '.join(valid_names)}, or set `type`"
        message = f"`columns` names `{name}`, which is not a field{advice}"
        raise InputError(make_error(self._source.path, 1, "bad-columns", message))

    def _infer_class(self, header: str, sample: Sequence[str], may_number_rows: bool) -> HeaderClass:
        header_class = classify_header(header)
        role = header_class.role
        if role is Role.TYPE:
            has_note_types = all(select_note_type(cell, self._source.note_types).is_known for cell in sample)
            return HeaderClass(role=Role.NOTETYPE) if has_note_types else UNKNOWN_CLASS
        if role is Role.ROW_NUMBER:
            return header_class if all(map(_ROW_NUMBER.fullmatch, sample)) else UNKNOWN_CLASS
        if may_number_rows and _is_row_numbering(sample):
            return HeaderClass(role=Role.ROW_NUMBER)
        if header and role in (Role.UNKNOWN, Role.READING) and sample and all(map(is_media_name, sample)):
            return HeaderClass(role=Role.AUDIO if role is Role.READING else Role.PICTURE)
        return header_class


def resolve_configured_names(source: Source, headers: Mapping[int, str]) -> dict[int, str]:
    """Return the values of the `columns` setting by column index. `headers` is by column index too."""
    setting = source.settings.columns
    if not isinstance(setting, Mapping):
        return dict(enumerate(setting))
    names_by_header = {normalize_header(header): name for header, name in setting.items()}
    keys = {index: normalize_header(header) for index, header in headers.items()}
    default_names = dict.fromkeys(headers, setting[OTHER_COLUMNS]) if OTHER_COLUMNS in setting else {}
    return default_names | {index: names_by_header[key] for index, key in keys.items() if key in names_by_header}


def _parse_configured_role(name: str) -> HeaderClass | None:
    """Return the class that `name` stands for in the `columns` setting, or None if it is not valid there."""
    if normalize_header(name) in _SKIP_NAMES or _is_choice_name(name):
        return HeaderClass(role=Role.SKIP)
    header_class = classify_header(name)
    if header_class.role is Role.TYPE:
        return HeaderClass(role=Role.NOTETYPE)
    if header_class.role in METADATA_ROLES or header_class.role in _SIDE_ROLES:
        return header_class
    return header_class if header_class in SUPPLEMENTARY_CLASSES else None


def _is_choice_name(name: str) -> bool:
    """Return whether `name` marks a choice or a key. Those cells are consumed before the columns are classified."""
    role = get_header_role(name)
    return role in CHOICE_ROLES or (role is Role.UNKNOWN and parse_choice_label(name) is not None)


def _is_row_numbering(sample: Sequence[str]) -> bool:
    """Return whether `sample` counts upward from 0 or 1."""
    if len(sample) < 2 or not all(map(_ROW_NUMBER.fullmatch, sample)):
        return False
    numbers = list(map(int, sample))
    steps = [current - previous for previous, current in pairwise(numbers)]
    return numbers[0] <= 1 and all(0 < step <= _MAX_ROW_NUMBER_STEP for step in steps)
