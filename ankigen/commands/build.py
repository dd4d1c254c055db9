"""`ankigen build`: writes the package of a project and updates its lock."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from ankigen.anki.apkg_writer import write_archive
from ankigen.anki.collection import CollectionWorker, create_collection, create_collection_worker
from ankigen.anki.previous_package import PreviousPackage
from ankigen.diagnostics import Diagnostic, InputError, has_errors, prepend_diagnostics
from ankigen.identity.changes import NoteChanges, compare_records
from ankigen.identity.resolve import AutomaticMatch
from ankigen.lockfile import Lock, NoteTypeRecord
from ankigen.model import MediaFile
from ankigen.pipeline import BuildPlan, filter_diagnostics, plan_build
from ankigen.project.cache import list_cache_keys, load_cache, save_cache, should_save_cache
from ankigen.project.discovery import Project, locate_project
from ankigen.project.inventory import FileReport, list_file_reports
from ankigen.project.loader import LoadedProject
from ankigen.project.lock_update import check_lock_is_current, is_locked_by_default, stage_next_lock
from ankigen.project.match_history import save_automatic_matches
from ankigen.project.package_output import (
    check_output_is_replaceable,
    get_output_path,
    read_existing_output,
    record_output,
)
from ankigen.record import Record
from ankigen.system.atomic import AtomicFile, lock_directory, wrap_write_errors
from ankigen.system.files import StrPath
from ankigen.system.parallel import ProgressCallback


class BuildResult(Record, frozen=True):
    output: Path
    notes: int
    cards: int
    changes: NoteChanges  # since the last build
    problems: list[Diagnostic]  # warnings and notices
    automatic_matches: Sequence[AutomaticMatch] = ()  # the notes whose question changed and that kept their GUID
    files: Sequence[FileReport] = ()  # those that were read, and those that were skipped


class _BuildOptions(Record, frozen=True):
    """The parameters of the same names of `build`."""

    output: StrPath | None
    deck: str | None
    format: str | None
    locked: bool
    strict: bool
    progress: ProgressCallback | None


class _PendingOutput(Record, frozen=True):
    """What remains to be written. It omits the plan, whose memory is freed while the database is being created."""

    result: BuildResult
    media: Mapping[str, MediaFile]
    previous_lock_text: bytes
    next_lock_text: bytes
    type_records: Mapping[int, NoteTypeRecord]
    fingerprint: str


def build(
    src: StrPath | None = None,
    output: StrPath | None = None,
    *,
    deck: str | None = None,
    format: str | None = None,
    separator: str | None = None,
    locked: bool | None = None,
    strict: bool = False,
    progress: ProgressCallback | None = None,
    worker: CollectionWorker | None = None,
) -> BuildResult:
    """Build `src` into the package `output`. Raise `InputError`, and write nothing, if the input has an error.

    `worker` is for the command line, which starts one before it imports this module.
    """
    project = locate_project(src, separator, input_name=deck)
    worker = worker or create_collection_worker()
    with lock_directory(project.root) as warnings:
        if locked is None:
            locked = is_locked_by_default(project, warnings)
        options = _BuildOptions(
            output=output, deck=deck, format=format, locked=locked, strict=strict, progress=progress
        )
        pending = _prepare_output(project, options, warnings, worker)
        with prepend_diagnostics(pending.result.problems):
            _write_package_and_lock(project, pending, worker)
        save_automatic_matches(project, pending.result.automatic_matches, pending.type_records)
        record_output(pending.result.output, project.source, pending.fingerprint, pending.next_lock_text)
    return pending.result


def _prepare_output(
    project: Project, options: _BuildOptions, warnings: Sequence[Diagnostic], worker: CollectionWorker
) -> _PendingOutput:
    """Plan and check the build, and submit its collection to `worker`."""
    cache = load_cache(project.source)
    saved_keys = list_cache_keys(cache)
    output = _OutputFile(options.output)
    load_package = None if options.locked else output.load_previous_package
    plan = plan_build(project, options.deck, options.format, cache, options.progress, load_package)
    loaded_project = plan.loaded_project
    diagnostics = filter_diagnostics([*warnings, *plan.diagnostics], loaded_project)
    if has_errors(diagnostics, options.strict):
        raise InputError(*diagnostics)
    # Removed notes count, so that a release that removes the newest note is not older than the one that added it.
    latest_time = max((record.modified_time for record in plan.next_records), default=0)
    worker.submit_argument(create_collection(plan.anki_notes, loaded_project.descriptions, modified_time=latest_time))

    output_path = get_output_path(options.output, loaded_project)
    with prepend_diagnostics(diagnostics):
        previous_package = output.load_previous_package(loaded_project, plan.previous_lock)
        check_output_is_replaceable(output_path, loaded_project, previous_package is not None)
    if should_save_cache(cache, saved_keys):
        save_cache(project.source, cache)
    next_lock_text = plan.format_next_lock()
    if options.locked:
        with prepend_diagnostics(diagnostics):
            check_lock_is_current(project, plan.previous_lock, next_lock_text)
    return _PendingOutput(
        result=_summarize_plan(plan, output_path, diagnostics),
        media=plan.media,
        previous_lock_text=plan.previous_lock.text,
        next_lock_text=next_lock_text,
        type_records=plan.type_records,
        fingerprint=loaded_project.fingerprint,
    )


class _OutputFile:
    """Reads the file at the output path at most once."""

    def __init__(self, output: StrPath | None) -> None:
        self._output = output
        self._packages: dict[Path, PreviousPackage | None] = {}

    def load_previous_package(self, loaded_project: LoadedProject, lock: Lock) -> PreviousPackage | None:
        path = get_output_path(self._output, loaded_project)
        if path not in self._packages:
            self._packages[path] = read_existing_output(path, loaded_project, lock.text)
        return self._packages[path]


def _summarize_plan(plan: BuildPlan, output_path: Path, diagnostics: list[Diagnostic]) -> BuildResult:
    loaded_project = plan.loaded_project
    return BuildResult(
        output=output_path,
        notes=len(plan.anki_notes),
        cards=sum(len(note.card_numbers) for note in plan.anki_notes),
        changes=compare_records(plan.previous_lock.notes, plan.next_records),
        problems=diagnostics,
        files=list_file_reports(loaded_project.project, loaded_project.parsed_files, loaded_project.diagnostics),
        automatic_matches=plan.automatic_matches,
    )


def _write_package_and_lock(project: Project, pending: _PendingOutput, worker: CollectionWorker) -> None:
    output_path = pending.result.output
    with ExitStack() as stack:
        commit_lock = stack.enter_context(stage_next_lock(project, pending.previous_lock_text, pending.next_lock_text))
        database = worker.get_result()
        with wrap_write_errors(output_path):
            package = stack.enter_context(AtomicFile(output_path, str(project.root)))
            write_archive(package.file, database, pending.media)
            package.flush_and_close()
        # The lock is committed first: a package whose identities are in no lock must never exist.
        commit_lock()
        with wrap_write_errors(output_path):
            package.commit()
