"""`ankigen init`: create a deck project, with a workflow that installs the running version of ankigen."""

import os
from pathlib import Path

from ankigen.diagnostics import Diagnostic, InputError, make_error, make_notice
from ankigen.scaffold.project_files import create_file_if_missing, generate_project_files
from ankigen.scaffold.workflow import generate_workflow_files
from ankigen.system.files import StrPath


def init(directory: StrPath) -> tuple[list[Path], list[Diagnostic]]:
    """Create the project files that `directory` lacks. Return their paths and the diagnostics."""
    root_directory = Path(directory)
    if os.path.lexists(root_directory) and not root_directory.is_dir():
        message = "this path is not a directory; specify an existing directory, or one to create"
        raise InputError(make_error(root_directory, 0, "unwritable", message))
    project_files = generate_project_files(root_directory)
    workflow_files, diagnostics = generate_workflow_files(root_directory)

    created_paths = []
    for path, content in (project_files | workflow_files).items():
        if create_file_if_missing(path, content):
            created_paths.append(path)
        else:
            diagnostics.append(make_notice(path, 0, "exists", "this file already exists and was not modified"))
    return created_paths, diagnostics
