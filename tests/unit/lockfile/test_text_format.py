"""A lock reads back as it was written, and each kind of damage is reported with its line and cause."""

import json

import pytest

from ankigen.diagnostics import InputError
from ankigen.lockfile import Lock, NoteRecord, NoteTypeRecord, format_lock, list_locked_decks, parse_lock, read_lock
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START

TYPE_RECORD = NoteTypeRecord(
    note_type_id=7,
    type_key="basic",
    name="basic (Deck)",
    modified_time=100,
    content_hash="t",
    field_names=["Front", "Back"],
    card_names=["Card"],
)
NOTE_RECORD = NoteRecord(
    guid="g",
    note_id=1,
    note_type_id=7,
    modified_time=100,
    content_hash="h",
    type_key="basic",
    file="week/a.md",
    deck="Deck",
    question="Q",
    answer="A",
)
TYPE_LINE_NUMBER, NOTE_LINE_NUMBER, END_LINE_NUMBER = 3, 4, 5
LOCK_TEXT = format_lock([NOTE_RECORD], {7: TYPE_RECORD}, Lock()).decode()
LINES = LOCK_TEXT.splitlines()


def parse_text(text):
    return parse_lock(text.encode(), "ankigen.lock")


def replace_line(line_number, *new_lines):
    return "\n".join([*LINES[: line_number - 1], *new_lines, *LINES[line_number:], ""])


def change_keys(line_number, changes):
    """Return the JSON line at `line_number` with `changes` applied. A value of None deletes its key."""
    values = json.loads(LINES[line_number - 1]) | changes
    return json.dumps({key: value for key, value in values.items() if value is not None})


def assert_damage(data, expected_line, expected_cause):
    with pytest.raises(InputError) as raised:
        parse_lock(data, "ankigen.lock")
    (diagnostic,) = raised.value.problems
    assert (diagnostic.path, diagnostic.line, diagnostic.code) == ("ankigen.lock", expected_line, "bad-lock")
    assert diagnostic.message.startswith(f"the lock is damaged: {expected_cause}")
    assert "restore it from git" in diagnostic.message


def test_keys_have_a_fixed_order_and_defaults_are_omitted():
    assert LINES[TYPE_LINE_NUMBER - 1 :] == [
        '{"mid":7,"type":"basic","name":"basic (Deck)","time":100,"hash":"t","fields":["Front","Back"],"cards":["Card"]}',
        '{"guid":"g","nid":1,"mid":7,"time":100,"hash":"h","type":"basic","file":"week/a.md","deck":"Deck","q":"Q","a":"A"}',
        "end",
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"extra": "E", "tags": ["x", "y::z"], "explicit_id": "name", "removed": True, "content_hash": ""},
        {"question": f"{CLOZE_START}a{CLOZE_END} b", "card_numbers": [3], "empty_cards": {"1": "b"}},
        {"answer": '図 "é" \\ \n \r\n \x85 \u2028 \u2029 😀'},
        {"question": "<<<<<<< HEAD", "answer": "end"},
    ],
)
def test_records_survive_a_round_trip(changes):
    record = NOTE_RECORD._replace(**changes)
    type_records = {7: TYPE_RECORD._replace(revision=2, file_hashes={"_font.woff": "f"})}
    text = format_lock([record], type_records, Lock()).decode()
    lock = parse_text(text)
    assert (lock.notes, lock.types, lock.text) == ([record], type_records, text.encode())
    assert format_lock(lock.notes, lock.types, Lock()).decode() == text
    assert len(text.splitlines()) == END_LINE_NUMBER
    assert CLOZE_START not in text


def test_a_byte_order_mark_and_crlf_are_no_change():
    assert parse_text("\ufeff" + LOCK_TEXT.replace("\n", "\r\n")) == parse_text(LOCK_TEXT)


def test_an_unchanged_record_keeps_its_line():
    text = replace_line(NOTE_LINE_NUMBER, change_keys(NOTE_LINE_NUMBER, {}))  # with spaces after separators
    lock = parse_text(text)
    assert format_lock(lock.notes, lock.types, lock).decode() == text != LOCK_TEXT


def test_conflicting_versions_merge_into_the_newest_record_without_a_hash():
    newer_line = change_keys(NOTE_LINE_NUMBER, {"time": 200, "hash": "other", "a": "B", "nid": 2})
    conflict = ["<<<<<<< HEAD", LINES[NOTE_LINE_NUMBER - 1], "=======", newer_line, ">>>>>>> other"]
    lock = parse_text(replace_line(NOTE_LINE_NUMBER, *conflict))
    assert lock.notes == [NOTE_RECORD._replace(modified_time=200, content_hash="", answer="B")]
    assert lock.versions == {"g": [NOTE_RECORD]}


def test_two_concatenated_locks_merge_their_note_types():
    other_text = format_lock(
        [NOTE_RECORD], {7: TYPE_RECORD._replace(modified_time=200, content_hash="u")}, Lock()
    ).decode()
    lock = parse_text(LOCK_TEXT + other_text)
    assert lock.notes == [NOTE_RECORD]
    assert lock.types == {7: TYPE_RECORD._replace(modified_time=200, content_hash="")}


@pytest.mark.parametrize(
    ("text", "expected_line", "expected_cause"),
    [
        ("", 1, "it is truncated"),
        (replace_line(END_LINE_NUMBER), NOTE_LINE_NUMBER, "it is truncated"),
        (replace_line(1, "junk"), 1, "expected a header, a JSON record or `end`"),
        (replace_line(1, ""), TYPE_LINE_NUMBER, "this record is not between a header and `end`"),
        (LOCK_TEXT + "{}", END_LINE_NUMBER + 1, "this record is not between a header and `end`"),
        (replace_line(NOTE_LINE_NUMBER, '{"guid":'), NOTE_LINE_NUMBER, "this line is not valid JSON"),
        (replace_line(TYPE_LINE_NUMBER), 1, "the record of note type 7 is missing"),
    ],
)
def test_damaged_structure_is_reported(text, expected_line, expected_cause):
    assert_damage(text.encode(), expected_line, expected_cause)


def test_invalid_utf8_is_reported():
    assert_damage(LOCK_TEXT.replace('"Q"', '"é"').encode("cp1252"), NOTE_LINE_NUMBER, "it is not UTF-8 text")


@pytest.mark.parametrize(
    ("line_number", "changes", "expected_cause"),
    [
        (NOTE_LINE_NUMBER, {"q": None, "a": None}, "missing required key `q`"),
        (NOTE_LINE_NUMBER, {"color": 1}, "unknown key `color`"),
        (NOTE_LINE_NUMBER, {"guid": ""}, "key guid: expected `str` of length >= 1"),
        (NOTE_LINE_NUMBER, {"nid": "x"}, "key nid: expected `int`, got `str`"),
        (NOTE_LINE_NUMBER, {"nid": True}, "key nid: expected `int`, got `bool`"),
        (NOTE_LINE_NUMBER, {"nid": 2**62}, f"key nid: expected `int` <= {2**62 - 1}"),
        (NOTE_LINE_NUMBER, {"nid": 0}, "key nid: expected `int` >= 1"),
        (NOTE_LINE_NUMBER, {"mid": -1}, "key mid: expected `int` >= 1"),
        (NOTE_LINE_NUMBER, {"time": 2**40}, f"key time: expected `int` <= {2**40 - 1}"),
        (NOTE_LINE_NUMBER, {"tags": [1]}, "key tags: expected `str`, got `int`"),
        (NOTE_LINE_NUMBER, {"cards": ["x"]}, "key cards: expected `int`, got `str`"),
        (NOTE_LINE_NUMBER, {"empty": {"x": ""}}, "key empty: expected an integer from 1 to 65535, got 'x'"),
        (NOTE_LINE_NUMBER, {"empty": {"2": 3}}, "key empty: expected `str`, got `int`"),
        (NOTE_LINE_NUMBER, {"q": f"{CLOZE_START}a{CLOZE_END}" * 2}, "key cards: expected one number for each of 2"),
        (NOTE_LINE_NUMBER, {"q": f"{CLOZE_START}a"}, "key cards: expected one number for each of 1"),
        (TYPE_LINE_NUMBER, {"name": None}, "missing required key `name`"),
        (TYPE_LINE_NUMBER, {"time": 0}, "key time: expected `int` >= 1"),
        (TYPE_LINE_NUMBER, {"fields": [1]}, "key fields: expected `str`, got `int`"),
        (TYPE_LINE_NUMBER, {"cards": [1]}, "key cards: expected `str`, got `int`"),
        (TYPE_LINE_NUMBER, {"files": {"a": 1}}, "key files: expected `str`, got `int`"),
    ],
)
def test_an_invalid_record_is_reported_with_its_key(line_number, changes, expected_cause):
    assert_damage(replace_line(line_number, change_keys(line_number, changes)).encode(), line_number, expected_cause)


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match="format 3, from a newer ankigen; upgrade ankigen"):
        parse_text(replace_line(1, "ankigen.lock format 3"))


def test_a_missing_lock_is_empty_and_an_unreadable_lock_is_an_error(tmp_path):
    assert read_lock(tmp_path / "ankigen.lock") == Lock()
    with pytest.raises(InputError, match="cannot read the lock"):
        read_lock(tmp_path)


@pytest.mark.parametrize(
    ("relative_path", "expected_decks"), [(".", {"Deck"}), ("week", {"Deck"}), ("week/a.md", {"Deck"}), ("wee", set())]
)
def test_locked_decks_are_selected_by_whole_path_components(tmp_path, relative_path, expected_decks):
    (tmp_path / "ankigen.lock").write_text(LOCK_TEXT, encoding="utf-8")
    assert list_locked_decks(tmp_path / "ankigen.lock", relative_path) == expected_decks
