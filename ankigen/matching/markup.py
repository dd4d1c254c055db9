"""Reduces Markdown, HTML and TeX to plain text, so that a change of markup is not an edit."""

import unicodedata
from collections.abc import Iterator
from html import unescape
from html.entities import html5

from ankigen.patterns import define_pattern
from ankigen.syntax.html import BLOCK_TAGS, SRC_ATTRIBUTE, VOID_TAGS, get_tag_name, pair_allowed_tags
from ankigen.syntax.placeholders import MEDIA_PLACEHOLDER, strip_cloze_markers
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import scan_spans

_EMBEDDED_MEDIA = define_pattern(r"!\[\[([^][|]+)[^][]{0,99}\]\]|\[sound:([^][]+)\]")
_TEX_FRACTION = define_pattern(r"\\[dt]?frac(\{(?:[^{}]|\{[^{}]*\})*\})")
_TEX_COMMAND = define_pattern(r"\\([A-Za-z]+)")
_TEX_STYLE_COMMAND = define_pattern(r"left|right|[bB]igg?|q?quad|text\w*|math\w+|boldsymbol|operatorname|ce")
# Most TeX symbols have an HTML entity of the same name. These do not.
_TEX_SYMBOLS = {"cdot": "×", "infty": "∞", "sqrt": "√", "to": "→", "neq": "≠", "neg": "¬", "land": "∧", "lor": "∨"}
_HOMOGLYPHS = str.maketrans("−–—‐∣‘’·⋅∗÷⁄∑∏", "----|''×××//ΣΠ")
_STRONG_DELIMITER = define_pattern(r"(?<!\d)\*\*|\*\*(?!\d)")  # it may be inside a word
_SUPERSCRIPT_RUN = define_pattern("[⁰¹²³⁴-⁹⁺⁻ⁿᵀ]+")


def strip_markup(source: str) -> str:
    """Return `source` without tags and TeX commands. Each media file becomes `MEDIA_PLACEHOLDER` and its path."""
    text = strip_cloze_markers(source)
    if "<" in text or "](" in text:
        text = replace_ranges(text, _find_tag_replacements(text))
    if "[" in text:
        text = _EMBEDDED_MEDIA.sub(lambda match: _format_media(match[1] or match[2]), text)
    text = unescape(text)
    if "\\" in text:
        text = _TEX_FRACTION.sub(r"\1/", text)
        text = _TEX_COMMAND.sub(lambda match: _convert_tex_command(match[1]), text).replace("\\", "")
    if "**" in text:
        text = _STRONG_DELIMITER.sub("", text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _SUPERSCRIPT_RUN.sub(r"^\g<0>", text)).translate(_HOMOGLYPHS)
    return text


def _find_tag_replacements(text: str) -> Iterator[Replacement]:
    """Yield a replacement for each link target and HTML tag. An unpaired tag is visible text, and gets none."""
    spans = list(scan_spans(text))
    paired_tags = pair_allowed_tags(text, spans)
    for span in spans:
        content = span.get_content(text)
        if span.span_type == "target":
            yield span.start, span.end, "" if "://" in content else _format_media(content.strip("<>"))
        elif span in paired_tags:
            yield span.start, span.end, _convert_tag(content)


def _convert_tag(tag: str) -> str:
    if source := SRC_ATTRIBUTE.search(tag):
        return _format_media(source[1] or source[2] or source[3] or "")
    if tag in ("<sup>", "<sub>"):
        return "^"
    name = get_tag_name(tag)
    return " " if name in BLOCK_TAGS or name in VOID_TAGS else ""


def _format_media(path: str) -> str:
    return f" {MEDIA_PLACEHOLDER}{path.strip().replace(' ', '%20')} "


def _convert_tex_command(name: str) -> str:
    if _TEX_STYLE_COMMAND.fullmatch(name):
        return " "
    return _TEX_SYMBOLS.get(name) or html5.get(f"{name};", f" {name} ")
