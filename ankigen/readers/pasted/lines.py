"""The lines of pasted text, and the parts into which a line is split."""

from collections.abc import Sequence
from enum import Enum, auto

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.prefix import Prefix, parse_prefix
from ankigen.record import Record

_BOLD_TEXT = define_pattern(
    r"(?P<marker>\*{2,3}|__)(?P<text>(?:(?!\*\*|__(?!_)\w).)+?)(?P=marker)(?P<punctuation>[:?]?)"
)
_BOLD_MARKER = define_pattern(r"\*{1,3}|__|</?b>|</?strong>")
_QUESTION_END = define_pattern(r"[?？؟][\s*_)\"”]{0,4}$")
_QUESTION_END_LENGTH = 6
_INSTRUCTION = define_pattern(
    r"[\W\d]{0,12}(?:Define|Describe|Explain|Name|List|State|Give|Compare|Identify|Outline|Distinguish) .{3,200}"
)


class LineType(Enum):
    BLANK = auto()
    TEXT = auto()
    LITERAL = auto()  # code or display math
    HEADING = auto()
    RULE = auto()  # also the fence around a reply
    END = auto()  # of a collapsible block


_CONTENT_TYPES = (LineType.TEXT, LineType.LITERAL, LineType.HEADING)
_BOUNDARY_TYPES = (LineType.HEADING, LineType.RULE, LineType.END)


class Line(Record, frozen=True):
    """A source line, or the part of one that starts at `column`."""

    line_type: LineType
    number: int
    column: int = 0
    text: str = ""
    level: int = 0  # of a heading
    prefix: Prefix = Prefix()
    is_inline: bool = False  # whether another part of the source line precedes this one

    @property
    def has_content(self) -> bool:
        return self.line_type in _CONTENT_TYPES

    @property
    def is_boundary(self) -> bool:
        return self.line_type in _BOUNDARY_TYPES


def make_text_line(line: Line, start: int, end: int | None = None) -> Line:
    """Return `line.text[start:end]` as a line with a prefix of its own."""
    text = line.text[start:end].rstrip()
    if not text:
        return Line(line_type=LineType.BLANK, number=line.number)
    return Line(
        line_type=LineType.TEXT,
        number=line.number,
        column=line.column + start,
        text=text,
        prefix=parse_prefix(text),
        is_inline=start > 0 or line.is_inline,
    )


def remove_prefix(line: Line, end: int) -> Line:
    """Return `line` without its first `end` characters, and without the end of an emphasis that starts in them."""
    text = line.text[end:]
    markers = _BOLD_MARKER.findall(line.text[:end].lstrip(" \t>").removeprefix("* "))
    if len(markers) % 2:
        text = text.replace(markers[-1].replace("<", "</"), "", 1)
    stripped_text = text.lstrip()
    return Line(
        line_type=LineType.TEXT if stripped_text else LineType.BLANK,
        number=line.number,
        column=line.column + end + len(text) - len(stripped_text),
        text=stripped_text.rstrip(),
        is_inline=True,
    )


def remove_marker(line: Line) -> Line:
    return remove_prefix(line, line.prefix.marker_end)


def remove_label(line: Line) -> Line:
    return remove_prefix(line, line.prefix.label_end)


def remove_bold(line: Line) -> Line:
    """Return `line` without a bold that spans all of it, and so marks its role rather than an emphasis."""
    bold = _BOLD_TEXT.fullmatch(line.text)
    if not bold:
        return line
    return line._replace(text=(bold["text"] + bold["punctuation"]).strip(), column=line.column + len(bold["marker"]))


def is_bold(line: Line) -> bool:
    """Return whether all of `line` after its list marker is bold."""
    if not line.text.rstrip(":?").endswith(("**", "__")) or line.line_type is not LineType.TEXT:
        return False
    return bool(_BOLD_TEXT.fullmatch(line.text.lstrip()) or _BOLD_TEXT.fullmatch(line.text, line.prefix.marker_end))


def is_question(text: str) -> bool:
    return _QUESTION_END.search(text[-_QUESTION_END_LENGTH:]) is not None


def is_instruction(text: str) -> bool:
    """Return whether `text` asks without a question mark, as `Name the three …` does."""
    return _INSTRUCTION.fullmatch(text) is not None


def trim_lines(lines: Sequence[Line]) -> Sequence[Line]:
    """Return `lines` from the first to the last one that has content."""
    start, end = 0, len(lines)
    while start < end and lines[start].line_type not in _CONTENT_TYPES:
        start += 1
    while start < end and lines[end - 1].line_type not in _CONTENT_TYPES:
        end -= 1
    return lines[start:end]


def find_last_number(lines: Sequence[Line]) -> int:
    """Return the number of the last of `lines` that has content, or 0 if none has."""
    for line in reversed(lines):
        if line.line_type in _CONTENT_TYPES:
            return line.number
    return 0


def find_content(lines: Sequence[Line], start: int, step: int = 1) -> int | None:
    """Return the index of the first line that is not blank, from `start` in the direction of `step`."""
    index = start
    while 0 <= index < len(lines):
        if lines[index].line_type is not LineType.BLANK:
            return index
        index += step
    return None
