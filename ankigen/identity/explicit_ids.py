"""Pairs the notes whose source states an identity: an `id` option, or a GUID from Anki."""

from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic, make_error
from ankigen.lockfile import Lock, NoteRecord
from ankigen.model import Note, RenderedNote
from ankigen.record import Record


class ExplicitPairing(Record, frozen=True):
    records: list[NoteRecord]  # the records in scope, followed by those outside it whose GUID a note states
    pairs: dict[int, int]  # note index -> index into `records`
    diagnostics: list[Diagnostic]


class _IdKey(Record, frozen=True):
    file: str  # empty if `explicit_id` applies to the whole project
    explicit_id: str


class _TextKey(Record, frozen=True):
    file: str
    question: str
    answer: str


def pair_by_explicit_id(
    notes: Sequence[RenderedNote], scope_records: Sequence[NoteRecord], lock: Lock
) -> ExplicitPairing:
    """Pair each note that has an `id` or an origin with the record of that id or GUID, if their note types agree."""
    pairing = ExplicitPairing(records=list(scope_records), pairs={}, diagnostics=[])
    identified_notes = {index: note for index, note in enumerate(notes) if note.note.id or note.note.origin}
    if not identified_notes:
        return pairing
    resolver = _IdResolver(notes, scope_records, lock)
    record_indexes = {record.guid: index for index, record in enumerate(scope_records)}
    for index, rendered in identified_notes.items():
        note = rendered.note
        record = resolver.find_record(rendered)
        if conflicting_note := resolver.reserve_identity(rendered, record):
            pairing.diagnostics.append(_make_duplicate_id_error(note, conflicting_note))
        elif record and record.type_key == note.type:
            if record.guid not in record_indexes:
                record_indexes[record.guid] = len(pairing.records)
                pairing.records.append(record)
            pairing.pairs[index] = record_indexes[record.guid]
        elif record and note.origin:
            pairing.diagnostics.append(_make_changed_type_error(note, record))
    return pairing


class _IdResolver:
    def __init__(self, notes: Sequence[RenderedNote], scope_records: Sequence[NoteRecord], lock: Lock) -> None:
        self._records_by_guid = {record.guid: record for record in lock.notes}
        removed_first = sorted(scope_records, key=lambda record: not record.removed)  # so a current record overrides
        self._records_by_id = {
            _make_id_key(record.explicit_id, record.file): record for record in removed_first if record.explicit_id
        }
        self._renumbered_files = _find_renumbered_files(notes, scope_records)
        self._notes_by_identity: dict[_IdKey | str, Note] = {}  # a `str` key is a GUID

    def find_record(self, rendered: RenderedNote) -> NoteRecord | None:
        note = rendered.note
        if guid := self._get_stated_guid(note):
            return self._records_by_guid.get(guid)
        if note.id.isdigit() and rendered.file in self._renumbered_files:
            return None
        return self._records_by_id.get(_make_id_key(note.id, rendered.file))

    def reserve_identity(self, rendered: RenderedNote, record: NoteRecord | None) -> Note | None:
        """Reserve the id and the GUID of `rendered`. Return the earlier note that has either, if there is one."""
        note = rendered.note
        identities: list[_IdKey | str] = []
        if note.id:
            identities.append(_make_id_key(note.id, rendered.file))
        if guid := record.guid if record else self._get_stated_guid(note):
            identities.append(guid)
        for identity in identities:
            first_note = self._notes_by_identity.setdefault(identity, note)
            if first_note is not note:
                return first_note
        return None

    def _get_stated_guid(self, note: Note) -> str:
        """Return the GUID of the origin of `note`, or its `id` if that is a GUID of the lock, or else ""."""
        if note.origin:
            return note.origin.guid
        return note.id if note.id in self._records_by_guid else ""


def _make_id_key(explicit_id: str, file: str) -> _IdKey:
    """Return the lookup key of an id. A numeric id is local to `file`, since every table has a row 1."""
    return _IdKey(file=file if explicit_id.isdigit() else "", explicit_id=explicit_id)


def _find_renumbered_files(notes: Sequence[RenderedNote], records: Sequence[NoteRecord]) -> set[str]:
    """Return the files whose numeric ids are only row numbers: a note with unchanged text has a different id now."""
    old_ids_by_text: dict[_TextKey, set[str]] = {}
    for record in records:
        if record.explicit_id.isdigit() and not record.removed:
            old_ids_by_text.setdefault(_make_text_key(record), set()).add(record.explicit_id)
    files = set()
    for note in notes:
        if note.note.id.isdigit():
            old_ids = old_ids_by_text.get(_make_text_key(note))
            if old_ids and note.note.id not in old_ids:
                files.add(note.file)
    return files


def _make_text_key(note: RenderedNote | NoteRecord) -> _TextKey:
    return _TextKey(file=note.file, question=note.question, answer=note.answer)


def _make_duplicate_id_error(note: Note, first_note: Note) -> Diagnostic:
    stated_id = note.id or (note.origin.guid if note.origin else "")
    message = f"the card at {first_note.path}:{first_note.line} has the id `{stated_id}` too; each needs its own"
    return make_error(note.path, note.line, "duplicate-id", message)


def _make_changed_type_error(note: Note, record: NoteRecord) -> Diagnostic:
    message = (
        f"this note was a {record.type_key} note, and an import cannot change it to {note.type}; "
        "remove its GUID to add it as a new note"
    )
    return make_error(note.path, note.line, "changed-type", message)
