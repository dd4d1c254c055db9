"""Finds the line of a field on which a warning or a media reference originates."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from html import unescape

from ankigen.patterns import define_pattern
from ankigen.syntax.cloze import RAW_FENCE
from ankigen.syntax.placeholders import CLOZE_MARKER
from ankigen.syntax.replacement import replace_ranges
from ankigen.syntax.spans import scan_spans

_MEDIA_TARGET = define_pattern(
    r"""
      !\[[^\]]{0,1000}\]\( \s*<? (?P<markdown>[^\n<>"()]*)
    | \b(?:src|data)\s*=\s* (?: "(?P<double_quoted>[^"]*) | '(?P<single_quoted>[^']*) | (?P<unquoted>[^\s>]*) )
    | \[sound: (?P<sound>[^\[\]]*)
    """,
    re.VERBOSE | re.IGNORECASE,
)


def find_line_offset(field_text: str, source_text: str) -> int:
    """Return the index of the line of `field_text` on which `source_text` first occurs, or 0."""
    literal_prefix = CLOZE_MARKER.split(source_text, maxsplit=1)[0]  # `field_text` has no cloze markers
    return field_text.count("\n", 0, max(field_text.find(literal_prefix), 0))


def find_media_line_offsets(field_text: str, targets: Iterable[str]) -> Iterator[int]:
    """Yield the index of the line that embeds each of `targets`. A mention in prose or code is not a reference."""
    line_offsets: dict[str, deque[int]] = defaultdict(deque)
    line_offset = offset = 0
    for reference in _MEDIA_TARGET.finditer(_blank_code(field_text)):
        line_offset += field_text.count("\n", offset, reference.start())
        offset = reference.start()
        line_offsets[_normalize_target("".join(reference.groups("")))].append(line_offset)
    for target in targets:
        remaining_offsets = line_offsets[_normalize_target(target)]
        yield remaining_offsets.popleft() if remaining_offsets else find_line_offset(field_text, target)


def _normalize_target(target: str) -> str:
    return re.split(r"[()]", unescape(target))[0].replace("\\", "/").strip()


def _blank_code(text: str) -> str:
    """Return `text` with spaces in place of its code. A fence of raw HTML may hold references, and is kept."""
    code_spans = (span for span in scan_spans(text) if span.is_code and not RAW_FENCE.match(text, span.start))
    return replace_ranges(text, [(span.start, span.end, " " * (span.end - span.start)) for span in code_spans])
