"""Lists the files of the `include` setting: source files outside a project, which several projects can share."""

import os
from pathlib import Path

from ankigen.config.media import MediaFinder
from ankigen.config.settings import CONFIG_FILE_NAME, find_key_line
from ankigen.diagnostics import Diagnostic, make_error
from ankigen.project.discovery import Project
from ankigen.system.files import get_display_path, read_text


def list_included_files(project: Project, media_finder: MediaFinder, diagnostics: list[Diagnostic]) -> list[Path]:
    """Return the absolute paths that `include` names, unless only a subdirectory is built. Appends to `diagnostics`."""
    if project.source not in (project.root, project.root / "source"):
        return []
    paths = []
    for name in project.config.include:
        path = Path(os.path.normpath(project.root / name))
        if cause := _check_included_path(path, project, media_finder):
            config_path = get_display_path(project.root / CONFIG_FILE_NAME)
            line = find_key_line("include", read_text(config_path))
            diagnostics.append(make_error(config_path, line, "bad-setting", f"`include` names `{name}`, which {cause}"))
        else:
            paths.append(path)
    return list(dict.fromkeys(paths))


def _check_included_path(path: Path, project: Project, media_finder: MediaFinder) -> str:
    """Return why `path` cannot be included, or an empty string."""
    if not media_finder.is_allowed_path(path):
        return "is outside the git repository; move it there, or run ankigen in a directory that contains it"
    if not os.path.isfile(path):
        return f"is not a file; write a path relative to {CONFIG_FILE_NAME}"
    if path.is_relative_to(project.root):
        return "is inside the project; put it among the other card files instead"
    return ""
