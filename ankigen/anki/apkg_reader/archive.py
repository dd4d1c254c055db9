"""The zip archive that holds a package's database and media. Its member names and declared sizes are untrusted."""

import io
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import zstandard

from ankigen import limits
from ankigen.anki.apkg_reader.protobuf import Message
from ankigen.diagnostics import InputError, make_error
from ankigen.model import MediaFile
from ankigen.record import Record
from ankigen.system.files import normalize_text

_ZSTD_DATABASE_NAME = "collection.anki21b"
# Newest first: beside a newer database, the older one is a stub that tells old Anki versions to update.
_DATABASE_NAMES = (_ZSTD_DATABASE_NAME, "collection.anki21", "collection.anki2")
_MEDIA_INDEX_NAME = "media"
# Anki reads no other compression method, and zipfile decompresses the others without a size limit.
_COMPRESSION_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# zipfile raises RuntimeError for an encrypted member.
_READ_ERRORS = (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, EOFError, OSError, RuntimeError, ValueError)
_COPY_BLOCK_BYTES = 1 << 20
_MAX_DISPLAYED_NAME_LENGTH = 40

# Field numbers of Anki's `MediaEntries` and `MediaEntry` messages.
_MEDIA_ENTRIES = 1
_ENTRY_FILE_NAME = 1
_ENTRY_SIZE = 2
_ENTRY_MEMBER_NUMBER = 255


class _MediaEntry(Record, frozen=True):
    member_name: str
    file_name: str
    size: int  # in bytes, decompressed


def make_corrupt_package_error(path: Path, cause: str) -> InputError:
    message = f"this Anki package is corrupt: {cause}; download or export it again"
    return InputError(make_error(path, 0, "bad-package", message))


def _make_limit_error(path: Path, subject: str, max_bytes: int) -> InputError:
    message = f"{subject} exceeds the limit of {max_bytes // 10**6:,} MB when decompressed; export a part of the deck"
    return InputError(make_error(path, 0, "limit", message))


class _LimitedReader(io.RawIOBase):
    """Reads at most `max_bytes` of `stream`. Its errors name the package, whichever module reads from it."""

    def __init__(self, stream: IO[bytes], max_bytes: int, limit_error: InputError, read_error: InputError) -> None:
        self._stream = stream
        self._remaining_bytes = max_bytes
        self._limit_error = limit_error
        self._read_error = read_error

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except _READ_ERRORS:
            raise self._read_error from None
        self._remaining_bytes -= len(data)
        if self._remaining_bytes < 0:
            raise self._limit_error
        buffer[: len(data)] = data
        return len(data)


class PackageArchive:
    def __init__(self, path: Path) -> None:
        self.path = path
        # The file stays open while its media is in use: reading the zip directory for each file would be quadratic.
        self._zip_file = _open_zip_file(path)
        self._members = {member.filename: member for member in self._zip_file.infolist()}
        self._database_name = next((name for name in _DATABASE_NAMES if name in self._members), "")
        if not self._database_name:
            raise make_corrupt_package_error(path, "it contains no collection")
        self._uses_zstd = self._database_name == _ZSTD_DATABASE_NAME

    def copy_database(self, target: IO[bytes]) -> None:
        max_bytes = limits.PACKAGE_DATABASE_BYTES
        limit_error = _make_limit_error(self.path, "the collection", max_bytes)
        with self._open_member(self._database_name, max_bytes, limit_error) as stream:
            shutil.copyfileobj(stream, target, _COPY_BLOCK_BYTES)

    def list_media(self) -> dict[str, MediaFile]:
        """Return the media files by the name that notes use, which is arbitrary text and not a safe path."""
        entries = self._read_media_index()
        if any(entry.size > limits.FILE_BYTES for entry in entries):
            raise _make_limit_error(self.path, "a media file", limits.FILE_BYTES)
        if sum(entry.size for entry in entries) > limits.PACKAGE_MEDIA_BYTES:
            raise _make_limit_error(self.path, "the total size of the media", limits.PACKAGE_MEDIA_BYTES)
        size_error = make_corrupt_package_error(self.path, "a media file exceeds its declared size")
        return {
            entry.file_name: MediaFile(
                name=entry.file_name,
                open=partial(self._open_member, entry.member_name, entry.size, size_error),
                size=entry.size,
            )
            for entry in entries
        }

    @contextmanager
    def _open_member(self, name: str, max_bytes: int, limit_error: InputError) -> Iterator[IO[bytes]]:
        cause = f"its member `{name[:_MAX_DISPLAYED_NAME_LENGTH]}` cannot be decompressed"
        read_error = make_corrupt_package_error(self.path, cause)
        if self._members[name].compress_type not in _COMPRESSION_METHODS:
            raise read_error
        with ExitStack() as stack:
            try:
                stream = stack.enter_context(self._zip_file.open(name))
            except _READ_ERRORS:
                raise read_error from None
            if self._uses_zstd:
                stream = stack.enter_context(zstandard.ZstdDecompressor().stream_reader(stream))
            yield cast(IO[bytes], io.BufferedReader(_LimitedReader(stream, max_bytes, limit_error, read_error)))

    def _read_media_index(self) -> list[_MediaEntry]:
        """Return the entries of the media index whose member exists."""
        if _MEDIA_INDEX_NAME not in self._members:
            return []
        limit_error = _make_limit_error(self.path, "the media index", limits.FILE_BYTES)
        with self._open_member(_MEDIA_INDEX_NAME, limits.FILE_BYTES, limit_error) as stream:
            data = stream.read()
        parse_index = self._parse_protobuf_index if self._uses_zstd else self._parse_json_index
        try:
            return list(parse_index(data))
        except (ValueError, AttributeError, TypeError, RecursionError):
            raise make_corrupt_package_error(self.path, "its media index cannot be parsed") from None

    def _parse_protobuf_index(self, data: bytes) -> Iterator[_MediaEntry]:
        for index, message in enumerate(Message(data).get_messages(_MEDIA_ENTRIES)):
            member_name = str(message.get_integer(_ENTRY_MEMBER_NUMBER, default=index))
            if member_name in self._members:
                yield _MediaEntry(
                    member_name=member_name,
                    file_name=normalize_text(message.get_text(_ENTRY_FILE_NAME)),
                    size=message.get_integer(_ENTRY_SIZE),
                )

    def _parse_json_index(self, data: bytes) -> Iterator[_MediaEntry]:
        for member_name, file_name in json.loads(data or b"{}").items():
            if member_name in self._members:
                yield _MediaEntry(
                    member_name=member_name,
                    file_name=normalize_text(file_name.encode().decode()),  # raises for a lone surrogate
                    size=self._members[member_name].file_size,
                )


def _open_zip_file(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(make_error(path, 0, "unreadable", f"cannot read this file: {error.strerror}")) from None
    except _READ_ERRORS:
        raise make_corrupt_package_error(path, "it is not a zip file, or it is truncated") from None
