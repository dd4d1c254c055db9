"""Distinguishes a heading deck from other Markdown."""

from ankigen.readers.base import MARKDOWN_SUFFIXES, Source
from ankigen.readers.headings.confidence import has_deck_markers, is_essay
from ankigen.readers.headings.reader import parse_heading_deck
from ankigen.readers.obsidian.dialect import is_drawing


def is_heading_deck(source: Source) -> bool:
    if source.is_repository_metadata or not (source.suffix in MARKDOWN_SUFFIXES or source.is_explicit):
        return False
    if ("#" not in source.text and "<" not in source.text) or is_drawing(source):
        return False
    deck = parse_heading_deck(source)
    notes = deck.result.notes
    if source.is_explicit or not notes:
        return bool(notes)
    return has_deck_markers(notes, deck.question_count, source) or not is_essay(notes, deck.has_introduction, source)
