"""A Brainscape page, copied from the browser.

Each card is a number, a line `Q`, the question, a line `A` and the answer. All other lines are page boilerplate.
"""

from ankigen.patterns import define_pattern
from ankigen.readers.base import TEXT_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = TEXT_SUFFIXES
_CARD_START = define_pattern(r"(?m)^[ \t]*\d{1,6}\n\s{0,20}Q$")
_ANSWER_LABEL = define_pattern(r"(?m)^[ \t]*A$")


def detect_format(source: Source) -> bool:
    card_start = _CARD_START.search(source.text) if "Q\n" in source.text else None
    return card_start is not None and _ANSWER_LABEL.search(source.text, card_start.end()) is not None


def declares_cards(source: Source) -> bool:
    """Return true: the numbered `Q` and `A` lines are a declaration."""
    return True


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.brainscape.reader import read_pages

    return read_pages(source)
