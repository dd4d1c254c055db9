"""The cloze parser: for source text, for Anki's field syntax, and for text with cloze markers."""

from ankigen.syntax.cloze.field_syntax import ClozeNode, FieldNode, parse_field_tree
from ankigen.syntax.cloze.marked_text import MarkedDeletion, SplitText, find_marked_deletions, split_at_deletions
from ankigen.syntax.cloze.parser import ClozeText, Deletion, number_deletions, parse_cloze, select_cloze_fields
from ankigen.syntax.cloze.patterns import CLOZE_OPENER, RAW_FENCE, has_cloze_opener

__all__ = [
    "CLOZE_OPENER",
    "RAW_FENCE",
    "ClozeNode",
    "ClozeText",
    "Deletion",
    "FieldNode",
    "MarkedDeletion",
    "SplitText",
    "find_marked_deletions",
    "has_cloze_opener",
    "number_deletions",
    "parse_cloze",
    "parse_field_tree",
    "select_cloze_fields",
    "split_at_deletions",
]
