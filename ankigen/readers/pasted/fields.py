"""Joins the lines of a value into a field."""

from collections.abc import Sequence
from textwrap import dedent

from ankigen.model import Field, SourceRange
from ankigen.patterns import define_pattern
from ankigen.readers.pasted.lines import Line, LineType, trim_lines

_QUOTE_MARKER = define_pattern(r"\s*> ?")
_LONE_MARKER = define_pattern(r"(?:[-*+•→⇒➡]\ufe0f?|[-=]>) +")


def build_field(lines: Sequence[Line], source_lines: Sequence[str], default_line: int) -> Field:
    """Return `lines` as Markdown, without the indentation, quote or single bullet that only sets the value apart."""
    lines = trim_lines(lines)
    if not lines:
        return Field(text="", line=default_line)
    first_line, last_line = lines[0], lines[-1]
    texts = [f" {'#' * line.level} {line.text}" if line.level else line.text for line in lines]
    inline_count = int(first_line.is_inline)
    block = _remove_block_markers(texts[inline_count:], lines[inline_count:])
    text = "\n".join([*texts[:inline_count], *block]).strip()
    if len(lines) == 1 and not inline_count and (marker := _LONE_MARKER.match(text)):
        text = text[marker.end() :]
    source_range = SourceRange(
        start_line=first_line.number,
        start_column=_find_column(text.partition("\n")[0], first_line, source_lines),
        end_line=last_line.number,
        end_column=min(last_line.column + len(last_line.text), len(source_lines[last_line.number - 1])),
    )
    return Field(text=text, line=first_line.number, source_range=source_range)


def _remove_block_markers(texts: list[str], lines: Sequence[Line]) -> list[str]:
    if not texts:
        return []
    if all(_QUOTE_MARKER.match(text) for text in texts if text):
        texts = [_QUOTE_MARKER.sub("", text, count=1) for text in texts]
    if any(line.line_type is LineType.HEADING for line in lines):
        return texts
    is_flush = all(text[:1].strip() for text in texts if text)
    return texts if is_flush else dedent("\n".join(texts)).split("\n")


def _find_column(text: str, line: Line, source_lines: Sequence[str]) -> int:
    column = source_lines[line.number - 1].find(text, line.column, line.column + len(line.text))
    return column if column >= 0 else line.column
