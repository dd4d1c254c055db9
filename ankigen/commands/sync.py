"""`ankigen sync`: merges a project with the collection of a running Anki."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from ankigen.diagnostics import InputError, has_errors
from ankigen.pipeline import BuildPlan, plan_build
from ankigen.project.cache import list_cache_keys, load_cache, save_cache, should_save_cache
from ankigen.project.discovery import locate_project
from ankigen.sync.client import API_KEY_VARIABLE, AnkiClient
from ankigen.sync.inputs import SyncOptions
from ankigen.sync.lock_backup import back_up_lock, restore_missing_lock
from ankigen.sync.report import SyncResult
from ankigen.sync.session import SyncSession, open_state, read_open_collection
from ankigen.system.atomic import lock_directory
from ankigen.system.files import StrPath
from ankigen.system.parallel import ProgressCallback

ProgressDisplay = Callable[[], AbstractContextManager[ProgressCallback | None]]

POLL_SECONDS = 10.0  # how often `watch_project` looks for changes in Anki
_RETRY_SECONDS = 120.0  # instead, while a write has to wait, since each attempt syncs with AnkiWeb


class Synchronizer:
    """Syncs `src` with the Anki at `url`, once or on every change. Each sync runs inside `show_progress`."""

    def __init__(
        self,
        src: StrPath | None,
        url: str,
        options: SyncOptions,
        *,
        deck: str | None = None,
        format: str | None = None,
        separator: str | None = None,
        show_progress: ProgressDisplay = nullcontext,
    ) -> None:
        self._source_path = src
        self._options = options
        self._deck_name = deck
        self._format_name = format
        self._separator = separator
        self._show_progress = show_progress
        self._client = AnkiClient(url, os.environ.get(API_KEY_VARIABLE, ""))
        self._project = locate_project(src, separator)
        self._cache = load_cache(self._project.source)
        self._media_paths: set[str] = set()

    def sync_project(self) -> SyncResult:
        """Sync once. Raise `InputError` if the source has an error or Anki cannot be used."""
        with self._show_progress() as progress:
            return self._run_session(progress)

    def _run_session(self, progress: ProgressCallback | None) -> SyncResult:
        self._project = locate_project(self._source_path, self._separator)
        saved_keys = list_cache_keys(self._cache)
        with lock_directory(self._project.root) as warnings:
            collection = read_open_collection(self._client)
            state = open_state(self._client, collection.profile, self._project, self._options)
            notices = restore_missing_lock(self._project, state, self._options.dry_run)
            session = SyncSession(self._client, state, self._options, partial(self._plan_text, progress))
            result = session.run_sync(self._project, collection.note_ids)
            if not self._options.dry_run:
                back_up_lock(self._project, state)
        result.problems += [*warnings, *notices]
        if should_save_cache(self._cache, saved_keys):
            save_cache(self._project.source, self._cache)
        return result

    def watch_project(self) -> Iterator[SyncResult | InputError]:
        """Sync at once, after each save, and every `POLL_SECONDS`. The iterator never ends."""
        from ankigen.preview.watcher import WatchEvent, iter_watch_events, list_watched_directories

        next_poll_time = 0.0
        while True:
            directories = list_watched_directories(self._project, self._media_paths)
            for event in iter_watch_events(self._project, directories):
                if event is WatchEvent.IDLE and time.monotonic() < next_poll_time:
                    continue
                poll_seconds = POLL_SECONDS
                try:
                    result = self.sync_project()
                except InputError as error:
                    yield error
                else:
                    self._options = self._options._replace(force=False)  # it must not cover a later accident
                    if result.uses_ankiweb and has_errors(result.problems):
                        poll_seconds = _RETRY_SECONDS
                    yield result
                next_poll_time = time.monotonic() + poll_seconds
                if list_watched_directories(self._project, self._media_paths) != directories:
                    break

    def _plan_text(self, progress: ProgressCallback | None) -> BuildPlan:
        plan = plan_build(self._project, self._deck_name, self._format_name, self._cache, progress)
        self._media_paths = plan.loaded_project.media_finder.requested_paths
        plan.raise_on_errors()
        return plan
