"""Outlines from Logseq (`#card`, `{{cloze …}}`) and RemNote (`>>`, `::`, `==`)."""

from ankigen.patterns import define_pattern
from ankigen.readers.base import MARKDOWN_SUFFIXES, TEXT_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES)
_CARD_PREFILTER = define_pattern(r"#(?i:card)|\[\[(?i:card)\]\]|\{\{cloze |>>|==|<<|<>|;;")


def detect_format(source: Source) -> bool:
    if not _CARD_PREFILTER.search(source.text):
        return False
    from ankigen.readers.outline.detection import is_outline

    return is_outline(source)


def declares_cards(source: Source) -> bool:
    """Return whether a setting declares cards."""
    return source.settings.format == "outline" or bool(source.front_matter.get("deck"))


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.outline.reader import read_outline

    return read_outline(source)
