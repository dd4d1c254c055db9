"""Finding the file names in card templates, style sheets and scripts."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Literal

from ankigen.anki.media import FONT_SUFFIXES, MEDIA_SUFFIXES
from ankigen.model import MediaFile, NoteType
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.system.files import get_suffix

Language = Literal["html", "css", "script"]
Context = Literal[Language, "comment"]

LANGUAGE_BY_SUFFIX: dict[str, Language] = {".css": "css", ".js": "script", ".mjs": "script"}  # by file suffix
ASSET_SUFFIXES = MEDIA_SUFFIXES | FONT_SUFFIXES | {".eot", *LANGUAGE_BY_SUFFIX}
# A `url(`, `src=`, `poster=`, `@import` or `<link href=` with its target.
# The groups are the text before the target, the opening quote if any, and the target.
ASSET_REFERENCE_PATTERN = define_pattern(
    r"""(?i)((?:\burl\(|\b(?:src|poster)\s*=|@import\s(?!\s*url\()|<link\b[^<>]{0,200}\bhref=)\s*(["']?))"""
    r"""((?<=["'])[^"'<>\n]+|[^"'()<>\s]+)"""
)
_REFERENCE_KEYWORDS = ("url(", "src", "poster", "@import", "<link", "[sound:")
_SOUND_TAG = define_pattern(r"\[sound:([^\[\]\n]+)\]")
_STRING_LITERAL = define_pattern(r"""(?<=["'`])[^"'`\n]+(?=["'`])""")
_ATTRIBUTE_VALUE = define_pattern(r"""(?<==["'])[^"'\n]+(?=["'])""")
# Strings also match, without the group, so that a `/*` inside one starts no comment.
_CSS_COMMENT = define_pattern(r""""[^"\n]*"|'[^'\n]*'|(?P<comment>/\*.*?(?:\*/|\Z))""", re.S)
# The parts of HTML that have another context: a comment, a script, a style sheet or an event handler.
_HTML_REGION = define_pattern(
    r"(?P<comment><!--.*?(?:-->|\Z))"
    r"|<script\b[^<>]*>(?P<script>.*?)(?:</script|\Z)"
    r"|<style\b[^<>]*>(?P<css>.*?)(?:</style|\Z)"
    r"""|\son[a-z]+=(?P<handler>"[^"]*"|'[^']*')""",
    re.S | re.I,
)
# A fragment, an absolute path, a URL scheme or a template tag.
_NON_LOCAL_TARGET = define_pattern(r"^[#/]|:|\{\{|<%")
_FILE_SUFFIX = define_pattern(r"\.\w{2,5}(?:[?#]|$)")


class _Region(Record, frozen=True):
    start: int
    end: int
    context: Context


class Reference(Record, frozen=True):
    """A file name, `target`, at the offsets `start:end` of a text."""

    start: int
    end: int
    target: str
    context: Context

    @property
    def is_required(self) -> bool:
        """False in a comment or a script, where text such as `URL(location.href)` may name no file."""
        return self.context in ("html", "css")


def strip_query(target: str) -> str:
    """Return `target` without its query, its fragment and a leading `./`."""
    return re.split("[?#]", target)[0].removeprefix("./")


def find_references(text: str, language: Language, known_names: Collection[str] = ()) -> list[Reference]:
    """Return the file references of `text` in order. A string or attribute that is in `known_names` is one too."""
    if language == "css" and not _has_reference_keyword(text):
        return []  # such as the built-in style sheet, which every build loads
    references: dict[int, Reference] = {}
    for region in _split_regions(text, language):
        for start, end in _find_target_spans(text, region, known_names):
            target = text[start:end]
            if _is_local_file(target):
                references[start] = Reference(start=start, end=end, target=target, context=region.context)
    return sorted(references.values(), key=lambda reference: reference.start)


def find_used_names(note_type: NoteType, media: Mapping[str, MediaFile]) -> set[str]:
    """Return the file names that `note_type` uses, directly or through the style sheets and scripts in `media`."""
    pending: list[tuple[str, Language]] = [(note_type.css, "css")]
    pending += [(template, "html") for card in note_type.cards for template in (card.front, card.back)]
    names: set[str] = set()
    while pending:
        text, language = pending.pop()
        for reference in find_references(text, language, media):
            name = strip_query(reference.target)
            if reference.context == "comment" or name in names:
                continue
            if reference.is_required or get_suffix(name) in ASSET_SUFFIXES or name in media:
                names.add(name)
            if name in media and get_suffix(name) in LANGUAGE_BY_SUFFIX:
                pending.append((read_asset_text(media[name]), LANGUAGE_BY_SUFFIX[get_suffix(name)]))
    return names


def read_asset_text(file: MediaFile) -> str:
    """Return the content of `file`, decoded so that encoding it again gives the same bytes."""
    with file.open() as stream:
        return stream.read().decode(errors="surrogateescape")


def _has_reference_keyword(text: str) -> bool:
    lowercase_text = text.lower()
    return any(keyword in lowercase_text for keyword in _REFERENCE_KEYWORDS)


def _find_target_spans(text: str, region: _Region, known_names: Collection[str]) -> list[tuple[int, int]]:
    """Return the start and end offsets of each possible file name in `region` of `text`."""
    spans = [match.span(3) for match in ASSET_REFERENCE_PATTERN.finditer(text, region.start, region.end)]
    if region.context != "css":  # Anki plays a sound tag even inside a comment
        spans += [match.span(1) for match in _SOUND_TAG.finditer(text, region.start, region.end)]
    if region.context in ("html", "script"):
        literal_pattern = _ATTRIBUTE_VALUE if region.context == "html" else _STRING_LITERAL
        literals = literal_pattern.finditer(text, region.start, region.end)
        spans += [match.span() for match in literals if strip_query(match[0]) in known_names]
    return spans


def _is_local_file(target: str) -> bool:
    return not _NON_LOCAL_TARGET.search(target) and _FILE_SUFFIX.search(target) is not None


def _split_regions(text: str, language: Language) -> Iterator[_Region]:
    """Yield consecutive regions that cover `text`, each with a single context."""
    if language == "script":
        yield _Region(start=0, end=len(text), context=language)
        return
    offset = 0
    region_pattern = _HTML_REGION if language == "html" else _CSS_COMMENT
    for match in region_pattern.finditer(text):
        group_name = match.lastgroup
        if group_name is None:
            continue
        start, end = match.span(group_name)
        yield _Region(start=offset, end=start, context=language)
        if group_name == "css":
            for region in _split_regions(match[group_name], "css"):
                yield _Region(start=start + region.start, end=start + region.end, context=region.context)
        else:
            yield _Region(start=start, end=end, context="comment" if group_name == "comment" else "script")
        offset = end
    yield _Region(start=offset, end=len(text), context=language)
