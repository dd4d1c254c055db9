"""Reloading the project after each save, and publishing the result to the server."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from ankigen.diagnostics import Diagnostic, InputError, make_error
from ankigen.pipeline import BuildPlan, collect_all_diagnostics, plan_build
from ankigen.preview.server import PreviewServer
from ankigen.preview.watcher import WatchEvent, iter_watch_events, list_watched_directories
from ankigen.project.cache import load_cache
from ankigen.project.discovery import locate_project
from ankigen.system.files import StrPath


class Reloader:
    """Keeps the snapshot of `server` up to date with the files of its project."""

    def __init__(
        self,
        server: PreviewServer,
        *,
        source_path: StrPath | None,
        deck_name: str | None,
        format_name: str | None,
        separator: str | None,
    ) -> None:
        self._server = server
        self._source_path = source_path
        self._deck_name = deck_name
        self._format_name = format_name
        self._separator = separator
        self._project = server.snapshot.project
        self._cache = load_cache(self._project.source)
        self._media_paths: set[str] = set()
        self._unlinted_plan: BuildPlan | None = None
        self._lint_warnings: list[Diagnostic] = []  # of the last plan that was linted

    def watch_project(self) -> None:
        """Reload after each save. When idle, watch any new directory, and lint. This never returns."""
        while True:
            directories = list_watched_directories(self._project, self._media_paths)
            has_reloaded = False
            for event in iter_watch_events(self._project, directories):
                if event is WatchEvent.CHANGED:
                    self.reload_project()
                    has_reloaded = True
                elif has_reloaded:
                    has_reloaded = False
                    if list_watched_directories(self._project, self._media_paths) != directories:
                        break
                    self._lint_pending_plan()

    def reload_project(self) -> None:
        """Plan a build and publish its cards, or the errors that prevent it."""
        self._unlinted_plan = None
        with _suspend_garbage_collection():  # it would traverse the whole deck several times
            try:
                self._project = locate_project(self._source_path, self._separator)
                plan = plan_build(self._project, self._deck_name, self._format_name, self._cache)
            except InputError as error:
                snapshot = self._server.snapshot.apply_failure(error.problems)
            except OSError as error:
                path = error.filename or self._source_path or "."
                diagnostic = make_error(path, 0, "unreadable", f"cannot read this path: {error.strerror}")
                snapshot = self._server.snapshot.apply_failure([diagnostic])
            else:
                self._media_paths = plan.loaded_project.media_finder.requested_paths
                self._unlinted_plan = plan
                snapshot = self._server.snapshot.apply_plan(plan, [*plan.diagnostics, *self._lint_warnings])
            self._server.publish_snapshot(snapshot)

    def _lint_pending_plan(self) -> None:
        """Publish the lint warnings and collect garbage. Both are slow, so they run after the cards are displayed."""
        plan = self._unlinted_plan
        if plan is None:
            return
        self._unlinted_plan = None
        diagnostics = collect_all_diagnostics(plan)
        build_diagnostics = set(plan.diagnostics)
        self._lint_warnings = [diagnostic for diagnostic in diagnostics if diagnostic not in build_diagnostics]
        if diagnostics != self._server.snapshot.diagnostics:
            self._server.publish_snapshot(self._server.snapshot._replace(diagnostics=diagnostics))
        gc.unfreeze()
        gc.collect()


@contextmanager
def _suspend_garbage_collection() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.freeze()  # otherwise a collection starts at once, and delays the update of the page
            gc.enable()
