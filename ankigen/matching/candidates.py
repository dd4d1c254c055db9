"""Finds the few old notes that each new note is compared with, in time linear in the number of notes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import groupby, islice, takewhile

from ankigen.matching.pairing import IndexPair, Location, Pairing
from ankigen.matching.tokenizer import TokenCache, TokenizedNote, Tokens, is_word

MAX_DRIFT = 3  # insertions or removals between a note and its matched neighbour

_MAX_ANCHOR_DISTANCE = 16  # farther from a matched neighbour, only a gap of equal length gives a position
_MAX_NOTES_PER_KEY = 8  # a key that more old notes have identifies none of them
_KEY_WEIGHT = 840  # divisible by every note count: integer sums do not depend on the order of a set
_CANDIDATE_COUNT = 3
_MAX_SPELLING_KEY_LENGTH = 32

KeyFunction = Callable[[TokenizedNote, Location], Iterable[Hashable]]


class Position(IntEnum):
    ELSEWHERE = 0
    NEARBY = 1  # at about the same offset from a matched neighbour
    IN_PLACE = 2  # at the same offset between the same two matched neighbours


def _get_field_keys(note: TokenizedNote, location: Location) -> Iterable[Hashable]:
    question, answer = note.sentence.tokens, note.answer.tokens
    symbols = tuple(token for token in question if not is_word(token))
    keys = [("question", question), ("answer", answer), ("both", question, answer), ("symbols", symbols, answer)]
    return [*keys, *((key, location) for key in keys), ("visible", note.question.tokens)]


def _get_word_keys(note: TokenizedNote, _: Location) -> Iterable[Hashable]:
    return {*note.sentence.tokens, *note.answer.tokens}


def _get_phrase_keys(note: TokenizedNote, _: Location) -> Iterable[Hashable]:
    """Return token n-grams, for decks in which no single word is rare."""
    tokens = note.sentence.tokens + note.answer.tokens
    return {*_hash_ngrams(tokens, 2), *_hash_ngrams(tokens, 4)}


def _get_spelling_keys(note: TokenizedNote, _: Location) -> Iterable[Hashable]:
    """Return a short question with each letter omitted in turn. A typo and its correction share one of these."""
    letters = "".join(note.sentence.tokens)
    if len(letters) > _MAX_SPELLING_KEY_LENGTH:
        return ()
    return {letters[:offset] + letters[offset + 1 :] for offset in range(len(letters) + 1)}


def _hash_ngrams(tokens: Tokens, size: int) -> Iterator[int]:
    return map(hash, zip(*(tokens[start:] for start in range(size)), strict=False))


# One search for each round of the assignment, by increasing cost. Each sees only the notes that are still unmatched.
SEARCHES: Sequence[Sequence[KeyFunction]] = (
    (_get_field_keys, _get_word_keys),
    (_get_phrase_keys,),
    (_get_spelling_keys,),
)


def find_similar_pairs(
    pairing: Pairing, get_keys: KeyFunction, cache: TokenCache, location_map: Mapping[Location, Location]
) -> Iterator[IndexPair]:
    """Yield each unmatched new note with the unmatched old notes that share most of its rare keys."""
    index: dict[Hashable, list[int]] = defaultdict(list)
    for old_index in pairing.unmatched_old:
        versions = pairing.get_versions(old_index)
        for key in {key for text in versions for key in get_keys(cache[text], location_map[text.location])}:
            index[key].append(old_index)
    for new_index in pairing.unmatched_new:
        text = pairing.new[new_index]
        scores: dict[int, int] = {}
        for old_indexes in filter(None, map(index.get, get_keys(cache[text], text.location))):
            if len(old_indexes) <= _MAX_NOTES_PER_KEY:
                for old_index in old_indexes:
                    scores[old_index] = scores.get(old_index, 0) + _KEY_WEIGHT // len(old_indexes)
        ranks = [(score, -abs(old_index - new_index), old_index) for old_index, score in scores.items()]
        best_ranks = sorted(ranks, reverse=True)[:_CANDIDATE_COUNT]
        for score, _, old_index in best_ranks:
            if 2 * score >= best_ranks[0][0] and may_be_related(pairing, cache, new_index, old_index):
                yield new_index, old_index


def may_be_related(pairing: Pairing, cache: TokenCache, new_index: int, old_index: int) -> bool:
    """Return whether the questions or the answers share enough tokens to be worth a diff."""
    new = cache[pairing.new[new_index]]
    for text in pairing.get_versions(old_index):
        old = cache[text]
        if _shares_tokens(old.sentence.tokens, new.sentence.tokens) or _shares_tokens(
            old.answer.tokens, new.answer.tokens
        ):
            return True
    return False


def _shares_tokens(old_tokens: Tokens, new_tokens: Tokens) -> bool:
    """Return whether half of the shorter text is in the other. One token counts as shared, since it may have a typo."""
    shared_count = len(set(old_tokens).intersection(new_tokens))
    return 2 * (shared_count + 1) > min(len(old_tokens), len(new_tokens)) > 0


def find_positions(pairing: Pairing) -> dict[IndexPair, Position]:
    """Return the pairs of unmatched notes that follow or precede the same matched note. Removed notes are skipped."""
    matched_old = set(pairing.pairs.values())
    live_indexes = [index for index, text in enumerate(pairing.old) if not text.removed or index in matched_old]
    offsets = {old_index: offset for offset, old_index in enumerate(live_indexes)}
    list_ends = {-1: -1, len(pairing.new): len(live_indexes)}

    def get_gap(anchor: int, step: int, max_length: int) -> list[int]:
        """Return the unmatched old notes that follow the partner of the new note `anchor` in direction `step`."""
        start = list_ends[anchor] if anchor in list_ends else offsets[pairing.pairs[anchor]]
        old_indexes = map(live_indexes.__getitem__, range(start + step, len(live_indexes) if step > 0 else -1, step))
        return list(islice(takewhile(pairing.unmatched_old.__contains__, old_indexes), max_length))

    positions = {}
    for run in _split_runs(pairing.unmatched_new):
        forward_gap = get_gap(run[0] - 1, 1, len(run) + MAX_DRIFT)
        backward_gap = get_gap(run[-1] + 1, -1, len(run) + MAX_DRIFT)
        for new_indexes, gap in ((run, forward_gap), (run[::-1], backward_gap)):
            for offset, new_index in enumerate(new_indexes[:_MAX_ANCHOR_DISTANCE]):
                for old_index in gap[max(0, offset - MAX_DRIFT) : offset + MAX_DRIFT + 1]:
                    positions[new_index, old_index] = Position.NEARBY
        if len(forward_gap) == len(run) and forward_gap == backward_gap[::-1]:
            positions.update(dict.fromkeys(zip(run, forward_gap, strict=True), Position.IN_PLACE))
    return positions


def _split_runs(indexes: Iterable[int]) -> list[list[int]]:
    """Split ascending `indexes` into runs of consecutive values."""
    groups = groupby(enumerate(indexes), key=lambda item: item[1] - item[0])
    return [[index for _, index in group] for _, group in groups]
