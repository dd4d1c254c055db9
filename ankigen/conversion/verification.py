"""Parses and renders converted text as a build would, and compares the result with the original fields."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ankigen import limits
from ankigen.anki.escapes import insert_cloze_numbers
from ankigen.config.settings import Settings
from ankigen.conversion.context import DocumentContext, SourceNote
from ankigen.conversion.fields import convert_field_html
from ankigen.conversion.labels import format_labelled_field
from ankigen.conversion.options import format_type_option, requires_type_comment
from ankigen.conversion.reuse import reuse_source_rendering
from ankigen.diagnostics import RenderError
from ankigen.model import Note, RenderedNote
from ankigen.readers.base import Source
from ankigen.readers.qa.reader import read_qa
from ankigen.record import Record
from ankigen.render.context import insert_media_names
from ankigen.render.note import RenderedFields, compute_content_hash, render_note
from ankigen.syntax.cloze import parse_cloze
from ankigen.syntax.html import get_visible_text

_UNUSED_PATH = Path()  # for diagnostics, which are only counted


class RebuiltNote(Record, frozen=True):
    rendered_note: RenderedNote  # as a build of the converted text gives it
    html_by_field: dict[str, str]  # with cloze numbers and the original media names, for comparison
    is_reused: bool = False  # whether `rendered_note` has the fields that were rendered for the source


def rebuild_note(
    text: str, source: SourceNote, first_candidates: Mapping[str, str], context: DocumentContext
) -> RebuiltNote | None:
    """Return the note that `text` builds, or None unless it is one valid note with the type of `source`.

    `first_candidates` has the first candidate text of each field of `source`.
    """
    if len(text) > limits.CARD_CHARACTERS:
        return None
    type_option = format_type_option(source.note)
    if requires_type_comment(context.note_types[source.note.type]):
        text += f"\n<!-- type: {type_option} -->"
    note = _parse_single_note(text, type_option, context)
    if note is None or note.type != source.note.type:
        return None
    note_type = context.note_types[note.type]
    if reused_note := reuse_source_rendering(note, source, first_candidates, context):
        html_by_field = dict(zip(note_type.fields, source.anki_note.fields, strict=True))
        return RebuiltNote(rendered_note=reused_note, html_by_field=html_by_field, is_reused=True)
    tags = source.note.tags
    rendered = render_note(note._replace(tags=tags, origin=source.note.origin), note_type, context.render_options)
    if any(diagnostic.severity == "error" for diagnostic in rendered.diagnostics):
        return None

    built_fields = _resolve_media(rendered, context.media.get_built_name)
    comparable_fields = _resolve_media(rendered, context.media.get_original_name)
    if rendered.cloze_numbers:
        # Verbatim source text may have unnumbered deletions, which get their numbers from the lock.
        has_same_count = len(rendered.cloze_numbers) == len(source.cloze_numbers)
        cloze_numbers = list(source.cloze_numbers) if has_same_count else rendered.cloze_numbers
        comparable_fields = insert_cloze_numbers(comparable_fields, cloze_numbers)
    rendered_note = RenderedNote(
        note=note,
        file="",
        fields=built_fields,
        cloze_numbers=rendered.cloze_numbers,
        template_numbers=rendered.template_numbers,
        content_hash=compute_content_hash(built_fields, tags),
        question=rendered.question,
        answer=rendered.answer,
        extra=rendered.extra,
    )
    html_by_field = dict(zip(note_type.fields, comparable_fields, strict=True))
    return RebuiltNote(rendered_note=rendered_note, html_by_field=html_by_field)


def is_parsable_field(text: str, context: DocumentContext) -> bool:
    """Return whether `text` parses as the answer of an otherwise valid note."""
    if not text:
        return True
    note_text = "Q: q\n" + format_labelled_field("A", text, context.field_labels)
    return _parse_single_note(note_text, "", context) is not None


def is_equivalent_html(actual: str, expected: str, is_cloze: bool) -> bool:
    """Return whether the fields `actual` and `expected` look the same, and derive the same GUID."""
    markdown = convert_field_html(actual, is_cloze)
    if markdown is None or markdown != convert_field_html(expected, is_cloze):
        return False
    return _get_guid_input(actual, is_cloze) == _get_guid_input(expected, is_cloze)


def _get_guid_input(html: str, is_cloze: bool) -> str:
    if is_cloze:
        with suppress(RenderError):
            html = parse_cloze(html, "html").text
    return get_visible_text(html)


def _parse_single_note(text: str, type_option: str, context: DocumentContext) -> Note | None:
    source = Source(
        path=_UNUSED_PATH, text=f"{text}\n", settings=Settings(type=type_option), note_types=context.note_types
    )
    result = read_qa(source)
    return result.notes[0] if len(result.notes) == 1 and not result.diagnostics else None


def _resolve_media(rendered: RenderedFields, get_name: Callable[[str], str]) -> list[str]:
    """Return the fields of `rendered`, with `get_name(target)` for each media placeholder."""
    if not rendered.media:
        return rendered.fields
    names: Sequence[str] = [get_name(reference.target) for reference in rendered.media]
    return [insert_media_names(html, names) for html in rendered.fields]
