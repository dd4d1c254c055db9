"""Builds all the files of a conversion to text: Markdown, and the templates, macros and media that the target lacks."""

from collections.abc import Mapping
from pathlib import Path

from ankigen.anki.apkg_reader.note_types import get_generated_type_key
from ankigen.config.note_types import NoteTypeRegistry
from ankigen.config.settings import CONFIG_FILE_NAME
from ankigen.conversion.context import SourceNote, TargetContext
from ankigen.conversion.document import DocumentInput, convert_documents
from ankigen.conversion.file_layout import assign_file_paths
from ankigen.conversion.media import MediaMapper
from ankigen.conversion.note_types import convert_note_type, format_toml_keys, is_equivalent_type
from ankigen.lockfile import Lock
from ankigen.model import MediaFile, Note, NoteType, RenderedNote
from ankigen.pipeline import BuildPlan
from ankigen.project.adoption import collect_media_hashes
from ankigen.project.discovery import Project
from ankigen.project.loader import LoadedProject
from ankigen.project.rendering import get_file_render_options, load_render_options
from ankigen.record import Record
from ankigen.render.context import RenderOptions
from ankigen.syntax.placeholders import CLOZE_START
from ankigen.system.parallel import ProgressCallback
from ankigen.system.staged_files import encode_file_name


class ConvertedProject(Record, frozen=True):
    files: dict[Path, bytes | MediaFile]
    rendered_notes: dict[int, RenderedNote]  # as a build of `files` gives them, by their index in the build plan
    note_types: dict[str, NoteType]  # likewise, by key
    kept_media_hashes: Mapping[str, str]  # of the files that keep the names that learners have


def convert_project(
    plan: BuildPlan, target: Project, target_lock: Lock, progress: ProgressCallback | None = None
) -> ConvertedProject:
    """Return the files that hold the notes of `plan` in `target`. Writes nothing.

    `target.source` is a Markdown file, or else `target.root`; then each deck gets files in `source/`.
    """
    loaded_project = plan.loaded_project
    is_directory = target.source == target.root
    output_directory = target.root / "source" if is_directory else target.source.parent
    locked_hashes = collect_media_hashes(target_lock.notes)
    media = MediaMapper(plan, target.root, output_directory, locked_hashes=locked_hashes)
    files: dict[Path, bytes | MediaFile] = {**media.copies}

    type_keys = list(dict.fromkeys(note.type for note in loaded_project.notes))
    note_types = NoteTypeRegistry(target.templates_directory, target.create_media_finder())
    for key in type_keys:
        files.update(_register_note_type(key, loaded_project.note_types[key], note_types, target.root))

    source_options = load_render_options(loaded_project.project)
    target_options = load_render_options(target)
    macros = {**target_options.macros, **source_options.macros}
    if macros != target_options.macros:
        target_options = target_options._replace(macros=macros)
        files[target.root / "macros.tex"] = _format_macros(macros).encode()
    if is_directory and not (target.root / CONFIG_FILE_NAME).exists():
        files[target.root / CONFIG_FILE_NAME] = _format_config(loaded_project).encode()

    sources = _collect_source_notes(plan, source_options, _has_same_templates(loaded_project.project, target))
    indexes_by_path = (
        assign_file_paths(sources, output_directory) if is_directory else {target.source: range(len(sources))}
    )
    inputs = []
    for path, indexes in indexes_by_path.items():
        target_context = TargetContext(
            settings=target.config.get_file_settings(target.get_relative_path(path), path.name),
            render_options=target_options,
            note_types=note_types,
            media=media,
            deck_descriptions=loaded_project.descriptions,
        )
        inputs.append(DocumentInput(sources=[sources[index] for index in indexes], target=target_context))
    rendered_notes = {}
    for (path, indexes), document in zip(indexes_by_path.items(), convert_documents(inputs, progress), strict=True):
        relative_path = target.get_relative_path(path)
        files[path] = document.text.encode()
        for index, rendered_note in zip(indexes, document.rendered_notes, strict=True):
            rendered_notes[index] = rendered_note._replace(file=relative_path)
    used_types = {key: note_types[key] for key in type_keys}
    return ConvertedProject(
        files=files,
        rendered_notes=rendered_notes,
        note_types=used_types,
        kept_media_hashes=media.kept_names.content_hashes,
    )


def _register_note_type(
    key: str, note_type: NoteType, registry: NoteTypeRegistry, root_directory: Path
) -> dict[Path, bytes | MediaFile]:
    """Add `note_type` to `registry` and return its files, unless `registry` has an equivalent type under `key`."""
    if key in registry:
        existing_type = registry[key]
        if is_equivalent_type(note_type, existing_type):
            return {}
        if existing_type.fields == note_type.fields:  # a package does not store the `speech` setting
            note_type = note_type._replace(speech=note_type.speech or existing_type.speech)
    converted_type = convert_note_type(note_type)
    registry.add(converted_type.note_type)
    type_directory = root_directory / "templates" / encode_file_name(key)
    return {type_directory / encode_file_name(name): content for name, content in converted_type.files.items()}


def _format_macros(macros: Mapping[str, str]) -> str:
    return "".join(f"\\{name} {' '.join(body.split())}\n" for name, body in macros.items())


def _format_config(loaded_project: LoadedProject) -> str:
    deck = loaded_project.root_deck
    return format_toml_keys({"deck": deck or None, "description": loaded_project.descriptions.get(deck) or None})


def _has_same_templates(source: Project, target: Project) -> bool:
    """Return whether both projects render with the same templates, which is so if neither has its own."""
    return source.templates_directory == target.templates_directory


def _collect_source_notes(
    plan: BuildPlan, project_options: RenderOptions, has_same_templates: bool
) -> list[SourceNote]:
    file_inputs = []  # the render options and the directory of each note, which the notes of a file share
    for file in plan.loaded_project.files:
        file_inputs += [(get_file_render_options(project_options, file), file.path.parent)] * len(file.notes)
    return [
        SourceNote(
            note=rendered_note.note,
            anki_note=anki_note,
            cloze_numbers=record.card_numbers,
            deletion_counts=[html.count(CLOZE_START) for html in rendered_note.fields],
            render_options=render_options,
            directory=directory,
            reusable_rendering=rendered_note if has_same_templates else None,
            # The same HTML keeps the note's hash, which spares learners an update and the loss of their tags.
            requires_exact_html=_is_from_ankigen_package(rendered_note.note),
        )
        for rendered_note, anki_note, record, (render_options, directory) in zip(
            plan.rendered_notes, plan.anki_notes, plan.built_records, file_inputs, strict=True
        )
    ]


def _is_from_ankigen_package(note: Note) -> bool:
    return bool(note.origin and note.origin.type and get_generated_type_key(note.origin.type))
