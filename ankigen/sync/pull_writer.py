"""Writes the revision of a source file, in an order that an interruption at any step leaves consistent."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ankigen.identity.assign import make_record
from ankigen.identity.cards import CardAssignment
from ankigen.identity.note_types import NoteTypeVersioner
from ankigen.identity.transfer import update_converted_record
from ankigen.lockfile import NoteRecord, format_lock
from ankigen.model import MediaFile
from ankigen.pipeline import BuildPlan
from ankigen.project.lock_update import commit_next_lock
from ankigen.project.record_annotations import annotate_record
from ankigen.sync.base import BaseNote
from ankigen.sync.file_revision import FileRevision, PulledNote
from ankigen.sync.state import SyncState
from ankigen.system.atomic import AtomicFile, wrap_write_errors
from ankigen.system.files import get_display_path, read_bytes
from ankigen.system.staged_files import write_files


class PullWriter:
    def __init__(self, build: BuildPlan, state: SyncState) -> None:
        self._build = build
        self._state = state
        self._lock = build.previous_lock
        self._records = list(build.next_records)
        self._type_records = dict(build.type_records)

    def write_revision(
        self,
        path: Path,
        old_content: bytes,
        revision: FileRevision,
        type_files: Mapping[Path, bytes | MediaFile],
    ) -> bool:
        """Replace the file at `path`, unless it no longer has `old_content`."""
        media_files = {path: file for note in revision.notes for path, file in note.media_files.items()}
        write_files({**type_files, **media_files}, command_name="sync", force=False)
        self._state.update_notes(
            {note.request.note.guid: _build_pending_base(note, self._state.notes) for note in revision.notes}
        )
        self._state.save_changes()
        previous_records = self._records
        self._commit_records(self._add_records(revision.notes))
        with wrap_write_errors(get_display_path(path)), AtomicFile(path, "sync") as staged_file:
            staged_file.file.write(revision.text.encode())
            staged_file.flush_and_close()
            if read_bytes(path) == old_content:
                staged_file.commit()
                return True
        self._commit_records(previous_records)
        return False

    def _add_records(self, notes: Sequence[PulledNote]) -> list[NoteRecord]:
        """Return the records with those of `notes`. An edited note has two, as in a lock that git merged.

        The next build matches either text, so the note keeps its GUID whether or not the file is replaced.
        """
        edited_notes = {note.request.note.guid: note for note in notes if note.request.note_index is not None}
        appended_records = [self._create_record(note) for note in notes if note.request.note_index is None]
        appended_guids = {record.guid for record in appended_records}
        records = []
        for record in self._records:
            if record.guid not in appended_guids:
                records.append(record)
            if record.guid in edited_notes:
                records.append(_update_record(record, edited_notes[record.guid]))
        return records + appended_records

    def _create_record(self, pulled_note: PulledNote) -> NoteRecord:
        note, rendered_note = pulled_note.request.note, pulled_note.rendered_note
        if note.type.id not in self._type_records:
            versioner = NoteTypeVersioner({}, note.type.modified_time)
            self._type_records[note.type.id] = versioner.records[versioner.choose_type_id(note.type, note.deck)]
        cards = CardAssignment(card_numbers=rendered_note.cloze_numbers or note.card_numbers, empty_cards={})
        record = make_record(
            rendered_note,
            cards,
            guid=note.guid,
            note_id=note.id,
            note_type_id=note.type.id,
            modified_time=note.modified_time,
        )
        return _annotate_record(record, pulled_note)

    def _commit_records(self, records: list[NoteRecord]) -> None:
        lock_text = format_lock(records, self._type_records, self._lock)
        commit_next_lock(self._build.loaded_project.project, self._lock, lock_text)
        self._lock = self._lock._replace(text=lock_text)
        self._records = records


def _update_record(record: NoteRecord, note: PulledNote) -> NoteRecord:
    record = update_converted_record(record, note.rendered_note)._replace(
        modified_time=record.modified_time + 1, card_numbers=note.rendered_note.cloze_numbers or record.card_numbers
    )
    return _annotate_record(record, note)


def _annotate_record(record: NoteRecord, note: PulledNote) -> NoteRecord:
    built_note = note.request.note._replace(fields=list(note.fields.values()))
    return annotate_record(record, note.rendered_note.note, built_note, note.media_hashes)


def _build_pending_base(pulled_note: PulledNote, bases: Mapping[str, BaseNote]) -> BaseNote:
    request = pulled_note.request
    note = request.note
    anki_fields = dict(zip(note.type.fields, note.fields, strict=True))
    if request.note_index is None:
        return BaseNote(
            note_id=note.id,
            file=pulled_note.rendered_note.file,
            deck=note.deck,
            fields={**pulled_note.fields},
            tags=list(note.tags),
            status="appending",
            anki_fields=anki_fields,
            is_pulled=True,
        )
    base = bases[note.guid]
    fields_before_pull = dict(base.fields_before_pull)
    for name in request.field_names:
        values = [*fields_before_pull.get(name, ()), base.fields.get(name) or ""]
        fields_before_pull[name] = [html for html in dict.fromkeys(values) if html != pulled_note.fields[name]]
    pending_pulls = {name: [pulled_note.fields[name], anki_fields[name]] for name in request.field_names}
    return base._replace(fields_before_pull=fields_before_pull, pending_pulls=pending_pulls)
