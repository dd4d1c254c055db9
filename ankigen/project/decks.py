"""Derives deck names from file paths, settings and the `--deck` option."""

from pathlib import Path

from ankigen.anki.names import normalize_deck_name, pad_single_digits
from ankigen.diagnostics import Diagnostic, make_warning
from ankigen.model import Note
from ankigen.project.discovery import Project
from ankigen.project.parsed_file import ParsedFile
from ankigen.system.files import normalize_file_name

_FALLBACK_DECK = "Deck"  # for a name that is empty after normalization


class DeckNamer:
    """Names the decks of one build. `deck_override` replaces the root deck; warnings go to `diagnostics`."""

    def __init__(self, project: Project, deck_override: str | None, diagnostics: list[Diagnostic]) -> None:
        self.root_deck = _derive_root_deck(project)  # before the override; empty if each file is a root deck
        self._base_directory = project.base
        self._override = normalize_deck_name(deck_override or "")
        self._diagnostics = diagnostics
        self._first_spellings: dict[str, str] = {}  # by case-folded name
        self._resolved_names: dict[str, str] = {}

    def derive_file_deck(self, path: Path, file: ParsedFile) -> str:
        """Return the default deck of the notes in `file`, before the override."""
        if file.settings.deck:
            return file.settings.deck
        leaf_name = (
            normalize_deck_name(file.result.title)
            or normalize_deck_name(normalize_file_name(path.stem))
            or _FALLBACK_DECK
        )
        if self._base_directory is None:
            return self.root_deck or leaf_name
        is_included = not path.is_relative_to(self._base_directory)
        directories = () if is_included else path.parent.relative_to(self._base_directory).parts
        directory_names = map(normalize_file_name, directories)
        components = map(pad_single_digits, [*directory_names, leaf_name])
        return normalize_deck_name("::".join([self.root_deck, *components]))

    def apply_override(self, name: str) -> str:
        """Return `name` with its root deck replaced by the override, if there is one."""
        if not self._override:
            return name
        is_in_root_deck = self.root_deck and f"{name}::".startswith(f"{self.root_deck}::")
        replaced_prefix = self.root_deck if is_in_root_deck else name.partition("::")[0]
        return self._override + name.removeprefix(replaced_prefix)

    def resolve_note_deck(self, note: Note, file_deck: str) -> str:
        """Return the final deck name of `note`, whose file has the default deck `file_deck`."""
        name = note.deck
        if not name or name.startswith("::"):
            name = file_deck + name
        if name not in self._resolved_names:
            overridden_name = self.apply_override(normalize_deck_name(name) or _FALLBACK_DECK)
            self._resolved_names[name] = self._unify_case(overridden_name, note)
        return self._resolved_names[name]

    def _unify_case(self, name: str, note: Note) -> str:
        """Return `name` with each level in its first spelling, since Anki compares deck names case-insensitively."""
        unified_name = ""
        for component in name.split("::"):
            spelling = f"{unified_name}::{component}" if unified_name else component
            unified_name = self._first_spellings.setdefault(spelling.casefold(), spelling)
            if unified_name != spelling:
                message = (
                    f'the decks "{spelling}" and "{unified_name}" differ only in case, so Anki merges them; '
                    "use one spelling"
                )
                self._diagnostics.append(
                    make_warning(note.path, note.line, "deck-case", message, end_line=note.source_range.end_line)
                )
        return unified_name


def _derive_root_deck(project: Project) -> str:
    if project.config.settings.deck:
        return project.config.settings.deck
    if project.base is None:
        return ""
    return normalize_deck_name(normalize_file_name(project.base.name)) or _FALLBACK_DECK
