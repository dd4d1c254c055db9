"""Distinguishes the brackets of links from those of indexes, concentrations and footnotes."""

import re
from collections import Counter
from collections.abc import Iterator

from ankigen.patterns import define_pattern
from ankigen.render.placeholder_table import PlaceholderTable
from ankigen.syntax.spans import BRACKET_OR_ESCAPE

_MAX_LINK_DEPTH = 8
_MAX_LINK_LABEL_LENGTH = 1000
_SLOW_BRACKET_COUNT = 8  # markdown-it parses fewer brackets than this quickly

# The start of a target that makes a link in any context: a URL, or anything in angle brackets.
_EXPLICIT_TARGET = r"\s*(?:<|//|www\.|[A-Za-z][\w+.-]{1,30}:(?![:\s]))"
# A fragment, a path or a file name.
_PATH_TARGET = r"\s*(?:\#|[^\s()]{0,200}?(?:/[^\W\d]|[^\W\d]{2}/|\.[A-Za-z]{2}))"
_EXPLICIT_LINK_TARGET = define_pattern(rf"\({_EXPLICIT_TARGET}")
_PATH_LINK_TARGET = define_pattern(rf"\({_PATH_TARGET}")
_NAME_LINK_TARGET = define_pattern(r"\([^\s()]{3}")
_PROSE_LABEL = define_pattern(r"[a-z]{3}|\w \S|[^\x00-\x7f]{2}")
_OPERAND_END = define_pattern(r"[A-Za-z0-9\])]")
_LINK_LABEL = define_pattern(r"\[[^\[\]\n]+\]")
# A link reference definition, possibly in a quote or list item. `[^1]:` starts a footnote.
_LINK_DEFINITION = define_pattern(
    rf"(?m)^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(?P<label>(?!\[\^){_LINK_LABEL.pattern}):"
    rf"(?={_EXPLICIT_TARGET}|{_PATH_TARGET}|\s*[^\w\s])"  # the last alternative includes the placeholder of a URL
)
_ANKI_MARKER_START = define_pattern(r"(?i)\[(?:sound:|/?latex\]|/?\$|/?anki:|\[?type:)")


def escape_non_link_brackets(text: str, placeholders: PlaceholderTable) -> str:
    """Replace the brackets of `text` that are not part of a link with placeholders.

    markdown-it reads `f[i](x)` as a link, hides a line such as `[1]: text`, and is slow on many brackets.
    """
    if "](" not in text and "]:" not in text and text.count("[") < _SLOW_BRACKET_COUNT:
        return text
    link_offsets = set(_find_link_brackets(text))
    opener, closer = (placeholders.add_placeholder(html=bracket, source_text=bracket) for bracket in "[]")
    is_replaced_stack: list[bool] = []  # for each unclosed `[`

    def replace_bracket(token: re.Match[str]) -> str:
        if token[0] == "[":
            # `escape_anki_syntax` runs before placeholders are restored, and must see Anki's markers.
            is_kept = token.start() in link_offsets or _ANKI_MARKER_START.match(text, token.start())
            is_replaced_stack.append(not is_kept)
            return token[0] if is_kept else opener
        if token[0] == "]" and is_replaced_stack and is_replaced_stack.pop() and not all(is_replaced_stack[-1:]):
            return closer  # it would close the enclosing link
        return token[0]

    return BRACKET_OR_ESCAPE.sub(replace_bracket, text)


def _find_link_brackets(text: str) -> Iterator[int]:
    """Yield the offset of each `[` of an inline link, a reference link or a referenced definition."""
    referenced_labels = _find_referenced_labels(text)
    stack = []
    for token in BRACKET_OR_ESCAPE.finditer(text):
        if token[0] == "[":
            stack.append(token.start())
        elif token[0] == "]" and stack:
            start, end = stack.pop(), token.end()
            if len(stack) >= _MAX_LINK_DEPTH:
                continue
            if text.startswith("(", end) and _is_inline_link(text, start, end):
                yield start
            elif _is_reference(text, start, end, referenced_labels):
                yield start
                if text.startswith("[]", end):
                    yield end


def _is_inline_link(text: str, start: int, end: int) -> bool:
    """Return whether the label `text[start:end]` and the parentheses after it are a link or an image."""
    previous_character = text[start - 1 : start]
    if previous_character == "!" or _EXPLICIT_LINK_TARGET.match(text, end):
        return True
    if _OPERAND_END.match(previous_character):  # funcs[i](arg)
        return False
    if _PATH_LINK_TARGET.match(text, end):
        return True
    return bool(_NAME_LINK_TARGET.match(text, end) and _PROSE_LABEL.search(text, start, end))  # not [H+](aq)


def _is_reference(text: str, start: int, end: int, referenced_labels: set[str]) -> bool:
    if not referenced_labels or end - start >= _MAX_LINK_LABEL_LENGTH:
        return False
    return text[start:end].casefold() in referenced_labels or text.startswith("[", end)


def _find_referenced_labels(text: str) -> set[str]:
    """Return the case-folded labels that `text` both defines and uses."""
    if "]:" not in text:
        return set()
    label_counts = Counter(label.casefold() for label in _LINK_LABEL.findall(text))
    defined_labels = {match["label"].casefold() for match in _LINK_DEFINITION.finditer(text)}
    return {label for label in defined_labels if label_counts[label] > 1}
