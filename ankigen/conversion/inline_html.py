"""Converts inline HTML to Markdown: text, emphasis, links, images and code spans."""

import re
from collections.abc import Iterable, Mapping
from html import escape

from ankigen.conversion.code import convert_inline_code
from ankigen.conversion.html_tree import Element, Node, UnsupportedHtmlError
from ankigen.patterns import define_pattern
from ankigen.render.plain import escape_markdown
from ankigen.syntax.html import INLINE_TAGS, VOID_TAGS

Delimiters = Mapping[str, str]  # the Markdown delimiter that replaces each tag

EXACT_DELIMITERS: Delimiters = {"strong": "**", "em": "*", "s": "~~"}  # these render as the same tag again
EQUIVALENT_DELIMITERS: Delimiters = {**EXACT_DELIMITERS, "b": "**", "i": "*", "strike": "~~", "del": "~~"}
_HTML_WHITESPACE = define_pattern(r"[ \t\r\n]+")


def format_image(target: str, alt_text: str = "") -> str:
    return f"![{escape_markdown(alt_text)}]({format_link_target(target)})"


def format_link_target(target: str) -> str:
    return f"<{target}>" if re.search(r"[\s()]", target) else target


def convert_inline_nodes(nodes: Iterable[Node], delimiters: Delimiters) -> str:
    """Return `nodes` as Markdown, with a newline for each `<br>`. Raise `UnsupportedHtmlError` for a block."""
    return "".join([_convert_node(node, delimiters) for node in nodes])


def _convert_node(node: Node, delimiters: Delimiters) -> str:
    if isinstance(node, str):
        return escape_markdown(_HTML_WHITESPACE.sub(" ", node))
    if node.tag not in INLINE_TAGS:
        raise UnsupportedHtmlError
    attributes = node.attributes
    if node.tag == "br":
        return "\n"
    if node.tag == "img" and attributes.keys() - {"alt"} == {"src"}:
        return format_image(attributes["src"], attributes.get("alt", ""))
    if node.tag == "code" and (code_span := convert_inline_code(node)):
        return code_span
    content = convert_inline_nodes(node.children, delimiters)
    if node.tag == "a" and attributes.keys() == {"href"}:
        return f"[{content}]({format_link_target(attributes['href'])})"
    if node.tag == "span" and not attributes:
        return content
    if node.tag in delimiters and not attributes:
        return _add_delimiters(content, delimiters[node.tag])
    return _format_html_element(node, content)


def _add_delimiters(content: str, delimiter: str) -> str:
    """Return `content` with `delimiter` inside its leading and trailing whitespace, as Markdown requires."""
    stripped_content = content.strip()
    if not stripped_content:
        return content
    return content.replace(stripped_content, f"{delimiter}{stripped_content}{delimiter}", 1)


def _format_html_element(element: Element, content: str) -> str:
    attribute_text = "".join(f' {name}="{escape(value)}"' for name, value in element.attributes.items())
    start_tag = f"<{element.tag}{attribute_text}>"
    return start_tag if element.tag in VOID_TAGS else f"{start_tag}{content}</{element.tag}>"
