"""Reads the locks of previous releases from git."""

import os
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path

from ankigen.diagnostics import InputError, make_error
from ankigen.lockfile import LOCK_FILE_NAME, Lock, NoteRecord, NoteTypeRecord, parse_lock
from ankigen.system import git
from ankigen.system.files import find_ancestor_containing

DeckHistory = Mapping[str, Set[str]]  # by GUID: the decks that the note was in at any tag

_NOTE_LINE_PREFIX = b'{"guid"'


def load_lock_at_revision(revision: str, root_directory: Path, project_guids: Set[str]) -> Lock:
    """Return the lock of the project in `root_directory` at `revision`; it is empty if the project had none."""
    object_id = _resolve_revision(revision, root_directory)
    paths = _list_tree(object_id, root_directory) if object_id else None
    if paths is None:
        raise _make_revision_error(revision, root_directory)
    data = git.read_file_at_revision(object_id, root_directory / LOCK_FILE_NAME)
    if data is not None:
        return parse_lock(data, f"{revision}:{LOCK_FILE_NAME}")
    # The project may have been in another directory at that revision. A lock that is still there is another project's.
    repository = find_ancestor_containing(root_directory, ".git") or root_directory
    lock_paths = [
        path
        for path in paths
        if path.rpartition("/")[2] == LOCK_FILE_NAME and not _is_other_project_lock(repository / path, root_directory)
    ]
    return _merge_related_locks(object_id, lock_paths, root_directory, project_guids)


def _is_other_project_lock(lock_path: Path, root_directory: Path) -> bool:
    is_nested = lock_path.is_relative_to(root_directory) or root_directory.is_relative_to(lock_path.parent / "source")
    return not is_nested and os.path.isfile(lock_path)


def _resolve_revision(revision: str, directory: Path) -> str:
    """Return the id of the single object that `revision` names, or an empty string."""
    if not revision:
        return ""
    output = git.run_command(directory, "rev-parse", "--verify", "--end-of-options", revision) or b""
    object_id = output.decode().strip()
    return object_id if object_id.isalnum() else ""


def _list_tree(object_id: str, directory: Path) -> list[str] | None:
    """Return the paths of all files at `object_id`, or None if it names no commit or tree."""
    output = git.run_command(directory, "ls-tree", "-r", "-z", "--name-only", "--full-tree", object_id)
    return None if output is None else [os.fsdecode(path) for path in output.split(b"\0")]


def _make_revision_error(revision: str, directory: Path) -> InputError:
    if git.run_command(directory, "rev-parse", "--git-dir") is None:
        message = "no such file, and the source is not in a git repository; pass a lock or an .apkg to --since"
    else:
        message = "no such file or git revision; see `git tag`, and in a shallow clone, fetch the revision first"
    return InputError(make_error(revision or "--since", 0, "bad-since", message))


def _merge_related_locks(object_id: str, lock_paths: list[str], directory: Path, project_guids: Set[str]) -> Lock:
    """Return the union of the locks at `lock_paths` that contain any of `project_guids`."""
    note_records: dict[str, NoteRecord] = {}
    type_records: dict[int, NoteTypeRecord] = {}
    for path in lock_paths:
        data = git.run_command(directory, "cat-file", "blob", f"{object_id}:{path}") or b""
        with suppress(InputError):
            lock = parse_lock(data, path)
            if any(record.guid in project_guids for record in lock.notes):
                note_records |= {record.guid: record for record in lock.notes}
                type_records |= lock.types
    return Lock(notes=list(note_records.values()), types=type_records)


def list_changed_files(revision: str, directory: Path, paths: Sequence[Path]) -> list[Path]:
    """Return those of `paths` that exist at `revision` with another content."""
    repository = find_ancestor_containing(directory, ".git")
    if not paths or repository is None:
        return []
    arguments = ("diff", "--name-only", "-z", "--no-renames", "--no-relative", "--diff-filter=M")
    output = git.run_command(repository, *arguments, _resolve_revision(revision, directory), "--") or b""
    changed_paths = {repository / os.fsdecode(name) for name in output.split(b"\0") if name}
    return [path for path in paths if path.resolve() in changed_paths]


def load_deck_history(root_directory: Path, current_lock: Lock) -> DeckHistory:
    """Return the decks of each note at the tags reachable from HEAD. `current_lock` records only the latest deck."""
    deck_history: dict[str, set[str]] = {}
    parsed_lines = set(current_lock.text.splitlines())
    tag_ids = git.run_command(root_directory, "for-each-ref", "--merged=HEAD", "--format=%(objectname)", "refs/tags")
    for tag_id in (tag_ids or b"").decode().split():
        lines = (git.read_file_at_revision(tag_id, root_directory / LOCK_FILE_NAME) or b"").splitlines()
        # Most note records are the same at every tag, so each distinct one is parsed once.
        new_lines = [line for line in lines if line not in parsed_lines or not line.startswith(_NOTE_LINE_PREFIX)]
        with suppress(InputError):  # nothing was released from a damaged lock
            for record in parse_lock(b"\n".join(new_lines), LOCK_FILE_NAME).notes:
                deck_history.setdefault(record.guid, set()).add(record.deck)
            parsed_lines.update(new_lines)
    return deck_history
