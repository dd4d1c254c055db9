"""Orders the records of the next lock so that adding or removing one note changes one line."""

from collections.abc import Sequence

from ankigen.identity.scope import Scope
from ankigen.lockfile import NoteRecord
from ankigen.record import Record
from ankigen.system.files import get_natural_sort_key


class _UnbuiltRecords(Record, frozen=True):
    """The records of the previous lock that this build has no note for."""

    leading_by_file: dict[str, list[NoteRecord]]  # those before the first built record of their file
    by_preceding_guid: dict[str, list[NoteRecord]]  # the others, by the GUID of the built record that they follow


def order_next_records(
    built_records: Sequence[NoteRecord], previous_records: Sequence[NoteRecord], scope: Scope
) -> list[NoteRecord]:
    """Return all records, grouped by file. A record that was not built stays after the record that it followed."""
    unbuilt = _group_unbuilt_records(built_records, previous_records, scope)
    records_by_file = unbuilt.leading_by_file
    for record in built_records:
        file_records = records_by_file.setdefault(record.file, [])
        file_records.append(record)
        if record.guid in unbuilt.by_preceding_guid:
            file_records += unbuilt.by_preceding_guid[record.guid]
    return [record for file in sorted(records_by_file, key=get_natural_sort_key) for record in records_by_file[file]]


def _group_unbuilt_records(
    built_records: Sequence[NoteRecord], previous_records: Sequence[NoteRecord], scope: Scope
) -> _UnbuiltRecords:
    """Group the records that were not built by their position, and mark those in `scope` as removed."""
    built_files_by_guid = {record.guid: record.file for record in built_records}
    unbuilt = _UnbuiltRecords(leading_by_file={}, by_preceding_guid={})
    if all(record.guid in built_files_by_guid for record in previous_records):
        return unbuilt
    scope_guids = {record.guid for record in scope.records}
    last_guids_by_file: dict[str, str] = {}
    for record in previous_records:
        file = scope.renamed_files.get(record.file, record.file)
        if record.guid in built_files_by_guid:
            if built_files_by_guid[record.guid] == file:
                last_guids_by_file[file] = record.guid
            continue
        if record.guid in scope_guids:
            record = _mark_removed(record, file)
        if file in last_guids_by_file:
            unbuilt.by_preceding_guid.setdefault(last_guids_by_file[file], []).append(record)
        else:
            unbuilt.leading_by_file.setdefault(file, []).append(record)
    return unbuilt


def _mark_removed(record: NoteRecord, file: str) -> NoteRecord:
    if record.removed and record.file == file:
        return record  # the same object, so that `format_lock` reuses its line
    return record._replace(removed=True, file=file)
