"""Converts one Anki note, or one of its fields, to text for an existing `qa` file.

`note.type` must be a note type of `context`. The text is verified to build a field that looks the same, or with
`exact`, one with the same HTML wherever any text gives that.
"""

from ankigen.config.settings import Settings
from ankigen.conversion.context import DocumentContext, SourceNote
from ankigen.conversion.labels import format_labelled_field
from ankigen.conversion.notes import convert_note
from ankigen.conversion.options import format_option_comments
from ankigen.model import AnkiNote, Field, Note


def convert_anki_field(note: AnkiNote, field_name: str, context: DocumentContext, *, exact: bool = False) -> str | None:
    """Return the Markdown that follows the label of `field_name`, or None if no text builds `note`.

    The result starts with a line break if it must start below the label. The other fields are needed because the
    note type can derive one field from another. Raise `KeyError` for a flag field, which has no text.
    """
    converted_note = convert_note(_make_source_note(note, exact), context)
    if converted_note.rendered_note is None:
        return None
    labelled_text = format_labelled_field("A", converted_note.field_texts[field_name], context.field_labels)
    return labelled_text.removeprefix("A:").removeprefix(" ")


def convert_anki_note(
    note: AnkiNote, file_settings: Settings, context: DocumentContext, *, exact: bool = False
) -> str | None:
    """Return `note` as a `qa` block, or None if no text builds it.

    The block has the labelled fields, and comments for the type, deck and tags that `file_settings` does not imply.
    """
    source = _make_source_note(note, exact)
    converted_note = convert_note(source, context)
    if converted_note.rendered_note is None:
        return None
    tags = [tag for tag in note.tags if tag not in file_settings.tags]
    return "\n".join([converted_note.text, *format_option_comments(source, tags, file_settings, context)])


def _make_source_note(anki_note: AnkiNote, exact: bool) -> SourceNote:
    fields = {
        name: Field(text=html, line=0, markup="html")
        for name, html in zip(anki_note.type.fields, anki_note.fields, strict=True)
        if html
    }
    note = Note(type=anki_note.type.key, fields=fields, path="", line=0, deck=anki_note.deck, tags=anki_note.tags)
    return SourceNote(note=note, anki_note=anki_note, requires_exact_html=exact)
