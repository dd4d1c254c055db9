"""Reads the separators that a vault's plugin settings define in place of the default ones."""

import json
from collections.abc import Mapping
from pathlib import Path

from ankigen.record import Record
from ankigen.system.files import find_ancestor_containing

_CONFIG_DIRECTORY = ".obsidian"
_PLUGIN_IDS = ("obsidian-spaced-repetition", "flashcards-obsidian")
# The default separator that each key replaces.
_INLINE_DEFAULTS = {
    "singleLineCardSeparator": "::",
    "singleLineReversedCardSeparator": ":::",
    "inlineSeparator": "::",
    "inlineReverseSeparator": ":::",
    "inlineSeparatorReverse": ":::",
}
_LINE_DEFAULTS = {
    "multilineCardSeparator": "?",
    "multilineReversedCardSeparator": "??",
    "multilineCardEndMarker": "+++",
}


class CustomSeparators(Record, frozen=True):
    """Each mapping gives the default separator that a custom one stands for."""

    inline: Mapping[str, str] = {}  # between the sides of a one-line card
    lines: Mapping[str, str] = {}  # on a line of its own


def load_custom_separators(directory: Path) -> CustomSeparators:
    """Return the custom separators of the vault that contains `directory`."""
    vault = find_ancestor_containing(directory.resolve(), _CONFIG_DIRECTORY)
    if not vault:
        return CustomSeparators()
    settings: dict[str, object] = {}
    for plugin_id in _PLUGIN_IDS:
        settings |= _load_settings(vault / _CONFIG_DIRECTORY / "plugins" / plugin_id / "data.json")
    return CustomSeparators(
        inline=_select_separators(settings, _INLINE_DEFAULTS), lines=_select_separators(settings, _LINE_DEFAULTS)
    )


def _load_settings(path: Path) -> dict[str, object]:
    """Return the settings in `path`. Without a readable file, the defaults apply, as they do in the plugins."""
    try:
        data = json.loads(path.read_bytes()) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}
    settings = data.get("settings", data) if isinstance(data, dict) else {}
    return settings if isinstance(settings, dict) else {}


def _select_separators(settings: Mapping[str, object], defaults: Mapping[str, str]) -> dict[str, str]:
    separators = {}
    for key, default in defaults.items():
        value = settings.get(key)
        if isinstance(value, str) and value.strip() not in ("", default):
            separators[value] = default
    return separators
