"""Finds the Spaced Repetition plugin's deletions inside math: `\\cloze[cards]{text}{hint}`."""

import re
from collections.abc import Iterator

from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.spans import scan_spans

MACRO_NAME = "\\cloze"
_MACRO = define_pattern(r"\\cloze *(?:\[(?P<cards>\d{1,3}|[ash]{1,50})\] *)?(?=\{)")
_BRACE_OR_ESCAPE = define_pattern(r"\\.|[{}]")
_SPACES = define_pattern(r" *")


class MathDeletion(Record, frozen=True):
    start: int
    end: int
    cards: str  # a card number, one action per card, or empty
    text: str
    hint: str


def find_math_deletions(text: str) -> Iterator[MathDeletion]:
    if MACRO_NAME not in text:
        return
    for span in scan_spans(text):
        if not span.is_math:
            continue
        closers = _pair_braces(text, span.start, span.end)
        offset = span.start
        while macro := _MACRO.search(text, offset, span.end):
            offset = macro.end()
            if offset in closers:
                deletion = _parse_arguments(text, macro, closers)
                offset = deletion.end
                yield deletion


def _parse_arguments(text: str, macro: re.Match[str], closers: dict[int, int]) -> MathDeletion:
    text_end = closers[macro.end()]
    spaces = _SPACES.match(text, text_end + 1)
    hint_start = spaces.end() if spaces else text_end + 1
    hint_end = closers.get(hint_start, text_end)
    return MathDeletion(
        start=macro.start(),
        end=hint_end + 1,
        cards=macro["cards"] or "",
        text=text[macro.end() + 1 : text_end],
        hint=text[hint_start + 1 : hint_end],
    )


def _pair_braces(text: str, start: int, end: int) -> dict[int, int]:
    """Return the offset of each closing brace between `start` and `end`, by that of its opening brace."""
    closers = {}
    stack = []
    for match in _BRACE_OR_ESCAPE.finditer(text, start, end):
        if match[0] == "{":
            stack.append(match.start())
        elif match[0] == "}" and stack:
            closers[stack.pop()] = match.start()
    return closers
