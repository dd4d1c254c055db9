"""Reads the `deck.json` of the CrowdAnki add-on into the same model as a package.

It has a note's GUID, but neither its id nor the id of its note type: each learner's import generated its own.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ankigen.anki.apkg_reader.notes import fit_field_count
from ankigen.anki.apkg_reader.package import Package, assemble_package
from ankigen.anki.apkg_reader.schema import coerce_text, parse_note_type
from ankigen.anki.ids import derive_id
from ankigen.anki.names import normalize_deck_name
from ankigen.diagnostics import InputError, make_error
from ankigen.model import AnkiNote, MediaFile, NoteType
from ankigen.record import Record
from ankigen.system.files import normalize_text

_JsonObject = dict[str, Any]
_STRUCTURE_ERRORS = (ValueError, TypeError, AttributeError, OverflowError, RecursionError)


class _Deck(Record, frozen=True):
    name: str  # with those of its ancestors
    values: _JsonObject


def read_crowdanki_deck(text: str, path: Path, media: dict[str, MediaFile]) -> Package:
    """Return the deck in `text`, the content of `path`. Raise `InputError` if it is not a CrowdAnki export."""
    try:
        decks = list(_iter_decks(json.loads(text, strict=False), parent_name=""))
        note_types = _parse_note_types(decks)
        notes, multi_deck_guids = _parse_notes(decks, note_types)
        descriptions = {deck.name: coerce_text(deck.values.get("desc")) for deck in decks}
    except json.JSONDecodeError as error:
        raise _make_format_error(path, f"invalid JSON: {error.msg}", error.lineno) from None
    except KeyError as error:
        raise _make_format_error(path, f"the key {error} is missing") from None
    except _STRUCTURE_ERRORS as error:
        raise _make_format_error(path, str(error)) from None
    typed_notes = [(note.type.id, note) for note in notes]
    return assemble_package(typed_notes, media, descriptions, multi_deck_guids, path)


def _make_format_error(path: Path, cause: str, line: int = 0) -> InputError:
    message = f"this is not a valid CrowdAnki deck ({cause}); correct it, or export the deck again"
    return InputError(make_error(path, line, "bad-package", message))


def _iter_decks(values: _JsonObject, parent_name: str) -> Iterator[_Deck]:
    """Yield the deck `values` after its subdecks, the order in which CrowdAnki imports their notes."""
    name = normalize_deck_name(normalize_text(f"{parent_name}::{coerce_text(values['name'])}"))
    for child in values.get("children") or ():
        yield from _iter_decks(child, name)
    yield _Deck(name=name, values=values)


def _parse_note_types(decks: list[_Deck]) -> dict[str, NoteType]:
    """Return the note types by UUID. Their ids derive from it, so that a renamed type keeps its id."""
    root_deck = decks[-1].name
    note_types = {}
    for deck in decks:
        for model in deck.values.get("note_models") or ():
            uuid = coerce_text(model["crowdanki_uuid"])
            note_type = parse_note_type(derive_id("note type", root_deck, uuid), model)
            note_types[uuid] = note_type._replace(modified_time=0)
    return note_types


def _parse_notes(decks: list[_Deck], note_types: Mapping[str, NoteType]) -> tuple[list[AnkiNote], set[str]]:
    """Return the notes, and the GUIDs of those with cards in several decks, which an export lists in each of them."""
    notes: dict[tuple[str, ...], AnkiNote] = {}
    multi_deck_guids = set()
    for deck in decks:
        for values in deck.values.get("notes") or ():
            note = _parse_note(values, deck.name, note_types)
            if notes.setdefault((note.guid, *note.fields), note).deck != note.deck:
                multi_deck_guids.add(note.guid)
    return list(notes.values()), multi_deck_guids


def _parse_note(values: _JsonObject, deck_name: str, note_types: Mapping[str, NoteType]) -> AnkiNote:
    guid = coerce_text(values.get("guid"))
    note_type = note_types.get(values["note_model_uuid"])
    if note_type is None:
        raise ValueError(f"`note_models` lacks the note type of the note with the GUID `{guid}`")
    fields = _parse_text_list(values["fields"], "fields")
    return AnkiNote(
        guid=guid,
        id=0,
        modified_time=0,
        type=note_type,
        deck=deck_name,
        fields=fit_field_count([field.replace("\x1f", "") for field in fields], len(note_type.fields)),
        tags=tuple(" ".join(_parse_text_list(values.get("tags") or [], "tags")).split()),
        card_numbers=[],
    )


def _parse_text_list(value: object, key: str) -> list[str]:
    if not isinstance(value, list) or any(isinstance(item, list | dict) for item in value):
        raise ValueError(f"key {key}: expected a list of strings, got {value!r:.40}")
    return ["" if item is None else coerce_text(str(item)) for item in value]
