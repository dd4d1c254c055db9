"""Detecting which note the author edited between two reloads."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter

from ankigen.anki.card_renderer import render_card
from ankigen.model import AnkiNote, RenderedNote
from ankigen.record import Record
from ankigen.syntax.html import strip_tags

_GET_NOTE_TEXT = attrgetter("question", "answer", "extra")


class Edit(Record, frozen=True):
    """The note that the author changed last. The attribute names are JSON keys that the page reads."""

    serial: int  # increases with each edit
    guid: str
    new_card: int  # the number of the first card that the edit added, or 0
    on_answer: bool  # whether the page must display the answer for the edit to be visible


def find_edited_index(
    notes: Sequence[RenderedNote], previous_notes: Sequence[RenderedNote], older_notes: Sequence[RenderedNote]
) -> int | None:
    """Return the index of the edited note in `notes`, or None. `older_notes` are from two reloads ago."""
    indexes = _find_added_indexes(notes, previous_notes, _GET_NOTE_TEXT)
    if len(indexes) == 1:
        return indexes[0]
    if indexes:
        # If the editor truncates a file before writing it, `previous_notes` may come from the truncated file.
        confirmed_indexes = set(indexes).intersection(_find_added_indexes(notes, older_notes, _GET_NOTE_TEXT))
        return min(confirmed_indexes or indexes)
    indexes = _find_added_indexes(notes, previous_notes, lambda note: note.content_hash)
    # A heading or a macro changes many notes, none of which is being edited.
    return indexes[0] if len(indexes) == 1 else None


def describe_edit(notes: Sequence[AnkiNote], previous_notes: Sequence[AnkiNote], index: int, serial: int) -> Edit:
    """Return the edit of `notes[index]`, relative to its version in `previous_notes`."""
    note = notes[index]
    previous_note = next((candidate for candidate in previous_notes if candidate.guid == note.guid), None)
    if previous_note is None and len(previous_notes) == len(notes):
        previous_note = previous_notes[index]
    if previous_note is None:
        return Edit(serial=serial, guid=note.guid, new_card=0, on_answer=True)
    added_numbers = [number for number in note.card_numbers if number not in previous_note.card_numbers]
    on_answer = bool(added_numbers) or _has_same_first_question(note, previous_note)
    return Edit(serial=serial, guid=note.guid, new_card=min(added_numbers, default=0), on_answer=on_answer)


def _find_added_indexes(
    notes: Sequence[RenderedNote], previous_notes: Sequence[RenderedNote], get_key: Callable[[RenderedNote], Hashable]
) -> list[int]:
    """Return the indexes of the `notes` whose key is absent from `previous_notes`, or occurs there fewer times."""
    remaining_counts = Counter(map(get_key, previous_notes))
    indexes = []
    for index, key in enumerate(map(get_key, notes)):
        remaining_counts[key] -= 1
        if remaining_counts[key] < 0:
            indexes.append(index)
    return indexes


def _has_same_first_question(note: AnkiNote, previous_note: AnkiNote) -> bool:
    if not note.card_numbers:
        return True
    card_number = note.card_numbers[0]
    question = render_card(note, card_number).question
    previous_question = render_card(previous_note, card_number).question
    return strip_tags(question) == strip_tags(previous_question)
