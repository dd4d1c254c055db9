"""A lock has format 2 only while a record needs one of its keys, and format 1 stays valid."""

import pytest

from ankigen.lockfile import Lock, NoteRecord, NoteTypeRecord, format_lock, is_lock_current, parse_lock

NOTE_TYPE = NoteTypeRecord(
    note_type_id=1, type_key="basic", name="Basic", modified_time=1, content_hash="h", field_names=[], card_names=[]
)
NOTE = NoteRecord(
    guid="g",
    note_id=1,
    note_type_id=1,
    modified_time=1,
    content_hash="h",
    type_key="basic",
    file="a.md",
    deck="A",
    question="q",
    answer="a",
)
TYPE_WITH_FILES = NOTE_TYPE._replace(file_hashes={"_font.ttf": "h"})


def format_records(note=NOTE, note_type=NOTE_TYPE):
    return format_lock([note], {1: note_type}, Lock())


@pytest.mark.parametrize(
    ("note", "note_type", "expected_version"),
    [
        (NOTE, NOTE_TYPE, 1),
        (NOTE._replace(removed=True, tags=["t"]), NOTE_TYPE._replace(revision=2), 1),
        (NOTE._replace(doubt="other"), NOTE_TYPE, 2),
        (NOTE._replace(adopted=True), NOTE_TYPE, 2),
        (NOTE, TYPE_WITH_FILES, 2),
    ],
)
def test_the_header_has_the_lowest_sufficient_format(note, note_type, expected_version):
    text = format_records(note, note_type)
    lock = parse_lock(text, "ankigen.lock")
    assert text.decode().startswith(f"ankigen.lock format {expected_version}\n")
    assert (lock.notes, lock.types) == ([note], {1: note_type})


def test_a_format_1_lock_is_current_if_it_lacks_only_later_keys():
    lock = parse_lock(format_records(), "ankigen.lock")
    assert is_lock_current(lock, format_records(note_type=TYPE_WITH_FILES))
    assert not is_lock_current(lock, format_records(NOTE._replace(answer="b"), TYPE_WITH_FILES))


def test_a_format_2_lock_is_stale_if_a_later_key_changes():
    lock = parse_lock(format_records(note_type=TYPE_WITH_FILES), "ankigen.lock")
    assert not is_lock_current(lock, format_records(NOTE._replace(doubt="other"), TYPE_WITH_FILES))
