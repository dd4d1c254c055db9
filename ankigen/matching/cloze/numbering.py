"""Gives each cloze deletion the card number that its text had before.

A group is the set of deletions to which the author gave one number. Each group is one card.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count

from ankigen.matching.cloze.deletions import Deletion, link_equal_deletions, list_deletions

_RECENT_CARD_COUNT = 32  # the empty cards that are searched for a text that returns with an edit
_TEXT_SEPARATOR = " … "  # between the deletions of one card; the lock stores it

_Claim = tuple[int, int]  # a group and the card number that it asks for


def assign_cloze_numbers(
    old_question: str,
    old_numbers: Sequence[int],
    empty_cards: Mapping[int, str],
    new_question: str,
    groups: Sequence[int],
) -> tuple[list[int], dict[int, str]]:
    """Return the card number of each deletion of `new_question`, and the last text of each card that is now empty.

    `old_numbers` and `groups` have a value for each deletion of their question, in order of opening.
    """
    old, new = list_deletions(old_question), list_deletions(new_question)
    old_texts = _join_texts(old, old_numbers)
    allocator = _CardAllocator(_join_texts(new, groups), old_texts, empty_cards)
    links = dict(enumerate(range(len(old)))) if old_question == new_question else link_equal_deletions(old, new)
    claims = _rank_claims(links, old_numbers, groups)
    # Whole cards go first and returning ones next, so that undoing a merge or a split restores both cards.
    allocator.grant_claims((group, number) for group, number in claims if allocator.texts[group] == old_texts[number])
    allocator.grant_claims(allocator.find_returning_cards(lambda text: text))
    allocator.grant_claims(claims)
    if allocator.unclaimed_cards and allocator.list_waiting_groups():
        from ankigen.matching.cloze.edits import get_comparison_key, link_edited_deletions

        allocator.grant_claims(allocator.find_returning_cards(get_comparison_key))
        allocator.grant_claims(_rank_claims(link_edited_deletions(old, new, links), old_numbers, groups))
        allocator.grant_claims(allocator.find_edited_returning_cards())
    allocator.allocate_unused_numbers()
    return [allocator.numbers[group] for group in groups], allocator.unclaimed_cards


class _CardAllocator:
    def __init__(self, texts: Mapping[int, str], old_texts: Mapping[int, str], empty_cards: Mapping[int, str]) -> None:
        self.texts = texts  # by group
        self.numbers: dict[int, int] = {}  # by group
        self.unclaimed_cards = {**empty_cards, **old_texts}
        self._empty_cards = empty_cards

    def list_waiting_groups(self) -> list[int]:
        return [group for group in self.texts if group not in self.numbers]

    def grant_claims(self, claims: Iterable[_Claim]) -> None:
        for group, number in claims:
            if group not in self.numbers and number in self.unclaimed_cards:
                self.numbers[group] = number
                del self.unclaimed_cards[number]

    def find_returning_cards(self, get_key: Callable[[str], Hashable]) -> Iterator[_Claim]:
        """Yield each waiting group with an empty card whose text has the same key: that of its number, if any."""
        numbers_by_key: dict[Hashable, list[int]] = defaultdict(list)
        for number in sorted(self._empty_cards.keys() & self.unclaimed_cards.keys()):
            numbers_by_key[get_key(self._empty_cards[number])].append(number)
        for group in self.list_waiting_groups():
            if numbers := numbers_by_key.get(get_key(self.texts[group])):
                number = group if group in numbers else numbers[0]
                numbers.remove(number)
                yield group, number

    def find_edited_returning_cards(self) -> Iterator[_Claim]:
        from ankigen.matching.cloze.edits import is_light_edit
        from ankigen.matching.tokenizer import TokenizedText

        recent_cards = list(self._empty_cards.items())[-_RECENT_CARD_COUNT:]
        old_texts = {number: TokenizedText(text) for number, text in recent_cards}
        for group in self.list_waiting_groups():
            new_text = TokenizedText(self.texts[group])
            yield from ((group, number) for number, text in old_texts.items() if is_light_edit(text, new_text))

    def allocate_unused_numbers(self) -> None:
        """Give each waiting group its own number if no card ever had it, else the lowest such number."""
        used_numbers = {*self.unclaimed_cards, *self.numbers.values()}
        self.numbers |= {group: group for group in self.list_waiting_groups() if group not in used_numbers}
        used_numbers.update(self.numbers.values())
        unused_numbers = (number for number in count(1) if number not in used_numbers)
        self.numbers |= dict(zip(self.list_waiting_groups(), unused_numbers, strict=False))


def _join_texts(deletions: Sequence[Deletion], numbers: Sequence[int]) -> dict[int, str]:
    """Return the text that each of `numbers` hides."""
    texts: dict[int, list[str]] = defaultdict(list)
    for deletion, number in zip(deletions, numbers, strict=True):
        texts[number].append(deletion.text)
    return {number: _TEXT_SEPARATOR.join(parts) for number, parts in texts.items()}


def _rank_claims(links: Mapping[int, int], old_numbers: Sequence[int], groups: Sequence[int]) -> list[_Claim]:
    """Return each group with the old cards of its deletions: those with most deletions first, then equal numbers."""
    counts = Counter((groups[new_index], old_numbers[old_index]) for new_index, old_index in sorted(links.items()))
    return sorted(counts, key=lambda claim: (-counts[claim], claim[0] != claim[1]))
