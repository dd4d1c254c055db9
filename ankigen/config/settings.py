"""The keys of front matter and of `ankigen.toml`."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from ankigen.anki.names import normalize_deck_name, normalize_tag, split_tags
from ankigen.diagnostics import Diagnostic, InputError, find_closest_match, format_suggestion, make_error, make_warning
from ankigen.patterns import define_pattern
from ankigen.syntax.comments import strip_line_comments
from ankigen.syntax.conflict_markers import find_conflict
from ankigen.system.files import read_text

CONFIG_FILE_NAME = "ankigen.toml"

# Converts a YAML or TOML value. Raises `ValueError` with a description of the expected type.
SettingParser = Callable[[Any], Any]

# Control characters, surrogates and placeholders, which an escape sequence in YAML or TOML can produce.
_INVALID_CHARACTER = define_pattern("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufdd0-\ufdef]")
_BOOLEAN_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CUMULATIVE_KEYS = ("tags", "ignore")


class Settings(NamedTuple):
    deck: str = ""
    tags: tuple[str, ...] = ()
    type: str = ""
    lang: str = ""
    description: str = ""
    format: str = ""
    formulas: bool = True
    columns: tuple[str, ...] | Mapping[str, str] = ()  # the role of each column, by index or by header
    ignore: tuple[str, ...] = ()
    separator: str = ""  # between a term and its definition, or between cells

    def merge_values(self, values: Mapping[str, Any]) -> "Settings":
        """Return these settings overridden by `values`. `tags` and `ignore` are concatenated instead."""
        concatenated: dict[str, Any] = {
            key: getattr(self, key) + values[key] for key in _CUMULATIVE_KEYS if key in values
        }
        return self._replace(**{**values, **concatenated})


class ProjectConfig(NamedTuple):
    settings: Settings = Settings()
    files: Mapping[str, Mapping[str, Any]] = {}  # the values of each `[files."…"]` section, by pattern
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()  # source files outside the project, relative to its root
    media: tuple[str, ...] = ()  # the directories that are searched for a bare file name, relative to the root
    macros: Mapping[str, str] = {}

    def get_file_settings(self, *paths: str) -> Settings:
        """Return the settings of the file that `paths` name. It does not inherit `deck` or `description`."""
        settings = self.settings._replace(deck="", description="")
        for pattern in self.get_matching_patterns(*paths):
            settings = settings.merge_values(self.files[pattern])
        return settings

    def get_matching_patterns(self, *paths: str) -> list[str]:
        """Return the patterns of the `[files."…"]` sections that match any of `paths`."""
        return [pattern for pattern in self.files if any(matches_glob(path, pattern) for path in paths)]


def matches_glob(path: str, pattern: str) -> bool:
    """Return whether `pattern` matches `path` or one of its ancestors. A pattern without `/` matches at any depth."""
    path = path.casefold()
    pattern = pattern.casefold().removeprefix("./").strip("/")
    variants = {pattern, pattern.replace("**/", "")}
    if "/" not in pattern:
        variants.add(f"*/{pattern}")
    return any(fnmatchcase(path, variant) or fnmatchcase(path, f"{variant}/*") for variant in variants)


def _parse_text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("text")
    return _INVALID_CHARACTER.sub("", str(value)).strip()


def _parse_visible_text(value: Any) -> str:
    return strip_line_comments(_parse_text(value)).strip()


def _parse_text_list(value: Any) -> tuple[str, ...]:
    return tuple(map(_parse_text, value)) if isinstance(value, list) else (_parse_text(value),)


def _parse_word_list(value: Any) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(normalize_tag(word.removeprefix("#")) for word in map(_parse_visible_text, value))
    return tuple(split_tags(_parse_visible_text(value)))


def _parse_boolean(value: Any) -> bool:
    word = str(value).lower() if isinstance(value, str | bool) else ""
    if word not in _BOOLEAN_WORDS:
        raise ValueError("true or false")
    return _BOOLEAN_WORDS[word]


def _parse_text_table(value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError("a table of names and texts")
    return {name: _parse_text(text) for name, text in value.items()}


def _parse_columns(value: Any) -> tuple[str, ...] | dict[str, str]:
    if isinstance(value, str):
        value = value.split(",")
    return _parse_text_table(value) if isinstance(value, dict) else _parse_text_list(value)


def parse_separator(value: Any) -> str:
    """Return the separator `value`, with its spaces. `tab` and `\\t` stand for a tab."""
    if not isinstance(value, str) or "\n" in value:
        raise ValueError("text on one line")
    return "\t" if value.lower() == "tab" else _INVALID_CHARACTER.sub("", value).replace("\\t", "\t")


SETTING_PARSERS: dict[str, SettingParser] = {
    "deck": lambda value: normalize_deck_name(_parse_visible_text(value)),
    "tags": _parse_word_list,
    "type": lambda value: ", ".join(_parse_text_list(value)),
    "lang": _parse_text,
    "description": _parse_visible_text,
    "format": lambda value: _parse_text(value).lower(),
    "formulas": _parse_boolean,
    "columns": _parse_columns,
    "ignore": _parse_word_list,
    "separator": parse_separator,
}
_PROJECT_SETTING_PARSERS = SETTING_PARSERS | {
    "exclude": _parse_text_list,
    "include": _parse_text_list,
    "media": _parse_text_list,
    "macros": _parse_text_table,
}


def find_key_line(key: str, text: str) -> int:
    """Return the number of the first line of the YAML or TOML `text` that starts with `key`, or 1."""
    match = re.search(rf"(?im)^[ \t\[\"']*{re.escape(key)}\b", text)  # also a quoted key or a table header
    return text.count("\n", 0, match.start()) + 1 if match else 1


def validate_settings(
    raw_values: Mapping[str, Any],
    parsers: Mapping[str, SettingParser],
    path: object,
    text: str,
    allow_foreign_keys: bool = False,
) -> tuple[dict[str, Any], list[Diagnostic]]:
    """Return the parsed `raw_values` whose keys are in `parsers`, and diagnostics. `text` is the content of `path`.

    `allow_foreign_keys` is for front matter, which other tools use too: only a probable misspelling is reported.
    """
    values = {}
    diagnostics = []
    for raw_key, raw_value in raw_values.items():
        key = raw_key.lower()
        if key not in parsers:
            if not allow_foreign_keys or find_closest_match(key, parsers):
                message = f"`{raw_key}` is not a setting, so it has no effect{format_suggestion(key, parsers)}"
                diagnostics.append(make_warning(path, find_key_line(raw_key, text), "unknown-option", message))
            continue
        try:
            values[key] = parsers[key](raw_value)
        except ValueError as error:
            if allow_foreign_keys and key == "format":  # Quarto has its own `format`
                continue
            line = find_key_line(key, text)
            if allow_foreign_keys and key == "type":  # such as Obsidian's `type: [[Lecture]]`
                message = "`type` is not the name of a note type, so it has no effect"
                diagnostics.append(make_warning(path, line, "unknown-type", message))
            else:
                diagnostics.append(make_error(path, line, "bad-setting", f"`{key}` must be {error}"))
    return values, diagnostics


def parse_toml(text: str, path: object) -> dict[str, Any]:
    """Return the tables of `text`, the content of `path`. Raises `InputError`."""
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line_match = re.search(r"at line (\d+)", str(error))
        message = f"this is not valid TOML: {error}. Put text in quotes, and TeX in 'single quotes'"
        raise InputError(make_error(path, int(line_match[1]) if line_match else 1, "bad-setting", message)) from None


def read_config(path: Path) -> tuple[ProjectConfig, list[Diagnostic]]:
    """Return the configuration in the `ankigen.toml` at `path`, or the defaults if it does not exist."""
    if not path.is_file():
        return ProjectConfig(), []
    text = read_text(path)
    if conflict := find_conflict(text, path):
        raise InputError(conflict)
    raw_values = parse_toml(text, path)
    sections = raw_values.pop("files", {})
    if not isinstance(sections, dict) or not all(isinstance(section, dict) for section in sections.values()):
        message = '`files` must have one table per pattern, like [files."*.csv"]'
        raise InputError(make_error(path, find_key_line("files", text), "bad-setting", message))
    values, diagnostics = validate_settings(raw_values, _PROJECT_SETTING_PARSERS, path, text)
    values_by_pattern = {}
    for pattern, section in sections.items():
        values_by_pattern[pattern], section_diagnostics = validate_settings(section, SETTING_PARSERS, path, text)
        diagnostics += section_diagnostics
    project_values = {key: values.pop(key) for key in list(values) if key not in SETTING_PARSERS}
    config = ProjectConfig(settings=Settings(**values), files=values_by_pattern, **project_values)
    return config, diagnostics
