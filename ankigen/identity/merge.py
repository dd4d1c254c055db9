"""Merges the records of another lock into a lock."""

from ankigen.lockfile import Lock, NoteRecord, NoteTypeRecord, has_same_cards, merge_type_records


def merge_locks(lock: Lock, other_lock: Lock, mark_removed: bool) -> Lock:
    """Return `lock` with the newer records of `other_lock`. If `mark_removed`, mark the added note records as removed."""
    records = {record.guid: record for record in lock.notes}
    for other_record in other_lock.notes:
        record = records.get(other_record.guid)
        if record is None:
            records[other_record.guid] = other_record._replace(removed=True) if mark_removed else other_record
        elif _is_superseded(record, other_record):
            records[record.guid] = other_record._replace(file=record.file, removed=record.removed, doubt=record.doubt)
    return lock._replace(notes=list(records.values()), types=_merge_note_types(lock, other_lock))


def _is_superseded(record: NoteRecord, other_record: NoteRecord) -> bool:
    """Return whether `other_record` is newer than `record`, or has the same time and different cards."""
    if other_record.modified_time == record.modified_time:
        return not has_same_cards(record, other_record)
    return other_record.modified_time > record.modified_time


def _merge_note_types(lock: Lock, other_lock: Lock) -> dict[int, NoteTypeRecord]:
    records = dict(lock.types)
    for note_type_id, other_record in other_lock.types.items():
        record = records.get(note_type_id, other_record)
        if other_record.modified_time >= record.modified_time:
            records[note_type_id] = merge_type_records(record, other_record)
    return records
