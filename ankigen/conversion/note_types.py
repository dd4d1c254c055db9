"""Converts a note type to the files of a directory in `templates/`."""

import json
import tempfile
from collections.abc import Iterable, Mapping, Set
from pathlib import Path

from ankigen.anki.asset_references import find_used_names
from ankigen.anki.card_template import find_cloze_fields
from ankigen.anki.media import hash_content
from ankigen.config.media import MediaFinder
from ankigen.config.note_types import NoteTypeRegistry, get_card_file_stem
from ankigen.config.template_assets import LATEX_PREFIX, is_static_name
from ankigen.config.type_settings import format_settings
from ankigen.diagnostics import InputError, make_error
from ankigen.model import MediaFile, NoteType
from ankigen.record import Record
from ankigen.system.files import make_portable_name
from ankigen.system.staged_files import encode_file_name, write_content

_TYPE_FILE_NAME = "type.toml"
_TEMPORARY_TYPE_KEY = "converted"


class ConvertedNoteType(Record, frozen=True):
    files: dict[str, bytes | MediaFile]  # by file name
    note_type: NoteType  # as a build loads it from `files`


def is_equivalent_type(first: NoteType, second: NoteType) -> bool:
    """Return whether learners get the same fields, templates, CSS and settings from both note types."""
    return (
        first.fields == second.fields
        and first.cards == second.cards
        and first.css == second.css
        and first.options == second.options
        and format_settings(first) == format_settings(second)
    )


def convert_note_type(note_type: NoteType) -> ConvertedNoteType:
    """Return the files for `note_type`. Raise `InputError` if a build could not load them."""
    texts = {"style.css": note_type.css}
    for card in note_type.cards:
        stem = get_card_file_stem(card.name)
        texts[f"{stem}.front.html"] = card.front
        texts[f"{stem}.back.html"] = card.back
    referenced_names = find_used_names(note_type, {media_file.name: media_file for media_file in note_type.media})
    assets = _select_assets(note_type, referenced_names, reserved_names=[_TYPE_FILE_NAME, *texts])
    texts[_TYPE_FILE_NAME] = (
        _format_type_keys(note_type, referenced_names) + format_settings(note_type) + _format_file_hashes(assets)
    )
    files: dict[str, bytes | MediaFile] = {name: text.encode() for name, text in texts.items()}
    files.update(assets)
    return ConvertedNoteType(files=files, note_type=_load_converted_type(note_type, files))


def format_toml_keys(values: Mapping[str, object]) -> str:
    """Return a TOML line for each item of `values` that is not None."""
    return "".join(f"{key} = {_format_toml_value(value)}\n" for key, value in values.items() if value is not None)


def _format_toml_value(value: object) -> str:
    """Return `value` as JSON, which is valid TOML apart from the DEL character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "")


def _select_assets(
    note_type: NoteType, referenced_names: Set[str], reserved_names: Iterable[str]
) -> dict[str, MediaFile]:
    """Return the media files of `note_type` that its directory can hold, by name."""
    folded_reserved_names = {name.casefold() for name in reserved_names}
    assets = {}
    for media_file in note_type.media:
        name = media_file.name
        # Templates refer to a file by name, so it cannot be renamed to a valid one.
        has_valid_name = make_portable_name(name) == name and name.casefold() not in folded_reserved_names
        # Anki would not import any other file, and a build refuses it.
        is_importable = name in referenced_names or is_static_name(name)
        if has_valid_name and is_importable:
            assets[name] = media_file
    return assets


def _format_type_keys(note_type: NoteType, referenced_names: Set[str]) -> str:
    """Return the top-level keys of type.toml, without those that have their default value."""
    question_cloze_fields = tuple(name for name in note_type.cloze_fields if name not in note_type.back_cloze_fields)
    inferred_cloze_fields = find_cloze_fields(note_type.fields, note_type.cards[0].front)
    file_names = {*referenced_names, *(media_file.name for media_file in note_type.media)}
    return format_toml_keys(
        {
            "fields": note_type.fields,
            "cards": [card.name for card in note_type.cards],
            "shared_css": False,
            "files": sorted(file_names) or None,
            "cloze": question_cloze_fields if question_cloze_fields != inferred_cloze_fields else None,
            "back_cloze": note_type.back_cloze_fields or None,
            "speech": note_type.speech or None,
            "revision": note_type.revision if note_type.revision > 1 else None,
            **{key: value or None for key, value in note_type.options._asdict().items()},
        }
    )


def _format_file_hashes(assets: Mapping[str, MediaFile]) -> str:
    """Return the table that lets each file of `assets` keep its name until it is edited."""
    names = [name for name in sorted(assets) if is_static_name(name) and not name.startswith(LATEX_PREFIX)]
    if not names:
        return ""
    return "\n[file_hashes]\n" + format_toml_keys(
        {_format_toml_value(name): hash_content(assets[name]) for name in names}
    )


def _load_converted_type(note_type: NoteType, files: Mapping[str, bytes | MediaFile]) -> NoteType:
    """Return the note type that a build loads from `files`, under the key of `note_type`."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        templates_directory = Path(temporary_directory)
        try:
            _write_directory(templates_directory / _TEMPORARY_TYPE_KEY, files)
            registry = NoteTypeRegistry(templates_directory, MediaFinder(templates_directory, [templates_directory]))
            return registry[_TEMPORARY_TYPE_KEY]._replace(key=note_type.key, media=())
        except InputError as error:
            cause = error.problems[0].message
        except (OSError, ValueError):
            cause = "the name of a card template is not a valid file name"
    type_name = note_type.name or note_type.key
    message = f"the note type `{type_name}` cannot be written: {cause}. Correct it in Anki, and export again"
    raise InputError(make_error(note_type.path, 0, "unconvertible", message))


def _write_directory(directory: Path, files: Mapping[str, bytes | MediaFile]) -> None:
    directory.mkdir()
    for name, content in files.items():
        with (directory / encode_file_name(name)).open("wb") as file:
            write_content(file, content)
