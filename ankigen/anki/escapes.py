"""Escapes Anki's field syntax where it is meant as text, and writes the delimiters of cloze deletions."""

import re
from collections.abc import Sequence

from ankigen.patterns import define_pattern
from ankigen.syntax.html import TAG_PATTERN, escape_html
from ankigen.syntax.placeholders import (
    ADDITION_END,
    ADDITION_START,
    CLOZE_END,
    CLOZE_MARKER,
    CLOZE_START,
    DELIMITER_SEPARATOR,
    NEXT_CLOZE_CLASS,
    PREVIOUS_CLOZE_CLASS,
)

# Anki's editor decodes entities when it opens a note, so only an element or a space is a permanent escape.
EMPTY_ELEMENT = "<span></span>"
_WORD_JOINER = "\u2060"  # invisible; for attribute values, which cannot hold an element

# A formula of rendered HTML, with its delimiters.
CLOSED_MATH = define_pattern(r"\\\((?:[^\\]++|\\[^)])*+\\\)|\\\[(?:[^\\]++|\\[^\]])*+\\\]")
_OPENER_OR_CLASS = define_pattern(f"[{CLOZE_START}{NEXT_CLOZE_CLASS}{PREVIOUS_CLOZE_CLASS}]")
# The first character of an Anki marker. Other brackets stay unescaped, since the `furigana` filter needs them.
_ANKI_MARKER = define_pattern(r"\[(?=sound:|/?latex\]|/?\$\$?\]|/?anki:|\[type:)|\{(?=\{c\d)", re.IGNORECASE)
_MATH_OPENER = define_pattern(r"\\(?=[(\[])")
_TAG_OR_ANKI_MARKER = define_pattern(rf"(?P<tag>{TAG_PATTERN.pattern})|{_ANKI_MARKER.pattern}", re.IGNORECASE)
_TAG_MATH_OR_SEPARATOR = define_pattern(
    rf"""
      (?P<tag> {TAG_PATTERN.pattern} )
    | \\\( (?:[^\\]|\\[^)])*+           # inline math, up to its closer
    | \\\[ (?:[^\\]|\\[^\]])*+          # display math, up to its closer
    | (?P<separator> {DELIMITER_SEPARATOR} )
    """,
    re.DOTALL | re.VERBOSE,
)
_HREF_ATTRIBUTE = define_pattern(r' href="[^"]*"')
_SEPARATED_CHARACTER = define_pattern(f"(.){DELIMITER_SEPARATOR}")
_SOUND_OR_DELIMITER_RUN = define_pattern(rf"\[sound:|[:}}{DELIMITER_SEPARATOR}]+")
_INSIDE_DELIMITER = define_pattern(r"(?<=:)(?=:)|(?<=\})(?=\})")  # the middle of `::` or `}}`
_ESCAPE_ELEMENT = define_pattern(r"<span>([\[{])</span>|([:}])<span></span>")


def escape_anki_syntax(html: str) -> str:
    """Return `html` without Anki markers and math openers. An entity without an element does not stop MathJax."""
    if "\\" in html:
        html = _MATH_OPENER.sub("<span>&#92;</span>", html)
    return escape_anki_markers(html)


def escape_anki_markers(html: str) -> str:
    """Return `html` with each marker, such as `[sound:` or `{{c1::`, escaped. Math delimiters in text stay active."""
    if ("[" not in html and "{{" not in html) or not _ANKI_MARKER.search(html):
        return html
    return _TAG_OR_ANKI_MARKER.sub(_escape_tag_or_marker, html)


def escape_math(tex: str) -> str:
    """Return `tex` as HTML without Anki markers. MathJax does not typeset math that holds an element."""
    html = escape_html(tex)
    return _ANKI_MARKER.sub(r"\g<0>&#32;", html) if "[" in html or "{{" in html else html


def escape_attributes(tag: str) -> str:
    """Return `tag` with no Anki marker or math delimiter in its attribute values."""
    for pattern in (_ANKI_MARKER, _MATH_OPENER):
        tag = pattern.sub(rf"\g<0>{DELIMITER_SEPARATOR}", tag)
    return _resolve_attribute_separators(tag)


def format_addition(tex: str) -> str:
    """Return `tex` for a cloze field, marked so that it reaches Anki but is not part of the visible text."""
    return f"{ADDITION_START}{tex}{ADDITION_END}"


def remove_escapes(html: str) -> str:
    """Return `html` with entities in place of the escape elements, so that a parser sees unbroken text nodes."""
    return _ESCAPE_ELEMENT.sub(lambda match: f"&#{ord(match[1] or match[2])};", html)


def close_deletions(html: str, hints: Sequence[str], is_raw: bool = False) -> str:
    """Return `html` with each `CLOZE_END` replaced by the deletion's hint and `}}`. `hints` are in order of opening.

    Unless `is_raw`, the content is escaped: `}}` would close the deletion early, and `::` would start its hint.
    """
    remaining_hints = iter(hints)
    hint_stack: list[str] = []
    parts = []
    tokens = CLOZE_MARKER.split(html)
    for index, token in enumerate(tokens):
        if token == CLOZE_START:
            hint_stack.append(next(remaining_hints))
            parts.append(token)
        elif token == CLOZE_END:
            parts.append(_format_closer(hint_stack.pop(), is_raw))
        elif hint_stack and not is_raw:
            closer_character = ":" if hint_stack[-1] else "}"
            next_character = closer_character if tokens[index + 1] == CLOZE_END else ""
            parts.append(_escape_cloze_content(token, next_character))
        else:
            parts.append(token)
    html = "".join(parts)
    if DELIMITER_SEPARATOR in html:
        return _TAG_MATH_OR_SEPARATOR.sub(_resolve_separator_outside_math, html)
    return html


def resolve_separators(html: str) -> str:
    """Return `html` with a space for each separator that `close_deletions` left in math."""
    return html.replace(DELIMITER_SEPARATOR, " ")


def insert_cloze_numbers(fields: list[str], numbers: Sequence[int]) -> list[str]:
    """Return `fields` as Anki stores them: each `CLOZE_START` becomes an opener with the next of `numbers`."""
    has_one_card = len(set(numbers)) == 1
    opener_count = 0

    def replace_placeholder(match: re.Match[str]) -> str:
        nonlocal opener_count
        number = numbers[opener_count - (match[0] == PREVIOUS_CLOZE_CLASS)]
        if match[0] != CLOZE_START:
            # The backs of all cards have the same math, so the style sheet selects a deletion by the card's number.
            return "cloze" if has_one_card else f"cloze-{number}"
        opener_count += 1
        return "{{c" + f"{number}::"

    fields = [resolve_separators(field).replace(ADDITION_START, "").replace(ADDITION_END, "") for field in fields]
    return [_OPENER_OR_CLASS.sub(replace_placeholder, field) for field in fields]


def _escape_tag_or_marker(match: re.Match[str]) -> str:
    return escape_attributes(match[0]) if match["tag"] else f"<span>{match[0]}</span>"


def _format_closer(hint: str, is_raw: bool) -> str:
    if not hint:
        return "}}"
    if not is_raw:
        hint = _escape_cloze_content(hint, next_character="}")
    return "::" + hint + "}}"


def _escape_cloze_content(html: str, next_character: str) -> str:
    """Separate each `::` and `}}` in `html`, including one that its end would form with `next_character`."""
    separated_html = _INSIDE_DELIMITER.sub(DELIMITER_SEPARATOR, html + next_character).removesuffix(next_character)
    return _SOUND_OR_DELIMITER_RUN.sub(_encode_delimiter_run, separated_html)


def _encode_delimiter_run(run: re.Match[str]) -> str:
    if DELIMITER_SEPARATOR in run[0] or run[0] == "[sound:":
        return run[0]
    # Harmless when decoded. Released notes have these entities, and an update would reset the learner's tags.
    return run[0].replace("}", "&#125;").replace(":", "&#58;")


def _resolve_separator_outside_math(match: re.Match[str]) -> str:
    if match["tag"]:
        return _resolve_attribute_separators(match[0])
    return EMPTY_ELEMENT if match["separator"] else match[0]


def _resolve_attribute_separators(tag: str) -> str:
    """Replace each separator in `tag` with a word joiner. In a URL, percent-encode the character before it instead."""
    if DELIMITER_SEPARATOR not in tag:
        return tag
    return _HREF_ATTRIBUTE.sub(_percent_encode_separated_characters, tag).replace(DELIMITER_SEPARATOR, _WORD_JOINER)


def _percent_encode_separated_characters(attribute: re.Match[str]) -> str:
    return _SEPARATED_CHARACTER.sub(lambda match: f"%{ord(match[1]):02X}", attribute[0])
