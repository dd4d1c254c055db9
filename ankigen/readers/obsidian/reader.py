"""Builds notes from the cards of an Obsidian note."""

from collections.abc import Iterator
from itertools import pairwise

from ankigen.anki.names import normalize_deck_name
from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.model import Field, Note
from ankigen.readers.base import ParseResult, Source, share_parse
from ankigen.readers.markdown_document import DocumentLine, MarkdownDocument, complete_note, find_structure_lines
from ankigen.readers.obsidian.cards import ObsidianCard, ObsidianCardParser
from ankigen.readers.obsidian.dialect import Dialect, analyze_note, is_drawing
from ankigen.readers.obsidian.inline import InlineForm
from ankigen.readers.obsidian.lines import END_MARKER, get_heading_name, is_question_end, is_tag_line
from ankigen.readers.obsidian.markup import convert_markup
from ankigen.readers.options import make_flag_field
from ankigen.syntax.comments import strip_line_comments
from ankigen.syntax.lines import measure_indent

_REMINDER_ANSWER = "A reminder: choose when to see it again."


def read_obsidian(source: Source) -> ParseResult:
    if source.is_repository_metadata or is_drawing(source):
        return ParseResult()
    document, dialect = analyze_note(source)
    parser = parse_cards(source)
    notes = []
    diagnostics = [*document.diagnostics, *parser.diagnostics]
    for card in parser.cards:
        result = _build_note(card, document, source, diagnostics)
        if isinstance(result, Note):
            notes.append(result)
        else:
            diagnostics.append(result)
    diagnostics += _report_cut_answers(parser.cards, document, dialect, source)
    structure_lines = find_structure_lines(document)
    structure_lines.update(line.number for line in document.lines if _is_metadata(line, dialect))
    return ParseResult(
        notes=notes,
        diagnostics=diagnostics,
        title=document.get_title(get_heading_name),
        structure_lines=structure_lines,
        is_declared=dialect.has_plugin_marker,
    )


@share_parse
def parse_cards(source: Source) -> ObsidianCardParser:
    document, dialect = analyze_note(source)
    parser = ObsidianCardParser(dialect, str(source.path))
    parser.parse_lines(document.lines)
    return parser


def _is_metadata(line: DocumentLine, dialect: Dialect) -> bool:
    candidate = dialect.inline_cards.get(line.number)
    is_dataview_field = candidate is not None and candidate.form is InlineForm.METADATA
    return is_dataview_field or line.text == END_MARKER or is_tag_line(line)


def _report_cut_answers(
    cards: list[ObsidianCard], document: MarkdownDocument, dialect: Dialect, source: Source
) -> Iterator[Diagnostic]:
    """Warn of unused text that follows a multi-line card after an empty line, or is indented below a one-line card."""
    card_lines = {line.number for card in cards for line in card.lines}
    answer_ends = {card.lines[-1].number for card in cards if card.back and any(map(is_question_end, card.lines))}
    answer_ends -= {card.lines[0].number for card in cards}
    for previous_line, line in pairwise(line for line in document.lines if line.text):
        if previous_line.number not in card_lines or line.number in card_lines:
            continue
        is_indented = measure_indent(line.text) > measure_indent(previous_line.text)
        if previous_line.number in answer_ends:
            cause = f"an empty line ends the answer above; put a line `{END_MARKER}` where the answer ends"
        elif is_indented and previous_line.number in dialect.inline_cards:
            cause = "the card above has one line; for a longer answer, put a line `?` in place of its separator"
        else:
            continue
        # The plugin writes a card's schedule below its last line.
        is_answer_closed = any("<!--SR:" in text for text in document.source_lines[previous_line.number : line.number])
        if line.line_type in ("text", "literal") and not is_answer_closed and not _is_metadata(line, dialect):
            message = f"{format_excerpt(line.text)} is in no card, since {cause}"
            yield make_warning(source.path, line.number, "stray-text", message)


def _build_note(
    card: ObsidianCard, document: MarkdownDocument, source: Source, diagnostics: list[Diagnostic]
) -> Note | Diagnostic:
    """Return the note for `card`, or the reason why it is skipped. Append other warnings to `diagnostics`."""
    first_line = card.lines[0]
    is_cloze = card.card_type == "cloze"
    back = Field(text=_REMINDER_ANSWER, line=first_line.number) if card.card_type == "reminder" else card.back
    required_fields = {"Text": card.front} if is_cloze else {"Front": card.front, "Back": back}
    fields = {name: convert_markup(field, source, diagnostics) for name, field in required_fields.items() if field}
    if len(fields) < len(required_fields) or not all(field.text.strip() for field in fields.values()):
        excerpt = format_excerpt(" ".join(field.text for field in fields.values()))
        missing_part = "answer" if card.front else "question"
        message = f"skipped: {excerpt} has no {missing_part}; write it next to the separator"
        return make_warning(source.path, first_line.number, "skipped-card", message, end_line=card.lines[-1].number)
    if is_cloze and back:
        fields["Extra"] = convert_markup(back, source, diagnostics)
    if card.card_type == "reversed":
        fields["Reversed"] = make_flag_field(first_line.number)
    note = Note(
        type="cloze" if is_cloze else "basic",
        fields=fields,
        path=str(source.path),
        line=first_line.number,
        deck=_resolve_deck(card, source),
        tags=first_line.tags + card.tags,
    )
    return complete_note(note, card.lines, document, source)


def _resolve_deck(card: ObsidianCard, source: Source) -> str:
    """Return the deck of the card's tag (a subdeck if the `deck` setting is given), or else that of `cards-deck`."""
    deck = normalize_deck_name(card.deck.replace("/", "::"))
    if source.settings.deck:
        return f"::{deck}" if deck else ""
    cards_deck = source.front_matter.get("cards-deck")
    if not deck and isinstance(cards_deck, str):
        return normalize_deck_name(" ".join(strip_line_comments(cards_deck).split()))
    return deck
