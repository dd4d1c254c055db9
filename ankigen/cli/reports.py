"""The output formats of `ankigen check`."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from ankigen.cli.terminal import format_count, print_diagnostics
from ankigen.diagnostics import Diagnostic, Severity
from ankigen.patterns import define_pattern
from ankigen.system.files import find_ancestor_containing

# GitHub decodes the percent escapes of these characters and of no others.
_MESSAGE_ESCAPES = define_pattern(r"[%\r\n]")
_PROPERTY_ESCAPES = define_pattern(r"[%\r\n:,]")
_CONTROL_OR_LINE_SEPARATOR = define_pattern(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def print_text_report(diagnostics: Sequence[Diagnostic]) -> None:
    print_diagnostics(diagnostics)
    if diagnostics:
        _print_severity_counts(diagnostics)
    else:
        print("No problems found.")  # on stdout, since scripts treat any output on stderr as a failure


def print_json_report(diagnostics: Sequence[Diagnostic]) -> None:
    print(json.dumps([diagnostic._asdict() for diagnostic in diagnostics], indent=2))


def print_github_report(diagnostics: Sequence[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        print(_format_annotation(diagnostic))
    if diagnostics:
        _print_severity_counts(diagnostics)


def _print_severity_counts(diagnostics: Sequence[Diagnostic]) -> None:
    counts = Counter(diagnostic.severity for diagnostic in diagnostics)
    phrases = [format_count(counts[severity], severity) for severity in get_args(Severity) if counts[severity]]
    print(f"Found {', '.join(phrases)}.", file=sys.stderr)


def _format_annotation(diagnostic: Diagnostic) -> str:
    properties = {"file": _get_repository_path(diagnostic.path), "line": diagnostic.line, "title": diagnostic.code}
    assignments = [
        f"{name}={_escape_annotation_text(str(value), _PROPERTY_ESCAPES)}"
        for name, value in properties.items()
        if value
    ]
    message = _escape_annotation_text(diagnostic.message, _MESSAGE_ESCAPES)
    return f"::{diagnostic.severity} {','.join(assignments)}::{message}"


def _escape_annotation_text(text: str, escaped_characters: re.Pattern[str]) -> str:
    text = escaped_characters.sub(lambda match: f"%{ord(match[0]):02X}", text)
    return _CONTROL_OR_LINE_SEPARATOR.sub("?", text)


def _get_repository_path(display_path: str) -> str:
    """Return `display_path` relative to the repository root, as GitHub requires whatever the working directory is."""
    path = Path(os.path.abspath(display_path))
    repository_root = find_ancestor_containing(path, ".git")
    return (path.relative_to(repository_root) if repository_root else Path(display_path)).as_posix()
