"""The contents of a package's database, as a value that a worker process can receive."""

from collections.abc import Mapping, Sequence
from importlib import import_module

from ankigen.model import AnkiNote, NoteType
from ankigen.record import BulkRecord
from ankigen.system.worker import Worker


class Collection(BulkRecord, frozen=True):
    """The lists are parallel, with one value for each note: they are encoded faster than one record per note."""

    guids: list[str]
    note_ids: list[int]
    modified_times: list[int]
    note_type_ids: list[int]
    decks: list[str]
    fields: list[list[str]]
    tags: list[tuple[str, ...]]
    card_numbers: list[list[int]]
    due_positions: list[int]
    note_types: dict[int, NoteType]  # without their media
    descriptions: dict[str, str]  # Markdown, by deck name
    modified_time: int  # `sync` orders releases by it


CollectionWorker = Worker[Collection, bytes]


def create_collection(
    notes: Sequence[AnkiNote],
    descriptions: Mapping[str, str],
    due_positions: Sequence[int] = (),
    modified_time: int = 0,
) -> Collection:
    """`due_positions` has the position of each note in the study order of new cards; by default, that in `notes`."""
    note_types = {note.type.id: note.type for note in notes}
    return Collection(
        guids=[note.guid for note in notes],
        note_ids=[note.id for note in notes],
        modified_times=[note.modified_time for note in notes],
        note_type_ids=[note.type.id for note in notes],
        decks=[note.deck for note in notes],
        fields=[note.fields for note in notes],
        tags=[note.tags for note in notes],
        card_numbers=[note.card_numbers for note in notes],
        due_positions=list(due_positions or range(1, len(notes) + 1)),
        note_types={type_id: note_type._replace(media=()) for type_id, note_type in note_types.items()},
        descriptions=dict(descriptions),
        modified_time=modified_time,
    )


def serialize_collection(collection: Collection) -> bytes:
    """Return the SQLite database of `collection`."""
    from ankigen.anki.database_writer import serialize_database

    return serialize_database(collection)


def create_collection_worker() -> CollectionWorker:
    """Return a worker for `serialize_collection`. Its process imports genanki, which takes a third of a small build."""
    return Worker(serialize_collection, prepare=lambda: import_module("ankigen.anki.database_writer"))
