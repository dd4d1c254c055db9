"""Parses YAML into nodes. Scalars stay text as typed, so `no` and `1.10` are not converted."""

from collections.abc import Iterator
from typing import Any

import yaml

from ankigen import limits
from ankigen.readers.json.tree import DataError, Node, check_depth

_NULL_TEXTS = ("null", "~")
_MERGE_KEY = "<<"


def parse_yaml(text: str, start: int, end: int) -> list[Node]:
    """Return the documents between the offsets `start` and `end` of `text`. Raise `DataError` if one is invalid."""
    events = yaml.parse(text[start:end], Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    composer = _Composer(events, start)
    try:
        return [composer.compose_node(event, depth=1) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it has a character that YAML does not allow"
        message = f"this is not valid YAML: {cause}; put text with special characters in quotes"
        raise DataError(min(start + mark.index, end - 1) if mark else start, message) from None


class _Composer:
    """Builds nodes from events, so that the limits apply before any deep or repeated structure exists."""

    def __init__(self, events: Iterator[Any], base_offset: int) -> None:
        self._events = events
        self._base_offset = base_offset
        self._anchors: dict[str, Node] = {}
        self._aliased_size = 0

    def compose_node(self, event: Any, depth: int) -> Node:
        start = self._base_offset + event.start_mark.index
        end = self._get_end_offset(event)
        check_depth(depth, start)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise DataError(start, f"this is not valid YAML: no anchor `{event.anchor}` precedes; put it in quotes")
            return self._expand_alias(self._anchors[event.anchor], start, end, depth)
        if isinstance(event, yaml.ScalarEvent):
            text = "" if not event.style and event.value in _NULL_TEXTS else event.value
            node = Node(node_type="scalar", start=start, end=end, text=text)
        else:
            node = self._compose_collection(event, start, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _get_end_offset(self, event: Any) -> int:
        return self._base_offset + int(event.end_mark.index)

    def _compose_collection(self, start_event: Any, start: int, depth: int) -> Node:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self.compose_node(event, depth + 1))
        end = children[-1].end if children and not start_event.flow_style else self._get_end_offset(event)
        if isinstance(start_event, yaml.SequenceStartEvent):
            return Node(node_type="list", start=start, end=end, children=children)
        items = []
        merged_items: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if key.text == _MERGE_KEY and value.node_type == "mapping":
                merged_items |= dict(value.list_items())
            else:
                items.append((key.text, value))
        keys = {key for key, _ in items}
        items += [(key, value) for key, value in merged_items.items() if key not in keys]
        return Node(
            node_type="mapping",
            start=start,
            end=end,
            keys=[key for key, _ in items],
            children=[value for _, value in items],
        )

    def _expand_alias(self, node: Node, start: int, end: int, depth: int) -> Node:
        """Return a copy of `node` at the position of its alias."""
        check_depth(depth, start)
        self._aliased_size += 1 + len(node.text) // limits.YAML_VALUE_CHARACTERS
        if self._aliased_size > limits.YAML_ALIAS_VALUES:
            message = f"aliases expand to more than the limit of {limits.YAML_ALIAS_VALUES:,} values; write them out"
            raise DataError(start, message, code="limit")
        children = [self._expand_alias(child, start, end, depth + 1) for child in node.children]
        return node._replace(start=start, end=end, children=children)
