"""A source file after its reader has run."""

from collections.abc import Sequence

from ankigen.config.settings import Settings
from ankigen.readers.base import ParseResult
from ankigen.record import Record


class ParsedFile(Record, frozen=True):
    format: str
    settings: Settings  # from `ankigen.toml` and the file's front matter
    result: ParseResult
    unused_lines: Sequence[tuple[int, str]] = ()  # the number and an excerpt of each
    version: str = ""  # identifies all that it was read from; empty if the file cannot be cached
