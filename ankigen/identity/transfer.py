"""Transfers the records of converted notes into the lock of the target project."""

from collections.abc import Mapping, Sequence

from ankigen.identity.note_types import NoteTypeVersioner
from ankigen.lockfile import Lock, NoteRecord, NoteTypeRecord, format_lock, has_same_cards
from ankigen.model import NoteType, RenderedNote
from ankigen.system.files import get_natural_sort_key


def needs_lock(records: Sequence[NoteRecord], derivable_guids: set[str], target_lock: Lock) -> bool:
    """Return whether some GUID of `records` is neither in `derivable_guids` nor, with its hash, in `target_lock`."""
    locked_hashes = {record.guid: record.content_hash for record in target_lock.notes}
    return any(
        record.guid not in derivable_guids and locked_hashes.get(record.guid) != record.content_hash
        for record in records
    )


def update_converted_record(record: NoteRecord, note: RenderedNote) -> NoteRecord:
    """Return `record` with the text of `note`. Its time stays: learners have this card, even if the HTML differs."""
    return record._replace(
        file=note.file, content_hash=note.content_hash, question=note.question, answer=note.answer, extra=note.extra
    )


def transfer_records(
    records: Sequence[NoteRecord],
    type_records: Mapping[int, NoteTypeRecord],
    target_types: Mapping[str, NoteType],
    target_lock: Lock,
) -> bytes:
    """Return the text of `target_lock` with `records` added. No record is lost, and no modified time decreases.

    `type_records` describes the note types of `records`; `target_types` has them as the target project loads them.
    """
    next_types = dict(target_lock.types)
    for note_type_id in {record.note_type_id for record in records}:
        next_types[note_type_id] = _transfer_type_record(type_records[note_type_id], target_types, target_lock)
    return format_lock(_merge_note_records(records, target_lock), next_types, target_lock)


def _merge_note_records(records: Sequence[NoteRecord], target_lock: Lock) -> list[NoteRecord]:
    """Return `records` and the other records of `target_lock`, ordered by file."""
    remaining_records = {record.guid: record for record in target_lock.notes}
    merged_records = []
    for record in records:
        previous = remaining_records.pop(record.guid, None)
        merged_records.append(_merge_previous_record(record, previous) if previous else record)
    replaced_files = {record.file for record in records}
    for record in remaining_records.values():
        merged_records.append(record._replace(removed=True) if record.file in replaced_files else record)
    sort_keys = {file: get_natural_sort_key(file) for file in {record.file for record in merged_records}}
    return sorted(merged_records, key=lambda record: sort_keys[record.file])


def _merge_previous_record(record: NoteRecord, previous: NoteRecord) -> NoteRecord:
    modified_time = previous.modified_time
    if not has_same_cards(record, previous):
        modified_time = max(record.modified_time, modified_time + 1)
    return record._replace(note_id=previous.note_id, modified_time=modified_time)


def _transfer_type_record(
    record: NoteTypeRecord, target_types: Mapping[str, NoteType], target_lock: Lock
) -> NoteTypeRecord:
    """Return the record that a build of the target project computes for the id, name and time of `record`."""
    if record.type_key not in target_types:
        return record
    note_type = target_types[record.type_key]._replace(
        id=record.note_type_id, name=record.name, modified_time=record.modified_time
    )
    versioner = NoteTypeVersioner(target_lock.types, record.modified_time)
    return versioner.records[versioner.choose_type_id(note_type, deck="")]
