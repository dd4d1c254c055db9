"""Anki's editor and browser settings for each field and card template, as tables of type.toml."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ankigen.anki.type_settings import SettingsType, check_setting_value, get_changed_values
from ankigen.config.type_definition import TypeDefinition
from ankigen.diagnostics import format_suggestion
from ankigen.model import CardSettings, FieldSettings, NoteType


def format_settings(note_type: NoteType) -> str:
    """Return the settings tables of `note_type` as TOML; empty if all have defaults. The type's hash includes it."""
    lines = [
        *_format_tables("field_settings", note_type.field_settings),
        *_format_tables("card_settings", note_type.card_settings),
    ]
    return "".join(f"{line}\n" for line in lines)


def _format_tables(section: str, named_settings: Sequence[tuple[str, FieldSettings | CardSettings]]) -> Iterator[str]:
    for name, settings in named_settings:
        yield ""
        yield f"[{section}.{_format_value(name.strip())}]"
        for key, value in get_changed_values(settings).items():
            yield f"{key} = {_format_value(value)}"


def _format_value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def parse_settings(
    definition: TypeDefinition, section: str, defaults: SettingsType, names: Sequence[str]
) -> tuple[tuple[str, SettingsType], ...]:
    """Return the non-default settings in the table `section` of `definition`, in the order of `names`."""
    tables = definition.values.get(section, {})
    if not isinstance(tables, dict) or not all(isinstance(values, dict) for values in tables.values()):
        message = f"`{section}` must have one table per name, like [{section}.{_format_value(names[0])}]"
        raise definition.create_error(section, message)
    for name, values in tables.items():
        if name not in names:
            message = f"{section}: `{name}` is not one of {', '.join(names)}; rename or remove its table"
            raise definition.create_error(section, message)
        if cause := _describe_invalid_setting(values, defaults):
            raise definition.create_error(section, f"{section}.{name}: {cause}")
    named_settings = [(name, defaults._replace(**tables.get(name, {}))) for name in names]
    return tuple((name, settings) for name, settings in named_settings if settings != defaults)


def _describe_invalid_setting(values: dict[str, Any], defaults: SettingsType) -> str | None:
    """Return a message about the first invalid key or value in `values`, if there is one."""
    for key, value in values.items():
        if key not in defaults._fields:
            suggestion = format_suggestion(key, defaults._fields) or f"; use one of {', '.join(defaults._fields)}"
            return f"unknown key `{key}`{suggestion}"
        if expected := check_setting_value(key, value, defaults):
            return f"key `{key}`: expected {expected}, got {value!r}"
    return None
