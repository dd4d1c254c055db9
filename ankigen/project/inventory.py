"""Reports every file of a source as read or skipped."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ankigen.anki.media import MEDIA_SUFFIXES
from ankigen.config.settings import CONFIG_FILE_NAME
from ankigen.diagnostics import Diagnostic
from ankigen.lockfile import LOCK_FILE_NAME
from ankigen.project.discovery import Project
from ankigen.project.parsed_file import ParsedFile
from ankigen.readers.registry import SOURCE_SUFFIXES
from ankigen.record import Record
from ankigen.system.files import get_display_path, get_suffix

_SKIPPED_PREFIX = "skipped: "
_OUTPUT_SUFFIX = ".apkg"


class FileReport(Record, frozen=True):
    path: str  # the display path; that of a directory ends with `/`
    format: str = ""  # empty if the file is skipped
    note_count: int = 0
    unused_lines: Sequence[tuple[int, str]] = ()  # the number and an excerpt of each
    skip_reason: str = ""


def list_file_reports(
    project: Project, parsed_files: Mapping[Path, ParsedFile], diagnostics: Sequence[Diagnostic]
) -> list[FileReport]:
    """Return a report for each file of `project`, except hidden files, media, and ankigen's own files."""
    reports = [
        FileReport(
            path=str(get_display_path(path)),
            format=file.format,
            note_count=len(file.result.notes),
            unused_lines=file.unused_lines,
        )
        for path, file in parsed_files.items()
    ]
    reasons = {
        diagnostic.path: diagnostic.message.removeprefix(_SKIPPED_PREFIX).partition(";")[0]
        for diagnostic in diagnostics
        if diagnostic.message.startswith(_SKIPPED_PREFIX)
    }
    for path in _iter_entries(project):
        if path not in parsed_files:
            display_path = f"{get_display_path(path)}{'/' if path.is_dir() else ''}"
            reason = reasons.get(display_path) or _explain_skip(project, path)
            reports.append(FileReport(path=display_path, skip_reason=reason))
    return reports


def _iter_entries(project: Project) -> Iterator[Path]:
    """Yield the files below the source directory, and the directories that a scan does not enter."""
    for directory_name, subdirectories, file_names in os.walk(project.source):
        directory = Path(directory_name)
        paths = [directory / name for name in sorted(subdirectories) if not name.startswith(".")]
        subdirectories[:] = [path.name for path in paths if project.may_hold_cards(path) and not path.is_symlink()]
        yield from (path for path in paths if path.name not in subdirectories and path != project.root / "templates")
        yield from (directory / name for name in sorted(file_names) if _is_reported_name(name))


def _is_reported_name(name: str) -> bool:
    if name.startswith(".") or name in (CONFIG_FILE_NAME, LOCK_FILE_NAME):
        return False
    return get_suffix(name) not in MEDIA_SUFFIXES and get_suffix(name) != _OUTPUT_SUFFIX


def _explain_skip(project: Project, path: Path) -> str:
    if project.is_excluded(project.get_relative_path(path)):
        return "`exclude` matches it"
    if path.is_dir():
        return "this directory is not searched for cards"
    if get_suffix(path.name) not in SOURCE_SUFFIXES:
        return "files of this type are not searched for cards"
    return "no cards found"
