"""ankigen's own format: lines that start with `Q:`, `A:`, `C:`, `Extra:` or a note type's field name."""

from ankigen.readers.base import MARKDOWN_SUFFIXES, TEXT_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES)


def detect_format(source: Source) -> bool:
    from ankigen.readers.qa.detection import is_qa_source

    return is_qa_source(source)


def declares_cards(source: Source) -> bool:
    """Return true: a label is a declaration."""
    return True


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.qa.reader import read_qa

    return read_qa(source)
