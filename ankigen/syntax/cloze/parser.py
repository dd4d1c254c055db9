"""Selects the deletions of a field, and replaces their delimiters with `CLOZE_START` and `CLOZE_END`."""

from collections.abc import Sequence
from itertools import count, pairwise

from ankigen.diagnostics import RenderError
from ankigen.model import Markup, Note, NoteType
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.cloze.braces import find_brace_deletions
from ankigen.syntax.cloze.brackets import find_bracket_deletions, unescape_brackets
from ankigen.syntax.cloze.field_syntax import ANKI_MAX_DEPTH, find_field_deletions
from ankigen.syntax.cloze.patterns import ESCAPABLE_OPENER, HINT_SEPARATOR, OPENER_PREFIX
from ankigen.syntax.cloze.ranges import DeletionRange
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import scan_spans

_OPENER_ESCAPE = define_pattern(rf"(?<!\\)\\(?={ESCAPABLE_OPENER})")  # Markdown would keep this backslash in code


class Deletion(Record, frozen=True):
    number: int  # 0 if the source text has none
    hint: str
    in_math: bool


class ClozeText(Record, frozen=True):
    text: str  # with cloze markers in place of the delimiters and hints
    deletions: list[Deletion]  # in order of opening


def select_cloze_fields(note: Note, note_type: NoteType) -> Sequence[str]:
    """Return the cloze fields of `note`. A back-only field needs a numbered deletion: its `[brackets]` are text."""
    if not note_type.back_cloze_fields:
        return note_type.cloze_fields
    numbered_fields = {name for name, field in note.fields.items() if OPENER_PREFIX.search(field.text)}
    return [
        name for name in note_type.cloze_fields if name in numbered_fields or name not in note_type.back_cloze_fields
    ]


def parse_cloze(text: str, markup: Markup) -> ClozeText:
    """Return `text` with cloze markers, and its deletions. Raise `RenderError` for a malformed deletion."""
    if markup == "html":
        return _insert_markers(text, list(find_field_deletions(text)), is_html=True)
    ranges = _find_source_deletions(text, markup)
    cloze_text = _insert_markers(text, ranges, is_html=False)
    if markup != "markdown":
        return cloze_text
    if "\\[" in text and ranges and text.startswith("[", ranges[0].start):
        cloze_text = cloze_text._replace(text=unescape_brackets(cloze_text.text))
    return cloze_text._replace(text=_OPENER_ESCAPE.sub("", cloze_text.text))


def number_deletions(deletions: Sequence[Deletion]) -> list[int]:
    """Return the number of each of `deletions`. Those without one get the lowest unused numbers."""
    used_numbers = {deletion.number for deletion in deletions}
    unused_numbers = (number for number in count(1) if number not in used_numbers)
    return [deletion.number or next(unused_numbers) for deletion in deletions]


def _find_source_deletions(text: str, markup: Markup) -> list[DeletionRange]:
    """Return the deletions of one spelling. Braces take precedence, and ambiguous deletions come last."""
    spans = [span for span in scan_spans(text, plain=markup == "plain") if span.span_type != "url"]
    brace_ranges = find_brace_deletions(text, spans)
    if any(candidate.numbers for candidate in brace_ranges):
        # Beside a numbered deletion, unnumbered double braces in code or math belong to the code or math.
        return [candidate for candidate in brace_ranges if candidate.numbers or candidate.span is None]
    if unambiguous_ranges := _select_unambiguous(brace_ranges):
        return unambiguous_ranges
    bracket_ranges = list(find_bracket_deletions(text, spans))
    return _select_unambiguous(bracket_ranges) or brace_ranges or bracket_ranges


def _select_unambiguous(ranges: list[DeletionRange]) -> list[DeletionRange]:
    return [candidate for candidate in ranges if not candidate.is_ambiguous]


def _insert_markers(text: str, ranges: list[DeletionRange], is_html: bool) -> ClozeText:
    ranges = sorted((candidate for candidate in ranges if not candidate.is_label), key=lambda item: item.start)
    # An HTML field with one number per deletion reaches Anki unchanged, whatever its depth.
    if not is_html or any(len(deletion.numbers) > 1 for deletion in ranges):
        _check_depth(ranges)
    _discard_false_hints(ranges)
    if not is_html and "<" not in text:
        _check_hidden_texts(text, ranges)

    replacements: list[Replacement] = []
    deletions = []
    for deletion in ranges:
        # Only recent Anki versions read {{c1,2::…}}, so it becomes one deletion inside another.
        numbers = deletion.numbers or [0]
        replacements.append((deletion.start, deletion.content_start, CLOZE_START * len(numbers)))
        replacements.append((deletion.hidden_text_end, deletion.end, CLOZE_END * len(numbers)))
        hint = text[deletion.hidden_text_end : deletion.content_end].removeprefix(HINT_SEPARATOR)
        in_math = deletion.span is not None and deletion.span.is_math
        deletions += [Deletion(number=number, hint=hint, in_math=in_math) for number in numbers]
    replacements.sort()
    _check_overlap(replacements)
    return ClozeText(text=replace_ranges(text, replacements), deletions=deletions)


def _discard_false_hints(ranges: list[DeletionRange]) -> None:
    """Treat a `::` as text if the first nested deletion follows it. `ranges` is sorted by start."""
    for deletion, next_deletion in pairwise(ranges):
        if deletion.hint_start < next_deletion.start < deletion.content_end:
            deletion.hint_start = 0


def _check_hidden_texts(text: str, ranges: list[DeletionRange]) -> None:
    for deletion in ranges:
        if deletion.span is None and not text[deletion.content_start : deletion.hidden_text_end].strip():
            message = "this deletion hides nothing; put the text to hide inside it"
            raise RenderError(deletion.start, "bad-cloze", message)


def _check_overlap(replacements: list[Replacement]) -> None:
    for (_, previous_end, _), (start, _, _) in pairwise(replacements):
        if start < previous_end:
            raise RenderError(start, "bad-cloze", "a hint cannot hold a deletion; move it in front of the ::")


def _check_depth(ranges: list[DeletionRange]) -> None:
    """Reject nesting that Anki cannot read. `ranges` is sorted by start; each number of a deletion is one level."""
    end_offsets: list[int] = []
    for deletion in ranges:
        while end_offsets and end_offsets[-1] <= deletion.start:
            end_offsets.pop()
        end_offsets += [deletion.end] * max(len(deletion.numbers), 1)
        if len(end_offsets) > ANKI_MAX_DEPTH:
            message = (
                f"deletions nest {len(end_offsets)} levels deep, over Anki's limit of {ANKI_MAX_DEPTH} "
                "(each number in {{c1,2::…}} is one level); use fewer numbers, or split the card"
            )
            raise RenderError(deletion.start, "limit", message)
