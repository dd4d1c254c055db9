"""Writes Anki's text format: one note per row, with its GUID, and no cell that a spreadsheet would evaluate."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ankigen.diagnostics import Diagnostic, make_notice, make_warning
from ankigen.model import AnkiNote, Note
from ankigen.patterns import define_pattern
from ankigen.pipeline import BuildPlan
from ankigen.system.files import get_display_path, make_portable_name
from ankigen.system.staged_files import FileContent, encode_file_name

_HEADER = "#separator:tab\n#html:true\n#guid column:1\n#notetype column:2\n#deck column:3\n#tags column:4\n"
_SPREADSHEET_FORMULA = define_pattern(r"\s*[=+\-@]")
# Anki reads a row that starts with an unquoted `#` as a comment. The `csv` module cannot be told to quote that.
_NEEDS_QUOTES = define_pattern(r'^#|["\t\r\n,;]')
_WORD_JOINER = "\u2060"  # an invisible character
_STOCK_TYPE_KEYS = ("basic", "cloze")
_BASIC_FIELD_COUNT = 5


def build_table_files(plan: BuildPlan, table_path: Path) -> tuple[dict[Path, FileContent], list[Diagnostic]]:
    """Return the table and the media files in the directory beside it, and the diagnostics."""
    media_directory = table_path.with_suffix(".media")
    files: dict[Path, FileContent] = {
        media_directory / encode_file_name(name): media_file
        for name, media_file in plan.media.items()
        if make_portable_name(name) == name
    }
    diagnostics = [*_check_note_types(plan), *_check_guids(plan)]
    if files:
        message = "a text file holds no media; copy the files in this directory into Anki's collection.media"
        diagnostics.append(make_notice(get_display_path(media_directory), 0, "media-folder", message))
    files[table_path] = _format_table(plan.anki_notes).encode()
    return files, diagnostics


def _format_table(notes: Sequence[AnkiNote]) -> str:
    rows = [_build_row(note) for note in notes]
    column_count = max(map(len, rows))  # Anki takes the number of columns from the first row
    lines = []
    for row in rows:
        padding = [""] * (column_count - len(row))
        lines.append("\t".join(map(_quote_cell, row + padding)) + "\n")
    return _HEADER + "".join(lines)


def _build_row(note: AnkiNote) -> list[str]:
    type_name, fields = _map_to_stock_type(note)
    return [
        "" if _is_formula(note.guid) else note.guid,
        _prefix_formula(type_name, _WORD_JOINER),
        _prefix_formula(note.deck, _WORD_JOINER),
        _prefix_formula(" ".join(note.tags), " "),  # Anki drops a space before tags
        *map(_escape_formula_as_html, fields),
    ]


def _map_to_stock_type(note: AnkiNote) -> tuple[str, list[str]]:
    """Return the type name and fields of `note`, with `basic` and `cloze` as the types that every collection has."""
    if note.type.key == "cloze":
        return "Cloze", note.fields
    if note.type.key != "basic" or len(note.fields) != _BASIC_FIELD_COUNT:
        return note.type.name, note.fields
    front, back, extra, reversed_flag, type_in_flag = note.fields
    fields = [front, f"{back}<br><br>{extra}" if extra else back]
    if reversed_flag:
        return "Basic (and reversed card)", fields
    if type_in_flag:
        return "Basic (type in the answer)", fields
    return "Basic", fields


def _is_formula(cell: str) -> bool:
    return _SPREADSHEET_FORMULA.match(cell) is not None


def _prefix_formula(cell: str, prefix: str) -> str:
    return prefix + cell if _is_formula(cell) else cell


def _escape_formula_as_html(html: str) -> str:
    if not _is_formula(html):
        return html
    html = html.lstrip()
    return f"&#{ord(html[0])};{html[1:]}"


def _quote_cell(cell: str) -> str:
    if not _NEEDS_QUOTES.search(cell):
        return cell
    return '"' + cell.replace('"', '""') + '"'


def _check_note_types(plan: BuildPlan) -> Iterator[Diagnostic]:
    first_notes_by_type: dict[str, Note] = {}
    for anki_note, rendered_note in zip(plan.anki_notes, plan.rendered_notes, strict=True):
        if anki_note.type.key not in _STOCK_TYPE_KEYS:
            first_notes_by_type.setdefault(anki_note.type.name, rendered_note.note)
    for type_name, note in first_notes_by_type.items():
        message = f"a text file holds no note type, so Anki must have `{type_name}` already; the built package has it"
        yield make_notice(note.path, note.line, "needs-note-type", message, end_line=note.source_range.end_line)


def _check_guids(plan: BuildPlan) -> Iterator[Diagnostic]:
    notes = [
        rendered_note.note
        for anki_note, rendered_note in zip(plan.anki_notes, plan.rendered_notes, strict=True)
        if _is_formula(anki_note.guid)
    ]
    if notes:
        note = notes[0]
        message = (
            f"a spreadsheet would evaluate the GUID of this note ({len(notes)} in all) as a formula, so it is omitted; "
            "Anki matches such a note by its first field"
        )
        yield make_warning(note.path, note.line, "guid-left-out", message, end_line=note.source_range.end_line)
