"""Parses the sheets of an .ods workbook, which stores the displayed text of each cell beside its value."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from ankigen.diagnostics import format_excerpt
from ankigen.readers.table.workbook.number_formats import format_general
from ankigen.readers.table.workbook.sheet import MAX_COLUMN_COUNT, Sheet, TextRun

CONTENT_PART = "content.xml"
_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_MAX_ROW_COUNT = 1_048_576
_MAX_SPACE_COUNT = 1000
_WHITESPACE = {_TEXT + "s": " ", _TEXT + "tab": "\t", _TEXT + "line-break": "\n"}


class OdsParser:
    def __init__(self, archive: ZipFile) -> None:
        self._content = fromstring(archive.read(CONTENT_PART))
        roots = [fromstring(archive.read("styles.xml"))] if "styles.xml" in archive.namelist() else []
        self._styles = {
            element.get(_STYLE + "name", ""): element
            for root in (*roots, self._content)
            for element in root.iterfind("*/*")
            if element.get(_STYLE + "name")
        }

    def parse_sheets(self) -> Iterator[Sheet]:
        for table in self._content.iterfind(f"*/*/{_TABLE}table"):
            display = self._get_property(table.get(_TABLE + "style-name", ""), _TABLE + "display")
            sheet = Sheet(name=table.get(_TABLE + "name", ""), is_hidden=display == "false")
            if not sheet.is_hidden:
                self._read_rows(table, sheet)
            yield sheet

    def _read_rows(self, table: Element, sheet: Sheet) -> None:
        column_styles: list[str] = []
        for element in table.iter(_TABLE + "table-column"):
            columns = _get_range(element, "columns", len(column_styles), MAX_COLUMN_COUNT)
            column_styles += [element.get(_TABLE + "default-cell-style-name", "")] * len(columns)
            if _is_hidden(element):
                sheet.hidden_columns.update(columns)
        if table.find(f"{_TABLE}shapes//{{*}}image") is not None:
            sheet.warn_picture(0, 0)
        rows = range(1)
        for element in table.iter(_TABLE + "table-row"):
            rows = _get_range(element, "rows", rows.stop, _MAX_ROW_COUNT + 1)
            cells: dict[int, list[TextRun]] = {}
            columns = range(0)
            for cell in element:
                columns = _get_range(cell, "columns", columns.stop, MAX_COLUMN_COUNT)
                if cell.tag != _TABLE + "table-cell" or not (len(cell) or cell.get(_OFFICE + "value-type")):
                    continue
                if cell.find(".//{*}image") is not None:
                    sheet.warn_picture(rows.start, columns.start)
                default_style = column_styles[columns.start] if columns.start < len(column_styles) else ""
                runs = self._read_cell(cell, cell.get(_TABLE + "style-name", default_style))
                if runs and "error" in cell.attrib.values() and cell.get(_TABLE + "formula"):
                    message = f"the error {format_excerpt(runs[0].text)} is on no card; correct the formula"
                    sheet.warn_value(rows.start, columns.start, message)
                elif runs:
                    cells.update(dict.fromkeys(columns, runs))
            for row in rows if cells else rows[:1]:
                sheet.add_row(row, cells, _is_hidden(element))

    def _read_cell(self, cell: Element, style_name: str) -> list[TextRun]:
        tags = self._get_tags(style_name, ())
        runs: list[TextRun] = []
        for index, paragraph in enumerate(cell.iterfind(_TEXT + "p")):
            if index:
                runs.append(TextRun("\n"))
            runs += self._read_runs(paragraph, tags)
        text = self._format_value(cell, style_name, "".join(run.text for run in runs))
        return [TextRun(text, tags)] if text else runs

    def _format_value(self, cell: Element, style_name: str, displayed_text: str) -> str:
        """Return a plain number or a complete date in its locale-independent spelling, and otherwise nothing."""
        value_type = cell.get(_OFFICE + "value-type")
        data_style = self._styles.get(self._get_property(style_name, _STYLE + "data-style-name"))
        parts = set() if data_style is None else {child.tag.rpartition("}")[2] for child in data_style}
        if value_type == "boolean":
            return cell.get(_OFFICE + "boolean-value", "").upper()
        if value_type == "date" and (not parts or parts >= {"year", "month", "day"}):
            text = cell.get(_OFFICE + "date-value", "").replace("T", " ")
            return text.removesuffix(":00").removesuffix(" 00:00") if "hours" in parts or not parts else text[:10]
        if value_type == "time" and re.fullmatch(r"\d\d?:\d\d(?::\d\d)?", displayed_text) and "hours" in parts:
            hours, minutes, *seconds = displayed_text.split(":")
            return ":".join([hours.zfill(2), minutes, *(part for part in seconds if part != "00")])
        if value := cell.get(_OFFICE + "value"):
            text = format_general(float(value))
            is_unformatted = value_type == "float" and not parts and re.fullmatch(r"[-\d.,E+]*", displayed_text)
            if is_unformatted or displayed_text.replace(",", ".") in ("", text):
                return text
        return "" if displayed_text else cell.get(_OFFICE + "string-value", "")

    def _read_runs(self, element: Element, inherited_tags: tuple[str, ...]) -> Iterator[TextRun]:
        tags = self._get_tags(element.get(_TEXT + "style-name", ""), inherited_tags)
        if element.text:
            yield TextRun(element.text, tags)
        for child in element:
            if child.tag in _WHITESPACE:
                yield TextRun(_WHITESPACE[child.tag] * min(int(child.get(_TEXT + "c", 1)), _MAX_SPACE_COUNT), tags)
            elif child.tag.startswith(_TEXT):
                yield from self._read_runs(child, tags)
            if child.tail:
                yield TextRun(child.tail, tags)

    def _get_tags(self, style_name: str, inherited_tags: tuple[str, ...]) -> tuple[str, ...]:
        tags = set(inherited_tags)
        if line_style := self._get_property(style_name, _STYLE + "text-line-through-style"):
            tags = tags - {"s"} if line_style == "none" else tags | {"s"}
        if position := self._get_property(style_name, _STYLE + "text-position"):
            tags -= {"sub", "sup"}
            if position.startswith(("sub", "-")):
                tags.add("sub")
            elif not position.startswith("0%"):
                tags.add("sup")
        return tuple(sorted(tags))

    def _get_property(self, style_name: str, attribute: str) -> str:
        """Return `attribute` of the style `style_name`, or of its nearest ancestor that sets it."""
        visited = set()
        while style_name in self._styles and style_name not in visited:
            visited.add(style_name)
            style = self._styles[style_name]
            for element in (style, *style):
                if value := element.get(attribute):
                    return value
            style_name = style.get(_STYLE + "parent-style-name", "")
        return ""


def _get_range(element: Element, dimension: str, start: int, limit: int) -> range:
    """Return the rows or columns from `start` that the repeated `element` covers."""
    count = max(int(element.get(f"{_TABLE}number-{dimension}-repeated", 1)), 1)
    return range(start, min(start + count, limit))


def _is_hidden(element: Element) -> bool:
    return element.get(_TABLE + "visibility", "visible") != "visible"
