"""Chooses the format of a source: the reader that explains it best wins."""

from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic, InputError, make_error, make_warning
from ankigen.patterns import define_pattern
from ankigen.readers.accounting import LineAccount, account_lines
from ankigen.readers.base import (
    DATA_CONFIDENCE,
    DATA_SUFFIXES,
    DELIMITED_SUFFIXES,
    MARKDOWN_SUFFIXES,
    MIN_CARD_CONFIDENCE,
    ParseResult,
    Source,
)
from ankigen.readers.lists import MAX_INFERRED_CONFIDENCE
from ankigen.readers.registry import declares_cards, detect_format, read_source
from ankigen.record import Record

# A container or a page that only one reader understands.
_EXCLUSIVE_FORMATS = ("crowdanki", "apkg", "brainscape")
# Formats with a documented syntax. The first that accepts a file is its default, which a rival must clearly beat.
_SYNTAX_FORMATS = ("qa", "obsidian", "table")
# The others, except `headings`, which is the default of a file that has no other. The costliest come last.
_RIVAL_FORMATS = ("outline", "json", "choice", "labels", "list")
# These fit almost anything, so they never beat labelled cards inside their sections or cells.
_SHAPE_FORMATS = ("headings", "list", "table")

_DRAWING_SUFFIX = ".excalidraw.md"

_LABELLED_CONFIDENCE = 0.9  # from which labels or keys, not only a shape, identify the cards
_CONCLUSIVE_SCORE = 0.75
_MIN_SCORE = 0.25
_MIN_PLAUSIBLE_LIST_SCORE = 0.48
_MIN_PLAUSIBLE_HEADINGS_SCORE = 0.42
_MIN_LABELLED_SCORE_AGAINST_SHAPE = 0.4
_DEFAULT_ADVANTAGE = 0.15
_TIE_MARGIN = 0.02
_MAX_INCIDENTAL_LINE_COUNT = 8
_MIN_QUESTIONS_PER_SECTION = 2
_MIN_TERMS_PER_SECTION = 3
_MIN_QUESTION_RATIO = 0.5
_MIN_README_NOTE_COUNT = 8  # a README often has a few headings such as "What is this?"

_QUESTION_MARK = define_pattern(r"[?？؟]")
_QA_LABEL = define_pattern(r"(?m)^[AC]:")
_TWO_LABELLED_LINES = define_pattern(r"\s*+\**+\w++\**+[:：].*+\n++\**+\w++\**+[:：]")
_LETTER_KEY = define_pattern(r"[\s*_(✅]*[A-Ha-h](?:[*_]*$|[*_]*[.):,]|[*_]* [-–—(])")
_SECOND_OPTION = define_pattern(r"(?m)(?:^|\s)[-*( ]{0,6}[Bb][.)]")
_CHOICE_SAMPLE_SIZE = 20


class Explanation(Record, frozen=True):
    format: str
    result: ParseResult
    account: LineAccount

    @property
    def score(self) -> float:
        return self.account.explained_ratio * self.result.confidence

    @property
    def is_labelled(self) -> bool:
        return self.result.confidence >= _LABELLED_CONFIDENCE and self.format not in ("headings", "list")

    @property
    def has_evident_cards(self) -> bool:
        """Whether labelled cards fill much of the file. In an outline, one marked block among others is normal."""
        is_frequent = self.score >= _MIN_LABELLED_SCORE_AGAINST_SHAPE or self.format == "outline"
        min_note_count = 1 if self.result.confidence == 1 else 2
        return self.is_labelled and is_frequent and len(self.result.notes) >= min_note_count


def explain_as(source: Source, format: str) -> Explanation:
    """Return `source` as the reader of `format` reads it."""
    result = read_source(source, format)
    return Explanation(format=format, result=result, account=account_lines(source, result))


def find_best_explanation(source: Source) -> Explanation | None:
    """Return the best explanation of `source`, or None if no reader finds cards.

    If the best is weak or tied, raise `InputError` for an explicit source, and return None for any other.
    """
    source = source.share_parses()
    if format := detect_format(source, _EXCLUSIVE_FORMATS):
        return explain_as(source, format)
    if source.path.name.lower().endswith(_DRAWING_SUFFIX):
        return None
    if source.suffix in DATA_SUFFIXES:
        return _warn_if_implausible(explain_as(source, "json"), source) if detect_format(source, ["json"]) else None
    default = None
    if format := detect_format(source, _SYNTAX_FORMATS):
        default = explain_as(source, format)
        if _is_conclusive(default, source):
            return default
    elif detect_format(source, ["headings"]):
        default = explain_as(source, "headings")
    rivals = _rank_rivals(source, default)
    if not rivals:
        return default and _warn_if_implausible(default, source)
    if doubt := _find_doubt(rivals, source):
        if source.is_explicit:
            raise InputError(doubt)
        return None
    return _warn_if_implausible(rivals[0], source)


def _is_conclusive(explanation: Explanation, source: Source) -> bool:
    """Return whether no other reader needs to be tried, which keeps an ordinary deck fast."""
    if not source.text:  # a workbook
        return True
    result = explanation.result
    if explanation.format == "obsidian":
        return _is_declared(explanation, source)
    has_little_prose = len(explanation.account.unused_lines) <= _MAX_INCIDENTAL_LINE_COUNT
    is_clean = has_little_prose and bool(result.notes) and not result.diagnostics
    if not (is_clean or explanation.score >= _CONCLUSIVE_SCORE):
        return False
    if not explanation.is_labelled:
        return False
    return not _is_choice_bank(explanation, source)


def _is_choice_bank(explanation: Explanation, source: Source) -> bool:
    """Return whether the answers of `qa` notes are the keys of lettered options. An `A:` is always an answer."""
    if explanation.format != "qa" or _QA_LABEL.search(source.text):
        return False
    notes = explanation.result.notes[:_CHOICE_SAMPLE_SIZE]
    keyed_count = sum(
        "Back" in note.fields
        and note.fields["Back"].source_range.start_line > 0  # typed, not generated from a task list
        and bool(_LETTER_KEY.match(note.fields["Back"].text) and _SECOND_OPTION.search(note.question))
        for note in notes
    )
    return 2 * keyed_count > len(notes)


def _is_declared(explanation: Explanation, source: Source) -> bool:
    return explanation.result.is_declared or declares_cards(source, explanation.format)


def _rank_rivals(source: Source, default: Explanation | None) -> list[Explanation]:
    """Return the explanations that beat `default`, best first. A reader that can neither win nor tie is not run."""
    has_wrong_suffix = source.suffix in DELIMITED_SUFFIXES and _TWO_LABELLED_LINES.match(source.text)
    rivals: list[Explanation] = []
    for format in _RIVAL_FORMATS:
        if _is_outranked(format, rivals) or (format == "list" and default and _excludes_list(default, source)):
            continue
        is_detected = detect_format(source, [format]) or (format == "labels" and has_wrong_suffix)
        if is_detected and (result := read_source(source, format)).notes:
            rival = Explanation(format=format, result=result, account=account_lines(source, result))
            if default is None or _beats_default(rival, default, source):
                rivals.append(rival)
    return sorted(rivals, key=_compute_rank, reverse=True)


def _is_outranked(format: str, rivals: Sequence[Explanation]) -> bool:
    """Return whether one of `rivals` ranks above every possible explanation as `format`, by more than a tie."""
    max_score = 1 + _get_advantage(format)
    return any(
        has_evident_cards and (format == "list" or score - max_score >= _TIE_MARGIN)
        for has_evident_cards, score in map(_compute_rank, rivals)
    )


def _excludes_list(default: Explanation, source: Source) -> bool:
    """Return whether `_beats_default` is false for every possible explanation as `list`."""
    if default.format == "obsidian":
        return source.suffix in MARKDOWN_SUFFIXES
    if default.format == "qa":
        return bool(default.result.notes)
    max_score = 1 if source.settings.separator else MAX_INFERRED_CONFIDENCE
    if default.format == "headings":
        has_questions = _compute_question_ratio(default) >= _MIN_QUESTION_RATIO
        return has_questions and max_score <= default.score + _DEFAULT_ADVANTAGE
    return default.is_labelled or (len(default.result.notes) > 1 and max_score <= default.score + _DEFAULT_ADVANTAGE)


def _get_advantage(format: str) -> float:
    """Choices with keys are the more specific reading of a question and its answer."""
    return _DEFAULT_ADVANTAGE if format == "choice" else 0


def _compute_rank(explanation: Explanation) -> tuple[bool, float]:
    return explanation.has_evident_cards, explanation.score + _get_advantage(explanation.format)


def _beats_default(rival: Explanation, default: Explanation, source: Source) -> bool:
    if (
        default.format == "headings"
        and default.result.confidence >= _CONCLUSIVE_SCORE
        and not _finds_more(rival, default)
    ):
        return False
    if default.format in _SHAPE_FORMATS and not default.is_labelled:
        if rival.has_evident_cards or _finds_cards_inside(rival, default):
            return True
        if default.format == "table" and default.result.confidence == DATA_CONFIDENCE:
            return False  # evident data is no list either
        if _discards_term_headings(rival, default):
            return False
        is_single_row = default.format == "table" and len(default.result.notes) == 1
        if is_single_row and len(rival.result.notes) > 2 and rival.score >= 2 * _MIN_SCORE:
            return True  # an export with a separator between its cards, and no line breaks
        return rival.score > default.score + _DEFAULT_ADVANTAGE
    if default.format == "obsidian":
        return _beats_obsidian(rival, default, source)
    if not rival.is_labelled:
        return (
            default.format == "qa"
            and not default.result.notes
            and not _QA_LABEL.search(source.text)
            and rival.score >= 2 * _MIN_SCORE
        )
    if rival.format == "choice" and _is_choice_bank(default, source):
        return rival.has_evident_cards
    # A mistake in `qa` text must be reported, not read by a more tolerant reader.
    has_more_notes = len(rival.result.notes) > 2 * len(default.result.notes) + 1
    if _QA_LABEL.search(source.text) and not has_more_notes:
        return False
    return rival.score > default.score + _DEFAULT_ADVANTAGE


def _finds_cards_inside(rival: Explanation, default: Explanation) -> bool:
    """Return whether the notes of `default` are sections, each with several of the cards that `rival` finds."""
    if default.format != "headings" or rival.score < _MIN_SCORE:
        return False
    if _compute_question_ratio(default) >= _MIN_QUESTION_RATIO:
        return False
    cards_per_section = len(rival.result.notes) / max(len(default.result.notes), 1)
    if _compute_question_ratio(rival) > _MIN_QUESTION_RATIO:
        return cards_per_section >= _MIN_QUESTIONS_PER_SECTION
    return cards_per_section >= _MIN_TERMS_PER_SECTION and rival.score >= _MIN_PLAUSIBLE_LIST_SCORE


def _discards_term_headings(rival: Explanation, default: Explanation) -> bool:
    """Return whether `rival` makes one card, which is no question, of the text below each term of a glossary."""
    if default.format != "headings" or default.score < _MIN_PLAUSIBLE_HEADINGS_SCORE:
        return False
    if len(rival.result.notes) != len(default.result.notes) or _compute_question_ratio(rival) > _MIN_QUESTION_RATIO:
        return False
    return all(
        rival_note.line > note.line
        and any(map(str.isalpha, note.question))
        and note.question not in rival_note.question
        for rival_note, note in zip(rival.result.notes, default.result.notes, strict=True)
    )


def _compute_question_ratio(explanation: Explanation) -> float:
    notes = explanation.result.notes
    return sum(bool(_QUESTION_MARK.search(note.question)) for note in notes) / max(len(notes), 1)


def _finds_more(rival: Explanation, default: Explanation) -> bool:
    """Return whether `rival` finds other cards than `default`, or choices or further fields in the same cards."""
    if rival.format == "choice" or not _has_same_cards(rival, default):
        return True
    note_pairs = zip(rival.result.notes, default.result.notes, strict=True)
    return any(note.fields.keys() - default_note.fields.keys() for note, default_note in note_pairs)


def _beats_obsidian(rival: Explanation, default: Explanation, source: Source) -> bool:
    """A note may have one card among much prose, so the fraction that it explains says little."""
    if len(rival.result.notes) < len(default.result.notes):
        return False
    if rival.is_labelled:
        return rival.score > default.score
    explains_more = rival.account.explained_ratio > default.account.explained_ratio + _DEFAULT_ADVANTAGE
    return explains_more and rival.score >= _CONCLUSIVE_SCORE and source.suffix not in MARKDOWN_SUFFIXES


def _find_doubt(ranked: Sequence[Explanation], source: Source) -> Diagnostic | None:
    """Return an error if the first of `ranked` is weak, or is tied with one that has different cards."""
    best = ranked[0]
    if not best.is_labelled and best.score < _MIN_SCORE and not source.settings.separator:
        cause = "no format explains this file well"
        candidates = ranked
    else:
        tied = [other for other in ranked[1:] if _is_tied(best, other) and not _has_same_cards(best, other)]
        if not tied:
            return None
        cause = "several formats explain this file equally well, with different cards"
        candidates = [best, *tied]
    descriptions = [
        f"`{candidate.format}` ({len(candidate.result.notes):,} notes from {candidate.account.explained_ratio:.0%} of the lines)"
        for candidate in candidates
    ]
    message = f"{cause}: {', '.join(descriptions)}; if it holds cards, name its format with --from"
    return make_error(source.path, 0, "unclear-format", message)


def _is_tied(best: Explanation, other: Explanation) -> bool:
    (best_is_labelled, best_score), (other_is_labelled, other_score) = _compute_rank(best), _compute_rank(other)
    return best_is_labelled == other_is_labelled and best_score - other_score < _TIE_MARGIN


def _has_same_cards(first: Explanation, second: Explanation) -> bool:
    return [note.line for note in first.result.notes] == [note.line for note in second.result.notes]


def _warn_if_implausible(explanation: Explanation, source: Source) -> Explanation:
    result = explanation.result
    if not result.notes or _is_plausible(explanation, source):
        return explanation
    if explanation.format != "json" and _is_declared(explanation, source):
        return explanation
    message = (
        f"this file may not hold flashcards; read as `{explanation.format}`, it gives {len(result.notes):,} "
        f"{'note' if len(result.notes) == 1 else 'notes'}. Check the cards with `ankigen preview`; "
        f"if they are right, confirm with --from {explanation.format} or the setting `format`"
    )
    warning = make_warning(source.path, 0, "not-cards", message)
    return explanation._replace(result=result._replace(diagnostics=[warning, *result.diagnostics]))


def _is_plausible(explanation: Explanation, source: Source) -> bool:
    confidence = explanation.result.confidence
    if source.has_metadata_name:  # such as a README
        if explanation.format == "headings":
            has_many_notes = len(explanation.result.notes) >= _MIN_README_NOTE_COUNT
            return has_many_notes and _compute_question_ratio(explanation) > _MIN_QUESTION_RATIO
        return confidence >= _CONCLUSIVE_SCORE and explanation.format != "table"
    if explanation.format == "list" and explanation.account.unused_lines:
        # prose can match a separator, but then the rest of it is unexplained
        return explanation.score >= _MIN_PLAUSIBLE_LIST_SCORE or bool(source.settings.separator)
    if explanation.format == "headings":  # an introduction or prose between the sections is a sign of a document
        return explanation.score >= _MIN_PLAUSIBLE_HEADINGS_SCORE or confidence >= _CONCLUSIVE_SCORE
    return confidence >= MIN_CARD_CONFIDENCE
