"""Renders a project's notes as Anki fields, and collects the media files that they reference."""

import hashlib
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

from ankigen.anki.media import hash_plain_names
from ankigen.config.media import MediaError, MediaFinder, MissingMediaError
from ankigen.diagnostics import Diagnostic, InputError, make_error, make_warning
from ankigen.formulas import FormulaCache, FormulaTemplateError
from ankigen.lockfile import Lock
from ankigen.model import MediaFile, Note, NoteType, RenderedNote
from ankigen.project.adoption import collect_media_hashes, find_adopted_guids
from ankigen.project.cache import BuildCache, create_empty_cache
from ankigen.project.discovery import Project
from ankigen.project.loader import LoadedProject, SourceFile
from ankigen.record import Record
from ankigen.render.context import RenderContext, RenderOptions, insert_media_names
from ankigen.render.field import render_field
from ankigen.render.language import get_voice_code
from ankigen.render.note import FieldDiagnostic, MediaReference, RenderedFields, compute_content_hash, render_note
from ankigen.system.files import get_display_path, read_text
from ankigen.system.parallel import ProgressCallback, parallel_map
from ankigen.tex.macros import parse_macros

_CACHE_KEY_BYTES = 12


class RenderedProject(Record, frozen=True):
    notes: list[RenderedNote]
    media: dict[str, MediaFile]  # by packed name
    diagnostics: list[Diagnostic]
    adopted_guids: Set[str]  # of the notes that this build takes over from another tool


class _RenderJob(Record, frozen=True):
    note: Note
    note_type: NoteType
    options: RenderOptions


def load_render_options(project: Project) -> RenderOptions:
    """Return the options that all files of `project` share: its TeX macros and formula templates."""
    macros: dict[str, str] = {}
    for directory in dict.fromkeys(filter(None, (project.root, project.base))):
        path = directory / "macros.tex"
        if path.is_file() and project.create_media_finder().is_allowed_path(path):
            macros |= parse_macros(read_text(get_display_path(path)))
    macros |= {name.removeprefix("\\"): body for name, body in project.config.macros.items()}
    return RenderOptions(macros=macros, formula_cache=FormulaCache(project.templates_directory))


def get_file_render_options(project_options: RenderOptions, file: SourceFile) -> RenderOptions:
    return project_options._replace(formulas=file.settings.formulas, lang=file.settings.lang)


def load_render_libraries() -> None:
    """Import and compile what rendering loads on first use, so that each process does not do it again."""
    render_field("**a** x^2/2 is $y$", "markdown", RenderOptions(), RenderContext())


def render_project(
    loaded_project: LoadedProject,
    cache: BuildCache | None = None,
    progress: ProgressCallback | None = None,
    lock: Lock | None = None,
) -> RenderedProject:
    """Render the notes of `loaded_project`.

    `cache` is updated in place, to contain only the notes of `loaded_project`.
    `lock` has the media names that learners already have.
    """
    cache = cache or create_empty_cache()
    keys_by_file = _update_cache(loaded_project, cache, progress)
    builder = _RenderedProjectBuilder(loaded_project.media_finder)
    adopted_guids = find_adopted_guids(loaded_project, lock or Lock())
    adopted_hashes = _hash_adopted_media(loaded_project, adopted_guids, keys_by_file, cache.rendered_fields)
    locked_hashes = collect_media_hashes(lock.notes if lock else ())
    loaded_project.media_finder.keep_names(adopted_hashes | locked_hashes)
    for file, keys in zip(loaded_project.files, keys_by_file, strict=True):
        builder.check_language(file)
        for note, key in zip(file.notes, keys, strict=True):
            builder.add_note(note, file, cache.rendered_fields[key])
    for type_key in {note.type for note in loaded_project.notes}:
        builder.media.update((file.name, file) for file in loaded_project.note_types[type_key].media)
    return RenderedProject(
        notes=builder.notes, media=builder.media, diagnostics=builder.diagnostics, adopted_guids=adopted_guids
    )


def _hash_adopted_media(
    loaded_project: LoadedProject,
    adopted_guids: Set[str],
    keys_by_file: Sequence[Sequence[str]],
    cache: Mapping[str, RenderedFields],
) -> dict[str, str]:
    """Return the content hash of each file that the notes of `adopted_guids` use, by its own name."""
    if not adopted_guids:
        return {}
    finder = loaded_project.media_finder
    content_hashes: dict[str, str] = {}
    for file, keys in zip(loaded_project.files, keys_by_file, strict=True):
        targets = [
            reference.target
            for note, key in zip(file.notes, keys, strict=True)
            if note.origin and note.origin.guid in adopted_guids
            for reference in cache[key].media
        ]
        for target in dict.fromkeys(targets):
            with suppress(MediaError, OSError):  # rendering the note reports it
                if file.media is None:
                    media_file = finder.open_file(finder.locate_file(target, file.path.parent))
                else:
                    media_file = _get_embedded_file(file.media, target)
                if media_file.name not in content_hashes:
                    content_hashes.update(hash_plain_names([media_file]))
    return content_hashes


def _get_embedded_file(media: Mapping[str, MediaFile], target: str) -> MediaFile:
    media_file = media.get(target) or media.get(unquote(target))
    if media_file is None:
        raise MediaError(f"the package lacks `{target}`; export it again with its media")
    return media_file


def _update_cache(
    loaded_project: LoadedProject, cache: BuildCache, progress: ProgressCallback | None
) -> list[list[str]]:
    """Render the notes that `cache` lacks, and delete its unused keys. Return the keys of each file's notes."""
    project_options = load_render_options(loaded_project.project)
    key_factory = _CacheKeyFactory(loaded_project, project_options, cache.note_keys)
    keys_by_file = []
    jobs: dict[str, _RenderJob] = {}
    for file in loaded_project.files:
        options = get_file_render_options(project_options, file)
        keys = key_factory.compute_keys(file, options)
        keys_by_file.append(keys)
        for note, key in zip(file.notes, keys, strict=True):
            if key not in cache.rendered_fields:
                jobs[key] = _RenderJob(note=note, note_type=loaded_project.note_types[note.type], options=options)
    cache.note_keys.clear()
    cache.note_keys.update(key_factory.used_keys)
    for unused_key in set(cache.rendered_fields).difference(*keys_by_file):
        del cache.rendered_fields[unused_key]
    try:
        values = parallel_map(_run_render_job, list(jobs.values()), progress)
    except FormulaTemplateError as error:
        raise InputError(make_error(error.path, error.line, "bad-template", error.message)) from None
    cache.rendered_fields.update(zip(jobs, values, strict=True))
    return keys_by_file


def _run_render_job(job: _RenderJob) -> RenderedFields:
    return render_note(job.note, job.note_type, job.options)


class _CacheKeyFactory:
    """Hashes the inputs of `render_note`. Line numbers are omitted, so that a moved note keeps its key."""

    def __init__(
        self, loaded_project: LoadedProject, project_options: RenderOptions, cached_keys: Mapping[str, list[str]]
    ) -> None:
        self.used_keys: dict[str, list[str]] = {}  # like `cached_keys`, which is `BuildCache.note_keys`
        self._cached_keys = cached_keys
        self._note_types = loaded_project.note_types
        self._get_prefix = lru_cache(maxsize=None)(self._compute_prefix)
        self._project_inputs = _hash_text(loaded_project.fingerprint + repr(project_options.macros))

    def compute_keys(self, file: SourceFile, options: RenderOptions) -> list[str]:
        """Return the key of each note of `file`."""
        type_keys = sorted({note.type for note in file.notes})
        prefixes = {type_key: self._get_prefix(type_key, options.formulas, options.lang) for type_key in type_keys}
        file_key = _hash_text(file.version + repr(prefixes))
        keys = self._cached_keys.get(file_key) or [_compute_note_key(note, prefixes[note.type]) for note in file.notes]
        if file.version:
            self.used_keys[file_key] = keys
        return keys

    def _compute_prefix(self, type_key: str, has_formulas: bool, language: str) -> str:
        """Return a digest of the inputs that the notes of one type in one file share."""
        note_type = self._note_types[type_key]
        type_inputs = (type_key, note_type.fields, note_type.cards, note_type.cloze_fields, note_type.speech)
        return _hash_text(repr((self._project_inputs, has_formulas, language, type_inputs)))


def _compute_note_key(note: Note, prefix: str) -> str:
    # Normalized source text has neither separator.
    fields = [f"{name}\x1e{field.markup}\x1e{field.text}" for name, field in note.fields.items()]
    return _hash_text("\x1f".join([prefix, *fields, *note.tags]))


def _hash_text(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=_CACHE_KEY_BYTES).hexdigest()


class _RenderedProjectBuilder:
    """Adds to rendered fields what the cache omits: source locations and the names of media files."""

    def __init__(self, media_finder: MediaFinder) -> None:
        self.notes: list[RenderedNote] = []
        self.media: dict[str, MediaFile] = {}
        self.diagnostics: list[Diagnostic] = []
        self._media_finder = media_finder

    def check_language(self, file: SourceFile) -> None:
        if file.settings.lang and not get_voice_code(file.settings.lang):
            message = f"`lang: {file.settings.lang}` is not a language code; write one like de, ja or pt-BR"
            self.diagnostics.append(make_warning(get_display_path(file.path), 1, "bad-setting", message))

    def add_note(self, note: Note, file: SourceFile, rendered: RenderedFields) -> None:
        for diagnostic in rendered.diagnostics:
            self.diagnostics.append(_locate_diagnostic(diagnostic, note))
        fields = rendered.fields
        content_hash = rendered.content_hash
        if rendered.media:
            names = self._add_media_files(rendered.media, note, file)
            fields = [insert_media_names(field, names) for field in fields]
            content_hash = compute_content_hash(fields, note.tags)
        rendered_note = RenderedNote(
            note=note,
            file=file.relative_path,
            fields=fields,
            cloze_numbers=rendered.cloze_numbers,
            template_numbers=rendered.template_numbers,
            content_hash=content_hash,
            question=rendered.question,
            answer=rendered.answer,
            extra=rendered.extra,
        )
        self.notes.append(rendered_note)

    def _add_media_files(self, references: Sequence[MediaReference], note: Note, file: SourceFile) -> list[str]:
        """Return the packed name for each of `references`, or its target if the file is missing."""
        names = []
        for reference in references:
            media_file = self._find_media_file(reference, note, file)
            if media_file:
                self.media[media_file.name] = media_file
            names.append(media_file.name if media_file else reference.target)
        return names

    def _find_media_file(self, reference: MediaReference, note: Note, file: SourceFile) -> MediaFile | None:
        target = reference.target
        line = _get_source_line(note, reference.field_name, reference.line_offset)
        if file.media is not None:
            try:
                return self._name_embedded_file(_get_embedded_file(file.media, target), file)
            except MediaError as error:
                self.diagnostics.append(make_warning(note.path, line, "missing-media", str(error)))
                return None
        try:
            return self._media_finder.find_file(target, file.path.parent)
        except MediaError as error:
            # This option declares that learners have the file.
            is_ignored_in_file = isinstance(error, MissingMediaError) and "missing-media" in file.settings.ignore
            if not is_ignored_in_file and "missing-media" not in note.ignore:
                self.diagnostics.append(make_error(note.path, line, "bad-media", str(error)))
            return None

    def _name_embedded_file(self, media_file: MediaFile, file: SourceFile) -> MediaFile:
        if file.format == "apkg":  # a package's files keep their names, which the learner's notes already use
            return media_file
        try:
            return self._media_finder.kept_names.assign_name(media_file.name, media_file)
        except OSError as error:
            raise MediaError(f"cannot read `{media_file.name}`: {error.strerror}") from None


def _locate_diagnostic(diagnostic: FieldDiagnostic, note: Note) -> Diagnostic:
    """Return `diagnostic` at its line in the source file. One without a field covers all lines of `note`."""
    line = _get_source_line(note, diagnostic.field_name, diagnostic.line_offset)
    end_line = line if diagnostic.field_name in note.fields else max(line, note.source_range.end_line)
    return Diagnostic(
        path=note.path,
        line=line,
        end_line=end_line,
        severity=diagnostic.severity,
        code=diagnostic.code,
        message=diagnostic.message,
    )


def _get_source_line(note: Note, field_name: str, line_offset: int) -> int:
    return note.fields[field_name].line + line_offset if field_name in note.fields else note.line
