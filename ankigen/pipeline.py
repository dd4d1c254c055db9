"""The steps from source text to the contents of a package: load, render, pair, assign. Every command runs them."""

import os
import time
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ankigen.diagnostics import Diagnostic, InputError, has_errors, make_error
from ankigen.identity.assign import Assignment, assign_identities
from ankigen.identity.doubts import format_resolve_command, make_doubt_warning
from ankigen.identity.guids import has_implicit_deck
from ankigen.identity.resolve import AutomaticMatch, PairedLock, resolve_records
from ankigen.identity.scope import Scope, select_scope
from ankigen.lockfile import Lock, NoteRecord, NoteTypeRecord, format_lock, list_doubts, read_lock
from ankigen.model import AnkiNote, MediaFile, Note, NoteType, RenderedNote
from ankigen.project.adoption import report_adoption
from ankigen.project.cache import BuildCache, create_empty_cache
from ankigen.project.discovery import Project, get_default_source
from ankigen.project.loader import LoadedProject, SourceFile, load_project
from ankigen.project.lock_history import merge_lock_history
from ankigen.project.record_annotations import annotate_records
from ankigen.project.rendering import load_render_libraries, render_project
from ankigen.record import Record
from ankigen.system.files import get_display_path
from ankigen.system.parallel import ProgressCallback

if TYPE_CHECKING:
    from ankigen.anki.previous_package import PreviousPackage

PreviousPackageLoader = Callable[[LoadedProject, Lock], "PreviousPackage | None"]

_MAX_EPOCH_DIGITS = 11
_TEXT_DEPENDENT_CODES = ("doubtful-match", "no-card")  # unreliable if a note failed to parse or render


class BuildPlan(Record, frozen=True):
    """All that a build writes. If `diagnostics` has an error, the other attributes cover only the readable notes."""

    loaded_project: LoadedProject
    rendered_notes: list[RenderedNote]  # this list and the next two are parallel, in source order
    anki_notes: list[AnkiNote]
    built_records: list[NoteRecord]
    media: dict[str, MediaFile]
    previous_lock: Lock
    next_records: list[NoteRecord]  # every note record of the next lock
    type_records: dict[int, NoteTypeRecord]
    diagnostics: list[Diagnostic]
    automatic_matches: Sequence[AutomaticMatch] = ()

    def raise_on_errors(self) -> None:
        if has_errors(self.diagnostics):
            raise InputError(*self.diagnostics)

    def format_next_lock(self) -> bytes:
        return format_lock(self.next_records, self.type_records, self.previous_lock)

    def get_portable_guids(self) -> set[str]:
        """Return the GUIDs that a build of the converted text derives again without a lock."""
        locked_guids = {record.guid for record in self.previous_lock.notes}
        implicit_decks = _get_implicit_decks(self.loaded_project)
        return {
            record.guid
            for record, note in zip(self.built_records, self.rendered_notes, strict=True)
            # Converted text names its deck, which changes the derivation of a note whose deck was implicit.
            if not (record.guid in locked_guids or note.note.origin or has_implicit_deck(note, implicit_decks))
        }


def plan_build(
    project: Project,
    deck: str | None = None,
    format: str | None = None,
    cache: BuildCache | None = None,
    progress: ProgressCallback | None = None,
    load_previous_package: PreviousPackageLoader | None = None,
) -> BuildPlan:
    """Return the plan for `project`, and write no file. Raise `InputError` only if an error prevents a later step."""
    cache = cache or create_empty_cache()
    loaded_project = load_project(project, deck, format, cache.files, concurrent_task=load_render_libraries)
    diagnostics = list(loaded_project.diagnostics)
    try:
        lock = _load_lock(project, loaded_project.files, cache, diagnostics)
        rendered = render_project(loaded_project, cache, progress, lock)
        diagnostics += rendered.diagnostics
        note_types = _get_used_note_types(loaded_project, rendered.notes)
        scope = _select_project_scope(project, lock, rendered.notes)
        paired_lock = resolve_records(rendered.notes, scope.records, lock)
        is_first_build = False
        if load_previous_package and not has_errors(diagnostics):
            package = load_previous_package(loaded_project, lock)
            is_first_build = package is None
            paired_lock = _apply_previous_package(paired_lock, package, rendered.notes, note_types)
        assignment = assign_identities(
            rendered.notes, note_types, paired_lock, scope, _get_implicit_decks(loaded_project), get_build_time()
        )
    except InputError as error:
        raise InputError(*filter_diagnostics([*diagnostics, *error.problems], loaded_project)) from None
    kept_hashes = loaded_project.media_finder.kept_names.content_hashes
    assignment = annotate_records(assignment, rendered.notes, paired_lock.lock, rendered.adopted_guids, kept_hashes)
    diagnostics += report_adoption(rendered.notes, assignment.built_records, rendered.adopted_guids, is_first_build)
    doubt_warnings = _make_doubt_warnings(rendered.notes, assignment, project, deck)
    identity_diagnostics = [*paired_lock.diagnostics, *doubt_warnings, *assignment.diagnostics]
    diagnostics += _drop_follow_on_diagnostics(identity_diagnostics, diagnostics)
    return BuildPlan(
        loaded_project=loaded_project,
        rendered_notes=rendered.notes,
        anki_notes=assignment.anki_notes,
        built_records=assignment.built_records,
        media=rendered.media,
        previous_lock=paired_lock.lock,
        next_records=assignment.next_records,
        type_records=assignment.type_records,
        diagnostics=filter_diagnostics(diagnostics, loaded_project),
        automatic_matches=paired_lock.automatic_matches,
    )


def _load_lock(project: Project, files: Sequence[SourceFile], cache: BuildCache, diagnostics: list[Diagnostic]) -> Lock:
    """Return the lock of `project`, merged with the other locks that list `files`. Appends to `diagnostics`."""
    relative_paths = [file.relative_path for file in files]
    return merge_lock_history(read_lock(project.lock_path, cache.locks), project, relative_paths, diagnostics)


def _get_used_note_types(loaded_project: LoadedProject, notes: Sequence[RenderedNote]) -> dict[str, NoteType]:
    return {key: loaded_project.note_types[key] for key in {note.note.type for note in notes}}


def _select_project_scope(project: Project, lock: Lock, notes: Sequence[RenderedNote]) -> Scope:
    return select_scope(
        lock.notes,
        notes,
        source_path=project.get_relative_path(project.source),
        file_exists=lambda file: os.path.exists(project.root / file),
        read_questions=lambda file: _read_questions(project, file),
    )


def _read_questions(project: Project, file: str) -> set[str] | None:
    """Return the current questions of `file`, which is outside the source of this build, or None if it has an error."""
    loaded_project = load_project(project._replace(source=project.root / file, base=None))
    if has_errors(diagnostic for diagnostic in loaded_project.diagnostics if diagnostic.code != "no-cards"):
        return None
    return {note.question for note in render_project(loaded_project).notes}


def _apply_previous_package(
    paired_lock: PairedLock,
    package: "PreviousPackage | None",
    notes: Sequence[RenderedNote],
    note_types: Mapping[str, NoteType],
) -> PairedLock:
    if package is None or not package.notes:
        return paired_lock
    from ankigen.identity.evidence import apply_package_evidence

    return apply_package_evidence(paired_lock, package, notes, note_types)


def _make_doubt_warnings(
    notes: Sequence[RenderedNote], assignment: Assignment, project: Project, deck: str | None
) -> list[Diagnostic]:
    """Return a warning for each of `notes` that has an unresolved doubt."""
    doubts = {doubt.new_record.guid: doubt for doubt in list_doubts(assignment.next_records)}
    if not doubts:
        return []
    is_default_source = project.source == get_default_source().resolve()
    command = format_resolve_command(None if is_default_source else str(get_display_path(project.source)), deck)
    return [
        make_doubt_warning(rendered.note, doubts[record.guid], command)
        for rendered, record in zip(notes, assignment.built_records, strict=True)
        if record.guid in doubts
    ]


def _get_implicit_decks(loaded_project: LoadedProject) -> dict[str, str]:
    return {file.relative_path: file.implicit_deck for file in loaded_project.files}


def get_build_time() -> int:
    """Return `SOURCE_DATE_EPOCH` if it is set, else the current time, in seconds."""
    configured_value = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    if not configured_value:
        seconds = int(time.time())
    elif configured_value.isascii() and configured_value.isdigit() and len(configured_value) <= _MAX_EPOCH_DIGITS:
        seconds = int(configured_value)
    else:
        message = (
            f"`{configured_value}` is not a time; set it to a number of seconds since 1970 "
            f"with at most {_MAX_EPOCH_DIGITS} digits, or unset it"
        )
        raise InputError(make_error("SOURCE_DATE_EPOCH", 0, "bad-setting", message))
    return max(seconds, 1)  # a time of 0 makes Anki's Check Database panic


def _drop_follow_on_diagnostics(
    identity_diagnostics: list[Diagnostic], source_diagnostics: Sequence[Diagnostic]
) -> list[Diagnostic]:
    """Return `identity_diagnostics` without those that an error in `source_diagnostics` may have caused."""
    if not has_errors(source_diagnostics):
        return identity_diagnostics
    reported_locations = {(diagnostic.path, diagnostic.line) for diagnostic in source_diagnostics}
    return [
        diagnostic
        for diagnostic in identity_diagnostics
        if diagnostic.code not in _TEXT_DEPENDENT_CODES and (diagnostic.path, diagnostic.line) not in reported_locations
    ]


def collect_all_diagnostics(plan: BuildPlan) -> list[Diagnostic]:
    """Return the build diagnostics of `plan`, plus lint warnings."""
    from ankigen.lint.duplicates import check_duplicate_questions
    from ankigen.lint.prose import check_brackets

    loaded_project = plan.loaded_project
    languages = [file.settings.lang for file in loaded_project.files for _ in file.notes]
    lint_warnings = [
        *check_brackets(loaded_project.notes, loaded_project.note_types),
        *check_duplicate_questions(zip(loaded_project.notes, plan.anki_notes, languages, strict=True)),
    ]
    return filter_diagnostics([*plan.diagnostics, *lint_warnings], loaded_project)


def filter_diagnostics(diagnostics: Iterable[Diagnostic], loaded_project: LoadedProject) -> list[Diagnostic]:
    """Return `diagnostics` in source order, without duplicates and without the non-errors that `ignore` lists.

    A single-line diagnostic on the first line of a note is extended to the last line of that note.
    """
    files_by_path = {str(get_display_path(file.path)): file for file in loaded_project.files}
    reported = []
    for diagnostic in diagnostics:
        ignored_codes = loaded_project.project.config.settings.ignore
        if file := files_by_path.get(diagnostic.path):
            ignored_codes = file.settings.ignore
            if note := _find_note_at_line(file, diagnostic.line):
                ignored_codes += note.ignore
                diagnostic = _extend_to_note(diagnostic, note)
        if diagnostic.severity == "error" or diagnostic.code not in ignored_codes:
            reported.append(diagnostic)
    return _sort_by_location(list(dict.fromkeys(reported)))


def _find_note_at_line(file: SourceFile, line: int) -> Note | None:
    """Return the last note of `file` that starts at or before `line`."""
    note_count = bisect_right(file.notes, line, key=lambda note: note.line)
    return file.notes[note_count - 1] if note_count else None


def _extend_to_note(diagnostic: Diagnostic, note: Note) -> Diagnostic:
    is_on_first_line = diagnostic.line > 0 and diagnostic.line == note.line
    if not is_on_first_line or diagnostic.end_line > diagnostic.line:
        return diagnostic
    return diagnostic._replace(end_line=max(diagnostic.line, note.source_range.end_line))


def _sort_by_location(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Sort by line within each path. Paths stay in order of first occurrence."""
    paths = dict.fromkeys(diagnostic.path for diagnostic in diagnostics)
    path_indexes = {path: index for index, path in enumerate(paths)}
    return sorted(diagnostics, key=lambda diagnostic: (path_indexes[diagnostic.path], diagnostic.line))
