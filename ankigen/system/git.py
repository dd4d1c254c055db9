"""Runs git commands. Outside a repository, each query returns None or False."""

import os
from contextlib import suppress
from pathlib import Path

from ankigen.diagnostics import Diagnostic, make_warning
from ankigen.system.files import find_ancestor_containing


class GitError(Exception):
    """git could not be started, or exited with an error. The message is one line that gives the cause."""


def is_in_repository(directory: Path) -> bool:
    return find_ancestor_containing(directory, ".git") is not None


def run_checked(directory: Path, *arguments: str) -> bytes:
    """Return the standard output of git. Raises `GitError`."""
    import subprocess

    try:
        process = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", *arguments],
            cwd=directory,
            capture_output=True,
            stdin=subprocess.DEVNULL,
        )
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror or error}") from None
    if process.returncode != 0:
        first_line = process.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"`git {arguments[0]}` failed: {first_line or f'exit status {process.returncode}'}")
    return process.stdout


def run_command(directory: Path, *arguments: str) -> bytes | None:
    """Return the standard output of git, or None if it fails or `directory` is not in a repository."""
    if is_in_repository(directory):
        with suppress(GitError):
            return run_checked(directory, *arguments)
    return None


def make_failure_warning(path: Path, error: GitError, consequence: str) -> Diagnostic:
    return make_warning(
        path, 0, "git-failed", f"{error}; {consequence}. Check that `git status` works in this directory"
    )


def is_tracked(path: Path) -> bool:
    """Return whether git tracks `path` or a file below it. Raises `GitError`."""
    directory = path if path.is_dir() else path.parent
    return is_in_repository(directory) and bool(run_checked(directory, "ls-files", "--", str(path)))


def read_file_at_revision(revision: str, path: Path) -> bytes | None:
    return run_command(path.parent, "cat-file", "blob", "--end-of-options", f"{revision}:./{path.name}")


def read_file_at_last_tag(path: Path) -> bytes | None:
    """Return the content of `path` at the newest tag that is reachable from HEAD. Raises `GitError`.

    Each command succeeds with empty output where there is no such tag or file, so that only a real failure raises.
    """
    directory = path.parent
    if not is_in_repository(directory):
        return None
    tags = run_checked(directory, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/tags").split()
    if not tags:
        return None
    tag = run_checked(directory, "describe", "--tags", "--abbrev=0", "--always").strip()
    if tag not in tags:
        return None
    revision = f"refs/tags/{os.fsdecode(tag)}"
    if not run_checked(directory, "ls-tree", revision, "--", path.name):
        return None
    return run_checked(directory, "cat-file", "blob", f"{revision}:./{path.name}")
