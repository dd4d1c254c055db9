"""Groups the lines of an outline into blocks, which are nested by their indentation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ankigen.model import Field
from ankigen.patterns import define_pattern
from ankigen.readers.markdown_document import DocumentLine, dedent_lines
from ankigen.record import Record
from ankigen.syntax.lines import measure_indent
from ankigen.syntax.spans import FENCE, is_closing_fence

BULLET = define_pattern(r"[ \t]*+[-*+•](?: +|$)")
_CHILD_INDENT = "  "
_MAX_INDENT_LEVELS = 8  # deeper blocks of an answer are shown at this level


@dataclass(slots=True)
class Block:
    indent: int
    has_bullet: bool
    lines: list[DocumentLine]  # without the bullet and the indentation
    parent: "Block | None" = None
    children: list["Block"] = field(default_factory=list)


class OutlineCard(Record, frozen=True):
    fields: dict[str, Field | None]  # of a basic or a cloze note
    lines: Sequence[DocumentLine]
    is_reversed: bool = False
    tags: tuple[str, ...] = ()


def parse_blocks(lines: Sequence[DocumentLine], is_line_based: bool) -> list[Block]:
    """Return all blocks in source order. A bullet starts a block; with `is_line_based`, so does any line of text."""
    blocks: list[Block] = []
    fence_delimiter = ""  # of the fenced block that is open
    for line in lines:
        if fence_delimiter:
            blocks[-1].lines.append(line._replace(line_type="literal"))
            fence_delimiter = "" if is_closing_fence(line.text, fence_delimiter) else fence_delimiter
            continue
        if fence := FENCE.match(line.text):
            fence_delimiter = fence[1]
        bullet = BULLET.match(line.text)
        is_unindented = bool(line.text[:1].strip())
        starts_block = line.line_type != "literal" and bool(line.text) and (is_line_based or is_unindented)
        if bullet or starts_block or not blocks:
            text = line.text[bullet.end() :] if bullet else line.text.lstrip()
            block = Block(indent=measure_indent(line.text), has_bullet=bool(bullet), lines=[line._replace(text=text)])
            _attach_block(block, blocks[-1] if blocks else None)
            blocks.append(block)
        else:
            blocks[-1].lines.append(line)
    for block in blocks:
        while len(block.lines) > 1 and not block.lines[-1].text:
            block.lines.pop()
        if len(block.lines) > 1:
            block.lines[1:] = dedent_lines(block.lines[1:])
    return blocks


def _attach_block(block: Block, previous_block: Block | None) -> None:
    parent = previous_block
    while parent and parent.indent >= block.indent:
        parent = parent.parent
    if parent:
        block.parent = parent
        parent.children.append(block)


def format_children(block: Block, is_card: Callable[[Block], bool]) -> list[DocumentLine]:
    """Return the descendants of `block` as a Markdown list, or as text if there is only one."""
    descendants = [(child, depth) for child, depth in _iterate_descendants(block, is_card) if _has_text(child)]
    if len(descendants) == 1:
        only_child, _ = descendants[0]
        return only_child.lines
    lines = []
    for child, depth in descendants:
        indent = _CHILD_INDENT * min(depth, _MAX_INDENT_LEVELS)
        first_line, *other_lines = child.lines
        lines.append(first_line._replace(text=f"{indent}- {first_line.text}"))
        lines += [line._replace(text=f"{indent}{_CHILD_INDENT}{line.text}".rstrip()) for line in other_lines]
    return lines


def _iterate_descendants(block: Block, is_card: Callable[[Block], bool]) -> Iterator[tuple[Block, int]]:
    """Yield each descendant with its depth. The descendants of a nested card belong to that card only."""
    stack = [(child, 0) for child in reversed(block.children)]
    while stack:
        child, depth = stack.pop()
        yield child, depth
        if not is_card(child):
            stack += [(grandchild, depth + 1) for grandchild in reversed(child.children)]


def _has_text(block: Block) -> bool:
    return any(line.text for line in block.lines)
