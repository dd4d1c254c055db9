"""The tree that JSON and YAML are parsed into. Unlike a parsed value, a node knows its position."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal

from ankigen import limits
from ankigen.model import SourceRange
from ankigen.record import Record

NodeType = Literal["scalar", "list", "mapping"]


class Node(Record, frozen=True):
    node_type: NodeType
    start: int  # offsets into the text
    end: int
    text: str = ""  # of a scalar, as typed; empty for null
    children: Sequence["Node"] = ()
    keys: Sequence[str] = ()  # of a mapping, one for each of `children`

    def list_items(self) -> list[tuple[str, "Node"]]:
        return list(zip(self.keys, self.children, strict=True))


class DataError(Exception):
    """The text is invalid at `offset`, or exceeds a limit there."""

    def __init__(self, offset: int, message: str, code: str = "bad-data") -> None:
        super().__init__(message)
        self.offset = offset
        self.code = code


def check_depth(depth: int, offset: int) -> None:
    if depth > limits.DATA_NESTING:
        message = f"lists and objects are nested deeper than the limit of {limits.DATA_NESTING}; flatten them"
        raise DataError(offset, message, code="limit")


class LineIndex:
    """Converts offsets of `text` into lines and columns."""

    def __init__(self, text: str) -> None:
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def get_line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def get_range(self, node: Node) -> SourceRange:
        start_line = self.get_line(node.start)
        end_line = self.get_line(max(node.start, node.end - 1))
        return SourceRange(
            start_line=start_line,
            start_column=node.start - self._line_starts[start_line - 1],
            end_line=end_line,
            end_column=node.end - self._line_starts[end_line - 1],
        )
