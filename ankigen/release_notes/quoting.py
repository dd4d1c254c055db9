"""Writes users' text into Markdown so that it stays text, with each media file by its name."""

import re
from html import unescape
from urllib.parse import unquote

from ankigen.anki.media import IMAGE_SUFFIXES, strip_content_hash
from ankigen.patterns import define_pattern
from ankigen.syntax.html import ATTRIBUTE_TEXT, SRC_ATTRIBUTE
from ankigen.syntax.placeholders import MEDIA_PLACEHOLDER, replace_cloze_markers
from ankigen.syntax.spans import mask_code_spans
from ankigen.system.files import get_suffix

_QUOTE_HEAD_LENGTH = 160  # the characters that a long quotation keeps of its start
_QUOTE_TAIL_LENGTH = 80
_MAX_QUOTE_LENGTH = _QUOTE_HEAD_LENGTH + _QUOTE_TAIL_LENGTH
# C0 and C1 controls, and bidirectional overrides and isolates.
_CONTROL_CHARACTER = define_pattern("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MEDIA_MARKUP = define_pattern(
    rf"""
      !\[[^\[\]]{{0,500}}\]\( (?: <([^<>]+)> | ((?:[^\s()]|\([^\s()]*\))+) ) (?:\s+"[^"]*")? \)
    | (?P<image_tag> <img(?=\s) {ATTRIBUTE_TEXT} > )
    | \[sound:([^\[\]]+)\]
    """,
    re.IGNORECASE | re.VERBOSE,
)
_RAW_HTML_FENCE = define_pattern(r"(`{3,})\{=html\} (.*) \1")
MARKED_MEDIA_NAME = define_pattern(f"{MEDIA_PLACEHOLDER}([^{MEDIA_PLACEHOLDER}]*){MEDIA_PLACEHOLDER}")


def quote_markdown(text: str) -> str:
    """Return `text` as a code span, the only Markdown in which GitHub does not link @names, #1 and URLs."""
    text = MARKED_MEDIA_NAME.sub(lambda match: f"[{describe_media(match[1])}: {strip_content_hash(match[1])}]", text)
    text = _CONTROL_CHARACTER.sub("", " ".join(text.split()))
    text = replace_cloze_markers(text, "{{", "}}").strip()
    if not text:
        return "nothing"
    if len(text) > _MAX_QUOTE_LENGTH:
        text = f"{text[:_QUOTE_HEAD_LENGTH]} … {text[-_QUOTE_TAIL_LENGTH:]}"
    if "`" not in text:
        return f"`{text}`"
    delimiter = max(re.findall("`+", text), key=len) + "`"
    return f"{delimiter} {text} {delimiter}"


def mark_media(text: str) -> str:
    """Return the source `text` of a field with only the file name of each picture and sound, between placeholders."""
    if fence := _RAW_HTML_FENCE.fullmatch(text):
        return mark_html_media(fence[2])
    masked_text = mask_code_spans(text)
    return _MEDIA_MARKUP.sub(
        lambda match: _mark_media_name(match) if masked_text[match.start()] == match[0][0] else match[0], text
    )


def mark_html_media(html: str) -> str:
    """Like `mark_media`, for a field in which backticks are text."""
    return _MEDIA_MARKUP.sub(_mark_media_name, html)


def _mark_media_name(match: re.Match[str]) -> str:
    target_match = SRC_ATTRIBUTE.search(match[0]) if match["image_tag"] else match
    target = "".join(target_match.groups("")) if target_match else ""
    if not target:
        return match[0]
    name = unquote(unescape(target)).replace("\\", "/").rpartition("/")[2]
    return f"{MEDIA_PLACEHOLDER}{name.replace(MEDIA_PLACEHOLDER, '')}{MEDIA_PLACEHOLDER}"


def describe_media(name: str) -> str:
    return "picture" if get_suffix(name) in IMAGE_SUFFIXES else "sound"
