"""Opens each source file, detects its format and runs its reader."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ankigen.config.front_matter import split_front_matter
from ankigen.config.note_types import NoteTypeRegistry
from ankigen.config.settings import Settings, find_key_line
from ankigen.diagnostics import (
    Diagnostic,
    InputError,
    format_excerpt,
    format_suggestion,
    has_errors,
    make_error,
    make_warning,
)
from ankigen.patterns import define_pattern
from ankigen.project.discovery import Project
from ankigen.project.live_records import LiveRecords
from ankigen.project.parsed_file import ParsedFile
from ankigen.project.source_content import decode_source
from ankigen.readers.accounting import report_unused_lines
from ankigen.readers.base import DATA_SUFFIXES, DOCUMENT_SUFFIX, MARKDOWN_SUFFIXES, ParseResult, Source
from ankigen.readers.detection import Explanation, explain_as, find_best_explanation
from ankigen.readers.registry import FORMATS, declares_cards, detect_format
from ankigen.readers.table import is_export
from ankigen.record import Record
from ankigen.syntax.comments import strip_line_comments
from ankigen.syntax.conflict_markers import blank_conflict_markers, find_conflict
from ankigen.system.files import get_display_path, normalize_text

_EXCERPT_WIDTH = 80
_CHECK_BOX = define_pattern(r"[-*+] \[[xX]\] ")
_QUESTION_LABEL = define_pattern(r"(?im)^[#* ]{0,10}+(?:q|question|answer) ?\d*+\**+(?:[:.]|$)")


class Candidate(Record, frozen=True):
    """A file that has been opened, and may be selected for the build."""

    path: Path  # absolute
    file: ParsedFile | None = None  # None if no format was detected, or if reading failed
    source: Source | None = None  # None if `file` can be cached, or if reading failed
    declares_cards: bool = False
    has_given_format: bool = False  # whether an option or a setting, not detection, chose its format
    is_export: bool = False
    has_foreign_type: bool = False  # whether `type` is set to something other than a note type
    conflict: Diagnostic | None = None  # reported only if the file is selected
    errors: Sequence[Diagnostic] = ()  # why reading failed


class CandidateReader:
    """Reads the files of `project`. `forced_format` is the value of `--from`."""

    def __init__(
        self, project: Project, note_types: NoteTypeRegistry, live_records: LiveRecords, forced_format: str | None
    ) -> None:
        self._project = project
        self._note_types = note_types
        self._live_records = live_records
        self._forced_format = forced_format
        self._is_explicit = not project.source.is_dir()

    def parse_file(self, path: Path, data: bytes, settings: Settings) -> Candidate:
        """Return the candidate of `path`, whose content is `data`. Raise `InputError` if nothing can be read."""
        display_path = get_display_path(path)
        content = decode_source(data, display_path)
        text = content.text
        conflict = find_conflict(text, display_path)
        source = Source(
            path=display_path,
            text=blank_conflict_markers(text) if conflict else text,
            settings=settings,
            note_types=self._note_types,
            is_explicit=self._is_explicit,
        )
        source, diagnostics = _apply_front_matter(source)
        if self._project.separator:
            source = source._replace(settings=source.settings._replace(separator=self._project.separator))
        candidate = self._create_candidate(path, source, [*content.diagnostics, *diagnostics])
        return candidate._replace(conflict=conflict, has_foreign_type=_has_foreign_type(source))

    def _create_candidate(self, path: Path, source: Source, diagnostics: Sequence[Diagnostic]) -> Candidate:
        # A note that was built with a note type must not silently become a basic note when that type is missing.
        if _has_foreign_type(source) and not self._is_type_locked(path, source.settings.type):
            source = source._replace(settings=source.settings._replace(type=""))
            diagnostics = [*diagnostics, _make_foreign_type_warning(source)]
        explanation = self._explain_source(source)
        if explanation is None:
            return Candidate(path=path, source=source)
        format = explanation.format
        file = _create_parsed_file(source, explanation, diagnostics)
        if source.is_explicit:
            return Candidate(path=path, file=file, source=source)
        has_content = bool(file.result.notes or file.result.diagnostics)
        is_declared = explanation.result.is_declared or declares_cards(source, format)
        is_forced = format == self._forced_format and format not in ("table", "list")
        return Candidate(
            path=path,
            file=file,
            source=source,
            declares_cards=has_content and (is_forced or (is_declared and not _is_todo_list(source, format))),
            has_given_format=format in (self._forced_format, source.settings.format)
            or (format == "list" and bool(source.settings.separator)),
            is_export=format == "table" and is_export(source),
        )

    def _explain_source(self, source: Source) -> Explanation | None:
        # A format for all the files of a directory does not turn its data files and documents into cards.
        is_data = source.path.suffix.lower() in (*DATA_SUFFIXES, DOCUMENT_SUFFIX) and not source.is_explicit
        format = self._forced_format or _get_configured_format(source)
        if format and (not is_data or format != self._get_common_format()):
            return explain_as(source, format)
        explanation = find_best_explanation(source)
        if is_data and explanation and not (explanation.result.notes or explanation.result.diagnostics):
            return None
        # Any Markdown has headings, so in a directory they are read only if no file has another format.
        is_fallback = explanation is not None and explanation.format == "headings" and not source.is_explicit
        return None if is_fallback and not source.front_matter.get("deck") else explanation

    def _get_common_format(self) -> str:
        """Return the format that applies to all files."""
        return self._forced_format or self._project.config.settings.format

    def _is_type_locked(self, path: Path, type_key: str) -> bool:
        records = self._live_records.get_records(path)
        return type_key.casefold() in {record.type_key.casefold() for record in records}


def read_heading_deck(candidate: Candidate) -> ParsedFile | None:
    """Return `candidate` parsed in the `headings` format, if that reader detects it."""
    source = candidate.source and candidate.source.share_parses()
    if source and detect_format(source, ("headings",)):
        return _create_parsed_file(source, explain_as(source, "headings"))
    return None


def read_as_explicit_source(candidate: Candidate) -> ParsedFile | None:
    """Return `candidate` parsed as if it were `SRC`, if any reader detects it. A README or licence is never read."""
    if not candidate.source or candidate.source.is_repository_metadata:
        return None
    source = candidate.source._replace(is_explicit=True)
    try:
        explanation = find_best_explanation(source)
        return _create_parsed_file(source, explanation) if explanation else None
    except InputError as error:
        return ParsedFile(format="", settings=source.settings, result=ParseResult(diagnostics=error.problems))


def has_headings(candidate: Candidate) -> bool:
    """Return whether `candidate` is Markdown that the `headings` reader would detect if it were `SRC`."""
    source = candidate.source
    if not source or source.is_repository_metadata or source.suffix not in MARKDOWN_SUFFIXES:
        return False
    return bool(detect_format(source._replace(is_explicit=True), ("headings",)))


def _is_todo_list(source: Source, format: str) -> bool:
    """Return whether only check boxes make `source` a question bank. Without labels, they declare nothing."""
    if format != "choice" or source.settings.format or not _CHECK_BOX.search(source.text):
        return False
    return not _QUESTION_LABEL.search(source.text)


def _apply_front_matter(source: Source) -> tuple[Source, Sequence[Diagnostic]]:
    """Return `source` with its front matter moved from `text` to `settings`, and the front matter's diagnostics."""
    if source.suffix in DATA_SUFFIXES:  # in YAML, `---` starts a document
        return source, ()
    try:
        front_matter = split_front_matter(source.text, source.path)
    except InputError:
        if source.is_explicit or _has_cards(source):
            raise
        # An Obsidian template has invalid front matter like `date: {{date}}`, and no cards.
        return source._replace(text=""), ()
    settings = source.settings.merge_values(front_matter.values)
    if "type" in front_matter.values:
        source = source._replace(type_line=find_key_line("type", source.text))
    source = source._replace(text=front_matter.body, settings=settings, front_matter=front_matter.raw)
    return source, front_matter.diagnostics


def _has_cards(source: Source) -> bool:
    explanation = find_best_explanation(source)
    return explanation is not None and explanation.format != "list"


def _get_configured_format(source: Source) -> str:
    if source.settings.format in FORMATS:
        return source.settings.format
    if source.settings.format:
        _reject_unknown_format(source)
    return ""


def _reject_unknown_format(source: Source) -> None:
    """Raise `InputError` for the unknown `format` setting of `source`, unless it may belong to another tool."""
    configured_format = source.settings.format
    suggestion = format_suggestion(configured_format, FORMATS)
    if suggestion or "format" not in source.front_matter:
        remedy = suggestion or f"; use one of {', '.join(FORMATS)}"
        raise InputError(make_error(source.path, 1, "bad-setting", f"there is no format `{configured_format}`{remedy}"))


def _has_foreign_type(source: Source) -> bool:
    """Return whether the `type` setting of `source` is not a note type, like another tool's `type: lecture`."""
    return bool(source.settings.type) and not source.note_type


def _make_foreign_type_warning(source: Source) -> Diagnostic:
    message = (
        f"`type: {source.front_matter['type']}` is not a note type, so it has no effect; "
        "if it belongs to another tool, set `ignore: unknown-type`"
    )
    return make_warning(source.path, source.type_line, "unknown-type", message)


def _create_parsed_file(
    source: Source, explanation: Explanation, initial_diagnostics: Iterable[Diagnostic] = ()
) -> ParsedFile:
    result = explanation.result
    name = source.front_matter.get("name") or source.front_matter.get("title")  # hashcards uses `name`
    title = normalize_text(strip_line_comments(name)) if isinstance(name, str) else result.title
    is_complete = bool(result.notes) and not has_errors(result.diagnostics)
    line_warnings = _report_lines(source, explanation) if is_complete else []
    result = result._replace(diagnostics=[*initial_diagnostics, *result.diagnostics, *line_warnings], title=title)
    unused_numbers = explanation.account.unused_lines
    lines = source.text.split("\n") if unused_numbers else []
    unused_lines = [(number, format_excerpt(lines[number - 1], _EXCERPT_WIDTH)) for number in unused_numbers]
    return ParsedFile(
        format=explanation.format, settings=source.settings, result=result, unused_lines=unused_lines or ()
    )


def _report_lines(source: Source, explanation: Explanation) -> list[Diagnostic]:
    format, account = explanation.format, explanation.account
    warnings = report_unused_lines(source, format, account)
    is_doubted = any(diagnostic.code == "not-cards" for diagnostic in explanation.result.diagnostics)
    if format == "qa" or is_doubted:
        return warnings
    from ankigen.readers.missed_cards import report_missed_cards

    reported_codes = {warning.code for warning in warnings}
    summaries = report_missed_cards(source, format, explanation.result.notes, account)
    return [*warnings, *(summary for summary in summaries if summary.code not in reported_codes)]
