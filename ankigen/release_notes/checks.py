"""Warnings about release notes that would mislead learners, or that are too long to publish."""

from collections.abc import Iterator
from pathlib import Path

from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.identity.changes import compare_records
from ankigen.pipeline import BuildPlan
from ankigen.release_notes import document
from ankigen.release_notes.comparison import ReleaseComparison
from ankigen.syntax.placeholders import strip_cloze_markers
from ankigen.system.files import get_display_path


def check_comparison(
    release_name: str, project_comparison: ReleaseComparison, source_comparison: ReleaseComparison, plan: BuildPlan
) -> Iterator[Diagnostic]:
    """Yield warnings for a stale lock, an unrelated release, and notes that are newer in the previous release."""
    if plan.format_next_lock() != plan.previous_lock.text:
        message = "the lock is not up to date, so these notes describe no package yet; run `ankigen build` first"
        yield make_warning(plan.loaded_project.project.lock_path, 0, "stale-lock", message)
    old_guids = {record.guid for record in project_comparison.old.notes}
    if old_guids and old_guids.isdisjoint(record.guid for record in plan.next_records):
        message = "this shares no note with the source, so every note counts as new; is it a release of another deck?"
        yield make_warning(release_name, 0, "unrelated-release", message)
    yield from _check_modified_times(release_name, source_comparison, plan)


def _check_modified_times(release_name: str, comparison: ReleaseComparison, plan: BuildPlan) -> Iterator[Diagnostic]:
    changes = compare_records(comparison.old.notes, comparison.new.notes)
    outdated_guids = {new.guid for old, new in changes.changed if old.modified_time >= new.modified_time}
    for record, rendered_note in zip(plan.built_records, plan.rendered_notes, strict=True):
        if record.guid not in outdated_guids:
            continue
        question = format_excerpt(strip_cloze_markers(record.question))
        message = (
            f"{release_name} has a newer version of {question}, so learners who have it will not get this one; "
            "merge that release's lock into this one, then build"
        )
        note = rendered_note.note
        yield make_warning(note.path, note.line, "newer-release", message, end_line=note.source_range.end_line)


def check_text_size(text: str, source_path: Path) -> Iterator[Diagnostic]:
    """Yield a warning if `text` does not fit on the page of a GitHub release."""
    byte_count = len(text.encode())
    if byte_count > document.MAX_RELEASE_NOTES_BYTES:
        message = (
            f"the release notes have {byte_count:,} bytes, and their searches alone exceed the limit of "
            f"{document.MAX_RELEASE_NOTES_BYTES:,} for a GitHub release page; attach the notes as a file"
        )
        yield make_warning(get_display_path(source_path), 0, "long-notes", message)
