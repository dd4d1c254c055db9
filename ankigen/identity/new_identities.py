"""Generates the GUID, note id and modified time of each note that cannot take them from the lock."""

from collections.abc import Mapping, Sequence

from ankigen.anki.ids import generate_note_ids
from ankigen.identity.guids import derive_guids
from ankigen.lockfile import Lock, NoteRecord
from ankigen.model import NoteType, Origin, RenderedNote
from ankigen.record import Record


class NewIdentity(Record, frozen=True):
    guid: str  # empty for a paired note, which needs only `note_id`
    note_id: int
    modified_time: int


def generate_identities(
    notes: Sequence[RenderedNote],
    paired: Mapping[int, NoteRecord],
    note_types: Mapping[str, NoteType],
    lock: Lock,
    implicit_decks: Mapping[str, str],
    build_time: int,
) -> dict[int, NewIdentity]:
    """Return an identity, by note index, for each note that is not in `paired` or whose note id is not unique.

    Two git branches can assign one note id to different notes. The first record in `lock` keeps it.
    """
    guids_by_note_id = {record.note_id: record.guid for record in reversed(lock.notes)}
    indexes = [
        index
        for index in range(len(notes))
        if index not in paired or guids_by_note_id[paired[index].note_id] != paired[index].guid
    ]
    if not indexes:
        return {}
    origins = {index: origin for index in indexes if (origin := notes[index].note.origin)}

    derived_indexes = [index for index in indexes if index not in origins and index not in paired]
    used_guids = {record.guid for record in lock.notes} | {origin.guid for origin in origins.values()}
    derived_guids = derive_guids(notes, derived_indexes, note_types, used_guids, implicit_decks)
    guids = dict(zip(derived_indexes, derived_guids, strict=True))
    guids |= {index: origin.guid for index, origin in origins.items()}

    first_note = notes[indexes[0]]
    seed = first_note.note.deck + first_note.content_hash
    note_ids = _assign_note_ids(indexes, origins, set(guids_by_note_id), seed, build_time)
    origin_times = {index: origin.modified_time for index, origin in origins.items() if origin.modified_time > 0}
    return {
        index: NewIdentity(
            guid=guids.get(index, ""), note_id=note_ids[index], modified_time=origin_times.get(index, build_time)
        )
        for index in indexes
    }


def _assign_note_ids(
    indexes: Sequence[int], origins: Mapping[int, Origin], locked_ids: set[int], seed: str, build_time: int
) -> dict[int, int]:
    """Return a unique note id for each of `indexes`: that of the note's origin if it is unused, else a generated one."""
    origin_ids = {index: origin.note_id for index, origin in origins.items() if origin.note_id > 0}
    generated_ids = generate_note_ids(seed, len(indexes), build_time, locked_ids | set(origin_ids.values()))
    used_ids = set(locked_ids)
    note_ids = {}
    for index in indexes:
        note_id = origin_ids.get(index)
        if note_id is None or note_id in used_ids:
            note_id = next(generated_ids)
        used_ids.add(note_id)
        note_ids[index] = note_id
    return note_ids
