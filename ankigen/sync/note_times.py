"""Reads the modified times of notes, the slowest request of a sync, while the text is being built."""

import time
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress

from ankigen.anki.search import build_id_search
from ankigen.diagnostics import InputError
from ankigen.sync.client import AnkiClient, make_action

MISSING_NOTE_TIME = 0
_MAX_PREFETCH_SECONDS = 5.0  # the new add-on closes a connection after 10 s


class NoteTimeReader:
    """Never asks for the time of a missing note, which takes the add-on up to 100 ms."""

    def __init__(self, client: AnkiClient) -> None:
        self._client = client
        self._prefetched_times: dict[int, int] = {}

    @contextmanager
    def prefetch_times(self, note_ids: Set[int], existing_ids: Set[int]) -> Iterator[None]:
        """Have Anki look up `note_ids` while the block runs, for the next `read_times`. The block sends no request."""
        requested_ids = sorted(note_ids & existing_ids)
        if not requested_ids:
            yield
            return
        start_time = time.monotonic()
        with self._client.start_action(make_action("notesModTime", notes=requested_ids)) as receive_response:
            try:
                yield
            except InputError:
                with suppress(InputError):  # the error in the text is the one to report
                    receive_response()
                raise
            if time.monotonic() - start_time <= _MAX_PREFETCH_SECONDS:
                self._prefetched_times = _parse_times(note_ids, self._client.get_result(receive_response()))

    def read_times(self, note_ids: Set[int]) -> dict[int, int]:
        """Return the modified time of at least each of `note_ids`, or `MISSING_NOTE_TIME`."""
        times, self._prefetched_times = self._prefetched_times, {}
        if other_ids := note_ids - times.keys():
            existing_ids = self._client.invoke_action("findNotes", query=build_id_search(other_ids))
            items = self._client.invoke_action("notesModTime", notes=existing_ids) if existing_ids else []
            times |= _parse_times(other_ids, items)
        return times


def _parse_times(note_ids: Set[int], items: list[dict[str, int]]) -> dict[int, int]:
    return dict.fromkeys(note_ids, MISSING_NOTE_TIME) | {item["noteId"]: item["mod"] for item in items if item}
