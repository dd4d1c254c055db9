"""Formats the option comments of a note, such as `<!-- tags: easy -->`."""

from collections.abc import Sequence

from ankigen.anki.names import quote_option_value
from ankigen.config.note_types import NoteTypeRegistry
from ankigen.config.settings import Settings
from ankigen.conversion.context import DocumentContext, SourceNote
from ankigen.model import Note, NoteType, get_flag_fields
from ankigen.project.record_annotations import list_media_names


def format_type_option(note: Note) -> str:
    """Return the value of `type` that selects the note type and the flag fields of `note`."""
    flags = [name.lower() for name in get_flag_fields(note.type) if name in note.fields]
    return ", ".join(flags) or note.type


def requires_type_comment(note_type: NoteType) -> bool:
    """Return whether the first field of `note_type` is named `Q` or `C`, a label that selects a built-in type."""
    return note_type.fields[0] in ("Q", "C")


def format_option_comments(
    source: SourceNote, tags: Sequence[str], file_settings: Settings, context: DocumentContext
) -> list[str]:
    """Return a comment for `tags`, and for each other option of `source` that `file_settings` does not imply."""
    note = source.note
    type_option = format_type_option(note)
    is_implied = _is_type_implied(type_option, file_settings, context.note_types)
    options = {
        "type": "" if is_implied and not requires_type_comment(context.note_types[note.type]) else type_option,
        "deck": "" if note.deck == file_settings.deck else quote_option_value(note.deck),
        "tags": " ".join(quote_option_value(tag, True) for tag in tags),
        "id": quote_option_value(note.id),
        "ignore": " ".join(_list_ignored_codes(source, context)),
    }
    return [f"<!-- {name}: {value} -->" for name, value in options.items() if value]


def _is_type_implied(type_option: str, file_settings: Settings, note_types: NoteTypeRegistry) -> bool:
    default_option = file_settings.type or "basic"
    if type_option == default_option:
        return True
    # A `C:` label selects `cloze`, unless the file's default type is a cloze type itself.
    default_key, _ = note_types.resolve_note_type(default_option)
    return type_option == "cloze" and not note_types[default_key].cloze_fields


def _list_ignored_codes(source: SourceNote, context: DocumentContext) -> list[str]:
    codes = list(source.note.ignore)
    missing_names = context.media.missing_names
    if missing_names and any(missing_names.intersection(list_media_names(html)) for html in source.anki_note.fields):
        codes.append("missing-media")
    return list(dict.fromkeys(codes))
