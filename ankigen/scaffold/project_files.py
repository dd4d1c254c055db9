"""The settings, sample cards and git files of a new project."""

import json
import os
from pathlib import Path

from ankigen.anki.names import normalize_deck_name
from ankigen.config.settings import CONFIG_FILE_NAME
from ankigen.config.templates import BUILT_IN_TEMPLATES, create_jinja_environment
from ankigen.diagnostics import InputError, has_errors
from ankigen.lockfile import LOCK_FILE_NAME
from ankigen.project.discovery import locate_project
from ankigen.project.loader import load_project
from ankigen.system.atomic import wrap_write_errors
from ankigen.system.files import normalize_file_name, normalize_text

_PROJECT_TEMPLATES = BUILT_IN_TEMPLATES / "project"
# Stored without the leading dot, so that they do not apply to the templates in ankigen's own repository.
_DOTFILE_TEMPLATES = ("gitignore", "gitattributes")


def generate_project_files(root_directory: Path) -> dict[Path, bytes]:
    """Return the content of each file of a project in `root_directory`, except the workflow's, by path."""
    dotfiles = {root_directory / f".{name}": (_PROJECT_TEMPLATES / name).read_bytes() for name in _DOTFILE_TEMPLATES}
    if _holds_only_projects(root_directory):
        return dotfiles
    source_directory = root_directory / "source"
    # The settings belong beside an existing lock, and must give its decks the names that they already have.
    settings_directory = source_directory if _has_settings_or_lock(source_directory) else root_directory
    files = {settings_directory / CONFIG_FILE_NAME: _render_settings(settings_directory).encode()}
    if not _contains_cards(source_directory if source_directory.is_dir() else root_directory):
        files[source_directory / "cards.md"] = (_PROJECT_TEMPLATES / "cards.md").read_bytes()
    return files | dotfiles


def _holds_only_projects(directory: Path) -> bool:
    """Return whether `directory` is not a project itself, and has projects in its subdirectories."""
    if _has_settings_or_lock(directory) or os.path.isdir(directory / "source"):
        return False
    for _, subdirectories, file_names in os.walk(directory):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        if CONFIG_FILE_NAME in file_names:
            return True
    return False


def create_file_if_missing(path: Path, content: bytes) -> bool:
    """Write `content` to `path` unless it exists. Return whether the file was created."""
    if os.path.lexists(path):
        return False
    with wrap_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("xb")
        try:
            with file:
                file.write(content)
        except OSError:
            path.unlink()  # the next run would keep a partial file as if the author had written it
            raise
    return True


def _has_settings_or_lock(directory: Path) -> bool:
    return any(os.path.isfile(directory / name) for name in (CONFIG_FILE_NAME, LOCK_FILE_NAME))


def _render_settings(directory: Path) -> str:
    """Return the text of a settings file that names the root deck after `directory`."""
    directory_name = normalize_text(normalize_file_name(directory.resolve().name))
    deck_name = normalize_deck_name(directory_name) or "Deck"
    template = create_jinja_environment(None).get_template("project/ankigen.toml.j2")
    return template.render(deck=json.dumps(deck_name, ensure_ascii=False))


def _contains_cards(directory: Path) -> bool:
    """Return whether `directory` contains card sources, including sources with errors."""
    if not directory.is_dir():
        return False
    try:
        loaded_project = load_project(locate_project(directory))
    except InputError:
        return True
    for file in loaded_project.files:
        is_plain_readme = file.format == "headings" and file.path.stem.lower() == "readme"
        if not is_plain_readme:  # the headings of any README parse as cards
            return True
    return has_errors([diagnostic for diagnostic in loaded_project.diagnostics if diagnostic.code != "no-cards"])
