"""Pairs edited notes: collects candidates, applies the rules, and accepts the best pairs first."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice, repeat

from ankigen.matching.candidates import (
    SEARCHES,
    KeyFunction,
    Position,
    find_positions,
    find_similar_pairs,
    may_be_related,
)
from ankigen.matching.diff import Hunk
from ankigen.matching.features import FeatureExtractor, PairFeatures, find_repeated_edits
from ankigen.matching.pairing import IndexPair, Matching, Pairing
from ankigen.matching.rules import Outcome, Rule, find_rule, score_pair
from ankigen.matching.tokenizer import TokenCache
from ankigen.record import Record

_MAX_ROUNDS = 8  # each accepted pair is a matched neighbour in the next round


class _Decision(Record, frozen=True):
    new_index: int
    old_index: int
    rule: Rule
    features: PairFeatures


def pair_edited_notes(pairing: Pairing) -> Matching:
    """Extend `pairing` with the pairs that a rule accepts, and return it with the doubts."""
    assigner = _Assigner(pairing)
    decisions: list[_Decision] = []
    for search in islice(chain(SEARCHES, repeat(())), _MAX_ROUNDS):
        pair_count = len(pairing.pairs)
        decisions = assigner.run_round(search)
        if pairing.is_complete or (not search and len(pairing.pairs) == pair_count):
            break
    doubts: dict[int, int] = {}
    doubted_indexes = set()
    for decision in decisions:
        is_available = decision.new_index not in doubts and decision.old_index not in doubted_indexes
        if is_available and pairing.can_add(decision.new_index, decision.old_index):
            doubts[decision.new_index] = decision.old_index
            doubted_indexes.add(decision.old_index)
            assigner.reasons[decision.new_index] = decision.rule.name
    return Matching(pairs=pairing.pairs, doubts=doubts, reasons=assigner.reasons)


class _Assigner:
    def __init__(self, pairing: Pairing) -> None:
        self.reasons: dict[int, str] = {}
        self._pairing = pairing
        self._cache = TokenCache()
        self._extractor = FeatureExtractor(pairing, self._cache)
        self._location_map = pairing.map_locations()
        self._candidates: dict[IndexPair, list[PairFeatures]] = {}  # one record for each version of the old note
        self._repeated_edits: set[Hunk] = set()

    def run_round(self, search: Sequence[KeyFunction]) -> list[_Decision]:
        """Add the candidates of `search`, and pair those that a rule accepts. Return the decisions, best first."""
        pairing = self._pairing
        self._location_map = pairing.map_locations()
        self._candidates = {pair: features for pair, features in self._candidates.items() if pairing.can_add(*pair)}
        for get_keys in search:
            self._add_candidates(find_similar_pairs(pairing, get_keys, self._cache, self._location_map))
        positions = find_positions(pairing)
        # Positions with little text in common can only be doubts, so they wait until the searches have ended.
        self._add_candidates(pair for pair in positions if not search or may_be_related(pairing, self._cache, *pair))
        self._repeated_edits.update(find_repeated_edits(self._candidates))
        decisions = []
        for pair, versions in self._candidates.items():
            for features in versions:
                decision = self._decide_pair(pair, features, positions.get(pair, Position.ELSEWHERE))
                if decision.rule.outcome is not Outcome.NEW:
                    decisions.append(decision)
        decisions.sort(key=self._rank_decision, reverse=True)
        for decision in decisions:
            if decision.rule.outcome is Outcome.SAME and pairing.try_add(decision.new_index, decision.old_index):
                if decision.features.sentence.hunks:
                    self.reasons[decision.new_index] = decision.rule.name
        return decisions

    def _add_candidates(self, pairs: Iterable[IndexPair]) -> None:
        for new_index, old_index in pairs:
            new_text = self._pairing.new[new_index]
            if (new_index, old_index) not in self._candidates and self._pairing.old[
                old_index
            ].type_key == new_text.type_key:
                self._candidates[new_index, old_index] = [
                    self._extractor.extract_features(old_text, new_text, self._location_map)
                    for old_text in self._pairing.get_versions(old_index)
                ]

    def _decide_pair(self, pair: IndexPair, features: PairFeatures, position: Position) -> _Decision:
        new_index, old_index = pair
        hunks = features.sentence.hunks
        old_location = self._pairing.old[old_index].location
        is_comparable = self._location_map[old_location] == self._pairing.new[new_index].location
        features = features._replace(
            position=position if is_comparable else Position.ELSEWHERE,
            is_repeated_edit=bool(hunks) and self._repeated_edits.issuperset(hunks),
        )
        return _Decision(new_index=new_index, old_index=old_index, rule=find_rule(features), features=features)

    def _rank_decision(self, decision: _Decision) -> tuple[float, ...]:
        old, new = self._pairing.old[decision.old_index], self._pairing.new[decision.new_index]
        return (
            score_pair(decision.features),
            decision.features.has_same_location,
            old.deck == new.deck,
            old.file == new.file,
            not old.removed,
            -decision.new_index,
            -decision.old_index,
        )
