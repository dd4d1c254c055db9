"""Decides whether a file is a table."""

from collections.abc import Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.base import MARKDOWN_SUFFIXES, Source
from ankigen.readers.records.rows import DELIMITED_SUFFIXES, WORKBOOK_SUFFIXES
from ankigen.readers.table.delimited import split_single_line_export
from ankigen.readers.table.directives import split_directives
from ankigen.readers.table.markdown import has_pipe_table, parse_pipe_tables
from ankigen.readers.table.separators import SeparatorStatistics, detect_separator
from ankigen.syntax.cloze import has_cloze_opener

_HEADING = define_pattern(r"(?m)^#{1,6} ")
_PIP_REQUIREMENT = define_pattern(r"(?m)^[\w.\[\],-]{1,100} ?[<>=~!]=? ?\d+\.\d")  # numpy>=1.2,<2
_SAMPLE_LENGTH = 10_000

# The fraction of the rows that the separator must split, by the other evidence.
_SPLIT_THRESHOLD = 0.8
_SPLIT_THRESHOLD_WITH_HEADER = 0.5
_SPLIT_THRESHOLD_FOR_TABS = 0.7
_SPLIT_THRESHOLD_FOR_LONG_ANSWERS = 0.2
_SPLIT_THRESHOLD_FOR_PUNCTUATION = 0.85

_PUNCTUATION_THRESHOLD = 0.5
_UNIFORM_THRESHOLD = 0.7


def is_table_source(source: Source) -> bool:
    if source.suffix in WORKBOOK_SUFFIXES:
        return True
    if not source.text or source.is_repository_metadata:
        return False
    if source.suffix in DELIMITED_SUFFIXES:
        return True
    if source.settings.separator:  # the `list` reader has it
        return False
    is_markdown = source.suffix in MARKDOWN_SUFFIXES
    text = source.text
    if source.is_explicit or not is_markdown:
        directives, text = split_directives(text)
        if directives:
            return True
    if has_pipe_table(source):
        return parse_pipe_tables(source).is_main_content
    if is_markdown and (not source.is_explicit or _HEADING.search(text)):
        return False
    return _is_delimited(split_single_line_export(text), source)


def _is_delimited(text: str, source: Source) -> bool:
    """A file that the user named needs less evidence than one found in a directory."""
    statistics = detect_separator(text, source.suffix)
    if statistics.has_header or (source.settings.columns and statistics.split_ratio):
        return statistics.split_ratio > _SPLIT_THRESHOLD_WITH_HEADER
    is_markdown = source.suffix in MARKDOWN_SUFFIXES
    lines = [line for line in text[:_SAMPLE_LENGTH].split("\n") if line]
    if not is_markdown and sum(map(has_cloze_opener, lines)) > len(lines) / 2:
        return True
    if statistics.separator == "\t":
        return _is_tab_separated(statistics, source)
    if statistics.separator != "|":
        if is_markdown or _PIP_REQUIREMENT.search(text, 0, _SAMPLE_LENGTH):
            return False
        if statistics.punctuation_ratio >= _PUNCTUATION_THRESHOLD:
            return source.is_explicit and _is_punctuation_separated(statistics, lines)
    return statistics.split_ratio > _SPLIT_THRESHOLD and (source.is_explicit or statistics.row_count > 1)


def _is_tab_separated(statistics: SeparatorStatistics, source: Source) -> bool:
    if statistics.split_ratio > _SPLIT_THRESHOLD_FOR_TABS:
        return True
    # Quizlet does not quote an answer of several lines, so many lines may have no tab.
    if not statistics.splits_first_row or statistics.split_ratio <= _SPLIT_THRESHOLD_FOR_LONG_ANSWERS:
        return False
    card_count = statistics.split_ratio * statistics.row_count
    return source.is_explicit or card_count > 2


def _is_punctuation_separated(statistics: SeparatorStatistics, lines: Sequence[str]) -> bool:
    """Prose has commas and dashes too, but not on every line."""
    if statistics.row_count <= 1 or statistics.split_ratio <= _SPLIT_THRESHOLD_FOR_PUNCTUATION:
        return False
    if statistics.separator != ",":
        return True
    sentence_count = sum(line.endswith(".") and "?" not in line for line in lines)
    return statistics.uniform_ratio > _UNIFORM_THRESHOLD and sentence_count <= len(lines) / 2
