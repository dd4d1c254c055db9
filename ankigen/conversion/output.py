"""Writes a conversion to text, together with the lock that preserves the identities of its notes."""

from contextlib import ExitStack
from pathlib import Path

from ankigen.anki.escapes import insert_cloze_numbers
from ankigen.config.settings import CONFIG_FILE_NAME, read_config
from ankigen.conversion.project import ConvertedProject, convert_project
from ankigen.conversion.source_protection import check_hidden_sources, check_replaced_sources
from ankigen.conversion.type_keys import rename_note_types
from ankigen.diagnostics import Diagnostic
from ankigen.identity.transfer import needs_lock, transfer_records, update_converted_record
from ankigen.lockfile import Lock, NoteRecord, is_within_path, read_lock
from ankigen.pipeline import BuildPlan
from ankigen.project.discovery import Project, find_project_root
from ankigen.project.record_annotations import annotate_record
from ankigen.system.atomic import lock_directory
from ankigen.system.files import get_display_path
from ankigen.system.parallel import ProgressCallback
from ankigen.system.staged_files import write_files


def write_text_output(
    plan: BuildPlan, output_path: Path, *, is_directory: bool, force: bool, progress: ProgressCallback | None = None
) -> tuple[list[Path], list[Diagnostic]]:
    """Write the notes of `plan` to the absolute `output_path`. Return the paths that changed, and the warnings."""
    check_hidden_sources(plan.loaded_project, output_path, is_directory=is_directory)
    target = _create_target_project(output_path, is_directory)
    target_lock = read_lock(target.lock_path)
    plan = rename_note_types(plan, target_lock)
    converted_project = convert_project(plan, target, target_lock, progress)
    files = converted_project.files
    lock_path = target.lock_path.absolute()
    with ExitStack() as stack:
        warnings = stack.enter_context(lock_directory(target.root)) if target.root.is_dir() else []
        lock_text = _format_target_lock(plan, converted_project, read_lock(target.lock_path))
        if lock_text is not None:
            # The lock goes first: text must never exist without the lock that holds its identities.
            files = {lock_path: lock_text, **files}
        check_replaced_sources(plan.loaded_project, files)
        # The new lock includes the old one, so replacing it needs no `force`.
        written_paths = write_files(files, command_name="convert", force=force, replaceable_paths=[lock_path])
    return written_paths, warnings


def _create_target_project(output_path: Path, is_directory: bool) -> Project:
    root_directory = output_path if is_directory else find_project_root(output_path.parent)
    config, diagnostics = read_config(get_display_path(root_directory / CONFIG_FILE_NAME))
    return Project(source=output_path, root=root_directory, base=None, config=config, diagnostics=diagnostics)


def _format_target_lock(plan: BuildPlan, converted_project: ConvertedProject, target_lock: Lock) -> bytes | None:
    """Return `target_lock` with the records of the converted notes, or None if their text alone gives their GUIDs."""
    records = [_convert_record(plan, index, converted_project) for index in converted_project.rendered_notes]
    if not needs_lock(records, plan.get_portable_guids(), target_lock):
        return None
    source_project = plan.loaded_project.project
    source_path = source_project.get_relative_path(source_project.source)
    removed_records = [
        record._replace(file=records[0].file)
        for record in plan.next_records
        if record.removed and is_within_path(record.file, source_path)
    ]
    return transfer_records([*records, *removed_records], plan.type_records, converted_project.note_types, target_lock)


def _convert_record(plan: BuildPlan, index: int, converted_project: ConvertedProject) -> NoteRecord:
    """Return the record that a build of the converted text computes for the note at `index` of `plan`."""
    rendered_note = converted_project.rendered_notes[index]
    record = update_converted_record(plan.built_records[index], rendered_note)
    fields = rendered_note.fields
    if rendered_note.cloze_numbers:
        fields = insert_cloze_numbers(fields, record.card_numbers)
    anki_note = plan.anki_notes[index]._replace(fields=fields)
    return annotate_record(record, rendered_note.note, anki_note, converted_project.kept_media_hashes)
