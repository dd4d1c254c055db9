"""Finds the formulas of a window: retags tokens by context, joins them into runs and classifies each run."""

from collections.abc import Iterator
from functools import lru_cache

from ankigen.formulas.classifier import Confidence, classify_run, has_code_context
from ankigen.formulas.lexer.token_types import TokenType
from ankigen.formulas.rules.notation import TYPE_BY_TAG, Tags, expand_tags, has_leading_space, replace_tag_type
from ankigen.formulas.rules.retag_rules import RETAG_RULES
from ankigen.formulas.segmenter.brackets import BracketPairs, pair_brackets
from ankigen.formulas.segmenter.runs import PROSE_BRACKET_TAGS, find_runs, trim_run
from ankigen.record import Record

_END = expand_tags("END")
_SIGN = expand_tags("SIGN")
_WORD = expand_tags("WORD")
_RELATION = expand_tags("RELATION")
_RELATION_OR_ARROW = expand_tags("RELATION|arrow")
_ATTACHABLE_RELATION = expand_tags("equals|relation|compare")
_NEVER_IN_PROSE = expand_tags("relation|compare")
_NO_LEFT_OPERAND = expand_tags("WORD|edge|colon|period|arrow|hyphen")
_NO_RIGHT_OPERAND = expand_tags("edge|boundary")


class Segment(Record, frozen=True):
    """The tokens `start:end` of a window, which are a formula if they parse."""

    start: int
    end: int
    token_types: tuple[TokenType, ...]  # after retagging
    is_certain: bool


class _ClassifiedRun(Record, frozen=True):
    start: int
    end: int
    confidence: Confidence


@lru_cache(maxsize=1 << 12)
def find_segments(window: tuple[str, ...]) -> tuple[Segment, ...]:
    """Return the segments of `window`, which holds the tag of each token."""
    lexer_tags = ("edge", *window, " edge")
    unpaired_tags = _retag_tokens(lexer_tags)
    _normalize_relation_spacing(unpaired_tags)
    tags, pairs = pair_brackets(unpaired_tags)
    is_near_code = has_code_context(lexer_tags)
    # Braces and bars around a whole formula belong to it, so they are never trimmed.
    trimmable_pairs = {start: end for start, end in pairs.items() if lexer_tags[start] in PROSE_BRACKET_TAGS}
    segments = []
    for run_start, run_end in find_runs(unpaired_tags, tags, pairs):
        start, end = trim_run(tags, trimmable_pairs, run_start, run_end)
        if _is_fragment(lexer_tags, start, end):
            continue
        if run := _select_best_subrun(tags, start, end, is_near_code):
            start, end = _attach_relations(tags, trimmable_pairs, run.start, run.end)
            segment = Segment(
                start=start - 1,  # `window` has no leading edge
                end=end - 1,
                token_types=tuple(TYPE_BY_TAG[tag] for tag in tags[start:end]),
                is_certain=run.confidence is Confidence.CERTAIN,
            )
            segments.append(segment)
    return tuple(segments)


def _retag_tokens(tags: Tags) -> list[str]:
    new_types = RETAG_RULES.match_positions(tags)
    return [replace_tag_type(tag, new_type) if new_type else tag for tag, new_type in zip(tags, new_types, strict=True)]


def _normalize_relation_spacing(tags: list[str]) -> None:
    """Change `H= U` and `H =U` in `tags` to `H = U`, so that no rule needs to distinguish them."""
    relation_indexes = [index for index, tag in enumerate(tags) if tag in _RELATION_OR_ARROW]
    for index in relation_indexes:
        tag, next_tag = tags[index], tags[index + 1]
        if tag == " less" or next_tag == "underscore":  # `a <b` may open an HTML tag, and `≤_p` has an index
            continue
        if has_leading_space(tag) != has_leading_space(next_tag):
            tags[index] = " " + TYPE_BY_TAG[tag]
            tags[index + 1] = " " + TYPE_BY_TAG[next_tag]


def _is_fragment(tags: Tags, start: int, end: int) -> bool:
    """Return whether the run holds one delimiter of a quotation or of emphasis, or is part of a line of code."""
    previous_type = TYPE_BY_TAG[tags[start - 1]]
    next_tag = tags[end]
    touches_previous = not has_leading_space(tags[start])
    if previous_type == "caret" and tags[start - 2] in _END:  # an exponent without its base
        return True
    if next_tag == " caret" and has_leading_space(tags[end + 1]) and tags[end + 1] != " edge":  # y = u ^ v
        return True
    if previous_type in ("star", "underscore") and touches_previous and next_tag != previous_type:
        return previous_type in tags[start:end]
    if next_tag == "star" and previous_type != "star" and has_leading_space(tags[end + 1]):  # the italics of 2*p*
        return "star" in tags[start:end]
    if previous_type == "prime" and touches_previous:
        return "prime" in tags[start:end]
    ends_statement = next_tag == "semicolon" and tags[end + 1] == " edge"
    return ends_statement and previous_type in ("edge", "keyword", "close")


def _select_best_subrun(tags: Tags, start: int, end: int, is_near_code: bool) -> _ClassifiedRun | None:
    """Return the longest certain part of the run, or else the longest tentative part."""
    tentative_run = None
    for subrun_start, subrun_end in _list_subruns(tags, start, end):
        for evidence_start in _list_evidence_starts(tags, subrun_start):
            confidence = classify_run(tuple(tags[evidence_start:subrun_end]), is_near_code)
            if confidence is None:
                continue
            run = _ClassifiedRun(start=subrun_start, end=subrun_end, confidence=confidence)
            if confidence is Confidence.CERTAIN:
                return run
            tentative_run = tentative_run or run
    return tentative_run


def _list_subruns(tags: Tags, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the run, and then the run without a word that it is equated to: `q > 0 = endothermic`."""
    yield start, end
    inner_start, inner_end = start, end
    if tags[start] in _WORD and tags[start + 1] in _RELATION:
        inner_start += 2
    if tags[end - 1] in _WORD and tags[end - 2] in _RELATION:
        inner_end -= 2
    if (inner_start, inner_end) != (start, end) and inner_end - inner_start > 1:
        yield inner_start, inner_end


def _list_evidence_starts(tags: Tags, start: int) -> Iterator[int]:
    """Yield the indexes to classify from. `Q3 - Q1` has enough evidence only with the `=` of `range = Q3 - Q1`."""
    yield start
    follows_equated_word = TYPE_BY_TAG[tags[start - 1]] == "equals" and tags[start - 2] in _WORD
    if follows_equated_word and tags[start] not in _SIGN:
        yield start - 1


def _attach_relations(tags: Tags, pairs: BracketPairs, start: int, end: int) -> tuple[int, int]:
    """Return `start` and `end` extended over an adjacent relation whose other operand is prose or is missing.

    Examples: `kinetic energy = mv^2/2`, `at most ≤ n²`, and a line that continues the previous line or the next.
    """
    if pairs.get(start - 1) == end and _has_leading_relation(tags, start - 1):
        start, end = start - 1, end + 1
    if _has_leading_relation(tags, start):
        start -= 1
    if _has_trailing_relation(tags, end):
        end += 1
    return start, end


def _has_leading_relation(tags: Tags, start: int) -> bool:
    previous_tag = tags[start - 1]
    if previous_tag in _ATTACHABLE_RELATION:
        return previous_tag in _NEVER_IN_PROSE or tags[start - 2] in _NO_LEFT_OPERAND
    return previous_tag == "tilde" and start == 2  # the tilde is the first token after the edge


def _has_trailing_relation(tags: Tags, end: int) -> bool:
    """Return whether the window ends as `f(3) =` or `f(3) = ?` does."""
    is_near_window_end = len(tags) - end <= 3  # the relation, at most one token, and the edge
    return tags[end] in _ATTACHABLE_RELATION and is_near_window_end and tags[end + 1] in _NO_RIGHT_OPERAND
