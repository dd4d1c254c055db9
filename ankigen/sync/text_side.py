"""Derives the text side of a sync from a build plan."""

from collections import Counter
from functools import cache

from ankigen.diagnostics import InputError, has_errors
from ankigen.lockfile import is_within_path
from ankigen.pipeline import BuildPlan
from ankigen.project.loader import load_project
from ankigen.sync.base import BaseNote
from ankigen.sync.inputs import PACKAGE_PREFIX, RemovedNote, TextNote, TextSide


def is_package_source(plan: BuildPlan) -> bool:
    return all(file.format == "apkg" for file in plan.loaded_project.files)


def build_text_side(plan: BuildPlan, base_notes: dict[str, BaseNote]) -> TextSide:
    is_package = is_package_source(plan)
    prefix = PACKAGE_PREFIX if is_package else ""
    notes = {
        note.guid: TextNote(
            note=note, file=prefix + rendered.file, path=rendered.note.path, line=rendered.note.line, position=position
        )
        for position, (note, rendered) in enumerate(zip(plan.anki_notes, plan.rendered_notes, strict=True))
    }
    if is_package:
        release_files = _find_release_files(notes, base_notes)
        removed_notes = _find_removed_package_notes(release_files, notes, base_notes)
    else:
        release_files = set()
        removed_notes = _find_removed_text_notes(plan, notes, base_notes)
    return TextSide(
        notes=notes,
        removed_notes=removed_notes,
        release_files=release_files,
        previous_records={record.guid: record for record in plan.previous_lock.notes},
        types={note.type.id: note.type for note in plan.anki_notes},
        previous_types=plan.previous_lock.types,
        project_decks=_get_project_decks(plan),
    )


def _get_project_decks(plan: BuildPlan) -> set[str]:
    """Return the parent deck of the files' subdecks, if the source is the whole project."""
    loaded_project = plan.loaded_project
    project = loaded_project.project
    if project.source != project.root:
        return set()
    if project.config.settings.deck:
        return {project.config.settings.deck}
    return {loaded_project.root_deck} if any(file.implicit_deck for file in loaded_project.files) else set()


def _find_removed_text_notes(
    plan: BuildPlan, notes: dict[str, TextNote], base_notes: dict[str, BaseNote]
) -> dict[str, RemovedNote]:
    """Return the removed records of the lock, and the synced notes that it lacks, as on another git branch."""
    candidates = {
        guid: RemovedNote(note_id=base_notes[guid].note_id, file=base_notes[guid].file)
        for guid in sorted(base_notes.keys() - notes.keys())
        if not base_notes[guid].file.startswith(PACKAGE_PREFIX)
    }
    for record in plan.next_records:
        if record.removed:
            candidates[record.guid] = RemovedNote(note_id=record.note_id, file=record.file, is_in_lock=True)
        elif candidates:
            candidates.pop(record.guid, None)
    is_in_source = cache(lambda file: _is_file_in_source(file, plan))
    return {guid: note for guid, note in candidates.items() if is_in_source(note.file)}


def _is_file_in_source(file: str, plan: BuildPlan) -> bool:
    """Return whether `file` is within the source, and was read, emptied or deleted, as opposed to skipped."""
    project = plan.loaded_project.project
    if not is_within_path(file, project.get_relative_path(project.source)):
        return False
    path = project.root / file
    if any(source_file.relative_path == file for source_file in plan.loaded_project.files):
        return True
    if not path.exists():
        return not path.is_symlink()
    try:
        loaded_file = load_project(project._replace(source=path, base=None))
    except InputError:
        return False
    return not loaded_file.files and not has_errors(
        diagnostic for diagnostic in loaded_file.diagnostics if diagnostic.code != "no-cards"
    )


def _find_release_files(notes: dict[str, TextNote], base_notes: dict[str, BaseNote]) -> set[str]:
    """Return the files of the synced releases of the deck of `notes`. File names vary, so shared notes decide."""
    note_counts = Counter(note.file for note in base_notes.values() if note.status == "live")
    shared_counts = Counter(note.file for guid, note in base_notes.items() if guid in notes)
    own_files = {note.file for note in notes.values()}
    return {
        file
        for file, shared_count in shared_counts.items()
        if file.startswith(PACKAGE_PREFIX) and (file in own_files or 2 * shared_count >= note_counts[file])
    }


def _find_removed_package_notes(
    release_files: set[str], notes: dict[str, TextNote], base_notes: dict[str, BaseNote]
) -> dict[str, RemovedNote]:
    own_file = min(note.file for note in notes.values())
    return {
        guid: RemovedNote(note_id=note.note_id, file=own_file)
        for guid, note in base_notes.items()
        if guid not in notes and note.file in release_files
    }
