"""Finds the moves and removals that an import by hand left out, for notes that have no base.

Nothing records which deck the earlier release gave a note, or which notes it had. What the evidence does not prove may
be the learner's own doing, so it is reported and left alone.
"""

from collections.abc import Mapping, Sequence

from ankigen.anki.search import build_deck_search, build_id_search
from ankigen.diagnostics import Diagnostic, make_warning
from ankigen.identity.guids import derive_guids
from ankigen.model import AnkiNote, RenderedNote
from ankigen.pipeline import BuildPlan
from ankigen.record import Record
from ankigen.sync.base import BaseNote
from ankigen.sync.collection_reader import CollectionReader
from ankigen.sync.first_base import collect_build_times, is_derived_guid
from ankigen.sync.inputs import PACKAGE_PREFIX, REMOVED_TAG, CollectionSide, TextNote, TextSide
from ankigen.sync.report import format_field_excerpt
from ankigen.system.files import get_display_path


class MissedMoves(Record, frozen=True):
    earlier_decks: dict[str, list[str]]  # by GUID: the decks where an earlier release put the note's cards
    problems: list[Diagnostic]


class MissedRemovals(Record, frozen=True):
    bases: dict[str, BaseNote]  # by GUID: the notes that only an earlier release had
    problems: list[Diagnostic]


class _Move(Record, frozen=True):
    anki_deck: str
    text_deck: str


def find_missed_moves(
    build: BuildPlan, text: TextSide, collection: CollectionSide, guids: Sequence[str], reader: CollectionReader
) -> MissedMoves:
    """Return which of the notes `guids`, which Anki has, are still in the deck of an earlier release."""
    decks_by_card_id = reader.find_misplaced_cards(
        [(collection.notes[guid], text.notes[guid].note.deck) for guid in guids]
    )
    guids_by_move: dict[_Move, list[str]] = {}
    for guid in guids:
        record = text.previous_records.get(guid)
        for deck in {decks_by_card_id[key] for key in collection.notes[guid].card_ids if key in decks_by_card_id}:
            if record is None or record.deck.casefold() != deck.casefold():  # the planner knows the lock's deck
                guids_by_move.setdefault(_Move(anki_deck=deck, text_deck=text.notes[guid].note.deck), []).append(guid)

    current_decks = {record.deck.casefold() for record in build.next_records if not record.removed}
    locked_decks = {record.deck.casefold() for record in text.previous_records.values()}
    result = MissedMoves(earlier_decks={}, problems=[])
    unproven_guids: dict[_Move, list[str]] = {}
    for move, move_guids in sorted(guids_by_move.items()):
        proven_guids = {
            guid
            for guid in move_guids
            if _is_first_deck(move.anki_deck, build.rendered_notes[text.notes[guid].position], text.notes[guid].note)
        }
        # A deck that the author has abandoned also holds notes whose question was edited, or that came from elsewhere.
        deck_key = move.anki_deck.casefold()
        if deck_key not in current_decks and (proven_guids or deck_key in locked_decks):
            proven_guids = set(move_guids)
        for guid in proven_guids:
            result.earlier_decks.setdefault(guid, []).append(move.anki_deck)
        if other_guids := [guid for guid in move_guids if guid not in proven_guids]:
            unproven_guids[move] = other_guids

    card_ids_by_deck = reader.find_cards({move.anki_deck: build_deck_search(move.anki_deck) for move in unproven_guids})
    for move, move_guids in unproven_guids.items():
        notes = [collection.notes[guid] for guid in move_guids]
        search = build_deck_search(move.anki_deck)
        card_ids = {card_id for note in notes for card_id in note.card_ids}
        # This sync may yet add or move cards to a current deck.
        if move.anki_deck.casefold() in current_decks or not card_ids_by_deck[move.anki_deck] <= card_ids:
            search += f" {build_id_search(note.id for note in notes)}"
        result.problems.append(_make_unmoved_warning(move, text.notes[move_guids[0]], len(notes), search))
    return result


def _is_first_deck(deck: str, rendered: RenderedNote, note: AnkiNote) -> bool:
    """Return whether `note` was first built in `deck`: a GUID is a hash of that deck and the question."""
    candidate = rendered._replace(note=rendered.note._replace(deck=deck))
    note_types = {rendered.note.type: note.type._replace(key=rendered.note.type)}
    derivations: list[tuple[list[RenderedNote], dict[str, str]]] = [
        ([candidate], {}),
        ([candidate], {candidate.file: deck}),  # only a file name gave the deck
        ([candidate, candidate], {}),  # another note had the same question
    ]
    return any(
        derive_guids(notes, [0], note_types, set(), implicit_decks) == [note.guid]
        for notes, implicit_decks in derivations
    )


def _make_unmoved_warning(move: _Move, first_note: TextNote, note_count: int, search: str) -> Diagnostic:
    message = (
        f"{_describe_notes(first_note.note, note_count)} in `{move.anki_deck}` in Anki and in `{move.text_deck}` in "
        f"the source; that may be your own move, so it stays. If it is not, search for {search} in Anki's browser, "
        "and use Change Deck"
    )
    return make_warning(first_note.path, first_note.line, "not-applied", message)


def find_missed_removals(
    build: BuildPlan,
    text: TextSide,
    collection: CollectionSide,
    bases: Mapping[str, BaseNote],
    reader: CollectionReader,
) -> MissedRemovals:
    """Return the notes of the types of the package `text` that Anki has and the package lacks."""
    # A synced package that shares few of its notes with this one may be an earlier release, or another deck.
    shared_files = {base.file for guid, base in bases.items() if guid in text.notes}
    related_files = {file for file in shared_files - text.release_files if file.startswith(PACKAGE_PREFIX)}
    known_ids = {base.note_id for base in bases.values() if base.file not in related_files}
    known_ids |= {note.id for note in collection.notes.values()}
    note_ids = reader.find_notes_of_own_types(text, "-is:suspended") - known_ids
    exported_notes = reader.export_notes(note_ids)
    # Another package can have the same note types, but would not also share a deck and a build time with this one.
    shared_decks = {note.deck for note in exported_notes if note.guid in text.notes}
    build_times = collect_build_times(text)
    file = min(text_note.file for text_note in text.notes.values())
    result = MissedRemovals(bases={}, problems=[])
    other_notes = []
    for note in exported_notes:
        record = text.previous_records.get(note.guid)
        is_current = note.guid in text.notes or (record is not None and not record.removed)
        if note.id not in note_ids or is_current or not is_derived_guid(note.guid):
            continue
        if REMOVED_TAG in note.tags:  # a sync has suspended it, and the learner has undone that
            continue
        if note.guid not in bases and note.deck in shared_decks and note.modified_time in build_times:
            fields: dict[str, str | None] = dict(zip(note.type.fields, note.fields, strict=True))
            result.bases[note.guid] = BaseNote(
                note_id=note.id, file=file, deck=note.deck, fields=fields, tags=list(note.tags)
            )
        else:
            other_notes.append(note)
    if other_notes:
        message = (
            f"{_describe_notes(other_notes[0], len(other_notes))} in Anki and not in this package; that may be from "
            "another package, so it stays. If the author removed it, search for "
            f"{build_id_search(note.id for note in other_notes)} in Anki's browser, and use Toggle Suspend"
        )
        path = get_display_path(build.loaded_project.files[0].path)
        result.problems.append(make_warning(path, 0, "not-applied", message))
    return result


def _describe_notes(first_note: AnkiNote, note_count: int) -> str:
    excerpt = format_field_excerpt(first_note.fields)
    return f"{excerpt} and {note_count - 1:,} more are" if note_count > 1 else f"{excerpt} is"
