"""Checks the characters of a candidate and of its context, by the tables in `rules/text_rules.py`."""

from functools import lru_cache

from ankigen.formulas.classifier import Confidence
from ankigen.formulas.rules.text_rules import AMBIGUITY_RULES, FRAGMENT_RULES, LOOKALIKE_RULES

# Characters on either side of a candidate that a rule sees. The limit keeps the work linear in a line's length.
_CONTEXT_LENGTH = 60
# A longer candidate stays text: no card has room for it, and some patterns are quadratic in this length.
_MAX_CANDIDATE_LENGTH = 1000


def get_max_confidence(line: str, start: int, end: int) -> Confidence | None:
    """Return the highest confidence that the text rules allow for `line[start:end]`, or None if it stays text."""
    if end - start > _MAX_CANDIDATE_LENGTH:
        return None
    source_text = line[start:end]
    text_before = line[max(start - _CONTEXT_LENGTH, 0) : start]
    text_after = line[end : end + _CONTEXT_LENGTH]
    if FRAGMENT_RULES.match_text(f"{text_before}⟪{source_text}⟫{text_after}"):
        return None
    return classify_source_text(source_text)


@lru_cache(maxsize=1 << 12)
def classify_source_text(source_text: str) -> Confidence | None:
    result = AMBIGUITY_RULES.match_text(source_text) or LOOKALIKE_RULES.match_text(source_text)
    if result == "reject":
        return None
    return Confidence.TENTATIVE if result == "tentative" else Confidence.CERTAIN
