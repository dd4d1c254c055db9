"""Computes the new text of one `qa` file from notes in Anki, and verifies it by parsing and rendering it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ankigen.anki.escapes import insert_cloze_numbers
from ankigen.anki.names import deduplicate_tags
from ankigen.config.front_matter import split_front_matter
from ankigen.conversion.anki_notes import convert_anki_field, convert_anki_note
from ankigen.conversion.context import TargetContext, create_document_context
from ankigen.conversion.fields import format_raw_html
from ankigen.conversion.media import MEDIA_DIRECTORY, MediaMapper
from ankigen.conversion.verification import is_equivalent_html
from ankigen.diagnostics import InputError, has_errors
from ankigen.model import FLAG_FIELDS, AnkiNote, MediaFile, Note, RenderedNote
from ankigen.pipeline import BuildPlan
from ankigen.project.adoption import collect_media_hashes
from ankigen.project.loader import SourceFile
from ankigen.project.rendering import get_file_render_options, load_render_options
from ankigen.readers.base import Source
from ankigen.readers.detection import find_best_explanation
from ankigen.readers.qa.reader import read_qa
from ankigen.record import Record
from ankigen.render.context import insert_media_names
from ankigen.render.language import render_speech, wrap_in_language
from ankigen.render.note import compute_content_hash, render_note
from ankigen.sync.first_base import list_cloze_numbers
from ankigen.sync.html_comparison import is_same_html
from ankigen.sync.numbering import NoteNumbering
from ankigen.sync.source_text import SourceText
from ankigen.syntax.conflict_markers import find_conflict
from ankigen.syntax.replacement import Replacement
from ankigen.system.files import get_display_path, normalize_text


class PullRequest(Record, frozen=True):
    note: AnkiNote  # what the text must give
    field_names: Sequence[str]  # those that come from Anki
    note_index: int | None = None  # in the notes of the file; None for a note to append


class PulledNote(Record, frozen=True):
    request: PullRequest
    rendered_note: RenderedNote  # as a build of the new text gives it, with Anki's cloze numbers
    fields: dict[str, str]  # likewise, as Anki would store them
    media_files: dict[Path, MediaFile]  # to write beside the text
    media_hashes: Mapping[str, str]  # of the files that keep their names from Anki


class FileRevision(Record, frozen=True):
    text: str
    notes: list[PulledNote]


class _Edit(Record, frozen=True):
    request: PullRequest
    replacements: Sequence[Replacement] = ()
    block: str = ""
    is_raw: bool = False  # whether the fields are raw HTML blocks, whose lines no reader interprets


class FileReviser:
    """`anki_media` has the files that `requests` refer to and that the project lacks, by their name in Anki."""

    def __init__(
        self, build: BuildPlan, file: SourceFile, requests: Sequence[PullRequest], anki_media: Mapping[str, MediaFile]
    ) -> None:
        self._file = file
        self._requests = requests
        project = build.loaded_project.project
        media_plan = build._replace(
            anki_notes=[request.note for request in requests], media={**anki_media, **build.media}
        )
        reserved_names = _list_other_files(file.path.parent / MEDIA_DIRECTORY, anki_media)
        target = TargetContext(
            settings=file.settings,
            render_options=get_file_render_options(load_render_options(project), file),
            note_types=build.loaded_project.note_types,
            media=MediaMapper(
                media_plan, project.root, file.path.parent, reserved_names, collect_media_hashes(build.next_records)
            ),
        )
        type_keys = {note.type for note in file.notes} | {request.note.type.key for request in requests}
        self._context = create_document_context(target, type_keys)

    def revise_text(self, text: str) -> FileRevision | None:
        """Return `text` with each request that verifies, or None if `text` is not what the build plan has read."""
        old_notes = self._parse_notes(text)
        if old_notes is None or [note.fields for note in old_notes] != [note.fields for note in self._file.notes]:
            return None
        source_text = SourceText(text)
        edits = [edit for request in self._requests if (edit := self._convert_request(request, source_text))]
        revision = FileRevision(text=text, notes=[])
        accepted_edits: list[_Edit] = []
        batches = [edits]
        while batches:  # a bisection, so that one bad edit costs few parses and blocks no other
            batch = batches.pop()
            if next_revision := self._verify_edits([*accepted_edits, *batch], source_text, old_notes):
                revision = next_revision
                accepted_edits += batch
            elif len(batch) > 1:
                batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
            elif batch and not batch[0].is_raw and batch[0].replacements:
                if raw_edit := self._convert_request(batch[0].request, source_text, is_raw=True):
                    batches.append([raw_edit])
        return revision

    def _get_expected_fields(self, request: PullRequest) -> dict[str, str]:
        """Return the fields of `request`, with what a build derives from the `lang` and `type` settings."""
        fields = dict(zip(request.note.type.fields, request.note.fields, strict=True))
        for name in request.field_names:
            if ' lang="' not in fields[name].partition(">")[0]:
                fields[name] = wrap_in_language(fields[name], self._file.settings.lang)
        note_type = request.note.type
        if note_type.speech and self._file.settings.lang:
            speech_name, spoken_name = note_type.speech
            fields[speech_name] = fields[speech_name] or render_speech(fields[spoken_name], self._file.settings.lang)
        if note_type.key == "basic" and fields.get("Reversed"):
            fields["Reversed"] = "y"  # any value has the same effect
        return fields

    def _convert_request(self, request: PullRequest, source_text: SourceText, is_raw: bool = False) -> _Edit | None:
        expected_fields = self._get_expected_fields(request)
        note = request.note._replace(fields=list(expected_fields.values()))
        if request.note_index is None:
            block = convert_anki_note(note, self._file.settings._replace(deck=self._file.deck), self._context)
            return _Edit(request=request, block=block) if block else None
        if note.type.key == "basic":  # `Typed` is derived from the text of `Back`, so its old value is no target
            fields = zip(note.type.fields, note.fields, strict=True)
            note = note._replace(fields=["" if name in FLAG_FIELDS else html for name, html in fields])
        source_note = self._file.notes[request.note_index]
        replacements = []
        for name in request.field_names:
            markdown = convert_anki_field(note, name, self._context) if expected_fields[name] else ""
            if is_raw and expected_fields[name]:
                markdown = format_raw_html(self._context.media.rewrite_html(expected_fields[name]))
            field = source_note.fields.get(name)
            if markdown is None or (field and not field.source_range.start_line):  # as the answer of a task list
                return None
            replacements += source_text.edit_field(source_note, note.type, name, markdown)
        return _Edit(request=request, replacements=replacements, is_raw=is_raw)

    def _verify_edits(
        self, edits: Sequence[_Edit], source_text: SourceText, old_notes: Sequence[Note]
    ) -> FileRevision | None:
        replacements = [replacement for edit in edits for replacement in edit.replacements]
        blocks = [edit.block for edit in edits if edit.block]
        if blocks:
            blocks = NoteNumbering(normalize_text(source_text.text), old_notes).number_blocks(blocks)
        for insertion in source_text.list_insertions(blocks, old_notes[-1] if old_notes else None):
            text = source_text.apply_edits([*replacements, insertion])
            if revision := self._verify_text(text, edits, source_text, old_notes):
                return revision
        return None

    def _verify_text(
        self, text: str, edits: Sequence[_Edit], source_text: SourceText, old_notes: Sequence[Note]
    ) -> FileRevision | None:
        """Return the revision `text`, or None unless it has exactly the changes of `edits`."""
        appended_edits = [edit for edit in edits if edit.block]
        new_notes = self._parse_notes(text)
        if new_notes is None or len(new_notes) != len(old_notes) + len(appended_edits):
            return None
        if not (self._file.settings.format or self._is_detected_as_qa(text)) and self._is_detected_as_qa(
            source_text.text
        ):
            return None  # the next build would use another reader
        requests = {edit.request.note_index: edit.request for edit in edits if edit.request.note_index is not None}
        for index, old_note in enumerate(old_notes):
            edited_names = requests[index].field_names if index in requests else ()
            if _get_content(old_note, edited_names) != _get_content(new_notes[index], edited_names):
                return None
        requests |= {index: edit.request for index, edit in enumerate(appended_edits, len(old_notes))}
        pulled_notes = []
        for index, request in requests.items():
            pulled_note = self._render_pulled_note(request, new_notes[index])
            if pulled_note is None:
                return None
            pulled_notes.append(pulled_note)
        return FileRevision(text=text, notes=pulled_notes)

    def _parse_notes(self, text: str) -> Sequence[Note] | None:
        source = self._create_source(text)
        if source is None or find_conflict(source.text, source.path):
            return None
        result = read_qa(source)
        return None if has_errors(result.diagnostics) else result.notes

    def _is_detected_as_qa(self, text: str) -> bool:
        source = self._create_source(text)
        try:
            explanation = find_best_explanation(source) if source else None
        except InputError:
            return False
        return explanation is not None and explanation.format == "qa"

    def _create_source(self, text: str) -> Source | None:
        path = get_display_path(self._file.path)
        try:
            front_matter = split_front_matter(normalize_text(text), path)
        except InputError:
            return None
        return Source(
            path=path,
            text=front_matter.body,
            settings=self._file.settings,
            note_types=self._context.note_types,
            front_matter=front_matter.raw,
        )

    def _render_pulled_note(self, request: PullRequest, note: Note) -> PulledNote | None:
        """Return the rendered `note`, or None unless its pulled fields look like those in Anki."""
        note_type = request.note.type
        if note.type != note_type.key:
            return None
        note = note._replace(deck=request.note.deck, tags=deduplicate_tags(self._file.settings.tags + note.tags))
        rendered = render_note(note, self._context.note_types[note.type], self._context.render_options)
        expected_fields = self._get_expected_fields(request)
        cloze_numbers = list_cloze_numbers(expected_fields, note_type)
        has_error = any(diagnostic.severity == "error" for diagnostic in rendered.diagnostics)
        if has_error or len(cloze_numbers) != len(rendered.cloze_numbers):
            return None

        media = self._context.media
        targets = [reference.target for reference in rendered.media]
        built_fields = [insert_media_names(html, list(map(media.get_built_name, targets))) for html in rendered.fields]
        anki_fields = [
            insert_media_names(html, list(map(media.get_original_name, targets))) for html in rendered.fields
        ]
        for name, html in zip(note_type.fields, insert_cloze_numbers(anki_fields, cloze_numbers), strict=True):
            if name in request.field_names and not is_same_html(html, expected_fields[name]):
                if not is_equivalent_html(html, expected_fields[name], name in note_type.cloze_fields):
                    return None
        rendered_note = RenderedNote(
            note=note,
            file=self._file.relative_path,
            fields=built_fields,
            cloze_numbers=cloze_numbers,
            template_numbers=rendered.template_numbers,
            content_hash=compute_content_hash(built_fields, note.tags),
            question=rendered.question,
            answer=rendered.answer,
            extra=rendered.extra,
        )
        target_paths = {self._file.path.parent / target for target in targets}
        return PulledNote(
            request=request,
            rendered_note=rendered_note,
            fields=dict(zip(note_type.fields, insert_cloze_numbers(built_fields, cloze_numbers), strict=True)),
            media_files={path: file for path, file in media.copies.items() if path in target_paths},
            media_hashes=media.kept_names.content_hashes,
        )


def _get_content(note: Note, excluded_names: Sequence[str]) -> tuple[object, ...]:
    texts = {name: field.text for name, field in note.fields.items() if name not in excluded_names}
    return note.type, note.deck, note.tags, note.id, note.ignore, texts


def _list_other_files(directory: Path, anki_media: Mapping[str, MediaFile]) -> list[str]:
    """Return the names in `directory`, except those of the copies of `anki_media` that an earlier pull made."""
    if not anki_media or not directory.is_dir():
        return []
    contents = set()
    for file in anki_media.values():
        with file.open() as stream:
            contents.add(stream.read())
    sizes = set(map(len, contents))
    return [
        entry.name
        for entry in os.scandir(directory)
        if not (entry.is_file() and entry.stat().st_size in sizes and Path(entry).read_bytes() in contents)
    ]
