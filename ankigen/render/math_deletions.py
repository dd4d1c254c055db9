r"""Makes the deletions inside math work on both sides of a card.

Anki replaces a deletion with `[...]`, which TeX may read as an optional argument, and strips the element that would
colour it. So a deletion is wrapped in `\class{…}{…}`, and gets braces where it is the argument of a command.
"""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from typing import Literal

from ankigen.anki.escapes import CLOSED_MATH, format_addition
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.placeholders import (
    CLOZE_END,
    CLOZE_START,
    NEXT_CLOZE_CLASS,
    PREVIOUS_CLOZE_CLASS,
    strip_cloze_markers,
)
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.tex.names import COMMANDS, ENVIRONMENTS
from ankigen.tex.validator import find_tex_error

# In "text", as in `\text{…}`, MathJax displays commands literally. "opaque" is another language, as in `\ce{…}`.
Mode = Literal["math", "text", "opaque"]

_MODE_BY_ARGUMENT_TYPE: dict[str, Mode] = {"m": "math", "T": "math", "t": "text", "r": "opaque", "c": "opaque"}
# Of TeX that is escaped as HTML.
_TOKEN = define_pattern(r"\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+|\\.|&\w+;|&#\d+;|\S")
_CELL_SEPARATORS = ("&amp;", "\\\\", "\\cr")
_ALIGNED_ENVIRONMENT = define_pattern(r"\\begin\{(?:align|split)")
_SCRIPT_START = define_pattern(r"\s*(?:[\^_']|\\(?:no)?limits)")
_LIMITS_COMMAND = define_pattern(r"\s*\\(?:no)?limits")
_PROSE_HINT = define_pattern(r"(?!.*[\\^_]).*(?:[^\W\d]{2}|\w \w)|.*(?<!\\)%")
# TeX reads a `[` after this as an optional argument.
_OPTION_PREFIX = define_pattern(r"(?:\\\\|\\begin\{[^{}]*\}\s*)\Z")
_GROUP_DELIMITER = define_pattern(
    r"""
      (?P<opener> (?P<cloze_class> \\class\{cloze(?:-\d+)?(?:\}|&\#125;)\{ (?:\{(?:\}|&\#125;))? ) | \{ )
    | (?P<closer> [ ](?:\}|&\#125;)[ ] | \} | &\#125; )
    | \\(?:&\#125;|.)
    """,
    re.VERBOSE,
)
_TEXT_HINT = define_pattern(r"\\text\{(.*)(?:\}|&#125;) ")
_LOOKBEHIND_LENGTH = 40
_EMPTY_GROUP = "{}"


class MarkedMath(Record, frozen=True):
    html: str
    hints: list[str]  # for each deletion of the field, in order of opening


class _MathDeletion(Record, frozen=True):
    start: int  # the offset of `CLOZE_START` in the formula
    mode: Mode  # of its content
    is_argument: bool  # whether it stands, without braces, where a command or a script expects its argument
    starts_cell: bool
    separators: list[re.Match[str]]  # the `&` and `\\` in it that belong to the enclosing table


def mark_math_deletions(html: str, hints: Sequence[str], defined_commands: frozenset[str]) -> MarkedMath:
    """Return the field `html` and its `hints` with the TeX additions for each deletion that lies inside math."""
    marked_hints = list(hints)
    replacements: list[Replacement] = []
    offset = opener_count = closer_count = 0
    for math in CLOSED_MATH.finditer(html):
        opener_count += html.count(CLOZE_START, offset, math.start())
        closer_count += html.count(CLOZE_END, offset, math.start())
        offset = math.start()
        tex = math[0][2:-2]
        if CLOZE_START not in tex:
            continue
        deletions = sorted(_find_deletions(tex))
        if len(deletions) != tex.count(CLOZE_START):
            continue  # a deletion ends outside the formula, which the validation of the note reports
        for index, (deletion, _) in enumerate(deletions, opener_count):
            marked_hints[index] = _format_hint(hints[index], deletion.mode)
        marked_tex = _mark_formula(tex, deletions, opener_count > closer_count, defined_commands)
        replacements.append((math.start() + 2, math.end() - 2, marked_tex))
    return MarkedMath(html=replace_ranges(html, replacements), hints=marked_hints)


def strip_cloze_classes(html: str) -> str:
    """Return the field `html`, which has cloze markers, without the `\\class` groups of `mark_math_deletions`."""
    is_class_stack: list[bool] = []  # for each open group

    def replace_delimiter(match: re.Match[str]) -> str:
        if match["opener"]:
            is_class_stack.append(bool(match["cloze_class"]))
            return "" if match["cloze_class"] else match[0]
        return "" if match["closer"] and is_class_stack and is_class_stack.pop() else match[0]

    def strip_formula(math: re.Match[str]) -> str:
        is_class_stack.clear()
        return _GROUP_DELIMITER.sub(replace_delimiter, math[0])

    return CLOSED_MATH.sub(strip_formula, html) if CLOZE_START in html and "\\class{cloze" in html else html


def restore_math_hint(html: str) -> str:
    """Return the source text of the hint `html`, whose deletion lies inside math."""
    text_hint = _TEXT_HINT.fullmatch(html)
    return unescape(text_hint[1] if text_hint else html)


class _Group:
    """A pair of braces, an environment or a deletion, while its content is scanned."""

    def __init__(self, mode: Mode, deletion: _MathDeletion | None = None) -> None:
        self.mode = mode
        self.deletion = deletion
        self.pending_arguments: list[Mode] = []  # of the last command


def _find_deletions(tex: str) -> Iterator[tuple[_MathDeletion, int]]:
    """Yield each deletion of `tex` and the offset after its `CLOZE_END`."""
    stack = [_Group("math")]
    open_deletions: list[_MathDeletion] = []
    previous_token = ""
    in_option = False  # between the brackets of `\sqrt[3]`
    for match in _TOKEN.finditer(tex):
        token, group = match[0], stack[-1]
        if group.pending_arguments and previous_token.startswith("\\") and token in ("[", "*"):
            in_option = token == "["
        elif in_option and token == "]":
            in_option = False
        elif token == CLOZE_END:
            if open_deletions:
                yield open_deletions.pop(), match.end()
            if group.deletion:
                stack.pop()
                stack[-1].pending_arguments[:0] = group.pending_arguments  # a hidden command takes what follows
        elif token == "}" or token.startswith("\\end"):
            if len(stack) > 1:
                stack.pop()
        else:
            is_argument = bool(group.pending_arguments) and not in_option
            mode = group.pending_arguments.pop(0) if is_argument else group.mode
            if token == CLOZE_START:
                starts_cell = previous_token == "&amp;"
                open_deletions.append(
                    _MathDeletion(
                        start=match.start(), mode=mode, is_argument=is_argument, starts_cell=starts_cell, separators=[]
                    )
                )
                stack.append(_Group(mode, open_deletions[-1]))
            elif token == "{":
                stack.append(_Group(mode))
            elif token.startswith("\\begin"):
                stack.append(_Group(mode))
                stack[-1].pending_arguments = _get_argument_modes(token)
            elif token in _CELL_SEPARATORS and group.deletion and mode == "math":
                group.deletion.separators.append(match)
            elif mode == "math" and not in_option:
                group.pending_arguments[:0] = _get_argument_modes(token)
        previous_token = token


def _get_argument_modes(token: str) -> list[Mode]:
    """Return the mode of each required argument of `token`."""
    if token in ("^", "_"):
        return ["math"]
    info = ENVIRONMENTS.get(token.partition("{")[2][:-1]) if token.startswith("\\begin") else COMMANDS.get(token)
    signature = info.signature if info else ""
    return [_MODE_BY_ARGUMENT_TYPE[letter] for letter in signature if letter in _MODE_BY_ARGUMENT_TYPE]


def _mark_formula(
    tex: str, deletions: list[tuple[_MathDeletion, int]], is_in_deletion: bool, defined_commands: frozenset[str]
) -> str:
    """Return `tex` with its additions. `deletions` is sorted by start."""
    aligns_cells = _ALIGNED_ENVIRONMENT.search(tex) is not None
    insertions: list[tuple[int, int, str]] = []  # the offset, the order at equal offsets, and the text
    outer_end = len(tex) + 1 if is_in_deletion else 0
    for deletion, end in deletions:
        # Inside a deletion, a brace beside another would close it.
        closer = " } " if end < outer_end else "}"
        outer_end = max(outer_end, end)
        opener = _get_group_opener(tex, deletion, end)
        if opener:
            insertions.append((end, 0, closer))
        if _can_have_class(tex, deletion, end, defined_commands):
            opener += _format_class_opener(NEXT_CLOZE_CLASS, aligns_cells and deletion.starts_cell)
            for separator in deletion.separators:
                cell_opener = _format_class_opener(PREVIOUS_CLOZE_CLASS, aligns_cells and separator[0] == "&amp;")
                insertions += [(separator.start(), 3, " } "), (separator.end(), 1, cell_opener)]
            insertions.append((end, 0, closer))
        elif not opener and _OPTION_PREFIX.search(tex, max(deletion.start - _LOOKBEHIND_LENGTH, 0), deletion.start):
            opener = _EMPTY_GROUP
        if opener:
            insertions.append((deletion.start, 2, opener))
    return replace_ranges(tex, [(offset, offset, format_addition(text)) for offset, _, text in sorted(insertions)])


def _get_group_opener(tex: str, deletion: _MathDeletion, end: int) -> str:
    """Return the start of the group that the gap needs in the place of `deletion`, or "" if it needs none."""
    if deletion.is_argument:
        return "{"
    return "\\mathop{" if _LIMITS_COMMAND.match(tex, end) else ""


def _can_have_class(tex: str, deletion: _MathDeletion, end: int, defined_commands: frozenset[str]) -> bool:
    """Return whether each cell of `deletion` is complete TeX, so that a group around it changes no layout."""
    content = tex[deletion.start + 1 : end - 1]
    if deletion.mode != "math" or _SCRIPT_START.match(content) or (deletion.separators and CLOZE_START in content):
        return False
    cell_starts = [deletion.start, *(separator.end() for separator in deletion.separators)]
    cell_ends = [*(separator.start() for separator in deletion.separators), end]
    for cell_start, cell_end in zip(cell_starts, cell_ends, strict=True):
        cell = unescape(strip_cloze_markers(tex[cell_start:cell_end]))
        is_row_option = cell_start > deletion.start and cell.startswith(("[", "*"))  # as in `\\[2pt]`
        is_empty_row = cell_end == end and not cell.strip()  # a group would add a row to the table
        if is_row_option or is_empty_row or "\\tag" in cell or find_tex_error(cell, defined_commands):
            return False
    return True


def _format_class_opener(class_placeholder: str, is_aligned_cell: bool) -> str:
    # The empty group keeps the space before a relation at the start of a cell.
    return f"\\class{{{class_placeholder}}}{{" + (_EMPTY_GROUP if is_aligned_cell else "")


def _format_hint(hint: str, mode: Mode) -> str:
    """Return the HTML `hint` for a gap in math. Words, and whatever is not TeX, are set as text."""
    tex = unescape(hint)
    if mode != "math" or not tex.strip() or not (_PROSE_HINT.match(tex) or find_tex_error(tex)):
        return hint
    return format_addition("\\text{") + hint + format_addition("} ")
