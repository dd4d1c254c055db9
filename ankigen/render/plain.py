"""Converts plain text to Markdown that displays it unchanged. Both `build` and `convert` use this, so they agree.

Plain text has paragraphs, line breaks, math and list items. An item starts with `•`, or with indentation and a
number. An indented line below an item continues it.
"""

import re

from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.render.comments import strip_field_comments
from ankigen.render.context import RenderOptions
from ankigen.render.indentation import protect_indentation
from ankigen.render.markdown import find_markdown_formulas
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START, MASK_CHARACTER, PLACEHOLDER_END
from ankigen.syntax.replacement import replace_ranges
from ankigen.syntax.spans import scan_spans

_TAB_WIDTH = 4
_LIST_ITEM = define_pattern(r"(?P<indentation>[ \t]*)(?:•[ \t]*|(?<=[ \t])(?P<number>\d{1,9})\. )(?=\S)")
_LIST_MARKER = define_pattern(r"(?m)^(?:[ \t]*•|[ \t]+\d{1,9}\. )")
_NUMBERED_OR_INDENTED_LINE = define_pattern(r" *\d+\. | ")
_INLINE_DELIMITER = define_pattern(
    r"""
    (?=[\\`*$_<&~(:{])              # the first characters of all alternatives, for speed
    (?:
      [\\`*$]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore at a word boundary
    | <(?=[A-Za-z/!?])              # a tag or a comment
    | &(?=\#?\w+;)                  # an entity
    | ~(?=~) | (?<=~)~              # strikethrough
    | (?<=\])[(:]                   # a link or a link definition
    | (?<=\{)\{                     # a cloze opener
    )
    """,
    re.VERBOSE,
)
# The start of a line, up to the character that would start a block.
_BLOCK_MARKER_PREFIX = define_pattern(
    rf"""
    ^[{CLOZE_START}{CLOZE_END}]*
    (?: (?= [\#>|:]                 # a heading, a quote or a table
          | [-+](?:[ ]|$)           # a bullet
          | -[-|: ]*$               # a rule, or the delimiter row of a table
        )
      | \d+(?=[.)](?:[ ]|$))        # a numbered item
    )
    """,
    re.VERBOSE,
)
# A cloze marker or a placeholder ends a URL.
_URL = define_pattern(rf"((?<![<\w])https?://[^\s<>`|{{}}{CLOZE_START}-{PLACEHOLDER_END}]*\w)")


class _OpenListItem(Record, frozen=True):
    source_indent: int  # of its marker in the plain text
    content_indent: int  # of its content in the Markdown


def convert_plain_to_markdown(text: str, options: RenderOptions) -> str:
    """Return Markdown for `text`. Each formula gets delimiters, so the result needs no formula detection."""
    text = strip_field_comments(text)
    writer = _BlockWriter(is_single_line="\n" not in text)
    for line in protect_indentation(_convert_inline_text(text, options)).split("\n"):
        writer.add_line(line)
    markdown = "\n".join(writer.lines).strip("\n")
    # A field of one line is a list only if it starts with a line break.
    return f"\n{markdown}" if _LIST_ITEM.match(text) else markdown


def escape_markdown(text: str) -> str:
    """Return inline Markdown that displays `text`. URLs stay unescaped, since the Markdown parser never sees them."""
    parts = _URL.split(text)
    parts[::2] = map(_escape_inline_delimiters, parts[::2])
    return "".join(parts)


def escape_line_start(line: str) -> str:
    """Return `line` escaped so that it starts no list, quote, heading or table."""
    return _BLOCK_MARKER_PREFIX.sub(lambda prefix: prefix[0] + "\\", line)


def delimit_formula(tex: str, text: str, start: int, end: int) -> str:
    """Return `tex` as delimited math for `text[start:end]`. Use dollar signs unless they would read as currency."""
    dollar_math = f"${tex}$"
    previous_character = text[max(start - 1, 0) : start].replace("\\", "")
    sample = previous_character + dollar_math + text[end : end + 1]
    is_recognized = [span.get_content(sample) for span in scan_spans(sample)] == [tex]
    return dollar_math if is_recognized else f"\\({tex}\\)"


def _escape_inline_delimiters(text: str) -> str:
    return _INLINE_DELIMITER.sub(lambda delimiter: "\\" + delimiter[0], text)


def _convert_inline_text(text: str, options: RenderOptions) -> str:
    """Return `text` with its formulas delimited, and with everything outside math and URLs escaped."""
    spans = list(scan_spans(text, plain=True))
    replacements = [(span.start, span.end, text[span.start : span.end].replace("\n", " ")) for span in spans]
    if options.formulas:
        masked_text = _LIST_MARKER.sub(lambda marker: MASK_CHARACTER * len(marker[0]), text)
        for formula in find_markdown_formulas(masked_text, spans, options):
            math = delimit_formula(formula.tex, text, formula.start, formula.end)
            replacements.append((formula.start, formula.end, math))
    return replace_ranges(text, sorted(replacements), transform_gap=_escape_inline_delimiters)


class _BlockWriter:
    """Writes the Markdown paragraphs and lists for lines whose inline text is already escaped."""

    def __init__(self, is_single_line: bool) -> None:
        self.lines: list[str] = []
        self._is_single_line = is_single_line
        self._stack: list[_OpenListItem] = []

    def add_line(self, line: str) -> None:
        if item := _LIST_ITEM.match(line):
            self._add_list_item(item, content=escape_line_start(line[item.end() :]))
        elif not line.strip():
            self.lines.append("")
        elif self._stack and line[0] in " \t":
            self.lines.append(" " * self._stack[-1].content_indent + escape_line_start(line.strip()))
        else:
            if self._stack and self.lines[-1]:
                self.lines.append("")  # otherwise the line would continue the item
            self._stack.clear()
            self.lines.append(escape_line_start(line.strip()))

    def _add_list_item(self, item: re.Match[str], content: str) -> None:
        source_indent = len(item["indentation"].expandtabs(_TAB_WIDTH))
        while self._stack and self._stack[-1].source_indent >= source_indent:
            self._stack.pop()
        indent = self._stack[-1].content_indent if self._stack else 0
        if item["number"] not in (None, "1") and self._follows_paragraph():
            self.lines.append("")  # only a list that starts at 1 may interrupt a paragraph
        marker = self._select_marker(item["number"], content)
        self.lines.append(" " * indent + marker + content)
        self._stack.append(_OpenListItem(source_indent=source_indent, content_indent=indent + len(marker)))

    def _select_marker(self, number: str | None, content: str) -> str:
        if number:
            return f"{number}. "
        if self._is_single_line and content[0].isdigit():
            return "* "  # a hyphen would read as a minus sign
        return "- "

    def _follows_paragraph(self) -> bool:
        previous_line = self.lines[-1] if self.lines else ""
        return bool(previous_line) and not _NUMBERED_OR_INDENTED_LINE.match(previous_line)
