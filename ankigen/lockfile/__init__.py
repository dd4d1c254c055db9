"""`ankigen.lock`, which stores the identity of every note and note type between builds."""

from ankigen.lockfile.records import (
    LOCK_FILE_NAME,
    Doubt,
    Lock,
    NoteRecord,
    NoteTypeRecord,
    has_same_cards,
    is_within_path,
    list_doubts,
    merge_type_records,
)
from ankigen.lockfile.text_format import format_lock, is_lock_current, list_locked_decks, parse_lock, read_lock

__all__ = [
    "LOCK_FILE_NAME",
    "Doubt",
    "Lock",
    "NoteRecord",
    "NoteTypeRecord",
    "format_lock",
    "has_same_cards",
    "is_lock_current",
    "is_within_path",
    "list_doubts",
    "list_locked_decks",
    "merge_type_records",
    "parse_lock",
    "read_lock",
]
