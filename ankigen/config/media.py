"""Finds the media files that notes reference."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from ankigen import limits
from ankigen.anki.media import MEDIA_SUFFIXES, KeptMediaNames
from ankigen.diagnostics import InputError, format_suggestion, make_error
from ankigen.model import MediaFile
from ankigen.record import Record
from ankigen.system.files import find_ancestor_containing, get_display_path, get_suffix, normalize_file_name

_ROOT_PREFIX = "@/"  # starts a path that is relative to the project root
_MAX_SUGGESTION_CANDIDATES = 500


class MediaError(Exception):
    """A media reference cannot be resolved. The caller adds its location to the message."""


class MissingMediaError(MediaError):
    """A media reference is valid, but its file does not exist."""


class MediaSearch(Record, frozen=True):
    """A call of `MediaFinder.search_by_name` from the directory of a source file."""

    name: str
    anywhere: bool
    result: str | None


class MediaFinder:
    """Finds files inside `allowed_directories` only, so that an untrusted deck cannot pack private files."""

    def __init__(
        self, root_directory: Path, allowed_directories: Iterable[Path], media_directories: Iterable[Path] = ()
    ) -> None:
        """`media_directories` are searched in order, with their subdirectories, for a name without a directory."""
        self._media_directories = [Path(os.path.normpath(directory)) for directory in media_directories]
        self.requested_paths: set[str] = set()  # real paths, including those of missing files
        self.searches: list[MediaSearch] = []
        self.kept_names = KeptMediaNames({})
        self._root_directory = root_directory
        self._allowed_prefixes = tuple(os.path.join(directory.resolve(), "") for directory in allowed_directories)
        self._directory_listings: dict[Path, dict[str, str]] = {}
        self._name_indexes: dict[Path, dict[str, list[Path]]] = {}
        self._packed_files: dict[Path, MediaFile] = {}
        self._opened_paths: set[Path] = set()
        self._total_bytes = 0

    def is_allowed_path(self, path: Path | str) -> bool:
        return os.path.realpath(path).startswith(self._allowed_prefixes)

    def find_file(self, target: str, directory: Path) -> MediaFile:
        """Return the file that `target` names from `directory`, under its packed name. Raises `MediaError`."""
        path = self.locate_file(target, directory)
        if path not in self._packed_files:
            try:
                file = self.open_file(path)
                self._packed_files[path] = self.kept_names.assign_name(file.name, file)
            except OSError as error:
                raise MediaError(f"cannot read `{target}`: {error.strerror}") from None
        return self._packed_files[path]

    def keep_names(self, content_hashes: Mapping[str, str]) -> None:
        """Make `find_file` give a file whose content has one of `content_hashes` the name that is its key."""
        self.kept_names = KeptMediaNames(content_hashes)
        self._packed_files.clear()

    def open_file(self, path: Path) -> MediaFile:
        """Return the file at `path`. Raises `InputError` past the size limits that also apply to reading a package."""
        size = path.stat().st_size
        if path not in self._opened_paths:
            self._opened_paths.add(path)
            self._total_bytes += size
        if size > limits.FILE_BYTES:
            limit = limits.FILE_BYTES // limits.MEGABYTE
            message = f"this media file has {size:,} bytes, over the limit of {limit} MB; compress or shorten it"
            raise InputError(make_error(path, 0, "limit", message))
        if self._total_bytes > limits.PACKAGE_MEDIA_BYTES:
            limit = limits.PACKAGE_MEDIA_BYTES // limits.MEGABYTE
            message = (
                f"with this file, the media has {self._total_bytes:,} bytes, over the limit of {limit:,} MB; "
                "build the deck in parts"
            )
            raise InputError(make_error(path, 0, "limit", message))
        return MediaFile(name=normalize_file_name(path.name), open=lambda: path.open("rb"), size=size)

    def get_paths_by_name(self) -> dict[str, Path]:
        """Return the path of each file that `find_file` returned, by its packed name."""
        return {file.name: path for path, file in self._packed_files.items()}

    def locate_file(self, target: str, directory: Path, suffixes: Collection[str] = MEDIA_SUFFIXES) -> Path:
        """Return the path that `target` names from `directory`. Raises `MediaError` unless it can be packed."""
        name = target.replace("\\", "/")
        if name.startswith(_ROOT_PREFIX):
            directory, name = self._root_directory, name.removeprefix(_ROOT_PREFIX)
        variants = _list_name_variants(name)
        if not any(get_suffix(variant) in suffixes for variant in variants):
            raise MediaError(f"`{target}` is not an image, audio or video file, so it cannot be packed")
        existing_paths = (self._find_existing_path(directory, variant) for variant in variants)
        path = next(filter(None, existing_paths), None) or self._search_media_directories(target, variants)
        real_path = os.path.realpath(path or directory / name.replace("\0", ""))
        if not real_path.startswith(self._allowed_prefixes):
            raise MediaError(f"`{target}` is outside the project; copy the file into it")
        self.requested_paths.add(real_path)
        if path is None:
            raise MissingMediaError(f"`{target}` does not exist; {self._format_remedy(name, directory)}")
        if get_suffix(real_path) not in suffixes:
            raise MediaError(f"`{target}` links to a file that is not media, so it cannot be packed")
        return path

    def search_by_name(self, name: str, directory: Path, anywhere: bool = True) -> str | None:
        """Return the relative path from `directory` to the file `name`.

        With `anywhere`, a file that is not in `directory` resolves to the nearest match in the vault or the project.
        The call is appended to `searches`.
        """
        result = self._find_nearest_file(name, directory, anywhere)
        self.searches.append(MediaSearch(name=name, anywhere=anywhere, result=result))
        return result

    def _find_nearest_file(self, name: str, directory: Path, anywhere: bool) -> str | None:
        name = name.replace("\\", "/")
        if self._find_existing_path(directory, name) or self._find_in_media_directories(name):
            return name
        if not anywhere:
            return None
        directory = directory.resolve()
        for search_root in self._list_search_roots(directory):
            relative_paths = [os.path.relpath(path, directory) for path in self._find_by_path_suffix(search_root, name)]
            if relative_paths:
                nearest_path = min(relative_paths, key=lambda path: (path.count(".."), path.count(os.sep), path))
                return normalize_file_name(Path(nearest_path).as_posix())
        return None

    def _search_media_directories(self, target: str, variants: Iterable[str]) -> Path | None:
        """Return the file of the media directories that `target` names. Raises `MediaError` if there are several."""
        if target.startswith(_ROOT_PREFIX):
            return None
        paths: list[Path] = next(filter(None, map(self._find_in_media_directories, variants)), [])
        if len(paths) > 1:
            first, second = (get_display_path(path) for path in sorted(paths)[:2])
            raise MediaError(f"`{target}` may be {first} or {second}; rename one, or write its path")
        return paths[0] if paths else None

    def _find_in_media_directories(self, name: str) -> list[Path]:
        """Return the files with the bare `name` below the first media directory that has any."""
        if "/" in name:
            return []
        for directory in self._media_directories:
            if self._is_searchable(directory) and (paths := self._find_by_path_suffix(directory, name)):
                return [path for path in paths if normalize_file_name(path.name) == name] or paths
        return []

    def _is_searchable(self, directory: Path) -> bool:
        real_prefix = os.path.join(os.path.realpath(directory), "")
        return real_prefix.startswith(self._allowed_prefixes) and os.path.isdir(directory)

    def _format_remedy(self, name: str, directory: Path) -> str:
        """Return the advice for a file `name` that does not exist."""
        known_names = list(self._list_directory((directory / name).parent).values())
        for media_directory in self._media_directories if "/" not in name else ():
            if not self._is_searchable(media_directory):
                return f"`media` names {get_display_path(media_directory)}, which is not a directory of the project"
            known_names += self._name_indexes.get(media_directory, ())
        suggestion = format_suggestion(PurePosixPath(name).name, known_names[:_MAX_SUGGESTION_CANDIDATES])
        if suggestion or "/" in name:
            return f"paths are relative to the directory of this file{suggestion}"
        return (
            "paths are relative to the directory of this file. List its directory under `media` in ankigen.toml; "
            "or, if learners have the file already, set `ignore` to missing-media"
        )

    def _list_search_roots(self, directory: Path) -> list[Path]:
        if vault := find_ancestor_containing(directory, ".obsidian"):
            return [vault]
        if repository := find_ancestor_containing(directory, ".git"):
            return [self._root_directory, repository]
        return [self._root_directory]

    def _find_by_path_suffix(self, search_root: Path, name: str) -> list[Path]:
        """Return the media files below `search_root` whose paths end with `name`, ignoring case."""
        if search_root not in self._name_indexes:
            self._name_indexes[search_root] = _index_media_files(search_root)
        path_suffix = "/" + name.casefold().lstrip("/")
        paths = self._name_indexes[search_root].get(path_suffix.rpartition("/")[2], [])
        return [path for path in paths if _fold_name(path.as_posix()).endswith(path_suffix)]

    def _find_existing_path(self, directory: Path, name: str) -> Path | None:
        """Return the file `name` in `directory`, ignoring case and Unicode normalization as macOS and Windows do."""
        path = directory / name
        if os.path.isfile(path):
            return path
        path = directory
        for component in PurePosixPath(name).parts:
            path /= self._list_directory(path).get(component.casefold(), component)
        return path if os.path.isfile(path) else None

    def _list_directory(self, directory: Path) -> dict[str, str]:
        """Return the names in `directory`, by their folded form."""
        if directory not in self._directory_listings:
            try:
                names = sorted(os.listdir(directory))
            except (OSError, ValueError):
                names = []
            self._directory_listings[directory] = {_fold_name(name): name for name in names}
        return self._directory_listings[directory]


def _list_name_variants(name: str) -> list[str]:
    """Return `name` verbatim, percent-decoded, and without a URL query or fragment."""
    decoded_name = unicodedata.normalize("NFC", unquote(name))
    name_without_query = re.split("[?#]", name)[0]
    return list(dict.fromkeys((name, decoded_name, name_without_query)))


def _index_media_files(search_root: Path) -> dict[str, list[Path]]:
    """Return the media files below `search_root`, by folded file name."""
    index: dict[str, list[Path]] = {}
    for directory, subdirectories, file_names in os.walk(search_root):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".") and name != "node_modules"]
        for name in file_names:
            if get_suffix(name) in MEDIA_SUFFIXES:
                index.setdefault(_fold_name(name), []).append(Path(directory, name))
    return index


def _fold_name(name: str) -> str:
    return normalize_file_name(name).casefold()
