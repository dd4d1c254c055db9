"""Terms and definitions without labels: around a separator, one above the other, or in alternation."""

from functools import partial

from ankigen.readers import pasted
from ankigen.readers.base import MARKDOWN_SUFFIXES, TEXT_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES)
MAX_INFERRED_CONFIDENCE = 0.8  # without a `separator`; a shape is weaker evidence than a label
detect_format = pasted.detect_format


def declares_cards(source: Source) -> bool:
    """Return whether the file's front matter declares cards. A list alone may be any kind of data."""
    return "separator" in source.front_matter


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.lists.parser import parse_list
    from ankigen.readers.pasted.reader import read_best_layout

    result = read_best_layout(source, partial(parse_list, separator=source.settings.separator))
    return result._replace(is_declared=False)  # a `separator` for a whole directory declares nothing
