"""JSON, JSON Lines and YAML: a list of records, at any depth."""

import re

from ankigen.patterns import define_pattern
from ankigen.readers.base import DATA_SUFFIXES, ParseResult, Source

SUFFIXES: tuple[str, ...] = DATA_SUFFIXES
# In a file with another suffix: JSON at the start of the text, or of a code fence in a chat reply.
JSON_START = define_pattern(r'(?:\A\s*+|^```\w*+\n\s*+)(?P<start>)(?:\[\s*+)?\{\s*+"', re.MULTILINE)
_YAML_START = define_pattern(r"\A(?:\s*+(?:#.*+|---|```ya?ml|\w++:)\n)*+\s*+- \w++: .*+\n +\w++:")


def detect_format(source: Source) -> bool:
    find_json = JSON_START.search if "```" in source.text else JSON_START.match
    if source.suffix not in DATA_SUFFIXES and not (find_json(source.text) or _YAML_START.match(source.text)):
        return False
    return source.is_explicit or declares_cards(source)


def declares_cards(source: Source) -> bool:
    """Return whether the keys of `source` may name two sides. Other data in a directory is not even parsed."""
    from ankigen.readers.json.reader import has_side_keys

    return isinstance(source.settings.columns, dict) or bool(source.note_type) or has_side_keys(source.text)


def read_source(source: Source) -> ParseResult:
    from ankigen.readers.json.reader import read_records

    return read_records(source)
