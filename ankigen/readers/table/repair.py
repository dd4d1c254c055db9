"""Repairs rows without quoting, as Quizlet and authors write them: a cell may contain separators and line breaks."""

from collections import Counter
from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.readers.base import Source
from ankigen.readers.records.rows import DELIMITED_SUFFIXES, Row, Table, TableBody, join_source_ranges
from ankigen.readers.table.delimited import DASH_SEPARATOR, is_standalone_line
from ankigen.readers.table.separators import has_space_after_separators

_PAIR_WIDTH = 2  # a question and an answer
_SAMPLE_ROW_COUNT = 500
_MIN_WIDTH_FREQUENCY = 0.25  # relative to the most common width


def repair_rows(body: TableBody, table: Table, source: Source, diagnostics: list[Diagnostic]) -> list[Row]:
    rows = body.rows
    if not table.separator or table.has_anki_directives:
        return rows
    if table.separator != "\t":
        rows = _merge_surplus_cells(body, table.separator, source, diagnostics)
    elif _has_only_pairs(body):
        rows = list(map(_remove_empty_cells, rows))  # several tabs may align the answers
    if body.header or source.suffix in DELIMITED_SUFFIXES or any(len(row.cells) > _PAIR_WIDTH for row in rows):
        return rows
    return _join_continuation_lines(rows, source, diagnostics)


def _has_only_pairs(body: TableBody) -> bool:
    if len(body.header) > _PAIR_WIDTH:
        return False
    return all(row.cells[0] and row.count_filled_cells() <= _PAIR_WIDTH for row in body.rows)


def _remove_empty_cells(row: Row) -> Row:
    groups = [[index] for index, cell in enumerate(row.cells) if cell.strip()]
    return row if len(groups) == len(row.cells) else row.merge_cells(groups, separator="")


def _merge_surplus_cells(body: TableBody, separator: str, source: Source, diagnostics: list[Diagnostic]) -> list[Row]:
    """Return the rows of `body`, with cells merged in each row that is wider than the table."""
    sample = [row.cells for row in body.rows[:_SAMPLE_ROW_COUNT] if len(row.cells) > 1]
    if not sample:
        return body.rows
    is_spaced = _is_separator_spaced(sample, separator)
    width = len(body.header) or _infer_width(sample, separator, is_spaced)
    may_be_punctuation = separator == DASH_SEPARATOR or (is_spaced and separator != "|")
    rows = []
    ragged_rows = []
    for row in body.rows:
        if not any(map(str.strip, row.cells[width:])):
            rows.append(row)
            continue
        groups = _group_cells(row.cells, separator, is_spaced)
        if len(groups) != width and separator != DASH_SEPARATOR:
            ragged_rows.append(row)
        if len(groups) < width or (len(groups) > width and may_be_punctuation):
            groups = [[index] for index in range(width - 1)]
            groups.append(list(range(width - 1, len(row.cells))))
        rows.append(row.merge_cells(groups, separator))
    if ragged_rows:
        message = (
            f"this row ({len(ragged_rows)} in all) has more than the table's {width} cells; "
            f'if a `{separator}` is part of the text, put that cell in "quotes"'
        )
        first_row = ragged_rows[0]
        diagnostics.append(
            make_warning(source.path, first_row.line, "ragged-row", message, end_line=first_row.source_range.end_line)
        )
    return rows


def _is_separator_spaced(sample: Sequence[list[str]], separator: str) -> bool:
    """Return whether a space follows the separator in most rows of `sample`."""
    if separator == "|":
        spaced_count = sum(any(cell.startswith(" ") for cell in cells[1:]) for cells in sample)
    else:
        spaced_count = sum(map(has_space_after_separators, sample))
    return spaced_count > len(sample) / 2


def _infer_width(sample: Sequence[list[str]], separator: str, is_spaced: bool) -> int:
    """Return the smallest cell count that is common in `sample`."""
    if separator == DASH_SEPARATOR:
        return _PAIR_WIDTH
    width_counts = Counter(len(_group_cells(cells, separator, is_spaced)) for cells in sample)
    min_count = _MIN_WIDTH_FREQUENCY * max(width_counts.values())
    common_widths = [width for width, count in width_counts.items() if width > 1 and count >= min_count]
    return min(common_widths, default=_PAIR_WIDTH)


def _group_cells(cells: list[str], separator: str, is_spaced: bool) -> list[list[int]]:
    """Return the indexes of `cells`, grouped where the separator between two cells is text."""
    groups = [[0]]
    for index in range(1, len(cells)):
        if _is_separator_text(separator, cells[index - 1], cells[index], is_spaced):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _is_separator_text(separator: str, previous_cell: str, next_cell: str, is_spaced: bool) -> bool:
    """A separator is text if its spacing differs from the table's: `Hund,dog, hound` or `Bayes | P(A|B)`."""
    if separator == DASH_SEPARATOR or not next_cell:
        return False
    if separator == "|":
        return is_spaced and not next_cell.startswith(" ") and not previous_cell.endswith(" ")
    return not is_spaced and next_cell.startswith(" ") and not next_cell.isspace()


def _join_continuation_lines(rows: list[Row], source: Source, diagnostics: list[Diagnostic]) -> list[Row]:
    """Append each line without a separator to the answer directly above it."""
    groups: list[list[Row]] = []
    for row in rows:
        if groups and _continues_answer(row, groups[-1]):
            groups[-1].append(row)
        else:
            groups.append([row])
    diagnostics += [_report_continuation(group[1:], source) for group in groups if len(group) > 1]
    return list(map(_join_answer_rows, groups))


def _continues_answer(row: Row, card_rows: list[Row]) -> bool:
    follows_pair = len(card_rows[0].cells) == _PAIR_WIDTH and row.line == card_rows[-1].line + 1
    return follows_pair and len(row.cells) == 1 and not is_standalone_line(row.cells[0])


def _report_continuation(rows: list[Row], source: Source) -> Diagnostic:
    message = f"{format_excerpt(rows[0].cells[0])} has no separator, so it continues the answer above it"
    return make_warning(source.path, rows[0].line, "joined-line", message, end_line=rows[-1].source_range.end_line)


def _join_answer_rows(rows: list[Row]) -> Row:
    first, last = rows[0], rows[-1]
    if len(rows) == 1:
        return first
    return Row(
        line=first.line,
        cells=[first.cells[0], "\n".join(row.cells[-1] for row in rows)],
        source_range=join_source_ranges(first.source_range, last.source_range),
        cell_ranges=[first.get_cell_range(0), join_source_ranges(first.get_cell_range(1), last.get_cell_range(0))],
    )
