"""Rewrites Markdown that CommonMark would parse slowly, or differently from the author's intent."""

import re

from ankigen.patterns import define_pattern
from ankigen.render.indentation import protect_indentation
from ankigen.syntax.replacement import replace_ranges
from ankigen.syntax.spans import mask_code_spans

# A line that may start a block other than a paragraph, an empty line, or a table cell separator.
BLOCK_SYNTAX = define_pattern(r"(?m)^(?:[ \t>#|*_+~`\[-]|\d+[.)]|$)|\|")
# What may start an inline construct. One leading character class makes the search fast.
INLINE_SYNTAX = define_pattern(
    r"""
    [\n\\`*_~\]<&]
    (?: (?<![_~\]<&])
      | (?<=_) (?: (?<![^\W_]_) | (?![^\W_]) )     # not inside a word
      | (?<=~)~
      | (?<=\])[(:]                                 # a link or its definition
      | (?<=<)[^\s<>]*+>                            # an autolink
      | (?<=&)\#?\w++;
    )
    """,
    re.VERBOSE,
)
CELL_SEPARATOR = define_pattern(r"(?<!\\)\|")

# The prefix of a first line, up to a character that is text although it resembles a block marker.
_LITERAL_FIRST_LINE_PREFIX = define_pattern(
    r"""
    \A\n?
    (?: (?= \#                      # "number of"
          | >[ ]\d                  # a comparison
          | >\S (?!.*\n>[^\W\d])    # likewise, unless the next line continues a quote
          | [-+*>]$                 # an operator alone
          | [-+][ ]\d (?!.*[^\W\d]{3}) .*\Z  # a signed number, with at most a unit symbol
        )
      | \d{1,9}(?=[.)]$)            # a year or an ordinal
    )
    """,
    re.MULTILINE | re.VERBOSE,
)
# The second line of a table, such as `|:--|--:|`.
_TABLE_DELIMITER_ROW = define_pattern(r"[ \t>]*+(?=.*\|)\|?(?:[ \t]*:?-+:?[ \t]*\|)*+(?:[ \t]*:?-+:?)?")
# A `>` that starts a comparison or Python's prompt on any line. Further down, `> 5` may be a quote.
_LITERAL_QUOTE_MARKER = define_pattern(r"(?m)^>(?=[ ]?=|\d|>>[ ])")
_SPACED_COMPARISON = define_pattern(r"(?m)^>(?= \d)")


def normalize_blocks(text: str) -> str:
    """Escape the false block markers of `text`, protect indentation, and widen each table header to its widest row."""
    if ">" in text:
        text = _escape_line_starts(text, _LITERAL_QUOTE_MARKER)
        if _SPACED_COMPARISON.match(text.lstrip("\n")):
            text = _escape_line_starts(text, _SPACED_COMPARISON)
    text = protect_indentation(_LITERAL_FIRST_LINE_PREFIX.sub(lambda prefix: prefix[0] + "\\", text))
    if "|" not in text or "```" in text or "~~~" in text:
        return text
    lines = text.split("\n")
    for table in find_tables(lines):
        lines[table] = _widen_header(lines[table])
    return "\n".join(lines)


def find_tables(lines: list[str]) -> list[slice]:
    """Return the slice of `lines` that each table occupies, from its header to the next empty line."""
    tables: list[slice] = []
    for index, line in enumerate(lines):
        follows_header = index > 0 and "|" in lines[index - 1]
        in_previous_table = bool(tables) and index <= tables[-1].stop
        if follows_header and not in_previous_table and "-" in line and _TABLE_DELIMITER_ROW.fullmatch(line):
            empty_line_indexes = (below for below in range(index, len(lines)) if not lines[below].strip())
            tables.append(slice(index - 1, next(empty_line_indexes, len(lines))))
    return tables


def _escape_line_starts(text: str, marker: re.Pattern[str]) -> str:
    """Return `text` with a backslash before each match of `marker` outside code."""
    matches = marker.finditer(mask_code_spans(text))
    return replace_ranges(text, [(match.start(), match.start(), "\\") for match in matches])


def _widen_header(rows: list[str]) -> list[str]:
    """Return `rows` with a header cell for each column, since markdown-it drops the cells that have none."""
    header, delimiter_row, *body_rows = rows
    missing_count = max(map(_count_inner_separators, rows)) - _count_inner_separators(header)
    if not missing_count:
        return rows
    return [
        header.removesuffix("|") + "|" + " |" * missing_count,
        delimiter_row.removesuffix("|") + "|" + "-|" * missing_count,
        *body_rows,
    ]


def _count_inner_separators(row: str) -> int:
    return len(CELL_SEPARATOR.findall(row.strip(" \t>").removeprefix("|").removesuffix("|")))
