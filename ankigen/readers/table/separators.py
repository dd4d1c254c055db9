"""Detects the separator of delimited text that declares none."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from ankigen.patterns import define_pattern
from ankigen.readers.records.aliases import is_header_row
from ankigen.readers.records.cells import HTML_ENTITY
from ankigen.readers.table.delimited import DASH_SEPARATOR, is_standalone_line, split_rows
from ankigen.record import Record
from ankigen.syntax.comments import strip_line_comments

_UNCLOSED_QUOTE = define_pattern(r'(?:^|[,;|\t])"[^"]*$')

# In order of preference.
_CSV_SEPARATORS = ("\t", ";", ",", "|", DASH_SEPARATOR)
_TEXT_SEPARATORS = ("\t", "|", ";", ",", DASH_SEPARATOR)

_SAMPLE_ROW_COUNT = 200
_SAMPLE_LENGTH = 200_000
_TITLE_SEARCH_ROW_COUNT = 4
_HEADER_SEARCH_ROW_COUNT = 6

_SPLIT_WEIGHT = 2
_UNIFORM_WEIGHT = 0.5
_PUNCTUATION_WEIGHT = 0.6
_BROKEN_QUOTE_WEIGHT = 2
_HEADER_WEIGHT = 2
_TAB_WEIGHT = 1.5
_FULL_TAB_BONUS_RATIO = 0.25


class SeparatorStatistics(Record, frozen=True):
    """How a separator splits the first rows of a text. Each ratio is a fraction of `row_count`."""

    separator: str
    row_count: int = 0
    split_ratio: float = 0  # rows with several cells
    uniform_ratio: float = 0  # rows with the most common cell count
    punctuation_ratio: float = 0  # rows in which the separator may be punctuation
    broken_quote_ratio: float = 0  # rows in which it splits a quoted cell
    has_header: bool = False
    splits_first_row: bool = False


def detect_separator(text: str, suffix: str) -> SeparatorStatistics:
    """Return the statistics of the most likely separator of `text`."""
    sample = HTML_ENTITY.sub("&", text[:_SAMPLE_LENGTH])
    sample = "\n".join(map(strip_line_comments, sample.split("\n")))
    separators = _CSV_SEPARATORS if suffix == ".csv" else _TEXT_SEPARATORS
    candidates = [_measure_separator(sample, separator) for separator in separators if separator in sample]
    return max(candidates, key=_compute_score, default=SeparatorStatistics(separator="\t"))


def has_space_after_separators(cells: Sequence[str]) -> bool:
    """Return whether every cell but the first is empty or starts with a space."""
    return all(not cell or cell.startswith(" ") for cell in cells[1:])


def _compute_score(statistics: SeparatorStatistics) -> float:
    return (
        _SPLIT_WEIGHT * statistics.split_ratio
        + _UNIFORM_WEIGHT * statistics.uniform_ratio
        - _PUNCTUATION_WEIGHT * statistics.punctuation_ratio
        - _BROKEN_QUOTE_WEIGHT * statistics.broken_quote_ratio
        + _HEADER_WEIGHT * statistics.has_header
        + _compute_tab_bonus(statistics)
    )


def _compute_tab_bonus(statistics: SeparatorStatistics) -> float:
    """Return the extra score of a tab, which is rarely part of a cell."""
    splits_most_rows = statistics.split_ratio > 0.5
    if statistics.separator == "\t" and (statistics.splits_first_row or splits_most_rows):
        return _TAB_WEIGHT * min(1, statistics.split_ratio / _FULL_TAB_BONUS_RATIO)
    return 0


def _measure_separator(sample: str, separator: str) -> SeparatorStatistics:
    sample_rows = [row.cells for row in islice(split_rows(sample, separator), _SAMPLE_ROW_COUNT)]
    title_count = next(
        (index for index, cells in enumerate(sample_rows[:_TITLE_SEARCH_ROW_COUNT]) if len(cells) > 1), 0
    )
    rows = [cells for cells in sample_rows[title_count:] if len(cells) > 1 or not is_standalone_line(cells[0])]
    multi_cell_rows = list(filter(_has_several_cells, rows))
    if not multi_cell_rows:
        return SeparatorStatistics(separator=separator)
    uniform_count = max(Counter(map(len, multi_cell_rows)).values())
    punctuation_count = sum(_may_be_punctuation(separator, cells) for cells in multi_cell_rows)
    broken_quote_count = sum(any(map(_UNCLOSED_QUOTE.search, cells)) for cells in multi_cell_rows)
    return SeparatorStatistics(
        separator=separator,
        row_count=len(rows),
        split_ratio=len(multi_cell_rows) / len(rows),
        uniform_ratio=uniform_count / len(rows),
        punctuation_ratio=punctuation_count / len(rows),
        broken_quote_ratio=broken_quote_count / len(rows),
        has_header=any(map(is_header_row, sample_rows[:_HEADER_SEARCH_ROW_COUNT])),
        splits_first_row=title_count == 0 and len(rows[0]) > 1,
    )


def _has_several_cells(cells: Sequence[str]) -> bool:
    """Return whether `cells` are more than one line of text, which tabs may indent."""
    return len(cells) > 1 and (bool(cells[0].strip()) or sum(map(bool, cells)) > 1)


def _may_be_punctuation(separator: str, cells: Sequence[str]) -> bool:
    if separator == DASH_SEPARATOR:
        return True
    return separator in (",", ";") and has_space_after_separators(cells)
