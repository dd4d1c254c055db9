"""Decides whether a run of tokens is a formula.

A wrongly typeset line costs far more than a missed one, so a run needs evidence of mathematics and no veto.
"""

from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from ankigen.formulas.rules.counterevidence_rules import CODE_CONTEXT_RULES, RUN_COUNTEREVIDENCE_RULES
from ankigen.formulas.rules.evidence_rules import EVIDENCE_RULES
from ankigen.formulas.rules.notation import TYPE_BY_TAG, Tags, expand_tags

_MIN_SYMBOLS_PER_WORD = 3
_WORD = expand_tags("word|identifier")
_SYMBOLIC = expand_tags("VARIABLE|product|capitals|differential")
_FUNCTION_NAME = expand_tags("word|acronym|routine|VARIABLE")
_ARGUMENT = expand_tags("SYMBOL|OPERATOR|SCRIPT|separator|prime")
_NEVER_IN_CODE = expand_tags("greek|superscript|subscript|accent")
_EQUATION_PARTS = (
    expand_tags("VARIABLE"),
    expand_tags("plus|minus|star|times") | expand_tags("_hyphen"),
    expand_tags("RELATION"),
)


class Confidence(Enum):
    CERTAIN = auto()
    TENTATIVE = auto()  # typeset only on a line that also holds a certain formula


def has_code_context(window: Tags) -> bool:
    return "code" in CODE_CONTEXT_RULES.match_positions(window)


@lru_cache(maxsize=1 << 12)
def classify_run(run: tuple[str, ...], is_near_code: bool) -> Confidence | None:
    """Return the confidence that the tags `run` are a formula, or None if they stay text."""
    padded_run = ("edge", *run, "edge")
    evidence = EVIDENCE_RULES.match_positions(padded_run)
    if "veto" in evidence:
        return None
    if "strong" in evidence or _is_function_definition(run):
        return Confidence.CERTAIN
    word_count = _count_words(padded_run)
    if "weak" not in evidence and not _is_equation(run):
        is_tentative = "faint" in evidence and not is_near_code and word_count == 0
        return Confidence.TENTATIVE if is_tentative else None
    symbol_count = sum(tag in _SYMBOLIC for tag in run)
    if symbol_count < _MIN_SYMBOLS_PER_WORD * word_count:
        return Confidence.TENTATIVE if symbol_count > word_count else None
    return _apply_counterevidence(padded_run, is_near_code)


def _apply_counterevidence(padded_run: Tags, is_near_code: bool) -> Confidence | None:
    if not _NEVER_IN_CODE.isdisjoint(padded_run):
        return Confidence.CERTAIN
    counterevidence = RUN_COUNTEREVIDENCE_RULES.match_positions(padded_run)
    if "reject" in counterevidence:
        return None
    if is_near_code or "faint" in counterevidence:
        return Confidence.TENTATIVE
    return Confidence.CERTAIN


def _is_function_definition(run: Tags) -> bool:
    """Return whether `run` has the form `depth(v) = 3`. Code never assigns to a call."""
    if "close" not in run or run[0] not in _FUNCTION_NAME or run[1] != "paren":
        return False
    close_index = run.index("close")
    arguments = set(run[2:close_index])
    has_operand = not arguments.isdisjoint(_SYMBOLIC) or arguments == {"number"}
    is_assigned = len(run) > close_index + 2 and TYPE_BY_TAG[run[close_index + 1]] == "equals"
    return arguments <= _ARGUMENT and has_operand and is_assigned and run[-1] not in _WORD


def _is_equation(run: Tags) -> bool:
    """Return whether `run` has all `_EQUATION_PARTS`. No rule can express this, since they need not be adjacent."""
    return not any(part.isdisjoint(run) for part in _EQUATION_PARTS)


def _count_words(tags: Tags) -> int:
    return sum(tag in _WORD and previous_tag != "underscore" for previous_tag, tag in pairwise(tags))
