"""Random releases of the benchmark's decks, in which many different facts have almost the same words."""

import sys

import pytest
from support.paths import REPOSITORY_ROOT

sys.path.append(str(REPOSITORY_ROOT / "benchmarks"))
from matching_decks import DECKS
from matching_releases import EDITS, score_releases

SEEDS = range(12)
MAX_MISSED_SHARE = 0.03
DECKS_WITH_SYNONYMS = ("German words", "Japanese words")  # a synonym in the same position is an edit


@pytest.mark.parametrize("deck", DECKS)
def test_nearly_all_edits_are_kept_and_no_other_fact_inherits_a_guid(deck):
    score = score_releases(DECKS[deck](), SEEDS)
    if deck in DECKS_WITH_SYNONYMS:
        assert [error for error in score.wrong if error.old.answer != error.new.answer] == []
    else:
        assert score.wrong == []
    assert len(score.missed) <= MAX_MISSED_SHARE * sum(score.counts[edit_name] for edit_name in EDITS)
