"""Reads the collection side of a sync with bulk actions. Only the notes that changed on a side are read whole."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from ankigen.anki.apkg_reader.note_types import get_generated_type_key
from ankigen.anki.search import build_deck_search, build_deck_tree_search, build_id_search
from ankigen.lockfile import is_within_path
from ankigen.model import AnkiNote, CardTemplate
from ankigen.record import Record
from ankigen.sync.base import BaseNote
from ankigen.sync.client import AnkiClient, make_action
from ankigen.sync.html_comparison import is_stored_value
from ankigen.sync.inputs import CollectionNote, CollectionSide, CollectionType, SyncOptions, TextNote, TextSide
from ankigen.sync.note_times import MISSING_NOTE_TIME, NoteTimeReader
from ankigen.sync.packages import OpenEditorError, PackageChannel, create_temporary_directory
from ankigen.sync.planner import list_previous_decks
from ankigen.sync.state import SyncState

_CLOZE_MODEL_TYPE = 1


class _Overview(Record, frozen=True):
    notes: dict[int, CollectionNote]  # those of the requested ids that exist
    deck_note_ids: set[int]  # of the notes in the text's decks
    types: dict[int, CollectionType]
    type_names: dict[int, str]
    selected_note_ids: set[int]
    reviewed_card_id: int


class CollectionReader:
    def __init__(self, client: AnkiClient, channel: PackageChannel, state: SyncState, options: SyncOptions) -> None:
        self._client = client
        self._channel = channel
        self._state = state
        self._options = options
        self._time_reader = NoteTimeReader(client)
        self._type_ids: dict[str, int] = {}  # by name

    def prefetch_times(self, source_path: str, existing_ids: Set[int]) -> AbstractContextManager[None]:
        """Start the next `read_collection` for the notes below `source_path`. `existing_ids` has all notes in Anki."""
        is_in_source = cache(lambda file: is_within_path(file, source_path))
        bases = self._state.notes.values()
        note_ids = {base.note_id for base in bases if _has_known_time(base) and is_in_source(base.file)}
        return self._time_reader.prefetch_times(note_ids, existing_ids)

    def read_collection(self, text: TextSide) -> CollectionSide:
        """Return Anki's state of the notes and note types of `text`. Adds exported GUIDs to the sync state."""
        read_time = int(time.time())
        base_notes = self._state.notes
        unchanged_guids = self._select_unchanged_guids(text)
        changed_ids = {guid: item.note.id for guid, item in text.notes.items() if guid not in unchanged_guids}
        changed_ids |= {guid: item.note_id for guid, item in text.removed_notes.items() if guid not in unchanged_guids}
        changed_ids |= {guid: base_notes[guid].note_id for guid in changed_ids if guid in base_notes}
        overview = self._read_overview(text, list(changed_ids.values()))
        notes = self._locate_notes(changed_ids, text, overview)
        suspended_card_ids, card_ids_by_deck = self._read_cards(text, notes)

        known_ids = {base.note_id for base in base_notes.values() if base.status != "appending"}
        added_ids = overview.deck_note_ids - known_ids
        if added_ids:
            appending_guids = {guid for guid, base in base_notes.items() if base.status == "appending"}
            added_ids -= {note.id for guid, note in notes.items() if guid in text.notes or guid not in appending_guids}
            added_ids -= {record.note_id for guid, record in text.previous_records.items() if guid not in base_notes}
        return CollectionSide(
            notes=notes,
            unchanged_guids=unchanged_guids,
            types=overview.types,
            type_names=overview.type_names,
            read_time=read_time,
            added_note_ids=sorted(added_ids),
            suspended_card_ids=suspended_card_ids,
            card_ids_by_deck=card_ids_by_deck,
            selected_note_ids=overview.selected_note_ids,
            reviewed_card_id=overview.reviewed_card_id,
        )

    def read_notes(self, note_ids: Collection[int]) -> dict[int, CollectionNote]:
        return self.parse_notes(self._client.invoke_action("notesInfo", notes=sorted(note_ids))) if note_ids else {}

    def parse_notes(self, results: Iterable[Mapping[str, Any]]) -> dict[int, CollectionNote]:
        """Return the notes in a result of `notesInfo`, which has an empty item for a note that does not exist."""
        return {
            result["noteId"]: CollectionNote(
                id=result["noteId"],
                type_id=self._type_ids.get(result["modelName"], 0),
                modified_time=result["mod"],
                fields={name: field["value"] for name, field in result["fields"].items()},
                tags=result["tags"],
                card_ids=result["cards"],
            )
            for result in results
            if result
        }

    def find_notes_of_own_types(self, text: TextSide, filter_term: str = "") -> set[int]:
        """A type from Anki, such as Basic, is left out: it would cause an export of the whole collection."""
        terms = [f"mid:{type_id}" for type_id, note_type in text.types.items() if get_generated_type_key(note_type)]
        if not terms:
            return set()
        return set(self._client.invoke_action("findNotes", query=f"({' or '.join(terms)}) {filter_term}"))

    def export_notes(self, note_ids: Collection[int]) -> list[AnkiNote]:
        """Return the notes of the decks that hold `note_ids`. Adds the GUIDs of `note_ids` to the sync state."""
        if not note_ids:
            return []
        with create_temporary_directory() as directory:
            notes = {
                note.id: note for package in self._channel.read_packages(note_ids, directory) for note in package.notes
            }
        self._state.update_guids({str(key): notes[key].guid for key in note_ids if key in notes})
        return list(notes.values())

    def find_misplaced_cards(self, expected_decks: Sequence[tuple[CollectionNote, str]]) -> dict[int, str]:
        """Return the deck of each card that is not in the deck that `expected_decks` pairs its note with."""
        card_ids_by_deck = self.find_cards({deck: build_deck_search(deck) for _, deck in expected_decks})
        card_ids = [key for note, deck in expected_decks for key in note.card_ids if key not in card_ids_by_deck[deck]]
        decks = self._client.invoke_action("getDecks", cards=card_ids) if card_ids else {}
        return {card_id: deck for deck, deck_card_ids in decks.items() for card_id in deck_card_ids}

    def _read_overview(self, text: TextSide, note_ids: list[int]) -> _Overview:
        decks = {text_note.note.deck for text_note in text.notes.values()}.union(text.project_decks)
        actions = [
            make_action("guiCurrentCard"),  # fails outside a review
            make_action("getMediaDirPath"),
            make_action("notesInfo", query=build_id_search(note_ids)),  # with `notes`, a missing id takes up to 100 ms
            make_action("findNotes", query=build_deck_tree_search(decks) or build_id_search([])),
            make_action("modelNamesAndIds"),
            make_action("guiSelectedNotes"),
        ]
        # One unknown id would fail an action for several types.
        type_actions = [make_action("findModelsById", modelIds=[type_id]) for type_id in text.types]
        current_card, *responses = self._client.send_actions(actions + type_actions)
        results = map(self._client.get_result, responses[: len(actions) - 1])
        media_directory, note_results, deck_note_ids, self._type_ids, selected_note_ids = results
        if media_directory != self._state.profile.media_directory:
            raise self._client.create_error("anki-profile", "Anki opened another profile during the sync; sync again")
        type_responses = zip(text.types, responses[len(actions) - 1 :], strict=True)
        type_names = {type_id: name for name, type_id in self._type_ids.items()}
        models = {key: self._client.get_result(response)[0] for key, response in type_responses if key in type_names}
        # The legacy exporter renames a stock type in Anki's cache, from which `notesInfo` takes the name.
        self._type_ids |= {model["name"]: type_id for type_id, model in models.items()}
        return _Overview(
            notes=self.parse_notes(note_results),
            deck_note_ids=set(deck_note_ids),
            types={key: self._parse_type(model, type_names[key]) for key, model in models.items()},
            type_names=type_names,
            selected_note_ids=set(selected_note_ids),
            reviewed_card_id=current_card.result["cardId"] if current_card.result else 0,
        )

    def _parse_type(self, model: Mapping[str, Any], name: str) -> CollectionType:
        return CollectionType(
            name=name,
            modified_time=model["mod"],
            fields=tuple(field["name"] for field in model["flds"]),
            cards=tuple(
                CardTemplate(name=card["name"], front=card["qfmt"], back=card["afmt"]) for card in model["tmpls"]
            ),
            css=model["css"],
            is_cloze=model["type"] == _CLOZE_MODEL_TYPE,
            has_duplicate=any(other != name and other.rstrip("+") == name for other in self._type_ids),
        )

    def _select_unchanged_guids(self, text: TextSide) -> set[str]:
        base_notes = self._state.notes
        guids = set()
        bases = {
            guid: base
            for guid, text_note in text.notes.items()
            if (base := base_notes.get(guid)) and _may_be_unchanged(text_note, base)
        }
        for guid, removed_note in text.removed_notes.items():
            base = base_notes.get(guid)
            if base and base.file == removed_note.file:
                if base.status == "deleted":  # unchanged while the note is missing
                    bases[guid] = base._replace(anki_time=MISSING_NOTE_TIME)
                elif base.status == "removed" and not self._options.delete:
                    guids.add(guid)
        times = self._time_reader.read_times({base.note_id for base in bases.values()})
        return guids | {guid for guid, base in bases.items() if base.anki_time == times[base.note_id]}

    def _locate_notes(
        self, note_ids: Mapping[str, int], text: TextSide, overview: _Overview
    ) -> dict[str, CollectionNote]:
        """Return the notes that Anki has for the GUIDs of `note_ids`, whose values are the expected ids.

        An import gives a note another id if its own is taken, and an earlier build may have had other ids.
        """
        notes_by_id = dict(overview.notes)
        notes = {
            guid: notes_by_id[note_id]
            for guid, note_id in note_ids.items()
            if note_id in notes_by_id and self._is_known_note(guid, notes_by_id[note_id], text)
        }
        missing_guids = note_ids.keys() - notes.keys()
        if not missing_guids:
            return notes
        candidate_ids = overview.deck_note_ids | self.find_notes_of_own_types(text) | notes_by_id.keys()
        candidate_ids -= {base.note_id for base in self._state.notes.values() if base.status != "adding"}
        candidate_ids -= {note.id for note in notes.values()}
        try:
            self.export_notes([note_id for note_id in candidate_ids if str(note_id) not in self._state.guids])
        except OpenEditorError:
            if any(guid in text.notes and guid not in self._state.notes for guid in missing_guids):
                raise  # the note would be taken for a new one
        located_ids = {
            guid: note_id for note_id in candidate_ids if (guid := self._state.guids.get(str(note_id))) in missing_guids
        }
        notes_by_id |= self.read_notes(set(located_ids.values()) - notes_by_id.keys())
        return notes | {guid: notes_by_id[note_id] for guid, note_id in located_ids.items() if note_id in notes_by_id}

    def _is_known_note(self, guid: str, note: CollectionNote, text: TextSide) -> bool:
        """Return whether `note`, which has the id that is expected for `guid`, needs no export to prove its GUID."""
        base = self._state.notes.get(guid)
        if base and base.status != "adding":
            return True
        text_note = text.notes.get(guid)
        if text_note is None or text_note.note.type.id != note.type_id:
            return False
        return all(is_stored_value(note.fields.get(name, ""), html) for name, html in text_note.get_fields().items())

    def _read_cards(self, text: TextSide, notes: Mapping[str, CollectionNote]) -> tuple[set[int], dict[str, set[int]]]:
        """Return the suspended cards, and the cards of each deck that one of `notes` leaves."""
        decks: set[str] = set()
        needs_suspended_cards = False
        for guid, note in notes.items():
            base = self._state.notes.get(guid)
            needs_suspended_cards |= (
                guid not in text.notes or note.is_tagged_removed or bool(base and base.suspended_card_ids)
            )
            if guid in text.notes:
                deck = text.notes[guid].note.deck
                if base:
                    decks.update(list_previous_decks(base, deck))
                elif (record := text.previous_records.get(guid)) and record.deck != deck:
                    decks.add(record.deck)
                decks.update(text.earlier_decks.get(guid, ()))
        queries = {deck: build_deck_search(deck) for deck in decks}
        if needs_suspended_cards:
            queries[""] = "is:suspended"
        card_ids_by_deck = self.find_cards(queries)
        return card_ids_by_deck.pop("", set()), card_ids_by_deck

    def find_cards(self, queries: Mapping[str, str]) -> dict[str, set[int]]:
        """Return the result of each of `queries`, under the same key."""
        results = self._client.invoke_actions([make_action("findCards", query=query) for query in queries.values()])
        return dict(zip(queries, map(set, results), strict=True))


def _has_known_time(base: BaseNote) -> bool:
    return base.anki_time != 0 or base.status == "deleted"


def _may_be_unchanged(text_note: TextNote, base: BaseNote) -> bool:
    note = text_note.note
    return (
        base.anki_time != 0
        and note.deck == base.deck
        and text_note.file == base.file
        and list(note.tags) == base.tags
        and text_note.get_fields() == base.fields
    )
