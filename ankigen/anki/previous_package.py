"""The package that an earlier build left at the output path."""

from collections.abc import Mapping
from pathlib import Path

from ankigen.model import NoteType
from ankigen.record import Record

FIELD_SEPARATOR = "\x1f"


class PreviousNote(Record, frozen=True):
    guid: str
    note_id: int
    note_type_id: int
    modified_time: int
    deck_id: int
    joined_fields: str
    joined_tags: str

    @property
    def fields(self) -> list[str]:
        return self.joined_fields.split(FIELD_SEPARATOR)


class PreviousPackage(Record, frozen=True):
    path: Path
    notes: Mapping[str, PreviousNote]  # by GUID, in source order
    note_types: Mapping[int, NoteType]
    deck_names: Mapping[int, str]
