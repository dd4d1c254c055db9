"""The position of a deletion in its text, which is the result of the scanner of each spelling."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ankigen import limits
from ankigen.diagnostics import RenderError
from ankigen.syntax.spans import Span

_MAX_NUMBER_DIGITS = 9  # bounds the cost of `int`; a longer number is over the limit in any case


class DeletionRange(Struct, kw_only=True):
    start: int
    content_start: int  # the offset after the opening delimiter
    numbers: Sequence[int] = ()
    span: Span | None = None  # the span, such as code or math, that holds the opening delimiter
    hint_start: int = 0  # the offset of `::`, or 0 without a hint
    content_end: int = 0  # the offset of the closing delimiter
    end: int = 0
    depth: int = 0  # while scanning: the number of unclosed braces or brackets in the content
    is_ambiguous: bool = False  # the delimiters may belong to the code or the TeX

    @property
    def hidden_text_end(self) -> int:
        return self.hint_start or self.content_end

    @property
    def is_label(self) -> bool:
        """Whether this is a `c0` in HTML, such as a text label of image occlusion. It makes no card."""
        return self.numbers == [0]


class SpanCursor:
    """Looks up the span at each of a series of increasing offsets, in linear total time."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._remaining_spans = list(reversed(spans))

    def advance_to(self, offset: int) -> Span | None:
        """Return the span that contains `offset`, if any."""
        spans = self._remaining_spans
        while spans and spans[-1].end <= offset:
            spans.pop()
        return spans[-1] if spans and spans[-1].start <= offset else None


def parse_number_list(number_list: str) -> list[int]:
    """Return the integers of a comma-separated `number_list`."""
    return [int(digits[:_MAX_NUMBER_DIGITS]) for digits in number_list.split(",") if digits]


def open_numbered_deletion(opener: re.Match[str], span: Span | None, is_html: bool) -> DeletionRange:
    """Return the unclosed range that starts at `opener`, whose group 1 is the list of card numbers."""
    numbers = list(dict.fromkeys(parse_number_list(opener[1])))
    if is_html and any(numbers):
        numbers = [number for number in numbers if number]
    lowest_number = 0 if is_html else 1
    for number in numbers:
        if not lowest_number <= number <= limits.CLOZE_NUMBER:
            message = f"a deletion's number must be from 1 to {limits.CLOZE_NUMBER}, got {number}"
            raise RenderError(opener.start(), "bad-cloze", message)
    return DeletionRange(start=opener.start(), content_start=opener.end(), numbers=numbers, span=span)
