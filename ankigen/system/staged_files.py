"""Writes several files together: all are staged before any is replaced, so an error leaves the old ones intact."""

import os
import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from ankigen.diagnostics import InputError, make_error
from ankigen.model import MediaFile
from ankigen.system.atomic import AtomicFile, wrap_write_errors
from ankigen.system.files import get_display_path

# The bytes, a file to copy, or a function that writes to a stream.
FileContent = bytes | MediaFile | Callable[[IO[bytes]], None]


def encode_file_name(name: str) -> str:
    """Return the path string that stores `name` as UTF-8 under any locale."""
    return os.fsdecode(name.encode())


def write_files(
    files: Mapping[Path, FileContent], *, command_name: str, force: bool, replaceable_paths: Collection[Path] = ()
) -> list[Path]:
    """Write `files` in order, creating directories, and return the display paths of those that changed.

    Unless `force` is set, raise `InputError` if a file exists with other content and is not in `replaceable_paths`.
    `command_name` distinguishes the temporary files from those of other commands.
    """
    with ExitStack() as stack:
        changed_files: dict[Path, AtomicFile] = {}
        for path, content in files.items():
            with wrap_write_errors(get_display_path(path)):
                _create_parent_directories(path, stack)
                is_media = isinstance(content, MediaFile)
                staged_file = stack.enter_context(AtomicFile(path, command_name, durable=not is_media))
                write_content(staged_file.file, content)
                if not staged_file.matches_target():
                    changed_files[path] = staged_file
        if not force:
            _check_paths_unused([path for path in changed_files if path not in replaceable_paths])
        for path, staged_file in changed_files.items():
            with wrap_write_errors(get_display_path(path)):
                staged_file.commit()
        return [get_display_path(path) for path in changed_files]


def _create_parent_directories(path: Path, stack: ExitStack) -> None:
    """Create the missing ancestors of `path`. When `stack` closes, it removes those that are still empty."""
    for directory in reversed(path.parents):
        if not directory.exists():
            directory.mkdir()
            stack.callback(_remove_empty_directory, directory)


def _remove_empty_directory(directory: Path) -> None:
    with suppress(OSError):
        directory.rmdir()


def write_content(file: IO[bytes], content: FileContent) -> None:
    if isinstance(content, bytes):
        file.write(content)
    elif isinstance(content, MediaFile):
        with content.open() as stream:
            shutil.copyfileobj(stream, file)
    else:
        content(file)


def _check_paths_unused(paths: list[Path]) -> None:
    message = "this file exists and differs; choose another output path, or pass --force to replace it"
    diagnostics = [make_error(get_display_path(path), 0, "exists", message) for path in paths if path.exists()]
    if diagnostics:
        raise InputError(*diagnostics)
