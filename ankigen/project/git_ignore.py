"""Finds the files of a source directory that git ignores."""

import os
from collections.abc import Sequence
from pathlib import Path

from ankigen.system import git
from ankigen.system.files import find_ancestor_containing

_LIST_IGNORED_ARGUMENTS = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def find_ignored_files(source_directory: Path, paths: Sequence[Path]) -> set[Path]:
    """Return those of `paths` that git ignores. Rules that cover `source_directory` itself do not apply.

    Raises `git.GitError`.
    """
    if not paths:
        return set()
    ignored_paths: set[Path] = set()
    for repository in _find_nested_repositories(source_directory, paths):
        ignored_paths |= _list_ignored_paths(repository, ".")
    if enclosing_repository := find_ancestor_containing(source_directory, ".git"):
        # git rejects a pathspec below an ignored directory, so this one has a single component.
        pathspec = next(iter(source_directory.relative_to(enclosing_repository).parts), ".")
        enclosing_ignored_paths = _list_ignored_paths(enclosing_repository, pathspec)
        if not _is_covered(source_directory, enclosing_ignored_paths):
            ignored_paths |= enclosing_ignored_paths
    return {path for path in paths if ignored_paths and _is_covered(path, ignored_paths)}


def _find_nested_repositories(source_directory: Path, paths: Sequence[Path]) -> set[Path]:
    """Return the repositories below `source_directory` that contain any of `paths`."""
    repositories = set()
    for directory in {path.parent for path in paths}:
        repository = find_ancestor_containing(directory, ".git")
        while repository and source_directory in repository.parents:
            repositories.add(repository)
            repository = find_ancestor_containing(repository.parent, ".git")
    return repositories


def _list_ignored_paths(repository: Path, pathspec: str) -> set[Path]:
    output = git.run_checked(repository, *_LIST_IGNORED_ARGUMENTS, "--", pathspec)
    return {repository / os.fsdecode(name) for name in output.split(b"\0") if name}


def _is_covered(path: Path, ignored_paths: set[Path]) -> bool:
    return path in ignored_paths or not ignored_paths.isdisjoint(path.parents)
