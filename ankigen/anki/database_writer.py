"""Writing the database of a package. This is the only module that imports genanki."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any

import genanki

from ankigen.anki.card_template import compute_card_numbers
from ankigen.anki.collection import Collection
from ankigen.anki.ids import derive_id
from ankigen.anki.type_settings import CARD_JSON_KEYS, FIELD_JSON_KEYS, write_json_settings
from ankigen.model import NoteType

_BATCH_NOTE_COUNT = 1000
_DEFAULT_DECK_ID = 1
_IMAGE_OCCLUSION_STOCK_KIND = 6


class _GenankiNote(genanki.Note):  # type: ignore[misc]
    """A note without genanki's validation: the fields are already valid HTML, and the tags have no spaces."""

    tags: Sequence[str] = ()
    sort_field = ""  # Anki computes it on import

    def __init__(self, collection: Collection, index: int, model: genanki.Model) -> None:
        self.model = model
        self.fields = collection.fields[index]
        self.tags = collection.tags[index]
        self._guid = collection.guids[index]
        self.due = collection.due_positions[index]
        # genanki's card generation ignores nested deletions and conditional templates.
        self.cards = _create_cards(*collection.card_numbers[index])

    def _check_invalid_html_tags_in_fields(self) -> None:
        pass


class _BatchCursor:
    """Collects the INSERT statements that genanki executes, and inserts their rows in bulk."""

    def __init__(self, cursor: sqlite3.Cursor) -> None:
        self.lastrowid = 0
        self._cursor = cursor
        self._rows_by_statement: dict[str, list[Sequence[Any]]] = defaultdict(list)

    def execute(self, statement: str, row: Sequence[Any]) -> None:
        self._rows_by_statement[statement].append(row)
        self.lastrowid = row[0]

    def insert_rows(self) -> None:
        for statement, rows in self._rows_by_statement.items():
            self._cursor.executemany(statement, rows)
        self._rows_by_statement.clear()


def serialize_database(collection: Collection) -> bytes:
    """Return the SQLite database of `collection`."""
    deck_names = dict.fromkeys([*collection.descriptions, *collection.decks])
    deck_ids = {name: derive_id("deck", name) for name in deck_names}
    models = {type_id: _create_model(note_type) for type_id, note_type in collection.note_types.items()}
    with closing(sqlite3.connect(":memory:")) as database:
        cursor = database.cursor()
        # Only the schema: genanki would rewrite the deck list once per deck, and give all notes one timestamp.
        genanki.Package([]).write_to_db(cursor, 1, iter(()))
        _write_decks_and_note_types(cursor, deck_ids, collection.descriptions, collection.note_types.values(), models)
        if collection.modified_time:
            cursor.execute("UPDATE col SET mod = ? * 1000", (collection.modified_time,))
        with _defer_indexes(cursor):
            _write_notes(_BatchCursor(cursor), collection, deck_ids, models)
        database.commit()
        return database.serialize()


@contextmanager
def _defer_indexes(cursor: sqlite3.Cursor) -> Iterator[None]:
    """Create the indexes after the block, which is faster than updating them for each row."""
    indexes = cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql NOT NULL").fetchall()
    for name, _ in indexes:
        cursor.execute(f"DROP INDEX {name}")
    yield
    for _, statement in indexes:
        cursor.execute(statement)


def _write_decks_and_note_types(
    cursor: sqlite3.Cursor,
    deck_ids: Mapping[str, int],
    descriptions: Mapping[str, str],
    note_types: Iterable[NoteType],
    models: Mapping[int, genanki.Model],
) -> None:
    decks_json = json.loads(cursor.execute("SELECT decks FROM col").fetchone()[0])
    for name, deck_id in deck_ids.items():
        deck = genanki.Deck(deck_id, name, descriptions.get(name, ""))
        decks_json[str(deck_id)] = deck.to_json() | {"md": True}  # the description is Markdown
    models_json = {str(note_type.id): _serialize_model(models[note_type.id], note_type) for note_type in note_types}
    cursor.execute("UPDATE col SET decks = ?, models = ?", (json.dumps(decks_json), json.dumps(models_json)))


def _write_notes(
    cursor: _BatchCursor, collection: Collection, deck_ids: Mapping[str, int], models: Mapping[int, genanki.Model]
) -> None:
    """Insert the notes of `collection` in id order."""
    note_ids = collection.note_ids
    next_card_id = 0
    for note_count, index in enumerate(sorted(range(len(note_ids)), key=note_ids.__getitem__), 1):
        note = _GenankiNote(collection, index, models[collection.note_type_ids[index]])
        first_card_id = max(next_card_id, note_ids[index])
        next_card_id = first_card_id + len(note.cards)
        row_ids = iter((note_ids[index], *range(first_card_id, next_card_id)))  # the note's, then the cards'
        note.write_to_db(cursor, collection.modified_times[index], deck_ids[collection.decks[index]], row_ids)
        if note_count % _BATCH_NOTE_COUNT == 0:
            cursor.insert_rows()
    cursor.insert_rows()


@lru_cache(maxsize=64)
def _create_cards(*card_numbers: int) -> list[genanki.Card]:
    return [genanki.Card(number - 1) for number in card_numbers]


def _create_model(note_type: NoteType) -> genanki.Model:
    model = genanki.Model(
        model_id=note_type.id,
        name=note_type.name,
        fields=[{"name": name} for name in note_type.fields],
        templates=[{"name": card.name, "qfmt": card.front, "afmt": card.back} for card in note_type.cards],
        css=note_type.css,
        model_type=genanki.Model.CLOZE if note_type.cloze_fields else genanki.Model.FRONT_BACK,
    )
    model._req = _compute_required_fields(note_type)  # genanki's computation raises if a front has a filter
    return model


def _serialize_model(model: genanki.Model, note_type: NoteType) -> dict[str, Any]:
    """Return the schema 11 JSON of `model`, with the options and settings of `note_type`."""
    options = note_type.options
    model_json: dict[str, Any] = model.to_json(note_type.modified_time, _DEFAULT_DECK_ID)
    model_json["sortf"] = note_type.fields.index(options.sort_field or note_type.fields[0])
    model_json["latexPre"] = options.latex_header or model_json["latexPre"]
    model_json["latexPost"] = options.latex_footer or model_json["latexPost"]
    model_json["latexsvg"] = options.latex_svg
    for field in model_json["flds"]:
        field["rtl"] = field["name"] in options.right_to_left
    write_json_settings(model_json["flds"], note_type.field_settings, FIELD_JSON_KEYS)
    write_json_settings(model_json["tmpls"], note_type.card_settings, CARD_JSON_KEYS)
    if options.image_occlusion:  # enables Anki's mask editor, which expects untagged fields in their stock order
        model_json["originalStockKind"] = _IMAGE_OCCLUSION_STOCK_KIND
    return model_json


def _compute_required_fields(note_type: NoteType) -> list[list[Any]]:
    """Return `[template index, "any" or "all", field indexes]` for each card template.

    Old Anki versions read this cache to decide which cards to generate. Newer versions recompute it.
    """
    field_indexes = range(len(note_type.fields))
    cards_with_only_field = []
    cards_without_field = []
    for field_index in field_indexes:
        others_empty = tuple(index != field_index for index in field_indexes)
        field_empty = tuple(index == field_index for index in field_indexes)
        cards_with_only_field.append(compute_card_numbers(note_type, others_empty, has_tags=False))
        cards_without_field.append(compute_card_numbers(note_type, field_empty, has_tags=False))

    requirements: list[list[Any]] = []
    for template_index in range(len(note_type.cards)):
        card_number = template_index + 1
        sufficient_fields = [index for index in field_indexes if card_number in cards_with_only_field[index]]
        if sufficient_fields:
            requirements.append([template_index, "any", sufficient_fields])
        else:
            necessary_fields = [index for index in field_indexes if card_number not in cards_without_field[index]]
            requirements.append([template_index, "all", necessary_fields])
    return requirements
