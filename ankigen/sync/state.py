"""The files in `.ankigen/`: the base of each Anki profile, backups, and the values that sync overwrote."""

import hashlib
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from ankigen.diagnostics import InputError, make_error
from ankigen.record import Record
from ankigen.sync.base import BaseNote, BaseType
from ankigen.system.atomic import wrap_write_errors
from ankigen.system.files import get_display_path
from ankigen.system.staged_files import FileContent, write_files

_DIRECTORY_NAME = ".ankigen"
_OVERWRITTEN_FILE_NAME = "overwritten.jsonl"
_BASE_PATTERN = "sync-*.json"
_STATE_PATTERN = "sync-*"
_PROFILE_DIGEST_BYTES = 6
_MAX_JOURNAL_PERCENT = 5  # of the notes; a larger journal is merged into the base file

Content = TypeVar("Content")


class Profile(Record, frozen=True):
    name: str
    media_directory: str  # as Anki's machine spells it; it identifies the collection


class OverwrittenValue(Record, frozen=True):
    note_id: int  # 0 for a part of a note type
    name: str  # of the field or the part
    value: str


class _StateFile(Record, frozen=True, array_like=False):
    version: Literal[1]
    profile: str
    types: dict[str, BaseType]
    guids: dict[str, str]
    notes: dict[str, BaseNote | None]


class SyncState:
    """The base of one profile. Notes are by GUID and name their source file, so all sources of a project share it.

    Changed notes go to a journal file, so that one edit does not rewrite the base of a large deck.
    """

    def __init__(self, project_root: Path, profile: Profile) -> None:
        self.profile = profile
        self.directory = project_root / _DIRECTORY_NAME
        self.notes: dict[str, BaseNote] = {}
        self.types: dict[str, BaseType] = {}  # by note type id
        self.guids: dict[str, str] = {}  # by note id, for exported notes that are not in `notes`
        digest = hashlib.blake2b(profile.media_directory.encode(), digest_size=_PROFILE_DIGEST_BYTES).hexdigest()
        self._base_path = self.directory / f"sync-{digest}.json"
        self._journal_path = self.directory / f"sync-{digest}-journal.json"
        self.releases_path = self.directory / f"sync-{digest}.releases"
        self._journal_guids: set[str] = set()
        self._has_unsaved_changes = False
        self._load_file(self._base_path)
        self._journal_guids = self._load_file(self._journal_path)

    @property
    def is_saved(self) -> bool:
        return self._journal_path.exists()

    def update_notes(self, notes: Mapping[str, BaseNote | None]) -> None:
        """Replace the base of each of `notes`, or delete it for None."""
        for guid, note in notes.items():
            if note != self.notes.get(guid):
                self._set_note(guid, note)
                self._journal_guids.add(guid)
                self._has_unsaved_changes = True

    def update_types(self, types: Mapping[str, BaseType]) -> None:
        self._has_unsaved_changes |= any(self.types.get(key) != value for key, value in types.items())
        self.types.update(types)

    def update_guids(self, guids: Mapping[str, str]) -> None:
        self._has_unsaved_changes |= not guids.items() <= self.guids.items()
        self.guids.update(guids)

    def save_changes(self) -> None:
        if not self._has_unsaved_changes:
            return
        self.write_file(self._journal_path.name, self._serialize_notes(self._journal_guids))
        if 100 * len(self._journal_guids) > _MAX_JOURNAL_PERCENT * len(self.notes):
            # The journal overrides the base file, so it must be current before that file is replaced.
            self.write_file(self._base_path.name, self._serialize_notes(self.notes))
            self._journal_guids = set()
            self.write_file(self._journal_path.name, self._serialize_notes(()))
        self._has_unsaved_changes = False

    def write_file(self, name: str, content: FileContent) -> Path:
        """Write the file `name` of the state directory atomically, and return its display path."""
        files = {**self._get_ignore_file(), self.directory / name: content}
        write_files(files, command_name="sync", force=True)
        return get_display_path(self.directory / name)

    def save_overwritten_values(self, values: Sequence[OverwrittenValue]) -> Path:
        """Append `values` to the log of overwritten values, and return its display path."""
        write_files(self._get_ignore_file(), command_name="sync", force=True)
        path = get_display_path(self.directory / _OVERWRITTEN_FILE_NAME)
        context = {"time": time.strftime("%Y-%m-%dT%H:%M:%S%z"), "profile": self.profile.name}
        with wrap_write_errors(path), path.open("ab") as file:
            file.writelines(msgspec.json.encode(context | msgspec.structs.asdict(value)) + b"\n" for value in values)
            file.flush()
            os.fsync(file.fileno())
        return path

    def _get_ignore_file(self) -> dict[Path, FileContent]:
        return {self.directory / ".gitignore": b"*\n"}

    def _set_note(self, guid: str, note: BaseNote | None) -> None:
        if note is None:
            self.notes.pop(guid, None)
        else:
            self.notes[guid] = note

    def _load_file(self, path: Path) -> set[str]:
        """Apply the file at `path`, if it exists, and return its GUIDs."""
        if not path.exists():
            return set()
        content = read_state_file(path, _StateFile)
        for guid, note in content.notes.items():
            self._set_note(guid, note)
        self.types = content.types
        self.guids = content.guids
        return set(content.notes)

    def _serialize_notes(self, guids: Iterable[str]) -> bytes:
        notes = {guid: self.notes.get(guid) for guid in guids}
        content = _StateFile(version=1, profile=self.profile.name, types=self.types, guids=self.guids, notes=notes)
        return msgspec.json.encode(content)


def list_synced_guids(project_root: Path) -> set[str]:
    """Return the GUIDs in the bases of all profiles that `project_root` was synced with."""
    return {guid for content in _read_all_files(project_root) for guid, note in content.notes.items() if note}


def list_synced_profiles(project_root: Path) -> set[str]:
    return {content.profile for content in _read_all_files(project_root)}


def _read_all_files(project_root: Path) -> list[_StateFile]:
    return [read_state_file(path, _StateFile) for path in (project_root / _DIRECTORY_NAME).glob(_BASE_PATTERN)]


def read_state_file(path: Path, content_type: type[Content]) -> Content:
    """Return the JSON file at `path` as `content_type`. Raise `InputError` if it has other content."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=content_type)
    except ValueError:
        message = (
            f"this sync base is corrupt or from a newer ankigen; delete the files {_STATE_PATTERN} in its directory, "
            "and the next sync reports each difference as a conflict"
        )
        raise InputError(make_error(get_display_path(path), 0, "bad-sync-base", message)) from None
