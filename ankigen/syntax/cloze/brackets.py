"""Finds the deletions of source text that are spelled `[text]`, as in hashcards."""

from collections.abc import Iterator, Sequence

from ankigen.patterns import define_pattern
from ankigen.syntax.cloze.ranges import DeletionRange, SpanCursor
from ankigen.syntax.replacement import replace_ranges
from ankigen.syntax.spans import BRACKET_OR_ESCAPE, Span, scan_spans

# The end of code or TeX after which `[` starts an index, an interval or an optional argument.
_OPERAND_OR_COMMAND = define_pattern(r"(?:\\(?:sqrt|left|right|[bB]igg?[lr]?|in|to)\s*|[\w})\]])$")
_LOOKBEHIND_LENGTH = 20
_TEX_SYNTAX = define_pattern(r"[\\^_=<>{]|\S\s*\+\s*\w")


def find_bracket_deletions(text: str, spans: Sequence[Span]) -> Iterator[DeletionRange]:
    """Yield the deletions in brackets. Links, images and brackets inside a deletion are not deletions."""
    cursor = SpanCursor(spans)
    deletion = None
    for token in BRACKET_OR_ESCAPE.finditer(text):
        start = token.start()
        span = cursor.advance_to(start)
        if token[0].startswith("\\") or (span and span.is_target_or_tag):
            continue
        if deletion and deletion.span and span is not deletion.span:
            deletion = None  # it was unclosed at the end of its span
        if deletion is None:
            if token[0] == "[":
                is_ambiguous = _is_ambiguous_opener(text, start, span)
                deletion = DeletionRange(start=start, content_start=token.end(), span=span, is_ambiguous=is_ambiguous)
        elif span is not deletion.span:
            continue
        elif token[0] == "[":
            deletion.depth += 1
        elif deletion.depth:
            deletion.depth -= 1
        else:
            deletion.content_end, deletion.end = token.span()
            is_link = _is_link_target_start(cursor, start + len("]("))
            if text[deletion.content_start : deletion.content_end].strip() and not is_link:
                yield deletion
            deletion = None


def unescape_brackets(text: str) -> str:
    """Return `text` with plain brackets for each `\\[…\\]` that is within a line and has no TeX syntax.

    Where brackets mark deletions, that is the only way to write a literal pair, as in `\\[0, 1\\]`.
    """
    replacements = []
    for span in scan_spans(text):
        content = span.get_content(text)
        is_own_line = text[span.start - 1 : span.start] in "\n" and text[span.end : span.end + 1] in "\n"
        if text.startswith("\\[", span.start) and not is_own_line and not _TEX_SYNTAX.search(content):
            replacements.append((span.start, span.end, f"[{content}]"))
    return replace_ranges(text, replacements)


def _is_ambiguous_opener(text: str, start: int, span: Span | None) -> bool:
    """Return whether the `[` at `start` may belong to the code or the TeX of `span`."""
    if span is None:
        return False
    if span.span_type == "fence":
        return True
    return _OPERAND_OR_COMMAND.search(text, max(start - _LOOKBEHIND_LENGTH, 0), start) is not None


def _is_link_target_start(cursor: SpanCursor, offset: int) -> bool:
    span = cursor.advance_to(offset)
    return span is not None and span.span_type == "target" and span.start == offset
