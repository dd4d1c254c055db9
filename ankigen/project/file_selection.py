"""Selects the files of a source directory that are built, and reports the others."""

import html
from collections.abc import Iterable, Sequence
from pathlib import Path

from ankigen.config.settings import CONFIG_FILE_NAME
from ankigen.diagnostics import Diagnostic, make_notice, make_warning
from ankigen.model import Note
from ankigen.patterns import define_pattern
from ankigen.project.discovery import Project
from ankigen.project.git_ignore import find_ignored_files
from ankigen.project.live_records import LiveRecords
from ankigen.project.parsed_file import ParsedFile
from ankigen.project.source_files import Candidate, has_headings, read_as_explicit_source, read_heading_deck
from ankigen.readers.base import DATA_CONFIDENCE, DATA_SUFFIXES, DOCUMENT_SUFFIX
from ankigen.syntax.cloze import CLOZE_OPENER
from ankigen.syntax.html import TAG_PATTERN
from ankigen.system import git
from ankigen.system.files import get_display_path, normalize_file_name

_PROSE_MESSAGE = (
    "skipped: this looks like prose; if its headings are cards, set `format: headings` or use --from headings"
)
_UNDECLARED_REASON = "this file does not declare cards (by labels, a header such as Front,Back, or a flashcards tag)"
_AMBIGUOUS_REASON = "this file may be private, since notes and data have its labels too (unlike Front and Back)"
_MIN_DATA_NOTE_COUNT = 4
_IGNORED_REASON = "git ignores this file"
_EXPORTED_REASON = "this file is an export of cards that other files hold"
# HTML tags, cloze openers, and every character that is not a letter or a digit.
_MARKUP = define_pattern(rf"{TAG_PATTERN.pattern}|{CLOZE_OPENER.pattern}|[\W_]")


def select_files(
    project: Project, candidates: Sequence[Candidate], live_records: LiveRecords
) -> tuple[dict[Path, ParsedFile], list[Diagnostic]]:
    """Return the files to build, in the order of `candidates`, and the diagnostics of all candidates."""
    selector = _FileSelector(project, live_records)
    if project.source.is_dir():
        selector.add_directory(candidates)
    else:
        for candidate in candidates:
            selector.accept_file(candidate, candidate.file or read_heading_deck(candidate))
    paths = [candidate.path for candidate in candidates]
    files = {path: selector.files[path] for path in paths if path in selector.files}
    reported_paths = dict.fromkeys([project.source, *paths])
    return files, [diagnostic for path in reported_paths for diagnostic in selector.diagnostics.get(path, ())]


class _FileSelector:
    """Collects the selected files and the diagnostics, each by path."""

    def __init__(self, project: Project, live_records: LiveRecords) -> None:
        self.files: dict[Path, ParsedFile] = {}
        self.diagnostics: dict[Path, list[Diagnostic]] = {}
        self._project = project
        self._live_records = live_records

    def accept_file(self, candidate: Candidate, file: ParsedFile | None) -> None:
        diagnostics = self.diagnostics.setdefault(candidate.path, [])
        diagnostics += candidate.errors
        if candidate.conflict:
            diagnostics.append(candidate.conflict)
        elif file:
            self.files[candidate.path] = file
            diagnostics += file.result.diagnostics

    def add_directory(self, candidates: Sequence[Candidate]) -> None:
        ignored_paths = self._find_ignored_paths(candidates)
        labelled_files = {
            candidate.path.with_suffix(""): candidate
            for candidate in candidates
            if candidate.path.suffix.lower() == ".md" and candidate.file and candidate.file.format == "qa"
        }
        remaining = []
        for candidate in candidates:
            namesake = labelled_files.get(candidate.path.with_suffix(""), candidate)
            if namesake is not candidate and not self._is_named_in_config(candidate.path):
                self._skip_superseded_file(candidate, namesake)
            elif candidate.path in ignored_paths and not self._overrides_git_ignore(candidate.path):
                self._skip_unless_locked(candidate, _IGNORED_REASON)
            elif candidate.errors:
                self._add_unreadable_file(candidate)
            elif (error := _find_data_error(candidate)) and not self._is_required(candidate):
                self._skip_with_error(candidate, error)
            else:
                remaining.append(candidate)

        originals = [candidate for candidate in remaining if not candidate.is_export]
        readable = []
        for candidate in remaining:
            if candidate.is_export and self._duplicates_other_files(candidate, originals):
                self._skip_unless_locked(candidate, _EXPORTED_REASON)
            else:
                readable.append(candidate)

        if any(candidate.file and not _is_inferred(candidate) for candidate in readable):
            self._add_detected_files(readable)
        else:
            self._add_heading_decks(readable)

    def _find_ignored_paths(self, candidates: Sequence[Candidate]) -> set[Path]:
        source = self._project.source
        try:
            return find_ignored_files(source, [candidate.path for candidate in candidates])
        except git.GitError as error:
            warning = git.make_failure_warning(
                get_display_path(source), error, "files that git ignores are not skipped"
            )
            self.diagnostics[source] = [warning]
            return set()

    def _add_detected_files(self, candidates: Sequence[Candidate]) -> None:
        has_declaring_file = any(candidate.declares_cards for candidate in candidates)
        has_unambiguous_file = any(
            candidate.declares_cards and not self._is_ambiguous(candidate) for candidate in candidates
        )
        for candidate in candidates:
            is_requested = candidate.declares_cards or (
                self._get_patterns(candidate.path) and not _is_inferred(candidate)
            )
            if has_unambiguous_file and self._is_ambiguous(candidate):
                self._skip_unless_locked(candidate, _AMBIGUOUS_REASON)
            elif candidate.file and (is_requested or not (has_declaring_file or _is_inferred(candidate))):
                self.accept_file(candidate, candidate.file)
            elif self._is_named_in_config(candidate.path):
                self.accept_file(candidate, read_as_explicit_source(candidate))
            else:
                self._skip_unless_locked(candidate, _UNDECLARED_REASON)

    def _is_ambiguous(self, candidate: Candidate) -> bool:
        """Return whether only labels that private notes have too declare the cards of `candidate`, and no setting."""
        if not (candidate.file and candidate.file.result.has_ambiguous_labels) or candidate.has_given_format:
            return False
        return not (self._get_patterns(candidate.path) or self._is_named_in_config(candidate.path))

    def _add_heading_decks(self, candidates: Sequence[Candidate]) -> None:
        """Read `candidates` in the `headings` format. Any Markdown has headings, so it is only the fallback."""
        files = [read_heading_deck(candidate) for candidate in candidates]
        has_heading_deck = any(files)
        for candidate, file in zip(candidates, files, strict=True):
            if file and not (candidate.file and self._is_named_in_config(candidate.path)):
                self.accept_file(candidate, file)
            elif candidate.file and not (has_heading_deck or _is_doubted(candidate.file)):
                self.accept_file(candidate, candidate.file)
            elif self._is_named_in_config(candidate.path):
                self.accept_file(candidate, read_as_explicit_source(candidate))
            elif candidate.file or self._live_records.get_records(candidate.path):
                self._skip_unless_locked(candidate, _UNDECLARED_REASON)
            elif has_heading_deck and has_headings(candidate):
                self._add_diagnostic(
                    candidate, make_notice(get_display_path(candidate.path), 0, "prose", _PROSE_MESSAGE)
                )

    def _skip_superseded_file(self, candidate: Candidate, markdown: Candidate) -> None:
        """Skip `candidate`, from which `markdown` may have been converted. If they share no text, warn."""
        file = candidate.file or read_as_explicit_source(candidate)
        texts = _collect_field_texts(file.result.notes) if file else set()
        converted_texts = _collect_field_texts(markdown.file.result.notes if markdown.file else ())
        message = f"skipped: {markdown.path.name} supersedes this file"
        path = get_display_path(candidate.path)
        if texts and texts.isdisjoint(converted_texts):
            message += f", but has none of its cards; {self._format_remedy(candidate)}"
            self._add_diagnostic(candidate, make_warning(path, 0, "skipped-file", message))
        else:
            self._add_diagnostic(candidate, make_notice(path, 0, "superseded", message))

    def _format_remedy(self, candidate: Candidate) -> str:
        relative_path = self._project.get_relative_path(candidate.path)
        return (
            f'to build it, add the line [files."{relative_path}"] to {CONFIG_FILE_NAME}; '
            "to leave it out, add it to `exclude` there"
        )

    def _add_unreadable_file(self, candidate: Candidate) -> None:
        first_error = candidate.errors[0]
        may_be_anything = candidate.path.suffix.lower() in (*DATA_SUFFIXES, DOCUMENT_SUFFIX)
        if may_be_anything and not self._is_required(candidate):
            return
        if first_error.code == "not-utf8" and not self._live_records.get_records(candidate.path):
            self._skip_with_error(candidate, first_error)
        else:
            self.accept_file(candidate, None)

    def _skip_with_error(self, candidate: Candidate, error: Diagnostic) -> None:
        self._add_diagnostic(candidate, error._replace(severity="warning", message=f"skipped: {error.message}"))

    def _is_required(self, candidate: Candidate) -> bool:
        return bool(self._live_records.get_records(candidate.path)) or self._is_named_in_config(candidate.path)

    def _skip_unless_locked(self, candidate: Candidate, reason: str) -> None:
        """Skip `candidate` with a warning that gives `reason`, unless the lock has its notes."""
        file = candidate.file or read_as_explicit_source(candidate)
        has_notes = bool(file and file.result.notes)
        if not (file or candidate.errors or candidate.conflict):
            return
        remedy = self._format_remedy(candidate)
        if self._is_locked(candidate, file):
            self.accept_file(candidate, file)
            if has_notes:
                diagnostics = self.diagnostics[candidate.path]  # the warning below replaces `not-cards`
                diagnostics[:] = [diagnostic for diagnostic in diagnostics if diagnostic.code != "not-cards"]
                message = f"read only because the lock has its notes: {reason}; {remedy}"
                self._add_diagnostic(
                    candidate, make_warning(get_display_path(candidate.path), 0, "locked-file", message)
                )
        elif has_notes and (candidate.declares_cards or not _is_data_or_prose(file)):
            message = f"skipped: {reason}; {remedy}"
            self._add_diagnostic(candidate, make_warning(get_display_path(candidate.path), 0, "skipped-file", message))

    def _is_locked(self, candidate: Candidate, file: ParsedFile | None) -> bool:
        records = self._live_records.get_records(candidate.path)
        if not records:
            return False
        if not file or candidate.conflict:
            return True
        if candidate.file or read_heading_deck(candidate):
            return True
        # Prose that remains after a file's last card was deleted must not become cards.
        locked_texts = {_strip_markup(text) for record in records for text in (record.question, record.answer)}
        return not locked_texts.isdisjoint(_collect_field_texts(file.result.notes))

    def _duplicates_other_files(self, export: Candidate, originals: Sequence[Candidate]) -> bool:
        """Return whether `export` repeats the notes of `originals`. An export of another deck is a normal source."""
        if not export.file or self._is_named_in_config(export.path):
            return False
        files = [candidate.file or read_heading_deck(candidate) for candidate in originals]
        original_texts = _collect_field_texts(note for file in files if file for note in file.result.notes)
        if not original_texts:
            return False
        notes = export.file.result.notes
        export_file_guids = {record.guid for record in self._live_records.get_records(export.path)}
        guids = {note.origin.guid for note in notes if note.origin}
        if not self._live_records.guids.isdisjoint(guids - export_file_guids):
            return True
        duplicate_count = sum(_strip_markup(note.question) in original_texts for note in notes)
        return 2 * duplicate_count >= len(notes)

    def _overrides_git_ignore(self, path: Path) -> bool:
        """A pattern such as `*.md` does not override git; one with the name of the file or its directory does."""
        if self._is_named_in_config(path):
            return True
        return path.parent != self._project.source and _has_component(self._get_patterns(path), path.parent.name)

    def _is_named_in_config(self, path: Path) -> bool:
        """Return whether `include` names `path`, or a `[files."…"]` pattern matches it by its literal file name."""
        is_included = not path.is_relative_to(self._project.root)
        return is_included or _has_component(self._get_patterns(path), path.name)

    def _get_patterns(self, path: Path) -> list[str]:
        return self._project.config.get_matching_patterns(*self._project.get_glob_paths(path))

    def _add_diagnostic(self, candidate: Candidate, diagnostic: Diagnostic) -> None:
        settings = self._project.config.get_file_settings(*self._project.get_glob_paths(candidate.path))
        if parsed := candidate.file or candidate.source:
            settings = parsed.settings
        if diagnostic.code not in settings.ignore:
            self.diagnostics.setdefault(candidate.path, []).append(diagnostic)


def _find_data_error(candidate: Candidate) -> Diagnostic | None:
    """Return the syntax error of a JSON or YAML file, which may be another tool's template."""
    diagnostics = candidate.file.result.diagnostics if candidate.file else ()
    return next((diagnostic for diagnostic in diagnostics if diagnostic.code == "bad-data"), None)


def _is_inferred(candidate: Candidate) -> bool:
    """Return whether only the shape of its text suggests cards, or it reads like data. Any other file has precedence."""
    if not candidate.file or candidate.declares_cards or candidate.has_given_format:
        return False
    if _is_doubted(candidate.file):
        return True
    return candidate.file.format not in ("table", "obsidian") or candidate.path.suffix.lower() == DOCUMENT_SUFFIX


def _is_doubted(file: ParsedFile) -> bool:
    return any(diagnostic.code == "not-cards" for diagnostic in file.result.diagnostics)


def _is_data_or_prose(file: ParsedFile | None) -> bool:
    """Return whether `file` is so unlike cards that skipping it needs no warning."""
    if file is None:
        return False
    if file.format == "list":
        return _is_doubted(file)
    is_configuration = file.format == "json" and len(file.result.notes) < _MIN_DATA_NOTE_COUNT
    return is_configuration or file.result.confidence <= DATA_CONFIDENCE


def _has_component(patterns: Iterable[str], name: str) -> bool:
    return any(normalize_file_name(name).casefold() in pattern.casefold().split("/") for pattern in patterns)


def _collect_field_texts(notes: Iterable[Note]) -> set[str]:
    return {_strip_markup(field.text) for note in notes for field in note.fields.values()} - {""}


def _strip_markup(text: str) -> str:
    """Return the letters and digits of `text`, which are the same in Markdown, in HTML and in the lock."""
    return _MARKUP.sub("", html.unescape(text))
