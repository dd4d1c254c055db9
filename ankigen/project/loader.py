"""Loads a project's source files, and gives each note its deck and tags."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from ankigen import limits
from ankigen.anki.names import deduplicate_tags, normalize_deck_name
from ankigen.config.media import MediaFinder
from ankigen.config.note_types import NoteTypeRegistry
from ankigen.config.settings import Settings
from ankigen.diagnostics import Diagnostic, InputError, has_errors, make_error, make_warning
from ankigen.model import MediaFile, Note
from ankigen.patterns import define_pattern
from ankigen.project.cache import compute_fingerprint
from ankigen.project.cache_serializer import CachedFile
from ankigen.project.decks import DeckNamer
from ankigen.project.discovery import Project
from ankigen.project.file_cache import CachingReader
from ankigen.project.file_selection import select_files
from ankigen.project.included_files import list_included_files
from ankigen.project.live_records import LiveRecords
from ankigen.project.parsed_file import ParsedFile
from ankigen.project.source_files import Candidate, CandidateReader
from ankigen.record import Record
from ankigen.system.files import get_display_path, normalize_file_name, read_text

_NO_CARDS_MESSAGE = "no cards found; write each card as a `Q:` line and an `A:` line, or name the format with --from"
# Not a template's empty label or placeholder.
_COMPLETE_CARD = define_pattern(r"(?m)^(?:A: *+(?!\{\{|<%)\S|C: .*\{\{c\d)")


class SourceFile(Record, frozen=True):
    path: Path  # absolute
    relative_path: str  # as the lock stores it
    format: str
    settings: Settings
    deck: str
    notes: list[Note]
    media: Mapping[str, MediaFile] | None  # the embedded files, if the source is a package
    implicit_deck: str = ""  # `deck`, if it derives only from the path and some note does not name its deck
    version: str = ""  # as in `ParsedFile`


class LoadedProject(Record, frozen=True):
    project: Project
    root_deck: str
    files: list[SourceFile]
    note_types: NoteTypeRegistry
    media_finder: MediaFinder
    descriptions: dict[str, str]  # by deck name
    diagnostics: list[Diagnostic]
    fingerprint: str  # part of every cache key
    parsed_files: Mapping[Path, ParsedFile] = {}  # every file that was read, even without notes

    @property
    def notes(self) -> list[Note]:
        return [note for file in self.files for note in file.notes]


def load_project(
    project: Project,
    deck: str | None = None,
    format: str | None = None,
    file_cache: dict[str, CachedFile] | None = None,
    concurrent_task: Callable[[], object] | None = None,
) -> LoadedProject:
    """Read the notes of `project`. `deck` overrides the root deck, and `format` the detected format.

    `file_cache` is `BuildCache.files`. It is updated in place, to contain only the files of `project`.
    `concurrent_task` is called only if other processes read the files meanwhile.
    """
    media_finder = project.create_media_finder()
    note_types = NoteTypeRegistry(project.templates_directory, media_finder)
    diagnostics = list(project.diagnostics)
    fingerprint = compute_fingerprint(project.templates_directory)

    paths = _list_candidate_paths(project, media_finder, diagnostics)
    live_records = LiveRecords(project)
    reader = CachingReader(
        CandidateReader(project, note_types, live_records, forced_format=format),
        project,
        media_finder,
        shared_inputs=(fingerprint, project.source.is_dir(), format, project.separator),
        cache={} if file_cache is None else file_cache,
    )
    candidates = reader.read_candidates(paths, concurrent_task)
    parsed_files, selection_diagnostics = select_files(project, candidates, live_records)
    diagnostics += selection_diagnostics

    builder = _SourceFileBuilder(project, deck, diagnostics)
    for path, parsed_file in parsed_files.items():
        for note_type in parsed_file.result.note_types:
            note_types.add(note_type)
        builder.add_file(path, parsed_file)
    if not builder.files and not has_errors(diagnostics):
        diagnostics.append(
            make_error(get_display_path(project.source), 0, "no-cards", _explain_missing_cards(candidates))
        )
    root_deck = builder.choose_root_deck()
    builder.add_project_description(root_deck)
    return LoadedProject(
        project=project,
        root_deck=root_deck,
        files=builder.files,
        note_types=note_types,
        media_finder=media_finder,
        descriptions=builder.descriptions,
        diagnostics=diagnostics,
        fingerprint=fingerprint,
        parsed_files=parsed_files,
    )


def _explain_missing_cards(candidates: Sequence[Candidate]) -> str:
    source = candidates[0].source if len(candidates) == 1 else None
    if source is None or not source.is_explicit:
        return _NO_CARDS_MESSAGE
    is_empty = source.text.isspace() or not (source.text or candidates[0].file)  # a workbook has no text either
    return "no cards found: this file has no text" if is_empty else _NO_CARDS_MESSAGE


def _list_candidate_paths(project: Project, media_finder: MediaFinder, diagnostics: list[Diagnostic]) -> list[Path]:
    """Return the source files, except links that leave the project."""
    if not project.source.is_dir():
        return [project.source]
    paths = project.list_source_files(project.source)
    candidate_paths = []
    for path in paths:
        if path.is_symlink() and not media_finder.is_allowed_path(path):
            message = "skipped: this links to a file outside the project; copy the file into the project to use it"
            diagnostics.append(make_warning(get_display_path(path), 0, "outside-link", message))
        elif path.is_file():
            candidate_paths.append(path)
    diagnostics += _report_cards_among_templates(project)
    return list_included_files(project, media_finder, diagnostics) + candidate_paths


def _report_cards_among_templates(project: Project) -> Iterator[Diagnostic]:
    """Yield a warning for each file of cards in a `templates` directory, which a scan does not enter."""
    directory = project.source / "templates"
    if not directory.is_dir() or project.is_excluded(project.get_relative_path(directory)):
        return
    for path in project.list_source_files(directory):
        with suppress(InputError):
            if path.suffix.lower() in (".md", ".txt") and _COMPLETE_CARD.search(read_text(path)):
                message = (
                    "skipped: `templates` holds note types, so its cards are not built; "
                    "rename the directory, or add this file to `exclude`"
                )
                yield make_warning(get_display_path(path), 0, "skipped-file", message)


class _SourceFileBuilder:
    """Collects the `SourceFile` records and deck descriptions of a project. Appends to `diagnostics`."""

    def __init__(self, project: Project, deck_override: str | None, diagnostics: list[Diagnostic]) -> None:
        self.files: list[SourceFile] = []
        self.descriptions: dict[str, str] = {}
        self._project = project
        self._deck_namer = DeckNamer(project, deck_override, diagnostics)
        self._has_explicit_root_deck = bool(deck_override or project.config.settings.deck)
        self._diagnostics = diagnostics

    def add_file(self, path: Path, file: ParsedFile) -> None:
        file_deck = self._deck_namer.derive_file_deck(path, file)
        notes = self._assign_decks_and_tags(file, file_deck)
        if not notes:
            return
        deck = self._deck_namer.apply_override(file_deck)
        source_file = SourceFile(
            path=path,
            relative_path=self._project.get_relative_path(path),
            format=file.format,
            settings=file.settings,
            deck=deck,
            notes=notes,
            media=file.result.media,
            implicit_deck=deck if self._uses_implicit_deck(file) else "",
            version=file.version,
        )
        self.files.append(source_file)
        for name, description in file.result.descriptions.items():
            self.descriptions[self._deck_namer.apply_override(name)] = description
        if file.settings.description:
            self.descriptions[deck] = file.settings.description

    def choose_root_deck(self) -> str:
        """Return the top-level deck that all notes share, or else the project's default name."""
        root_decks = {note.deck.partition("::")[0] for file in self.files for note in file.notes}
        if len(root_decks) == 1:
            return root_decks.pop()
        return self._deck_namer.root_deck or normalize_file_name(self._project.source.stem)

    def add_project_description(self, root_deck: str) -> None:
        if description := self._project.config.settings.description:
            deck = self._deck_namer.apply_override(self._deck_namer.root_deck or root_deck)
            self.descriptions.setdefault(deck, description)

    def _uses_implicit_deck(self, file: ParsedFile) -> bool:
        if self._has_explicit_root_deck or file.settings.deck or normalize_deck_name(file.result.title):
            return False
        return any(not note.deck for note in file.result.notes)

    def _assign_decks_and_tags(self, file: ParsedFile, file_deck: str) -> list[Note]:
        """Return the notes of `file` with their final decks and tags. Reports and omits those over the size limit."""
        notes = []
        merged_tags: dict[tuple[str, ...], tuple[str, ...]] = {}  # by the tags of a note
        for note in file.result.notes:
            character_count = 0
            for field in note.fields.values():
                if field.markup != "html":
                    character_count += len(field.text)
            if character_count > limits.CARD_CHARACTERS:
                self._diagnostics.append(_make_size_error(note, character_count))
                continue
            if note.tags not in merged_tags:
                merged_tags[note.tags] = deduplicate_tags(file.settings.tags + note.tags)
            deck = self._deck_namer.resolve_note_deck(note, file_deck)
            notes.append(structs.replace(note, deck=deck, tags=merged_tags[note.tags]))
        return notes


def _make_size_error(note: Note, character_count: int) -> Diagnostic:
    message = f"this card has {character_count:,} characters, over the limit of {limits.CARD_CHARACTERS:,}; split it"
    return make_error(note.path, note.line, "limit", message, end_line=note.source_range.end_line)
