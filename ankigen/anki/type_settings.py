"""Anki's editor and browser settings of a field or card template, as a collection stores them."""

from collections.abc import Sequence
from typing import Any, TypeVar

from ankigen.model import CardSettings, FieldSettings

SettingsType = TypeVar("SettingsType", FieldSettings, CardSettings)
# The key of each setting in the JSON of Anki's schema 11.
FIELD_JSON_KEYS = {
    "font": "font",
    "font_size": "size",
    "description": "description",
    "sticky": "sticky",
    "plain_text": "plainText",
    "collapsed": "collapsed",
    "exclude_from_search": "excludeFromSearch",
    "prevent_deletion": "preventDeletion",
    "tag": "tag",
}
CARD_JSON_KEYS = {
    "browser_front": "bqfmt",
    "browser_back": "bafmt",
    "browser_font": "bfont",
    "browser_font_size": "bsize",
    "deck_id": "did",
}
# The integer settings, with the largest value that Anki's schema 11 can store.
MAXIMUM_VALUES = {"font_size": 2**16 - 1, "tag": 2**32 - 1, "browser_font_size": 2**8 - 1, "deck_id": 2**63 - 1}


def get_changed_values(settings: FieldSettings | CardSettings) -> dict[str, Any]:
    """Return the values of `settings` that differ from their defaults, by type.toml key."""
    return {key: value for key, value in settings._asdict().items() if value != settings._field_defaults[key]}


def check_setting_value(key: str, value: object, defaults: FieldSettings | CardSettings) -> str:
    """Return a description of the valid values of `key`, or "" if `value` is one."""
    if key in MAXIMUM_VALUES:
        is_valid = type(value) is int and 0 <= value <= MAXIMUM_VALUES[key]
        return "" if is_valid else f"an integer from 0 to {MAXIMUM_VALUES[key]}"
    if isinstance(getattr(defaults, key), bool):
        return "" if isinstance(value, bool) else "true or false"
    return "" if isinstance(value, str) else "a string"


def read_json_settings(
    names: Sequence[str], records: Sequence[dict[str, Any]], defaults: SettingsType, json_keys: dict[str, str]
) -> tuple[tuple[str, SettingsType], ...]:
    """Return the non-default settings of schema 11 `records`. As in Anki, an invalid value gives the default."""
    named_settings = []
    for name, record in zip(names, records, strict=True):
        values: dict[str, Any] = {}
        for key, json_key in json_keys.items():
            value = record.get(json_key)
            if isinstance(value, str):
                value = value.encode(errors="replace").decode()  # JSON allows lone surrogates
            elif isinstance(value, int) and isinstance(getattr(defaults, key), bool):
                value = bool(value)
            if not check_setting_value(key, value, defaults):
                values[key] = value
        settings = defaults._replace(**values)
        if settings != defaults:
            named_settings.append((name, settings))
    return tuple(named_settings)


def write_json_settings(
    records: Sequence[dict[str, Any]],
    named_settings: Sequence[tuple[str, FieldSettings | CardSettings]],
    json_keys: dict[str, str],
) -> None:
    """Add the settings in `named_settings` to the schema 11 `records` of the same names."""
    records_by_name = {record["name"]: record for record in records}
    for name, settings in named_settings:
        for key, value in get_changed_values(settings).items():
            records_by_name[name][json_keys[key]] = value
