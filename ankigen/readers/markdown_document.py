"""Parses Markdown without labels into lines that carry their heading tags and their options."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from textwrap import dedent

from ankigen.anki.names import normalize_tag
from ankigen.diagnostics import Diagnostic, make_error, make_warning
from ankigen.model import Field, Note, SourceRange
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source, share_parse
from ankigen.readers.closing_offer import is_closing_offer
from ankigen.readers.options import (
    Option,
    apply_options,
    compute_note_range,
    find_field_for_label,
    make_flag_field,
    merge_type_options,
    parse_option,
)
from ankigen.record import Record
from ankigen.syntax.comments import find_comments, strip_line_comments
from ankigen.syntax.lines import ClassifiedLine, LineType, classify_lines, format_unclosed_message, strip_heading_markup
from ankigen.syntax.spans import COMMENT_START

MAX_HEADING_LENGTH = 500  # in a tag
_MAX_OPTIONS_PER_LINE = 50
# A list item, a quote or indentation.
_BLOCK_START = define_pattern(r"[-*+>] |\d{1,9}[.)] |\s")
_CARD_COUNTER = define_pattern(r"(?i)\*\*(?:flash ?)?card #?\d+:?\*\*:?")


class DocumentLine(Record, frozen=True):
    line_type: LineType  # "text", "literal", "heading" or "rule"
    number: int
    text: str  # without comments and heading markers
    level: int = 0  # of a heading
    tags: tuple[str, ...] = ()  # from the enclosing headings, after `add_heading_tags`
    options: tuple[Option, ...] = ()
    end_column: int = 0  # the length of the source line


class MarkdownDocument(Record, frozen=True):
    lines: list[DocumentLine]
    title_line: DocumentLine | None
    diagnostics: Sequence[Diagnostic]
    source_lines: list[str]

    def get_title(self, get_heading_name: Callable[[str], str] = strip_heading_markup) -> str:
        return get_heading_name(self.title_line.text.strip()) if self.title_line else ""


@share_parse
def parse_markdown_document(source: Source, text: str) -> MarkdownDocument:
    """Parse `text`, which has the line numbers of `source.text`."""
    source_lines = source.text.split("\n")
    lines: list[DocumentLine] = []
    diagnostics = []
    last_text_index: int | None = None  # of the last line with text, which receives the options below it
    for line in classify_lines(text, labels=False):
        if line.line_type == "unclosed":
            diagnostics.append(make_warning(source.path, line.number, "unclosed", format_unclosed_message(line.text)))
            continue
        line_text, comments = _split_comments(line)
        if line.line_type != "comment":
            if line_text:
                last_text_index = len(lines)
            lines.append(
                DocumentLine(
                    line_type=line.line_type,
                    number=line.number,
                    text=line_text,
                    level=len(line.name),
                    end_column=len(source_lines[line.number - 1]),
                )
            )
        if comments and last_text_index is not None:
            lines[last_text_index] = _attach_options(lines[last_text_index], comments, line.number)
    return MarkdownDocument(
        lines=_remove_chat_text(lines),
        title_line=_find_title_line(lines),
        diagnostics=diagnostics,
        source_lines=source_lines,
    )


def add_heading_tags(
    document: MarkdownDocument, get_heading_name: Callable[[str], str] = strip_heading_markup
) -> MarkdownDocument:
    """Return a copy of `document` whose lines have `tags`. `get_heading_name` gives a heading's plain text."""
    names_by_level: dict[int, str] = {}
    tags: tuple[str, ...] = ()
    lines = []
    for line in document.lines:
        if line.level:
            names_by_level = {level: name for level, name in names_by_level.items() if level < line.level}
            tags = format_heading_tags(names_by_level.values())
        lines.append(line._replace(tags=tags) if tags else line)
        if line.level and line is not document.title_line:
            names_by_level[line.level] = get_heading_name(line.text[:MAX_HEADING_LENGTH])
            tags = format_heading_tags(names_by_level.values())
    return document._replace(lines=lines)


def format_heading_tags(heading_names: Iterable[str]) -> tuple[str, ...]:
    tag = normalize_tag("::".join(heading_names))
    return (tag,) if tag else ()


def _remove_chat_text(lines: list[DocumentLine]) -> list[DocumentLine]:
    """Return `lines` without repeated counters such as `**Card 1**`, and without a closing offer."""
    counter_lines = {line.number for line in lines if line.line_type == "text" and _CARD_COUNTER.fullmatch(line.text)}
    if len(counter_lines) > 1:
        lines = [line for line in lines if line.number not in counter_lines]
    for index, previous_index in pairwise(index for index in reversed(range(len(lines))) if lines[index].text):
        previous_line = lines[previous_index]
        if lines[index].line_type != "text" or lines[index].text.strip() in ("?", "??", "%"):
            break
        if index > previous_index + 1:  # the start of the last paragraph
            is_announced = previous_line.level or previous_line.text.endswith((":", "?", "%", "#card"))
            return lines[:index] if not is_announced and is_closing_offer(lines[index].text) else lines
    return lines


def _find_title_line(lines: Sequence[DocumentLine]) -> DocumentLine | None:
    """Return the first heading if it is the only one at level 1."""
    headings = [line for line in lines if line.level]
    level_one_count = sum(heading.level == 1 for heading in headings)
    return headings[0] if level_one_count == 1 and headings[0].level == 1 else None


def _split_comments(line: ClassifiedLine) -> tuple[str, list[str]]:
    """Return the text of `line` without comments, and the content of each comment."""
    if line.line_type == "comment":
        return "", [line.text]
    if line.line_type == "literal" or COMMENT_START not in line.text:
        return line.text, []
    return strip_line_comments(line.text).rstrip(), find_comments(line.text)


def _attach_options(line: DocumentLine, comments: Sequence[str], comment_line: int) -> DocumentLine:
    options = [option for comment in comments if (option := parse_option(comment, comment_line))]
    return line._replace(options=(*line.options, *options)[:_MAX_OPTIONS_PER_LINE])


def find_structure_lines(document: MarkdownDocument) -> set[int]:
    """Return the numbers of the lines that hold no card text: headings, rules and comments."""
    text_lines = {line.number for line in document.lines if line.line_type in ("text", "literal") and line.text.strip()}
    return set(range(1, len(document.source_lines) + 1)) - text_lines


def compute_line_range(first_line: DocumentLine, last_line: DocumentLine) -> SourceRange:
    """Return the range of the whole source lines from `first_line` to `last_line`."""
    return SourceRange(
        start_line=first_line.number, start_column=0, end_line=last_line.number, end_column=last_line.end_column
    )


def format_nested_heading(line: DocumentLine) -> str:
    """Return the heading `line` as a field spells it: indented, as in `qa` text."""
    return f" {'#' * line.level} {line.text}"


def dedent_lines(lines: Sequence[DocumentLine]) -> list[DocumentLine]:
    """Return `lines` without the indentation that all of them share."""
    texts = dedent("\n".join(line.text for line in lines)).split("\n")
    return [line._replace(text=text) for line, text in zip(lines, texts, strict=False)]


def _has_content(line: DocumentLine) -> bool:
    return bool(line.text.strip()) and line.line_type != "rule"


def join_field_lines(lines: Sequence[DocumentLine]) -> Field | None:
    """Return `lines` as one field, without leading and trailing empty lines and rules."""
    content_indexes = [index for index, line in enumerate(lines) if _has_content(line)]
    if not content_indexes:
        return None
    lines = lines[content_indexes[0] : content_indexes[-1] + 1]
    text = "\n".join(format_nested_heading(line) if line.level else line.text for line in lines)
    source_range = compute_line_range(lines[0], lines[-1])
    if _BLOCK_START.match(text):  # without a leading line break, a single line is never a list or a quote
        return Field(text=f"\n{text}", line=lines[0].number - 1, source_range=source_range)
    return Field(text=text, line=lines[0].number, source_range=source_range)


def complete_note(
    note: Note, lines: Sequence[DocumentLine], document: MarkdownDocument, source: Source
) -> Note | Diagnostic:
    """Return `note`, which was read from `lines`, with its source range, the file's `type` and its options."""
    options = [option for line in lines for option in line.options]
    end_line = max((line.number for line in lines if _has_content(line)), default=note.line)
    note = note._replace(source_range=compute_note_range(document.source_lines, note.line, end_line, options))
    if not (options or source.settings.type):
        return note
    type_option = merge_type_options(options) or Option(line=note.line, name="type", value=source.note_type)
    if type_option.value and note.type == "basic":
        result = _apply_type_option(note, type_option, source)
        if isinstance(result, Diagnostic):
            return result
        note = result
    return apply_options(note, options) if options else note


def _apply_type_option(note: Note, option: Option, source: Source) -> Note | Diagnostic:
    """Return the basic `note` converted to the note type that `option` names."""
    try:
        type_key, flag_names = source.note_types.resolve_note_type(option.value)
    except LookupError as error:
        return make_error(note.path, option.line, "unknown-type", str(error))
    fields = dict(note.fields)
    if type_key != "basic":
        note_type = source.note_types[type_key]
        if note_type.cloze_fields:
            field_names = [find_field_for_label("C", note_type), "Extra"]
        else:
            field_names = [find_field_for_label("Q", note_type), find_field_for_label("A", note_type)]
        if not set(field_names) <= set(note_type.fields):
            message = f"a {type_key} note has no fields for a question and an answer; choose another type"
            return make_error(note.path, note.line, "unknown-type", message, end_line=note.source_range.end_line)
        fields = dict(zip(field_names, note.fields.values(), strict=False))
    for name in flag_names:
        fields[name] = make_flag_field(note.line)
    return note._replace(type=type_key, fields=fields)
