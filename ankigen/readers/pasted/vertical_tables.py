"""Rewrites tables that hold one card each, with a label and its value in each row, as labelled lines."""

import re
from collections.abc import Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.lines import Line, LineType
from ankigen.readers.pasted.prefix import Prefix
from ankigen.readers.pasted.vocabulary import BACK_TYPES, FRONT_TYPES, classify_label

_ROW = define_pattern(r"\|[ *]*+(?P<label>[^|*:]{0,40}?)[ *:]*+\| *+(?P<value>.*)\|")
_DELIMITER_ROW = define_pattern(r"\|[-:| ]+")
_MIN_CARD_COUNT = 2
_MIN_SIDE_RATIO = 0.1  # of the rows; in a glossary, `question` and `answer` may be two of many terms


def rewrite_vertical_tables(lines: Sequence[Line]) -> list[Line]:
    """Return `lines` with a label line for each row, if the first cells of the rows name both sides repeatedly."""
    rows = {
        index: row
        for index, line in enumerate(lines)
        if line.line_type is LineType.TEXT and (row := _ROW.fullmatch(line.text))
    }
    label_types = [classify_label(row["label"].casefold()) for row in rows.values()]
    side_counts = [sum(label_type in side for label_type in label_types) for side in (FRONT_TYPES, BACK_TYPES)]
    if min(side_counts) < max(len(rows) * _MIN_SIDE_RATIO, _MIN_CARD_COUNT):
        return list(lines)
    result = list(lines)
    for index, row in rows.items():
        is_header = index + 1 in rows and _DELIMITER_ROW.fullmatch(lines[index + 1].text) is not None
        result[index] = _rewrite_row(lines[index], row, is_header)
    return result


def _rewrite_row(line: Line, row: re.Match[str], is_header: bool) -> Line:
    if _DELIMITER_ROW.fullmatch(line.text):
        return Line(line_type=LineType.BLANK, number=line.number)
    name = row["label"].casefold()
    label_type = classify_label(name)
    if is_header and label_type not in FRONT_TYPES:  # such as `Side | Text`
        return Line(line_type=LineType.RULE, number=line.number)
    prefix = Prefix(label=name, label_text=row["label"], label_type=label_type, label_end=row.start("value"))
    return line._replace(text=line.text[: row.end("value")].rstrip(), prefix=prefix)
