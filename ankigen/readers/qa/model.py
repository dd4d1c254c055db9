"""The lines of one note of `qa` text, grouped by label."""

from msgspec import Struct, field

from ankigen.readers.options import Option
from ankigen.syntax.lines import ClassifiedLine


class FieldBlock(Struct):
    label: str  # a value of `LABELS`, or a field name as spelled in the source
    lines: list[ClassifiedLine]  # the first is the label's line


class NoteBlock(Struct):
    line: int
    headings: tuple[ClassifiedLine, ...]
    options: list[Option]
    field_names: frozenset[str]  # in lower case; the labels that continue this note
    fields: list[FieldBlock] = field(default_factory=list)
    has_error: bool = False  # whether the parser has reported an error in this note
    inner_heading_level: int = 0  # of the first heading that is part of an answer
