"""Reads the notes and cards of a collection database."""

import sqlite3
from collections.abc import Mapping, Sequence

from ankigen.anki.previous_package import FIELD_SEPARATOR
from ankigen.model import AnkiNote, NoteType
from ankigen.record import Record

_DEFAULT_DECK = "Default"
# A card that was studied no longer stores its position in the queue, and preceded every card that is still new.
_STUDIED_POSITION = -1


class NoteRow(Record, frozen=True):
    """A note, with the attributes of its database rows that `AnkiNote` lacks."""

    note: AnkiNote  # its deck is that of its first card
    type_id: int
    queue_position: int
    has_several_decks: bool


class _CardRow(Record, frozen=True):
    number: int  # from 1
    deck: str
    queue_position: int


def read_note_rows(
    database: sqlite3.Connection, note_types: Mapping[int, NoteType], deck_names: Mapping[int, str]
) -> list[NoteRow]:
    """Return the notes of `database` in the order of study."""
    cards_by_note_id = _read_cards(database, deck_names)
    rows = []
    query = "SELECT id, guid, mid, mod, tags, flds FROM notes"
    for note_id, guid, type_id, modified_time, tags, joined_fields in database.execute(query):
        note_type = note_types[int(type_id)]
        all_cards = cards_by_note_id.get(note_id, [])
        valid_cards = sorted(card for card in all_cards if _has_template(card, note_type))
        decks = [card.deck for card in valid_cards or all_cards] or [_DEFAULT_DECK]
        note = AnkiNote(
            guid=str(guid),
            id=int(note_id),
            modified_time=int(modified_time),
            type=note_type,
            deck=decks[0],
            fields=fit_field_count(joined_fields.split(FIELD_SEPARATOR), len(note_type.fields)),
            tags=tuple(tags.split()),
            card_numbers=sorted({card.number for card in valid_cards}),
        )
        position = min((card.queue_position for card in valid_cards), default=_STUDIED_POSITION)
        rows.append(
            NoteRow(note=note, type_id=int(type_id), queue_position=position, has_several_decks=len(set(decks)) > 1)
        )
    return sorted(rows, key=lambda row: (row.queue_position, row.note.id))


def _read_cards(database: sqlite3.Connection, deck_names: Mapping[int, str]) -> dict[int, list[_CardRow]]:
    """Return the cards by note id. A card in a filtered deck gets its original deck and position."""
    cards_by_note_id: dict[int, list[_CardRow]] = {}
    query = "SELECT nid, ord, did, odid, type, due, odue FROM cards"
    for note_id, ordinal, deck_id, original_deck_id, is_studied, due, original_due in database.execute(query):
        position = original_due if original_deck_id else due
        card = _CardRow(
            number=int(ordinal) + 1,
            deck=deck_names.get(original_deck_id or deck_id) or _DEFAULT_DECK,
            queue_position=_STUDIED_POSITION if is_studied else int(position),
        )
        cards_by_note_id.setdefault(note_id, []).append(card)
    return cards_by_note_id


def _has_template(card: _CardRow, note_type: NoteType) -> bool:
    return bool(note_type.cloze_fields) or card.number <= len(note_type.cards)


def fit_field_count(fields: Sequence[str], field_count: int) -> list[str]:
    """Pad `fields` to `field_count`, or join the surplus into the last field, as Anki's Check Database does."""
    if len(fields) == field_count:
        return list(fields)
    last_index = field_count - 1
    padded_fields = [*fields, *[""] * last_index]
    return [*padded_fields[:last_index], "; ".join(filter(None, fields[last_index:]))]
