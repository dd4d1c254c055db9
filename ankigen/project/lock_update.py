"""Writes the next `ankigen.lock`, or under `--locked` checks that it would not change."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from ankigen.diagnostics import Diagnostic, InputError, make_error
from ankigen.lockfile import Lock, is_lock_current
from ankigen.project.discovery import Project
from ankigen.system import git
from ankigen.system.atomic import AtomicFile, wrap_write_errors


def commit_next_lock(project: Project, previous_lock: Lock, next_lock_text: bytes) -> None:
    """Replace the lock of `project` atomically, unless `next_lock_text` equals the text of `previous_lock`.

    The caller must hold `lock_directory(project.root)` from before it reads `previous_lock` until this returns;
    otherwise the records of a concurrent command are lost. Raise `InputError` if the file cannot be written.
    """
    with stage_next_lock(project, previous_lock.text, next_lock_text) as commit_lock:
        commit_lock()


@contextmanager
def stage_next_lock(project: Project, previous_text: bytes, next_lock_text: bytes) -> Iterator[Callable[[], None]]:
    """Write the next lock to a temporary file, and yield the function that completes `commit_next_lock`."""
    with ExitStack() as stack:
        lock_file = None
        if next_lock_text != previous_text:
            with wrap_write_errors(project.lock_path):
                lock_file = stack.enter_context(AtomicFile(project.lock_path, str(project.root)))
                lock_file.file.write(next_lock_text)
                lock_file.flush_and_close()

        def commit_lock() -> None:
            if lock_file:
                with wrap_write_errors(project.lock_path):
                    lock_file.commit()

        yield commit_lock


def check_lock_is_current(project: Project, previous_lock: Lock, next_lock_text: bytes) -> None:
    """Raise `InputError` if `next_lock_text` differs from `previous_lock` by more than the lock format."""
    if is_lock_current(previous_lock, next_lock_text):
        return
    state = "is out of date" if previous_lock.text else "does not exist yet"
    message = f"the lock {state}; run `ankigen build` and commit it, or pass --no-locked in the job that commits it"
    raise InputError(make_error(project.lock_path, 0, "stale-lock", message))


def is_locked_by_default(project: Project, diagnostics: list[Diagnostic]) -> bool:
    """Return whether this is a CI job whose source git tracks. Appends a warning to `diagnostics` if git fails.

    Such a job discards the lock that it writes, which loses the identities of new notes.
    """
    if os.environ.get("CI", "").lower() in ("", "0", "false"):
        return False
    try:
        return git.is_tracked(project.source)
    except git.GitError as error:
        consequence = "--locked is not the default in this CI job"
        diagnostics.append(git.make_failure_warning(project.lock_path, error, consequence))
        return False
