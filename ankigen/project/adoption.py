"""Adopts notes that learners already have from another tool, which gave them their GUIDs but no other id.

Anki skips such a note unless the learner imports with "Merge note types", since its note type has another id.
"""

from collections.abc import Iterable, Iterator, Sequence, Set

from ankigen.diagnostics import Diagnostic, make_notice
from ankigen.lockfile import Lock, NoteRecord
from ankigen.model import BUILT_IN_TYPE_KEYS, RenderedNote
from ankigen.project.loader import LoadedProject


def find_adopted_guids(loaded_project: LoadedProject, lock: Lock) -> set[str]:
    """Return the GUIDs that this build adopts. A few rows that are added to a locked table are new notes instead."""
    adopted_guids: set[str] = set()
    locked_guids: set[str] = set()
    for file in loaded_project.files:
        guids = {note.origin.guid for note in file.notes if note.origin and file.format != "apkg"}
        if not guids:
            continue
        locked_guids = locked_guids or {record.guid for record in lock.notes}
        new_guids = guids - locked_guids
        if 2 * len(new_guids) > len(guids):
            adopted_guids |= new_guids
    return adopted_guids


def collect_media_hashes(records: Iterable[NoteRecord]) -> dict[str, str]:
    """Return the content hash of each file that keeps its name according to `records`."""
    return {name: digest for record in records if record.media_hashes for name, digest in record.media_hashes.items()}


def report_adoption(
    notes: Sequence[RenderedNote], records: Sequence[NoteRecord], adopted_guids: Set[str], is_first_build: bool
) -> Iterator[Diagnostic]:
    """Yield one notice for the notes of `adopted_guids` or, in a first build, for all that were ever adopted."""
    if not adopted_guids and not is_first_build:
        return
    adopted_notes = [
        rendered.note
        for rendered, record in zip(notes, records, strict=True)
        if record.adopted and (is_first_build or record.guid in adopted_guids)
    ]
    if not adopted_notes:
        return
    message = (
        f"these notes ({len(adopted_notes):,} in all) came with their GUIDs, but without the id of their note type. "
        'Learners who already have them must import once with "Merge note types" switched on, or Anki skips them'
    )
    if any(note.type in BUILT_IN_TYPE_KEYS for note in adopted_notes):
        message += (
            ". Their cards keep their reviews, but a built-in note type adds its own cards beside them; "
            "to avoid that, convert an .apkg of the deck, or use a note type with the same field and card names"
        )
    yield make_notice(adopted_notes[0].path, 0, "merge-note-types", message)
