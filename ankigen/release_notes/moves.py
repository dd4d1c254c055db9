"""Detects renamed decks, and builds the Anki searches that select moved notes."""

from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from ankigen.lockfile import NoteRecord
from ankigen.release_notes.searches import SearchBuilder


class DeckMove(NamedTuple):
    """The notes that moved to one deck. The attribute names are template variables."""

    deck: str  # the destination
    notes: int  # the number of notes
    search: str


def group_moves_by_deck(moved_records: Iterable[NoteRecord], searches: SearchBuilder) -> list[DeckMove]:
    """Return one search for each destination deck, since Anki's Change Deck takes one deck at a time."""
    records_by_deck: dict[str, list[NoteRecord]] = {}
    for record in moved_records:
        records_by_deck.setdefault(record.deck, []).append(record)
    return [
        DeckMove(deck=deck, notes=len(records), search=searches.build_note_search(records))
        for deck, records in records_by_deck.items()
    ]


def find_renamed_decks(old_records: Iterable[NoteRecord], new_records: Iterable[NoteRecord]) -> dict[str, str]:
    """Return the new name of each deck that moved with all its notes and subdecks, omitting those subdecks."""
    new_decks = {record.guid: record.deck for record in new_records}
    # The new deck of a removed note is empty.
    deck_pairs = dict.fromkeys((record.deck, new_decks.get(record.guid, "")) for record in old_records)
    existing_names = {name.casefold() for old_deck, _ in deck_pairs for name in _list_deck_and_ancestors(old_deck)}
    renames: dict[str, str] = {}
    for old_name, candidates in _collect_rename_candidates(deck_pairs).items():
        new_name = candidates.pop() if len(candidates) == 1 else ""
        if new_name and _can_rename(old_name, new_name, existing_names) and not is_renamed(old_name, renames):
            renames[old_name] = new_name
            existing_names.update(name.casefold() for name in _list_deck_and_ancestors(new_name))
    return renames


def is_renamed(deck: str, renames: Mapping[str, str]) -> bool:
    """Return whether `renames` contains `deck` or one of its ancestors."""
    return any(name in renames for name in _list_deck_and_ancestors(deck))


def _collect_rename_candidates(deck_pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """Return the new names that the (old, new) `deck_pairs` imply for each deck; an empty name means that none fits."""
    candidates: dict[str, set[str]] = {}
    for old_deck, new_deck in deck_pairs:
        if not new_deck:
            continue
        for name in _list_deck_and_ancestors(old_deck):
            subdeck_suffix = old_deck.removeprefix(name)
            candidate = new_deck.removesuffix(subdeck_suffix) if new_deck.endswith(subdeck_suffix) else ""
            candidates.setdefault(name, set()).add(candidate)
    return candidates


def _can_rename(old_name: str, new_name: str, existing_names: Set[str]) -> bool:
    """Return whether Anki allows the rename: it neither merges two decks nor nests a deck inside itself."""
    if new_name.startswith(f"{old_name}::"):
        return False
    changes_only_case = new_name != old_name and new_name.casefold() == old_name.casefold()
    return changes_only_case or new_name.casefold() not in existing_names


def _list_deck_and_ancestors(deck: str) -> list[str]:
    parts = deck.split("::")
    return ["::".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
