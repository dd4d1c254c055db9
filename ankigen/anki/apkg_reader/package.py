"""Reads the notes, note types, media and deck descriptions of an Anki package."""

import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import closing, contextmanager
from pathlib import Path

from ankigen.anki.apkg_reader.archive import PackageArchive, make_corrupt_package_error
from ankigen.anki.apkg_reader.note_types import complete_note_types
from ankigen.anki.apkg_reader.notes import read_note_rows
from ankigen.anki.apkg_reader.schema import read_schema
from ankigen.anki.names import normalize_deck_name
from ankigen.model import AnkiNote, MediaFile, NoteType
from ankigen.record import Record
from ankigen.system.atomic import wrap_write_errors
from ankigen.system.files import normalize_text

# SQLite does not enforce column types, so a corrupt value may fail in any of these ways.
_DATABASE_ERRORS = (sqlite3.Error, ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


class Package(Record, frozen=True):
    notes: list[AnkiNote]  # in the order of study; the deck of a note is that of its first card
    types: dict[int, NoteType]  # by id, without those that no note has
    media: dict[str, MediaFile]
    descriptions: dict[str, str]  # by deck name
    multi_deck_guids: Set[str]  # of the notes whose cards are in several decks


def read_package(path: Path | str) -> Package:
    """Return the package at `path`. Raise `InputError` if it is not a package, is corrupt or exceeds a limit."""
    path = Path(path)
    archive = PackageArchive(path)
    with open_package_database(archive) as database:
        stored_types, decks = read_schema(database)
        deck_names = {key: normalize_deck_name(normalize_text(deck.name)) for key, deck in decks.items()}
        rows = read_note_rows(database, stored_types, deck_names)
    return assemble_package(
        [(row.type_id, row.note) for row in rows],
        archive.list_media(),
        {deck_names[key]: deck.description for key, deck in decks.items()},
        {row.note.guid for row in rows if row.has_several_decks},
        path,
    )


def assemble_package(
    typed_notes: Sequence[tuple[int, AnkiNote]],
    media: dict[str, MediaFile],
    descriptions: Mapping[str, str],
    multi_deck_guids: Set[str],
    path: Path,
) -> Package:
    """Return the package of `typed_notes`, each item of which is a stored note type id and a note as it is stored."""
    used_types = {type_id: note.type for type_id, note in typed_notes}
    latex_type_ids = {type_id for type_id, note in typed_notes if _has_latex_tag(note)}
    note_types = complete_note_types(used_types, media, latex_type_ids, path)
    return Package(
        notes=[note._replace(type=note_types[type_id]) for type_id, note in typed_notes],
        types=note_types,
        media=media,
        descriptions={deck: description for deck, description in descriptions.items() if description.strip()},
        multi_deck_guids=multi_deck_guids,
    )


@contextmanager
def open_package_database(archive: PackageArchive) -> Iterator[sqlite3.Connection]:
    """Yield a read-only connection to the collection in `archive`. Raise `InputError` if reading it fails."""
    with _extract_database(archive) as database_path:
        try:
            with _connect_read_only(database_path) as database:
                yield database
        except _DATABASE_ERRORS:
            raise make_corrupt_package_error(archive.path, "its collection cannot be read") from None


@contextmanager
def _extract_database(archive: PackageArchive) -> Iterator[Path]:
    """Yield the path of a temporary copy of the database of `archive`."""
    with wrap_write_errors(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory() as directory:
        database_path = Path(directory, "collection").absolute()
        with database_path.open("wb") as file:
            archive.copy_database(file)
        yield database_path


@contextmanager
def _connect_read_only(database_path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(f"{database_path.as_uri()}?immutable=1", uri=True)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        database.create_collation("unicase", _compare_ignoring_case)  # Anki's schema declares this collation
        database.execute("PRAGMA trusted_schema = OFF")
        yield database


def _compare_ignoring_case(first: str, second: str) -> int:
    return (first.casefold() > second.casefold()) - (first.casefold() < second.casefold())


def _has_latex_tag(note: AnkiNote) -> bool:
    return any("[$" in field or "[latex]" in field for field in note.fields)
