"""Shows an edit to a text in Markdown: deleted words struck out, and inserted words in bold."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from ankigen.patterns import define_pattern
from ankigen.release_notes.quoting import MARKED_MEDIA_NAME, quote_markdown

_CONTEXT_WORD_COUNT = 6  # shown on each side of an edit
_MAX_EDIT_COUNT = 8  # shown for one text
_MIN_UNCHANGED_FRACTION = 0.25  # below it, the shared words are a coincidence
_UNSPACED_SCRIPTS = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # Chinese and Japanese, where each character is a word
_WORD = define_pattern(
    rf"""(?: {MARKED_MEDIA_NAME.pattern}
           | <[^<>\s]{{1,20}}>
           | [{_UNSPACED_SCRIPTS}]
           | .[^\s<{_UNSPACED_SCRIPTS}{MARKED_MEDIA_NAME.pattern[0]}]*
         )\s*""",
    re.VERBOSE,
)


def format_word_diff(old_text: str, new_text: str) -> str:
    """Return the edit from `old_text` to `new_text`, with a few words of context around each changed part."""
    old_words = [match[0] for match in _WORD.finditer(old_text.strip())]
    new_words = [match[0] for match in _WORD.finditer(new_text.strip())]
    segments = list(_iter_segments(old_words, new_words))
    unchanged_count = sum(len(old) for old, new in segments if old is new)
    if unchanged_count < _MIN_UNCHANGED_FRACTION * min(len(old_words), len(new_words)):
        return _format_edit(old_words, new_words)
    pieces = []
    shown_segments = segments[: 2 * _MAX_EDIT_COUNT + 1]
    for index, (old, new) in enumerate(shown_segments):
        if old is new:
            pieces.append(_format_context(new, is_first=index == 0, is_last=index == len(segments) - 1))
        else:
            pieces.append(_format_edit(old, new))
    if len(shown_segments) < len(segments):
        pieces.append("… and more")
    return " ".join(pieces)


def _iter_segments(old_words: list[str], new_words: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the old and the new words of each segment, which are one object if the segment is unchanged."""
    opcodes = Levenshtein.opcodes([word.strip() for word in old_words], [word.strip() for word in new_words])
    for is_unchanged, group in groupby(opcodes, key=lambda opcode: opcode.tag == "equal"):
        run = list(group)
        inserted_words = new_words[run[0].dest_start : run[-1].dest_end]
        yield inserted_words if is_unchanged else old_words[run[0].src_start : run[-1].src_end], inserted_words


def _format_edit(old_words: Sequence[str], new_words: Sequence[str]) -> str:
    deletion = f"~~{quote_markdown(''.join(old_words))}~~" if old_words else ""
    insertion = f"**{quote_markdown(''.join(new_words))}**" if new_words else ""
    return " → ".join(filter(None, (deletion, insertion)))


def _format_context(words: Sequence[str], is_first: bool, is_last: bool) -> str:
    head = [] if is_first else words[:_CONTEXT_WORD_COUNT]
    tail = [] if is_last else words[-_CONTEXT_WORD_COUNT:]
    if len(words) <= len(head) + len(tail):
        return quote_markdown("".join(words))
    return quote_markdown(f"{''.join(head)} … {''.join(tail)}")
