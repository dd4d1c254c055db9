"""Splits text at a row separator other than a line break, which Quizlet's export lets the user choose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.lines import Line, LineType, make_text_line

_SEPARATOR = define_pattern(r"[-=:;|/\\~#@%^&$*+<>]{2,9}|[<\[{][A-Za-z]{3,9}[>\]}]|[;,|\t=]| [-–—] |: ?")
_SAMPLE_LENGTH = 20_000
_MAX_CANDIDATE_COUNT = 5
_MIN_ROW_COUNT = 3
_MIN_ALTERNATION_RATIO = 0.9


def find_separator_pair(lines: Sequence[Line]) -> tuple[str, str] | None:
    """Return the separator of the sides and that of the rows, if two separators alternate throughout `lines`."""
    texts = [line.text for line in lines if line.line_type is LineType.TEXT]
    sample = "\n".join(texts)[:_SAMPLE_LENGTH]
    separators = _SEPARATOR.findall(sample)
    candidates = [
        name for name, count in Counter(separators).most_common(_MAX_CANDIDATE_COUNT) if count >= _MIN_ROW_COUNT - 1
    ]
    for row_separator in candidates:
        # Rows end with the line, or are many to a line. Otherwise, the separator only divides a definition.
        row_count = sample.count(row_separator)
        ends_lines = sample.count(f"{row_separator}\n") >= row_count - 1
        if row_separator in (",", ": ", ":") or not (ends_lines or row_count >= 2 * (sample.count("\n") + 1)):
            continue
        for side_separator in candidates:
            sequence = [name for name in separators if name in (side_separator, row_separator)]
            pair_count = sum(pair == (row_separator, side_separator) for pair in pairwise(sequence))
            if (
                sequence[0] == side_separator != row_separator
                and pair_count >= (row_count - 1) * _MIN_ALTERNATION_RATIO
            ):
                return side_separator, row_separator
    return None


def split_rows(lines: Sequence[Line], row_separator: str) -> Iterator[Line]:
    """Yield the parts of `lines`, with a blank line in place of each `row_separator`."""
    for line in lines:
        if line.line_type is not LineType.TEXT:
            yield line
            continue
        start = 0
        for separator in re.finditer(rf"{re.escape(row_separator)} *", line.text):
            yield make_text_line(line, start, separator.start())
            yield Line(line_type=LineType.BLANK, number=line.number)
            start = separator.end()
        if start < len(line.text):
            yield make_text_line(line, start)
