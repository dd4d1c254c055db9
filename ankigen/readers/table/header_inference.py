"""Infers whether a first row of unknown names is a header, by comparing it with the cells below it."""

import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

from ankigen.diagnostics import Diagnostic, format_excerpt, make_notice
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.readers.records.aliases import classify_header, is_label
from ankigen.readers.records.roles import UNKNOWN_CLASS
from ankigen.readers.records.rows import Row

_MEDIA_FILE_ENDING = define_pattern(r"\w\.(?:mp3|ogg|wav|m4a|png|jpe?g|gif|svg|webp)$")
_FILE_ENDING_LENGTH = 10
_SCRIPT_SAMPLE_LENGTH = 40
_SAMPLE_ROW_COUNT = 200
_MIN_COLUMN_SAMPLE_SIZE = 3


class _ContentType(Enum):
    QUESTION = auto()
    FILE_NAME = auto()
    NUMBER = auto()
    LATIN_TEXT = auto()
    NON_LATIN_TEXT = auto()


def infer_header(rows: list[Row], source: Source, diagnostics: list[Diagnostic]) -> bool:
    """Return whether the first of `rows` is a header. Add a notice to `diagnostics` if that is uncertain."""
    cells = [cell.strip() for cell in rows[0].cells]
    names = [cell for cell in cells if cell]
    if len(names) < 2 or len(rows) < 2:
        return False
    if not all(is_label(name) or classify_header(name) != UNKNOWN_CLASS for name in names):
        return False

    has_outlier = False
    capitalized_count = 0
    for index, cell in enumerate(cells):
        sample = _sample_column(rows[1:_SAMPLE_ROW_COUNT], index)
        if cell and len(sample) >= _MIN_COLUMN_SAMPLE_SIZE:
            has_outlier |= _is_outlier(cell, sample)
            capitalized_count += cell[0].isupper() and all(text[0].islower() for text in sample)
    has_aliases = _has_distinct_aliases(names)

    is_header = has_outlier or capitalized_count > 1 or (has_aliases and capitalized_count > 0)
    excerpt = format_excerpt(", ".join(names))
    if is_header:
        message = f'{excerpt} is read as the header; if it is a card, put a row "Front", "Back" above it'
    elif has_aliases or capitalized_count:
        message = f'{excerpt} is read as a card; if it is the header, name its columns "Front" and "Back"'
    else:
        return False
    diagnostics.append(make_notice(source.path, rows[0].line, "doubtful-header", message))
    return is_header


def _sample_column(rows: Sequence[Row], index: int) -> list[str]:
    return [text for row in rows if index < len(row.cells) and (text := row.cells[index].strip())]


def _has_distinct_aliases(names: Sequence[str]) -> bool:
    """Return whether `names` include a header alias, and no two aliases of one class."""
    classes = [header_class for header_class in map(classify_header, names) if header_class != UNKNOWN_CLASS]
    return bool(classes) and len(classes) == len(set(classes))


def _is_outlier(cell: str, sample: Sequence[str]) -> bool:
    """Return whether `cell` differs in content type from `sample`, in a way that is unlikely for a card."""
    sample_types = set(map(_classify_content, sample))
    if _classify_content(cell) in sample_types or _ContentType.LATIN_TEXT in sample_types:
        return False
    return cell.isascii() or _ContentType.NON_LATIN_TEXT not in sample_types


def _classify_content(cell: str) -> _ContentType:
    if cell.endswith(("?", "？")):
        return _ContentType.QUESTION
    if _MEDIA_FILE_ENDING.search(cell[-_FILE_ENDING_LENGTH:].lower()):
        return _ContentType.FILE_NAME
    letters = [character for character in cell[:_SCRIPT_SAMPLE_LENGTH] if character.isalpha()]
    if not letters:
        return _ContentType.NUMBER
    if any(unicodedata.name(letter, "").startswith("LATIN") for letter in letters):
        return _ContentType.LATIN_TEXT
    return _ContentType.NON_LATIN_TEXT
