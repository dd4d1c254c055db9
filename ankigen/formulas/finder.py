"""Runs the stages that convert a paragraph to its formulas."""

from collections.abc import Iterator
from itertools import accumulate
from operator import attrgetter

from ankigen.formulas.classifier import Confidence
from ankigen.formulas.emitter_cache import FormulaCache
from ankigen.formulas.lexer.token_types import TokenType
from ankigen.formulas.lexer.tokenizer import Token, tokenize
from ankigen.formulas.parser.indexed_letters import find_indexed_letters
from ankigen.formulas.prefilter import find_windows
from ankigen.formulas.preprocess.masking import mask_markup
from ankigen.formulas.preprocess.substitutions import normalize_notation
from ankigen.formulas.results import Formula
from ankigen.formulas.segmenter.segments import find_segments
from ankigen.formulas.vetoes import get_max_confidence
from ankigen.record import Record

_get_tag = attrgetter("tag")
_get_width = attrgetter("width")


class _Candidate(Record, frozen=True):
    tokens: tuple[Token, ...]
    token_types: tuple[TokenType, ...]  # after retagging
    start: int  # offset in the paragraph
    end: int
    is_certain: bool


def find_paragraph_formulas(text: str, formula_cache: FormulaCache) -> list[Formula]:
    text = preprocess_text(text)
    formulas: list[Formula] = []
    indexed_letters = None
    line_offset = 0
    for line in text.split("\n"):
        candidates = list(_find_candidates(line, line_offset))
        line_offset += len(line) + 1
        if not any(candidate.is_certain for candidate in candidates):
            continue
        if indexed_letters is None:
            indexed_letters = find_indexed_letters(text)
        formulas += _convert_candidates(candidates, indexed_letters, formula_cache)
    return formulas


def preprocess_text(text: str) -> str:
    return normalize_notation(mask_markup(text))


def _convert_candidates(
    candidates: list[_Candidate], indexed_letters: frozenset[str], formula_cache: FormulaCache
) -> list[Formula]:
    """Return the formulas of one line. Tentative ones, such as `X - Y`, count only if a certain one parses."""
    formulas: list[Formula] = []
    has_certain_formula = False
    for candidate in candidates:
        if formulas and candidate.start < formulas[-1].end:  # windows overlap in context words, such as `sinx`
            continue
        if tex := formula_cache.emitter.convert_tokens(candidate.tokens, candidate.token_types, indexed_letters):
            formulas.append(Formula(start=candidate.start, end=candidate.end, tex=tex))
            has_certain_formula |= candidate.is_certain
    return formulas if has_certain_formula else []


def _find_candidates(line: str, line_offset: int) -> Iterator[_Candidate]:
    for window_start, window_end in find_windows(line):
        tokens = tokenize(line[window_start:window_end])
        segments = find_segments(tuple(map(_get_tag, tokens)))
        if not segments:
            continue
        offsets = list(accumulate(map(_get_width, tokens), initial=window_start))
        for segment in segments:
            start = offsets[segment.start] + tokens[segment.start].leading_spaces
            end = offsets[segment.end]
            if max_confidence := get_max_confidence(line, start, end):
                yield _Candidate(
                    tokens=tokens[segment.start : segment.end],
                    token_types=segment.token_types,
                    start=line_offset + start,
                    end=line_offset + end,
                    is_certain=segment.is_certain and max_confidence is Confidence.CERTAIN,
                )
