"""Exchanges packages with Anki. They are the only way to set or read a GUID."""

import base64
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ankigen import limits
from ankigen.anki.deck_hierarchy import DECK_SEPARATOR, get_root_deck
from ankigen.anki.search import build_id_search
from ankigen.diagnostics import InputError, make_error
from ankigen.model import MediaFile
from ankigen.sync.client import Action, AnkiClient, Response, make_action

if TYPE_CHECKING:
    from ankigen.anki.apkg_reader.package import Package

OPEN_EDITOR_ERROR = "Close the affected editor"
_TRANSFER_NAME = "ankigen-transfer.apkg"
_MAX_UPLOAD_BYTES = 12 * limits.MEGABYTE  # a request has at most 16 MiB, and Base64 adds a third
_MAX_EXPORTED_DECKS = 5  # beyond this, exporting their top-level decks is faster
_CLOSE_EDITOR_MESSAGE = "cannot identify notes while an editor is open in Anki; close its Browse, Add and Edit windows"


class OpenEditorError(InputError):
    """The new add-on refuses an export while any editor is open."""


class PackageChannel:
    """Uses a temporary directory or, if Anki cannot see that, as in a sandbox, Anki's media directory."""

    def __init__(self, client: AnkiClient, media_directory: str) -> None:
        self._client = client
        self._media_directory = media_directory
        self._transfer_path = f"{media_directory}/{_TRANSFER_NAME}"

    def is_editor_blocking(self) -> bool:
        """Return whether this is the new add-on with an open editor. It checks that before it opens the file."""
        response = self._client.send_action(
            make_action("importPackage", path=f"{self._media_directory}/ankigen/absent.apkg")
        )
        return OPEN_EDITOR_ERROR in response.error

    def import_package(self, path: Path, preceding_actions: Sequence[Action] = ()) -> list[Response]:
        """Import `path`. Return the responses to `preceding_actions`, which run directly before, in the same request."""
        action = make_action("importPackage", path=str(path))
        *responses, import_response = self._client.send_actions([*preceding_actions, action])
        if "[Errno 2]" in import_response.error or "[WinError" in import_response.error:
            with self._use_transfer_file():
                self.store_file(open_package_file(path))
                action = make_action("importPackage", path=self._transfer_path)
                *responses, import_response = self._client.send_actions([*preceding_actions, action])
        self._client.get_result(import_response)
        return responses

    def export_deck(self, deck: str, path: Path) -> None:
        """Write `deck` to `path`, with its subdecks, media and scheduling."""
        response = self._client.send_action(make_action("exportPackage", deck=deck, path=str(path), includeSched=True))
        if OPEN_EDITOR_ERROR in response.error:
            raise OpenEditorError(make_error(self._client.url, 0, "anki-busy", _CLOSE_EDITOR_MESSAGE))
        if response.error or not path.exists():
            with self._use_transfer_file():
                self._client.invoke_action("exportPackage", deck=deck, path=self._transfer_path, includeSched=True)
                content = self.retrieve_file(_TRANSFER_NAME)
            if content is None:
                raise self._client.create_error("anki-error", f'Anki did not export the deck "{deck}"; sync again')
            path.write_bytes(content)

    def list_decks(self, note_ids: Collection[int]) -> list[str]:
        """Return a few decks that, with their subdecks, hold all of `note_ids`."""
        card_ids = self._client.invoke_action("findCards", query=build_id_search(note_ids))
        decks = set(self._client.invoke_action("getDecks", cards=card_ids))
        if len(decks) > _MAX_EXPORTED_DECKS:
            return sorted(set(map(get_root_deck, decks)))
        return sorted(deck for deck in decks if not any(deck.startswith(other + DECK_SEPARATOR) for other in decks))

    def read_packages(self, note_ids: Collection[int], directory: Path) -> Iterator["Package"]:
        """Export the decks of `note_ids` into `directory`, which must exist while their media is in use."""
        from ankigen.anki.apkg_reader.package import read_package

        for index, deck in enumerate(self.list_decks(note_ids)):
            path = directory / f"export-{index}.apkg"
            self.export_deck(deck, path)
            yield read_package(path)

    def store_file(self, file: MediaFile) -> None:
        with file.open() as stream:
            if file.size <= _MAX_UPLOAD_BYTES:
                self._client.invoke_action(
                    "storeMediaFile", filename=file.name, data=base64.b64encode(stream.read()).decode()
                )
            elif os.path.isdir(self._media_directory):
                with open(os.path.join(self._media_directory, os.path.basename(file.name)), "wb") as target:
                    shutil.copyfileobj(stream, target)
            else:
                message = (
                    f"Anki cannot see this machine's files, and {file.size:,} bytes exceed AnkiConnect's limit for "
                    "a request; import the package of `ankigen build` once, then sync"
                )
                raise self._client.create_error("limit", message)

    def retrieve_file(self, name: str) -> bytes | None:
        data = self._client.invoke_action("retrieveMediaFile", filename=name)
        return base64.b64decode(data) if data else None

    @contextmanager
    def _use_transfer_file(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._client.invoke_action("deleteMediaFile", filename=_TRANSFER_NAME)


def open_package_file(path: Path) -> MediaFile:
    return MediaFile(name=_TRANSFER_NAME, open=lambda: path.open("rb"), size=path.stat().st_size)


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    # After a timeout Anki may still have a file open, which Windows cannot delete.
    with tempfile.TemporaryDirectory(prefix="ankigen-", ignore_cleanup_errors=True) as directory:
        yield Path(directory)
