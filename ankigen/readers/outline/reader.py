"""Builds notes from the cards of an outline."""

from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.model import Note
from ankigen.readers.base import ParseResult, Source
from ankigen.readers.markdown_document import (
    MarkdownDocument,
    add_heading_tags,
    complete_note,
    find_structure_lines,
    parse_markdown_document,
)
from ankigen.readers.obsidian.markup import convert_markup
from ankigen.readers.options import make_flag_field
from ankigen.readers.outline.blocks import OutlineCard, parse_blocks
from ankigen.readers.outline.logseq import find_logseq_cards, is_card_block, is_property
from ankigen.readers.outline.remnote import find_remnote_cards

_REMNOTE_CONFIDENCE = 0.9  # its delimiters are also operators


def read_outline(source: Source) -> ParseResult:
    document = add_heading_tags(parse_markdown_document(source, source.text))
    structure_lines = find_structure_lines(document)
    blocks = parse_blocks(document.lines, is_line_based=False)
    is_logseq = any(map(is_card_block, blocks))
    if is_logseq:
        structure_lines.update(line.number for block in blocks for line in block.lines if is_property(line))
        cards = list(find_logseq_cards(blocks))
    else:
        blocks = parse_blocks(document.lines, is_line_based=True)
        cards = list(find_remnote_cards(blocks))
    card_lines = {card.lines[0].number for card in cards}
    structure_lines.update(
        block.parent.lines[0].number for block in blocks if block.parent and block.lines[0].number in card_lines
    )

    notes = []
    diagnostics = list(document.diagnostics)
    for card in cards:
        result = _build_note(card, document, source, diagnostics)
        if isinstance(result, Note):
            notes.append(result)
        else:
            diagnostics.append(result)
    return ParseResult(
        notes=notes,
        diagnostics=diagnostics,
        title=document.get_title(),
        structure_lines=structure_lines,
        confidence=1.0 if is_logseq else _REMNOTE_CONFIDENCE,
        is_declared=is_logseq,
    )


def _build_note(
    card: OutlineCard, document: MarkdownDocument, source: Source, diagnostics: list[Diagnostic]
) -> Note | Diagnostic:
    """Return the note for `card`, or the reason why it is skipped. Append other warnings to `diagnostics`."""
    first_line = card.lines[0]
    fields = {name: convert_markup(field, source, diagnostics) for name, field in card.fields.items() if field}
    if card.fields.keys() - fields.keys() - {"Extra"}:
        missing_part = "answer; indent it below the question" if "Front" in fields else "question"
        message = f"skipped: {format_excerpt(first_line.text)} has no {missing_part}"
        return make_warning(source.path, first_line.number, "skipped-card", message, end_line=card.lines[-1].number)
    if card.is_reversed:
        fields["Reversed"] = make_flag_field(first_line.number)
    note = Note(
        type="cloze" if "Text" in fields else "basic",
        fields=fields,
        path=str(source.path),
        line=first_line.number,
        tags=first_line.tags + card.tags,
    )
    return complete_note(note, card.lines, document, source)
