"""Diagnostics are values, collected so that one run reports them all."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "notice"]

_MIN_SIMILARITY = 0.74  # the `difflib` ratio from which a word counts as a misspelling
_MAX_COMPARED_LENGTH = 100
_EXCERPT_SCAN_FACTOR = 4  # an excerpt reads this many times its width, since whitespace collapses


class Diagnostic(NamedTuple):
    path: str
    line: int  # 0 if the diagnostic applies to the whole file
    severity: Severity
    code: str
    message: str
    end_line: int = 0  # inclusive; 0 if `line` is 0

    def __str__(self) -> str:
        location = f"{self.path}:{self.line}" if self.line else self.path
        return " ".join(f"{location}: {self.severity}: {self.message} [{self.code}]".splitlines())


class InputError(Exception):
    """The input has errors. `problems` holds all diagnostics, including warnings."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.problems = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


@contextmanager
def prepend_diagnostics(diagnostics: Sequence[Diagnostic]) -> Iterator[None]:
    """Add `diagnostics` to an `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        raise InputError(*diagnostics, *error.problems) from None


def make_error(path: object, line: int, code: str, message: str, end_line: int = 0) -> Diagnostic:
    return Diagnostic(
        path=str(path), line=line, severity="error", code=code, message=message, end_line=max(line, end_line)
    )


def make_warning(path: object, line: int, code: str, message: str, end_line: int = 0) -> Diagnostic:
    return Diagnostic(
        path=str(path), line=line, severity="warning", code=code, message=message, end_line=max(line, end_line)
    )


def make_notice(path: object, line: int, code: str, message: str, end_line: int = 0) -> Diagnostic:
    return Diagnostic(
        path=str(path), line=line, severity="notice", code=code, message=message, end_line=max(line, end_line)
    )


def has_errors(diagnostics: Iterable[Diagnostic], strict: bool = False) -> bool:
    """Return whether `diagnostics` has an error or, with `strict`, a warning."""
    failing_severities = ("error", "warning") if strict else ("error",)
    return any(diagnostic.severity in failing_severities for diagnostic in diagnostics)


def find_closest_match(word: str, candidates: Iterable[str]) -> str | None:
    """Return the one of `candidates` that `word` probably misspells, ignoring case."""
    from difflib import get_close_matches

    candidates_by_key = {candidate.casefold(): candidate for candidate in candidates}
    key = word[:_MAX_COMPARED_LENGTH].casefold()
    matches = get_close_matches(key, candidates_by_key, n=1, cutoff=_MIN_SIMILARITY)
    return candidates_by_key[matches[0]] if matches else None


def format_suggestion(word: str, candidates: Iterable[str]) -> str:
    """Return a message suffix that suggests the closest of `candidates` to `word`, or an empty string."""
    match = find_closest_match(word, candidates)
    return f"; did you mean `{match}`?" if match else ""


def format_excerpt(text: str, width: int = 50) -> str:
    """Return `text` on one line, truncated to `width` characters and quoted for a message."""
    text = " ".join(text[: width * _EXCERPT_SCAN_FACTOR].split())
    return f'"{text}"' if len(text) <= width else f'"{text[: width - 1]}…"'


class RenderError(Exception):
    """An error in a field, at `offset` in its text."""

    def __init__(self, offset: int, code: str, message: str) -> None:
        super().__init__(message)
        self.offset = offset
        self.code = code
