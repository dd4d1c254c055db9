"""Parses the worksheets of an .xlsx workbook, in time and memory linear in the cells that it stores."""

import posixpath
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from ankigen.diagnostics import format_excerpt
from ankigen.patterns import define_pattern
from ankigen.readers.table.workbook.number_formats import NumberFormat
from ankigen.readers.table.workbook.sheet import MAX_COLUMN_COUNT, Sheet, TextRun, parse_column_letters
from ankigen.readers.table.workbook.xlsx_styles import (
    CellStyle,
    apply_style,
    is_true,
    parse_string,
    parse_styles,
    unescape_text,
)
from ankigen.record import Record

_PICTURE_FORMULA = define_pattern(r"(?i)\b(?:IMAGE|DISPIMG)\(")


class Relationship(Record, frozen=True):
    type: str  # the last segment of its URI
    part_name: str


class XlsxParser:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        # Part names are case-insensitive, and some writers separate them by backslashes.
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        self._strings: list[list[TextRun]] = []
        self._styles: dict[str, CellStyle] = {}
        self._default_style = CellStyle(NumberFormat("General"))

    def parse_sheets(self) -> Iterator[Sheet]:
        workbook_name = _find_part(self._read_relationships(""), "officeDocument") or "xl/workbook.xml"
        workbook = self._parse_part(workbook_name)
        relationships = self._read_relationships(workbook_name)
        uses_1904_epoch = any(is_true(element.get("date1904")) for element in workbook.iterfind("{*}workbookPr"))
        styles_name = _find_part(relationships, "styles") or "xl/styles.xml"
        if styles_name.lower() in self._members:
            styles = parse_styles(self._parse_part(styles_name), uses_1904_epoch)
            self._styles = {str(index): style for index, style in enumerate(styles)}
        strings_name = _find_part(relationships, "sharedStrings") or "xl/sharedStrings.xml"
        if strings_name.lower() in self._members:
            self._strings = [parse_string(element) for element in self._stream_part(strings_name, "}si")]
        for element in workbook.iterfind("{*}sheets/{*}sheet"):
            relationship_id = next((value for key, value in element.items() if key.endswith("}id")), "")
            relationship = relationships[relationship_id]
            if relationship.type == "worksheet":
                sheet = Sheet(name=element.get("name", ""), is_hidden=element.get("state", "visible") != "visible")
                if not sheet.is_hidden:
                    self._read_cells(relationship.part_name, sheet)
                    self._read_pictures(relationship.part_name, sheet)
                yield sheet

    def _read_cells(self, part_name: str, sheet: Sheet) -> None:
        row = 0
        for element in self._stream_part(part_name, "}row", "}col"):
            size = element.get("ht") or element.get("width")
            is_hidden = is_true(element.get("hidden")) or (size is not None and float(size) == 0)
            if element.tag.endswith("}col"):
                if is_hidden:
                    last = min(int(element.get("max", 0)), MAX_COLUMN_COUNT)
                    sheet.hidden_columns.update(range(max(int(element.get("min", 1)) - 1, 0), last))
                continue
            row = int(element.get("r", row + 1))
            column = -1
            cells = {}
            for cell in element:
                reference = cell.get("r")
                column = parse_column_letters(reference.rstrip("0123456789")) if reference else column + 1
                if len(cell) and cell.tag.endswith("}c") and (runs := self._read_cell(cell, row, column, sheet)):
                    cells[column] = runs
            sheet.add_row(row, cells, is_hidden)

    def _read_cell(self, cell: Element, row: int, column: int, sheet: Sheet) -> list[TextRun]:
        namespace = cell.tag.removesuffix("c")
        style = self._styles.get(cell.get("s", "0"), self._default_style)
        cell_type = cell.get("t", "n")
        value = cell.findtext(namespace + "v")
        formula = cell.findtext(namespace + "f")
        if (cell_type == "e" and cell.get("vm")) or (formula and _PICTURE_FORMULA.search(formula)):
            sheet.warn_picture(row, column)
            return []
        if (inline_string := cell.find(namespace + "is")) is not None:
            return apply_style(parse_string(inline_string), style)
        if not value:
            if formula is not None and cell_type != "str":
                message = "a formula has no stored result; open the workbook in a spreadsheet program and save it"
                sheet.warn_value(row, column, message)
            return []
        if cell_type == "s":
            return apply_style(self._strings[int(value)], style)
        if cell_type == "e":
            sheet.warn_value(row, column, f"the error {format_excerpt(value)} is on no card; correct the formula")
            return []
        if cell_type == "b":
            return [TextRun("TRUE" if is_true(value) else "FALSE", style.tags)]
        if cell_type == "d":
            return [TextRun(value.replace("T", " ").removesuffix(" 00:00:00"), style.tags)]
        try:
            number = float(value) if cell_type == "n" else None
        except ValueError:
            number = None
        if number is None:
            return apply_style([TextRun(unescape_text(value), style.tags)], style)
        formatted = style.number_format.format_number(number)
        if not formatted.is_exact:
            message = (
                f"the number format {format_excerpt(style.number_format.code)} is not supported, so the card shows "
                f"{format_excerpt(formatted.text)}; enter the value as text"
            )
            sheet.warn_value(row, column, message)
        return [TextRun(formatted.text, style.tags)]

    def _read_pictures(self, part_name: str, sheet: Sheet) -> None:
        drawing_name = _find_part(self._read_relationships(part_name), "drawing")
        if drawing_name.lower() not in self._members:
            return
        for anchor in self._parse_part(drawing_name):
            if anchor.find(".//{*}pic") is not None:
                row = int(anchor.findtext(".//{*}from/{*}row", "-1")) + 1
                sheet.warn_picture(row, int(anchor.findtext(".//{*}from/{*}col", "0")))

    def _read_relationships(self, part_name: str) -> dict[str, Relationship]:
        directory, file_name = posixpath.split(part_name)
        relationships_name = posixpath.join(directory, "_rels", f"{file_name}.rels")
        if relationships_name.lower() not in self._members:
            return {}
        return {
            element.get("Id", ""): Relationship(
                type=element.get("Type", "").rpartition("/")[2],
                part_name=posixpath.normpath(posixpath.join(directory, element.get("Target", ""))).lstrip("/"),
            )
            for element in self._parse_part(relationships_name)
        }

    def _parse_part(self, part_name: str) -> Element:
        return fromstring(self._archive.read(self._members[part_name.lower()]))

    def _stream_part(self, part_name: str, *tag_suffixes: str) -> Iterator[Element]:
        with self._archive.open(self._members[part_name.lower()]) as file:
            for _, element in iterparse(file):
                if element.tag.endswith(tag_suffixes):
                    yield element
                    element.clear()


def _find_part(relationships: dict[str, Relationship], relationship_type: str) -> str:
    return next((item.part_name for item in relationships.values() if item.type == relationship_type), "")
