"""Orders the packages that are synced as the source, so that an older release does not undo a newer one.

A package has no release number. Its modified times order edits and additions, but a move or a removal changes none.
The time of its collection also covers the notes that the author has removed.
"""

from pathlib import Path

import msgspec

from ankigen.anki.apkg_reader.archive import PackageArchive
from ankigen.anki.apkg_reader.package import open_package_database
from ankigen.anki.ids import hash_parts
from ankigen.diagnostics import InputError, make_error
from ankigen.pipeline import BuildPlan
from ankigen.record import Record
from ankigen.sync.inputs import PACKAGE_PREFIX, TextSide
from ankigen.sync.state import SyncState, read_state_file
from ankigen.system.files import get_display_path

OVERRIDE_ADVICE = "sync the latest release, or pass --prefer text to apply this one"


class _Release(Record, frozen=True, array_like=False):
    digest: str  # of its notes, their decks and its note types
    latest_time: int  # the latest modified time in it or in a release that it followed
    file_time: int  # in nanoseconds


class _History(Record, frozen=True, array_like=False):
    releases: dict[str, _Release]  # by the `file` of their base notes, in the order of their last sync
    first_times: dict[str, int]  # by GUID: the earliest modified time of the note in any release
    note_times: dict[str, int]  # by GUID: the modified time of the synced version
    type_times: dict[int, int]  # likewise, by note type id


class ReleaseOrder:
    """Compares the package of `build` with the releases that `state` was synced with."""

    def __init__(self, build: BuildPlan, text: TextSide, state: SyncState) -> None:
        self._text = text
        self._state = state
        self._path = build.loaded_project.files[0].path
        self._file = min(note.file for note in text.notes.values())
        self._history = _History(releases={}, first_times={}, note_times={}, type_times={})
        if state.releases_path.exists():
            self._history = read_state_file(state.releases_path, _History)
        releases = [release for file, release in self._history.releases.items() if file in text.release_files]
        self._previous_release = releases[-1] if releases else None
        # The lock of a project around the package gives a note that differs from it a new time, so use the origin's.
        origins = {
            note.guid: rendered.note.origin
            for note, rendered in zip(build.anki_notes, build.rendered_notes, strict=True)
            if rendered.note.origin
        }
        self._note_times = {guid: origin.modified_time for guid, origin in origins.items()}
        self._type_times = {origin.type.id: origin.type.modified_time for origin in origins.values() if origin.type}
        self._release = _Release(
            digest=_compute_digest(build, self._type_times),
            latest_time=max([*self._note_times.values(), *self._type_times.values()], default=0),
            file_time=self._path.stat().st_mtime_ns,
        )
        self._older_guids: set[str] = set()
        self._synced_time = 0

    @property
    def is_new_release(self) -> bool:
        return self._previous_release is None or self._previous_release.digest != self._release.digest

    def select_older_guids(self) -> set[str]:
        """Return the notes whose synced version is later. Raise `InputError` if the whole package is older."""
        synced_times = {guid: self._get_synced_time(guid) for guid in self._note_times}
        self._older_guids = {guid for guid, time in self._note_times.items() if 0 < time < synced_times[guid]}
        release_time = self._previous_release.latest_time if self._previous_release else 0
        self._synced_time = max([release_time, *synced_times.values()])
        if self._release.latest_time <= self._synced_time and (evidence := self._find_evidence_of_age()):
            message = f"this package {evidence}, so nothing is synced; {OVERRIDE_ADVICE}"
            raise InputError(make_error(get_display_path(self._path), 0, "older-release", message))
        return self._older_guids

    def save_release(self) -> None:
        """Record the package as the synced release, except for the result of `select_older_guids`."""
        history = self._history
        release = self._release._replace(latest_time=max(self._release.latest_time, self._synced_time))
        if self._previous_release and not self.is_new_release:
            # A second download of a release must not make the file of its successor look older.
            release = release._replace(file_time=self._previous_release.file_time)
        other_releases = {file: other for file, other in history.releases.items() if file != self._file}
        note_times = {guid: time for guid, time in self._note_times.items() if guid not in self._older_guids}
        first_times = {guid: min(time, history.first_times.get(guid, time)) for guid, time in note_times.items()}
        next_history = _History(
            releases=other_releases | {self._file: release},
            first_times=history.first_times | first_times,
            note_times=history.note_times | note_times,
            type_times=history.type_times | self._type_times,
        )
        content = msgspec.json.encode(next_history)
        if content != msgspec.json.encode(history):
            self._state.write_file(self._state.releases_path.name, content)

    def _get_synced_time(self, guid: str) -> int:
        base = self._state.notes.get(guid)
        if base is None:
            return 0
        if not base.file.startswith(PACKAGE_PREFIX) and (record := self._text.previous_records.get(guid)):
            return record.modified_time  # it was synced from the text of this project
        return self._history.note_times.get(guid, 0)

    def _find_evidence_of_age(self) -> str:
        """Return why a package with no time after the synced ones is older, or "" if it may follow them."""
        history = self._history
        if not self.is_new_release:
            return ""
        if self._older_guids:
            return f"is older than what was synced: {len(self._older_guids):,} of its notes have a later version"
        if any(time < history.type_times.get(type_id, 0) for type_id, time in self._type_times.items()):
            return "is older than what was synced: one of its note types has a later version"
        if later_count := self._count_later_notes():
            return f"looks older than what was synced: it lacks {later_count:,} of the notes that were added later"
        if self._previous_release is None:
            return ""
        release = history.releases.get(self._file)
        if release and release.digest == self._release.digest:
            return "was already followed by another release"
        if self._release.file_time < self._previous_release.file_time:
            return "has no later note than the synced release, and its file is older"
        return ""

    def _count_later_notes(self) -> int:
        """Return how many of the synced notes that the package lacks were added after it was built."""
        live_guids = [guid for guid in self._text.removed_notes if self._state.notes[guid].status == "live"]
        if not live_guids:
            return 0
        package_time = max(self._release.latest_time, _read_collection_time(self._path))
        return sum(self._history.first_times.get(guid, 0) > package_time for guid in live_guids)


def _read_collection_time(path: Path) -> int:
    """Return the modified time, in seconds, of the collection in the package at `path`."""
    with open_package_database(PackageArchive(path)) as database:
        return int(database.execute("SELECT mod / 1000 FROM col").fetchone()[0])


def _compute_digest(build: BuildPlan, type_times: dict[int, int]) -> str:
    note_keys = [
        f"{note.guid} {rendered.content_hash} {note.deck}"
        for note, rendered in zip(build.anki_notes, build.rendered_notes, strict=True)
    ]
    type_keys = [f"{type_id} {time}" for type_id, time in type_times.items()]
    return hash_parts(*sorted(note_keys), *sorted(type_keys)).hex()
