"""Splits pasted Brainscape text into pages and cards, and builds their notes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from ankigen.anki.names import normalize_deck_name, pad_single_digits
from ankigen.diagnostics import Diagnostic, make_warning
from ankigen.model import Note
from ankigen.readers.base import ParseResult, Source
from ankigen.readers.brainscape.boilerplate import find_card_end, find_stated_count, find_title
from ankigen.readers.brainscape.fields import build_field
from ankigen.readers.brainscape.lines import LineType, PageLine, classify_page_lines
from ankigen.record import Record

_TYPED_LABELS = ("Q: ", "A: ", "C: ")


class _CardStart(Record, frozen=True):
    card_number: int
    number_index: int  # of the line with the number
    body_index: int  # of the line after `Q`


class _CardBlock(Record, frozen=True):
    card_number: int
    line: int
    body: list[PageLine]  # the question, the `A` label and the answer


@dataclass(slots=True)
class _Page:
    header: list[PageLine]
    cards: list[_CardBlock] = field(default_factory=list)


def read_pages(source: Source) -> ParseResult:
    """Return the notes of `source`. If it has several pages, each is a subdeck."""
    lines = classify_page_lines(source.text)
    pages = list(_split_pages(lines))
    # Every line outside a card is boilerplate of the page, unless the author has typed a card there.
    structure_lines = [line.number for line in lines if not line.text.startswith(_TYPED_LABELS)]
    notes = []
    diagnostics: list[Diagnostic] = []
    for page_number, page in enumerate(pages, 1):
        page_notes = _build_notes(page, str(source.path), diagnostics)
        title = find_title(page.header)
        if len(pages) == 1:
            return ParseResult(notes=page_notes, diagnostics=diagnostics, title=title, structure_lines=structure_lines)
        deck = pad_single_digits(normalize_deck_name(title) or f"Page {page_number}")
        notes += [note._replace(deck=f"::{deck}") for note in page_notes]
    return ParseResult(notes=notes, diagnostics=diagnostics, structure_lines=structure_lines)


def _split_pages(lines: list[PageLine]) -> Iterator[_Page]:
    """Yield each page. A page ends where the card numbers stop increasing."""
    starts = list(_find_card_starts(lines))
    if not starts:
        return
    page = _Page(header=lines[: starts[0].number_index])
    for start, next_start in zip_longest(starts, starts[1:]):
        body = lines[start.body_index : next_start.number_index if next_start else None]
        ends_page = not next_start or next_start.card_number <= start.card_number
        end = find_card_end(body, ends_page=ends_page, page_follows=ends_page and next_start is not None)
        page.cards.append(_CardBlock(card_number=start.card_number, line=start.number_index + 1, body=body[:end]))
        if ends_page:
            yield page
            page = _Page(header=body[end:])


def _find_card_starts(lines: list[PageLine]) -> Iterator[_CardStart]:
    """Yield each number that is followed by a `Q`, unless the two lines are the text of a field."""
    text_lines = [line for line in lines if line.line_type is not LineType.EMPTY]
    candidates = [
        _CardStart(card_number=int(line.stripped_text), number_index=line.number - 1, body_index=next_line.number)
        for line, next_line in pairwise(text_lines)
        if line.line_type is LineType.NUMBER and next_line.line_type is LineType.QUESTION_LABEL
    ]
    previous_number = 0
    for candidate, next_candidate in zip_longest(candidates, candidates[1:]):
        expected_number = previous_number + 1
        is_out_of_sequence = previous_number and candidate.card_number != expected_number
        if is_out_of_sequence and next_candidate and next_candidate.card_number == expected_number:
            body = lines[candidate.body_index : next_candidate.number_index]
            if all(line.line_type is not LineType.ANSWER_LABEL for line in body):
                continue  # an answer whose lines are "12" and "Q"
        previous_number = candidate.card_number
        yield candidate


def _build_notes(page: _Page, path: str, diagnostics: list[Diagnostic]) -> list[Note]:
    """Return the notes of `page`, and append a warning for each missing card to `diagnostics`."""
    notes = []
    expected_number = 1
    for card in page.cards:
        if card.card_number > expected_number:
            message = _format_gap_message(expected_number, card.card_number - 1)
            diagnostics.append(make_warning(path, card.line, "skipped-card", message))
        expected_number = card.card_number + 1
        result = _build_note(card, path)
        if isinstance(result, Note):
            notes.append(result)
        else:
            diagnostics.append(result)
    stated = find_stated_count(page.header)
    if stated and stated.card_count != len(page.cards):
        message = (
            f"the page says {stated.card_count} cards, but the paste holds {len(page.cards)}; "
            "scroll to its end and copy again"
        )
        diagnostics.append(make_warning(path, stated.line, "card-count", message))
    return notes


def _format_gap_message(first_number: int, last_number: int) -> str:
    subject = f"card {first_number} is" if first_number == last_number else f"cards {first_number} to {last_number} are"
    return f"{subject} not in the paste; copy the whole page again"


def _build_note(card: _CardBlock, path: str) -> Note | Diagnostic:
    body = [line for line in card.body if line.line_type is not LineType.STUDY_BUTTON]
    label_index = _find_answer_label(body)
    if label_index is None:
        return _make_skipped_card_warning(card, path, "the paste cuts it off")
    question = build_field(body[:label_index])
    if not question:
        return _make_skipped_card_warning(card, path, "its question has no text")
    answer = build_field(body[label_index + 1 :])
    if not answer:
        return _make_skipped_card_warning(card, path, "its answer has no text")
    return Note(
        type="basic",
        fields={"Front": question, "Back": answer},
        path=path,
        line=card.line,
        source_range=answer.source_range._replace(start_line=card.line),
    )


def _make_skipped_card_warning(card: _CardBlock, path: str, reason: str) -> Diagnostic:
    message = f"card {card.card_number} is skipped: {reason}. If it was a picture or is cut short, type it in"
    end_line = max((line.number for line in card.body if line.stripped_text), default=card.line)
    return make_warning(path, card.line, "skipped-card", message, end_line=end_line)


def _find_answer_label(body: list[PageLine]) -> int | None:
    """Return the index of the `A` that separates the fields. Either field may contain the line "A" too."""
    label_indexes = [index for index, line in enumerate(body) if line.line_type is LineType.ANSWER_LABEL]
    if not label_indexes:
        return None
    text_indexes = [index for index, line in enumerate(body) if line.stripped_text]
    inner_indexes = [index for index in label_indexes if text_indexes[0] < index < text_indexes[-1]]
    # The site puts an empty line between the question and the label.
    separated_indexes = [index for index in inner_indexes if body[index - 1].line_type is LineType.EMPTY]
    return (separated_indexes or inner_indexes or label_indexes)[0]
