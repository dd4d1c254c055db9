"""Stores parsed files and rendered notes in the user's cache directory. A missing or corrupt cache only costs time."""

import functools
import hashlib
import os
import sys
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ankigen.config.templates import list_template_directories
from ankigen.lockfile import Lock
from ankigen.project.cache_serializer import CachedFile, StoredCache, deserialize_cache, serialize_cache
from ankigen.record import Record
from ankigen.render.note import RenderedFields
from ankigen.system.atomic import AtomicFile

# Up to these percentages of new cache entries, computing them again costs less than writing the whole cache.
_MAX_UNSAVED_FILES_PERCENT = 10
_MAX_UNSAVED_NOTES_PERCENT = 1
_CACHE_SUFFIX = ".msgpack"
_OUTPUT_DIGEST_SUFFIX = ".output"
_CHECKSUM_BYTES = 4
_MAX_TOTAL_BYTES = 300_000_000
_MAX_FILE_COUNT = 200
_DIGEST_BYTES = 12
_RENDERING_LIBRARIES = ("jinja2", "markdown_it", "nh3", "pygments", "yaml")
_RENDERING_TEMPLATE_GLOBS = ("formulas/**/*", "*/*.toml", "*/*.html")


class BuildCache(Record, frozen=True):
    """The results of earlier builds, which a build updates in place. Never mutate one of the results."""

    # These three are saved. Each key is a digest of all inputs of its value.
    files: dict[str, CachedFile]
    rendered_fields: dict[str, RenderedFields]
    note_keys: dict[str, list[str]]  # the keys in `rendered_fields` of the notes of one file
    # This pays only in a process that builds repeatedly, since loading it would cost as much as computing it.
    locks: dict[bytes, Lock]  # the last lock, by the content of its file


class CacheKeys(Record, frozen=True):
    files: list[str]
    rendered_fields: list[str]


def create_empty_cache() -> BuildCache:
    return BuildCache(files={}, rendered_fields={}, note_keys={}, locks={})


def list_cache_keys(cache: BuildCache) -> CacheKeys:
    """Return the keys that `cache` has now, for `should_save_cache`."""
    return CacheKeys(files=list(cache.files), rendered_fields=list(cache.rendered_fields))


def should_save_cache(cache: BuildCache, saved_keys: CacheKeys) -> bool:
    new_file_count = len(cache.files.keys() - saved_keys.files)
    if 100 * new_file_count > _MAX_UNSAVED_FILES_PERCENT * len(saved_keys.files):
        return True
    new_note_count = len(cache.rendered_fields.keys() - saved_keys.rendered_fields)
    return 100 * new_note_count > _MAX_UNSAVED_NOTES_PERCENT * len(saved_keys.rendered_fields)


def get_cache_directory() -> Path:
    platform_directories = {"win32": os.environ.get("LOCALAPPDATA"), "darwin": "~/Library/Caches"}
    directory = os.environ.get("XDG_CACHE_HOME") or platform_directories.get(sys.platform) or "~/.cache"
    return Path(os.path.expanduser(directory), "ankigen")


def compute_fingerprint(project_templates: Path | None) -> str:
    """Return a digest of the inputs that all notes share: the code, the libraries, and the templates except CSS."""
    digest = hashlib.blake2b(_describe_code().encode(), digest_size=_DIGEST_BYTES)
    for directory in list_template_directories(project_templates):
        template_paths = {path for pattern in _RENDERING_TEMPLATE_GLOBS for path in directory.glob(pattern)}
        for path in sorted(template_paths):
            with suppress(OSError):
                digest.update(os.fsencode(path) + b"\0" + path.read_bytes())
    return digest.hexdigest()


@functools.cache  # a process keeps the code that it has imported
def _describe_code() -> str:
    parts = [sys.version]
    for code_path in _list_code_files():
        with suppress(OSError):
            status = os.stat(code_path)
            parts.append(f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return ";".join(parts)


def _list_code_files() -> list[str]:
    """Return the top-level module of each rendering library, and the files of this package."""
    paths = [spec.origin for spec in map(find_spec, _RENDERING_LIBRARIES) if spec and spec.origin]
    for directory, subdirectories, file_names in os.walk(Path(__file__).parent.parent):
        subdirectories[:] = sorted(set(subdirectories) - {"__pycache__", "templates"})
        paths += [os.path.join(directory, name) for name in sorted(file_names)]
    return paths


def load_cache(source: Path) -> BuildCache:
    """Return the cache of the source path `source`, or an empty one if it is missing or corrupt."""
    data = _read_cache_file(source, _CACHE_SUFFIX)
    cache = create_empty_cache()
    if data and (stored_cache := deserialize_cache(data)):
        return cache._replace(
            files=stored_cache.files, rendered_fields=stored_cache.rendered_fields, note_keys=stored_cache.note_keys
        )
    return cache


def save_cache(source: Path, cache: BuildCache) -> None:
    """Write `cache` for the source path `source`. Failures are ignored."""
    with suppress(ValueError):
        stored_cache = StoredCache(files=cache.files, rendered_fields=cache.rendered_fields, note_keys=cache.note_keys)
        _write_cache_file(source, _CACHE_SUFFIX, serialize_cache(stored_cache))


def load_output_digest(source: Path) -> bytes:
    """Return the last digest that `save_output_digest` stored for the source path `source`, or an empty one."""
    return bytes(_read_cache_file(source, _OUTPUT_DIGEST_SUFFIX))


def save_output_digest(source: Path, digest: bytes) -> None:
    _write_cache_file(source, _OUTPUT_DIGEST_SUFFIX, digest)


def _read_cache_file(source: Path, suffix: str) -> bytes | memoryview:
    """Return the data after the checksum, or no data if the file is missing or corrupt."""
    with suppress(OSError):
        content = memoryview(_get_cache_path(source, suffix).read_bytes())
        if content[:_CHECKSUM_BYTES] == _compute_checksum(content[_CHECKSUM_BYTES:]):
            return content[_CHECKSUM_BYTES:]
    return b""


def _write_cache_file(source: Path, suffix: str, data: bytes) -> None:
    with suppress(OSError):
        write_to_cache_directory(_get_cache_path(source, suffix), _compute_checksum(data), data)
        _evict_oldest_files()


def write_to_cache_directory(path: Path, *parts: bytes) -> None:
    """Replace the file `path` in the cache directory with `parts`. Raise `OSError`."""
    get_cache_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
    with AtomicFile(path, owner=str(os.getpid()), durable=False) as output:
        output.file.writelines(parts)
        output.commit()


def _compute_checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


def _get_cache_path(source: Path, suffix: str) -> Path:
    digest = hashlib.blake2b(os.fsencode(source), digest_size=_DIGEST_BYTES).hexdigest()
    return get_cache_directory() / f"{digest}{suffix}"


def _evict_oldest_files() -> None:
    newest_first = sorted(os.scandir(get_cache_directory()), key=lambda file: -file.stat().st_mtime)
    total_bytes = 0
    for file_count, file in enumerate(newest_first, 1):
        total_bytes += file.stat().st_size
        if total_bytes > _MAX_TOTAL_BYTES or file_count > _MAX_FILE_COUNT:
            os.unlink(file.path)
