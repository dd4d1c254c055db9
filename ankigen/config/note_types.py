"""Loads note types from the subdirectories of `templates/`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from ankigen.anki.card_template import (
    SPECIAL_FIELDS,
    CardTemplateError,
    find_cloze_fields,
    iter_field_references,
    parse_card_template,
)
from ankigen.config.media import MediaFinder
from ankigen.config.template_assets import AssetPacker
from ankigen.config.templates import BUILT_IN_TEMPLATES, find_template_file, list_template_directories
from ankigen.config.type_definition import TypeDefinition
from ankigen.config.type_settings import parse_settings
from ankigen.diagnostics import InputError, format_suggestion, make_error
from ankigen.model import FLAG_FIELDS, CardSettings, CardTemplate, FieldSettings, NoteType
from ankigen.patterns import define_pattern
from ankigen.system.files import normalize_file_name

_CardSide = Literal["front", "back"]

_OPTION_WORD = define_pattern(r"[^\s,+\[\]]+")  # a word of `reversed, typed`, `reversed+typed` or `[reversed]`
# A path that is absolute, has a hidden or `..` component, or contains a backslash, a colon or NUL.
_UNSAFE_RELATIVE_PATH = define_pattern(r"^[./]|/\.|[\\:\0]")
_CLOZE_CONDITION = define_pattern(r"c\d+")  # the name in `{{#c1}}`


class NoteTypeRegistry:
    """The built-in note types and those in `project_templates`, by key. Each is loaded on first access."""

    def __init__(self, project_templates: Path | None, media_finder: MediaFinder) -> None:
        self.media_finder = media_finder
        self._project_templates = project_templates
        self._note_types: dict[str, NoteType] = {}
        self._directory_names = {
            normalize_file_name(path.parent.name): path.parent.name
            for directory in list_template_directories(project_templates)
            for path in sorted(directory.glob("*/type.toml"))
        }

    def __iter__(self) -> Iterator[str]:
        return iter(self._directory_names)

    def __getitem__(self, key: str) -> NoteType:
        if key not in self._note_types:
            self._note_types[key] = self._load_note_type(key)
        return self._note_types[key]

    def add(self, note_type: NoteType) -> None:
        """Register a `note_type` that was read from a package."""
        self._note_types[note_type.key] = note_type
        self._directory_names.setdefault(note_type.key, note_type.key)

    def resolve_note_type(self, option: str) -> tuple[str, tuple[str, ...]]:
        """Return the note type key and the flag fields that the `type:` value `option` selects. Raises `LookupError`."""
        for key in self._directory_names:
            if key.casefold() == option.casefold():
                return key, ()
        words = {word.capitalize() for word in _OPTION_WORD.findall(option)} - {"Basic"}
        if words <= set(FLAG_FIELDS):
            return "basic", tuple(name for name in FLAG_FIELDS if name in words)
        choices = ["reversed", "typed", *self._directory_names]
        remedy = format_suggestion(option, choices) or f"; use one of {', '.join(choices)}, or add it to templates/"
        raise LookupError(f"there is no note type `{option}`{remedy}")

    def _find_file(self, relative_path: str) -> Path | None:
        path = find_template_file(self._project_templates, relative_path)
        if path and not path.is_relative_to(BUILT_IN_TEMPLATES) and not self.media_finder.is_allowed_path(path):
            message = "this links to a file outside the project; copy the file into the project"
            raise InputError(make_error(path, 0, "bad-note-type", message))
        return path

    def _find_type_file(self, definition: TypeDefinition, name: str) -> Path | None:
        """Return the file `name` of the note type of `definition`: the project's, or else the built-in one."""
        return self._find_file(f"{definition.path.parent.name}/{name}")

    def _load_note_type(self, key: str) -> NoteType:
        path = self._find_file(f"{self._directory_names[key]}/type.toml")
        assert path
        definition = TypeDefinition(path)
        packer = self._create_packer(definition)
        cards = tuple(self._load_card_template(definition, name, packer) for name in definition.card_names)
        css = self._load_css(definition, packer)
        fixed_files = _pack_unreferenced_files(definition, packer)

        inferred_cloze_fields = find_cloze_fields(definition.field_names, cards[0].front)
        front_cloze_fields = definition.parse_front_cloze_fields(inferred_cloze_fields)
        back_cloze_fields = definition.parse_back_cloze_fields(front_cloze_fields)
        if front_cloze_fields and len(cards) > 1:
            message = f"`cards` must be a single card, since this is a cloze type; got {len(cards)} cards"
            raise definition.create_error("cards", message)
        return NoteType(
            key=key,
            fields=definition.field_names,
            cards=cards,
            css=css,
            cloze_fields=front_cloze_fields + back_cloze_fields,
            media=tuple(packer.media.values()),
            revision=definition.parse_revision(),
            speech=definition.parse_speech_fields(),
            path=str(path),
            options=definition.parse_options(),
            back_cloze_fields=back_cloze_fields,
            field_settings=parse_settings(definition, "field_settings", FieldSettings(), definition.field_names),
            card_settings=parse_settings(definition, "card_settings", CardSettings(), definition.card_names),
            fixed_files=tuple(fixed_files.items()),
        )

    def _create_packer(self, definition: TypeDefinition) -> AssetPacker:
        listed_files = {
            name: None if _UNSAFE_RELATIVE_PATH.search(name) else self._find_type_file(definition, name)
            for name in sorted(definition.parse_optional_names("files"))
        }
        return AssetPacker(self.media_finder, listed_files, definition.parse_file_hashes())

    def _load_card_template(self, definition: TypeDefinition, card_name: str, packer: AssetPacker) -> CardTemplate:
        return CardTemplate(
            name=card_name,
            front=self._load_card_side(definition, card_name, "front", packer),
            back=self._load_card_side(definition, card_name, "back", packer),
        )

    def _load_card_side(self, definition: TypeDefinition, card_name: str, side: _CardSide, packer: AssetPacker) -> str:
        file_name = f"{get_card_file_stem(card_name)}.{side}.html"
        path = self._find_type_file(definition, file_name) or self._find_type_file(definition, file_name.lower())
        if not path:
            message = f"the card `{card_name}` needs the file {file_name} in the same directory"
            raise definition.create_error("cards", message)
        template = packer.rewrite_file(path, "html")
        _validate_template(template, definition.field_names, path, side)
        return template

    def _load_css(self, definition: TypeDefinition, packer: AssetPacker) -> str:
        shared_path = self._find_file("card.css") if definition.values.get("shared_css", True) else None
        paths = [shared_path, self._find_type_file(definition, "style.css")]
        return "\n".join(packer.rewrite_file(path, "css") for path in paths if path)


def get_card_file_stem(card_name: str) -> str:
    """Return `card_name` with `_` for each character that some operating system forbids in a file name."""
    return re.sub(r'[\\/:*?"<>|]', "_", card_name)


def _pack_unreferenced_files(definition: TypeDefinition, packer: AssetPacker) -> dict[str, str]:
    try:
        return packer.pack_unreferenced_files()
    except OSError as error:
        message = f"cannot read `{error.filename}` of `files`: {error.strerror}"
        raise definition.create_error("files", message, code="bad-media") from None


def _validate_template(template: str, field_names: tuple[str, ...], path: Path, side: _CardSide) -> None:
    """Raise `InputError` if Anki would reject `template`, the content of `path`."""
    try:
        referenced_names = [reference.field for reference in iter_field_references(parse_card_template(template))]
    except CardTemplateError as error:
        raise InputError(make_error(path, 1, "bad-note-type", str(error))) from None
    for name in referenced_names:
        if name and not _is_known_field(name, field_names):
            message = f"`{name}` is not among the fields in type.toml{format_suggestion(name, field_names)}"
            raise InputError(make_error(path, _find_reference_line(name, template), "bad-note-type", message))
    if side == "front" and not referenced_names:
        message = "a front must show a field, like {{" + field_names[0] + "}}"
        raise InputError(make_error(path, 1, "bad-note-type", message))


def _is_known_field(name: str, field_names: tuple[str, ...]) -> bool:
    return name in field_names or name in SPECIAL_FIELDS or bool(_CLOZE_CONDITION.fullmatch(name))


def _find_reference_line(field_name: str, template: str) -> int:
    match = re.search(re.escape(field_name) + r"\s*(?:\}\}|%>)", template)  # `%>` is the alternative delimiter
    return template.count("\n", 0, match.start()) + 1 if match else 1
