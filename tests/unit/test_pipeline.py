"""`filter_diagnostics` completes the line range of a diagnostic from its note."""

import pytest

from ankigen.diagnostics import make_error
from ankigen.model import SourceRange
from ankigen.pipeline import filter_diagnostics
from ankigen.project.discovery import locate_project
from ankigen.project.loader import load_project


@pytest.fixture
def loaded_project(author):
    """Return a project whose only note spans lines 2 to 5."""
    project = load_project(locate_project(author.write("\nQ: a\nA: b\nc\nd\n")))
    (file,) = project.files
    (note,) = file.notes
    note = note._replace(source_range=SourceRange(start_line=2, end_line=5))
    return project._replace(files=[file._replace(notes=[note])])


@pytest.mark.parametrize(
    ("line", "end_line", "expected_end_line"), [(2, 0, 5), (2, 3, 3), (3, 0, 3), (1, 0, 1), (0, 0, 0)]
)
def test_only_a_single_line_diagnostic_on_the_first_line_is_extended(loaded_project, line, end_line, expected_end_line):
    diagnostic = make_error(loaded_project.notes[0].path, line, "code", "message", end_line=end_line)
    assert filter_diagnostics([diagnostic], loaded_project) == [diagnostic._replace(end_line=expected_end_line)]


def test_an_extended_diagnostic_and_its_original_are_reported_once(loaded_project):
    diagnostic = make_error(loaded_project.notes[0].path, 2, "code", "message")
    extended = filter_diagnostics([diagnostic], loaded_project)
    assert filter_diagnostics([*extended, diagnostic], loaded_project) == extended
