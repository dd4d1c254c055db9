"""Parses the directives at the start of delimited text: Anki's `#key:value` lines and Excel's `sep=`."""

from collections.abc import Mapping

from ankigen.patterns import define_pattern
from ankigen.readers.base import DELIMITED_SUFFIXES
from ankigen.syntax.comments import strip_line_comments

# A spreadsheet program that saves the file may quote these lines, and pads them with separators.
_ANKI_DIRECTIVE = define_pattern(
    r'(?i)"?#(?P<space> *+)(?P<key>separator|html|tags|columns|notetype|deck|if matches|match scope'
    r"|(?:notetype|deck|tags|guid) column) *+:(?P<value>.*)"
)
_EXCEL_DIRECTIVE = define_pattern(r'(?i)"?sep=(?P<separator>.?)"?[,;]*')
_PADDING_CHARACTERS = ',;|"'
_LEGACY_TAGS_PREFIX = "tags:"  # only on the first line
# A whole file inside a code fence, as copied from a chat.
_FENCED_TEXT = define_pattern(r"(?s)(?P<empty_lines>\n*+)```\w*\n(?P<content>.*)\n```\n*")
_UNSPACED_SEPARATOR = define_pattern(r"\S\t|\w;\w")
_SEPARATORS_BY_NAME = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":", "space": " "}
# Anki's own export has its tags column after the fields.
_EXPORT_DIRECTIVES = {"guid column": "1", "notetype column": "2", "deck column": "3", "tags column": "4"}


def split_directives(text: str, suffix: str = "") -> tuple[dict[str, str], str]:
    """Return the directives of `text`, and `text` with empty lines in their place."""
    if match := _FENCED_TEXT.fullmatch(text):
        text = f"{match['empty_lines']}\n{match['content']}"
    directives: dict[str, str] = {}
    body_start = 0
    line_start = 0
    is_evident = False  # `# Deck: Geo` may also be a heading, and `tags: x` a card
    while line_start < len(text):
        line_end = text.find("\n", line_start) + 1 or len(text)
        line = text[line_start:line_end].strip()
        has_legacy_tags = line_start == 0 and line.startswith(_LEGACY_TAGS_PREFIX) and "\t" not in line
        if directive := _parse_directive(f"#{line}" if has_legacy_tags else line):
            is_evident |= not has_legacy_tags and not line.startswith("# ")
            key, value = directive
            directives[key] = value
            body_start = line_end
        elif line and not _is_comment_line(line):
            break
        line_start = line_end
    first_row = text[line_start : text.find("\n", line_start) + 1 or len(text)]
    if not is_evident and suffix not in DELIMITED_SUFFIXES and not _UNSPACED_SEPARATOR.search(first_row):
        return {}, text
    return directives, "\n" * text.count("\n", 0, body_start) + text[body_start:]


def get_declared_separator(directives: Mapping[str, str]) -> str:
    """Return the separator that `directives` declare, or an empty string."""
    value = directives.get("separator", directives.get("sep"))
    if value is None:
        return ""
    return _SEPARATORS_BY_NAME.get(value.lower(), value or "\t")


def has_export_directives(text: str) -> bool:
    directives, _ = split_directives(text)
    return _EXPORT_DIRECTIVES.items() <= directives.items()


def _parse_directive(line: str) -> tuple[str, str] | None:
    """Return the key and the value of `line`, if it is a directive."""
    if match := _EXCEL_DIRECTIVE.fullmatch(line):
        return "sep", match["separator"] or "\t"
    match = _ANKI_DIRECTIVE.fullmatch(line)
    if not match:
        return None
    key = match["key"].lower()
    value = strip_line_comments(match["value"]).strip()
    if key == "columns" and not line.startswith('"'):
        return key, value
    unpadded_value = value.rstrip(_PADDING_CHARACTERS)
    if key == "separator" and not unpadded_value:  # `#separator:;`
        return key, value[:1]
    return key, unpadded_value


def _is_comment_line(line: str) -> bool:
    return line.startswith("#") and "\t" not in line
