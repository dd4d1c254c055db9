"""Detects the markers that git writes around the two versions of a merge conflict."""

from pathlib import Path

from ankigen.diagnostics import Diagnostic, make_error
from ankigen.patterns import define_pattern
from ankigen.syntax.spans import FENCE, is_closing_fence
from ankigen.system import git

# `=======` also underlines a heading, so it is no evidence of a conflict.
_OUTER_MARKER = define_pattern(r"(?m)^(?:<{7}|>{7})(?: [^<>\n].*)?$")
_ANY_MARKER = define_pattern(r"(?m)^(?:<{7}|\|{7}|={7}|>{7})(?: .*)?$")
# A fence may open after a label or at the start of a quoted cell, and close at the end of that cell.
_FENCE_PREFIX = define_pattern(r'\A[^`~]*(?:[:：][*_]*|")(?= *(?:```|~~~))')


def find_conflict(text: str, path: Path) -> Diagnostic | None:
    """Return an error for the first conflict marker in `text`, the content of `path`.

    Markers in a fenced code block are an example, unless git lists `path` as unmerged.
    """
    if ("<<<<<<<" not in text and ">>>>>>>" not in text) or not _OUTER_MARKER.search(text):
        return None
    lines = text.split("\n")
    marker_indexes = [index for index, line in enumerate(lines) if _OUTER_MARKER.match(line)]
    fenced_indexes = _find_fenced_lines(lines)
    conflict_indexes = [index for index in marker_indexes if index not in fenced_indexes]
    if not conflict_indexes and git.run_command(path.absolute().parent, "ls-files", "--unmerged", "--", path.name):
        conflict_indexes = marker_indexes
    if not conflict_indexes:
        return None
    message = (
        "unresolved git conflict marker; keep one version, delete the marker lines and run `git add`, "
        "or put an example of a conflict in a fenced code block"
    )
    return make_error(path, conflict_indexes[0] + 1, "merge-conflict", message)


def blank_conflict_markers(text: str) -> str:
    """Return `text` with an empty line for each marker, so that its format can be detected."""
    return _ANY_MARKER.sub("", text)


def _find_fenced_lines(lines: list[str]) -> set[int]:
    """Return the indexes of the lines inside closed fenced code blocks."""
    indexes: set[int] = set()
    delimiter = ""
    start_index = 0
    for index, line in enumerate(lines):
        if delimiter:
            if is_closing_fence(line.partition('"')[0], delimiter):
                indexes.update(range(start_index, index))
                delimiter = ""
        elif match := FENCE.match(_FENCE_PREFIX.sub("", line)):
            delimiter = match[1]
            start_index = index
    return indexes
