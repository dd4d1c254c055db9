"""Numbers the cards of a note, so that each card keeps its reviews when the note is edited."""

from collections.abc import Mapping, Sequence

from ankigen import limits
from ankigen.diagnostics import Diagnostic, make_error
from ankigen.lockfile import NoteRecord
from ankigen.model import Note, NoteType, RenderedNote
from ankigen.record import Record

_SUGGESTED_FIELD_COUNT = 3


class CardAssignment(Record, frozen=True):
    """The attributes of the same names in `NoteRecord`."""

    card_numbers: list[int]
    empty_cards: dict[str, str]


def assign_cards(rendered: RenderedNote, previous: NoteRecord | None) -> CardAssignment:
    """Return the cards of `rendered`. `previous` is its record from the last build, if it has one."""
    if previous is None:
        return CardAssignment(card_numbers=rendered.cloze_numbers or rendered.template_numbers, empty_cards={})
    previous_cards = CardAssignment(card_numbers=previous.card_numbers, empty_cards=previous.empty_cards)
    if not rendered.cloze_numbers:
        return match_template_cards(previous_cards, rendered.template_numbers)
    if rendered.question == previous.question and _has_same_grouping(rendered.cloze_numbers, previous.card_numbers):
        return previous_cards
    return match_cloze_cards(previous.question, previous_cards, rendered.question, rendered.cloze_numbers)


def match_template_cards(previous: CardAssignment, card_numbers: list[int]) -> CardAssignment:
    """Return `card_numbers`, with the cards of `previous` that it lacks as empty cards."""
    if card_numbers == previous.card_numbers:
        return previous
    empty_numbers = {*previous.card_numbers, *map(int, previous.empty_cards)} - set(card_numbers)
    return CardAssignment(card_numbers=card_numbers, empty_cards=_format_empty_cards(dict.fromkeys(empty_numbers, "")))


def match_cloze_cards(
    previous_question: str, previous_cards: CardAssignment, question: str, cloze_numbers: list[int]
) -> CardAssignment:
    """Return the cards of `question`, where each deletion keeps the number that it had in `previous_question`."""
    from ankigen.matching.cloze import assign_cloze_numbers

    empty_cards = {int(number): text for number, text in previous_cards.empty_cards.items()}
    card_numbers, empty_cards = assign_cloze_numbers(
        previous_question, previous_cards.card_numbers, empty_cards, question, cloze_numbers
    )
    return CardAssignment(card_numbers=card_numbers, empty_cards=_format_empty_cards(empty_cards))


def _has_same_grouping(cloze_numbers: Sequence[int], card_numbers: Sequence[int]) -> bool:
    """Return whether the same deletions share a number in both sequences."""
    pair_count = len(set(zip(cloze_numbers, card_numbers, strict=True)))
    return pair_count == len(set(cloze_numbers)) == len(set(card_numbers))


def _format_empty_cards(texts_by_number: Mapping[int, str]) -> dict[str, str]:
    return {str(number): texts_by_number[number] for number in sorted(texts_by_number)}


def check_card_numbers(note: Note, note_type: NoteType, card_numbers: Sequence[int]) -> list[Diagnostic]:
    """Return an error if `card_numbers` is empty or exceeds Anki's limit."""
    if not card_numbers:
        empty_fields = [name for name in note_type.fields[:_SUGGESTED_FIELD_COUNT] if name not in note.fields]
        message = f"this note gives no card, since every front would be empty; fill in {', '.join(empty_fields)}"
        return [make_error(note.path, note.line, "no-card", message)]
    if max(card_numbers) > limits.CLOZE_NUMBER:
        message = (
            f"this note needs cloze number {max(card_numbers)}, which exceeds Anki's limit of {limits.CLOZE_NUMBER}; "
            "split the note"
        )
        return [make_error(note.path, note.line, "limit", message)]
    return []
