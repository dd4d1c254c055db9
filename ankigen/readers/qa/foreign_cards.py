"""Reports Obsidian's one-line cards in `qa` text, where they would continue the answer above them."""

from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.readers.obsidian.inline import InlineForm, parse_inline_card
from ankigen.readers.qa.model import NoteBlock

_CARD_FORMS = (InlineForm.QUESTION, InlineForm.SPACED, InlineForm.PAIR)


def report_inline_cards(notes: Sequence[NoteBlock], path: str) -> list[Diagnostic]:
    """Return a warning if the answers of `notes` are followed by at least as many `a::b` lines as there are notes."""
    candidates = [
        line
        for note in notes
        for line in note.fields[-1].lines[1:]
        if "::" in line.text and "{{" not in line.text and line.line_type == "text" and note.fields[-1].lines[0].text
    ]
    lines = [line for line in candidates if (card := parse_inline_card(line.text, {})) and card.form in _CARD_FORMS]
    if not lines or len(lines) < len(notes):
        return []
    message = (
        f"{format_excerpt(lines[0].text)} looks like a card, but is part of the card above; "
        "write it with `Q:` and `A:`, or move the `::` cards to a file of their own"
    )
    return [make_warning(path, lines[0].number, "stray-text", message, end_line=lines[-1].number)]
