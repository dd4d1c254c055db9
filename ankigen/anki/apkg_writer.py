"""Writing the ZIP archive of an .apkg file."""

import json
import shutil
import zipfile
from collections.abc import Mapping, Sequence
from typing import IO

from ankigen.anki.collection import create_collection, serialize_collection
from ankigen.model import AnkiNote, MediaFile
from ankigen.system.files import get_suffix

_COMPRESSIBLE_SUFFIXES = (".bmp", ".css", ".js", ".otf", ".svg", ".tif", ".tiff", ".ttf", ".wav")
_ZIP_SYSTEM_UNIX = 3
_ZIP_FILE_ATTRIBUTES = 0o644 << 16  # a ZIP member stores its Unix mode in the upper 16 bits


def write_package(
    file: IO[bytes],
    notes: Sequence[AnkiNote],
    descriptions: Mapping[str, str],
    media: Mapping[str, MediaFile],
    due_positions: Sequence[int] = (),
) -> None:
    """Write a package of `notes` and `media` to `file`. The other parameters are as for `create_collection`."""
    write_archive(file, serialize_collection(create_collection(notes, descriptions, due_positions)), media)


def write_archive(file: IO[bytes], database: bytes, media: Mapping[str, MediaFile]) -> None:
    """Write a package to `file`. `database` is a result of `serialize_collection`."""
    media_names = {str(index): name for index, name in enumerate(sorted(media))}  # by ZIP member name
    with zipfile.ZipFile(file, "w") as package:
        package.writestr(_create_zip_member("collection.anki2"), database, compresslevel=1)
        package.writestr(_create_zip_member("media"), json.dumps(media_names))
        for member_name, media_name in media_names.items():
            member = _create_zip_member(member_name, compress=get_suffix(media_name) in _COMPRESSIBLE_SUFFIXES)
            member.file_size = media[media_name].size
            with media[media_name].open() as source, package.open(member, "w") as target:
                shutil.copyfileobj(source, target)


def _create_zip_member(name: str, *, compress: bool = True) -> zipfile.ZipInfo:
    """Return a member with a fixed date and Unix attributes, so that the package is reproducible on any platform."""
    member = zipfile.ZipInfo(name)
    member.create_system = _ZIP_SYSTEM_UNIX
    member.external_attr = _ZIP_FILE_ATTRIBUTES
    member.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    return member
