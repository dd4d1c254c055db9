"""The visible cells of a workbook as rows of text."""

import zlib
from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from ankigen import limits
from ankigen.diagnostics import Diagnostic, InputError, format_excerpt, make_error, make_notice, make_warning
from ankigen.model import SourceRange
from ankigen.readers.base import Source
from ankigen.readers.records.aliases import get_header_role, is_header_row, normalize_header
from ankigen.readers.records.roles import Role
from ankigen.readers.records.rows import Row, Table
from ankigen.readers.table.header import HEADER_SEARCH_ROW_COUNT
from ankigen.readers.table.workbook.ods import CONTENT_PART, OdsParser
from ankigen.readers.table.workbook.sheet import CellLimitError, Sheet, TextRun, format_column_letters
from ankigen.readers.table.workbook.xlsx import XlsxParser
from ankigen.syntax.spans import COMMENT_START, scan_spans
from ankigen.system.files import normalize_text

_READ_ERRORS = (BadZipFile, ParseError, zlib.error, OSError, EOFError, RuntimeError, ValueError, LookupError)
_IDENTITY_ROLES = (Role.ID, Role.GUID)
_MAX_LISTED_COUNT = 10
_MAX_WARNING_COUNT = 20
# Header detection treats rows of one or two cells specially, so a short row of a wider sheet is padded.
_PADDED_WIDTH = 3


def read_sheets(source: Source, diagnostics: list[Diagnostic]) -> list[Table]:
    """Return a table for each visible sheet of `source`."""
    tables = []
    for sheet in _parse_workbook(source):
        if sheet.is_hidden:
            message = f"skipped: the sheet {format_excerpt(sheet.name)} is hidden; unhide it to include it"
            diagnostics.append(make_notice(source.path, 0, "hidden-cells", message))
            continue
        _unhide_header_and_ids(sheet, source)
        diagnostics += _report_hidden_cells(sheet, source)
        diagnostics += _report_cell_warnings(sheet, source)
        tables.append(_build_table(sheet))
    return tables


def _parse_workbook(source: Source) -> list[Sheet]:
    code = "limit"
    try:
        with ZipFile(source.path) as archive:
            parts = [part for part in archive.infolist() if part.filename.lower().endswith((".xml", ".rels"))]
            if sum(part.file_size for part in parts) <= limits.FILE_BYTES:
                parser = OdsParser(archive) if CONTENT_PART in archive.namelist() else XlsxParser(archive)
                return list(parser.parse_sheets())
        message = f"unpacked, this workbook is over the limit of {limits.FILE_BYTES // 10**6} MB; split it into several"
    except CellLimitError:
        message = f"a sheet is over the limit of {limits.SHEET_CELLS:,} cells; delete the cells far from the table"
    except _READ_ERRORS as error:
        code = "bad-workbook"
        message = f"this workbook cannot be read ({error}); save it again as .xlsx or as CSV"
    raise InputError(make_error(source.path, 0, code, message))


def _unhide_header_and_ids(sheet: Sheet, source: Source) -> None:
    """Unhide the header row and the id columns: neither is on a card, and the notes' identity depends on them."""
    if not sheet.hidden_rows and not sheet.hidden_columns:
        return
    configured = source.settings.columns
    names = (
        {normalize_header(key): value for key, value in configured.items()} if isinstance(configured, Mapping) else {}
    )
    column_names = {} if isinstance(configured, Mapping) else dict(enumerate(configured))
    for row in sorted(sheet.rows)[:HEADER_SEARCH_ROW_COUNT]:
        headers = {column: _get_plain_text(runs) for column, runs in sheet.rows[row].items()}
        if is_header_row(list(headers.values()), names):
            sheet.hidden_rows.discard(row)
            column_names = {
                column: names.get(normalize_header(text), text) for column, text in headers.items()
            } | column_names
            break
    sheet.hidden_columns -= {
        column for column, name in column_names.items() if get_header_role(name) in _IDENTITY_ROLES
    }


def _report_hidden_cells(sheet: Sheet, source: Source) -> list[Diagnostic]:
    rows = sorted(sheet.hidden_rows & sheet.rows.keys())
    columns = sorted(sheet.hidden_columns & {column for cells in sheet.rows.values() for column in cells})
    diagnostics = []
    for dimension, line, labels in (
        ("row", min(rows, default=0), list(map(str, rows))),
        ("column", 0, list(map(format_column_letters, columns))),
    ):
        if labels:
            listed = ", ".join(labels[:_MAX_LISTED_COUNT])
            if len(labels) > _MAX_LISTED_COUNT:
                listed += f", … ({len(labels)} in all)"
            noun, pronoun = (f"{dimension}s", "them") if len(labels) > 1 else (dimension, "it")
            message = (
                f"skipped: the hidden {noun} {listed} of the sheet {format_excerpt(sheet.name)}; "
                f"unhide {pronoun} to include {pronoun}"
            )
            diagnostics.append(make_notice(source.path, line, "hidden-cells", message))
    return diagnostics


def _report_cell_warnings(sheet: Sheet, source: Source) -> list[Diagnostic]:
    visible = sorted(
        {
            item
            for item in sheet.warnings
            if item.row not in sheet.hidden_rows and item.column not in sheet.hidden_columns
        }
    )
    diagnostics = []
    for code in sorted({item.code for item in visible}):
        items = [item for item in visible if item.code == code]
        total = f" ({len(items)} cells in all)" if len(items) > _MAX_WARNING_COUNT else ""
        for item in items[:_MAX_WARNING_COUNT]:
            location = f", cell {format_column_letters(item.column)}{item.row}" if item.row else ""
            message = f"sheet {format_excerpt(sheet.name)}{location}{total}: {item.message}"
            diagnostics.append(make_warning(source.path, item.row, code, message))
    return diagnostics


def _build_table(sheet: Sheet) -> Table:
    """A hidden column stays as an empty one, so that `columns` and messages count as the sheet does."""
    rows = []
    cell_html = {}
    for line in sorted(sheet.rows.keys() - sheet.hidden_rows):
        texts = {}
        for column, source_runs in sheet.rows[line].items():
            if column in sheet.hidden_columns:
                continue
            runs = _strip_run_comments(source_runs)
            if text := _get_plain_text(runs):
                texts[column] = text
                if any(run.tags and run.text.strip() for run in runs):
                    cell_html[line, column] = _format_html(runs)
        if texts:
            cells = [texts.get(column, "") for column in range(max(texts) + 1)]
            rows.append(Row(line=line, cells=cells, source_range=SourceRange(start_line=line, end_line=line)))
    width = min(max((len(row.cells) for row in rows), default=0), _PADDED_WIDTH)
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return Table(rows=rows, sheet_name=normalize_text(sheet.name), cell_html=cell_html)


def _strip_run_comments(runs: Sequence[TextRun]) -> Sequence[TextRun]:
    """Return formatted `runs` without comments, which may start in one run and end in another."""
    text = "".join([run.text for run in runs])
    if COMMENT_START not in text or not any(run.tags for run in runs):
        return runs
    comments = [span for span in scan_spans(text, comments=True) if span.span_type == "comment"]
    comment_offsets = {offset for span in comments for offset in range(span.start, span.end)}
    stripped_runs = []
    start = 0
    for run in runs:
        characters = [character for offset, character in enumerate(run.text, start) if offset not in comment_offsets]
        stripped_runs.append(run._replace(text="".join(characters)))
        start += len(run.text)
    return stripped_runs


def _get_plain_text(runs: Sequence[TextRun]) -> str:
    """Return the text for a header, tag or deck. Struck-out runs are omitted, unless all runs are struck out."""
    text = "".join([run.text for run in runs if "s" not in run.tags]).strip()
    return normalize_text(text or "".join(run.text for run in runs)).strip()


def _format_html(runs: Sequence[TextRun]) -> str:
    parts = []
    for tags, group in groupby(runs, key=lambda run: run.tags):
        html = escape("".join(run.text for run in group), quote=False)
        for tag in tags if html.strip() else ():
            html = f"<{tag}>{html}</{tag}>"
        parts.append(html)
    return normalize_text("".join(parts)).strip().replace("\n", "<br>")
