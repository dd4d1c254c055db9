"""Converts `<code>` elements to Markdown code spans and fences."""

import re

from ankigen.conversion.html_tree import Element, UnsupportedHtmlError
from ankigen.render.highlight import infer_code_language
from ankigen.syntax.placeholders import PLACEHOLDER_START

_HIGHLIGHT_CLASS_PREFIX = "hl-"
_MIN_FENCE_LENGTH = 3

_CodeToken = tuple[str, str]  # the highlight class without its prefix, and the text


def convert_inline_code(element: Element) -> str | None:
    """Return the `<code>` `element` as a code span, or None if a code span cannot express it."""
    tokens = None if element.attributes else _extract_tokens(element)
    code = _join_tokens(tokens or [])
    if not code.strip() or "\n" in code:
        return None
    delimiter = _make_delimiter(code, min_length=1)
    # Markdown strips one space from each end of a code span that has both.
    needs_padding = "`" in (code[0], code[-1]) or code[0] == code[-1] == " "
    padding = " " if needs_padding else ""
    return f"{delimiter}{padding}{code}{padding}{delimiter}"


def convert_code_block(element: Element) -> str:
    """Return the `<code>` `element` of a `<pre>` as a fence, in the language that gives the same highlighting."""
    tokens = _extract_tokens(element)
    if tokens is None or element.attributes:
        raise UnsupportedHtmlError
    language = infer_code_language(tokens)
    if language is None:
        raise UnsupportedHtmlError
    return format_fence(_join_tokens(tokens), language)


def format_fence(code: str, language: str) -> str:
    delimiter = _make_delimiter(code, min_length=_MIN_FENCE_LENGTH)
    return f"{delimiter}{language}\n{code}\n{delimiter}"


def _make_delimiter(code: str, min_length: int) -> str:
    """Return a run of backticks that is longer than any in `code`."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    return "`" * max(min_length, longest_run + 1)


def _extract_tokens(element: Element) -> list[_CodeToken] | None:
    """Return the tokens of `element`, or None if it has math, a sound, or formatting other than highlighting."""
    tokens = []
    for child in element.children:
        if isinstance(child, str):
            if PLACEHOLDER_START in child:
                return None
            tokens.append(("", child))
            continue
        child_tokens = _extract_tokens(child) if _is_token_span(child) else None
        if child_tokens is None:
            return None
        token_class = child.attributes.get("class", "").removeprefix(_HIGHLIGHT_CLASS_PREFIX)
        tokens.append((token_class, _join_tokens(child_tokens)))
    return tokens


def _is_token_span(element: Element) -> bool:
    is_highlighted = element.attributes.get("class", "").startswith(_HIGHLIGHT_CLASS_PREFIX)
    return element.tag == "span" and (is_highlighted or not element.attributes)


def _join_tokens(tokens: list[_CodeToken]) -> str:
    return "".join(text for _, text in tokens)
