"""Loads the two releases that release notes compare."""

import os
from collections.abc import Mapping, Sequence, Set
from pathlib import Path

from ankigen.diagnostics import InputError, make_error
from ankigen.lockfile import LOCK_FILE_NAME, Lock, NoteRecord, NoteTypeRecord, is_within_path, parse_lock
from ankigen.pipeline import BuildPlan
from ankigen.project.discovery import Project
from ankigen.project.record_annotations import list_part_names
from ankigen.record import Record
from ankigen.release_notes.git_history import list_changed_files, load_lock_at_revision
from ankigen.release_notes.package_records import make_note_record, make_type_records
from ankigen.system.files import read_bytes

_PACKAGE_SUFFIXES = (".apkg", ".colpkg")
_ZIP_SIGNATURE = b"PK"
_LOCK_HEADER_BYTES = 1000  # a lock states its own file name within this prefix


class ReleaseState(Record, frozen=True):
    """A deck at one release."""

    notes: Sequence[NoteRecord]  # including removed notes
    types: Mapping[int, NoteTypeRecord]


class ReleaseComparison(Record, frozen=True):
    old: ReleaseState
    new: ReleaseState
    fields_by_guid: Mapping[str, Sequence[str]]  # the input of each content hash in `new`
    first_fields: Mapping[str, str]  # as Anki stores them, by GUID
    changed_files: Set[str] = frozenset()  # the names of files that are known to have another content than in `old`
    excluded_guids: Set[str] = frozenset()  # the notes of `old` whose text may be private, and is not quoted


def load_comparison(release_name: str, plan: BuildPlan) -> ReleaseComparison:
    """Return the comparison of `plan` with `release_name`: a git revision, or the path of a lock or a package."""
    if not os.path.isfile(release_name):
        project_guids = {record.guid for record in plan.next_records}
        root_directory = plan.loaded_project.project.root
        lock = load_lock_at_revision(release_name, root_directory, project_guids)
        changed_files = list_changed_files(release_name, root_directory, _list_media_paths(plan))
        return _compare_with_lock(lock, plan)._replace(changed_files={path.name for path in changed_files})
    if release_name.lower().endswith(_PACKAGE_SUFFIXES):
        return _compare_with_package(Path(release_name), plan)
    return _compare_with_lock(_read_lock_file(release_name), plan)


def _read_lock_file(path: str) -> Lock:
    data = read_bytes(Path(path))
    if LOCK_FILE_NAME.encode() not in data[:_LOCK_HEADER_BYTES] or data.startswith(_ZIP_SIGNATURE):
        message = f"--since: expected an {LOCK_FILE_NAME}, or a package with the suffix .apkg or .colpkg"
        raise InputError(make_error(path, 0, "bad-since", message))
    return parse_lock(data, path)


def _compare_with_lock(lock: Lock, plan: BuildPlan) -> ReleaseComparison:
    rendered_notes = {note.guid: rendered for note, rendered in zip(plan.anki_notes, plan.rendered_notes, strict=True)}
    note_types = plan.loaded_project.note_types
    new_records = []
    for record in plan.next_records:
        if rendered := rendered_notes.get(record.guid):
            new_records.append(record._replace(field_names=list_part_names(rendered.note, note_types[record.type_key])))
        else:
            new_records.append(record)
    return ReleaseComparison(
        old=ReleaseState(notes=lock.notes, types=lock.types),
        new=ReleaseState(notes=new_records, types=plan.type_records),
        fields_by_guid={guid: rendered.fields for guid, rendered in rendered_notes.items()},
        first_fields=_get_first_fields(plan),
    )


def _get_first_fields(plan: BuildPlan) -> dict[str, str]:
    return {note.guid: note.fields[0] for note in plan.anki_notes}


def _list_media_paths(plan: BuildPlan) -> list[Path]:
    return list(plan.loaded_project.media_finder.get_paths_by_name().values())


def _compare_with_package(path: Path, plan: BuildPlan) -> ReleaseComparison:
    """Describe both releases by their Anki fields, since a package holds no source text."""
    from ankigen.anki.apkg_reader.package import read_package

    package = read_package(path)
    built_notes = {note.guid: note for note in plan.anki_notes}
    new_records = []
    for record in plan.next_records:
        if record.guid in built_notes:
            package_record = make_note_record(built_notes[record.guid])
            new_records.append(
                package_record._replace(
                    file=record.file, empty_cards=record.empty_cards, doubt=record.doubt, adopted=record.adopted
                )
            )
        else:
            new_records.append(record)
    built_types = {note.type.id: note.type for note in plan.anki_notes}
    old_records = [make_note_record(note) for note in package.notes]
    return ReleaseComparison(
        old=ReleaseState(notes=old_records, types=make_type_records(package.types)),
        new=ReleaseState(notes=new_records, types=plan.type_records | make_type_records(built_types)),
        fields_by_guid={guid: note.fields for guid, note in built_notes.items()},
        first_fields=_get_first_fields(plan),
    )


def restrict_to_source(comparison: ReleaseComparison, plan: BuildPlan) -> ReleaseComparison:
    """Return `comparison` without the notes of files outside the source of `plan`, and of unrelated decks."""
    project = plan.loaded_project.project
    source_path = project.get_relative_path(project.source)
    built_guids = {record.guid for record in plan.built_records}
    is_in_source = {
        record.guid: record.guid in built_guids or is_within_path(record.file, source_path)
        for record in comparison.new.notes
    }
    new_records = [record for record in comparison.new.notes if is_in_source[record.guid]]
    decks = {record.deck for record in new_records}
    note_type_ids = {record.note_type_id for record in new_records}
    is_entire_project = all(is_in_source.values()) and project.source in (project.root, project.base)

    def belongs_to_source(record: NoteRecord) -> bool:
        if record.guid in is_in_source:
            return is_in_source[record.guid]
        # The current lock has no such note: either a lock was lost, or the note is from another project.
        has_known_type = record.note_type_id in note_type_ids
        is_from_package = not record.file
        if record.deck in decks and (has_known_type or is_from_package):
            return True
        return is_entire_project and has_known_type

    old_records = [record for record in comparison.old.notes if belongs_to_source(record)]
    return comparison._replace(
        old=comparison.old._replace(notes=old_records),
        new=comparison.new._replace(notes=new_records),
        excluded_guids=_find_excluded_guids(old_records, new_records, project),
    )


def _find_excluded_guids(
    old_records: Sequence[NoteRecord], new_records: Sequence[NoteRecord], project: Project
) -> set[str]:
    """Return the GUIDs of the `old_records` whose file `project` excludes, or may exclude."""
    if not project.config.exclude:
        return set()
    files_by_guid = {record.guid: record.file for record in (*old_records, *new_records)}
    # The file is empty for a note of a package whose line was deleted from the lock.
    excluded_files = {file for file in set(files_by_guid.values()) if not file or project.is_excluded(file)}
    return {record.guid for record in old_records if files_by_guid[record.guid] in excluded_files}
