"""Repeated labelled blocks, such as `Front:` and `Back:`, and collapsible blocks."""

from ankigen.readers import pasted
from ankigen.readers.base import MARKDOWN_SUFFIXES, TEXT_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES)
detect_format = pasted.detect_format
declares_cards = pasted.declares_cards


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.labels.parser import parse_labelled_text
    from ankigen.readers.pasted.reader import read_best_layout

    return read_best_layout(source, parse_labelled_text)
