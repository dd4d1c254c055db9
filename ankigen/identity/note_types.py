"""Assigns ids and modified times to note types, and reports the changes to them that Anki cannot import."""

import hashlib
from collections.abc import Mapping

from ankigen.anki.deck_hierarchy import get_root_deck
from ankigen.anki.ids import derive_id
from ankigen.config.template_assets import format_changed_file_message
from ankigen.config.type_settings import format_settings
from ankigen.diagnostics import Diagnostic, make_error, make_notice
from ankigen.lockfile import NoteTypeRecord
from ankigen.model import NoteType

_TYPE_HASH_BYTES = 8


class NoteTypeVersioner:
    """Compares each note type of one build with its lock record. Both mappings are by note type id."""

    def __init__(self, locked_records: Mapping[int, NoteTypeRecord], build_time: int) -> None:
        self.records = dict(locked_records)
        self.versioned_types: dict[int, NoteType] = {}  # with `id`, `name` and `modified_time` set
        self.diagnostics: list[Diagnostic] = []
        self._build_time = build_time
        self._ids_by_key_and_root_deck: dict[tuple[str, str], int] = {}

    def keep_type_id(self, note_type: NoteType, deck: str, note_type_id: int) -> None:
        """Register the `note_type_id` of a locked note. New notes of its root deck get it too, even after a rename."""
        self._ids_by_key_and_root_deck.setdefault((note_type.key, get_root_deck(deck)), note_type_id)
        if note_type_id not in self.versioned_types:
            self._add_type(note_type, note_type_id, name="")

    def choose_type_id(self, note_type: NoteType, deck: str) -> int:
        """Return the note type id for a new note in `deck`."""
        root_deck = get_root_deck(deck)
        note_type_id = (
            note_type.id
            or self._ids_by_key_and_root_deck.get((note_type.key, root_deck))
            or derive_id("note type", root_deck, note_type.key)
        )
        if note_type_id not in self.versioned_types:
            self._add_type(note_type, note_type_id, name=note_type.name or f"{note_type.key} ({root_deck})")
        return note_type_id

    def _add_type(self, note_type: NoteType, note_type_id: int, name: str) -> None:
        """Update the record of `note_type_id`. `name` applies only if the lock has no such record."""
        record = NoteTypeRecord(
            note_type_id=note_type_id,
            type_key=note_type.key,
            name=name,
            modified_time=note_type.modified_time or self._build_time,
            content_hash=get_type_hash(note_type),
            field_names=list(note_type.fields),
            card_names=[card.name for card in note_type.cards],
            revision=note_type.revision,
            file_hashes=dict(note_type.fixed_files),
        )
        previous = self.records.get(note_type_id)
        if previous:
            record = _merge_previous_record(record, previous, self._build_time)
        self.diagnostics += _check_fixed_files(note_type, record)
        if previous:
            self.diagnostics += _check_schema(note_type, previous, record)
        self.records[note_type_id] = record
        self.versioned_types[note_type_id] = note_type._replace(
            id=note_type_id, name=record.name, modified_time=record.modified_time
        )


def get_type_hash(note_type: NoteType) -> str:
    """Return the hash of the fields, templates, CSS and settings. Locks store it, so its input must not change."""
    templates = [(card.name, card.front, card.back) for card in note_type.cards]
    digest = hashlib.blake2b(repr((note_type.fields, templates, note_type.css)).encode(), digest_size=_TYPE_HASH_BYTES)
    if any(note_type.options):
        digest.update(repr(tuple(note_type.options)).encode())
    digest.update(format_settings(note_type).encode())  # empty for default settings
    return digest.hexdigest()


def _merge_previous_record(record: NoteTypeRecord, previous: NoteTypeRecord, build_time: int) -> NoteTypeRecord:
    modified_time = previous.modified_time
    if record.content_hash != previous.content_hash:
        modified_time = max(build_time, modified_time + 1)
    return record._replace(
        name=previous.name,
        modified_time=modified_time,
        revision=max(previous.revision, record.revision),
        # An import never replaces a learner's file, so the first hash of each file stays in the lock.
        file_hashes=record.file_hashes | previous.file_hashes,
    )


def _check_fixed_files(note_type: NoteType, record: NoteTypeRecord) -> list[Diagnostic]:
    """Return an error for each file with a fixed name whose content differs from the released content."""
    return [
        make_error(note_type.path, 1, "changed-media", format_changed_file_message(file_name))
        for file_name, content_hash in note_type.fixed_files
        if record.file_hashes[file_name] != content_hash
    ]


def _check_schema(note_type: NoteType, previous: NoteTypeRecord, record: NoteTypeRecord) -> list[Diagnostic]:
    """Return a diagnostic if the field names or the card names of `record` differ from those of `previous`."""
    if previous.field_names != record.field_names:
        change = _describe_change("fields", note_type, previous.field_names, record.field_names)
    elif previous.card_names != record.card_names:
        change = _describe_change("cards", note_type, previous.card_names, record.card_names)
    else:
        return []
    if record.revision > previous.revision or note_type.id:
        message = f'{change}; learners must import this release with "Merge note types" switched on'
        return [make_notice(note_type.path, 1, "merge-note-types", message)]
    message = (
        f"{change}. Anki would skip every update to the notes that learners have. Undo the change; or set "
        f"`revision = {previous.revision + 1}` in this file, and tell learners to import with "
        '"Merge note types" switched on'
    )
    return [make_error(note_type.path, 1, "changed-note-type", message)]


def _describe_change(setting: str, note_type: NoteType, old_names: list[str], new_names: list[str]) -> str:
    return f"the {setting} of `{note_type.key}` were {', '.join(old_names)} and are now {', '.join(new_names)}"
