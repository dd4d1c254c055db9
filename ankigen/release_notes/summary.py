"""Template variables that say what changed. Projects' own templates use their names, so the keys are fixed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ankigen.identity.changes import NoteChanges
from ankigen.lockfile import NoteRecord, NoteTypeRecord, list_doubts
from ankigen.release_notes.comparison import ReleaseComparison
from ankigen.release_notes.edits import describe_edit, quote_question, summarize_note

_EXCLUDED_NOTE_SUMMARY = "A note that is no longer published"


class SchemaChange(NamedTuple):
    """A change to the fields or card templates of a note type. Templates unpack it, so the order is fixed."""

    component: str  # "fields" or "cards"
    old_names: str
    new_names: str


def build_summary(comparison: ReleaseComparison, changes: NoteChanges) -> dict[str, object]:
    """Return the variables for the size of the deck, the number of changes, and the changed note types."""
    live_records = [record for record in comparison.new.notes if not record.removed]
    type_pairs = _pair_note_types(comparison, live_records)
    restyled_names = []
    reshaped_types = []
    for old_type, new_type in type_pairs:
        if schema_changes := list(_find_schema_changes(old_type, new_type)):
            reshaped_types.append({"name": new_type.name, "changes": schema_changes})
        elif old_type.content_hash != new_type.content_hash:
            restyled_names.append(new_type.name)
    adopted_names = _list_adopted_types(comparison, live_records)
    # A template that predates the variable `adopted` asks for "Merge note types" if a type is reshaped.
    reshaped_types += [{"name": name, "changes": []} for name in adopted_names]
    was_reshaped = any(new_type.revision > 1 for _, new_type in type_pairs)
    was_adopted = any(record.adopted for record in live_records)
    return {
        "notes": len(live_records),
        "cards": sum(len(set(record.card_numbers)) for record in live_records),
        "first": not comparison.old.notes,
        "count": {
            "new": len(changes.new),
            "changed": len(changes.changed),
            "moved": len(changes.moved),
            "removed": len(changes.removed),
            "emptied": len(changes.emptied),
        },
        "restyled": restyled_names,
        "reshaped": reshaped_types,
        # Adding a field sets the time of each of the learner's notes, which are then newer than the package's.
        "added_fields": any(set(new_type.field_names) - set(old_type.field_names) for old_type, new_type in type_pairs),
        "reshaped_earlier": not reshaped_types and (was_reshaped or was_adopted),
        "adopted": adopted_names,
        "adopted_earlier": was_adopted and not adopted_names,
    }


def build_note_lists(comparison: ReleaseComparison, changes: NoteChanges, max_length: int) -> dict[str, object]:
    """Return the variables that list new, removed and changed notes, each with at most `max_length` items."""
    excluded_guids = comparison.excluded_guids
    doubts = [doubt for doubt in list_doubts(comparison.new.notes) if doubt.old_record.guid not in excluded_guids]
    new_remarks = {
        doubt.new_record.guid: f" (may replace the removed note {quote_question(doubt.old_record)})" for doubt in doubts
    }
    removed_remarks = {
        doubt.old_record.guid: f" (may be replaced by the new note {quote_question(doubt.new_record)})"
        for doubt in doubts
    }
    return {
        "new": [summarize_note(record) + new_remarks.get(record.guid, "") for record in changes.new[:max_length]],
        "removed": [
            _EXCLUDED_NOTE_SUMMARY
            if record.guid in excluded_guids
            else summarize_note(record) + removed_remarks.get(record.guid, "")
            for record in changes.removed[:max_length]
        ],
        "changed": [describe_edit(old, new, comparison) for old, new in changes.changed[:max_length]],
    }


def _list_adopted_types(comparison: ReleaseComparison, live_records: Sequence[NoteRecord]) -> list[str]:
    """Return the names of the note types whose notes learners may have under another note type id."""
    old_type_ids = {record.guid: record.note_type_id for record in comparison.old.notes}
    type_ids = {
        record.note_type_id
        for record in live_records
        if old_type_ids.get(record.guid) != record.note_type_id and (record.adopted or record.guid in old_type_ids)
    }
    return sorted(comparison.new.types[type_id].name for type_id in type_ids)


def _pair_note_types(
    comparison: ReleaseComparison, live_records: Sequence[NoteRecord]
) -> list[tuple[NoteTypeRecord, NoteTypeRecord]]:
    """Return the old and the new record of each note type that both releases use."""
    old_type_ids = {record.note_type_id for record in comparison.old.notes} & comparison.old.types.keys()
    new_type_ids = {record.note_type_id for record in live_records}
    return [
        (comparison.old.types[type_id], comparison.new.types[type_id])
        for type_id in sorted(old_type_ids & new_type_ids)
    ]


def _find_schema_changes(old: NoteTypeRecord, new: NoteTypeRecord) -> Iterator[SchemaChange]:
    if old.field_names != new.field_names:
        yield SchemaChange(
            component="fields", old_names=", ".join(old.field_names), new_names=", ".join(new.field_names)
        )
    if old.card_names != new.card_names:
        yield SchemaChange(component="cards", old_names=", ".join(old.card_names), new_names=", ".join(new.card_names))
