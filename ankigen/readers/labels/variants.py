"""Finds the cards whose two labels differ from those of the other cards, as `Term:` with `Explanation:` may."""

from collections.abc import Sequence
from itertools import pairwise

from ankigen.readers.labels.inference import Schema
from ankigen.readers.pasted.lines import Line
from ankigen.readers.pasted.questions import is_card_title
from ankigen.readers.pasted.vocabulary import BACK_TYPES, FRONT_TYPES, LabelType, classify_label

_TITLED_FRONT_TYPES = (*FRONT_TYPES, LabelType.UNKNOWN)
_TITLED_BACK_TYPES = (LabelType.EXPLANATION, LabelType.UNKNOWN)


def find_variant_cards(lines: Sequence[Line], schema: Schema) -> dict[int, int]:
    """Return the index of the back label of each such card, by the index of its front label."""
    if not schema.front:
        return {}
    usual_labels = {schema.front, schema.back, *schema.fields}
    indexes = [index for index, line in enumerate(lines) if line.has_content]
    back_indexes = {}
    for position, (front_index, back_index) in enumerate(pairwise(indexes)):
        front, back = lines[front_index].prefix, lines[back_index].prefix
        if not (front.label and back.label) or not usual_labels.isdisjoint((front.label, back.label)):
            continue
        if position > 0 and is_card_title(lines[indexes[position - 1]]):
            is_card = front.label_type in _TITLED_FRONT_TYPES and back.label_type in _TITLED_BACK_TYPES
        else:
            starts_paragraph = front_index == 0 or not lines[front_index - 1].has_content
            is_synonym = front.label_type in FRONT_TYPES and front.label_type is classify_label(schema.front)
            is_card = starts_paragraph and is_synonym and back.label_type is LabelType.EXPLANATION
        if is_card and _precedes_next_card(lines, back_index, schema):
            back_indexes[front_index] = back_index
    return back_indexes


def _precedes_next_card(lines: Sequence[Line], back_index: int, schema: Schema) -> bool:
    """Return whether the card that contains `back_index` has no further side."""
    for index in range(back_index + 1, len(lines)):
        line = lines[index]
        if is_card_title(line):
            return True
        if line.prefix.label == schema.back or line.prefix.label_type in BACK_TYPES:
            return False
        if line.prefix.label == schema.front or line.prefix.label_type in FRONT_TYPES:
            return not lines[index - 1].has_content
    return True
