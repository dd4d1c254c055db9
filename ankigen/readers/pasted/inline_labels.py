"""Splits a line that has several labels, as in `Front: Hund | Back: dog`."""

import re
from collections.abc import Iterator, Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.lines import Line, LineType, is_instruction, make_text_line
from ankigen.readers.pasted.prefix import parse_prefix
from ankigen.readers.pasted.vocabulary import BACK_TYPES, FRONT_TYPES, SECONDARY_TYPES, LabelType
from ankigen.syntax.spans import mask_line_code_spans

_INLINE_LABEL = define_pattern(
    r"""(?P<separator>[ ]?(?:::|\|\|?|;|\t|<br[ ]?/?>)[ ]{0,3}|[ ](?:[-–—/→]|[-=]>)[ ]|,?[ ]|(?<=[？。]))
    (?=(?:\*\*)?[^\W\d_]{1,20}(?:[ ][^\W\d_]{1,20})?[ ]?\d{0,5}(?:\*\*)?[:：])""",
    re.VERBOSE,
)
_MAX_LABEL_LENGTH = 60
_DISTINCT_ANSWER_LABELS = ("Answer", "Ans", "ANSWER", "Correct Answer", "Correct answer")


def split_inline_labels(lines: Sequence[Line]) -> list[Line]:
    """Return `lines`, with each line split before its inner labels."""
    reversed_parts: list[Line] = []
    is_answered = False  # whether an answer label follows, before any question label
    for line in reversed(lines):
        prefix = line.prefix
        has_inner_colon = line.text.find(":", prefix.label_end) >= 0 or "：" in line.text
        may_split = has_inner_colon and line.line_type in (LineType.TEXT, LineType.HEADING)
        parts = list(_split_line(line, is_answered)) if may_split else [line]
        reversed_parts += parts[::-1]
        if prefix.label_type in BACK_TYPES:
            is_answered = True
        elif prefix.label_type in FRONT_TYPES or len(parts) > 1:
            is_answered = False
    return reversed_parts[::-1]


def _split_line(line: Line, is_answered: bool) -> Iterator[Line]:
    prefix = line.prefix
    can_have_labels = prefix.label_type is not LabelType.UNKNOWN or prefix.number is not None or "?" in line.text
    is_prompt = is_instruction(line.text[:_MAX_LABEL_LENGTH])
    can_have_labels |= is_prompt
    if not can_have_labels:
        yield line
        return
    masked_text = mask_line_code_spans(line.text)
    start = 0
    current_type = prefix.label_type
    offset = prefix.label_end
    if current_type is LabelType.CARD and (inner := parse_prefix(line.text[offset:])).label_type in FRONT_TYPES:
        yield make_text_line(line, 0, offset)
        start, current_type, offset = offset, inner.label_type, offset + inner.label_end
    while match := _INLINE_LABEL.search(masked_text, offset + 1):
        offset = match.end()
        inner = parse_prefix(line.text[offset : offset + _MAX_LABEL_LENGTH])
        is_marked = bool(match["separator"].strip(" ,")) or line.text.startswith("**", offset)
        if inner.label_type in BACK_TYPES and current_type not in BACK_TYPES:
            follows_question = current_type in FRONT_TYPES or line.text.endswith(("?", "?**"), 0, match.start())
            is_distinct = is_marked or inner.label_text in _DISTINCT_ANSWER_LABELS
            is_item = is_prompt or prefix.number is not None
            is_label = not is_answered and (follows_question or (is_distinct and is_item))
        elif inner.label_type in FRONT_TYPES:
            is_label = start > 0 and inner.label == prefix.label
        elif inner.label_type is LabelType.EXPLANATION:
            is_label = current_type in BACK_TYPES
        else:
            is_label = inner.label_type in SECONDARY_TYPES and is_marked and start > 0
        if is_label:
            yield make_text_line(line, start, match.start())
            start, current_type = offset, inner.label_type
            offset += inner.label_end - 1
    yield make_text_line(line, start) if start else line
