"""Parses the deletions of an HTML field by Anki's rules."""

import re
from collections.abc import Iterator

from msgspec import Struct, field

from ankigen.diagnostics import RenderError
from ankigen.patterns import define_pattern
from ankigen.syntax.cloze.patterns import CLOZE_CLOSER, FIELD_CLOZE_OPENER, HINT_SEPARATOR, UNCLOSED_DELETION_MESSAGE
from ankigen.syntax.cloze.ranges import DeletionRange, open_numbered_deletion, parse_number_list

ANKI_MAX_DEPTH = 10  # Anki ignores the opener of a deletion that is nested deeper

_MATH_CLOSERS = {"\\(": "\\)", "\\[": "\\]"}
_CLOZE_OR_MATH_DELIMITER = define_pattern(rf"{FIELD_CLOZE_OPENER.pattern}|\}}\}}|\\[(\[]")


class ClozeNode(Struct):
    numbers: list[int]
    children: list["FieldNode"] = field(default_factory=list)
    hint: str | None = None


FieldNode = str | ClozeNode


def parse_field_tree(html: str) -> list[FieldNode]:
    """Return the text and the deletions of `html` as Anki displays them. It drops an unclosed deletion."""
    root = ClozeNode(numbers=[])
    stack: list[ClozeNode] = []
    offset = 0
    for delimiter in _scan_delimiters(html):
        parent = stack[-1] if stack else root
        _append_text(parent, html[offset : delimiter.start()], allows_hint=bool(stack))
        offset = delimiter.end()
        if delimiter[0] != CLOZE_CLOSER:
            if len(stack) < ANKI_MAX_DEPTH:
                stack.append(ClozeNode(numbers=sorted(set(parse_number_list(delimiter[1])))))
        elif stack:
            closed_node = stack.pop()
            parent = stack[-1] if stack else root
            parent.children.append(closed_node)
        else:
            root.children.append(CLOZE_CLOSER)
    if not stack:
        root.children.append(html[offset:])
    return root.children


def _append_text(node: ClozeNode, text: str, allows_hint: bool) -> None:
    if allows_hint and HINT_SEPARATOR in text:
        text, node.hint = text.split(HINT_SEPARATOR, 1)
    node.children.append(text)


def find_field_deletions(html: str) -> Iterator[DeletionRange]:
    """Yield the closed deletions of `html`, in order of closing."""
    stack: list[DeletionRange] = []
    offset = 0
    for delimiter in _scan_delimiters(html):
        if stack and not stack[-1].hint_start:
            stack[-1].hint_start = max(html.find(HINT_SEPARATOR, offset, delimiter.start()), 0)
        offset = delimiter.end()
        if delimiter[0] != CLOZE_CLOSER:
            stack.append(open_numbered_deletion(delimiter, span=None, is_html=True))
        elif stack:
            deletion = stack.pop()
            deletion.content_end, deletion.end = delimiter.span()
            yield deletion


def check_deletions_are_closed(html: str) -> None:
    """Raise `RenderError` for an unclosed deletion of `html`, whose text Anki would drop."""
    opener_offsets: list[int] = []
    for delimiter in _scan_delimiters(html):
        if delimiter[0] != CLOZE_CLOSER:
            opener_offsets.append(delimiter.start())
        elif opener_offsets:
            opener_offsets.pop()
    if opener_offsets:
        raise RenderError(opener_offsets[0], "bad-cloze", UNCLOSED_DELETION_MESSAGE)


def _scan_delimiters(html: str) -> Iterator[re.Match[str]]:
    """Yield each opener and closer. A `}}` in math that starts inside the innermost deletion belongs to the TeX."""
    last_closer_offsets = {opener: html.rfind(closer) for opener, closer in _MATH_CLOSERS.items()}
    depth = 0
    math_end = 0
    math_depth = 0  # the value of `depth` at the start of the math
    for delimiter in _CLOZE_OR_MATH_DELIMITER.finditer(html):
        token = delimiter[0]
        in_math = delimiter.start() < math_end
        if token in _MATH_CLOSERS:
            if not in_math and last_closer_offsets[token] >= delimiter.end():
                math_end = html.index(_MATH_CLOSERS[token], delimiter.end())
                math_depth = depth
        elif token != CLOZE_CLOSER:
            depth += 1
            yield delimiter
        elif not in_math or depth != math_depth:
            depth = max(depth - 1, 0)
            yield delimiter
