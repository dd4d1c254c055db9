"""The `Reader` protocol, with its input and its result."""

import re
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

from ankigen.diagnostics import Diagnostic, find_closest_match
from ankigen.model import MediaFile, Note, NoteType
from ankigen.patterns import define_pattern
from ankigen.record import Record

if TYPE_CHECKING:
    from ankigen.config.media import MediaFinder
    from ankigen.config.note_types import NoteTypeRegistry
    from ankigen.config.settings import Settings

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
TEXT_SUFFIXES = (".txt", ".text")
DELIMITED_SUFFIXES = (".csv", ".tsv")
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".yaml", ".yml")
DOCUMENT_SUFFIX = ".docx"
MIN_CARD_CONFIDENCE = 0.4  # below this, a file does not read like cards
DATA_CONFIDENCE = 0.1  # of evident data, which a directory skips without a warning
_REPOSITORY_METADATA_NAME = define_pattern(
    r"""(?: read_?me | licen[cs]e | copying | changelog | contributing | code.of.conduct
          | (?:\w+[-_])?requirements(?=.*\.txt$) | (?:constraints|cmakelists|robots)(?=\.txt)
          # Only in upper case, since history.md may be a deck.
          | (?-i:AUTHORS|CHANGES|CONTRIBUTORS|CREDITS|HISTORY|INSTALL|NOTICE|SECURITY|TODO) )
        (?:[-_.][\w.-]*)?  # a variant, as in README.de.md
        \.(?:md|markdown|mdx|txt|text)""",
    re.IGNORECASE | re.VERBOSE,
)

_Parameters = ParamSpec("_Parameters")
_Parse = TypeVar("_Parse")


class Source(Record, frozen=True):
    path: Path  # the display path
    text: str  # normalized, with empty lines in place of the front matter; empty for a zip file
    settings: "Settings"
    note_types: "NoteTypeRegistry"
    front_matter: Mapping[str, Any] = {}  # every key, including those of other tools
    is_explicit: bool = True  # false for a file from a directory scan
    type_line: int = 1  # of `type` in the front matter
    shared_parses: dict[Hashable, Any] | None = None  # of this `text`, during detection; see `share_parse`

    def share_parses(self) -> "Source":
        """Return this source with `shared_parses`, which are freed together with the returned value."""
        return self._replace(shared_parses={}) if self.shared_parses is None else self

    @property
    def suffix(self) -> str:
        """The suffix of the format of `text`, which is Markdown for a Word document."""
        suffix = self.path.suffix.lower()
        return ".md" if suffix == DOCUMENT_SUFFIX else suffix

    @property
    def media_finder(self) -> "MediaFinder":
        return self.note_types.media_finder

    @property
    def note_type(self) -> str:
        """The `type` setting, or an empty string if it is another tool's front matter, such as `type: lecture`."""
        configured_type = self.settings.type
        try:
            self.note_types.resolve_note_type(configured_type)
        except LookupError:
            known_types = ["reversed", "typed", *self.note_types]
            if "type" in self.front_matter and not find_closest_match(configured_type, known_types):
                return ""
        return configured_type

    @property
    def is_repository_metadata(self) -> bool:
        """Whether this is a directory's README, licence or similar file, which may resemble a table or heading deck."""
        if self.is_explicit or "format" in self.front_matter:
            return False
        return self.has_metadata_name

    @property
    def has_metadata_name(self) -> bool:
        return _REPOSITORY_METADATA_NAME.fullmatch(self.path.name) is not None


def share_parse(
    parse: Callable[Concatenate[Source, _Parameters], _Parse],
) -> Callable[Concatenate[Source, _Parameters], _Parse]:
    """Decorate `parse` so that it runs once in a detection, however many readers call it.

    Callers must not modify its result. The result must not refer to the source, since that would be a reference cycle.
    """

    @wraps(parse)
    def get_parse(source: Source, /, *arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Parse:
        parses = {} if source.shared_parses is None else source.shared_parses
        key = (parse, *arguments, *keywords.items())
        if key not in parses:
            parses[key] = parse(source, *arguments, **keywords)
        return cast(_Parse, parses[key])

    return get_parse


class ParseResult(Record, frozen=True):
    notes: Sequence[Note] = ()
    diagnostics: Sequence[Diagnostic] = ()
    title: str = ""  # the deck name that the file's text gives
    # The lines outside every note's range that the reader understood: labels, separators, headings, page furniture.
    structure_lines: Collection[int] = ()
    # From 0 to 1: how certain it is that the notes are cards. Detection multiplies it by the explained fraction.
    confidence: float = 1.0
    is_declared: bool = False  # whether the labels or the header that the reader found declare cards
    # Whether other documents have such labels too, as with `Problem:` and `Solution:`. Other declarations have precedence.
    has_ambiguous_labels: bool = False
    # Only an Anki package supplies the remaining members.
    note_types: Sequence[NoteType] = ()
    media: Mapping[str, MediaFile] | None = None
    descriptions: Mapping[str, str] = {}


class Reader(Protocol):
    """The interface of a format. A module or package in `readers/` implements it with top-level names.

    Every command imports every reader, so each function imports its implementation when it is called.
    """

    SUFFIXES: tuple[str, ...]  # of the files that a directory scan offers to the readers

    def detect_format(self, source: Source) -> bool:
        """Return whether `source` may be in this format. Detection then compares the results of `read_source`."""

    def declares_cards(self, source: Source) -> bool:
        """Return whether `source` states that it holds cards. A file that does not may be private data."""

    def read_source(self, source: Source) -> ParseResult:
        """Return the notes of `source`. Raise `InputError` only if nothing can be read."""
