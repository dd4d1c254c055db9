"""`ankigen diff`: release notes that compare a previous release with the current source."""

import os

from ankigen.diagnostics import Diagnostic, prepend_diagnostics
from ankigen.pipeline import filter_diagnostics, plan_build
from ankigen.project.cache import load_cache
from ankigen.project.discovery import locate_project
from ankigen.record import Record
from ankigen.release_notes.checks import check_comparison, check_text_size
from ankigen.release_notes.comparison import load_comparison, restrict_to_source
from ankigen.release_notes.document import render_release_notes
from ankigen.release_notes.git_history import load_deck_history
from ankigen.system.files import StrPath
from ankigen.system.parallel import ProgressCallback


class DiffResult(Record, frozen=True):
    text: str  # Markdown
    diagnostics: list[Diagnostic]  # warnings and notices


def diff(
    src: StrPath | None,
    since: StrPath,
    *,
    deck: str | None = None,
    format: str | None = None,
    separator: str | None = None,
    progress: ProgressCallback | None = None,
) -> DiffResult:
    """Return the release notes of `src` since `since`: a git revision, a lock or an .apkg. Writes no file."""
    project = locate_project(src, separator)
    release_name = os.fspath(since)
    plan = plan_build(project, deck, format, load_cache(project.source), progress)
    plan.raise_on_errors()
    with prepend_diagnostics(plan.diagnostics):
        project_comparison = load_comparison(release_name, plan)
        source_comparison = restrict_to_source(project_comparison, plan)
        deck_history = load_deck_history(project.root, plan.previous_lock)
        text = render_release_notes(source_comparison, deck_history, project.templates_directory)
    diagnostics = [
        *plan.diagnostics,
        *check_comparison(release_name, project_comparison, source_comparison, plan),
        *check_text_size(text, project.source),
    ]
    return DiffResult(text=text, diagnostics=filter_diagnostics(diagnostics, plan.loaded_project))
