"""Merges into the lock the records of notes that learners may have although the lock does not list them.

`git revert` restores an old lock with the old text, and so loses the later modification time that Anki needs to accept
that text again. A subdirectory or an ancestor directory that was once built separately also has its own lock.
"""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from ankigen.diagnostics import Diagnostic, InputError, make_notice
from ankigen.identity.merge import merge_locks
from ankigen.lockfile import LOCK_FILE_NAME, Lock, parse_lock, read_lock
from ankigen.project.discovery import Project
from ankigen.system import git
from ankigen.system.files import find_ancestor_containing, get_display_path, normalize_file_name

_NOTE_LINE_PREFIX = b'{"guid"'


def merge_lock_history(lock: Lock, project: Project, files: Iterable[str], diagnostics: list[Diagnostic]) -> Lock:
    """Return `lock` merged with the other locks that list `files`. Appends warnings to `diagnostics`."""
    lock = _merge_ancestor_locks(lock, project, diagnostics)
    lock = _merge_subdirectory_locks(lock, project, files)
    return _merge_released_lock(lock, project, diagnostics)


def _merge_ancestor_locks(lock: Lock, project: Project, diagnostics: list[Diagnostic]) -> Lock:
    """Merge the records that locks above `project.root` have for its files, as after adding an `ankigen.toml`."""
    for ancestor in _list_ancestors_in_repository(project.root):
        path = get_display_path(ancestor / LOCK_FILE_NAME)
        if not os.path.isfile(path):
            continue
        try:
            ancestor_lock = read_lock(path)
        except InputError:
            if lock.text:
                continue  # a project that has its own lock does not depend on this one
            raise
        prefix = normalize_file_name(project.root.relative_to(ancestor).as_posix()) + "/"
        extracted_lock = _extract_subdirectory(ancestor_lock, prefix)
        if not extracted_lock.notes or _are_unrelated(lock, extracted_lock):
            continue
        if not lock.notes:
            message = (
                f"recovered the identity of the notes in {prefix} from this lock; "
                f"they now have their own {LOCK_FILE_NAME}"
            )
            diagnostics.append(make_notice(path, 0, "recovered-lock", message))
        lock = merge_locks(lock, _drop_excluded_records(extracted_lock, project), mark_removed=False)
    return lock


def _list_ancestors_in_repository(directory: Path) -> list[Path]:
    """Return the ancestors of `directory`, nearest first, up to the root of its git repository if it has one."""
    repository = find_ancestor_containing(directory, ".git")
    return [ancestor for ancestor in directory.parents if repository is None or ancestor.is_relative_to(repository)]


def _extract_subdirectory(lock: Lock, prefix: str) -> Lock:
    """Return the records of `lock` whose paths start with `prefix`, without that prefix, and their note types."""
    records = [
        record._replace(file=record.file.removeprefix(prefix))
        for record in lock.notes
        if record.file.startswith(prefix)
    ]
    type_records = {record.note_type_id: lock.types[record.note_type_id] for record in records}
    return Lock(notes=records, types=type_records)


def _are_unrelated(lock: Lock, other_lock: Lock) -> bool:
    """Return whether `lock` has notes but no GUID of `other_lock`: they are two decks that were released separately."""
    guids = {record.guid for record in lock.notes}
    return bool(guids) and guids.isdisjoint(record.guid for record in other_lock.notes)


def _merge_subdirectory_locks(lock: Lock, project: Project, files: Iterable[str]) -> Lock:
    """Merge the lock of each directory below `project.root` that contains any of `files`."""
    local_files = [
        file for file in files if not file.startswith("../")
    ]  # an included file has a record in each project
    directories = {str(directory) for file in local_files for directory in PurePosixPath(file).parents}
    for directory in sorted(directories - {"."}):
        path = project.root / directory / LOCK_FILE_NAME
        if not path.is_file():
            continue
        nested_lock = read_lock(get_display_path(path))
        records = [record._replace(file=f"{directory}/{record.file}") for record in nested_lock.notes]
        lock = merge_locks(
            lock, _drop_excluded_records(nested_lock._replace(notes=records), project), mark_removed=False
        )
    return lock


def _merge_released_lock(lock: Lock, project: Project, diagnostics: list[Diagnostic]) -> Lock:
    """Merge the project's lock as it was at the last git tag."""
    if not lock.text:
        return lock
    try:
        released_content = git.read_file_at_last_tag(project.root / LOCK_FILE_NAME)
    except git.GitError as error:
        consequence = "text that was reverted since the last tag may not reach learners"
        diagnostics.append(git.make_failure_warning(project.lock_path, error, consequence))
        return lock
    if not released_content:
        return lock
    try:
        released_lock = parse_lock(_drop_unchanged_note_lines(released_content, lock), LOCK_FILE_NAME)
        return merge_locks(lock, _drop_excluded_records(released_lock, project), mark_removed=True)
    except InputError:
        return lock  # nothing was released from a corrupt lock


def _drop_unchanged_note_lines(content: bytes, lock: Lock) -> bytes:
    """Return the lock file `content` without the note records that `lock` has verbatim, which need no parsing."""
    current_lines = set(lock.text.split(b"\n"))
    return b"\n".join(
        line for line in content.splitlines() if line not in current_lines or not line.startswith(_NOTE_LINE_PREFIX)
    )


def _drop_excluded_records(lock: Lock, project: Project) -> Lock:
    """Return `lock` without the records of excluded files, so that deleted private text does not return from it."""
    excluded_files = set(filter(project.is_excluded, {record.file for record in lock.notes}))
    return lock._replace(notes=[record for record in lock.notes if record.file not in excluded_files])
