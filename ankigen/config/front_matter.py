"""The YAML or TOML block at the start of a source file."""

import re
from collections.abc import Mapping
from typing import Any

from ankigen.config.settings import SETTING_PARSERS, parse_toml, validate_settings
from ankigen.diagnostics import Diagnostic, InputError, make_error
from ankigen.patterns import define_pattern
from ankigen.record import Record

# At most 2,000 lines between `---` or `+++` and the same delimiter, or YAML's `...`.
_FRONT_MATTER = define_pattern(
    r"\n*(?P<delimiter>---|\+\+\+)(?P<content>\n(?:.*\n){0,2000}?)(?:(?P=delimiter)|\.\.\.)(?=\n|\Z)"
)
# The first line that is not empty or a comment. `separator` matches if the line starts with a key.
_FIRST_CONTENT_LINE = define_pattern(r"(?m)^[ \t]*(?!#)(?:[\"']?[\w. -]{1,80}[\"']?[ \t]*(?P<separator>[:=])|\S)")
_CARD_LABEL = define_pattern(r"(?im)^\W{0,4}(?:q|a|c|question|answer)\**:")
# Authors write `deck: Lecture 3: Priors` and `tags: #exam`, which YAML would reject or truncate.
_UNQUOTED_SETTING = define_pattern(r"(?im)^(?P<name>deck|title|description|tags):[ \t]*(?![ \t\"'|>\[])(?P<value>.+)$")
_TRAILING_COMMENT = define_pattern(r"\s# .*")
_C_LOADER_LENGTH_LIMIT = 2000  # a longer block can nest deeply enough to crash the C loader


class FrontMatter(Record, frozen=True):
    body: str  # the file's text, with the front matter replaced by empty lines
    values: Mapping[str, Any] = {}  # the validated settings
    raw: Mapping[str, Any] = {}  # every key, including those of other tools
    diagnostics: tuple[Diagnostic, ...] = ()


def split_front_matter(text: str, path: object) -> FrontMatter:
    """Split `text`, the content of `path`, into settings and body. Raises `InputError` on invalid YAML or TOML."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return FrontMatter(body=text)
    separator = _detect_key_separator(match["content"])
    if not separator:
        return FrontMatter(body=text)
    block = "\n" * match.start("delimiter") + match["content"]  # padded, so that line numbers are the file's
    raw_values = parse_toml(block, path) if separator == "=" else _parse_yaml(block, path)
    if not isinstance(raw_values, dict):
        return FrontMatter(body=text)
    values, diagnostics = validate_settings(raw_values, SETTING_PARSERS, path, block, allow_foreign_keys=True)
    body = "\n" * match[0].count("\n") + text[match.end() :]
    return FrontMatter(body=body, values=values, raw=raw_values, diagnostics=tuple(diagnostics))


def _detect_key_separator(content: str) -> str | None:
    """Return `:` for YAML, `=` for TOML, or None if `content` is not front matter: `---` also separates cards."""
    first_line = _FIRST_CONTENT_LINE.search(content)
    if not first_line or _CARD_LABEL.search(content):
        return None
    return first_line["separator"]


def _parse_yaml(block: str, path: object) -> Any:
    lines = [_UNQUOTED_SETTING.fullmatch(line) for line in block.split("\n") if line]
    if all(lines) and block.replace("\n", "").isprintable():  # importing YAML would take 5% of a small build
        return {line["name"]: _TRAILING_COMMENT.sub("", line["value"]) for line in lines if line}
    import yaml

    # The base loaders keep every scalar a string: `lang: no` is Norwegian, not false.
    loader: Any = yaml.BaseLoader
    if len(block) < _C_LOADER_LENGTH_LIMIT:
        loader = getattr(yaml, "CBaseLoader", loader)
    try:
        return yaml.load(_UNQUOTED_SETTING.sub(_quote_value, block).replace("\t", "  "), Loader=loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        position = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", "it cannot be parsed")
        message = f"the front matter is not valid YAML: {cause}. Write `key: value`, with the value in quotes"
        raise InputError(make_error(path, position.line + 1 if position else 1, "bad-setting", message)) from None


def _quote_value(match: re.Match[str]) -> str:
    """Return the line of a `_UNQUOTED_SETTING` match with its value quoted, unless the value spans several lines."""
    has_continuation_line = match.string.startswith((" ", "\t"), match.end() + 1)
    if has_continuation_line:
        return match[0]
    value = _TRAILING_COMMENT.sub("", match["value"]).replace("'", "''")
    return f"{match['name']}: '{value}'"
