"""Multiple-choice banks: lettered or numbered choices with their keys, Aiken and GIFT."""

from ankigen.readers import pasted
from ankigen.readers.base import MARKDOWN_SUFFIXES, TEXT_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES, ".gift", ".aiken")
detect_format = pasted.detect_format
declares_cards = pasted.declares_cards


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.choice.parser import parse_bank
    from ankigen.readers.pasted.reader import read_best_layout

    return read_best_layout(source, parse_bank)
