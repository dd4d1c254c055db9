"""Media file types, and the content-addressed file names that a package uses."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping

from ankigen.model import MediaFile
from ankigen.patterns import define_pattern
from ankigen.system.files import get_suffix

IMAGE_SUFFIXES = frozenset(
    {".apng", ".avif", ".bmp", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp"}
)
AUDIO_SUFFIXES = frozenset({".aac", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".spx", ".wav"})
VIDEO_SUFFIXES = frozenset({".3gp", ".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".ogv", ".webm"})
FONT_SUFFIXES = frozenset({".otf", ".ttf", ".woff", ".woff2"})
MEDIA_SUFFIXES = IMAGE_SUFFIXES | AUDIO_SUFFIXES | VIDEO_SUFFIXES
REMOTE_URL = define_pattern(r"(?i)https?://|//")
_HASH_LENGTH = 12
_MAX_STEM_LENGTH = 40
_BLOCK_SIZE = 1 << 20
_FLAT_NAME = define_pattern(r"(?!\.+$)[^/\\\x00-\x1f]+")  # valid in Anki's media directory
_HASHED_NAME = define_pattern(rf"(?P<stem>[\w-]+)-(?P<hash>[0-9a-f]{{{_HASH_LENGTH}}})(?P<suffix>\.\w+)")


def strip_content_hash(name: str) -> str:
    """Return `name` without the hash that `add_content_hash` inserts."""
    match = _HASHED_NAME.fullmatch(name)
    return match["stem"] + match["suffix"] if match else name


def hash_content(file: MediaFile) -> str:
    """Return the hash of `file` that `add_content_hash` inserts into its name."""
    digest = hashlib.sha256()
    with file.open() as stream:
        while block := stream.read(_BLOCK_SIZE):
            digest.update(block)
    return digest.hexdigest()[:_HASH_LENGTH]


def add_content_hash(name: str, file: MediaFile, prefix: str = "") -> MediaFile:
    """Return `file` renamed to `{prefix}{stem}-{hash}{suffix}`, which is unique in Anki's flat media directory."""
    return file._replace(name=_format_hashed_name(name, hash_content(file), prefix))


def _format_hashed_name(name: str, content_hash: str, prefix: str = "") -> str:
    if _has_content_hash(name, content_hash) and name.isascii() and name.startswith(prefix):
        return name
    return f"{prefix}{slugify_stem(name)}-{content_hash}{get_suffix(name)}"


def _has_content_hash(name: str, content_hash: str) -> bool:
    match = _HASHED_NAME.fullmatch(name)
    return match is not None and match["hash"] == content_hash


def slugify_stem(name: str) -> str:
    """Return the stem of `name` as lowercase ASCII letters, digits and hyphens."""
    stem = os.path.splitext(name)[0]
    ascii_stem = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode().lower()
    slug = re.sub(r"[^a-z0-9]+", "-", ascii_stem)
    return slug[:_MAX_STEM_LENGTH].strip("-") or "media"


class KeptMediaNames:
    """The names under which learners already have files, with the hash of the content that they have.

    A file keeps such a name only while it has that content, since an import does not replace a learner's file.
    """

    def __init__(self, content_hashes: Mapping[str, str]) -> None:
        self.content_hashes = {name: digest for name, digest in content_hashes.items() if _FLAT_NAME.fullmatch(name)}
        self._names_by_hash = {digest: name for name, digest in sorted(self.content_hashes.items(), reverse=True)}

    def assign_name(self, name: str, file: MediaFile) -> MediaFile:
        """Return `file`, whose name in the project is `name`, under its kept name or else with its content hash."""
        content_hash = hash_content(file)
        if self.content_hashes.get(name) == content_hash:
            return file._replace(name=name)
        hashed_name = _format_hashed_name(name, content_hash)
        if name in self.content_hashes or hashed_name == name:
            return file._replace(name=hashed_name)
        # The file may have been renamed, as `convert` does with a name that a file system or Markdown rejects.
        return file._replace(name=self._names_by_hash.get(content_hash, hashed_name))


def hash_plain_names(files: Iterable[MediaFile]) -> dict[str, str]:
    """Return the content hash of each of `files` by name, except where the name has that hash and so needs no keeping."""
    content_hashes = {file.name: hash_content(file) for file in files}
    return {name: digest for name, digest in content_hashes.items() if _format_hashed_name(name, digest) != name}
