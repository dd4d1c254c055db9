"""Keeps a field's math and sounds away from the HTML parser, and converts them to Markdown."""

import re
from html import unescape

from ankigen.anki.field_markup import MATH_OR_SOUND
from ankigen.conversion.html_tree import UnsupportedHtmlError
from ankigen.conversion.inline_html import format_image
from ankigen.patterns import define_pattern
from ankigen.render.plain import delimit_formula
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_MARKER, CLOZE_START, INDEXED_PLACEHOLDER, format_placeholder

# A space inside `} }` or `: :`, or between a `}` and the end of its deletion.
_SEPARATING_SPACE = define_pattern(r"(?<=\}) (?=\}|\Z)|(?<=:) (?=:)")
_LINE_BREAK_TAG = define_pattern(r"(?i)<br ?/?>")
_MATH_CLOSERS = ("\\)", "\\]")


def extract_math_and_sounds(html: str) -> tuple[str, list[re.Match[str]]]:
    """Return `html` with an indexed placeholder for each formula and sound, and their `MATH_OR_SOUND` matches."""
    matches: list[re.Match[str]] = []

    def store_match(match: re.Match[str]) -> str:
        matches.append(match)
        return format_placeholder(len(matches) - 1)

    return MATH_OR_SOUND.sub(store_match, _remove_math_separators(html)), matches


def restore_math_and_sounds(markdown: str, matches: list[re.Match[str]]) -> str:
    """Return `markdown` with each placeholder replaced by the Markdown for its item of `matches`."""

    def convert_placeholder(placeholder: re.Match[str]) -> str:
        match = matches[int(placeholder[1])]
        if match["sound"]:
            return format_image(unescape(match["sound"]))
        tex = _extract_tex(match)
        if match["display"]:
            return f"$${tex}$$"
        return delimit_formula(tex, markdown, placeholder.start(), placeholder.end())

    return INDEXED_PLACEHOLDER.sub(convert_placeholder, markdown)


def _extract_tex(match: re.Match[str]) -> str:
    """Return the TeX of a formula on one line. Raise `UnsupportedHtmlError` if it has tags or is unclosed."""
    html = _LINE_BREAK_TAG.sub(" ", match["inline"] or match["display"] or "")
    if "<" in html or not match[0].endswith(_MATH_CLOSERS):
        raise UnsupportedHtmlError
    return " ".join(unescape(html).split())


def _remove_math_separators(html: str) -> str:
    """Remove the spaces that split `}}` and `::` in math inside a deletion. Rendering inserts them again."""
    if CLOZE_START not in html:
        return html
    depth = 0  # the number of deletions that are open at `offset`
    offset = 0

    def remove_spaces(match: re.Match[str]) -> str:
        nonlocal depth, offset
        depth += html.count(CLOZE_START, offset, match.start()) - html.count(CLOZE_END, offset, match.start())
        offset = match.end()
        parts = []
        for part in CLOZE_MARKER.split(match[0]):
            if part == CLOZE_START:
                depth += 1
            elif part == CLOZE_END:
                depth -= 1
            is_math_in_deletion = depth != 0 and not match["sound"]
            parts.append(_SEPARATING_SPACE.sub("", part) if is_math_in_deletion else part)
        return "".join(parts)

    return MATH_OR_SOUND.sub(remove_spaces, html)
