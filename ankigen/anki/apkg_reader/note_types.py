"""Derives what a package does not store about its note types: their keys, cloze fields and media files."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from ankigen.anki.asset_references import find_used_names
from ankigen.anki.card_template import CardTemplateError, find_back_cloze_fields, find_cloze_fields, parse_card_template
from ankigen.anki.ids import derive_id
from ankigen.diagnostics import InputError, make_error
from ankigen.model import BUILT_IN_TYPE_KEYS, MediaFile, NoteType
from ankigen.system.files import get_suffix, make_portable_name

_NON_TYPE_DIRECTORIES = ("formulas", "pages", "project")  # in templates/
RESERVED_KEYS = (*BUILT_IN_TYPE_KEYS, "reversed", "typed", *_NON_TYPE_DIRECTORIES)
_MAX_KEY_LENGTH = 40
_MAX_SEARCHED_NAME_LENGTH = 200


def complete_note_types(
    note_types: Mapping[int, NoteType], media: Mapping[str, MediaFile], latex_type_ids: Collection[int], path: Path
) -> dict[int, NoteType]:
    """Return `note_types` with their derived attributes. The notes of `latex_type_ids` use Anki's LaTeX tags."""
    definitions_by_key: dict[str, NoteType] = {}
    completed_types = {}
    for type_id, stored_type in note_types.items():
        _validate_note_type(stored_type, path)
        type_media = _find_type_media(stored_type, media, uses_latex=type_id in latex_type_ids)
        note_type = _resolve_cloze_fields(stored_type)._replace(media=type_media, path=str(path))
        completed_types[type_id] = note_type._replace(key=_allocate_key(note_type, definitions_by_key))
    return completed_types


def get_generated_type_key(note_type: NoteType) -> str:
    """Return the key of `note_type` if its id proves that ankigen named it `key (root deck)`; otherwise ""."""
    name = note_type.name
    for match in re.finditer(r" \(", name[:_MAX_SEARCHED_NAME_LENGTH]):
        key = name[: match.start()]
        root_deck = name[match.end() :].rpartition(")")[0]
        if derive_id("note type", root_deck, key) == note_type.id and make_portable_name(key) == key:
            return "" if key.casefold() in _NON_TYPE_DIRECTORIES else key
    return ""


def _list_template_sides(note_type: NoteType) -> list[str]:
    return [side for card in note_type.cards for side in (card.front, card.back)]


def _validate_note_type(note_type: NoteType, path: Path) -> None:
    try:
        for side in _list_template_sides(note_type):
            parse_card_template(side)
        if not note_type.cards or not note_type.fields:
            raise CardTemplateError("it has no card or no field")
    except CardTemplateError as error:
        message = f"the note type `{note_type.name}` is invalid: {error}. Correct it in Anki, and export again"
        raise InputError(make_error(path, 0, "bad-package", message)) from None


def _resolve_cloze_fields(note_type: NoteType) -> NoteType:
    """Narrow the cloze fields of `note_type` to those that its template passes to the cloze filter."""
    if not note_type.cloze_fields:
        return note_type
    card = note_type.cards[0]
    front_fields = find_cloze_fields(note_type.fields, card.front)
    if not front_fields:
        return note_type
    back_fields = find_back_cloze_fields(note_type.fields, card)
    return note_type._replace(cloze_fields=front_fields + back_fields, back_cloze_fields=back_fields)


def _allocate_key(note_type: NoteType, definitions_by_key: dict[str, NoteType]) -> str:
    """Return a key for `note_type`, and add it to `definitions_by_key`. Types with equal definitions share a key."""
    base_key = get_generated_type_key(note_type) or _derive_key(note_type.name)
    definition = note_type._replace(name="", id=0, modified_time=0)
    key = base_key
    attempt = 1
    while definitions_by_key.setdefault(key.casefold(), definition) != definition:
        attempt += 1
        key = f"{base_key}-{attempt}"
    return key


def _derive_key(type_name: str) -> str:
    slug = re.sub(r"[\W_]+", "-", type_name.casefold())[:_MAX_KEY_LENGTH].strip("-")
    key = make_portable_name(slug or "type")
    return f"anki-{key}" if key in RESERVED_KEYS else key


def _find_type_media(note_type: NoteType, media: Mapping[str, MediaFile], uses_latex: bool) -> tuple[MediaFile, ...]:
    template_text = "\n".join([note_type.css, *_list_template_sides(note_type)])
    referenced_names = find_used_names(note_type, media)
    # A script or a style sheet can load any file with the prefix `_`, which Anki reserves for templates.
    has_style_sheet = any(get_suffix(name) == ".css" for name in referenced_names)
    can_load_files = has_style_sheet or "<script" in template_text.lower()

    def is_used(name: str) -> bool:
        if name in referenced_names:
            return True
        if name.startswith("_"):
            return can_load_files or name in template_text
        return uses_latex and name.startswith("latex-")

    return tuple(media[name] for name in sorted(media) if is_used(name))
