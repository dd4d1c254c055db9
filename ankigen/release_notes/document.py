"""Renders the release notes template within the size limit of a GitHub release page."""

from collections.abc import Mapping
from pathlib import Path

from ankigen.config.templates import create_jinja_environment, map_template_error
from ankigen.diagnostics import InputError
from ankigen.identity.changes import compare_records
from ankigen.release_notes.comparison import ReleaseComparison
from ankigen.release_notes.git_history import DeckHistory
from ankigen.release_notes.manual_steps import build_manual_steps
from ankigen.release_notes.quoting import quote_markdown
from ankigen.release_notes.summary import build_note_lists, build_summary

MAX_RELEASE_NOTES_BYTES = 120_000  # GitHub accepts 125,000 characters, and the author may add some
_TEMPLATE_NAME = "release-notes.md.j2"
_MAX_LIST_LENGTH = 300
_LIST_LENGTHS = (_MAX_LIST_LENGTH, 100, 30, 10, 0)


def render_release_notes(
    comparison: ReleaseComparison, deck_history: DeckHistory, project_templates: Path | None
) -> str:
    """Return the release notes in Markdown.

    Lists are shortened until the text fits `MAX_RELEASE_NOTES_BYTES`; if it never does, they keep their maximum length.
    A search is never truncated, since it would then select only some of its notes.
    """
    changes = compare_records(comparison.old.notes, comparison.new.notes)
    variables = {
        **build_summary(comparison, changes),
        **build_note_lists(comparison, changes, _MAX_LIST_LENGTH),
        **build_manual_steps(comparison, changes, deck_history),
    }
    # The searches for renamed decks are dropped first, since renaming the deck has the same effect.
    for include_optional_searches in (True, False):
        for list_length in _LIST_LENGTHS:
            size_variables = {"limit": list_length, "spare_searches": include_optional_searches}
            text = _render_template(project_templates, variables | size_variables)
            if len(text.encode()) <= MAX_RELEASE_NOTES_BYTES:
                return text
    return _render_template(project_templates, variables | {"limit": _MAX_LIST_LENGTH, "spare_searches": True})


def _render_template(project_templates: Path | None, variables: Mapping[str, object]) -> str:
    environment = create_jinja_environment(project_templates)
    environment.filters["quoted"] = quote_markdown
    try:
        return environment.get_template(_TEMPLATE_NAME).render(variables).strip("\n") + "\n"
    except Exception as error:  # a template is a program, so it can raise any exception
        if not project_templates or not (project_templates / _TEMPLATE_NAME).is_file():
            raise
        raise InputError(map_template_error(error, project_templates / _TEMPLATE_NAME)) from None
