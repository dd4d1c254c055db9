"""Atomic file replacement and directory locking: a failed or killed process leaves the previous files intact."""

import errno
import hashlib
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from ankigen.diagnostics import Diagnostic, InputError, make_error, make_warning


class AtomicFile:
    """A temporary file that replaces `path` on `commit`, and is deleted otherwise.

    Only one writer at a time may use an `owner`. The temporary file's name is derived from it, so the next run
    replaces the file of a killed process. With `durable`, the content is synced to disk before the replacement.
    """

    def __init__(self, path: Path, owner: str, durable: bool = True) -> None:
        self._path = Path(os.path.realpath(path))
        if os.path.exists(self._path) and not self._path.is_file():
            raise OSError(errno.EISDIR, "it is a directory" if self._path.is_dir() else "it is not a regular file")
        digest = hashlib.blake2b(os.fsencode(owner + self._path.name), digest_size=6).hexdigest()
        self._temporary_path = self._path.with_name(f".ankigen-{digest}.part")
        self._durable = durable
        self._temporary_path.unlink(missing_ok=True)
        self.file = self._temporary_path.open("xb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self.file.close()
        self._temporary_path.unlink(missing_ok=True)

    def flush_and_close(self) -> None:
        """Run every step that can fail on a full disk, so that several files can then be committed together."""
        if self.file.closed:
            return
        self.file.flush()
        if self._durable:
            os.fsync(self.file.fileno())
        self.file.close()
        with suppress(OSError):
            self._temporary_path.chmod(stat.S_IMODE(self._path.stat().st_mode))

    def matches_target(self) -> bool:
        """Return whether `path` already has the written content."""
        import filecmp

        self.flush_and_close()
        return self._path.exists() and filecmp.cmp(self._temporary_path, self._path, shallow=False)

    def commit(self) -> None:
        self.flush_and_close()
        os.replace(self._temporary_path, self._path)


@contextmanager
def wrap_write_errors(path: Path) -> Iterator[None]:
    """Convert an `OSError` in the block into an `InputError` about writing `path`."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOSPC:
            remedy = "free some space"
        else:
            remedy = f"check the permissions of {path.absolute().parent}, or choose another output path"
        message = f"cannot write this file: {error.strerror or error}; {remedy}"
        raise InputError(make_error(path, 0, "unwritable", message)) from None


@contextmanager
def lock_directory(directory: Path) -> Iterator[list[Diagnostic]]:
    """Block until no other build holds `directory`. The operating system releases the lock when the process exits.

    Yields a warning if the file system cannot lock `directory`, as on some network drives.
    """
    if sys.platform == "win32":
        import tempfile

        digest = hashlib.blake2b(os.fsencode(os.path.normcase(directory)), digest_size=8).hexdigest()
        with open(Path(tempfile.gettempdir(), f"ankigen-{digest}.busy"), "ab") as file:
            yield _acquire_lock(file.fileno(), directory)
    else:
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            yield _acquire_lock(descriptor, directory)
        finally:
            os.close(descriptor)


def _acquire_lock(descriptor: int, directory: Path) -> list[Diagnostic]:
    """Lock `descriptor` exclusively. Return a warning about `directory` if the file system has no locks."""
    if sys.platform == "win32":
        import msvcrt

        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
                return []
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # raised after a timeout of ten seconds
                    raise
    else:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError as error:
            message = (
                f"cannot lock this directory: {error.strerror or error}; "
                "concurrent builds can overwrite each other's ankigen.lock, so run one at a time"
            )
            return [make_warning(directory, 0, "flock-failed", message)]
        return []
