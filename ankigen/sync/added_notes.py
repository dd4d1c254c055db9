"""Prepares the notes that were added in Anki for the text: their GUIDs, note types and target files."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

from ankigen.anki.apkg_reader.note_types import complete_note_types, get_generated_type_key
from ankigen.anki.deck_hierarchy import DECK_SEPARATOR
from ankigen.conversion.note_types import convert_note_type, is_equivalent_type
from ankigen.model import AnkiNote, MediaFile, NoteType
from ankigen.pipeline import BuildPlan
from ankigen.project.loader import SourceFile
from ankigen.sync.first_base import is_derived_guid
from ankigen.system.staged_files import encode_file_name

_STUDY_TAGS = ("marked", "leech")  # Anki's own, which say nothing about the content


class AddedNoteAdapter:
    """Registers each new note type with the project of `build`, in memory."""

    def __init__(self, build: BuildPlan, type_names: Mapping[int, str]) -> None:
        self.type_files: dict[int, dict[Path, bytes | MediaFile]] = {}  # of the new note types, by id
        self._build = build
        self._type_names = type_names
        self._note_types: dict[int, NoteType] = {}  # by id
        self._files_by_deck: dict[str, SourceFile] = {}
        files = build.loaded_project.files
        for file in files:
            self._files_by_deck |= {note.deck.casefold(): file for note in file.notes}
        self._files_by_deck |= {file.deck.casefold(): file for file in files}

    def is_foreign_note(self, note: AnkiNote) -> bool:
        """Return whether another ankigen project or branch made `note`."""
        has_foreign_type = note.type.id not in self._build.type_records and get_generated_type_key(note.type)
        return is_derived_guid(note.guid) or bool(has_foreign_type)

    def find_file(self, deck: str) -> SourceFile | None:
        """Return the last file with `deck` or, failing that, with its nearest ancestor."""
        deck = deck.casefold()
        while deck and deck not in self._files_by_deck:
            deck = deck.rpartition(DECK_SEPARATOR)[0]
        return self._files_by_deck.get(deck)

    def adapt_note(self, note: AnkiNote) -> AnkiNote | None:
        """Return `note` with the project's note type, or None if that lacks a field that has content.

        Raise `InputError` if the type is new and cannot be written as files.
        """
        if note.type.id not in self._note_types:
            anki_type = self._restore_type_name(note.type)
            self._note_types[note.type.id] = self._resolve_type(anki_type)._replace(
                id=anki_type.id, name=anki_type.name, modified_time=anki_type.modified_time
            )
        note_type = self._note_types[note.type.id]
        fields = dict(zip(note.type.fields, note.fields, strict=True))
        values = [fields.pop(name, "") for name in note_type.fields]
        if any(fields.values()):
            return None
        tags = tuple(tag for tag in note.tags if tag.casefold() not in _STUDY_TAGS)
        return note._replace(type=note_type, fields=values, tags=tags)

    def _restore_type_name(self, exported_type: NoteType) -> NoteType:
        """Return the type with its name in Anki, and the key for that. The legacy exporter renames stock types."""
        type_id = exported_type.id
        name = self._type_names.get(type_id, exported_type.name)
        if name == exported_type.name:
            return exported_type
        media = {file.name: file for file in exported_type.media}
        renamed_types = {type_id: exported_type._replace(name=name)}
        return complete_note_types(renamed_types, media, [type_id], Path(exported_type.path))[type_id]

    def _resolve_type(self, anki_type: NoteType) -> NoteType:
        registry = self._build.loaded_project.note_types
        record = self._build.type_records.get(anki_type.id)
        if record and record.type_key in registry:
            return registry[record.type_key]
        base_key = record.type_key if record else anki_type.key
        used_keys = {key.casefold(): key for key in registry}
        keys = (f"{base_key}-{number}" if number > 1 else base_key for number in count(1))
        while (key := next(keys)).casefold() in used_keys:
            existing_type = registry[used_keys[key.casefold()]]
            if is_equivalent_type(anki_type, existing_type):
                return existing_type
        converted_type = convert_note_type(anki_type._replace(key=key))
        registry.add(converted_type.note_type)
        directory = self._build.loaded_project.project.root / "templates" / encode_file_name(key)
        self.type_files[anki_type.id] = {
            directory / encode_file_name(name): content for name, content in converted_type.files.items()
        }
        return converted_type.note_type
