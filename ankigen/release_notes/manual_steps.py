"""Template variables for what an import cannot do: move notes, delete notes and delete empty cards.

Projects' own templates use their names, so the keys are fixed. An `ever_` variable serves learners who skipped
releases, and is empty if it would add nothing to the variable for the previous release.
"""

from collections.abc import Iterable, Sequence

from ankigen.identity.changes import NoteChanges
from ankigen.lockfile import NoteRecord
from ankigen.release_notes.comparison import ReleaseComparison
from ankigen.release_notes.git_history import DeckHistory
from ankigen.release_notes.moves import find_renamed_decks, group_moves_by_deck, is_renamed
from ankigen.release_notes.quoting import mark_media
from ankigen.release_notes.searches import SearchBuilder


def build_manual_steps(
    comparison: ReleaseComparison, changes: NoteChanges, deck_history: DeckHistory
) -> dict[str, object]:
    """Return the variables for moved notes, removed notes and empty cards."""
    live_records = [record for record in comparison.new.notes if not record.removed]
    searches = SearchBuilder(comparison.new.notes, comparison.first_fields)
    searched_records = [*changes.removed, *(new for _, new in changes.moved)]
    return {
        **_build_move_steps(comparison, changes, live_records, deck_history, searches),
        **_build_removal_steps(comparison, changes, live_records, searches),
        **_build_empty_card_steps(comparison, changes, live_records, searches),
        "unsearchable": [
            mark_media(record.question) for record in searched_records if not searches.is_selectable(record)
        ],
    }


def _build_move_steps(
    comparison: ReleaseComparison,
    changes: NoteChanges,
    live_records: Sequence[NoteRecord],
    deck_history: DeckHistory,
    searches: SearchBuilder,
) -> dict[str, object]:
    old_records = comparison.old.notes
    renames = find_renamed_decks((record for record in old_records if not record.removed), live_records)
    moves = [(old, new) for old, new in changes.moved if not is_renamed(old.deck, renames)]
    renamed_records = [new for old, new in changes.moved if is_renamed(old.deck, renames)]
    ever_moved = _find_ever_moved(old_records, live_records, deck_history) if old_records else []
    moved_guids = {new.guid for _, new in changes.moved}
    has_earlier_moves = any(record.guid not in moved_guids for record in ever_moved)
    return {
        "renamed": list(renames.items()),
        "renamed_routes": group_moves_by_deck(renamed_records, searches),
        "moved": [{"question": mark_media(new.question), "old": old.deck, "new": new.deck} for old, new in moves],
        "moved_routes": group_moves_by_deck([new for _, new in moves], searches),
        "ever_moved_routes": group_moves_by_deck(ever_moved, searches) if has_earlier_moves else [],
    }


def _find_ever_moved(
    old_records: Sequence[NoteRecord], live_records: Sequence[NoteRecord], deck_history: DeckHistory
) -> list[NoteRecord]:
    """Return the records of `live_records` that had another deck in any release."""
    # Removed notes count too: learners may have a restored note in its old deck.
    old_decks = {record.guid: record.deck for record in old_records}
    moved_records = []
    for record in live_records:
        decks = {old_decks.get(record.guid, record.deck), *deck_history.get(record.guid, ())}
        if decks != {record.deck}:
            moved_records.append(record)
    return moved_records


def _build_removal_steps(
    comparison: ReleaseComparison, changes: NoteChanges, live_records: Sequence[NoteRecord], searches: SearchBuilder
) -> dict[str, object]:
    # Two branches can assign one note id to two notes, and a search must never select the live one.
    live_guids = {record.guid for record in live_records}
    live_ids = {(record.note_type_id, record.note_id) for record in live_records}

    def build_removal_search(records: Iterable[NoteRecord]) -> str:
        return searches.build_note_search(
            record
            for record in records
            if record.guid not in live_guids and (record.note_type_id, record.note_id) not in live_ids
        )

    search = build_removal_search(changes.removed)
    cumulative_search = build_removal_search([*comparison.old.notes, *comparison.new.notes])
    has_earlier_removals = bool(comparison.old.notes) and cumulative_search != search
    return {"removed_search": search, "ever_removed_search": cumulative_search if has_earlier_removals else ""}


def _build_empty_card_steps(
    comparison: ReleaseComparison, changes: NoteChanges, live_records: Sequence[NoteRecord], searches: SearchBuilder
) -> dict[str, object]:
    renumbered_type_ids = _find_renumbered_types(comparison)
    emptied = [
        (record, numbers) for record, numbers in changes.emptied if record.note_type_id not in renumbered_type_ids
    ]
    ever_emptied = [
        (record, set(map(int, record.empty_cards)) - set(record.card_numbers))
        for record in live_records
        if record.empty_cards and record.note_type_id not in renumbered_type_ids
    ]
    search = searches.build_card_search(emptied)
    cumulative_search = searches.build_card_search([*emptied, *ever_emptied])
    has_earlier_empty_cards = bool(comparison.old.notes) and cumulative_search != search
    return {
        "emptied": [mark_media(record.question) for record, _ in emptied],
        "emptied_cards": sum(len(numbers) for _, numbers in emptied),
        "emptied_search": search,
        "ever_emptied_search": cumulative_search if has_earlier_empty_cards else "",
    }


def _find_renumbered_types(comparison: ReleaseComparison) -> set[int]:
    """Return the ids of note types with reordered or dropped templates, whose card numbers have changed meaning."""
    type_ids = set()
    for type_id, old_type in comparison.old.types.items():
        new_type = comparison.new.types.get(type_id)
        if new_type and new_type.card_names[: len(old_type.card_names)] != old_type.card_names:
            type_ids.add(type_id)
    return type_ids
