"""`ankigen preview`: show the cards in a browser and update them on each save. It writes no file."""

import threading
from typing import Self

from ankigen.preview.reloader import Reloader
from ankigen.preview.server import PreviewServer
from ankigen.preview.snapshot import Snapshot
from ankigen.project.discovery import locate_project
from ankigen.system.files import StrPath

_SHUTDOWN_POLL_SECONDS = 0.1


class Preview:
    """A context manager that serves the preview at `url`. While `run` runs, it also reloads changed sources.

    Raises `InputError` if `src` does not exist or `port` is in use. The page displays all other diagnostics.
    """

    def __init__(
        self,
        src: StrPath | None = None,
        port: int = 0,
        *,
        deck: str | None = None,
        format: str | None = None,
        separator: str | None = None,
    ) -> None:
        self._server = PreviewServer(port, Snapshot(project=locate_project(src, separator)))
        self._reloader = Reloader(
            self._server, source_path=src, deck_name=deck, format_name=format, separator=separator
        )
        self.url = self._server.url

    def __enter__(self) -> Self:
        try:
            self._reloader.reload_project()  # before any thread starts, so that a large deck can use every core
        except BaseException:
            self._server.server_close()
            raise
        threading.Thread(target=self._server.serve_forever, args=(_SHUTDOWN_POLL_SECONDS,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def watch_project(self) -> None:
        """Reload the project after each save, until interrupted."""
        self._reloader.watch_project()
