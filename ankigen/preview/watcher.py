"""The directories whose files affect the cards, and their file system events."""

import os
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from pathlib import Path

from watchfiles import Change, watch

from ankigen.anki.asset_references import ASSET_SUFFIXES
from ankigen.project.discovery import Project
from ankigen.readers.registry import SOURCE_SUFFIXES
from ankigen.system.files import get_suffix

_WATCHED_SUFFIXES = {*SOURCE_SUFFIXES, *ASSET_SUFFIXES, ".html", ".j2", ".lock", ".tex", ".toml"}
_QUIET_PERIOD_MS = 10  # a save is complete after this long without a change
_MAX_DEBOUNCE_MS = 200  # or after this long in total
_IDLE_TIMEOUT_MS = 100


class WatchEvent(Enum):
    CHANGED = auto()
    IDLE = auto()


def list_watched_directories(project: Project, media_paths: Iterable[str]) -> frozenset[Path]:
    """Return the directories to watch. No watch is recursive: a single source file may be in the home directory."""
    directories = {project.root, project.base or project.root, project.source.parent}
    directories.update(map(Path, {os.path.dirname(path) for path in media_paths}))
    directories.update(Path(directory) for directory, _, _ in os.walk(project.root / "templates"))
    source_paths = [project.source]
    for directory, subdirectory_names, file_names in os.walk(project.source):
        subdirectory_names[:] = [name for name in subdirectory_names if project.may_hold_cards(Path(directory, name))]
        directories.add(Path(directory))
        source_paths += [Path(directory, name) for name in file_names if get_suffix(name) in SOURCE_SUFFIXES]
    directories.update(Path(os.path.realpath(path)).parent for path in source_paths if os.path.islink(path))
    return frozenset(map(_find_existing_directory, directories))


def iter_watch_events(project: Project, directories: frozenset[Path]) -> Iterator[WatchEvent]:
    """Yield CHANGED after each save in `directories`, and IDLE periodically while there is none.

    The first event is CHANGED, since a file may have changed before the watch started. The iterator ends when one
    of `directories` is removed or replaced, which invalidates its watch.
    """
    try:
        batches = _start_watch(project, directories, force_polling=None)
    except (OSError, RuntimeError):  # the operating system's watch limit is reached
        batches = _start_watch(project, directories, force_polling=True)
    yield WatchEvent.CHANGED
    for changes in batches:
        yield WatchEvent.CHANGED if changes else WatchEvent.IDLE
        if any(Path(path) in directories for _, path in changes):
            return


def _find_existing_directory(directory: Path) -> Path:
    """Return `directory` or its nearest existing ancestor, whose watch reports the creation of a missing one."""
    return next(candidate for candidate in (directory, *directory.parents) if os.path.isdir(candidate))


def _start_watch(
    project: Project, directories: frozenset[Path], *, force_polling: bool | None
) -> Iterator[set[tuple[Change, str]]]:
    """Return the batches of changes in `directories`, or no batches if one of them no longer exists."""

    def is_relevant_change(change: Change, changed_path: str) -> bool:
        path = Path(changed_path)
        if change == Change.modified and os.path.isdir(path):  # Windows also reports the directory of a modified file
            return False
        if path == project.source or path in directories:
            return True
        if path.name.startswith("."):
            return False
        return get_suffix(changed_path) in _WATCHED_SUFFIXES or os.path.isdir(path)

    batches = watch(
        *directories,
        watch_filter=is_relevant_change,
        recursive=False,
        step=_QUIET_PERIOD_MS,
        debounce=_MAX_DEBOUNCE_MS,
        rust_timeout=_IDLE_TIMEOUT_MS,
        yield_on_timeout=True,
        force_polling=force_polling,
        ignore_permission_denied=True,
    )
    try:
        next(batches)  # the generator registers its watches on the first iteration
    except FileNotFoundError:
        return iter(())
    return batches
