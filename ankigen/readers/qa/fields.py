"""Builds the fields of a `qa` note, with source ranges that are exact to the column.

The range of a field runs from the first to the last character of its text, so it excludes the label and the comments
before and after the text. The source in that range equals `Field.text`, except for what reading removes from inside
it: comments between lines, the indentation that all lines share, and the closing marker of a bold first line.
"""

from collections.abc import Sequence
from textwrap import dedent

from ankigen.diagnostics import Diagnostic, format_excerpt, make_error
from ankigen.model import Field, NoteType, SourceRange
from ankigen.readers.options import find_field_for_label
from ankigen.readers.qa.blocks import get_verbatim_line
from ankigen.readers.qa.model import NoteBlock
from ankigen.syntax.lines import ClassifiedLine


def build_fields(
    block: NoteBlock, note_type: NoteType, path: str, source_lines: Sequence[str]
) -> dict[str, Field] | Diagnostic:
    """Return the non-empty fields of `block` in the order of `note_type`, or an error for a misplaced label."""
    lines_by_name: dict[str, list[ClassifiedLine]] = {}
    current_lines: list[ClassifiedLine] = []
    for field_block in block.fields:
        label = field_block.label
        label_line = field_block.lines[0].number
        name = find_field_for_label(label, note_type)
        if name in lines_by_name:
            message = f"this card has `{label}:` twice; start a new card here, or write `{label}\\:` if it is text"
            return make_error(path, label_line, "repeated-label", message)
        if name:
            current_lines = lines_by_name[name] = field_block.lines
        elif lines_by_name and label not in ("A", "Extra"):  # another note type's label is text here
            current_lines += [get_verbatim_line(source_lines, label_line), *field_block.lines[1:]]
        else:
            message = f"a {note_type.key} card has no `{label}:`; {_format_label_remedy(note_type)}"
            return make_error(path, label_line, "stray-label", message)

    fields = {}
    for name in note_type.fields:
        if name in lines_by_name and (field := _build_field(lines_by_name[name], source_lines)):
            fields[name] = field
    return fields


def _format_label_remedy(note_type: NoteType) -> str:
    if note_type.key == "basic":
        return "`reversed` and `typed` are for cards with `Q:` and `A:`"
    if note_type.key == "cloze":
        return "use `Extra:`, or `Q:` for the first line"
    return "its labels are " + ", ".join(f"`{name}:`" for name in note_type.fields)


def check_basic_fields(fields: dict[str, Field], path: str, line: int, end_line: int) -> Diagnostic | None:
    """Return an error if `fields`, those of a basic note, lack the question or the answer."""
    if "Front" not in fields:
        return make_error(path, line, "no-question", "this question is empty; write it after `Q:`", end_line=end_line)
    if "Back" in fields:
        return None
    question = fields["Front"].text
    remedy = "start a cloze card with `C:`" if "{{" in question else "add an `A:` line with its text below it"
    message = f"the question {format_excerpt(question)} has no answer; {remedy}"
    return make_error(path, line, "no-answer", message, end_line=end_line)


def find_last_text_line(lines: Sequence[ClassifiedLine]) -> ClassifiedLine:
    """Return the last of `lines` that is not blank, or else the first."""
    for line in reversed(lines):
        if line.text.strip():
            return line
    return lines[0]


def _build_field(lines: list[ClassifiedLine], source_lines: Sequence[str]) -> Field | None:
    """Return the field whose label is on the first of `lines`, or None if it is empty."""
    label_line = lines[0]
    text = "\n".join([line.text for line in lines]).rstrip()
    if label_line.text:
        source_range = _compute_range(label_line.number, label_line.column, lines)
        return Field(text=text, line=label_line.number, source_range=source_range)
    body = text.lstrip("\n")
    if not body:
        return None

    # The line break after an empty label is kept: it distinguishes a list of one item from text that starts with a dash.
    body_index = len(text) - len(body)
    body_line = lines[body_index]
    if body_line.column:  # the text follows the end of a comment
        source_range = _compute_range(body_line.number, body_line.column, lines)
    else:
        previous_line = body_line.number - 1
        source_range = _compute_range(previous_line, len(source_lines[previous_line - 1]), lines)
    if body[0] in " \t" and not body.startswith(" #"):  # a heading inside a field keeps its one space
        body = dedent(body)
    return Field(text=f"\n{body}", line=label_line.number + body_index - 1, source_range=source_range)


def _compute_range(start_line: int, start_column: int, lines: Sequence[ClassifiedLine]) -> SourceRange:
    last_line = find_last_text_line(lines)
    return SourceRange(
        start_line=start_line,
        start_column=start_column,
        end_line=last_line.number,
        end_column=last_line.column + len(last_line.text.rstrip()),
    )
