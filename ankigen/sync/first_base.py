"""Infers a base for a note that reached Anki another way: imported by hand, or synced from another machine."""

from collections.abc import Mapping, Set

from ankigen.lockfile import NoteRecord
from ankigen.model import NoteType
from ankigen.patterns import define_pattern
from ankigen.render.note import compute_content_hash
from ankigen.sync.base import BaseNote
from ankigen.sync.inputs import CollectionNote, CollectionSide, TextNote, TextSide
from ankigen.syntax.placeholders import CLOZE_START

_NUMBERED_OPENER = define_pattern(r"\{\{c([1-9]\d{0,8})::")
_DERIVED_GUID = define_pattern(r"[0-9a-f]{16}")


def is_derived_guid(guid: str) -> bool:
    """Return whether ankigen made `guid`. Anki's own have at most ten characters."""
    return _DERIVED_GUID.fullmatch(guid) is not None


def list_user_added_ids(collection: CollectionSide, guids: Mapping[str, str]) -> list[int]:
    """Return the ids of the added notes that ankigen did not make. `guids` has the known GUIDs by note id."""
    return [key for key in collection.added_note_ids if not is_derived_guid(guids.get(str(key), ""))]


def list_cloze_numbers(fields: Mapping[str, str], note_type: NoteType) -> list[int]:
    """Return the number of each deletion in the Anki `fields`, in order of opening. Number 0 makes no card."""
    html = "".join(fields[name] for name in note_type.fields if name in note_type.cloze_fields)
    return list(map(int, _NUMBERED_OPENER.findall(html)))


def collect_build_times(text: TextSide) -> set[int]:
    """Return the modified times that ankigen is known to have given to notes of this deck."""
    return {
        *(record.modified_time for record in text.previous_records.values()),
        *(record.modified_time for record in text.previous_types.values()),
        *(text_note.note.modified_time for text_note in text.notes.values()),
        *(note_type.modified_time for note_type in text.types.values()),
    }


def infer_base(
    text_note: TextNote, anki_note: CollectionNote, record: NoteRecord | None, build_times: Set[int]
) -> BaseNote:
    """Return Anki's note as the base if it is an earlier build. Otherwise the fields are unknown, and may conflict.

    `record` is the note in the lock before this build.
    """
    previous_tags = record.tags if record else list(text_note.note.tags)
    fields: dict[str, str | None] = dict.fromkeys(text_note.note.type.fields)
    if _is_earlier_build(text_note, anki_note, record, build_times):
        fields = {name: anki_note.fields[name] for name in fields}
        previous_tags = _select_built_tags(previous_tags, anki_note)
    deck = record.deck if record else text_note.note.deck
    base = BaseNote(note_id=anki_note.id, file=text_note.file, deck=deck, fields=fields, tags=previous_tags)
    if record and record.removed and anki_note.is_tagged_removed:
        return base._replace(status="removed", suspended_card_ids=anki_note.card_ids)
    return base


def advance_base(base: BaseNote, text_note: TextNote, anki_note: CollectionNote, record: NoteRecord | None) -> BaseNote:
    """Return `base` advanced to `record` if Anki has that build, as after an import by hand since the last sync."""
    if record is None or base.status != "live" or base.pending_pushes or base.pending_pulls:
        return base
    if _compute_hash(text_note, anki_note, record) != record.content_hash:
        return base
    uncertain_tags = set(base.tags).symmetric_difference(record.tags)
    return base._replace(
        fields={name: anki_note.fields[name] for name in text_note.note.type.fields},
        anki_fields={},
        tags=[tag for tag in base.tags if tag not in uncertain_tags],
        pending_tags=sorted(uncertain_tags.union(base.pending_tags)),
    )


def _is_earlier_build(
    text_note: TextNote, anki_note: CollectionNote, record: NoteRecord | None, build_times: Set[int]
) -> bool:
    if record and _compute_hash(text_note, anki_note, record) == record.content_hash:
        return True
    # An edit in Anki sets the time to that of the edit. A time after the lock's belongs to a newer checkout.
    latest_time = record.modified_time if record else text_note.note.modified_time
    return anki_note.modified_time < latest_time and anki_note.modified_time in build_times


def _compute_hash(text_note: TextNote, anki_note: CollectionNote, record: NoteRecord) -> str:
    """Return the content hash of Anki's fields with the tags of `record`, so that the learner's tags do not count."""
    note_type = text_note.note.type
    fields = dict(anki_note.fields)
    for name in note_type.cloze_fields:
        fields[name] = _NUMBERED_OPENER.sub(CLOZE_START, fields[name])
    return compute_content_hash([fields[name] for name in note_type.fields], record.tags)


def _select_built_tags(previous_tags: list[str], anki_note: CollectionNote) -> list[str]:
    """Return those of `previous_tags` that Anki has, since the others may come from a build that it never got."""
    anki_tags = {tag.casefold() for tag in anki_note.tags}
    return [tag for tag in previous_tags if tag.casefold() in anki_tags]
