"""Decides when an existing rendering is also that of converted text, because the renderer gets the same inputs."""

from collections.abc import Mapping

from ankigen.conversion.context import DocumentContext, SourceNote
from ankigen.conversion.fields import RAW_HTML_LANGUAGE
from ankigen.model import Field, Note, RenderedNote, get_flag_fields
from ankigen.project.record_annotations import list_field_media
from ankigen.render.comments import strip_field_comments
from ankigen.render.context import RenderOptions
from ankigen.render.markdown import find_markdown_formulas
from ankigen.render.note import summarize_source
from ankigen.syntax.html import restore_variables
from ankigen.syntax.spans import COMMENT_START, scan_spans


def reuse_source_rendering(
    note: Note, source: SourceNote, first_candidates: Mapping[str, str], context: DocumentContext
) -> RenderedNote | None:
    """Return the rendering of `source` as that of `note`, or None if an input of rendering differs.

    `first_candidates` has, for each plain field of `source`, the Markdown as which the renderer parsed it.
    """
    rendered = source.reusable_rendering
    if rendered is None or not _has_same_markdown(note, source, first_candidates):
        return None
    old_options, new_options = source.render_options, context.render_options
    if (
        old_options._replace(formula_cache=new_options.formula_cache) != new_options
        or context.note_types[note.type].speech != source.anki_note.type.speech
        or list_field_media(source.anki_note.fields)  # a media path has another meaning in the target
    ):
        return None
    plain_names = [name for name, field in source.note.fields.items() if field.markup == "plain"]
    if not plain_names:
        return rendered._replace(note=note)
    # The Markdown of a plain field was rendered without formula detection.
    if new_options.formulas and any(_has_undelimited_formula(note.fields[name], new_options) for name in plain_names):
        return None
    flag_names = get_flag_fields(note.type)
    names = [name for name in source.anki_note.type.fields if name in note.fields and name not in flag_names]
    summary = summarize_source({name: note.fields[name].text for name in names})
    return rendered._replace(note=note, question=summary.question, answer=summary.answer, extra=summary.extra)


def depends_on_formula_detection(rendered: RenderedNote, options: RenderOptions, is_reused: bool) -> bool:
    """Return whether `rendered`, first candidates rendered with formula detection, may differ without it.

    If `is_reused`, a text without comments is known to have no undelimited formula.
    """
    if rendered.cloze_numbers:  # the renderer searches other text: that without deletion syntax, and the hints
        return True
    if any(restore_variables(html) != html for html in rendered.fields):
        return True
    fields = [field for field in rendered.note.fields.values() if not is_reused or COMMENT_START in field.text]
    return any(_has_undelimited_formula(field, options) for field in fields)


def _has_same_markdown(note: Note, source: SourceNote, first_candidates: Mapping[str, str]) -> bool:
    """Return whether each field of `note` is the Markdown that the renderer parsed for that field of `source`."""
    if note.fields.keys() != source.note.fields.keys():
        return False
    for name, source_field in source.note.fields.items():
        markdown = source_field.text if source_field.markup == "markdown" else None
        if source_field.markup == "plain" and _is_rendered_only_as_markdown(source_field, source):
            markdown = first_candidates.get(name)
        if note.fields[name].markup != "markdown" or note.fields[name].text != markdown:
            return False
    return True


def _is_rendered_only_as_markdown(plain_field: Field, source: SourceNote) -> bool:
    """Return false if the renderer also reads `plain_field` itself: for deletions, an answer to type, or markers."""
    return not (
        source.anki_note.type.cloze_fields
        or "Typed" in source.note.fields
        or COMMENT_START in plain_field.text
        or RAW_HTML_LANGUAGE in plain_field.text
    )


def _has_undelimited_formula(field: Field, options: RenderOptions) -> bool:
    text = strip_field_comments(field.text)
    return bool(find_markdown_formulas(text, list(scan_spans(text)), options))
