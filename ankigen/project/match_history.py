"""The records that notes had before an automatic match, which `ankigen resolve --new` restores.

The lock has only a note's current text. The earlier text is in a file in the cache directory, or else in git.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ankigen.diagnostics import InputError
from ankigen.identity.resolve import AutomaticMatch
from ankigen.lockfile import Lock, NoteRecord, NoteTypeRecord, format_lock, parse_lock, read_lock
from ankigen.project.cache import get_cache_directory, write_to_cache_directory
from ankigen.project.discovery import Project
from ankigen.system import git

_DIGEST_BYTES = 16
_MAX_SEARCHED_COMMITS = 20


def save_automatic_matches(
    project: Project, matches: Sequence[AutomaticMatch], types: Mapping[int, NoteTypeRecord]
) -> None:
    """Add the old record of each of `matches` to the history of `project`. A failure is ignored, as for any cache."""
    if not matches:
        return
    records = [match.old_record for match in matches]
    history = _read_history(project)
    next_records = {record.guid: record for record in (*history.notes, *records)}
    text = format_lock(next_records.values(), {**history.types, **types}, history)
    with suppress(OSError):
        write_to_cache_directory(_get_history_path(project), text)


def find_replaced_records(project: Project, records: Sequence[NoteRecord]) -> dict[str, NoteRecord]:
    """Return, by GUID, the latest known version of each of `records` that has another question."""
    pending_questions = {record.guid: record.question for record in records}
    replaced_records = {}
    locks = _iter_earlier_locks(project)
    while pending_questions and (lock := next(locks, None)) is not None:
        for record in lock.notes:
            if pending_questions.get(record.guid, record.question) != record.question:
                replaced_records[record.guid] = record
                del pending_questions[record.guid]
    return replaced_records


def _iter_earlier_locks(project: Project) -> Iterator[Lock]:
    yield _read_history(project)
    lock_path = project.lock_path
    commits = git.run_command(project.root, "rev-list", f"-{_MAX_SEARCHED_COMMITS}", "HEAD", "--", lock_path.name)
    for commit in (commits or b"").decode().split():
        with suppress(InputError):  # the lock may be absent or damaged in that commit
            yield parse_lock(git.read_file_at_revision(commit, lock_path) or b"", lock_path)


def _read_history(project: Project) -> Lock:
    try:
        return read_lock(_get_history_path(project))
    except InputError:
        return Lock()


def _get_history_path(project: Project) -> Path:
    digest = hashlib.blake2b(os.fsencode(project.root), digest_size=_DIGEST_BYTES).hexdigest()
    return get_cache_directory() / f"{digest}.matches"
