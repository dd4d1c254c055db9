"""Parses JSON and JSON Lines into nodes. The `json` module decodes each string, but reports no positions.

Comments and trailing commas are allowed, since people and chat assistants write them.
"""

import json

from ankigen.patterns import define_pattern
from ankigen.readers.json.tree import DataError, Node, check_depth

_SPACE_AND_COMMENTS = define_pattern(r"(?:\s++|//.*+|/\*(?s:.*?)\*/)*+")
_STRING = define_pattern(r'"(?:[^"\\]++|\\.)*+"')
_LITERAL = define_pattern(r"-?\d[\d.eE+-]*+|true|false|null")
_DECODER = json.JSONDecoder(strict=False)


def parse_json(text: str, start: int, end: int) -> list[Node]:
    """Return the values between the offsets `start` and `end` of `text`. Raise `DataError` if one is invalid."""
    return _Parser(text, start, end).parse_values()


class _Parser:
    def __init__(self, text: str, start: int, end: int) -> None:
        self._text = text
        self._offset = start
        self._end = end

    def parse_values(self) -> list[Node]:
        nodes = []
        while self._peek_character():
            nodes.append(self._parse_value(depth=1))
            self._accept_character(",")
        return nodes

    def _peek_character(self) -> str:
        """Skip whitespace and comments, and return the next character, or an empty string at the end."""
        if match := _SPACE_AND_COMMENTS.match(self._text, self._offset, self._end):
            self._offset = match.end()
        return self._text[self._offset] if self._offset < self._end else ""

    def _accept_character(self, character: str) -> bool:
        is_next = self._peek_character() == character
        self._offset += is_next
        return is_next

    def _make_error(self, expected: str) -> DataError:
        actual = f"`{self._peek_character()}`" if self._peek_character() else "the end of the text"
        return DataError(min(self._offset, self._end - 1), f"this is not valid JSON: expected {expected}, got {actual}")

    def _parse_value(self, depth: int) -> Node:
        character = self._peek_character()
        if character in ("[", "{"):
            return self._parse_container(is_mapping=character == "{", depth=depth)
        if character == '"':
            return self._parse_string()
        match = _LITERAL.match(self._text, self._offset, self._end)
        if not match:
            raise self._make_error("a value")
        self._offset = match.end()
        return Node(node_type="scalar", start=match.start(), end=match.end(), text=match[0].replace("null", ""))

    def _parse_string(self) -> Node:
        self._peek_character()
        match = _STRING.match(self._text, self._offset, self._end)
        if not match:
            raise self._make_error("text in double quotes")
        try:
            text = _DECODER.decode(match[0])
        except ValueError:
            raise DataError(match.start(), r"this is not valid JSON: write a backslash in a string as `\\`") from None
        self._offset = match.end()
        return Node(node_type="scalar", start=match.start(), end=match.end(), text=text)

    def _parse_container(self, is_mapping: bool, depth: int) -> Node:
        start = self._offset
        check_depth(depth, start)
        self._offset += 1
        closer = "}" if is_mapping else "]"
        keys = []
        children = []
        while not self._accept_character(closer):
            if is_mapping:
                keys.append(self._parse_string().text)
                if not self._accept_character(":"):
                    raise self._make_error("`:`")
            children.append(self._parse_value(depth + 1))
            if not self._accept_character(",") and self._peek_character() != closer:
                raise self._make_error(f"`,` or `{closer}`")
        return Node(
            node_type="mapping" if is_mapping else "list", start=start, end=self._offset, children=children, keys=keys
        )
