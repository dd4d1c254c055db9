"""The readers, by the name that `--from` and the `format` setting give them."""

from collections.abc import Iterable, Mapping

from ankigen.readers import (
    apkg,
    brainscape,
    choice,
    crowdanki,
    headings,
    json,
    labels,
    lists,
    obsidian,
    outline,
    qa,
    table,
)
from ankigen.readers.base import DOCUMENT_SUFFIX, ParseResult, Reader, Source

READERS: Mapping[str, Reader] = {
    "crowdanki": crowdanki,
    "brainscape": brainscape,
    "qa": qa,
    "outline": outline,
    "obsidian": obsidian,
    "table": table,
    "json": json,
    "choice": choice,
    "labels": labels,
    "list": lists,
    "apkg": apkg,
    "headings": headings,
}
FORMATS = tuple(READERS)
SOURCE_SUFFIXES = frozenset(suffix for reader in READERS.values() for suffix in reader.SUFFIXES) | {DOCUMENT_SUFFIX}


def detect_format(source: Source, formats: Iterable[str]) -> str:
    """Return the first of `formats` whose reader accepts `source`, or an empty string."""
    return next((name for name in formats if READERS[name].detect_format(source)), "")


def declares_cards(source: Source, format: str) -> bool:
    """Return whether `source` declares cards, by `format` in its front matter or by the rules of that reader."""
    if "format" in source.front_matter and source.settings.format == format:
        return True
    return READERS[format].declares_cards(source)


def read_source(source: Source, format: str) -> ParseResult:
    """Return the notes of `source`, read by the reader for `format`."""
    return READERS[format].read_source(source.share_parses())
