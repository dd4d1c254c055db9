"""Delimited text, workbooks and Markdown pipe tables.

Every build imports this package through the registry, so each function imports its module on first use.
"""

from ankigen.readers.base import MARKDOWN_SUFFIXES, TEXT_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES, ".csv", ".tsv", ".xlsx")


def detect_format(source: Source) -> bool:
    from ankigen.readers.table.detection import is_table_source

    return is_table_source(source)


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.table.reader import read_table_notes

    return read_table_notes(source)


def declares_cards(source: Source) -> bool:
    """Return whether a setting marks the rows as cards."""
    return bool(source.settings.columns or source.front_matter.get("deck"))


def is_export(source: Source) -> bool:
    """Return whether `source` has the directives of a table that `ankigen convert` wrote."""
    from ankigen.readers.table.directives import has_export_directives

    return has_export_directives(source.text)
