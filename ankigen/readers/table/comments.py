"""Removes `<!-- comments -->` from a table's cells, before they become headers, fields, tags or decks."""

from collections.abc import Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.records.cells import COMMENT_PATTERN, is_comment
from ankigen.readers.records.rows import Row, Table
from ankigen.render.comments import strip_field_comments
from ankigen.syntax.comments import find_unclosed_comment
from ankigen.syntax.spans import COMMENT_END, COMMENT_START

# Group 1 is a script or style element, in which `<!--` does not start a comment.
_RAW_ELEMENT_OR_COMMENT = define_pattern(rf"(?is)(<(script|style)\b.*?(?:</\2>|\Z))|{COMMENT_PATTERN}")


def strip_table_comments(table: Table) -> Table:
    """Return `table` without comments. A cell that is only a comment stays, since it may be a card's answer."""
    rows = []
    for row in table.rows:
        if COMMENT_START not in "".join(row.cells):
            rows.append(row)
            continue
        stripped_row = _strip_row_comments(row, table)
        if any(cell.strip() and not is_comment(cell) for cell in stripped_row.cells):
            rows.append(stripped_row)
    return table._replace(rows=rows)


def _strip_row_comments(row: Row, table: Table) -> Row:
    if table.separator:
        row = row.merge_cells(_group_split_comments(row.cells), table.separator)
    if table.is_html:
        return row._replace(cells=[_RAW_ELEMENT_OR_COMMENT.sub(r"\1", cell) for cell in row.cells])
    return row._replace(cells=[strip_field_comments(cell) for cell in row.cells])


def _group_split_comments(cells: Sequence[str]) -> list[list[int]]:
    """Return the indexes of `cells`, grouped where a separator split an unquoted comment.

    A bare `<!--` is text, as in a card about HTML.
    """
    last_end_index = max((index for index, cell in enumerate(cells) if COMMENT_END in cell), default=-1)
    groups: list[list[int]] = []
    in_comment = False
    for index, cell in enumerate(cells):
        if in_comment:
            groups[-1].append(index)
        else:
            groups.append([index])
        if not in_comment or COMMENT_END in cell:
            offset = find_unclosed_comment(cell)
            has_content = offset is not None and any(map(str.isalnum, cell[offset:]))
            in_comment = has_content and index < last_end_index and cells[last_end_index].strip() != COMMENT_END
    return groups
