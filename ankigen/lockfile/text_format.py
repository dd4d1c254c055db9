"""The text of `ankigen.lock`: a header, one JSON line for each note type and each note, and an end marker."""

import codecs
from collections.abc import Collection, Mapping
from pathlib import Path

import msgspec

from ankigen.diagnostics import InputError, make_error
from ankigen.lockfile.records import (
    LOCK_FILE_NAME,
    Lock,
    NoteRecord,
    NoteTypeRecord,
    is_within_path,
    merge_note_records,
    merge_type_records,
)
from ankigen.lockfile.schema import (
    SchemaError,
    deserialize_record,
    get_required_format,
    serialize_as_format_1,
    serialize_record,
)
from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START
from ankigen.system.files import decode_text

MAX_FORMAT_VERSION = 2
_HEADER = (
    "ankigen.lock format {version}\n"
    "# Keeps every note's identity and so every learner's reviews. Commit it; do not edit it.\n"
)
_HEADER_LINE = define_pattern(r"ankigen\.lock format (\d{1,9})\b.*")
_END_MARKER = "end"  # a truncated lock lacks it
_CONFLICT_MARKER = define_pattern(rb"(?:<{7}|={7}|>{7}|\|{7})(?: |$)")
_RESTORE_ADVICE = "restore it from git, or from your last release with `ankigen convert deck.apkg -o directory`"
# Editors reject noncharacters, and some tools break lines at the other three.
_ESCAPED_CHARACTER = define_pattern(f"[{CLOZE_START}{CLOZE_END}\x85\u2028\u2029]")


def read_lock(path: Path, cache: dict[bytes, Lock] | None = None) -> Lock:
    """Return the lock at `path`, or an empty lock if the file does not exist. `cache` keeps the last one by content."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return Lock()
    except OSError as error:
        raise InputError(make_error(path, 0, "unreadable", f"cannot read the lock: {error.strerror}")) from None
    if cache is None:
        return parse_lock(data, path)
    if data not in cache:
        cache.clear()
        cache[data] = parse_lock(data, path)
    return cache[data]


def list_locked_decks(lock_path: Path, relative_path: str) -> set[str]:
    """Return the decks of the locked notes whose files are at or below `relative_path`."""
    return {record.deck for record in read_lock(lock_path).notes if is_within_path(record.file, relative_path)}


def parse_lock(data: bytes, path: object) -> Lock:
    """Parse a lock, which may hold git conflict markers or be the union of two locks. `path` is for diagnostics."""
    try:
        decode_text(data, path)
    except InputError as error:
        raise _make_damage_error(path, error.problems[0].line, "it is not UTF-8 text") from None
    text = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in text:  # much faster than a search for two bytes
        text = text.replace(b"\r\n", b"\n")
    parser = _LockParser(path)
    for line_number, line in enumerate(text.split(b"\n"), 1):
        if line.startswith(b"{"):
            parser.add_record(line, line_number)
        elif (marker := line.decode().strip()) and not line.startswith(b"#") and not _CONFLICT_MARKER.match(line):
            parser.add_marker(marker, line_number)
    return parser.build_lock(text)


class _LockParser:
    def __init__(self, path: object) -> None:
        self._path = path
        self._has_header = False
        self._expects_records = False  # true between a header and an end marker
        self._lines: dict[str, tuple[NoteRecord, bytes]] = {}
        self._repeated_notes: dict[str, list[NoteRecord]] = {}
        self._types: dict[int, NoteTypeRecord] = {}

    def add_marker(self, line: str, line_number: int) -> None:
        self._expects_records = line != _END_MARKER
        if line == _END_MARKER:
            return
        header = _HEADER_LINE.fullmatch(line)
        version = int(header[1]) if header else 0
        if version > MAX_FORMAT_VERSION:
            message = f"this lock has format {version}, from a newer ankigen; upgrade ankigen to build this deck"
            raise InputError(make_error(self._path, line_number, "bad-lock", message))
        if not version:
            raise _make_damage_error(self._path, line_number, "expected a header, a JSON record or `end`")
        self._has_header = True

    def add_record(self, line: bytes, line_number: int) -> None:
        if not self._expects_records:
            raise _make_damage_error(self._path, line_number, "this record is not between a header and `end`")
        try:
            record = deserialize_record(line)
        except SchemaError as error:
            raise _make_damage_error(self._path, line_number, str(error)) from None
        if isinstance(record, NoteTypeRecord):
            self._add_type(record)
        elif record.guid in self._lines:
            self._repeated_notes.setdefault(record.guid, []).append(record)
        else:
            self._lines[record.guid] = (record, line)

    def _add_type(self, record: NoteTypeRecord) -> None:
        previous = self._types.get(record.note_type_id, record)
        self._types[record.note_type_id] = merge_type_records(previous, record)

    def build_lock(self, text: bytes) -> Lock:
        if not self._has_header or self._expects_records:
            raise _make_damage_error(self._path, text.rstrip().count(b"\n") + 1, "it is truncated")
        notes = {guid: record for guid, (record, _) in self._lines.items()}
        if missing_ids := {record.note_type_id for record in notes.values()} - self._types.keys():
            raise _make_damage_error(self._path, 1, f"the record of note type {min(missing_ids)} is missing")
        versions = {}
        for guid, records in self._repeated_notes.items():
            notes[guid], versions[guid] = merge_note_records([notes[guid], *records])
        return Lock(notes=list(notes.values()), types=self._types, versions=versions, lines=self._lines, text=text)


def _make_damage_error(path: object, line_number: int, cause: str) -> InputError:
    return InputError(make_error(path, line_number, "bad-lock", f"the lock is damaged: {cause}; {_RESTORE_ADVICE}"))


def format_lock(notes: Collection[NoteRecord], types: Mapping[int, NoteTypeRecord], previous_lock: Lock) -> bytes:
    """Return the text of a lock. A record that is the same object as in `previous_lock` keeps its line."""
    lines = [_format_record(types[note_type_id]) for note_type_id in sorted(types)]
    for record in notes:
        previous_record, previous_line = previous_lock.lines.get(record.guid, (None, b""))
        lines.append(previous_line if previous_record is record else _format_record(record))
    header = _HEADER.format(version=get_required_format(notes, types.values()))
    return b"\n".join([header.rstrip().encode(), *lines, _END_MARKER.encode(), b""])


def is_lock_current(lock: Lock, next_text: bytes) -> bool:
    """Return whether `next_text` is the text of `lock`, or only migrates `lock` from format 1 by adding keys."""
    if next_text == lock.text:
        return True
    format_1_header = _HEADER.format(version=1).encode()
    if not lock.text.startswith(format_1_header) or next_text.startswith(format_1_header) or lock.versions:
        return False
    return _list_format_1_values(lock) == _list_format_1_values(parse_lock(next_text, LOCK_FILE_NAME))


def _list_format_1_values(lock: Lock) -> list[object]:
    return [*map(serialize_as_format_1, lock.types.values()), *map(serialize_as_format_1, lock.notes)]


def _format_record(record: NoteRecord | NoteTypeRecord) -> bytes:
    line = msgspec.json.encode(serialize_record(record))
    if line.isascii():
        return line
    return _ESCAPED_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", line.decode()).encode()
