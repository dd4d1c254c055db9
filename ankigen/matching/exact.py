"""Pairs the notes whose source text is unchanged. Most builds need no other stage."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import compress, count
from operator import ne

from ankigen.matching.pairing import Location, NoteText, Pairing
from ankigen.syntax.placeholders import strip_cloze_markers

# Returns the key of a note at a location, or None to exclude the note.
_KeyFunction = Callable[[NoteText, Location], Hashable]


def pair_equal_notes(pairing: Pairing) -> None:
    _pair_common_ends(pairing)
    _pair_by_key(pairing, _get_located_content)
    _pair_by_key(pairing, lambda text, _: text.content, unique_only=True)
    if pairing.is_complete:
        return
    location_map = pairing.map_locations()
    _pair_by_key(pairing, _get_located_content, location_map, include_removed=True)
    _pair_by_key(pairing, lambda text, _: (text.content, text.deck))
    _pair_by_key(pairing, lambda text, _: (text.content, text.file))
    _pair_by_key(pairing, lambda text, _: text.content)
    # An edited answer may equal that of a note which was removed from another deck. It is still an edit.
    _pair_unchanged_questions(pairing, location_map)
    _pair_by_key(pairing, lambda text, _: text.content, include_removed=True)


def _get_located_content(text: NoteText, location: Location) -> Hashable:
    return text.content, location


def _get_located_question(text: NoteText, location: Location) -> Hashable:
    return text.type_key, strip_cloze_markers(text.question), location


def _pair_common_ends(pairing: Pairing) -> None:
    """Pair the common prefix and suffix of each file's two versions, which is faster than hashing every note."""
    old, new = pairing.old, pairing.new
    old_groups = _group_by_file(old, [index for index in pairing.unmatched_old if not old[index].removed])
    for file, new_indexes in _group_by_file(new, pairing.unmatched_new).items():
        old_indexes = old_groups[file]
        for _ in ("prefix", "suffix"):
            differences = map(ne, map(new.__getitem__, new_indexes), map(old.__getitem__, old_indexes))
            common_count = next(compress(count(), differences), min(len(new_indexes), len(old_indexes)))
            pairing.add_pairs(dict(zip(new_indexes[:common_count], old_indexes, strict=False)))
            old_indexes, new_indexes = old_indexes[common_count:][::-1], new_indexes[common_count:][::-1]


def _group_by_file(texts: Sequence[NoteText], indexes: Iterable[int]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for index in indexes:
        groups[texts[index].file].append(index)
    return groups


def _pair_unchanged_questions(pairing: Pairing, location_map: Mapping[Location, Location]) -> None:
    """Pair each question that occurs once at its location, unless a note with a new question may have its answer."""
    old_texts = [text for index in pairing.unmatched_old for text in pairing.get_versions(index)]
    new_texts = [pairing.new[index] for index in pairing.unmatched_new]
    old_questions = {strip_cloze_markers(text.question) for text in old_texts}
    rivals = [text for text in new_texts if strip_cloze_markers(text.question) not in old_questions]
    if len(rivals) == len(new_texts):
        return
    contested_locations = {text.location for text in rivals}
    contested_answers = {text.answer for text in rivals} - {""}
    removed_contents = {text.content for text in old_texts if text.removed}
    files = {text.file for text in (*old_texts, *new_texts)}
    repeated_keys = _find_repeated_questions(pairing.old, files, location_map)
    repeated_keys |= _find_repeated_questions(pairing.new, files, {})
    # The next stage would give these to a removed note, so they cannot wait for the rules.
    urgent_keys = {_get_located_question(text, text.location) for text in new_texts if text.content in removed_contents}

    def get_key(text: NoteText, location: Location) -> Hashable:
        key = _get_located_question(text, location)
        is_contested = location in contested_locations or text.answer in contested_answers
        return None if key in repeated_keys or (is_contested and key not in urgent_keys) else key

    _pair_by_key(pairing, get_key, location_map)


def _find_repeated_questions(
    texts: Iterable[NoteText], files: set[str], location_map: Mapping[Location, Location]
) -> set[Hashable]:
    key_counts = Counter(
        _get_located_question(text, location_map.get(text.location, text.location))
        for text in texts
        if text.file in files and not text.removed
    )
    return {key for key, key_count in key_counts.items() if key_count > 1}


def _pair_by_key(
    pairing: Pairing,
    get_key: _KeyFunction,
    location_map: Mapping[Location, Location] = {},
    *,
    include_removed: bool = False,
    unique_only: bool = False,
) -> None:
    """Pair the unmatched notes that have equal keys. With `unique_only`, skip a key that several notes have."""
    if pairing.is_complete:
        return
    old_groups: dict[Hashable, dict[int, None]] = defaultdict(dict)
    for old_index in pairing.unmatched_old:
        if include_removed or not pairing.old[old_index].removed:
            for text in pairing.get_versions(old_index):
                old_groups[get_key(text, location_map.get(text.location, text.location))][old_index] = None
    old_groups.pop(None, None)
    keys = {index: get_key(pairing.new[index], pairing.new[index].location) for index in pairing.unmatched_new}
    key_counts = Counter(keys.values())
    ambiguous_keys = {}
    for new_index, key in keys.items():
        old_indexes = old_groups.get(key, {})
        if len(old_indexes) == key_counts[key] == 1:
            pairing.try_add(new_index, next(iter(old_indexes)))
        elif old_indexes:
            ambiguous_keys[new_index] = key
    if not unique_only:
        _pair_duplicates(pairing, ambiguous_keys, old_groups)


def _pair_duplicates(
    pairing: Pairing, keys: Mapping[int, Hashable], old_groups: Mapping[Hashable, Mapping[int, None]]
) -> None:
    """Pair notes that share a key: those beside a matched neighbour first, and the others in source order."""
    for step in (1, -1):
        for new_index in list(keys)[::step]:
            anchor = pairing.pairs.get(new_index - step)
            if anchor is not None and anchor + step in old_groups[keys[new_index]]:
                pairing.try_add(new_index, anchor + step)
    queues = {key: iter(old_groups[key]) for key in set(keys.values())}
    for new_index, key in keys.items():
        if new_index in pairing.unmatched_new:
            for old_index in queues[key]:
                if pairing.try_add(new_index, old_index):
                    break
