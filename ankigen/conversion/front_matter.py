"""Formats the YAML front matter of a converted file."""

import re
from collections.abc import Mapping

from ankigen.patterns import define_pattern

SettingValue = str | tuple[str, ...]

_PLAIN_SCALAR = define_pattern(
    r"""
    (?![-:])               # does not start with a YAML indicator
    (?: [\w.()/+-]
      | :(?=\S)            # a colon that does not end a key
      | (?<=\S)[ ](?=\S)   # a single inner space
    )+
    """,
    re.VERBOSE,
)


def format_front_matter(settings: Mapping[str, SettingValue]) -> str:
    """Return the front matter for the non-empty values of `settings`, including its delimiters."""
    lines = [f"{name}: {_format_value(value)}\n" for name, value in settings.items() if value]
    return f"---\n{''.join(lines)}---\n"


def _format_value(value: SettingValue) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_format_value, value))}]"
    if _PLAIN_SCALAR.fullmatch(value):
        return value
    import yaml

    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=float("inf")).strip()
