"""Notes written for Obsidian's Spaced Repetition and Flashcards plugins."""

from ankigen.readers.base import MARKDOWN_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = MARKDOWN_SUFFIXES


def detect_format(source: Source) -> bool:
    from ankigen.readers.obsidian.detection import is_obsidian_source

    return is_obsidian_source(source)


def declares_cards(source: Source) -> bool:
    """Return whether a setting declares cards."""
    return source.settings.format == "obsidian" or bool(source.front_matter.get("deck"))


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.obsidian.reader import read_obsidian

    return read_obsidian(source)
