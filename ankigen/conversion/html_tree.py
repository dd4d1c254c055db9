"""Parses the subset of HTML that Markdown can express into a tree."""

from html import unescape
from html.parser import HTMLParser

from ankigen import limits
from ankigen.record import Record
from ankigen.syntax.html import INLINE_TAGS, VOID_TAGS

HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_SUPPORTED_BLOCK_TAGS = HEADING_TAGS | set("blockquote div hr li ol p pre table tbody td th thead tr ul".split())
_SUPPORTED_TAGS = INLINE_TAGS | _SUPPORTED_BLOCK_TAGS
_SUPPORTED_VOID_TAGS = VOID_TAGS & _SUPPORTED_TAGS


class UnsupportedHtmlError(Exception):
    """The HTML has no equivalent in Markdown."""


class Element(Record, frozen=True):
    tag: str
    attributes: dict[str, str]
    children: list["Element | str"]


Node = Element | str


def parse_html(html: str) -> list[Node]:
    """Return the top-level nodes of `html`. Raise `UnsupportedHtmlError` for comments and invalid tags."""
    if "<" not in html:
        return [unescape(html)] if html else []
    builder = _TreeBuilder()
    try:
        builder.feed(html)
        builder.close()
    except AssertionError:  # `HTMLParser` asserts on a malformed `<![`
        raise UnsupportedHtmlError from None
    if len(builder.stack) != 1:
        raise UnsupportedHtmlError
    return builder.stack[0].children


def get_child_elements(parent: Element, *expected_tags: str) -> list[Element]:
    """Return the children of `parent`, which must be one or more elements with `expected_tags`, and whitespace."""
    elements = []
    for child in parent.children:
        if isinstance(child, Element) and child.tag in expected_tags:
            elements.append(child)
        elif isinstance(child, Element) or child.strip():
            raise UnsupportedHtmlError
    if not elements:
        raise UnsupportedHtmlError
    return elements


class _TreeBuilder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.stack = [Element(tag="", attributes={}, children=[])]  # the root, then the open elements

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in _SUPPORTED_TAGS or len(self.stack) > limits.NESTING:
            raise UnsupportedHtmlError
        attributes = {name: value or "" for name, value in attrs}
        if style := _normalize_style(attributes.pop("style", "")):
            attributes["style"] = style
        element = Element(tag=tag, attributes=attributes, children=[])
        self.stack[-1].children.append(element)
        if tag not in _SUPPORTED_VOID_TAGS:
            self.stack.append(element)

    def handle_endtag(self, tag: str) -> None:
        if tag not in _SUPPORTED_VOID_TAGS and self.stack.pop().tag != tag:
            raise UnsupportedHtmlError

    def handle_data(self, data: str) -> None:
        self.stack[-1].children.append(data)

    def handle_comment(self, data: str) -> None:
        raise UnsupportedHtmlError


def _normalize_style(style: str) -> str:
    """Return `style` without empty declarations, or whitespace around property names and values."""
    declarations = [":".join(map(str.strip, declaration.split(":", 1))) for declaration in style.split(";")]
    return ";".join(filter(None, declarations))
