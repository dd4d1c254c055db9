"""The lock records of notes that are not removed, by source file."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ankigen.diagnostics import InputError
from ankigen.lockfile import LOCK_FILE_NAME, NoteRecord, read_lock
from ankigen.project.discovery import Project
from ankigen.system.files import normalize_file_name


class LiveRecords:
    """Reads each lock on first use, since most builds select their files without it."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._records_by_directory: dict[Path, dict[str, list[NoteRecord]]] = {}

    def get_records(self, path: Path) -> Sequence[NoteRecord]:
        """Return the records of `path` in the project's lock or, failing that, in a subdirectory's lock."""
        for directory in reversed(path.parents):
            if directory.is_relative_to(self._root):
                relative_path = normalize_file_name(path.relative_to(directory).as_posix())
                if records := self._load_lock(directory).get(relative_path):
                    return records
        return ()

    @cached_property
    def guids(self) -> set[str]:
        return {record.guid for records in self._load_lock(self._root).values() for record in records}

    def _load_lock(self, directory: Path) -> dict[str, list[NoteRecord]]:
        if directory not in self._records_by_directory:
            try:
                records = read_lock(directory / LOCK_FILE_NAME).notes
            except InputError:
                records = ()  # the identity step reports a corrupt lock
            records_by_file: dict[str, list[NoteRecord]] = {}
            for record in records:
                if not record.removed:
                    records_by_file.setdefault(record.file, []).append(record)
            self._records_by_directory[directory] = records_by_file
        return self._records_by_directory[directory]
