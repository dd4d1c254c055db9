"""Scans source text for spans: code, math, link targets, HTML tags, URLs and comments.

Markdown and cloze delimiters do not have their usual meaning inside a span.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.math_delimiters import INLINE_MATH_OPENERS, MATH_CLOSERS, find_math_end
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START, MASK_CHARACTER
from ankigen.syntax.replacement import replace_ranges

SpanType = Literal["fence", "code", "math", "display", "target", "tag", "url", "comment"]

# A code span within one line, for use inside other patterns. Elsewhere, use `scan_spans`.
CODE_SPAN = define_pattern(r"(?<![`\\])(`{1,9})(?!`).{1,2000}?(?<!`)\1(?!`)")
# The first line of a fenced block, possibly in a quote or list item. Groups: the delimiter and the info string.
FENCE = define_pattern(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$))(.*)")
# A well-formed start or end tag. A quoted attribute value may hold `>`.
HTML_TAG = define_pattern(r"""</?[A-Za-z][A-Za-z0-9]{0,15}(?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*+)?/?>""")
BRACKET_OR_ESCAPE = define_pattern(r"\\.|\[|\]")
COMMENT_START = "<!--"
COMMENT_END = "-->"

_MIN_FENCE_LENGTH = 3
_MAX_FENCE_PREFIX_LENGTH = 200
_MAX_LINK_TEXT_LENGTH = 1000

_SPAN_PREFILTER = define_pattern(r"`|\$|\\|<|~~~|\]\(|://")  # `re` is faster if each alternative starts with a literal
_LINK_TARGET = r"""
    \]\(
    (?: <[^<>\n]{0,2000}>                           # in angle brackets
      | data:[^()\s]*                               # a data URL of any length
      | (?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+     # with balanced parentheses
    )
    (?:[ ]"[^"\n]{0,500}")?                         # the title
    \)
"""
_URL_TERMINATORS = rf"\s<>`|{CLOZE_START}{CLOZE_END}{{}}"
_SPAN_OPENER = define_pattern(
    rf"""
    (?=[\\$`~\]<h])                                 # the first characters of all alternatives, for speed
    (?: \\[^(\[\n]                                  # an escaped character opens nothing
      | (?P<math> \\[(\[] | \$+ )
      | (?P<code> `+ | ~{{3,}} )
      | (?P<target> {_LINK_TARGET} )
      | (?P<comment> {COMMENT_START} )
      | (?P<tag> {HTML_TAG.pattern} )
      | (?P<url> (?<![<\w]) https?:// [^{_URL_TERMINATORS}]*
                 [^{_URL_TERMINATORS}.,;:!?'")\]*_~] )  # final punctuation belongs to the sentence
    )
    """,
    re.VERBOSE,
)
# A code span cannot cross a paragraph break, a fence or a list item.
_BACKTICKS_OR_BLOCK_BOUNDARY = define_pattern(r"``*|\n[ \t]*(?:\n|```|[-*+] |\d+[.)] )")


class Span(Record, frozen=True, order=True):
    span_type: SpanType  # "math" is inline math, and "target" is the destination of a link or an image
    start: int
    end: int
    delimiter_length: int = 0  # of each delimiter of math; 0 for the other types

    @property
    def is_math(self) -> bool:
        return self.span_type in ("math", "display")

    @property
    def is_code(self) -> bool:
        return self.span_type in ("code", "fence")

    @property
    def is_target_or_tag(self) -> bool:
        return self.span_type in ("target", "tag")

    def get_content(self, text: str) -> str:
        """Return the part of `text` that this span covers, without math delimiters."""
        return text[self.start + self.delimiter_length : self.end - self.delimiter_length]


def scan_spans(text: str, plain: bool = False, comments: bool = False) -> Iterator[Span]:
    """Yield the spans of `text` in order.

    With `plain`, there is no code, link target or tag. With `comments`, closed HTML comments are spans too.
    """
    if not _SPAN_PREFILTER.search(text):
        return
    offset = 0
    # By opener, the offset at which the last search for its closer failed. This keeps the scan linear.
    unclosed_until: dict[str, int] = {}
    while opener := _SPAN_OPENER.search(text, offset):
        offset = opener.end()
        if plain and opener.lastgroup in ("tag", "target", None):  # None is a backslash escape
            offset = opener.start() + 1  # it is text, and may hold the start of a span
        elif (plain and opener.lastgroup == "code") or (not comments and opener.lastgroup == "comment"):
            continue
        elif span := _match_span(text, opener, plain, unclosed_until):
            offset = span.end
            yield span


def is_closing_fence(line: str, delimiter: str) -> bool:
    """Return whether `line` closes the fenced block that `delimiter` opened."""
    line = line.lstrip(" \t>")
    return line.startswith(delimiter) and not line.strip(delimiter[0])


def mask_spans(text: str) -> str:
    """Return `text` with `MASK_CHARACTER` in place of each character of a span. Comments are not masked."""
    if not _SPAN_PREFILTER.search(text):
        return text
    return _fill_spans(text, scan_spans(text), MASK_CHARACTER)


def mask_code_spans(text: str, character: str = MASK_CHARACTER) -> str:
    """Return `text` with `character` in place of each character of a code span or a fenced block."""
    if "`" not in text and "~~~" not in text:
        return text
    return _fill_spans(text, (span for span in scan_spans(text) if span.is_code), character)


def mask_line_code_spans(line: str) -> str:
    """Return `line` with a backtick in place of each character of a match of `CODE_SPAN`."""
    return CODE_SPAN.sub(lambda span: "`" * len(span[0]), line)


def strip_code_spans(text: str) -> str:
    """Return `text` without its code spans and fenced blocks."""
    return mask_code_spans(text, character="")


def replace_outside_spans(
    pattern: re.Pattern[str], get_replacement: Callable[[re.Match[str], str], str], text: str
) -> str:
    """Replace each match of `pattern` in the masked `text` with `get_replacement(match, text)`."""
    matches = pattern.finditer(mask_spans(text))
    return replace_ranges(text, [(match.start(), match.end(), get_replacement(match, text)) for match in matches])


def _fill_spans(text: str, spans: Iterable[Span], character: str) -> str:
    return replace_ranges(text, [(span.start, span.end, character * (span.end - span.start)) for span in spans])


def _match_span(text: str, opener: re.Match[str], plain: bool, unclosed_until: dict[str, int]) -> Span | None:
    start, end = opener.span()
    match opener.lastgroup:
        case "math":
            return _match_math(text, start, opener[0], plain, unclosed_until)
        case "code":
            return _match_fence(text, start, opener[0]) or _match_code(text, start, opener[0], unclosed_until)
        case "comment":
            return _match_comment(text, start, unclosed_until)
        case "tag":
            return Span(span_type="tag", start=start, end=end)
        case "url":
            return Span(span_type="url", start=start, end=end)
        case "target" if text.rfind("[", max(start - _MAX_LINK_TEXT_LENGTH, 0), start) >= 0:
            return Span(span_type="target", start=start + len("]("), end=end - len(")"))
    return None


def _match_math(text: str, start: int, opener: str, plain: bool, unclosed_until: dict[str, int]) -> Span | None:
    if opener not in MATH_CLOSERS or start < unclosed_until.get(opener, 0):
        return None
    end = find_math_end(text, start, opener, plain, unclosed_until)
    if end is None:
        return None
    span_type: SpanType = "math" if opener in INLINE_MATH_OPENERS else "display"
    return Span(span_type=span_type, start=start, end=end, delimiter_length=len(opener))


def _match_comment(text: str, start: int, unclosed_until: dict[str, int]) -> Span | None:
    if start < unclosed_until.get(COMMENT_START, 0):
        return None
    closer_start = text.find(COMMENT_END, start + len(COMMENT_START))
    if closer_start < 0:
        unclosed_until[COMMENT_START] = len(text)
        return None
    return Span(span_type="comment", start=start, end=closer_start + len(COMMENT_END))


def _match_code(text: str, start: int, delimiter: str, unclosed_until: dict[str, int]) -> Span | None:
    if delimiter[0] != "`" or start < unclosed_until.get(delimiter, 0):
        return None
    for token in _BACKTICKS_OR_BLOCK_BOUNDARY.finditer(text, start + len(delimiter)):
        if token[0] == delimiter:
            return Span(span_type="code", start=start, end=token.end())
        if token[0][0] == "\n":
            unclosed_until[delimiter] = token.start()
            return None
    unclosed_until[delimiter] = len(text)
    return None


def _match_fence(text: str, start: int, delimiter: str) -> Span | None:
    """Return the fenced block that `delimiter` opens at `start`. An unclosed block ends with the text."""
    if len(delimiter) < _MIN_FENCE_LENGTH:
        return None
    prefix = text[max(start - _MAX_FENCE_PREFIX_LENGTH, 0) : start].rpartition("\n")[2]
    if len(prefix) == _MAX_FENCE_PREFIX_LENGTH or not FENCE.match(prefix + delimiter) or delimiter[0] in prefix:
        return None
    end = _find_line_end(text, start)
    info_string = text[start + len(delimiter) : end]
    if delimiter[0] in info_string:
        return None
    while end < len(text):
        line_start = end + 1
        end = _find_line_end(text, line_start)
        if is_closing_fence(text[line_start:end], delimiter):
            break
    return Span(span_type="fence", start=start, end=end)


def _find_line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return end if end >= 0 else len(text)
