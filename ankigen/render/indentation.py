"""Keeps the indentation of code that has no fence. Markdown drops it from the lines of a paragraph."""

from collections.abc import Iterator
from itertools import accumulate, takewhile

from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import MASK_CHARACTER
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import mask_code_spans

_TAB_WIDTH = 4
_MIN_CODE_WIDTH = 2  # one space is a typing error
_CODE_BLOCK_WIDTH = 4  # Markdown reads a paragraph with this indentation as a code block
_INDENTED_LINE = define_pattern(r"\n[ \t]")
_BLOCK_MARKER = define_pattern(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)]|#{1,6})(?:[ \t]|$)|[•|]|>(?!>>))")
# What distinguishes code from prose with a hanging indent: a block opener, an operator, a call or a capital keyword.
_CODE_EVIDENCE = define_pattern(r"[:{\[;]$|[=}]|\w\(|^\s*(?:[A-Z]{4,} |[(<]|&lt;|\\<)|\b(?:do|then|begin)$")


def protect_indentation(text: str) -> str:
    """Return the Markdown `text` with no-break spaces for the indentation of unfenced code."""
    if not _INDENTED_LINE.search(text):
        return text
    masked_lines = mask_code_spans(text).split("\n")  # a fenced block is one line
    line_offsets = list(accumulate((len(line) + 1 for line in masked_lines), initial=0))
    replacements: list[Replacement] = []
    for index, width in _find_indented_code_lines(masked_lines):
        line, offset = masked_lines[index], line_offsets[index]
        replacements.append((offset, offset + len(line) - len(line.lstrip(" \t")), "&nbsp;" * width))
    return replace_ranges(text, replacements)


def _find_indented_code_lines(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the index of each such line, and its indentation relative to the line that it is nested in."""
    in_container = False  # a list, quote or table, in which indentation is syntax
    starts_block = True
    index = 0
    while index < len(lines):
        line = lines[index]
        width = _get_indentation_width(line)
        index += 1
        if not line.strip():
            starts_block = True
            continue
        if _BLOCK_MARKER.match(line):
            in_container = in_container or not line.lstrip().startswith("#")
        elif starts_block and not width:
            in_container = False
        is_code_block = starts_block and width >= _CODE_BLOCK_WIDTH
        if not (in_container or is_code_block or _is_masked(line)):
            nested_lines = _get_nested_lines(lines, index, width)
            if _is_code(line, nested_lines):
                for nested_index, nested_line in enumerate(nested_lines, index):
                    if nested_line.strip():
                        yield nested_index, _get_indentation_width(nested_line) - width
            index += len(nested_lines)
        starts_block = is_code_block or not lines[index - 1].strip()


def _get_nested_lines(lines: list[str], start: int, parent_width: int) -> list[str]:
    """Return the lines from `start` on that are indented by more than `parent_width`, up to a block of Markdown."""
    if start == len(lines) or not lines[start].strip():
        return []

    def is_nested(line: str) -> bool:
        width = _get_indentation_width(line)
        starts_block = _is_masked(line) or (width < _CODE_BLOCK_WIDTH and _BLOCK_MARKER.match(line))
        return not line.strip() or (width > parent_width and not starts_block)

    return list(takewhile(is_nested, (lines[index] for index in range(start, len(lines)))))


def _is_code(parent_line: str, nested_lines: list[str]) -> bool:
    widths = {_get_indentation_width(line) for line in nested_lines if line.strip()}
    if max(widths, default=0) < _MIN_CODE_WIDTH:
        return False
    return len(widths) > 1 or any(map(_CODE_EVIDENCE.search, (parent_line, *nested_lines)))


def _is_masked(line: str) -> bool:
    """Return whether `line` is a fenced block or a code span, and nothing else."""
    return not line.strip(f" \t{MASK_CHARACTER}")


def _get_indentation_width(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(_TAB_WIDTH))
