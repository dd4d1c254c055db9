"""Parses the pipe tables of a Markdown file, and decides whether they are its main content."""

from collections.abc import Sequence

from ankigen.model import SourceRange
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source, share_parse
from ankigen.readers.markdown_document import DocumentLine, add_heading_tags, parse_markdown_document
from ankigen.readers.records.aliases import get_header_role
from ankigen.readers.records.roles import Role
from ankigen.readers.records.rows import DELIMITED_SUFFIXES, Row, Table
from ankigen.readers.table.delimited import trim_offsets
from ankigen.record import Record
from ankigen.syntax.replacement import replace_ranges
from ankigen.syntax.spans import CODE_SPAN, COMMENT_START, scan_spans

# The line below a header, such as `|:---|---:|`. The outer pipes are optional.
_DELIMITER_ROW = define_pattern(r"(?m)^(?=.*\|)(?=.*-)[ \t]*+\|?(?:[ \t]*+:?-++:?[ \t]*+\|)*+(?:[ \t]*+:?-++:?)?$")
# The first two alternatives consume the pipes that do not separate cells.
_CODE_ESCAPE_OR_PIPE = define_pattern(rf"{CODE_SPAN.pattern}|\\.|\|")

# The prose score is the number of lines outside tables. A heading that is a question indicates the `headings` format.
_QUESTION_HEADING_SCORE = 100
_MAX_INCIDENTAL_PROSE_SCORE = 2
_MAX_PROSE_SCORE_WITHOUT_CARD_HEADER = 5
_MIN_ROWS_PER_PROSE_LINE = 3
_MIN_WORD_LIST_ROW_COUNT = 11


class PipeTables(Record, frozen=True):
    tables: list[Table]
    title: str
    is_main_content: bool


def has_pipe_table(source: Source) -> bool:
    if source.suffix in DELIMITED_SUFFIXES:
        return False
    return any(_DELIMITER_ROW.fullmatch(line) for line in source.text.split("\n") if "|" in line)


@share_parse
def parse_pipe_tables(source: Source) -> PipeTables:
    document = add_heading_tags(parse_markdown_document(source, source.text))
    tables, prose_score = _collect_tables(document.lines, source.text.split("\n"))
    card_tables = list(filter(_has_card_header, tables))
    if card_tables and prose_score > _MAX_INCIDENTAL_PROSE_SCORE:
        card_headers = {tuple(table.rows[0].cells) for table in card_tables}
        tables = [table for table in tables if _is_further_card_table(table, card_headers)]
        is_main_content = prose_score < (_QUESTION_HEADING_SCORE if source.is_explicit else _count_rows(tables))
    elif source.is_explicit or source.settings.columns or source.note_type:
        max_score = min(_count_rows(tables) // _MIN_ROWS_PER_PROSE_LINE, _MAX_PROSE_SCORE_WITHOUT_CARD_HEADER)
        is_main_content = bool(tables) and prose_score <= max_score
    else:
        # In a directory of notes, a table of more than two columns with other headers is a comparison.
        has_only_pairs = bool(tables) and all(len(table.rows[0].cells) == 2 for table in tables)
        is_main_content = bool(card_tables) or (has_only_pairs and prose_score == 0)
    return PipeTables(tables=tables, title=document.get_title(), is_main_content=is_main_content)


def _collect_tables(lines: Sequence[DocumentLine], source_lines: Sequence[str]) -> tuple[list[Table], int]:
    """Return the tables of `lines` that have a row below the header, and the prose score of the other lines."""
    tables = []
    prose_score = 0
    open_table: Table | None = None
    for index, line in enumerate(lines):
        if line.line_type != "text" or "|" not in line.text:
            open_table = None
            prose_score += _get_prose_score(line)
        elif open_table is not None:
            is_delimiter_row = len(open_table.rows) == 1 and _DELIMITER_ROW.fullmatch(line.text)
            row = _parse_row(line, source_lines[line.number - 1])
            if any(row.cells) and not is_delimiter_row:
                open_table.rows.append(row)
        elif index + 1 < len(lines) and _DELIMITER_ROW.fullmatch(lines[index + 1].text):
            header_row = _parse_row(line, source_lines[line.number - 1])
            open_table = Table(rows=[header_row], is_markdown=True, tags=line.tags)
            tables.append(open_table)
        else:
            prose_score += 1
    return [table for table in tables if len(table.rows) > 1], prose_score


def _get_prose_score(line: DocumentLine) -> int:
    if line.line_type == "heading" and line.text.endswith("?"):
        return _QUESTION_HEADING_SCORE
    return 1 if line.line_type in ("text", "literal") and line.text else 0


def _count_rows(tables: Sequence[Table]) -> int:
    return sum(len(table.rows) for table in tables)


def _has_card_header(table: Table) -> bool:
    roles = set(map(get_header_role, table.rows[0].cells))
    is_word_list = {Role.WORD, Role.MEANING} <= roles and len(table.rows) >= _MIN_WORD_LIST_ROW_COUNT
    return is_word_list or {Role.FRONT, Role.BACK} <= roles


def _is_further_card_table(table: Table, card_headers: set[tuple[str, ...]]) -> bool:
    """Return whether `table` has one of `card_headers`, or is a long list of pairs. Others belong to the prose."""
    header = tuple(table.rows[0].cells)
    return header in card_headers or (len(header) == 2 and len(table.rows) >= _MIN_WORD_LIST_ROW_COUNT)


def _parse_row(line: DocumentLine, source_line: str) -> Row:
    """`source_line` is `line` as the file has it, including its comments."""
    offsets = _find_cell_offsets(line.text)
    cells = [line.text[start:end].replace("\\|", "|") for start, end in offsets]
    if source_line != line.text:
        offsets = _find_cell_offsets(_blank_comments(source_line))
    cell_ranges = [
        SourceRange(start_line=line.number, start_column=start, end_line=line.number, end_column=end)
        for start, end in offsets
    ]
    return Row(
        line=line.number,
        cells=cells,
        source_range=SourceRange(start_line=line.number, end_line=line.number, end_column=len(source_line)),
        # The counts can differ if a comment of several lines starts or ends in this row.
        cell_ranges=cell_ranges if len(cell_ranges) == len(cells) else (),
    )


def _blank_comments(line: str) -> str:
    if COMMENT_START not in line:
        return line
    comments = [span for span in scan_spans(line, comments=True) if span.span_type == "comment"]
    return replace_ranges(line, [(span.start, span.end, " " * (span.end - span.start)) for span in comments])


def _find_cell_offsets(line: str) -> list[tuple[int, int]]:
    """Return the start and end offsets of each cell of `line`, without surrounding whitespace."""
    pipes = [match.start() for match in _CODE_ESCAPE_OR_PIPE.finditer(line) if match[0] == "|"]
    starts = [0, *(pipe + 1 for pipe in pipes)]
    ends = [*pipes, len(line)]
    offsets = [trim_offsets(line[start:end], start) for start, end in zip(starts, ends, strict=True)]
    if pipes and not line[pipes[-1] + 1 :].strip():
        offsets.pop()
    return offsets[1:] if line.lstrip().startswith("|") else offsets
