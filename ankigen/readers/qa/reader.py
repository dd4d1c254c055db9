"""Builds notes from the note blocks of `qa` text."""

from ankigen.anki.names import normalize_tag
from ankigen.diagnostics import Diagnostic, make_error
from ankigen.model import Field, Note
from ankigen.patterns import define_pattern
from ankigen.readers.base import ParseResult, Source
from ankigen.readers.options import (
    apply_options,
    compute_note_range,
    find_field_for_label,
    make_flag_field,
    merge_type_options,
)
from ankigen.readers.qa.blocks import NoteBlockParser
from ankigen.readers.qa.chat_reply import remove_chat_text
from ankigen.readers.qa.fields import build_fields, check_basic_fields, find_last_text_line
from ankigen.readers.qa.model import NoteBlock
from ankigen.syntax.lines import TERM_LABELS, ClassifiedLine, strip_heading_markup
from ankigen.syntax.spans import COMMENT_START

# A `type` option on a line of a multi-line comment, or as a whole comment.
_TYPE_OPTION = define_pattern(r"(?im)^\s{0,8}type\s*:(.{1,200}?)(?:-->|$)|<!--\s*type\s*:([^<>]{1,200})-->")

_ResolvedType = tuple[str, tuple[str, ...]]  # the key of a note type, and the flag fields to enable


def read_qa(source: Source) -> ParseResult:
    try:
        file_type = source.note_types.resolve_note_type(source.settings.type)
    except LookupError as error:
        return ParseResult(diagnostics=[make_error(source.path, source.type_line, "unknown-type", str(error))])
    parser = NoteBlockParser(source.text, str(source.path), collect_custom_type_fields(source))
    parser.parse_lines()
    title_line = _find_title_line(parser, source)

    notes = []
    diagnostics = parser.diagnostics
    counter_lines = remove_chat_text(parser.notes, parser.source_lines)
    if "::" in source.text:
        from ankigen.readers.qa.foreign_cards import report_inline_cards

        diagnostics += report_inline_cards(parser.notes, str(source.path))
    headings: tuple[ClassifiedLine, ...] = ()
    tags: tuple[str, ...] = ()
    for block in parser.notes:
        if block.has_error:
            continue
        if block.headings is not headings:  # consecutive notes share their headings
            headings = block.headings
            tags = _build_heading_tags(headings[1:] if title_line else headings)
        result = _build_note(block, tags, file_type, source, parser.source_lines)
        if isinstance(result, Note):
            notes.append(result)
        else:
            diagnostics.append(result)
    title = strip_heading_markup(title_line.text) if title_line else ""
    return ParseResult(notes=notes, diagnostics=diagnostics, title=title, structure_lines=counter_lines)


def collect_custom_type_fields(source: Source) -> list[tuple[str, ...]]:
    """Return the field names of each note type that `source` selects, except `basic` and `cloze`."""
    option_values = {source.settings.type}
    if COMMENT_START in source.text:
        option_values.update("".join(groups).strip() for groups in _TYPE_OPTION.findall(source.text))
    type_keys = set()
    for value in option_values:
        try:
            type_key, _ = source.note_types.resolve_note_type(value)
        except LookupError:
            continue  # reported for the note that uses it
        type_keys.add(type_key)
    return [source.note_types[type_key].fields for type_key in sorted(type_keys - {"basic", "cloze"})]


def _find_title_line(parser: NoteBlockParser, source: Source) -> ClassifiedLine | None:
    """Return the only level 1 heading, if it is above all notes and no setting names the deck."""
    has_deck_name = source.settings.deck or "name" in source.front_matter or "title" in source.front_matter
    if has_deck_name or len(parser.level_one_headings) != 1:
        return None
    heading = parser.level_one_headings[0]
    return heading if not parser.notes or heading.number < parser.notes[0].line else None


def _build_heading_tags(headings: tuple[ClassifiedLine, ...]) -> tuple[str, ...]:
    tag = normalize_tag("::".join(strip_heading_markup(heading.text) for heading in headings))
    return (tag,) if tag else ()


def _build_note(
    block: NoteBlock, tags: tuple[str, ...], file_type: _ResolvedType, source: Source, source_lines: list[str]
) -> Note | Diagnostic:
    path = str(source.path)
    last_line = find_last_text_line(block.fields[-1].lines)
    source_range = compute_note_range(source_lines, block.line, last_line.number, block.options)
    first_label = block.fields[0].label
    if block.options and (type_option := merge_type_options(block.options)):
        try:
            type_key, flag_names = source.note_types.resolve_note_type(type_option.value)
        except LookupError as error:
            return make_error(path, type_option.line, "unknown-type", str(error))
    else:
        type_key, flag_names = _infer_note_type(first_label, file_type, source)
    if not type_key:
        message = f"`{first_label}:` starts a card with no type; add <!-- type: … --> to it"
        return make_error(path, block.line, "unknown-type", message, end_line=source_range.end_line)

    fields = build_fields(block, source.note_types[type_key], path, source_lines)
    if isinstance(fields, Diagnostic):
        return fields
    if type_key == "basic" and "Back" not in fields:
        fields = _expand_task_list(fields, block, path)
        if isinstance(fields, Diagnostic):
            return fields
    elif type_key == "vocab" and "Audio" in fields:
        fields["Audio"] = _link_media_names(fields["Audio"], source)
    if type_key == "basic" and first_label == "Q" and block.fields[0].lines[0].name in TERM_LABELS:
        flag_names = (*flag_names, "Reversed")
    if type_key == "basic" and (diagnostic := check_basic_fields(fields, path, block.line, source_range.end_line)):
        return diagnostic
    for name in flag_names:
        fields[name] = make_flag_field(block.line)
    note = Note(type=type_key, fields=fields, path=path, line=block.line, tags=tags, source_range=source_range)
    return apply_options(note, block.options) if block.options else note


def _expand_task_list(fields: dict[str, Field], block: NoteBlock, path: str) -> dict[str, Field] | Diagnostic:
    """Return `fields` with the question and the answer of a multiple-choice note, if `block` is one."""
    from ankigen.readers.qa.task_list import build_task_list_fields

    if "Front" not in fields or any(field_block.label == "A" for field_block in block.fields):
        return fields
    result = build_task_list_fields(fields["Front"], path)
    if isinstance(result, dict):
        return result | {name: field for name, field in fields.items() if name not in result}
    return result or fields


def _link_media_names(field: Field, source: Source) -> Field:
    """Return `field` with links in place of its text, if that consists of the names of media files."""
    from ankigen.readers.records.media import format_media_links

    links = format_media_links(field.text.strip(), is_media_column=True, source=source)
    return field._replace(text=links) if links else field


def _infer_note_type(first_label: str, file_type: _ResolvedType, source: Source) -> _ResolvedType:
    """Return the type of a note that has no `type` option. The key is empty if `first_label` fits no type."""
    type_key, _ = file_type
    note_type = source.note_types[type_key]
    if first_label == "C":
        return file_type if note_type.cloze_fields else ("cloze", ())
    if first_label == "Q":
        return file_type if note_type.fields[0].casefold() in ("front", "question") else ("basic", ())
    return file_type if find_field_for_label(first_label, note_type) else ("", ())
