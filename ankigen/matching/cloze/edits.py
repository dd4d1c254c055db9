"""Links the cloze deletions whose text was edited."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from rapidfuzz.distance import Postfix, Prefix

from ankigen.matching.cloze.deletions import Deletion
from ankigen.matching.diff import diff_texts
from ankigen.matching.rules import MIN_STRONG_SIMILARITY
from ankigen.matching.tokenizer import TokenizedText, Tokens

MIN_CORRECTION_CONTEXT = 3  # unchanged tokens around a deletion whose text was replaced

_SEARCH_RADIUS = 8  # deletions on each side of the same offset, which keeps the time linear
_LIST_DELIMITERS = (",", "、", " -")


class _LinkStrength(IntEnum):
    NONE = 0
    CORRECTED = 1  # other text in the same context
    OVERLAPPING = 2
    SIMILAR = 3


class _TokenizedDeletion:
    def __init__(self, deletion: Deletion) -> None:
        self.source = deletion
        self.text = TokenizedText(deletion.text)
        self.before = TokenizedText(deletion.before).tokens
        self.after = TokenizedText(deletion.after).tokens


def get_comparison_key(text: str) -> Tokens:
    """Return a key that is equal for texts that differ only in markup."""
    return TokenizedText(text).tokens or (text,)


def is_light_edit(old: TokenizedText, new: TokenizedText) -> bool:
    """Return whether `new` is an edit of `old`, judged without any context."""
    diff = diff_texts(old, new)
    if not new.tokens or diff.variants or diff.has_symbol_hunk:
        return False
    return diff.is_respelling or diff.similarity >= MIN_STRONG_SIMILARITY


def link_edited_deletions(old: Sequence[Deletion], new: Sequence[Deletion], links: Mapping[int, int]) -> dict[int, int]:
    """Return further old indexes by new index, for the deletions that `links` lacks."""
    linked_indexes = set(links.values())
    old_deletions = [
        (index, _TokenizedDeletion(old[index])) for index in range(len(old)) if index not in linked_indexes
    ]
    new_deletions = [(index, _TokenizedDeletion(new[index])) for index in range(len(new)) if index not in links]
    # If most deletions were replaced, the sentence states another fact.
    allows_correction = len(old_deletions) == 1 or 2 * len(links) >= len(old)
    ranks = {}
    for offset, (new_index, new_deletion) in enumerate(new_deletions):
        for old_index, old_deletion in old_deletions[max(0, offset - _SEARCH_RADIUS) : offset + _SEARCH_RADIUS + 1]:
            strength, context_length = _rate_link(old_deletion, new_deletion, allows_correction)
            if strength:
                ranks[new_index, old_index] = (-strength, -context_length, abs(new_index - old_index))
    added_links: dict[int, int] = {}
    for new_index, old_index in sorted(ranks, key=ranks.__getitem__):
        if new_index not in added_links and old_index not in linked_indexes:
            added_links[new_index] = old_index
            linked_indexes.add(old_index)
    return added_links


def _rate_link(old: _TokenizedDeletion, new: _TokenizedDeletion, allows_correction: bool) -> tuple[_LinkStrength, int]:
    """Return the strength of a link, and the number of context tokens that both deletions have."""
    before_length, after_length = Postfix.similarity(old.before, new.before), Prefix.similarity(old.after, new.after)
    context_length = before_length + after_length
    if is_light_edit(old.text, new.text):
        return _LinkStrength.SIMILAR, context_length
    diff = diff_texts(old.text, new.text)
    if diff.is_extension and diff.similarity > 0 and (context_length or _has_moved_markers(old.source, new.source)):
        return _LinkStrength.OVERLAPPING, context_length
    has_same_start = before_length or not (old.before or new.before)
    has_same_end = after_length or not (old.after or new.after)
    if allows_correction and has_same_start and has_same_end:
        if diff.is_respelling:
            return _LinkStrength.OVERLAPPING, context_length
        if context_length >= MIN_CORRECTION_CONTEXT and not _is_list_item(new.source):
            return _LinkStrength.CORRECTED, context_length
    return _LinkStrength.NONE, context_length


def _has_moved_markers(old: Deletion, new: Deletion) -> bool:
    """Return whether the longer deletion is the shorter one plus some of its context."""
    shorter, longer = sorted((old, new), key=lambda deletion: len(deletion.text))
    return longer.text in shorter.before + shorter.text + shorter.after


def _is_list_item(deletion: Deletion) -> bool:
    """Return whether `deletion` is in a list, where the context does not determine the item."""
    return deletion.before.rstrip().endswith(_LIST_DELIMITERS) or (
        deletion.after.startswith(_LIST_DELIMITERS) and deletion.before.rstrip().endswith(":")
    )
