"""Removes HTML comments from Markdown and plain fields, because they are private to the author."""

from ankigen.patterns import define_pattern
from ankigen.syntax.comments import strip_private_comments
from ankigen.syntax.spans import COMMENT_START

_CODE_INDENTATION = define_pattern(r" {4}|\t")


def strip_field_comments(text: str) -> str:
    """Return `text` without the comments outside code. A comment that is a whole field or deletion is content."""
    if COMMENT_START not in text:
        return text
    return strip_private_comments(text, _find_indented_code_lines(text))


def _find_indented_code_lines(text: str) -> set[int]:
    if not _CODE_INDENTATION.search(text):
        return set()
    from ankigen.render.markdown_parser import PARSER

    line_ranges = [token.map for token in PARSER.parse(text) if token.type == "code_block" and token.map]
    return {line_index for start, end in line_ranges for line_index in range(start, end)}
