"""The markup of md2anki, mdanki and markdown-anki-decks: ids, tags, sound, math and image sizes."""

import re

from ankigen.anki.names import normalize_tag
from ankigen.patterns import define_pattern
from ankigen.readers.markdown_document import DocumentLine
from ankigen.syntax.lines import strip_heading_markup
from ankigen.syntax.spans import replace_outside_spans

MD2ANKI_NOTE_ID = define_pattern(r" \(([0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})\)$")
MD2ANKI_DECK_ID = define_pattern(r" \(\d{6,}\)$")
MD2ANKI_TAGS = define_pattern(r" ?`\{=:([^`]*):=\}`")
_MDANKI_TAG_LINK = define_pattern(r"\[#([^\[\]]+)\](?:\([^()]*\))?\s*")
_HEADING_ANCHOR = define_pattern(r" \{#[\w-]+\}$")
_SOUND_OR_ESCAPED_MATH = define_pattern(
    r"""\[sound:(?P<file>[^\[\]\n]+)\]
      | \\\\(?P<opener>[(\[]) (?P<tex>(?:(?!\\\\[(\[]).){1,2000}?) \\\\(?P<closer>[)\]])  # doubled backslashes""",
    re.DOTALL | re.VERBOSE,
)
# An image followed by attributes, as in `![](a.png){width=50%}`.
_SIZED_IMAGE = define_pattern(r"(?P<image>!\[[^\[\]\n]*\]\([^()\n]*\))\{ ?(?:(?:width|height)=\w+%? ?)+\}")


def get_heading_name(heading: str) -> str:
    """Return the plain text of `heading`, for the name of a deck or a tag."""
    return strip_heading_markup(MD2ANKI_DECK_ID.sub("", _HEADING_ANCHOR.sub("", heading)))


def get_heading_question(heading: str) -> str:
    """Return `heading` without its note id and its anchor."""
    return _HEADING_ANCHOR.sub("", MD2ANKI_NOTE_ID.sub("", heading)).strip()


def extract_tags(line: DocumentLine) -> list[str]:
    if line.line_type == "literal" or not (line.text.startswith("[#") or "{=:" in line.text):
        return []
    if line.text.startswith("[#") and not _MDANKI_TAG_LINK.sub("", line.text):
        return [normalize_tag(name) for name in _MDANKI_TAG_LINK.findall(line.text)]
    tags = [normalize_tag(name) for names in MD2ANKI_TAGS.findall(line.text) for name in names.split(",")]
    return [tag for tag in tags if tag]


def strip_tags(line: DocumentLine) -> DocumentLine:
    if line.line_type != "literal" and "{=:" in line.text:
        return line._replace(text=MD2ANKI_TAGS.sub("", line.text).rstrip())
    return line._replace(text="") if extract_tags(line) else line


def convert_markup(text: str) -> str:
    """Return `text` with the other tools' sound and math in ankigen's spelling, and without image sizes."""
    if "[sound:" in text or "\\\\" in text:
        text = replace_outside_spans(_SOUND_OR_ESCAPED_MATH, _convert_sound_or_math, text)
    if "){" in text:
        text = replace_outside_spans(_SIZED_IMAGE, _strip_image_size, text)
    return text


def _convert_sound_or_math(match: re.Match[str], text: str) -> str:
    if match["file"]:
        return f"![](<{text[match.start('file') : match.end('file')]}>)"
    tex = text[match.start("tex") : match.end("tex")]
    return f"\\{match['opener']}{tex}\\{match['closer']}"


def _strip_image_size(match: re.Match[str], text: str) -> str:
    return text[match.start("image") : match.end("image")]
