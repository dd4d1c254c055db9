"""Finds the deletions of source text that are spelled `{{c1::text::hint}}` or `{{text::hint}}`."""

import re
from collections.abc import Sequence

from ankigen import limits
from ankigen.diagnostics import RenderError
from ankigen.patterns import define_pattern
from ankigen.syntax.cloze.patterns import (
    CLOZE_CLOSER,
    CLOZE_OPENER,
    ESCAPABLE_OPENER,
    HINT_SEPARATOR,
    OPENER_PREFIX,
    RAW_FENCE,
    UNCLOSED_DELETION_MESSAGE,
)
from ankigen.syntax.cloze.ranges import DeletionRange, SpanCursor, open_numbered_deletion
from ankigen.syntax.spans import Span

# An escaped opener, an escaped character, a numbered opener (group 1 holds its numbers), a brace or `::`.
_TOKEN = define_pattern(rf"\\{ESCAPABLE_OPENER}|\\[\\{{}}]|{CLOZE_OPENER.pattern}|\{{|\}}|::")
# The end of TeX that an argument may follow: a script sign, another argument or a command.
_TEX_ARGUMENT_PREFIX = define_pattern(r"(?:[\^_}\]]|\\[A-Za-z]+)$")
_TEX_LOOKBEHIND_LENGTH = 20
_CLOSER_LOOKAHEAD_LENGTH = 2000


def find_brace_deletions(text: str, spans: Sequence[Span]) -> list[DeletionRange]:
    """Return the deletions in braces, in order of closing. `spans` are those of `text`."""
    return _BraceScanner(text, spans).scan_text()


class _BraceScanner:
    def __init__(self, text: str, spans: Sequence[Span]) -> None:
        self._text = text
        self._cursor = SpanCursor(spans)
        self._offset = 0  # where the search for the next token starts
        self._span: Span | None = None  # the span that holds the current token
        self._in_math = False
        self._stack: list[DeletionRange] = []
        self._closed_deletions: list[DeletionRange] = []

    def scan_text(self) -> list[DeletionRange]:
        while token := _TOKEN.search(self._text, self._offset):
            self._offset = token.end()
            self._span = self._cursor.advance_to(token.start())
            self._in_math = self._span is not None and self._span.is_math
            self._read_token(token)
        for deletion in self._stack:
            if deletion.numbers and not (deletion.span and deletion.span.is_code):
                raise RenderError(deletion.start, "bad-cloze", UNCLOSED_DELETION_MESSAGE)
        return self._closed_deletions

    def _read_token(self, token: re.Match[str]) -> None:
        span = self._span
        if token[1]:
            is_html = span is not None and RAW_FENCE.match(self._text, span.start) is not None
            self._push_deletion(open_numbered_deletion(token, span, is_html))
            return
        deletion = self._stack[-1] if self._stack else None
        if span and span.is_target_or_tag and not (deletion and deletion.span is span):
            return
        if token[0].startswith("\\"):
            self._read_escape(token)
        elif deletion and span and span is not deletion.span:
            return  # code or math that starts inside a deletion is opaque to it
        elif token[0] == "{":
            self._read_opening_brace(token.start(), deletion)
        elif deletion and token[0] == HINT_SEPARATOR:
            self._read_hint_separator(token.start(), deletion)
        elif deletion:
            self._read_closing_brace(token.start(), deletion)

    def _read_escape(self, token: re.Match[str]) -> None:
        escapes_opener = token[0].endswith(HINT_SEPARATOR)
        if self._in_math and escapes_opener:
            self._offset = token.start() + len("\\{")  # TeX's literal brace
        elif self._span and not self._in_math and not escapes_opener:
            self._offset = token.start() + len("\\")  # in code, a backslash escapes no single character

    def _read_opening_brace(self, start: int, deletion: DeletionRange | None) -> None:
        if self._is_unnumbered_opener(start):
            self._offset = start + len("{{")
            is_ambiguous = self._is_ambiguous_opener(start)
            self._push_deletion(
                DeletionRange(start=start, content_start=self._offset, span=self._span, is_ambiguous=is_ambiguous)
            )
        elif deletion:
            deletion.depth += 1

    def _read_hint_separator(self, start: int, deletion: DeletionRange) -> None:
        in_text_or_math = self._in_math or self._span is None
        if in_text_or_math and not deletion.hint_start and not deletion.depth:
            deletion.hint_start = start

    def _read_closing_brace(self, start: int, deletion: DeletionRange) -> None:
        if self._is_closer(start, deletion):
            deletion.content_end = start
            deletion.end = self._offset = start + len(CLOZE_CLOSER)
            self._stack.pop()
            if deletion.numbers or deletion.content_end > deletion.content_start:
                self._closed_deletions.append(deletion)
        elif deletion.depth:
            deletion.depth -= 1
        elif not deletion.numbers:  # {{1, 2}, {3}} is a set
            self._stack.pop()
            if self._stack:
                self._stack[-1].depth += 1

    def _push_deletion(self, deletion: DeletionRange) -> None:
        self._stack.append(deletion)
        if len(self._stack) > limits.NESTING:
            raise RenderError(deletion.start, "limit", f"deletions nest over the limit of {limits.NESTING} levels")

    def _is_unnumbered_opener(self, start: int) -> bool:
        """Return whether a deletion opens at `start`. Of three braces or more, the last two do: `\\frac{{{a}}}{b}`."""
        text = self._text
        if not text.startswith("{{", start) or text.startswith("{{{", start):
            return False
        return not OPENER_PREFIX.match(text, start + 1)

    def _is_ambiguous_opener(self, start: int) -> bool:
        """Return whether the `{{` at `start` may be TeX, as in `x^{{a}}`, or a template, as in `{{ name }}`."""
        if self._in_math:
            return _TEX_ARGUMENT_PREFIX.search(self._text, max(start - _TEX_LOOKBEHIND_LENGTH, 0), start) is not None
        return self._span is not None and self._text.startswith((" ", ".", "\n"), start + len("{{"))

    def _is_closer(self, start: int, deletion: DeletionRange) -> bool:
        """Return whether `deletion` closes at `start`. As a rule, the braces inside it must be balanced."""
        if not self._text.startswith(CLOZE_CLOSER, start):
            return False
        if start == deletion.content_start and self._text.startswith("}}}", start):
            return False  # the first brace is the hidden text
        if not deletion.depth:
            return True
        if self._in_math or not deletion.numbers:
            return False
        # Code may hold an unbalanced brace, as in `if (x) {`.
        return not self._has_later_closer(start, deletion)

    def _has_later_closer(self, start: int, deletion: DeletionRange) -> bool:
        """Return whether `}}` occurs after `start`, before the next opener and the end of the span of `deletion`."""
        span_end = deletion.span.end if deletion.span else len(self._text)
        search_end = min(span_end, start + _CLOSER_LOOKAHEAD_LENGTH)
        if next_opener := OPENER_PREFIX.search(self._text, start, search_end):
            search_end = next_opener.start()
        return self._text.find(CLOZE_CLOSER, start + 1, search_end) >= 0
