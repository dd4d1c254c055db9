"""Formats what a build read: the formats, the skipped files and the unused lines."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ankigen.cli.terminal import format_count, replace_control_characters

if TYPE_CHECKING:
    from ankigen.project.inventory import FileReport

_MAX_NAMED_FILES = 3


def format_reading_summary(reports: Sequence["FileReport"], is_verbose: bool) -> Iterator[str]:
    """Yield one line that sums up `reports` and, if `is_verbose`, a line for each file and each unused line."""
    formats = [report.format for report in reports if report.format]
    skipped_paths = [report.path for report in reports if not report.format]
    unused_count = sum(len(report.unused_lines) for report in reports)
    parts = [f"Read {format_count(len(formats), 'file')} as {', '.join(dict.fromkeys(formats))}"]
    if skipped_paths:
        more_count = len(skipped_paths) - _MAX_NAMED_FILES
        remainder = f" and {more_count:,} more" if more_count > 0 else ""
        parts.append(f"skipped {', '.join(skipped_paths[:_MAX_NAMED_FILES])}{remainder}")
    if unused_count:
        parts.append(format_count(unused_count, "unused line"))
    advice = " (--verbose lists them)" if len(parts) > 1 and not is_verbose else ""
    yield replace_control_characters(f"{'; '.join(parts)}{advice}.")
    if is_verbose:
        yield from (replace_control_characters(line) for report in reports for line in _format_report(report))


def _format_report(report: "FileReport") -> Iterator[str]:
    if not report.format:
        yield f"{report.path}: skipped: {report.skip_reason}"
        return
    yield f"{report.path}: read as {report.format}: {format_count(report.note_count, 'note')}"
    for line, excerpt in report.unused_lines:
        yield f"{report.path}:{line}: unused: {excerpt}"
