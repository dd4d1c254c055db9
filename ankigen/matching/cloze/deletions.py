"""The deletions of a cloze question with their context, and the links between those of equal text."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.cloze import find_marked_deletions
from ankigen.syntax.placeholders import strip_cloze_markers

_CONTEXT_LENGTH = 80
_COMPARED_LENGTHS = (32, 16, 8, 6, 4, 3, 2, 1, 0)  # letters of context on each side, longest first
_NON_WORD = define_pattern(r"\W+")


class Deletion(Record, frozen=True):
    text: str
    before: str  # the context, including the text of other deletions
    after: str


def list_deletions(question: str) -> list[Deletion]:
    """Return all deletions, including nested ones, in order of opening."""
    text = strip_cloze_markers(question)
    return [
        Deletion(
            text=text[marked.start : marked.end].strip(),
            before=text[max(0, marked.start - _CONTEXT_LENGTH) : marked.start],
            after=text[marked.end : marked.end + _CONTEXT_LENGTH],
        )
        for marked in find_marked_deletions(question)
    ]


def link_equal_deletions(old: Sequence[Deletion], new: Sequence[Deletion]) -> dict[int, int]:
    """Return old indexes by new index for deletions of equal text. The longest common context decides a tie."""
    old, new = list(map(_normalize_context, old)), list(map(_normalize_context, new))
    links: dict[int, int] = {}
    for length in _COMPARED_LENGTHS:
        # The following words come before the preceding ones, since they tell `2 legs` from `2 wings`.
        for before_length, after_length in ((length, length), (0, 2 * length), (2 * length, 0)):
            if len(links) == min(len(old), len(new)):
                return links
            _link_by_context(old, new, before_length, after_length, links)
    return links


def _link_by_context(
    old: Sequence[Deletion], new: Sequence[Deletion], before_length: int, after_length: int, links: dict[int, int]
) -> None:
    def get_key(deletion: Deletion) -> Hashable:
        before, after = deletion.before[:before_length], deletion.after[:after_length]
        lacks_context = (before_length or after_length) and not (before or after)
        return None if lacks_context else (deletion.text, before, after)

    old_indexes: dict[Hashable, list[int]] = defaultdict(list)
    for old_index in sorted(set(range(len(old))) - set(links.values()), reverse=True):
        old_indexes[get_key(old[old_index])].append(old_index)
    old_indexes.pop(None, None)
    for new_index, deletion in enumerate(new):
        if new_index not in links and (candidates := old_indexes.get(get_key(deletion))):
            links[new_index] = candidates.pop()


def _normalize_context(deletion: Deletion) -> Deletion:
    """Return `deletion` with only the letters of its context, nearest first."""
    before, after = (_NON_WORD.sub("", context.lower()) for context in (deletion.before, deletion.after))
    return deletion._replace(before=before[::-1], after=after)
