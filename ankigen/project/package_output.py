"""The output path of a build, and the file that may already exist there."""

import hashlib
import os
import zipfile
from pathlib import Path

from ankigen.anki.previous_package import PreviousPackage
from ankigen.diagnostics import InputError, make_error
from ankigen.patterns import define_pattern
from ankigen.project.cache import load_output_digest, save_output_digest
from ankigen.project.loader import LoadedProject
from ankigen.system.files import StrPath

_RESERVED_CHARACTERS = define_pattern(r'[\\/:*?"<>|]+')  # not allowed in a file name on Windows
_MAX_STEM_LENGTH = 60


def get_output_path(output: StrPath | None, loaded_project: LoadedProject) -> Path:
    """Return `output`, or by default a name from the source file's stem or, for a directory, from its root deck."""
    if output is not None:
        return Path(output)
    source = loaded_project.project.source
    if not source.is_dir():
        return Path(f"{source.stem}.apkg")
    stem = _RESERVED_CHARACTERS.sub("-", loaded_project.root_deck)[:_MAX_STEM_LENGTH].strip(". ") or "deck"
    return Path(os.fsdecode(f"{stem}.apkg".encode()))  # UTF-8 under every locale


def record_output(path: Path, source: Path, fingerprint: str, lock_text: bytes) -> None:
    """Note in the cache that the package at `path` was written together with the lock `lock_text`."""
    save_output_digest(source, _compute_output_digest(path, fingerprint, lock_text))


def _is_recorded_output(path: Path, loaded_project: LoadedProject, lock_text: bytes) -> bool:
    digest = load_output_digest(loaded_project.project.source)
    return bool(digest) and digest == _compute_output_digest(path, loaded_project.fingerprint, lock_text)


def _compute_output_digest(path: Path, fingerprint: str, lock_text: bytes) -> bytes:
    """Return a digest of the code, the lock and the checksums in the archive at `path`; empty if that is unreadable."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                (member.filename, member.date_time, member.file_size, member.CRC) for member in archive.infolist()
            ]
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return b""
    digest = hashlib.sha256(ascii((fingerprint, members)).encode())
    digest.update(lock_text)
    return digest.digest()


def read_existing_output(path: Path, loaded_project: LoadedProject, lock_text: bytes) -> PreviousPackage | None:
    """Return the package at `path`, or None if there is no such file or ankigen did not build it.

    A package that was written together with `lock_text` adds nothing to that lock, so it is returned without contents.
    """
    if not os.path.isfile(path):
        return None
    if _is_recorded_output(path, loaded_project, lock_text):
        return PreviousPackage(path=path, notes={}, note_types={}, deck_names={})
    from ankigen.anki.previous_package_reader import read_previous_package

    try:
        return read_previous_package(path)
    except OSError as error:
        message = (
            f"cannot check that this file is an earlier build: {error.strerror or error}; "
            "check its permissions, or name another output with -o NAME.apkg"
        )
        raise InputError(make_error(path, 0, "unwritable", message)) from None


def check_output_is_replaceable(path: Path, loaded_project: LoadedProject, is_previous_package: bool) -> None:
    """Raise `InputError` unless `path` is absent, empty or a previous package.

    An export from Anki can hold the only copy of a learner's reviews.
    """
    has_content = os.path.isfile(path) and os.path.getsize(path) > 0
    if has_content and any(file.path.exists() and path.samefile(file.path) for file in loaded_project.files):
        reason = "is the source of this build"
    elif path.name == loaded_project.project.lock_path.name or (has_content and not is_previous_package):
        reason = "is not an earlier build"
    else:
        return
    message = f"the package would replace this file, which {reason}; name another with -o NAME.apkg"
    raise InputError(make_error(path, 0, "unwritable", message))
