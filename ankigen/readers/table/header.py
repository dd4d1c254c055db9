"""Separates a table's title rows and header from its cards."""

from collections.abc import Collection, Mapping, Sequence

from ankigen.diagnostics import Diagnostic, InputError, format_excerpt, format_suggestion, make_error, make_notice
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.readers.records.aliases import get_header_role, is_header_row, normalize_header
from ankigen.readers.records.columns import OTHER_COLUMNS
from ankigen.readers.records.roles import Role
from ankigen.readers.records.rows import Row, Table, TableBody
from ankigen.readers.table.delimited import split_rows
from ankigen.readers.table.header_inference import infer_header

HEADER_SEARCH_ROW_COUNT = 12
_COMMENT_SENTENCE = define_pattern(r"# [A-Z]")
_HEADER_EXCERPT_LENGTH = 100


def split_header(
    table: Table, source: Source, field_names: Collection[str], diagnostics: list[Diagnostic]
) -> TableBody:
    """Return the header and the card rows of `table`. `field_names` are those of the file's note type."""
    rows = table.rows
    if "columns" in table.directives:
        header_row = next(split_rows(table.directives["columns"], table.separator), None)
        return TableBody(header=header_row.cells if header_row else [], rows=rows)
    if "guid column" in table.directives:
        return TableBody(header=[], rows=rows)
    if table.is_markdown:
        return TableBody(header=rows[0].cells, rows=rows[1:])

    configured_columns = source.settings.columns
    known_names = {normalize_header(name) for name in (*field_names, *configured_columns)}
    is_sentence_list = "cloze" in source.note_type.lower() and len(rows[0].cells) <= 1
    start = 0 if is_sentence_list else _count_title_rows(rows, known_names)
    if isinstance(configured_columns, Mapping) and configured_columns:
        start = _find_configured_header(rows, configured_columns, source, default_index=start)
        has_header = True
    else:
        has_header = _is_known_header(rows[start].cells, known_names)
        if has_header and table.has_anki_directives and _may_be_card(rows[start], known_names):
            has_header = False
            message = 'this row is read as a card, as Anki does; if it is the header, start it with "#columns:"'
            diagnostics.append(make_notice(source.path, rows[start].line, "doubtful-header", message))
    if not (has_header or configured_columns or table.has_anki_directives):
        has_header = infer_header(rows[start:], source, diagnostics)
    diagnostics += [_report_title_row(row, source) for row in rows[:start] if not row.cells[0].startswith("#")]
    if not has_header:
        return TableBody(header=[], rows=rows[start:])
    header = [cell.strip() for cell in rows[start].cells]
    # Concatenated files and printed lists repeat their header.
    return TableBody(header=header, rows=[row for row in rows[start + 1 :] if not _repeats_header(row, header)])


def _may_be_card(row: Row, known_names: Collection[str]) -> bool:
    """Return whether `row` is a pair such as `word`, `definition`, and not field names or `Question`, `Answer`."""
    names = [normalize_header(cell) for cell in row.cells]
    roles = set(map(get_header_role, names))
    return len(names) == 2 and roles != {Role.FRONT, Role.BACK} and not all(name in known_names for name in names)


def _repeats_header(row: Row, header: list[str]) -> bool:
    return row.cells[0].strip() == header[0] and [cell.strip() for cell in row.cells] == header


def _report_title_row(row: Row, source: Source) -> Diagnostic:
    message = f"skipped: {format_excerpt(' '.join(row.cells))} precedes the table, so it is read as a title"
    return make_notice(source.path, row.line, "title-row", message, end_line=row.source_range.end_line)


def _is_known_header(cells: Sequence[str], known_names: Collection[str]) -> bool:
    texts = [cell.strip() for cell in cells if cell.strip()]
    return is_header_row(cells, known_names) or (len(texts) == 1 and get_header_role(texts[0]) is Role.CLOZE)


def _count_title_rows(rows: list[Row], known_names: Collection[str]) -> int:
    """Return the number of rows before the header, or before the first card if there is no header."""
    first_rows = rows[:HEADER_SEARCH_ROW_COUNT]
    header_index = next((index for index, row in enumerate(first_rows) if is_header_row(row.cells, known_names)), None)
    # After other cards, `front,back` is a card.
    if header_index is not None and _are_title_rows(first_rows[:header_index], first_rows[header_index]):
        return header_index
    for index, row in enumerate(first_rows):
        if row.count_filled_cells() > 1 and not _COMMENT_SENTENCE.match(row.cells[0]):
            return index
        if row.has_deletion():
            follows_header = index > 0 and _is_known_header(first_rows[index - 1].cells, ())
            return index - 1 if follows_header else index
    return 0


def _are_title_rows(rows: Sequence[Row], header_row: Row) -> bool:
    if not rows:
        return True
    precedes_empty_line = header_row.line > rows[-1].line + 1
    if precedes_empty_line and rows[0].count_filled_cells() == 1:
        return True
    return all(row.count_filled_cells() < header_row.count_filled_cells() or _is_remark(row) for row in rows)


def _is_remark(row: Row) -> bool:
    """Return whether `row` is a comment, a `Label:` with its value, or a sentence that was split at a comma."""
    first_cell = row.cells[0].strip()
    is_split_sentence = len(row.cells) == 2 and row.cells[1].startswith(" ")
    return first_cell.startswith("#") or first_cell.endswith(":") or is_split_sentence


def _find_configured_header(rows: list[Row], columns: Mapping[str, str], source: Source, default_index: int) -> int:
    """Return the index of the row that contains the keys of `columns`. Raise `InputError` if one is missing."""
    expected_names = {normalize_header(name): name for name in columns if name != OTHER_COLUMNS}
    match_counts = [
        len(expected_names.keys() & set(map(normalize_header, row.cells))) for row in rows[:HEADER_SEARCH_ROW_COUNT]
    ]
    index = match_counts.index(max(match_counts)) if any(match_counts) else default_index
    header = [cell.strip() for cell in rows[index].cells]
    missing_names = expected_names.keys() - set(map(normalize_header, header))
    if not missing_names:
        return index
    name = min(missing_names)
    header_excerpt = format_excerpt(", ".join(header), _HEADER_EXCERPT_LENGTH)
    advice = format_suggestion(name, header) or f"; its headers are {header_excerpt}"
    message = f"`columns` names `{expected_names[name]}`, but this table has no such header{advice}"
    raise InputError(make_error(source.path, rows[index].line, "bad-columns", message))
