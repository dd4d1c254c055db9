"""The matcher's input and result, and the state that its stages share."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ankigen.record import Record

Location = tuple[str, str]  # file and deck
IndexPair = tuple[int, int]  # the index of a new note and that of an old note


class NoteText(Record, frozen=True):
    type_key: str  # notes of different types never match
    question: str  # source text, with `CLOZE_START` and `CLOZE_END` around deletions
    answer: str
    file: str
    deck: str
    removed: bool = False  # absent from the last build

    @property
    def location(self) -> Location:
        return self.file, self.deck

    @property
    def content(self) -> tuple[str, str, str]:
        return self.type_key, self.question, self.answer


class Matching(Record, frozen=True):
    """Each mapping is keyed by the index of a new note. No old index occurs twice in `pairs` and `doubts`."""

    pairs: dict[int, int]
    doubts: dict[int, int]  # for an unmatched note, the unmatched old note that it may be an edit of
    reasons: dict[int, str]  # the name of the rule behind each doubt, and each pair whose question changed


class Pairing:
    """A one-to-one mapping from new indexes to old indexes, which each stage extends."""

    def __init__(
        self, old: Sequence[NoteText], new: Sequence[NoteText], versions: Mapping[int, Sequence[NoteText]]
    ) -> None:
        self.old = old
        self.new = new
        self.pairs: dict[int, int] = {}
        self.unmatched_old = dict.fromkeys(range(len(old)))  # these two are ordered sets
        self.unmatched_new = dict.fromkeys(range(len(new)))
        self._versions = versions

    @property
    def is_complete(self) -> bool:
        return not (self.unmatched_old and self.unmatched_new)

    def can_add(self, new_index: int, old_index: int) -> bool:
        return new_index in self.unmatched_new and old_index in self.unmatched_old

    def add_pairs(self, pairs: Mapping[int, int]) -> None:
        self.pairs.update(pairs)
        for new_index, old_index in pairs.items():
            del self.unmatched_new[new_index], self.unmatched_old[old_index]

    def try_add(self, new_index: int, old_index: int) -> bool:
        """Add the pair if both notes are unmatched, and return whether they were."""
        is_available = self.can_add(new_index, old_index)
        if is_available:
            self.add_pairs({new_index: old_index})
        return is_available

    def get_versions(self, old_index: int) -> Sequence[NoteText]:
        """Return the text of an old note, and its texts on other git branches."""
        return (self.old[old_index], *self._versions.get(old_index, ()))

    def map_locations(self) -> dict[Location, Location]:
        """Map the location of each unmatched old note to the new location of most matched notes from there."""
        locations = {text.location for index in self.unmatched_old for text in self.get_versions(index)}
        files = {file for file, _ in locations}
        move_counts = Counter(
            (self.old[old_index].location, self.new[new_index].location)
            for new_index, old_index in self.pairs.items()
            if self.old[old_index].file in files
        )
        # The last move of a location wins: the most frequent one or, in a tie, the one that stays.
        moves = sorted(move_counts, key=lambda move: (move_counts[move], move[0] == move[1]))
        return {location: location for location in locations} | dict(moves)
