"""Advances the lock to the times of the previous package, which learners may have imported.

`git restore` restores the lock together with the text. Anki accepts the restored text only with a time that is later
than the one in that package.
"""

from collections.abc import Mapping, Sequence

from ankigen.anki.escapes import insert_cloze_numbers
from ankigen.anki.previous_package import FIELD_SEPARATOR, PreviousNote, PreviousPackage
from ankigen.identity.note_types import get_type_hash
from ankigen.lockfile import NoteRecord, NoteTypeRecord
from ankigen.model import NoteType, RenderedNote
from ankigen.render.note import compute_content_hash
from ankigen.syntax.html import get_visible_text


def advance_record(record: NoteRecord, previous: PreviousNote, note: RenderedNote | None) -> NoteRecord:
    """Return `record` as of the build that wrote `previous`. `note` is the current note, if the source has it."""
    if previous.modified_time < record.modified_time:
        return record
    unedited_note = note if note and _is_unedited(note, record) else None
    if previous.modified_time == record.modified_time:
        # Two branches can assign the same time. Different HTML for the same text, as after `convert`, is no change.
        if unedited_note and not _has_same_visible_text(previous, unedited_note, record.card_numbers):
            return record._replace(content_hash="")
        return record
    if unedited_note and has_same_content(previous, unedited_note, record.card_numbers):
        return record._replace(modified_time=previous.modified_time)
    return record._replace(modified_time=previous.modified_time, content_hash="")


def _is_unedited(note: RenderedNote, record: NoteRecord) -> bool:
    has_same_deletion_count = not note.cloze_numbers or len(note.cloze_numbers) == len(record.card_numbers)
    return note.content_hash == record.content_hash and has_same_deletion_count


def advance_type_records(
    type_records: Mapping[int, NoteTypeRecord], package: PreviousPackage, note_types: Mapping[str, NoteType]
) -> dict[int, NoteTypeRecord]:
    advanced_records = dict(type_records)
    for type_id, stored_type in package.note_types.items():
        record = type_records.get(type_id)
        if record and stored_type.modified_time > record.modified_time:
            note_type = note_types.get(record.type_key)
            digest = get_stored_type_hash(stored_type, note_type) if note_type else ""
            advanced_records[type_id] = record._replace(modified_time=stored_type.modified_time, content_hash=digest)
    return advanced_records


def get_stored_type_hash(stored_type: NoteType, note_type: NoteType) -> str:
    """Return the hash of `note_type` if the package's `stored_type` equals it; else "", which forces a new time."""
    digest = get_type_hash(note_type)
    return digest if get_type_hash(stored_type) == digest else ""


def has_same_content(previous: PreviousNote, note: RenderedNote, cloze_numbers: Sequence[int]) -> bool:
    current_hash = compute_content_hash(_get_anki_fields(note, cloze_numbers), note.note.tags)
    return compute_content_hash(previous.fields, previous.joined_tags.split()) == current_hash


def _has_same_visible_text(previous: PreviousNote, note: RenderedNote, cloze_numbers: Sequence[int]) -> bool:
    fields = _get_anki_fields(note, cloze_numbers)
    if FIELD_SEPARATOR.join(fields) == previous.joined_fields:
        return True
    return list(map(get_visible_text, fields)) == list(map(get_visible_text, previous.fields))


def _get_anki_fields(note: RenderedNote, cloze_numbers: Sequence[int]) -> list[str]:
    return insert_cloze_numbers(note.fields, cloze_numbers) if note.cloze_numbers else note.fields
