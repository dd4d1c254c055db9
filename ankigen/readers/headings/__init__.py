"""Markdown in which a heading is a question and the text below it is the answer.

markdown-anki-decks, md2anki and mdanki use this format, and so do lists of interview questions.
"""

from ankigen.readers.base import MARKDOWN_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = MARKDOWN_SUFFIXES


def detect_format(source: Source) -> bool:
    from ankigen.readers.headings.detection import is_heading_deck

    return is_heading_deck(source)


def declares_cards(source: Source) -> bool:
    """Return whether a setting declares cards. Headings alone do not, since any Markdown has them."""
    return source.settings.format == "headings" or bool(source.front_matter.get("deck"))


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.headings.reader import read_heading_deck

    return read_heading_deck(source)
