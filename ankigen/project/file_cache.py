"""Takes unchanged source files from the cache, and reads the others on several cores."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ankigen.config.media import MediaFinder, MediaSearch
from ankigen.config.settings import Settings
from ankigen.diagnostics import InputError
from ankigen.project.cache_serializer import CachedFile
from ankigen.project.discovery import Project
from ankigen.project.parsed_file import ParsedFile
from ankigen.project.source_content import read_source_bytes
from ankigen.project.source_files import Candidate, CandidateReader
from ankigen.readers.base import ParseResult
from ankigen.readers.obsidian.plugin_settings import load_custom_separators
from ankigen.system.files import get_display_path
from ankigen.system.parallel import parallel_map

_MIN_BYTES_PER_PROCESS = 100_000
_CONFLICT_START = b"<<<<<<<"


class CachingReader:
    """Wraps `reader`. `shared_inputs` has what all its results depend on; `cache` is `BuildCache.files`."""

    def __init__(
        self,
        reader: CandidateReader,
        project: Project,
        media_finder: MediaFinder,
        shared_inputs: object,
        cache: dict[str, CachedFile],
    ) -> None:
        self._reader = reader
        self._project = project
        self._media_finder = media_finder
        self._shared_inputs = shared_inputs
        self._cache = cache
        self._candidates: dict[Path, Candidate] = {}
        self._used_keys: set[str] = set()
        self._vault_settings: dict[Path, object] = {}  # by directory

    def read_candidates(self, paths: Sequence[Path], concurrent_task: Callable[[], object] | None) -> list[Candidate]:
        """Return a candidate for each of `paths`, and leave only these files in the cache.

        `concurrent_task` is as for `parallel_map`.
        """
        if not self._cache:  # the cache is also the means by which a worker returns its results
            min_file_count = 1 + _MIN_BYTES_PER_PROCESS * len(paths) // max(_get_total_size(paths), 1)
            for new_files in parallel_map(self._read_file, paths, None, min_file_count, concurrent_task):
                self._cache |= new_files
        for path in paths:
            if path not in self._candidates:
                self._cache |= self._read_file(path)
        if len(paths) == 1:  # a project's only file changes between builds, so caching it gains nothing
            self._used_keys.clear()
        for key in self._cache.keys() - self._used_keys:
            del self._cache[key]
        return [self._candidates[path] for path in paths]

    def _read_file(self, path: Path) -> dict[str, CachedFile]:
        """Store the candidate of `path`. Return its new cache entry, if it has one."""
        display_path = get_display_path(path)
        settings = self._project.config.get_file_settings(*self._project.get_glob_paths(path))
        try:
            data = self._project.input_data or read_source_bytes(display_path)
            key = self._compute_key(display_path, settings, data)
            cached_file = self._cache.get(key)
            if cached_file and self._has_same_media(display_path, cached_file.media_searches):
                self._used_keys.add(key)
                self._candidates[path] = _restore_candidate(path, key, cached_file)
                return {}
            self._media_finder.searches.clear()
            candidate = self._candidates[path] = self._reader.parse_file(path, data, settings)
        except InputError as error:
            self._candidates[path] = Candidate(path=path, errors=error.problems)
            return {}
        if not candidate.file or not _is_cacheable(candidate, data):
            return {}
        cached_file = _create_cached_file(candidate, candidate.file, list(self._media_finder.searches))
        self._used_keys.add(key)
        self._candidates[path] = _restore_candidate(path, key, cached_file)  # so that the next build gets the same
        return {key: cached_file}

    def _compute_key(self, path: Path, settings: Settings, data: bytes) -> str:
        if path.parent not in self._vault_settings:
            self._vault_settings[path.parent] = load_custom_separators(path.parent)
        context = ascii((self._shared_inputs, path, settings, self._vault_settings[path.parent]))
        return hashlib.sha256(context.encode() + data).hexdigest()

    def _has_same_media(self, path: Path, searches: Sequence[MediaSearch]) -> bool:
        return all(
            self._media_finder.search_by_name(search.name, path.parent, search.anywhere) == search.result
            for search in searches
        )


def _get_total_size(paths: Sequence[Path]) -> int:
    with suppress(OSError):
        return sum(map(os.path.getsize, paths))
    return 0


def _is_cacheable(candidate: Candidate, data: bytes) -> bool:
    """Return whether the cache key covers all inputs of `candidate`, and selecting it needs no source text."""
    is_opened_by_reader = not data or (candidate.file is not None and candidate.file.result.media is not None)
    depends_on_git = bool(candidate.conflict) or _CONFLICT_START in data
    depends_on_lock = candidate.has_foreign_type
    return candidate.declares_cards and not (is_opened_by_reader or depends_on_git or depends_on_lock)


def _create_cached_file(candidate: Candidate, file: ParsedFile, media_searches: Sequence[MediaSearch]) -> CachedFile:
    return CachedFile(
        format=file.format,
        settings=file.settings,
        notes=file.result.notes,
        diagnostics=file.result.diagnostics,
        title=file.result.title,
        confidence=file.result.confidence,
        has_ambiguous_labels=file.result.has_ambiguous_labels,
        unused_lines=file.unused_lines,
        has_given_format=candidate.has_given_format,
        is_export=candidate.is_export,
        media_searches=media_searches,
    )


def _restore_candidate(path: Path, key: str, cached_file: CachedFile) -> Candidate:
    result = ParseResult(
        notes=cached_file.notes,
        diagnostics=cached_file.diagnostics,
        title=cached_file.title,
        confidence=cached_file.confidence,
        has_ambiguous_labels=cached_file.has_ambiguous_labels,
    )
    file = ParsedFile(
        format=cached_file.format,
        settings=cached_file.settings,
        result=result,
        unused_lines=cached_file.unused_lines or (),
        version=key + ascii(cached_file.media_searches),
    )
    return Candidate(
        path=path,
        file=file,
        declares_cards=True,
        has_given_format=cached_file.has_given_format,
        is_export=cached_file.is_export,
    )
