"""Converts Obsidian's links, embeds, highlights and callouts to ankigen's Markdown."""

import re
from functools import partial
from html import escape
from urllib.parse import unquote

from ankigen.anki.media import IMAGE_SUFFIXES, MEDIA_SUFFIXES, REMOTE_URL
from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.model import Field
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.syntax.spans import replace_outside_spans
from ankigen.system.files import get_suffix

# `==text==`, with no space just inside the delimiters.
HIGHLIGHT = define_pattern(r"(?<![=\\])==(?![\s=])(?P<highlight>(?:[^=\n]|=(?!=))++)(?<!\s)==(?!=)")
_WIKI_LINK = define_pattern(r"(?<!\\)(?P<embed>!?)\[\[(?P<link>[^\[\]\n]+)\]\]")
_IMAGE = define_pattern(r"!\[(?P<alt>[^\[\]\n]*)\]\((?P<target>[^()\n]+)\)")
_IMAGE_SIZE = define_pattern(r"(?P<width>\d+)(?:x(?P<height>\d+))?")
_CALLOUT = define_pattern(r"(?m)^(?P<quote>(?:> ?)+)\[![\w-]+\][+-]? *")


def get_group_text(match: re.Match[str], group: str, text: str) -> str:
    """Return the part of `text` at `group` of `match`, which is a match in the masked form of `text`."""
    return text[match.start(group) : match.end(group)]


def strip_wiki_links(text: str) -> str:
    """Return `text` with each link replaced by its display text."""
    return _WIKI_LINK.sub(lambda match: _get_link_text(match["link"]), text)


def convert_markup(field: Field, source: Source, diagnostics: list[Diagnostic]) -> Field:
    """Return `field` in ankigen's Markdown, and append a warning for each embedded note to `diagnostics`."""
    text = field.text
    if "![" in text:
        text = replace_outside_spans(_IMAGE, partial(_convert_image, source), text)
    if "[[" in text:
        text = replace_outside_spans(_WIKI_LINK, partial(_convert_wiki_link, source, field, diagnostics), text)
    if "==" in text:
        text = replace_outside_spans(HIGHLIGHT, _convert_highlight, text)
    if "[!" in text:
        text = replace_outside_spans(_CALLOUT, lambda match, _: match["quote"], text)
    return field if text is field.text else field._replace(text=text)


def _get_link_text(link: str) -> str:
    """Return the alias of `link`, or else its note and heading names."""
    target, _, alias = link.replace("\\|", "|").partition("|")
    return alias.strip() or " > ".join(part for part in target.strip().split("#") if part and not part.startswith("^"))


def _convert_highlight(match: re.Match[str], text: str) -> str:
    return f"<mark>{get_group_text(match, 'highlight', text)}</mark>"


def _convert_image(source: Source, match: re.Match[str], text: str) -> str:
    target = get_group_text(match, "target", text)
    if not REMOTE_URL.match(target):
        if path := source.media_finder.search_by_name(unquote(target.strip("<>")), source.path.parent):
            return _format_media(path, get_group_text(match, "alt", text).split("|"))
    return text[match.start() : match.end()]


def _convert_wiki_link(
    source: Source, field: Field, diagnostics: list[Diagnostic], match: re.Match[str], text: str
) -> str:
    link = get_group_text(match, "link", text)
    if not match["embed"]:
        return _get_link_text(link)
    target, *parameters = link.replace("\\|", "|").split("|")
    name = target.partition("#")[0].strip()
    if get_suffix(name) in MEDIA_SUFFIXES:
        return _format_media(source.media_finder.search_by_name(name, source.path.parent) or name, parameters)
    message = f"{format_excerpt(name or link)} is not a picture, sound or video, so the card shows only its name"
    diagnostics.append(make_warning(source.path, field.line, "embedded-note", message, field.source_range.end_line))
    return _get_link_text(link)


def _format_media(path: str, parameters: list[str]) -> str:
    """Return a reference to `path`. The first of `parameters` is the alternative text; the last may be a size."""
    if not parameters:
        return f"![](<{path}>)"
    size = _IMAGE_SIZE.fullmatch(parameters[-1].strip())
    if size and get_suffix(path) in IMAGE_SUFFIXES:
        height_attribute = f' height="{size["height"]}"' if size["height"] else ""
        return f'<img src="{escape(path)}" width="{size["width"]}"{height_attribute}>'
    return f"![{parameters[0]}](<{path}>)"
