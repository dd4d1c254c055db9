"""The lexer and the note builder that the readers `labels`, `list` and `choice` share."""

from ankigen.readers.base import DATA_SUFFIXES, DELIMITED_SUFFIXES, Source


def detect_format(source: Source) -> bool:
    """Return whether `source` has text, and no suffix that names a structured format."""
    return bool(source.text) and source.suffix not in (*DELIMITED_SUFFIXES, *DATA_SUFFIXES)


def declares_cards(source: Source) -> bool:
    """Return false: only labels or keys do, which `ParseResult.is_declared` reports."""
    return False
