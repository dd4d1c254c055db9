"""Renders the cloze deletions of a field for one card, as Anki does."""

import re
from collections.abc import Iterator
from html import escape as escape_attribute

from ankigen.patterns import define_pattern
from ankigen.syntax.cloze import ClozeNode, FieldNode, parse_field_tree
from ankigen.syntax.html import strip_tags

_DEFAULT_HINT = "..."
# The alternative `\Z` consumes unclosed math, which keeps the search linear.
_MATH = define_pattern(r"(?s)\\[(\[].*?(?:(?P<closer>\\[)\]])|\Z)")


def render_cloze_field(html: str, card_number: int, question: bool) -> str:
    """Return the output of the `cloze` filter, which is empty if `html` has no deletion for `card_number`.

    `question` selects the question side.
    """
    nodes = parse_field_tree(html)
    if not any(_find_active_deletions(nodes, card_number)):
        return ""
    return _MATH.sub(_strip_tags_in_math, _render_nodes(nodes, card_number, question))


def list_hidden_texts(html: str, card_number: int, question: bool = False) -> list[str]:
    """Return the hidden text of each deletion of `card_number` or, with `question`, its hint."""
    deletions = _find_active_deletions(parse_field_tree(html), card_number)
    return [_get_hint(deletion) if question else _get_text(deletion) for deletion in deletions]


def _strip_tags_in_math(math: re.Match[str]) -> str:
    """MathJax does not typeset a formula that holds an element."""
    return strip_tags(math[0]) if math["closer"] else math[0]


def _find_active_deletions(nodes: list[FieldNode], card_number: int) -> Iterator[ClozeNode]:
    for node in nodes:
        if isinstance(node, ClozeNode):
            if card_number in node.numbers:
                yield node
            yield from _find_active_deletions(node.children, card_number)


def _get_hint(deletion: ClozeNode) -> str:
    return _DEFAULT_HINT if deletion.hint is None else deletion.hint


def _get_text(node: FieldNode) -> str:
    return node if isinstance(node, str) else "".join(map(_get_text, node.children))


def _render_nodes(nodes: list[FieldNode], card_number: int, is_question: bool) -> str:
    return "".join(
        node if isinstance(node, str) else _render_deletion(node, card_number, is_question) for node in nodes
    )


def _render_deletion(deletion: ClozeNode, card_number: int, is_question: bool) -> str:
    content = _render_nodes(deletion.children, card_number, is_question)
    ordinal_attribute = f'data-ordinal="{",".join(map(str, deletion.numbers))}"'
    if card_number not in deletion.numbers:
        return f'<span class="cloze-inactive" {ordinal_attribute}>{content}</span>'
    if not is_question:
        return f'<span class="cloze" {ordinal_attribute}>{content}</span>'
    # The attribute value must hold neither a math delimiter nor a sound marker.
    hidden_content = escape_attribute(content).replace("\\", "&#92;").replace("[", "&#91;")
    return f'<span class="cloze" data-cloze="{hidden_content}" {ordinal_attribute}>[{_get_hint(deletion)}]</span>'
