"""Compares the note records of two locks."""

from collections.abc import Iterable

from ankigen.lockfile import NoteRecord, has_same_cards
from ankigen.record import Record


class NoteChanges(Record, frozen=True):
    new: list[NoteRecord]
    changed: list[tuple[NoteRecord, NoteRecord]]  # the old and the new record
    moved: list[tuple[NoteRecord, NoteRecord]]  # likewise, for a note whose deck changed
    removed: list[NoteRecord]
    emptied: list[tuple[NoteRecord, list[int]]]  # the new record, and the numbers of the cards that became empty


def compare_records(old_records: Iterable[NoteRecord], new_records: Iterable[NoteRecord]) -> NoteChanges:
    """Return the changes from `old_records` to `new_records`. A record that is marked as removed counts as absent."""
    changes = NoteChanges(new=[], changed=[], moved=[], removed=[], emptied=[])
    unmatched_records = {record.guid: record for record in old_records if not record.removed}
    for record in new_records:
        if record.removed:
            continue
        old_record = unmatched_records.pop(record.guid, None)
        if old_record is None:
            changes.new.append(record)
        elif old_record is not record:
            _add_differences(changes, old_record, record)
    changes.removed.extend(unmatched_records.values())
    return changes


def _add_differences(changes: NoteChanges, old_record: NoteRecord, new_record: NoteRecord) -> None:
    if not has_same_cards(old_record, new_record):
        changes.changed.append((old_record, new_record))
    if old_record.deck != new_record.deck:
        changes.moved.append((old_record, new_record))
    if emptied_numbers := sorted(set(old_record.card_numbers) - set(new_record.card_numbers)):
        changes.emptied.append((new_record, emptied_numbers))
