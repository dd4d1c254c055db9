"""Assigns the content columns of a table to the fields of a note type."""

from collections.abc import Sequence

from ankigen.model import NoteType
from ankigen.readers.records.aliases import classify_header, get_header_role, normalize_header
from ankigen.readers.records.columns import Column, list_content_fields
from ankigen.readers.records.roles import ANSWER_ROLES, QUESTION_ROLES, SUPPLEMENTARY_CLASSES, UNKNOWN_CLASS, Role
from ankigen.record import Record


class FieldMapping(Record, frozen=True):
    columns_by_field: dict[str, list[Column]]  # in the order of the note type's fields
    unused_columns: list[Column]


def map_columns_to_fields(columns: Sequence[Column], note_type: NoteType, is_positional: bool) -> FieldMapping:
    """Return the columns of each field. If `is_positional`, columns without headers are the fields in order."""
    mapper = _FieldMapper(columns, note_type)
    mapper.assign_by_name()
    is_anonymous = not any(column.header or column.role is not Role.UNKNOWN for column in columns)
    if is_positional and is_anonymous:
        mapper.assign_by_position()
    mapper.assign_question_and_answer()
    mapper.assign_by_class()
    mapper.assign_remainder_to_extra()
    return mapper.build_mapping()


class _FieldMapper:
    """Each `assign_` method moves columns from `_unassigned` to fields."""

    def __init__(self, columns: Sequence[Column], note_type: NoteType) -> None:
        self._note_type = note_type
        self._field_names = list_content_fields(note_type)
        self._unassigned = list(columns)
        self._columns_by_field: dict[str, list[Column]] = {}

    def assign_by_name(self) -> None:
        # Of two fields with one normalized name, the first has precedence.
        names_by_header = {normalize_header(name): name for name in reversed(self._field_names)}
        unassigned = []
        for column in self._unassigned:
            name = column.field_name or names_by_header.get(normalize_header(column.header), "")
            if name in self._field_names:
                self._columns_by_field.setdefault(name, []).append(column)
            else:
                unassigned.append(column)
        self._unassigned = unassigned

    def assign_by_position(self) -> None:
        if self._columns_by_field:
            return
        for name in self._note_type.fields:
            self._assign_first(name, self._unassigned)

    def assign_question_and_answer(self) -> None:
        cloze_fields = self._note_type.cloze_fields
        question_field = (cloze_fields or self._field_names)[0]
        answer_field = self._find_answer_field(question_field)
        question_roles = (Role.CLOZE, *QUESTION_ROLES) if cloze_fields else QUESTION_ROLES
        self._assign_first(question_field, self._select_by_role(question_roles))
        self._assign_first(answer_field, self._select_by_role(ANSWER_ROLES))

        # Beside a single column of words, a picture is the question or the answer.
        empty_side_count = sum(name not in self._columns_by_field for name in (question_field, answer_field) if name)
        primary_columns = self._select_primary_columns()
        has_enough_columns = len(primary_columns) >= empty_side_count
        self._assign_first(question_field, primary_columns if has_enough_columns else self._unassigned)

        primary_columns = self._select_primary_columns()
        preferred_columns = [column for column in primary_columns if column.role not in (Role.KANA, Role.CATEGORY)]
        self._assign_first(answer_field, preferred_columns or primary_columns or self._unassigned)

    def assign_by_class(self) -> None:
        """Assign to each field a column whose header is a synonym of the field's name."""
        for name in self._field_names:
            field_class = classify_header(name)
            if name == "Reading":
                self._assign_first(name, self._select_by_role((Role.READING, Role.KANA)))
            elif name != "Extra" and field_class != UNKNOWN_CLASS:
                self._assign_first(name, [column for column in self._unassigned if column.header_class == field_class])

    def assign_remainder_to_extra(self) -> None:
        extra_field = next((name for name in self._field_names if get_header_role(name) is Role.EXTRA), "")
        if extra_field and self._unassigned:
            columns = [*self._columns_by_field.get(extra_field, []), *self._unassigned]
            self._columns_by_field[extra_field] = sorted(columns, key=lambda column: column.position)
            self._unassigned = []

    def build_mapping(self) -> FieldMapping:
        assigned = self._columns_by_field
        columns_by_field = {name: assigned[name] for name in self._note_type.fields if name in assigned}
        return FieldMapping(columns_by_field=columns_by_field, unused_columns=self._unassigned)

    def _find_answer_field(self, question_field: str) -> str:
        """Return the name of the answer field, or an empty string if the note type has none."""
        if self._note_type.cloze_fields or len(self._field_names) < 2:
            return ""
        named_answers = (name for name in self._field_names if get_header_role(name) in ANSWER_ROLES)
        answer_field = next(named_answers, self._field_names[1])
        return "" if answer_field == question_field else answer_field

    def _select_by_role(self, roles: Sequence[Role]) -> list[Column]:
        """Return the unassigned columns that have one of `roles`, in the order of `roles`."""
        return [column for role in roles for column in self._unassigned if column.role is role]

    def _select_primary_columns(self) -> list[Column]:
        return [column for column in self._unassigned if column.header_class not in SUPPLEMENTARY_CLASSES]

    def _assign_first(self, field_name: str, candidates: Sequence[Column]) -> None:
        """Assign the first of `candidates` to `field_name`, unless that field has a column."""
        if field_name and field_name not in self._columns_by_field and candidates:
            column = candidates[0]
            self._columns_by_field[field_name] = [column]
            self._unassigned.remove(column)
