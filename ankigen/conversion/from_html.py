"""Converts the HTML of an Anki field to Markdown. Fields that give equal Markdown look the same to the learner."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ankigen.anki.escapes import remove_escapes
from ankigen.anki.field_markup import has_anki_only_markup
from ankigen.conversion.code import convert_code_block
from ankigen.conversion.html_tree import (
    HEADING_TAGS,
    Element,
    Node,
    UnsupportedHtmlError,
    get_child_elements,
    parse_html,
)
from ankigen.conversion.inline_html import EQUIVALENT_DELIMITERS, EXACT_DELIMITERS, Delimiters, convert_inline_nodes
from ankigen.conversion.math_and_sound import extract_math_and_sounds, restore_math_and_sounds
from ankigen.patterns import define_pattern
from ankigen.render.math_deletions import strip_cloze_classes
from ankigen.render.plain import escape_line_start
from ankigen.syntax.html import INLINE_TAGS, restore_variables

_MAX_HTML_LENGTH = 100_000  # characters; a longer field is not edited by hand
_CACHED_FIELD_COUNT = 32  # verifying a note converts the fields again that its candidates came from
_LIST_START = define_pattern("[0-9]{1,8}")
_SINGLE_NO_BREAK_SPACE = define_pattern(r"(?<=\S)\xa0(?=\S)")
_DELIMITER_CELLS_BY_STYLE = {
    "": "---",
    "text-align:left": ":---",
    "text-align:center": ":---:",
    "text-align:right": "---:",
}


@lru_cache(maxsize=_CACHED_FIELD_COUNT)
def convert_html_to_markdown(html: str, keep_tags: bool = False) -> str | None:
    """Return `html` as Markdown, or None if Markdown cannot express it.

    With `keep_tags`, tags that Markdown would render differently, such as `<b>`, stay HTML.
    """
    html = strip_cloze_classes(remove_escapes(html if keep_tags else restore_variables(html)))
    if len(html) > _MAX_HTML_LENGTH or has_anki_only_markup(html):
        return None
    delimiters = EXACT_DELIMITERS if keep_tags else EQUIVALENT_DELIMITERS
    html, math_and_sounds = extract_math_and_sounds(html)
    try:
        lines = _convert_flow(parse_html(html), delimiters)
        return restore_math_and_sounds("\n".join(lines), math_and_sounds)
    except UnsupportedHtmlError:
        return None


def _convert_flow(nodes: Iterable[Node], delimiters: Delimiters, is_tight: bool = False) -> list[str]:
    """Return the Markdown lines of mixed inline and block `nodes`. If `is_tight`, no blank line separates blocks."""
    writer = _FlowWriter(delimiters, is_tight)
    writer.write_nodes(nodes)
    return writer.get_lines()


class _FlowWriter:
    def __init__(self, delimiters: Delimiters, is_tight: bool) -> None:
        self._delimiters = delimiters
        self._is_tight = is_tight
        self._lines: list[str] = []
        self._pending_inline: list[str] = []

    def write_nodes(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if isinstance(node, str) or (node.tag in INLINE_TAGS and node.tag != "br"):
                self._pending_inline.append(convert_inline_nodes([node], self._delimiters))
            else:
                self._write_block(node)
        self._flush_inline()

    def get_lines(self) -> list[str]:
        """Return the lines, without blank lines at either end or after another blank line."""
        previous_lines = ["", *self._lines]
        lines = [
            line for line, previous_line in zip(self._lines, previous_lines, strict=False) if line or previous_line
        ]
        return "\n".join(lines).rstrip("\n").split("\n")

    def _write_block(self, element: Element) -> None:
        self._flush_inline(keep_blank_line=element.tag == "br")
        separator = [] if self._is_tight or element.tag in ("div", "br") else [""]
        self._lines += separator
        if element.tag in ("div", "p", "br") and not element.attributes:
            self.write_nodes(element.children)
        else:
            self._lines.append(_convert_block(element, self._delimiters))
        self._lines += separator

    def _flush_inline(self, keep_blank_line: bool = False) -> None:
        text = "".join(self._pending_inline)
        self._pending_inline.clear()
        if text.strip(" ") or keep_blank_line:
            self._lines += map(_normalize_line, text.split("\n"))


def _normalize_line(line: str) -> str:
    """Collapse spaces, and escape the start of `line`.

    Anki's editor inserts many no-break spaces. Only those that widen a gap or indent the line are visible and kept.
    """
    if "`" not in line:
        line = re.sub(" {2,}", " ", line)
    line = line.rstrip(" \xa0").lstrip(" ")
    line = _SINGLE_NO_BREAK_SPACE.sub(" ", line).replace("\xa0", "&nbsp;")
    return escape_line_start(line)


def _convert_block(element: Element, delimiters: Delimiters) -> str:
    if element.tag in ("ul", "ol") and element.attributes.keys() <= {"start"}:
        return _convert_list(element, delimiters)
    if element.attributes:
        raise UnsupportedHtmlError
    if element.tag in HEADING_TAGS:
        level = int(element.tag[1])
        return f"{'#' * level} {_normalize_line(convert_inline_nodes(element.children, delimiters))}"
    if element.tag == "blockquote":
        return "\n".join(f"> {line}".rstrip() for line in _convert_flow(element.children, delimiters))
    if element.tag == "hr":
        return "***"
    if element.tag == "table":
        return _convert_table(element, delimiters)
    if element.tag == "pre" and len(element.children) == 1:
        return convert_code_block(get_child_elements(element, "code")[0])
    raise UnsupportedHtmlError


def _convert_list(element: Element, delimiters: Delimiters) -> str:
    items = get_child_elements(element, "li")
    start = element.attributes.get("start", "1")
    if not _LIST_START.fullmatch(start) or any(item.attributes for item in items):
        raise UnsupportedHtmlError
    is_tight = not any(map(_has_paragraph, items))
    item_texts = []
    for number, item in enumerate(items, int(start)):
        first_line, *other_lines = _convert_flow(item.children, delimiters, is_tight)
        if element.tag == "ol":
            marker = f"{number}. "
        elif len(items) == 1 and first_line[:1].isdigit():
            marker = "* "  # a single `- 5` would be read as a negative number
        else:
            marker = "- "
        indented_lines = [" " * len(marker) + line if line else "" for line in other_lines]
        item_texts.append("\n".join([(marker + first_line).rstrip(), *indented_lines]))
    separator = "\n" if is_tight else "\n\n"
    return separator.join(item_texts)


def _has_paragraph(element: Element) -> bool:
    return any(isinstance(child, Element) and child.tag == "p" for child in element.children)


def _convert_table(element: Element, delimiters: Delimiters) -> str:
    sections = get_child_elements(element, "thead", "tbody")
    rows = [row for section in sections for row in get_child_elements(section, "tr")]
    if any(row.attributes for row in rows):
        raise UnsupportedHtmlError
    header_cells = get_child_elements(rows[0], "th")
    column_attributes = [cell.attributes for cell in header_cells]
    lines = [
        _format_row([_convert_cell(cell, delimiters) for cell in header_cells]),
        _format_row([_get_delimiter_cell(cell) for cell in header_cells]),
    ]
    for row in rows[1:]:
        cells = get_child_elements(row, "td")
        if [cell.attributes for cell in cells] != column_attributes:
            raise UnsupportedHtmlError
        lines.append(_format_row([_convert_cell(cell, delimiters) for cell in cells]))
    return "\n".join(lines)


def _convert_cell(cell: Element, delimiters: Delimiters) -> str:
    return convert_inline_nodes(cell.children, delimiters).strip().replace("|", "\\|").replace("\n", "<br>")


def _get_delimiter_cell(header_cell: Element) -> str:
    """Return the cell of the delimiter row that gives the alignment of `header_cell`."""
    style = header_cell.attributes.get("style", "")
    if header_cell.attributes.keys() - {"style"} or style not in _DELIMITER_CELLS_BY_STYLE:
        raise UnsupportedHtmlError
    return _DELIMITER_CELLS_BY_STYLE[style]


def _format_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
