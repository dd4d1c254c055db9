"""Builds Anki search queries that select exact notes and cards."""

from collections.abc import Iterable, Sequence, Set

from ankigen.anki.deck_hierarchy import DECK_SEPARATOR
from ankigen.lockfile import NoteRecord
from ankigen.patterns import define_pattern

_SPECIAL_CHARACTER = define_pattern(r'[\\"*_]')  # inside a quoted term
_DECK_KEYWORDS = ("current", "filtered")  # `deck:` gives them a meaning only in lower case


def build_note_search(records: Iterable[NoteRecord]) -> str:
    """Return a query for the notes of `records`, or an empty string if there are none."""
    return _join_with_or(_build_note_terms(records))


def build_card_search(cards: Iterable[tuple[NoteRecord, Iterable[int]]]) -> str:
    """Return a query for `cards`, each item of which is a note and some of its card numbers."""
    records_by_card_number: dict[int, list[NoteRecord]] = {}
    for record, card_numbers in cards:
        for card_number in card_numbers:
            records_by_card_number.setdefault(card_number, []).append(record)
    terms = [
        f"card:{card_number} {note_term}"
        for card_number in sorted(records_by_card_number)
        for note_term in _build_note_terms(records_by_card_number[card_number])
    ]
    return _join_with_or(terms)


def build_id_search(note_ids: Iterable[int]) -> str:
    """Return a query for `note_ids`. Anki rejects an empty list, so that becomes an id that no note has."""
    return f"nid:{','.join(map(str, note_ids)) or 0}"


def build_deck_search(deck: str) -> str:
    """Return a query for the cards whose home deck is `deck` itself, even while they are in a filtered deck."""
    name = _escape_deck_name(deck)
    return f'"deck:{name}" -"deck:{name}{DECK_SEPARATOR}*"'


def build_deck_tree_search(decks: Set[str]) -> str:
    """Return a query for the cards in `decks` and their subdecks, or an empty string if there are no decks."""
    top_decks = [deck for deck in sorted(decks) if deck.rpartition(DECK_SEPARATOR)[0] not in decks]
    return _join_with_or([f'"deck:{_escape_deck_name(deck)}"' for deck in top_decks])


def _escape_deck_name(deck: str) -> str:
    return deck.upper() if deck in _DECK_KEYWORDS else _SPECIAL_CHARACTER.sub(r"\\\g<0>", deck)


def _build_note_terms(records: Iterable[NoteRecord]) -> list[str]:
    """Return one term for each note type, since a note id alone could match a note in another of a learner's decks."""
    note_ids_by_type: dict[int, set[int]] = {}
    for record in records:
        note_ids_by_type.setdefault(record.note_type_id, set()).add(record.note_id)
    terms = []
    for note_type_id in sorted(note_ids_by_type):
        terms.append(f"mid:{note_type_id} {build_id_search(sorted(note_ids_by_type[note_type_id]))}")
    return terms


def _join_with_or(terms: Sequence[str]) -> str:
    if len(terms) == 1:
        return terms[0]
    return " or ".join(f"({term})" for term in terms)
