"""Ids of decks, note types and notes. Learners' collections store them, so the algorithms must never change."""

import hashlib
from collections.abc import Iterator
from itertools import count

# With a 6-byte hash added, an id is far above Anki's timestamp ids and below 2**53, JavaScript's integer limit.
_DERIVED_ID_BASE: int = 2**50
_MIN_NOTE_ID_BASE: int = 10**8
_NOTE_ID_SPREAD_MS: int = 10**7  # about three hours


def hash_parts(*parts: str) -> bytes:
    """Return the SHA-256 digest of `parts`, joined by the unit separator."""
    return hashlib.sha256("\x1f".join(parts).encode()).digest()


def derive_id(*parts: str) -> int:
    """Return the id of the deck or note type that `parts` identify."""
    return _DERIVED_ID_BASE + int.from_bytes(hash_parts(*parts)[:6])


def generate_note_ids(seed: str, note_count: int, current_time: int, used_ids: set[int]) -> Iterator[int]:
    """Return increasing ids that are not in `used_ids`. Anki reads a note id as a creation time in milliseconds.

    The ids start before `current_time` (seconds) by an offset derived from `seed`, so that two decks built in the
    same second do not collide. An import would change colliding ids, and `nid:` searches would then fail.
    """
    base_id = max(current_time * 1000 - note_count, _MIN_NOTE_ID_BASE)
    offset = int.from_bytes(hash_parts(seed)[:4]) % _NOTE_ID_SPREAD_MS
    return (note_id for note_id in count(base_id - offset) if note_id not in used_ids)
