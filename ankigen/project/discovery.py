"""Locates a project's root directory, and lists its source files."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn

from ankigen import limits
from ankigen.config.media import MediaFinder
from ankigen.config.settings import CONFIG_FILE_NAME, ProjectConfig, matches_glob, parse_separator, read_config
from ankigen.diagnostics import Diagnostic, InputError, make_error
from ankigen.lockfile import LOCK_FILE_NAME, list_locked_decks
from ankigen.readers.registry import SOURCE_SUFFIXES
from ankigen.record import Record
from ankigen.system.files import (
    StrPath,
    find_ancestor_containing,
    get_display_path,
    get_natural_sort_key,
    get_suffix,
    make_portable_name,
    normalize_file_name,
)

STANDARD_INPUT = "-"
_STANDARD_INPUT_SUFFIX = ".stdin"
_SKIPPED_FILE_PREFIXES = (".", "~$")  # hidden files, and Excel's lock file for an open workbook
_THIRD_PARTY_DIRECTORIES = ("node_modules", "__MACOSX")


class Project(Record, frozen=True):
    source: Path  # the SRC argument, absolute
    root: Path  # contains the lock, `ankigen.toml` and `templates/`
    base: Path | None  # the directory whose files are subdecks; None if `source` is a file that is a top-level deck
    config: ProjectConfig
    diagnostics: list[Diagnostic]
    separator: str = ""  # the value of `--separator`, which overrides the setting
    input_data: bytes = b""  # standard input; `source` then only names it, and does not exist

    @property
    def lock_path(self) -> Path:
        return get_display_path(self.root / LOCK_FILE_NAME)

    @property
    def templates_directory(self) -> Path | None:
        directory = get_display_path(self.root / "templates")
        return directory if directory.is_dir() else None

    def get_relative_path(self, path: Path) -> str:
        """Return `path` as the lock stores it: normalized, and relative to `root`."""
        return _format_relative_path(path, self.root)

    def create_media_finder(self) -> MediaFinder:
        repository = find_ancestor_containing(self.root, ".git")
        vault = find_ancestor_containing(self.root, ".obsidian")
        graph = find_ancestor_containing(self.root, "logseq/config.edn")
        allowed_directories = filter(None, [self.root, Path.cwd(), repository, vault, graph])
        return MediaFinder(self.root, allowed_directories, [self.root / name for name in self.config.media])

    def list_source_files(self, directory: Path) -> list[Path]:
        """Return the files below `directory` that may contain cards, in study order."""
        paths = self._iter_source_files(directory)
        return sorted(paths, key=lambda path: get_natural_sort_key(self.get_relative_path(path)))

    def may_hold_cards(self, directory: Path) -> bool:
        """Return whether a scan for source files enters `directory`."""
        if directory.name.startswith(".") or directory.name in _THIRD_PARTY_DIRECTORIES:
            return False
        if directory.name == "templates" and directory.parent in (self.root, self.source):
            return False
        is_virtual_environment = os.path.exists(directory / "pyvenv.cfg")
        return not is_virtual_environment and not self._matches_exclude(self.get_glob_paths(directory))

    def is_excluded(self, relative_path: str) -> bool:
        """Return whether `exclude` matches the file that the lock stores as `relative_path`."""
        return self._matches_exclude({relative_path, relative_path.removeprefix("source/")})

    def get_glob_paths(self, path: Path) -> list[str]:
        """Return the forms of `path` that a glob may match: relative to `root`, and relative to `base`."""
        return [_format_relative_path(path, directory) for directory in (self.root, self.base) if directory]

    def _iter_source_files(self, start_directory: Path) -> Iterator[Path]:
        for directory_name, subdirectories, file_names in os.walk(start_directory, onerror=_raise_listing_error):
            directory = Path(directory_name)
            subdirectories[:] = [name for name in subdirectories if self.may_hold_cards(directory / name)]
            for name in filter(_is_source_file_name, file_names):
                path = directory / name
                if not self.config.exclude or not self._matches_exclude(self.get_glob_paths(path)):
                    yield path

    def _matches_exclude(self, glob_paths: Iterable[str]) -> bool:
        return any(matches_glob(path, pattern) for path in glob_paths for pattern in self.config.exclude)


def get_default_source() -> Path:
    return Path("source" if os.path.isdir("source") else ".")


def locate_project(src: StrPath | None, separator: str | None = None, input_name: str | None = None) -> Project:
    """Return the project of the path `src`, which defaults to `source/` or else the working directory.

    If `src` is `-`, standard input is read as a file in the working directory whose stem is `input_name`.
    """
    input_data = b""
    if src == STANDARD_INPUT:
        src = _name_standard_input(input_name)
        input_data = _read_standard_input(src)
    path = get_default_source() if src is None else Path(src)
    if not input_data and not os.path.exists(path):
        raise InputError(make_error(path, 0, "missing", "there is no such file or directory"))
    source = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    source_directory = source if source.is_dir() else source.parent
    root = find_project_root(source_directory)
    config, diagnostics = read_config(get_display_path(root / CONFIG_FILE_NAME))
    project = Project(
        source=source,
        root=root,
        base=None,
        config=config,
        diagnostics=diagnostics,
        separator=_parse_separator_argument(separator, path),
        input_data=input_data,
    )
    if input_data:
        return project
    return project._replace(base=_find_base_directory(project, source_directory))


def _name_standard_input(input_name: str | None) -> str:
    """Each name has its own notes in the lock, so that one piped deck does not replace another."""
    if not input_name:
        message = "standard input has no name for its deck; use `ankigen build - --deck NAME` or `ankigen convert -`"
        raise InputError(make_error(STANDARD_INPUT, 0, "missing", message))
    return make_portable_name(f"{input_name}{_STANDARD_INPUT_SUFFIX}")


def _read_standard_input(path: str) -> bytes:
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1) if sys.stdin else b""
    if len(data) > limits.FILE_BYTES:
        message = f"standard input is over the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB; split it"
        raise InputError(make_error(path, 0, "limit", message))
    if not data:
        raise InputError(make_error(path, 0, "no-cards", "standard input is empty; pipe or paste the cards into it"))
    return data


def _parse_separator_argument(separator: str | None, path: Path) -> str:
    try:
        return parse_separator(separator or "")
    except ValueError as error:
        raise InputError(make_error(path, 0, "bad-setting", f"--separator must be {error}")) from None


def find_project_root(directory: Path) -> Path:
    """Return the nearest ancestor with an `ankigen.toml` or a lock that covers `directory`, or else `directory`.

    The search starts at `directory` and does not leave its git repository.
    """
    repository = find_ancestor_containing(directory, ".git")
    for ancestor in (directory, *directory.parents):
        if os.path.isfile(ancestor / CONFIG_FILE_NAME) or _has_lock_covering(ancestor, directory):
            return ancestor
        if ancestor == repository:
            break
    return directory


def _has_lock_covering(ancestor: Path, directory: Path) -> bool:
    lock_path = ancestor / LOCK_FILE_NAME
    if not os.path.isfile(lock_path):
        return False
    if ancestor == directory:
        return True
    return bool(list_locked_decks(get_display_path(lock_path), _format_relative_path(directory, ancestor)))


def _find_base_directory(project: Project, source_directory: Path) -> Path | None:
    """Return `Project.base`, such that a build of part of a project names decks as a build of the whole does."""
    source = project.source
    if (project.root / CONFIG_FILE_NAME).is_file():
        base = project.root / "source" if source.is_relative_to(project.root / "source") else project.root
        if source.is_dir():
            return base
        if project.config.settings.deck:
            is_only_file = project._replace(base=base).list_source_files(base) == [source]
            return None if is_only_file else base
    if locked_base := _find_locked_base_directory(project, source_directory):
        return locked_base
    return source if source.is_dir() else None


def _find_locked_base_directory(project: Project, source_directory: Path) -> Path | None:
    """Return the nearest ancestor whose name is a root deck under which the lock has the notes of `project.source`."""
    if project.source == project.root or not project.lock_path.is_file():
        return None
    decks = list_locked_decks(project.lock_path, project.get_relative_path(project.source))
    root_decks = {deck.partition("::")[0] for deck in decks if "::" in deck}
    for ancestor in (source_directory, *source_directory.parents):
        if ancestor.is_relative_to(project.root) and normalize_file_name(ancestor.name) in root_decks:
            return ancestor
    return None


def _format_relative_path(path: Path, directory: Path) -> str:
    return normalize_file_name(Path(os.path.relpath(path, directory)).as_posix())


def _is_source_file_name(name: str) -> bool:
    return get_suffix(name) in SOURCE_SUFFIXES and not name.startswith(_SKIPPED_FILE_PREFIXES)


def _raise_listing_error(error: OSError) -> NoReturn:
    message = (
        f"cannot list this directory: {error.strerror}; "
        f"check its permissions, or add it to `exclude` in {CONFIG_FILE_NAME}"
    )
    raise InputError(make_error(get_display_path(Path(error.filename)), 0, "unreadable", message))
