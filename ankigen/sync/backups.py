"""Backs up the notes that `--delete` deletes, and returns them to Anki with their reviews if their text returns."""

import sqlite3
import time
from collections.abc import Mapping, Sequence, Set
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ankigen.anki.apkg_reader.archive import PackageArchive
from ankigen.anki.apkg_reader.package import open_package_database, read_package
from ankigen.anki.apkg_writer import write_archive
from ankigen.anki.collection import create_collection, serialize_collection
from ankigen.diagnostics import Diagnostic, InputError, make_warning
from ankigen.model import AnkiNote, MediaFile
from ankigen.record import Record
from ankigen.sync.inputs import CollectionNote, CollectionSide, TextNote, TextSide
from ankigen.sync.packages import PackageChannel, create_temporary_directory, open_package_file
from ankigen.sync.push import convert_to_anki_type, select_package_media
from ankigen.sync.report import describe_note
from ankigen.sync.state import SyncState

_PREVIEW_QUEUE = 4  # of a card in a filtered deck that does not reschedule
_QUEUES_BY_CARD_TYPE = (0, 1, 2, 1)  # for a new, learning, review and relearning card

_Row = dict[str, Any]


class _Backup(Record, frozen=True):
    """The part of some backup packages that concerns some notes."""

    notes: dict[str, AnkiNote]  # by GUID
    media: dict[str, MediaFile]
    cards: dict[int, _Row]  # by id
    reviews: dict[int, _Row]  # by id
    clock: _Row  # the columns of `col` from which Anki computes the day number that a card's `due` refers to


def back_up_notes(notes: Mapping[str, CollectionNote], channel: PackageChannel, state: SyncState) -> list[Path]:
    """Save the decks of `notes`, which are by GUID, with their scheduling. Return the paths of the packages."""
    note_ids = [note.id for note in notes.values()]
    paths = []
    with create_temporary_directory() as directory:
        for number, deck in enumerate(channel.list_decks(note_ids), 1):
            path = directory / f"backup-{time.strftime('%Y%m%d-%H%M%S')}-{note_ids[0]}-{number}.apkg"
            channel.export_deck(deck, path)
            paths.append(state.write_file(path.name, open_package_file(path)))
    names = [path.name for path in paths]
    state.update_notes({guid: state.notes[guid]._replace(backup_names=names) for guid in notes})
    state.save_changes()
    return paths


def undelete_notes(
    guids: Sequence[str], text: TextSide, collection: CollectionSide, channel: PackageChannel, state: SyncState
) -> list[Diagnostic]:
    """Import the notes `guids` as their backups have them. Importing a whole backup would bring back other notes too.

    A note whose backup is lost gets a warning and loses its `backup_names`, so that the next plan adds it.
    """
    guids_by_names: dict[tuple[str, ...], set[str]] = {}
    for guid in guids:
        guids_by_names.setdefault(tuple(state.notes[guid].backup_names), set()).add(guid)
    problems = []
    for names, backup_guids in guids_by_names.items():
        backup = _Backup(notes={}, media={}, cards={}, reviews={}, clock={})
        for name in names:  # the cards of a note can be in several decks, and so in several packages
            with suppress(InputError):
                _add_package(backup, state.directory / name, backup_guids)
        if backup.notes:
            _import_backup(backup, text, collection, channel)
        for guid in sorted(backup_guids - backup.notes.keys()):
            state.update_notes({guid: state.notes[guid]._replace(backup_names=[])})
            subject = describe_note(guid, text, collection)
            message = f"{subject.excerpt} returns without its reviews: its backup {', '.join(names)} cannot be read"
            problems.append(make_warning(subject.path, subject.line, "no-backup", message))
    return problems


def _add_package(backup: _Backup, path: Path, guids: Set[str]) -> None:
    package = read_package(path)
    notes = {note.guid: note for note in package.notes if note.guid in guids}
    note_ids = {note.id for note in notes.values()}
    with open_package_database(PackageArchive(path)) as database:
        database.row_factory = sqlite3.Row
        cards = {row["id"]: dict(row) for row in database.execute("SELECT * FROM cards") if row["nid"] in note_ids}
        reviews = {row["id"]: dict(row) for row in database.execute("SELECT * FROM revlog") if row["cid"] in cards}
        backup.clock.update(database.execute("SELECT crt, conf FROM col").fetchone())
    backup.notes.update(notes)
    backup.media.update(package.media)
    backup.cards.update(cards)
    backup.reviews.update(reviews)


def _import_backup(backup: _Backup, text: TextSide, collection: CollectionSide, channel: PackageChannel) -> None:
    notes = [_build_note(note, text.notes[guid], collection) for guid, note in backup.notes.items()]
    media = select_package_media(notes, backup.media)
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(serialize_collection(create_collection(notes, {})))
        _replace_scheduling(database, backup, notes)
        database.commit()
        content = database.serialize()
    with create_temporary_directory() as directory:
        path = directory / "undelete.apkg"
        with path.open("wb") as file:
            write_archive(file, content, media)
        channel.import_package(path)


def _build_note(stored_note: AnkiNote, text_note: TextNote, collection: CollectionSide) -> AnkiNote:
    """Return `stored_note` with the current definition of its type, since an import would merge any other."""
    note = text_note.note
    note_type = note.type
    if anki_type := collection.types.get(note_type.id):
        note_type = convert_to_anki_type(note_type, anki_type)
    fields = text_note.get_fields()
    if stored_note.type.id == note_type.id:
        fields |= zip(stored_note.type.fields, stored_note.fields, strict=True)
    values = [fields.get(name, "") for name in note_type.fields]
    return stored_note._replace(type=note_type, fields=values, card_numbers=note.card_numbers)


def _replace_scheduling(database: sqlite3.Connection, backup: _Backup, notes: Sequence[AnkiNote]) -> None:
    """Replace the new cards of `notes` in `database` with those of `backup`."""
    deck_ids = dict(database.execute("SELECT nid, did FROM cards"))
    note_types = {note.id: note.type for note in notes}
    cards = [
        _move_card(card, deck_ids[card["nid"]])
        for card in backup.cards.values()
        if note_types[card["nid"]].cloze_fields or card["ord"] < len(note_types[card["nid"]].cards)
    ]
    database.executemany("DELETE FROM cards WHERE nid = :nid", cards)
    for table, rows in (("cards", cards), ("revlog", list(backup.reviews.values()))):
        columns = [column[0] for column in database.execute(f"SELECT * FROM {table}").description]
        database.executemany(f"INSERT OR REPLACE INTO {table} VALUES (:{', :'.join(columns)})", rows)
    database.execute("UPDATE col SET crt = :crt, conf = :conf", backup.clock)


def _move_card(card: _Row, deck_id: int) -> _Row:
    """Return `card` in the deck `deck_id`, and out of any filtered deck."""
    due = card["odue"] if card["odid"] and card["odue"] else card["due"]
    queue = _QUEUES_BY_CARD_TYPE[card["type"]] if card["queue"] == _PREVIEW_QUEUE else card["queue"]
    return card | {"did": deck_id, "odid": 0, "odue": 0, "due": due, "queue": queue}
