"""`--pull`: selects the edits and the new notes in Anki, and writes them into `qa` files."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ankigen.diagnostics import InputError, make_error, make_warning
from ankigen.model import AnkiNote, MediaFile, get_flag_fields
from ankigen.pipeline import BuildPlan
from ankigen.project.loader import SourceFile
from ankigen.project.record_annotations import list_media_names
from ankigen.sync.added_notes import AddedNoteAdapter
from ankigen.sync.file_revision import FileReviser, FileRevision, PullRequest
from ankigen.sync.first_base import list_user_added_ids
from ankigen.sync.inputs import CollectionSide, TextSide
from ankigen.sync.packages import OpenEditorError, PackageChannel, create_temporary_directory
from ankigen.sync.planner import NotePlan, SyncPlan
from ankigen.sync.pull_writer import PullWriter
from ankigen.sync.report import Change, ChangeType, Subject, SyncResult, describe_note, format_field_excerpt
from ankigen.sync.state import SyncState
from ankigen.sync.text_side import is_package_source
from ankigen.system.files import get_display_path, read_bytes

_CHANGED_FILE_MESSAGE = "this file changed during the sync, so nothing was pulled into it; sync again"


class Puller:
    """Adds what it pulls, and what it cannot pull, to `result`."""

    def __init__(
        self,
        build: BuildPlan,
        text: TextSide,
        collection: CollectionSide,
        state: SyncState,
        channel: PackageChannel,
        result: SyncResult,
    ) -> None:
        self._build = build
        self._text = text
        self._collection = collection
        self._state = state
        self._channel = channel
        self._result = result
        self._adapter = AddedNoteAdapter(build, collection.type_names)
        self._writer = PullWriter(build, state)
        self._requests: dict[Path, list[PullRequest]] = {}  # by source file
        self._anki_media: dict[str, MediaFile] = {}
        self.pulled_notes: list[AnkiNote] = []

    def pull_changes(self, plan: SyncPlan, is_dry_run: bool) -> bool:
        """Return whether the project must be read again."""
        self._request_edits([note for note in plan.notes if note.kept_names])
        has_changes = False
        with create_temporary_directory() as directory:  # the exports hold the media of new note types
            try:
                self._request_added_notes(directory)
            except OpenEditorError as error:
                self._result.problems += error.problems
            for file in self._build.loaded_project.files:
                if requests := self._requests.get(file.path):
                    has_changes |= self._pull_file(file, requests, is_dry_run)
        return has_changes

    def _request_edits(self, plans: Sequence[NotePlan]) -> None:
        locations = [(file, index) for file in self._build.loaded_project.files for index in range(len(file.notes))]
        for plan in plans:
            text_note = self._text.notes[plan.guid]
            note = text_note.note
            # The `type` option fills the flag fields, so they have no lines to edit.
            names = [name for name in plan.kept_names if name not in get_flag_fields(note.type.key)]
            anki_fields = self._collection.notes[plan.guid].fields
            fields = text_note.get_fields() | {name: anki_fields[name] for name in names}
            file, index = locations[text_note.position]
            if names:
                note = note._replace(fields=list(fields.values()))
                self._add_request(file, PullRequest(note=note, field_names=names, note_index=index))

    def _request_added_notes(self, directory: Path) -> None:
        note_ids = set(list_user_added_ids(self._collection, self._state.guids))
        if not note_ids or is_package_source(self._build):
            return
        packages = self._channel.read_packages(note_ids, directory)
        notes = {note.id: note for package in packages for note in package.notes if note.id in note_ids}
        self._state.update_guids({str(note.id): note.guid for note in notes.values()})
        for note_id in sorted(notes):
            note = notes[note_id]
            file = self._adapter.find_file(note.deck)
            if self._adapter.is_foreign_note(note) or self._is_known_guid(note.guid):
                continue
            if file:
                self._request_added_note(file, note)
            else:
                self._report_not_pulled(
                    note, f"no file has the deck `{note.deck}`; move the note to the deck of a file"
                )

    def _is_known_guid(self, guid: str) -> bool:
        base = self._state.notes.get(guid)
        return base.status != "appending" if base else guid in self._text.previous_records

    def _request_added_note(self, file: SourceFile, note: AnkiNote) -> None:
        try:
            adapted_note = self._adapter.adapt_note(note)
        except InputError as error:
            self._report_not_pulled(note, error.problems[0].message)
            return
        if adapted_note is None:
            self._report_not_pulled(note, "it has content in a field that the project's note type lacks")
        else:
            self._add_request(file, PullRequest(note=adapted_note, field_names=adapted_note.type.fields))

    def _add_request(self, file: SourceFile, request: PullRequest) -> None:
        note = request.note
        if file.format != "qa":
            self._report_not_pulled(
                note, f"only `qa` text is written, and this source is `{file.format}`; see `ankigen convert`"
            )
            return
        for field_name, html in zip(note.type.fields, note.fields, strict=True):
            for name in list_media_names(html) if field_name in request.field_names else ():
                if not self._retrieve_media(name):
                    self._report_not_pulled(
                        note, f"Anki has no media file `{name}`; add it there, or remove it from the note"
                    )
                    return
        self._requests.setdefault(file.path, []).append(request)

    def _retrieve_media(self, name: str) -> bool:
        if name in self._build.media or name in self._anki_media:
            return True
        # Anki's media directory is flat. In the text, such a name would be a path.
        content = None if "/" in name or "\\" in name else self._channel.retrieve_file(name)
        if content:
            self._anki_media[name] = MediaFile(name=name, open=partial(io.BytesIO, content), size=len(content))
        return bool(content)

    def _pull_file(self, file: SourceFile, requests: Sequence[PullRequest], is_dry_run: bool) -> bool:
        content = read_bytes(file.path)
        reviser = FileReviser(self._build, file, requests, self._anki_media)
        revision = reviser.revise_text(content.decode(errors="replace"))
        if revision and revision.notes and not is_dry_run and not self._write_revision(file, content, revision):
            revision = None
        if revision is None:
            self._result.problems.append(
                make_error(get_display_path(file.path), 0, "not-synced", _CHANGED_FILE_MESSAGE)
            )
            return not is_dry_run
        pulled_guids = {note.request.note.guid for note in revision.notes}
        for request in requests:
            if request.note.guid not in pulled_guids:
                self._report_not_pulled(
                    request.note, "no text in this file gives the same card; simplify the note in Anki"
                )
        for note in revision.notes:
            request, source_note = note.request, note.rendered_note.note
            subject = Subject(
                path=source_note.path, line=source_note.line, excerpt=format_field_excerpt(request.note.fields)
            )
            if request.note_index is None:
                change = Change(change_type=ChangeType.PULLED_NOTE, subject=subject)
            else:
                change = Change(
                    change_type=ChangeType.PULLED_EDIT, subject=subject, detail=", ".join(request.field_names)
                )
            self._result.changes.append(change)
            self.pulled_notes.append(request.note)
        return bool(revision.notes) and not is_dry_run

    def _write_revision(self, file: SourceFile, content: bytes, revision: FileRevision) -> bool:
        type_files: dict[Path, bytes | MediaFile] = {}
        for note in revision.notes:
            type_files |= self._adapter.type_files.get(note.request.note.type.id, {})
        return self._writer.write_revision(file.path, content, revision, type_files)

    def _report_not_pulled(self, note: AnkiNote, reason: str) -> None:
        subject = Subject(path=f"nid:{note.id}", line=0, excerpt=format_field_excerpt(note.fields))
        if note.guid in self._text.notes:
            subject = describe_note(note.guid, self._text, self._collection)
        message = f"{subject.excerpt} was not pulled: {reason}"
        self._result.problems.append(make_warning(subject.path, subject.line, "not-pulled", message))
