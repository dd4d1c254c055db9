"""Infers from the labels that repeat in a document which of them name the two sides and the other fields."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

from ankigen.readers.pasted.lines import Line
from ankigen.readers.pasted.prefix import Prefix
from ankigen.readers.pasted.vocabulary import BACK_TYPES, FRONT_TYPES, LabelType
from ankigen.record import Record

_MIN_UNKNOWN_PAIR_COUNT = 2
_MIN_SIDE_RATIO = 0.8  # of the count of the most frequent label
_MIN_KNOWN_SIDE_RATIO = 0.3
_MIN_FIELD_RATIO = 0.7  # of the number of cards
_MIN_FIELD_COUNT = 2
_MAX_UNIQUE_LABELS_PER_CARD = 6


class Schema(Record, frozen=True):
    front: str = ""  # empty if the questions have no label
    back: str = ""  # empty if the document has no cards
    fields: frozenset[str] = frozenset()  # the other labels that most cards have
    leading_fields: frozenset[str] = frozenset()  # those of `fields` that stand above the front
    is_known: bool = True  # whether the names themselves say that they are sides


def infer_schema(lines: Sequence[Line]) -> Schema:
    prefixes = [line.prefix for line in lines if line.prefix.label and line.prefix.label_type is not LabelType.CARD]
    counts = Counter(prefix.label for prefix in prefixes)
    if not counts:
        return Schema()
    types = {prefix.label: prefix.label_type for prefix in prefixes}
    top_count = max(counts.values())
    frequent_names = [name for name, count in counts.most_common() if count >= top_count * _MIN_KNOWN_SIDE_RATIO]
    front = next((name for name in frequent_names if types[name] in FRONT_TYPES), "")
    back_names = [name for name in frequent_names if types[name] in BACK_TYPES]
    back = back_names[0] if back_names else ""
    is_known = bool(back)
    if not (front and back):
        # In order of first occurrence.
        names = [
            name for name, count in counts.items() if count >= max(top_count * _MIN_SIDE_RATIO, _MIN_UNKNOWN_PAIR_COUNT)
        ]
        front, back = _complete_pair(front, back, names, types)
        is_known = is_known or bool(front and types[front] in FRONT_TYPES)
    if not back or _is_glossary(prefixes, counts, back):
        return Schema()
    if (
        front
        and not _has_alternating_labels([prefix.label for prefix in prefixes], front, back)
        and not (types[front] in FRONT_TYPES and back_names)
    ):
        return Schema(back=back) if back_names else Schema()
    min_count = max(counts[back] * _MIN_FIELD_RATIO, _MIN_FIELD_COUNT)
    fields = frozenset(name for name, count in counts.items() if min_count <= count <= counts[back] + 1) - {front, back}
    leading_fields = fields.intersection(takewhile(lambda name: name not in (front, back), counts))
    return Schema(front=front, back=back, fields=fields, leading_fields=leading_fields, is_known=is_known)


def _complete_pair(front: str, back: str, names: list[str], types: dict[str, LabelType]) -> tuple[str, str]:
    """Return `front` and `back`, with an empty one replaced by the first of `names` that can be that side."""
    unknown_names = [name for name in names if types[name] is LabelType.UNKNOWN]
    if back:
        preceding_names = names[: names.index(back)] if back in names else []
        return next((name for name in preceding_names if name in unknown_names), ""), back
    front = front or next(iter(unknown_names), "")
    candidates = [name for name in names if types[name] is LabelType.EXPLANATION or name in unknown_names]
    return front, next((name for name in candidates if name != front), "") if front else ""


def _is_glossary(prefixes: Sequence[Prefix], counts: Counter[str], back: str) -> bool:
    """Return whether `back` is only one of many terms that each occur once, as in `Antwort: answer`."""
    styles = {(prefix.bullet, prefix.indent) for prefix in prefixes if prefix.label == back}
    term_count = sum(counts[prefix.label] == 1 and (prefix.bullet, prefix.indent) in styles for prefix in prefixes)
    return term_count > counts[back] * _MAX_UNIQUE_LABELS_PER_CARD


def _has_alternating_labels(names: Sequence[str], front: str, back: str) -> bool:
    sides = [name for name in names if name in (front, back)]
    pair_count = sum(pair == (front, back) for pair in pairwise(sides))
    return 2 * pair_count >= len(sides) * _MIN_SIDE_RATIO
