"""Selects the lock records that a build may match and change. The other records belong to files outside its source."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from ankigen.anki.deck_hierarchy import get_root_deck
from ankigen.lockfile import NoteRecord, is_within_path
from ankigen.model import RenderedNote
from ankigen.record import Record

_MAX_RECORDS_PER_TEXT = 50  # keeps the time linear where many records have one text
_MIN_SHARED_NOTES = 3  # for a rename into a file that consists mostly of other notes


class Scope(Record, frozen=True):
    records: list[NoteRecord]
    renamed_files: dict[str, str]  # old path -> new path


class _SharedNote(Record, frozen=True):
    """A note of this build, and a record with the same content whose file is outside the source."""

    note: RenderedNote
    record: NoteRecord


def select_scope(
    records: Sequence[NoteRecord],
    notes: Sequence[RenderedNote],
    source_path: str,
    file_exists: Callable[[str], bool],
    read_questions: Callable[[str], Collection[str] | None],
) -> Scope:
    """Return the records at or below `source_path`, plus those whose file was renamed or whose note moved there.

    All paths are relative to the project root. `read_questions` returns the current questions of a file, or None if
    the file has an error.
    """
    outside_files = {file for file in {record.file for record in records} if not is_within_path(file, source_path)}
    if not outside_files:
        return Scope(records=list(records), renamed_files={})
    note_counts = Counter(note.file for note in notes)
    record_counts = Counter(record.file for record in records if not record.removed)
    renamed_files: dict[str, str] = {}
    moved_guids: set[str] = set()
    groups = _group_shared_notes(records, notes, outside_files)
    for (file, old_file), shared_notes in sorted(groups.items(), key=lambda group: -len(group[1])):
        old_file_exists = file_exists(old_file)
        moved_records = _select_records_in_same_root_deck(shared_notes)
        if moved_records and old_file_exists:
            moved_records = _select_deleted_records(moved_records, read_questions(old_file))
        # A file that still exists counts as renamed only if it was copied: it lost no note, and the deck is the same.
        is_replaced = not old_file_exists or (not moved_records and _has_same_deck(shared_notes))
        shares_most_notes = _shares_most_notes(len(shared_notes), note_counts[file], record_counts[old_file])
        if is_replaced and shares_most_notes and file not in renamed_files.values():
            renamed_files.setdefault(old_file, file)
        else:
            moved_guids.update(record.guid for record in moved_records)
    excluded_files = outside_files - renamed_files.keys()
    return Scope(
        records=[record for record in records if record.file not in excluded_files or record.guid in moved_guids],
        renamed_files=renamed_files,
    )


def _group_shared_notes(
    records: Sequence[NoteRecord], notes: Sequence[RenderedNote], outside_files: set[str]
) -> dict[tuple[str, str], list[_SharedNote]]:
    """Return the notes that are new to the source and equal a record in `outside_files`, by new and old file."""
    source_questions = {
        record.question for record in records if record.file not in outside_files and not record.removed
    }
    records_by_text: dict[tuple[str, str], list[NoteRecord]] = {}
    records_by_hash: dict[str, list[NoteRecord]] = {}  # a converted note has different text and the same hash
    for record in records:
        if record.file in outside_files:
            records_by_text.setdefault((record.question, record.answer), []).append(record)
            records_by_hash.setdefault(record.content_hash, []).append(record)
    groups: dict[tuple[str, str], list[_SharedNote]] = {}
    for note in notes:
        if note.question in source_questions:
            continue
        equal_records = records_by_text.get((note.question, note.answer)) or records_by_hash.get(note.content_hash, [])
        records_by_file = {record.file: record for record in equal_records[:_MAX_RECORDS_PER_TEXT]}
        for old_file, record in records_by_file.items():
            groups.setdefault((note.file, old_file), []).append(_SharedNote(note=note, record=record))
    return groups


def _select_records_in_same_root_deck(shared_notes: Sequence[_SharedNote]) -> list[NoteRecord]:
    return [
        shared.record
        for shared in shared_notes
        if get_root_deck(shared.note.note.deck) == get_root_deck(shared.record.deck)
    ]


def _select_deleted_records(
    records: Sequence[NoteRecord], current_questions: Collection[str] | None
) -> list[NoteRecord]:
    if current_questions is None:
        return []
    return [record for record in records if record.question not in current_questions]


def _has_same_deck(shared_notes: Sequence[_SharedNote]) -> bool:
    """Return whether most of `shared_notes` are in the deck of their record."""
    same_deck_count = sum(shared.note.note.deck == shared.record.deck for shared in shared_notes)
    return 2 * same_deck_count > len(shared_notes)


def _shares_most_notes(shared_count: int, new_file_count: int, old_file_count: int) -> bool:
    if 2 * shared_count > new_file_count:
        return True
    return 2 * shared_count > old_file_count and shared_count >= _MIN_SHARED_NOTES
