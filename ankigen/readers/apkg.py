"""An Anki package as a source of notes. The line number of a note is its position in the order of study."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ankigen import limits
from ankigen.diagnostics import Diagnostic, RenderError, format_excerpt, make_warning
from ankigen.model import AnkiNote, Field, Note, Origin, SourceRange
from ankigen.patterns import define_pattern
from ankigen.readers.base import ParseResult, Source
from ankigen.syntax.placeholders import NONCHARACTER_RANGE
from ankigen.system.files import normalize_text

if TYPE_CHECKING:
    from ankigen.anki.apkg_reader.package import Package

SUFFIXES: tuple[str, ...] = ()  # a package is read only if it is named as the source
PACKAGE_SUFFIXES = (".apkg", ".colpkg")
_RESERVED_CHARACTER = define_pattern(f"[\x00{NONCHARACTER_RANGE}]")  # would be mistaken for a placeholder
_EMPTY_CARD_REASON = "shows only an empty card in Anki"
_SKIPPED_EXCERPT_LENGTH = 200


def detect_format(source: Source) -> bool:
    return source.is_explicit and (source.suffix in PACKAGE_SUFFIXES or _contains_collection(source))


def declares_cards(source: Source) -> bool:
    """Return true, since a package holds nothing but cards."""
    return True


def read_source(source: Source) -> ParseResult:
    from ankigen.anki.apkg_reader.package import read_package

    package = read_package(source.path)
    return convert_package(package, str(source.path), range(1, len(package.notes) + 1))


def convert_package(package: "Package", path: str, lines: Sequence[int]) -> ParseResult:
    """Return the notes of `package`, the content of `path`. `lines` has the line number of each note."""
    notes = []
    diagnostics = []
    multi_deck_lines = []
    seen_guids: set[str] = set()
    for position, (line, stored_note) in enumerate(zip(lines, package.notes, strict=True), 1):
        note = stored_note._replace(fields=list(map(_normalize_field, stored_note.fields)))
        if skip_reason := _find_skip_reason(note):
            diagnostics.append(_make_skipped_warning(note, skip_reason, path, line))
            continue
        if not note.guid or note.guid in seen_guids:
            diagnostics.append(_make_shared_guid_warning(note, path, line))
            note = note._replace(guid=f"{note.guid}{note.id or position}")
        seen_guids.add(stored_note.guid)
        notes.append(_convert_note(note, path, line))
        if stored_note.guid in package.multi_deck_guids:
            multi_deck_lines.append(line)
    if multi_deck_lines:
        diagnostics.append(_make_multi_deck_warning(path, multi_deck_lines))
    return ParseResult(
        notes=notes,
        diagnostics=diagnostics,
        note_types=list(package.types.values()),
        media=package.media,
        descriptions=_select_descriptions(package.descriptions, notes),
    )


def _contains_collection(source: Source) -> bool:
    """Return whether `source` is a package with another suffix, such as a download that was renamed to .zip."""
    if source.text:
        return False
    import zipfile

    try:
        with zipfile.ZipFile(source.path) as archive:
            return any(name.startswith("collection.anki2") for name in archive.namelist())
    except (zipfile.BadZipFile, OSError, ValueError, RuntimeError):
        return False


def _normalize_field(html: str) -> str:
    return unicodedata.normalize("NFC", _RESERVED_CHARACTER.sub("", html))


def _find_skip_reason(note: AnkiNote) -> str:
    """Return why `note` generates no card, or an empty string if it generates one."""
    from ankigen.anki.card_template import compute_card_numbers, is_field_empty
    from ankigen.syntax.cloze import parse_cloze

    note_type = note.type
    if not note_type.cloze_fields:
        card_numbers = compute_card_numbers(note_type, tuple(map(is_field_empty, note.fields)), bool(note.tags))
        return "" if card_numbers else _EMPTY_CARD_REASON
    texts = [text for name, text in zip(note_type.fields, note.fields, strict=True) if name in note_type.cloze_fields]
    try:
        deletion_count = sum(len(parse_cloze(text, "html").deletions) for text in texts)
    except RenderError as error:
        return f"has an unsupported deletion ({error})"
    return "" if deletion_count else _EMPTY_CARD_REASON


def _convert_note(note: AnkiNote, path: str, line: int) -> Note:
    source_range = SourceRange(start_line=line, end_line=line)
    fields = {
        name: Field(text=text, line=line, markup="html", source_range=source_range)
        for name, text in zip(note.type.fields, note.fields, strict=True)
        if text
    }
    origin = Origin(
        guid=note.guid,
        note_id=note.id if note.id <= limits.MAX_ID else 0,
        modified_time=note.modified_time if note.modified_time <= limits.MAX_TIME else 0,
        type=note.type,
    )
    return Note(
        type=note.type.key,
        fields=fields,
        path=path,
        line=line,
        deck=note.deck,
        tags=tuple(map(normalize_text, note.tags)),
        origin=origin,
        source_range=source_range,
    )


def _select_descriptions(descriptions: Mapping[str, str], notes: Sequence[Note]) -> dict[str, str]:
    """Return the `descriptions` of the decks of `notes` and of their ancestors."""
    decks = {note.deck for note in notes}
    used_decks = {deck.rsplit("::", height)[0] for deck in decks for height in range(deck.count("::") + 1)}
    return {deck: normalize_text(text).strip() for deck, text in descriptions.items() if deck in used_decks}


def _make_skipped_warning(note: AnkiNote, reason: str, path: str, line: int) -> Diagnostic:
    from ankigen.syntax.html import get_visible_text

    excerpt = format_excerpt(get_visible_text(" ".join(note.fields)), _SKIPPED_EXCERPT_LENGTH)
    message = f"skipped: the note {excerpt} {reason}; edit it in Anki and export again to include it"
    return make_warning(path, line, "no-card", message)


def _make_shared_guid_warning(note: AnkiNote, path: str, line: int) -> Diagnostic:
    from ankigen.syntax.html import get_visible_text

    excerpt = format_excerpt(get_visible_text(note.fields[0]))
    return make_warning(path, line, "shared-guid", f"the note {excerpt} has no unique GUID, so it counts as a new note")


def _make_multi_deck_warning(path: str, lines: Sequence[int]) -> Diagnostic:
    message = (
        f"this note ({len(lines)} in all) has cards in several decks. Learners who have them keep them there; "
        "new learners get them all in the deck of the first card"
    )
    return make_warning(path, lines[0], "several-decks", message)
