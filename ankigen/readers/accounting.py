"""Accounts for every non-blank line of a source: it belongs to a note, is structure, or is unused."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby

from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.patterns import define_pattern
from ankigen.readers.base import ParseResult, Source
from ankigen.record import Record
from ankigen.syntax.cloze import has_cloze_opener
from ankigen.syntax.spans import COMMENT_END, COMMENT_START

# A heading, a rule, or the delimiter row of a table.
_STRUCTURE = define_pattern(r"#{1,6}(?: .*)?|[-*_=|:+ ]{3,}")
_FENCES = ("```", "~~~")
_LABELLED_LINE = define_pattern(r"[-*>\d.) ]{0,10}+(?P<label>[^\W\d][^\d:：*]{0,30}+)[\d* ]{0,10}+[:：][* ]*+[^\s<]")
# `a::b`, but not a name such as `std::vector` inside a sentence, or a property such as `status:: done`.
_DOUBLE_COLON_CARD = define_pattern(r"[^`:]+ :{2,3} [^`]+|[^`:]+[?？]:{2,3}[^`]+|[^`:]*[^`:\s]:{2,3}[^\s`:][^`:]*")
_QUALIFIED_NAME = define_pattern(r"\s[\w.]+::\w+[\s(<.,]|::\w+[(<]|^\W*(?:std|boost)::|\[\w+::")
TABBED_PAIR = define_pattern(r"[^\t]*[^\t\s.*•)-]\t+[^\t]+")
_MAX_EXAMINED_LENGTH = 500
# In these formats the syntax ends an answer, so the next line does not continue it.
_DELIMITED_ANSWER_FORMATS = ("obsidian", "outline", "json", "brainscape", "table")


class LineUse(IntEnum):
    UNUSED = 0
    REPORTED = 1  # on no card, and a reader's diagnostic says why
    STRUCTURE = 2
    NOTE = 3
    CODE = 4  # unused, in a fenced code block


class LineAccount(Record, frozen=True):
    uses: bytes  # the `LineUse` of each line, by line number; an empty line counts as structure
    unused_lines: Sequence[int]  # including the reported ones
    explained_ratio: float  # of the lines that are in a note or unused, the fraction that is in a note


def account_lines(source: Source, result: ParseResult) -> LineAccount:
    """Return the use of each line of `source`, from which a reader made `result`."""
    lines = source.text.split("\n")
    uses = bytearray(len(lines) + 1)
    uses[0] = LineUse.STRUCTURE
    for diagnostic in result.diagnostics:
        _mark_lines(uses, diagnostic.line, diagnostic.end_line, LineUse.REPORTED)
    for number in result.structure_lines:
        _mark_lines(uses, number, number, LineUse.STRUCTURE)
    for note in result.notes:
        _mark_lines(uses, note.source_range.start_line, note.source_range.end_line, LineUse.NOTE)
    unused_lines = list(_classify_remaining_lines(lines, uses))
    note_line_count = (
        sum(1 for line, use in zip(lines, uses[1:], strict=True) if use == LineUse.NOTE and line) if unused_lines else 1
    )
    explained_ratio = note_line_count / (note_line_count + len(unused_lines)) if result.notes else 0.0
    return LineAccount(uses=bytes(uses), unused_lines=unused_lines, explained_ratio=explained_ratio)


def _mark_lines(uses: bytearray, start_line: int, end_line: int, use: LineUse) -> None:
    end_line = min(end_line, len(uses) - 1)
    if 0 < start_line <= end_line:
        uses[start_line : end_line + 1] = bytes((use,)) * (end_line + 1 - start_line)


def _classify_remaining_lines(lines: Sequence[str], uses: bytearray) -> Iterator[int]:
    """Mark the lines that are structure in every format, and yield the numbers of the unused lines."""
    in_comment = False
    in_fence = False
    for number, line in enumerate(lines, 1):
        if uses[number] > LineUse.REPORTED:
            in_comment = in_fence = False
            continue
        text = line.strip()
        in_comment = in_comment or (text.startswith(COMMENT_START) and not in_fence)
        is_comment = in_comment and not text.rpartition(COMMENT_END)[2 if COMMENT_END in text else 0]
        in_comment = in_comment and COMMENT_END not in text
        is_fence = text.startswith(_FENCES) and not is_comment
        in_fence ^= is_fence
        if not text or is_comment or is_fence or (not in_fence and _STRUCTURE.fullmatch(text)):
            uses[number] = LineUse.STRUCTURE
            continue
        if in_fence and uses[number] == LineUse.UNUSED:
            uses[number] = LineUse.CODE
        yield number


def report_unused_lines(source: Source, format: str, account: LineAccount) -> list[Diagnostic]:
    """Return warnings for the unused lines that look like cards, or that directly continue an answer."""
    numbers = [number for number in account.unused_lines if account.uses[number] == LineUse.UNUSED]
    if not numbers:
        return []
    lines = ["", *source.text.split("\n")]
    diagnostics = []
    for _, group in groupby(enumerate(numbers), key=lambda item: item[1] - item[0]):
        run = [number for _, number in group]
        card_line = next((number for number in run if _resembles_card(lines[number], format)), None)
        follows_note = account.uses[run[0] - 1] == LineUse.NOTE and bool(lines[run[0] - 1])
        if card_line is not None:
            line = card_line
            cause = f"looks like a card, but this file is read as `{format}`; write it like the other cards"
        elif follows_note and format not in _DELIMITED_ANSWER_FORMATS:
            line = run[0]
            cause = "directly follows an answer; join it to that answer, or put an empty line before it"
        else:
            continue
        message = f"{format_excerpt(lines[line])} is on no card: it {cause}"
        diagnostics.append(make_warning(source.path, line, "unused-line", message, end_line=run[-1]))
    return diagnostics


def _resembles_card(line: str, format: str) -> bool:
    text = line.strip()[:_MAX_EXAMINED_LENGTH]
    if has_cloze_opener(text) and "`" not in text:
        return True
    if TABBED_PAIR.fullmatch(text):
        return True
    if format not in ("obsidian", "outline") and _DOUBLE_COLON_CARD.fullmatch(text):  # those readers rejected it
        return not _QUALIFIED_NAME.search(text)
    match = _LABELLED_LINE.match(text)
    if not match:
        return False
    from ankigen.readers.records.aliases import get_header_role
    from ankigen.readers.records.roles import Role

    return get_header_role(match["label"].strip()) in (Role.FRONT, Role.BACK)
