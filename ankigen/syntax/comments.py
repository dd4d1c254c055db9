"""Finds and removes `<!-- comments -->`, in single lines such as headings and settings, and in fields."""

from collections.abc import Container, Iterator

from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import COMMENT_END, COMMENT_START, Span, scan_spans

CODE_ELEMENT_TAG = define_pattern(r"(?i)<(?P<slash>/?)(?:code|pre|kbd|samp|tt)\b")
_DELETION_STARTS = ("::", "{{", "[", CLOZE_START)
_DELETION_ENDS = ("::", "}}", "]", CLOZE_END)


def find_comments(text: str) -> list[str]:
    """Return the content of each comment in `text`, without its delimiters."""
    return [
        text[span.start + len(COMMENT_START) : span.end - len(COMMENT_END)].strip()
        for span in _find_comment_spans(text)
    ]


def find_unclosed_comment(line: str) -> int | None:
    """Return the offset of the comment that `line` opens and does not close, if any."""
    if COMMENT_START not in line:
        return None
    spans = _find_comment_spans(f"{line} {COMMENT_END}")
    return spans[-1].start if spans and spans[-1].end > len(line) else None


def strip_line_comments(text: str) -> str:
    """Return `text` without its comments, even if nothing remains. A comment between two spaces leaves one space."""
    replacements: list[Replacement] = []
    for span in _find_comment_spans(text):
        is_between_spaces = text.endswith(" ", 0, span.start) and text.startswith(" ", span.end)
        end = span.end + 1 if is_between_spaces else span.end
        replacements.append((span.start, end, ""))
    return replace_ranges(text, replacements)


def strip_private_comments(text: str, code_line_indexes: Container[int]) -> str:
    """Return the field `text` without its comments and their redundant whitespace.

    A comment is content if it is a whole field or deletion, or lies in code. `code_line_indexes` are the lines of
    indented code blocks, which only a Markdown parser can find.
    """
    replacements: list[Replacement] = []
    end = 0
    previous_character = "\n"
    for comment in _find_private_comments(text, code_line_indexes):
        preceding_text = text[end : comment.start]
        previous_character = preceding_text[-1:] or previous_character
        start, end = comment.start, comment.end
        next_character = text[end : end + 1]
        if previous_character == next_character == "\n":
            end += 1  # an empty line would split the paragraph
        elif next_character in ("", "\n"):
            start -= len(preceding_text) - len(preceding_text.rstrip(" "))
        elif previous_character in " \n" and next_character == " ":
            end += 1
        replacements.append((start, end, ""))
    if not replacements:
        return text
    return replace_ranges(text, replacements).rstrip() or text


def _find_comment_spans(text: str) -> list[Span]:
    if COMMENT_START not in text:
        return []
    return [span for span in scan_spans(text, comments=True) if span.span_type == "comment"]


def _find_private_comments(text: str, code_line_indexes: Container[int]) -> Iterator[Span]:
    line_index = offset = 0
    in_code_element = False
    for span in scan_spans(text, comments=True):
        if span.span_type == "tag" and (tag := CODE_ELEMENT_TAG.match(text, span.start)):
            in_code_element = not tag["slash"]
        if span.span_type != "comment" or in_code_element:
            continue
        line_index += text.count("\n", offset, span.start)
        offset = span.start
        is_deletion = text.endswith(_DELETION_STARTS, 0, span.start) and text.startswith(_DELETION_ENDS, span.end)
        if line_index not in code_line_indexes and not is_deletion:
            yield span
