"""The matcher's entry point: copied files apart, then equal notes, then edited notes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set

from ankigen.matching.copies import FileCopy
from ankigen.matching.exact import pair_equal_notes
from ankigen.matching.pairing import Matching, NoteText, Pairing


def match_notes(
    old: Sequence[NoteText],
    new: Sequence[NoteText],
    fixed_pairs: Mapping[int, int] = {},
    versions: Mapping[int, Sequence[NoteText]] = {},
    copies: Sequence[FileCopy] = (),
) -> Matching:
    """Pair the notes of two lists, each in source order.

    `fixed_pairs` maps new indexes to old ones. `versions` has, by old index, other texts that a note may match by.
    `copies` is the result of `find_copies`.
    """
    pairing = Pairing(old, new, versions)
    pairing.add_pairs(fixed_pairs)
    reasons = _pair_copies_separately(pairing, copies) if copies else {}
    pair_equal_notes(pairing)
    if pairing.is_complete:
        return Matching(pairs=pairing.pairs, doubts={}, reasons=reasons)
    from ankigen.matching.assignment import pair_edited_notes

    matching = pair_edited_notes(pairing)
    return matching._replace(reasons=reasons | matching.reasons)


def _pair_copies_separately(pairing: Pairing, copies: Sequence[FileCopy]) -> dict[int, str]:
    """Match each copy on its own, and the other files together. Return the reasons of the added pairs.

    Otherwise the unchanged text of a copy would outrank an edit of the original.
    """
    locked_files = {text.file for text in pairing.old if not text.removed}
    copy_files = {copy.file for copy in copies if copy.is_whole_file or copy.file not in locked_files}
    old_groups = _group_indexes(pairing.old, pairing.unmatched_old, copy_files)
    reasons = {}
    for group, new_indexes in _group_indexes(pairing.new, pairing.unmatched_new, copy_files).items():
        old_indexes = old_groups[group]
        matching = match_notes(
            [pairing.old[index] for index in old_indexes],
            [pairing.new[index] for index in new_indexes],
            versions={position: pairing.get_versions(index)[1:] for position, index in enumerate(old_indexes)},
        )
        for new_position, old_position in matching.pairs.items():
            pairing.try_add(new_indexes[new_position], old_indexes[old_position])
            if new_position in matching.reasons:
                reasons[new_indexes[new_position]] = matching.reasons[new_position]
    return reasons


def _group_indexes(
    texts: Sequence[NoteText], indexes: Iterable[int], copy_files: Set[str]
) -> dict[str | None, list[int]]:
    """Return `indexes` by copy file, and those of all other files under None."""
    groups: dict[str | None, list[int]] = defaultdict(list)
    for index in indexes:
        file = texts[index].file
        groups[file if file in copy_files else None].append(index)
    return groups
