"""Refuses a conversion whose output would destroy or hide the author's source files."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ankigen.config.front_matter import split_front_matter
from ankigen.config.settings import CONFIG_FILE_NAME
from ankigen.conversion.lost_text import find_lost_lines
from ankigen.diagnostics import Diagnostic, InputError, format_excerpt, make_error
from ankigen.lockfile import LOCK_FILE_NAME
from ankigen.project.discovery import locate_project
from ankigen.project.loader import LoadedProject, SourceFile, load_project
from ankigen.readers.base import MARKDOWN_SUFFIXES
from ankigen.syntax.lines import has_card_labels
from ankigen.system.files import decode_text, get_display_path, normalize_text, read_bytes

_SOURCE_DIRECTORY = "source"


def check_replaced_sources(loaded_project: LoadedProject, outputs: Mapping[Path, object]) -> None:
    """Raise `InputError` if one of `outputs` replaces a file of `loaded_project` and omits some of its text."""
    diagnostics = list(_find_lossy_replacements(loaded_project, outputs))
    if diagnostics:
        raise InputError(*diagnostics)


def _get_file_id(path: Path) -> tuple[int, int]:
    """Return a key that is equal for all the names of one file: links, and other letter case."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _find_lossy_replacements(loaded_project: LoadedProject, outputs: Mapping[Path, object]) -> Iterator[Diagnostic]:
    source_files = {_get_file_id(file.path): file for file in loaded_project.files if file.path.exists()}
    for path, content in outputs.items():
        if not path.is_file():
            continue
        source_file = source_files.get(_get_file_id(path))
        is_source_markdown = path.suffix.lower() in MARKDOWN_SUFFIXES and path.is_relative_to(
            loaded_project.project.source
        )
        if not source_file and not is_source_markdown:
            continue
        old_content = read_bytes(get_display_path(path))
        if old_content == content:
            continue
        source_text = normalize_text(decode_text(old_content, get_display_path(path)))
        output_text = content.decode() if isinstance(content, bytes) else ""
        line_numbers = _find_lost_source_lines(path, source_text, source_file, output_text)
        if line_numbers:
            first_line = source_text.split("\n")[line_numbers[0] - 1].strip()
            message = (
                f"the output would replace this source file and lose text that is on no card, such as "
                f"{format_excerpt(first_line)} (lines affected: {len(line_numbers)}); choose another output path"
            )
            yield make_error(get_display_path(path), line_numbers[0], "loses-text", message)


def _find_lost_source_lines(
    path: Path, source_text: str, source_file: SourceFile | None, output_text: str
) -> list[int]:
    if source_file:
        front_matter = split_front_matter(source_text, get_display_path(path))
        return find_lost_lines(source_text, front_matter, source_file.notes, source_file.format, output_text)
    if has_card_labels(source_text):  # a previous output that the build skips
        return []
    return [line_number for line_number, line in enumerate(source_text.split("\n"), 1) if line.strip()]


def check_hidden_sources(loaded_project: LoadedProject, output_path: Path, is_directory: bool) -> None:
    """Raise `InputError` if the output creates `source/` beside card files, which a build would then ignore."""
    source_directory = output_path / _SOURCE_DIRECTORY
    for directory in (output_path, *output_path.parents):
        is_in_project = any((directory.parent / name).is_file() for name in (CONFIG_FILE_NAME, LOCK_FILE_NAME))
        if directory.name == _SOURCE_DIRECTORY and is_in_project and not directory.exists():
            source_directory = directory
            break
    else:
        if not is_directory or not output_path.is_dir() or source_directory.exists():
            return

    root_directory = source_directory.parent
    for file in load_project(locate_project(root_directory)).files:
        # A file in another format is meant to be superseded by the text that it is converted to.
        if file.path != loaded_project.project.source or file.format == "qa":
            message = (
                f"the output would create {get_display_path(source_directory)}/, after which `ankigen build` ignores "
                f"{get_display_path(file.path)}; choose a new directory or a .md file as the output, "
                f"or move the card files into {_SOURCE_DIRECTORY}/ first"
            )
            raise InputError(make_error(get_display_path(root_directory), 0, "hides-sources", message))
