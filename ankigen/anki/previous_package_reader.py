"""Recognizes and reads the package that an earlier build left at the output path."""

import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ankigen import limits
from ankigen.anki.apkg_reader.schema import read_schema
from ankigen.anki.ids import derive_id
from ankigen.anki.previous_package import PreviousNote, PreviousPackage

# Every version of ankigen starts its archive with these members, with this date. Anki's exports have other members.
_DATABASE_MEMBER = "collection.anki2"
_LEADING_MEMBERS = [_DATABASE_MEMBER, "media"]
_MEMBER_DATE = (1980, 1, 1, 0, 0, 0)
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
_DATABASE_ERRORS = (sqlite3.Error, ValueError, TypeError, LookupError, AttributeError, MemoryError)
_NOTES_QUERY = """
    SELECT guid, notes.id, mid, notes.mod, did, flds, tags FROM notes JOIN cards ON cards.nid = notes.id
    GROUP BY notes.id ORDER BY due
"""


def read_previous_package(path: Path) -> PreviousPackage | None:
    """Return the package at `path`, or None if ankigen did not build that file. May raise `OSError`."""
    try:
        database_bytes = _read_database(path)
        return _parse_database(path, database_bytes) if database_bytes else None
    except (*_ARCHIVE_ERRORS, *_DATABASE_ERRORS):
        return None


def _read_database(path: Path) -> bytes | None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if [member.filename for member in members[: len(_LEADING_MEMBERS)]] != _LEADING_MEMBERS:
            return None
        if any(member.date_time != _MEMBER_DATE for member in members):
            return None
        with archive.open(_DATABASE_MEMBER) as stream:
            return stream.read(min(members[0].file_size, limits.PACKAGE_DATABASE_BYTES))


def _parse_database(path: Path, database_bytes: bytes) -> PreviousPackage | None:
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(database_bytes)
        database.execute("PRAGMA trusted_schema = OFF")
        note_types, decks = read_schema(database)
        if database.execute("SELECT 1 FROM cards WHERE reps > 0").fetchone():
            return None
        notes = {note.guid: note for note in _read_notes(database)}
    deck_names = {deck_id: decks[deck_id].name for deck_id in {note.deck_id for note in notes.values()}}
    # Another tool can write the same archive layout, but it does not derive deck ids as ankigen does.
    if not notes or any(deck_id != derive_id("deck", name) for deck_id, name in deck_names.items()):
        return None
    used_types = {type_id: note_types[type_id] for type_id in {note.note_type_id for note in notes.values()}}
    return PreviousPackage(path=path, notes=notes, note_types=used_types, deck_names=deck_names)


def _read_notes(database: sqlite3.Connection) -> Iterator[PreviousNote]:
    for guid, note_id, note_type_id, modified_time, deck_id, fields, tags in database.execute(_NOTES_QUERY):
        yield PreviousNote(
            guid=guid,
            note_id=note_id,
            note_type_id=note_type_id,
            modified_time=modified_time,
            deck_id=deck_id,
            joined_fields=fields,
            joined_tags=tags,
        )
