"""Parses and validates the top-level keys of a note type's `type.toml`."""

from pathlib import Path
from typing import Any

from ankigen.config.settings import find_key_line, parse_toml
from ankigen.diagnostics import InputError, make_error
from ankigen.model import TypeOptions
from ankigen.patterns import define_pattern
from ankigen.system.files import read_text

_INVALID_FIELD_NAME = define_pattern(r'[:{}"]|^[#/^]')  # characters of Anki's template syntax
_TYPE_DESCRIPTIONS = {str: "text", tuple: "a list of fields", bool: "true or false"}
_SPEECH_FIELD_COUNT = 2


class TypeDefinition:
    """The `type.toml` at `path`. The constructor and each `parse_` method raise `InputError` for an invalid value."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path)
        self.values = parse_toml(self._text, path)
        self.field_names = self.parse_names("fields")
        self.card_names = self.parse_names("cards")
        for name in self.field_names:
            if _INVALID_FIELD_NAME.search(name):
                message = f'Anki does not allow the field name `{name}`: remove : {{ }} " and a leading # / ^'
                raise self.create_error("fields", message)

    def create_error(self, key: str, message: str, code: str = "bad-note-type") -> InputError:
        """Return an error at the line of `key`."""
        return InputError(make_error(self.path, find_key_line(key, self._text), code, message))

    def parse_names(self, key: str) -> tuple[str, ...]:
        names = self.values.get(key)
        if not _is_list_of_unique_names(names):
            raise self.create_error(key, f'`{key}` must be a list of different names, like {key} = ["One", "Two"]')
        return tuple(name.strip() for name in self.values[key])

    def parse_optional_names(self, key: str) -> tuple[str, ...]:
        return self.parse_names(key) if key in self.values else ()

    def parse_file_hashes(self) -> dict[str, str]:
        file_hashes = self.values.get("file_hashes", {})
        if not isinstance(file_hashes, dict) or not all(isinstance(value, str) for value in file_hashes.values()):
            message = "`file_hashes` must be a table of file names and hash strings, as `convert` writes it"
            raise self.create_error("file_hashes", message)
        return file_hashes

    def parse_front_cloze_fields(self, inferred_fields: tuple[str, ...]) -> tuple[str, ...]:
        """Return the fields that `cloze` lists or, without that key, `inferred_fields` of the front template."""
        if "cloze" not in self.values:
            return inferred_fields
        if not self.values["cloze"]:
            return ()
        listed_names = self.parse_names("cloze")
        return tuple(name for name in self.field_names if name in listed_names)

    def parse_back_cloze_fields(self, front_cloze_fields: tuple[str, ...]) -> tuple[str, ...]:
        # Not inferred from the back: that would change the question, and so the identity, of notes in a lock.
        names = self.parse_optional_names("back_cloze")
        for name in names:
            if not front_cloze_fields or name in front_cloze_fields or name not in self.field_names:
                message = "`back_cloze` must list fields of a cloze type whose deletions show only on the back"
                raise self.create_error("back_cloze", message)
        return names

    def parse_revision(self) -> int:
        revision = self.values.get("revision", 1)
        if not isinstance(revision, int):
            raise self.create_error("revision", f"`revision` must be an integer, got {revision!r}")
        return revision

    def parse_speech_fields(self) -> tuple[str, ...]:
        names = self.values.get("speech")
        if not names:
            return ()
        is_pair = isinstance(names, list) and len(names) == _SPEECH_FIELD_COUNT
        if not is_pair or any(name not in self.field_names for name in names):
            message = "`speech` must be two fields: the one that gets the speech, and the one that is spoken"
            raise self.create_error("speech", f"{message}; got {names!r}")
        return tuple(names)

    def parse_options(self) -> TypeOptions:
        defaults = TypeOptions._field_defaults
        return TypeOptions(**{key: self._parse_option(key, default) for key, default in defaults.items()})

    def _parse_option(self, key: str, default: object) -> Any:
        configured_value = self.values.get(key, default)
        value = tuple(configured_value) if isinstance(configured_value, list) else configured_value
        has_unknown_field = any(name not in self.field_names for name in _list_referenced_fields(key, value))
        if type(value) is not type(default) or has_unknown_field:
            expected = "one of the fields" if key == "sort_field" else _TYPE_DESCRIPTIONS[type(default)]
            raise self.create_error(key, f"`{key}` must be {expected}, got {configured_value!r}")
        return value


def _is_list_of_unique_names(value: object) -> bool:
    if not isinstance(value, list) or not value:
        return False
    if not all(isinstance(name, str) and name.strip() for name in value):
        return False
    return len({name.strip().casefold() for name in value}) == len(value)


def _list_referenced_fields(key: str, value: object) -> tuple[object, ...]:
    """Return the field names in `value`, the value of the option `key`."""
    if isinstance(value, tuple):
        return value
    if key == "sort_field" and value:
        return (value,)
    return ()
