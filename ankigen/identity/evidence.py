"""Updates the lock from the previous package, if that package is a build of this deck."""

from collections.abc import Mapping, Sequence

from ankigen.anki.previous_package import PreviousPackage
from ankigen.diagnostics import make_notice
from ankigen.identity.package_times import advance_record, advance_type_records
from ankigen.identity.resolve import PairedLock
from ankigen.lockfile import LOCK_FILE_NAME
from ankigen.model import NoteType, RenderedNote


def apply_package_evidence(
    paired_lock: PairedLock, package: PreviousPackage, notes: Sequence[RenderedNote], note_types: Mapping[str, NoteType]
) -> PairedLock:
    """Return `paired_lock` with the later times of `package`, and with the records that only `package` has."""
    shares_note_ids = any(
        record.guid in package.notes and package.notes[record.guid].note_id == record.note_id
        for record in paired_lock.lock.notes
    )
    if shares_note_ids:
        paired_lock = _advance_times(paired_lock, package, notes, note_types)
    if len(paired_lock.paired) < len(notes):
        paired_lock = _add_recovered_records(paired_lock, package, notes, note_types, shares_note_ids)
    return paired_lock


def _advance_times(
    paired_lock: PairedLock, package: PreviousPackage, notes: Sequence[RenderedNote], note_types: Mapping[str, NoteType]
) -> PairedLock:
    notes_by_guid = {record.guid: notes[index] for index, record in paired_lock.paired.items()}
    records = {}
    for record in paired_lock.lock.notes:
        previous = package.notes.get(record.guid)
        records[record.guid] = advance_record(record, previous, notes_by_guid.get(record.guid)) if previous else record
    type_records = advance_type_records(paired_lock.lock.types, package, note_types)
    return paired_lock._replace(
        lock=paired_lock.lock._replace(notes=list(records.values()), types=type_records),
        paired={index: records[record.guid] for index, record in paired_lock.paired.items()},
    )


def _add_recovered_records(
    paired_lock: PairedLock,
    package: PreviousPackage,
    notes: Sequence[RenderedNote],
    note_types: Mapping[str, NoteType],
    shares_note_ids: bool,
) -> PairedLock:
    if package.notes.keys() <= {record.guid for record in paired_lock.lock.notes}:
        return paired_lock
    from ankigen.identity.recovery import recover_records

    recovery = recover_records(package, notes, paired_lock.paired, note_types, paired_lock.lock, shares_note_ids)
    records = recovery.records
    if not records:
        return paired_lock
    count_text = "1 note" if len(records) == 1 else f"{len(records):,} notes"
    message = f"recovered the identity of {count_text} from this earlier build; keep {LOCK_FILE_NAME} with the source"
    diagnostics = [*paired_lock.diagnostics, make_notice(package.path, 0, "recovered-lock", message)]
    lock = paired_lock.lock._replace(
        notes=[*paired_lock.lock.notes, *records.values()], types={**paired_lock.lock.types, **recovery.type_records}
    )
    return paired_lock._replace(lock=lock, paired={**paired_lock.paired, **records}, diagnostics=diagnostics)
