"""Finds the cards that a reading has missed, whichever reader made it: inside an answer, or on no note."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.model import Note
from ankigen.patterns import define_pattern
from ankigen.readers.accounting import TABBED_PAIR, LineAccount, LineUse
from ankigen.readers.base import Source
from ankigen.record import Record
from ankigen.syntax.spans import FENCE

# The formats in which only an inferred layout ends an answer, and those in which prose between cards is rare.
_OPEN_ANSWER_FORMATS = ("headings", "labels", "list", "choice")
_DENSE_FORMATS = (*_OPEN_ANSWER_FORMATS, "table")

# Lines that start a card in some layout. A question in a bullet or a quote is usually part of a text.
_CARD_START_PATTERNS = (
    define_pattern(r"(?![-*+>] |[\s|]).{8,}[?？؟][*_ ]*"),
    define_pattern(r"[^\t]{0,200}[?？؟][*_]*(?:\t| ?(?:[|;]|::|[-=]>|→) ?| [-–—] )[^\s?][^?]*"),
    TABBED_PAIR,
    define_pattern(r".*<summary>.*"),
    define_pattern(r"(?i)[\W\d]{0,12}(?:q|question|front|term|answer|back) ?\d*[*_]*:.*"),
    define_pattern(r"\*\*[^*]{1,100}\?\*\*.*"),
)
_CARD_START_PREFILTER = define_pattern(r"[?？؟\t:<]")
_MAX_EXAMINED_LENGTH = 500
_MIN_CARD_START_COUNT = 3
_MIN_OUTLIER_CARD_START_COUNT = 2
_OUTLIER_FACTOR = 4  # of the median number of lines in a note
_MIN_EXTREME_LINE_COUNT = 30
_EXTREME_FACTOR = 15
_MIN_UNUSED_CARD_RATIO = 0.1  # of the number of notes
_MIN_UNUSED_LINE_COUNT = 12
_MIN_EXPLAINED_RATIO = 0.6


class _NumberedLine(Record, frozen=True):
    number: int
    text: str


def report_missed_cards(source: Source, format: str, notes: Sequence[Note], account: LineAccount) -> list[Diagnostic]:
    """Return at most one warning for the answers that hold further cards, and one for cards among the unused lines."""
    if format not in _DENSE_FORMATS or (format == "table" and not account.unused_lines):
        return []
    lines = source.text.split("\n")
    warnings = [_report_unused_cards(source, format, len(notes), account, lines)]
    if format in _OPEN_ANSWER_FORMATS:
        warnings.append(_report_merged_cards(source, format, notes, lines))
    return [warning for warning in warnings if warning]


def _report_merged_cards(source: Source, format: str, notes: Sequence[Note], lines: Sequence[str]) -> Diagnostic | None:
    answers = [list(_iterate_answer_lines(note, lines)) for note in notes]
    median_line_count = max(median(sorted(map(len, answers))[:-1] or [0]), 1)  # without the longest
    suspects = [
        (note, line)
        for note, answer in zip(notes, answers, strict=True)
        if (line := _find_merged_card(answer, median_line_count))
    ]
    if not suspects:
        return None
    note, line = suspects[0]
    others = f", and so may {len(suspects) - 1:,} more" if len(suspects) > 1 else ""
    message = (
        f"the answer of {format_excerpt(note.question)} may hold further cards, such as {format_excerpt(line.text)}"
        f"{others}; this file is read as `{format}`: write all cards alike, or name another format with --from"
    )
    return make_warning(source.path, line.number, "merged-cards", message)


def _iterate_answer_lines(note: Note, lines: Sequence[str]) -> Iterator[_NumberedLine]:
    """Yield the non-blank lines of `note` from the second line of its answer on, without fenced code."""
    _, *answer_fields = note.fields.values()
    end_line = note.source_range.end_line
    start_line = min((field.line for field in answer_fields if field.line >= note.line), default=end_line)
    in_fence = False
    for number in range(start_line, end_line + 1):
        text = lines[number - 1]
        if FENCE.match(text):
            in_fence = not in_fence
        elif text and not in_fence and number > start_line:
            yield _NumberedLine(number=number, text=text)


def _find_merged_card(answer: Sequence[_NumberedLine], median_line_count: float) -> _NumberedLine | None:
    """Return the line of `answer` at which another card appears to start."""
    is_outlier = len(answer) >= _OUTLIER_FACTOR * median_line_count
    min_count = _MIN_OUTLIER_CARD_START_COUNT if is_outlier else _MIN_CARD_START_COUNT
    if len(answer) >= min_count and len(starts := _find_card_starts(answer)) >= min_count:
        return starts[0]
    if len(answer) >= max(_MIN_EXTREME_LINE_COUNT, _EXTREME_FACTOR * median_line_count):
        return answer[int(median_line_count)]
    return None


def _find_card_starts(lines: Iterable[_NumberedLine]) -> list[_NumberedLine]:
    """Return the lines that match the most frequent of the card patterns."""
    matches: list[list[_NumberedLine]] = [[] for _ in _CARD_START_PATTERNS]
    follows_question = False
    for line in lines:
        text = line.text[:_MAX_EXAMINED_LENGTH]
        may_start_card = _CARD_START_PREFILTER.search(text) is not None
        is_question = may_start_card and _CARD_START_PATTERNS[0].fullmatch(text) is not None
        if may_start_card and not (is_question and follows_question):  # a list of questions has no answers
            for pattern, pattern_matches in zip(_CARD_START_PATTERNS, matches, strict=True):
                if pattern.fullmatch(text):
                    pattern_matches.append(line)
        follows_question = is_question
    return max(matches, key=len)


def _report_unused_cards(
    source: Source, format: str, note_count: int, account: LineAccount, lines: Sequence[str]
) -> Diagnostic | None:
    unused_lines = [
        _NumberedLine(number=number, text=lines[number - 1])
        for number in account.unused_lines
        if account.uses[number] == LineUse.UNUSED
    ]
    starts = _find_card_starts(unused_lines)
    if len(starts) >= max(_MIN_CARD_START_COUNT, note_count * _MIN_UNUSED_CARD_RATIO):
        line, subject = starts[0], f"{len(starts):,} lines that look like cards"
    elif len(unused_lines) >= _MIN_UNUSED_LINE_COUNT and _compute_used_ratio(account, lines) < _MIN_EXPLAINED_RATIO:
        line, subject = unused_lines[0], f"{len(unused_lines):,} lines, a large part of this file,"
    else:
        return None
    message = (
        f"{subject} are on no card, such as {format_excerpt(line.text)} (--verbose lists them); "
        f"this file is read as `{format}`: write all cards alike, or name another format with --from"
    )
    return make_warning(source.path, line.number, "unused-line", message)


def _compute_used_ratio(account: LineAccount, lines: Sequence[str]) -> float:
    """Return the fraction of the non-blank lines that is not unused. Unlike `explained_ratio`, it ignores code."""
    return 1 - account.uses.count(LineUse.UNUSED) / sum(map(bool, lines))
