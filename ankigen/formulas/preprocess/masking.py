"""Masks the text in which no formula is searched: code, explicit math, markup and addresses."""

import re
from collections.abc import Iterator

from ankigen.patterns import define_pattern
from ankigen.syntax.cloze import CLOZE_OPENER
from ankigen.syntax.placeholders import MASK_CHARACTER
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import Span, scan_spans

# The lexer types this character as opaque, so it vetoes a formula that it touches.
_OPAQUE_MASK = "#"
# A formula that continues in an HTML script or an escape stays text, because half of it would be typeset otherwise.
_OPAQUE_MARKUP = ("<sub>", "</sub>", "<sup>", "</sup>", "\\\\", "\\$")
# Tags, link targets and URLs are not taken from `scan_spans`, whose patterns also match math such as `0<x and y>1`.
_MASKED_SPAN_TYPES = ("code", "math", "display", "comment")
# No alternative can run past the next offset where it could start again, which keeps the search linear.
_OTHER_MARKUP = define_pattern(
    r"""(?xs)
      \\\\ (?=[ ]*+(?![^\r\n])) (?P<row_end>)  |  \\tag\{[\w.]{1,9}\}       # the end of a row of pasted TeX
    | \\[$`\\]
    # Dollar pairs that are not math, such as shell variables.
    | \$\$ (?:[^$\\]|\\.)++ \$\$
    | \$ (?!\s) (?:[^$\\]|\\.)++ (?<!\s) \$ (?![0-9])                    # but not $5 and $10
    | `++                                                                # unpaired backticks
    | </? [A-Za-z][A-Za-z0-9-]*+ (?=\s*+/?>|[^<>=]*+=)                    # a tag, but not 0<x and y>1
      (?: \s++ [\w:-]++ (?: = (?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++) )? )*+ \s*+ /?>
    | & \#? \w{1,32} ;
    # The target of a link, which words or a path tell from the product E[X](1-p).
    | (?: (?<=[^\W\d_]{3})\]\( | (?<=\[)\]\( | \]\( (?=[^\s()]{0,200}(?:\#|\.[A-Za-z]|/[A-Za-z]{3})) )
      (?:[^()\n]|\([^()\n]*+\))*+ \)
    | :: [^{}:]{1,80}+ \}\}                                              # the hint of a cloze deletion
    | (?<![^\n]) [ ]*+ (?:if|elif|while) [ ] (?=[\w ]{0,100}+[^\w :])
      [\w <>=!.()\[\]*+-]{1,100}+ : (?![^\n])   # a line of Python
    | \[\^ [\w-]++ \]  |  !?\[\[ [^\[\]]++ \]\]                          # footnotes and wiki links
    | (?: :// | (?<!\w) www\. | (?<=mailto): ) [^\s<>\ue000-\uf8ff\ufdd0-\ufdef]*+
    | """
    + CLOZE_OPENER.pattern
)
# A fast search for the first character of any markup.
_MARKUP_START = define_pattern(r"[\\$`<&:(\[^.](?:(?<![(\[^.])|(?<=\]\(|\[[\[^])|(?<=www\.))")


def mask_markup(text: str) -> str:
    """Return `text` with each character of its code, explicit math, markup and addresses replaced by a mask."""
    if not _MARKUP_START.search(text):
        return text
    text = replace_ranges(text, _list_span_masks(text))
    if not _MARKUP_START.search(text):  # far faster than a search for `_OTHER_MARKUP`
        return text
    return _OTHER_MARKUP.sub(_mask_match, text)


def _list_span_masks(text: str) -> Iterator[Replacement]:
    for span in scan_spans(text, comments=True):
        if span.span_type in _MASKED_SPAN_TYPES or _is_closed_backtick_fence(text, span):
            yield span.start, span.end, MASK_CHARACTER * (span.end - span.start)


def _is_closed_backtick_fence(text: str, span: Span) -> bool:
    """Exclude other fences: in plain text, a row of tildes or backticks is a divider, and formulas may follow it."""
    return span.span_type == "fence" and text[span.start : span.end].rstrip().endswith("```")


def _mask_match(match: re.Match[str]) -> str:
    is_opaque = match[0].lower() in _OPAQUE_MARKUP and match["row_end"] is None
    return (_OPAQUE_MASK if is_opaque else MASK_CHARACTER) * len(match[0])
