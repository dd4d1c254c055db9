"""Converts the build cache to and from MessagePack. The annotations of these records are the schema.

A change needs no migration: a file that does not fit the schema is discarded, and cache keys include a fingerprint of
the code.
"""

from collections.abc import Sequence

import msgspec

from ankigen.config.media import MediaSearch
from ankigen.config.settings import Settings
from ankigen.diagnostics import Diagnostic
from ankigen.model import Note
from ankigen.record import BulkRecord, Record
from ankigen.render.note import RenderedFields


class CachedFile(BulkRecord, frozen=True):
    """A `Candidate` that declares cards, without what only a package has: note types, media and deck descriptions."""

    format: str
    settings: Settings
    notes: Sequence[Note]
    diagnostics: Sequence[Diagnostic]
    title: str
    confidence: float
    has_ambiguous_labels: bool
    unused_lines: Sequence[tuple[int, str]]
    has_given_format: bool
    is_export: bool
    media_searches: Sequence[MediaSearch]  # by its reader; the entry is valid while they have the same results


class StoredCache(Record, frozen=True):
    """The attributes of the same names in `BuildCache`."""

    files: dict[str, CachedFile]
    rendered_fields: dict[str, RenderedFields]
    note_keys: dict[str, list[str]]


def serialize_cache(cache: StoredCache) -> bytes:
    """Raise `ValueError` if `cache` has a string that is not valid Unicode, such as a file name."""
    return msgspec.msgpack.encode(cache)


def deserialize_cache(data: bytes | memoryview) -> StoredCache | None:
    """Return None if `data` does not fit the schema."""
    try:
        return msgspec.msgpack.decode(data, type=StoredCache)
    except msgspec.DecodeError:
        return None
