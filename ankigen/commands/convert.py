"""`ankigen convert`: writes any source as editable text, a table or a page."""

import os
from enum import Enum, auto
from functools import partial
from pathlib import Path

from ankigen.conversion.source_protection import check_replaced_sources
from ankigen.diagnostics import Diagnostic, InputError, make_error, prepend_diagnostics
from ankigen.patterns import define_pattern
from ankigen.pipeline import BuildPlan, filter_diagnostics, plan_build
from ankigen.project.cache import load_cache
from ankigen.project.discovery import locate_project
from ankigen.record import Record
from ankigen.system.files import StrPath
from ankigen.system.parallel import ProgressCallback
from ankigen.system.staged_files import FileContent, write_files


class _OutputType(Enum):
    TEXT_FILE = auto()
    PROJECT_DIRECTORY = auto()
    TABLE = auto()
    PAGE = auto()


_OUTPUT_TYPES_BY_SUFFIX = {
    ".md": _OutputType.TEXT_FILE,
    ".markdown": _OutputType.TEXT_FILE,
    ".tsv": _OutputType.TABLE,
    ".html": _OutputType.PAGE,
    ".htm": _OutputType.PAGE,
}
_FILE_SUFFIX = define_pattern(r"\.[a-z]{2,6}")  # `.pdf`, but not the end of a directory name such as `deck-1.2`


class ConvertResult(Record, frozen=True):
    output: Path
    notes: int  # the number of notes
    written: list[Path]  # the files that changed
    problems: list[Diagnostic]  # warnings and notices


def convert(
    src: StrPath,
    output: StrPath,
    *,
    deck: str | None = None,
    format: str | None = None,
    separator: str | None = None,
    force: bool = False,
    progress: ProgressCallback | None = None,
) -> ConvertResult:
    """Convert `src` to `output`: a .md, .tsv or .html file, or a directory.

    On an error, raise `InputError` and write nothing.
    """
    output_type = _detect_output_type(output)
    project = locate_project(src, separator, input_name=deck or Path(output).stem)
    plan = plan_build(project, deck, format, load_cache(project.source), progress)
    plan.raise_on_errors()
    output_path = Path(output).resolve()
    with prepend_diagnostics(plan.diagnostics):
        if output_type in (_OutputType.TABLE, _OutputType.PAGE):
            written_paths, diagnostics = _write_export(plan, output_path, output_type, force)
        else:
            from ankigen.conversion.output import write_text_output

            is_directory = output_type is _OutputType.PROJECT_DIRECTORY
            written_paths, diagnostics = write_text_output(
                plan, output_path, is_directory=is_directory, force=force, progress=progress
            )
    return ConvertResult(
        output=Path(output),
        notes=len(plan.anki_notes),
        written=written_paths,
        problems=filter_diagnostics([*plan.diagnostics, *diagnostics], plan.loaded_project),
    )


def _detect_output_type(output: StrPath) -> _OutputType:
    if os.path.isdir(output) or os.fspath(output).endswith(("/", os.sep)):
        return _OutputType.PROJECT_DIRECTORY
    suffix = Path(output).suffix.lower()
    if suffix in _OUTPUT_TYPES_BY_SUFFIX:
        return _OUTPUT_TYPES_BY_SUFFIX[suffix]
    if not _FILE_SUFFIX.fullmatch(suffix) and not os.path.lexists(output):
        return _OutputType.PROJECT_DIRECTORY
    remedy = "`ankigen build` writes packages" if suffix == ".apkg" else "use .md, .tsv or .html, or a directory"
    message = f"convert does not write the file type `{suffix or Path(output).name}`; {remedy}"
    raise InputError(make_error(output, 0, "unwritable", message))


def _write_export(
    plan: BuildPlan, output_path: Path, output_type: _OutputType, force: bool
) -> tuple[list[Path], list[Diagnostic]]:
    """Write a table or a page. Return the paths that changed, and the diagnostics."""
    files: dict[Path, FileContent]
    if output_type is _OutputType.TABLE:
        from ankigen.export.table import build_table_files

        files, diagnostics = build_table_files(plan, output_path)
    else:
        from ankigen.export.page import write_page

        files, diagnostics = {output_path: partial(write_page, plan=plan)}, []
    check_replaced_sources(plan.loaded_project, files)
    return write_files(files, command_name="convert", force=force), diagnostics
