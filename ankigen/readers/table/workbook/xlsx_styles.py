"""The cell styles and rich text of an .xlsx workbook."""

from xml.etree.ElementTree import Element

from ankigen.patterns import define_pattern
from ankigen.readers.table.workbook.number_formats import NumberFormat
from ankigen.readers.table.workbook.sheet import TextRun
from ankigen.record import Record

# ECMA-376, part 1, 18.8.30. The ids 27 to 36 and 50 to 58 are East Asian dates and times.
_BUILT_IN_CODES = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys((14, 15, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    16: "d-mmm",
    17: "mmm-yy",
    **dict.fromkeys((18, 20, 32, 34), "h:mm"),
    **dict.fromkeys((19, 21, 33, 35), "h:mm:ss"),
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
}
_ALIGNMENT_TAGS = {"superscript": "sup", "subscript": "sub"}
_ESCAPED_CHARACTER = define_pattern(r"_x(00[0-9A-Fa-f]{2})_")
_INHERITED = ("inherited",)


class CellStyle(Record, frozen=True):
    number_format: NumberFormat
    tags: tuple[str, ...] = ()


def is_true(attribute: str | None) -> bool:
    return attribute in ("1", "true")


def parse_styles(stylesheet: Element, uses_1904_epoch: bool) -> list[CellStyle]:
    """Return the styles that the `s` attribute of a cell indexes."""
    codes = dict(_BUILT_IN_CODES)
    for element in stylesheet.iterfind("{*}numFmts/{*}numFmt"):
        codes[int(element.get("numFmtId", 0))] = element.get("formatCode", "")
    formats = {format_id: NumberFormat(code, uses_1904_epoch) for format_id, code in codes.items()}
    general = NumberFormat("General")
    font_tags = dict(enumerate(map(_get_font_tags, stylesheet.iterfind("{*}fonts//{*}font"))))
    return [
        CellStyle(
            number_format=formats.get(int(element.get("numFmtId", 0)), general),
            tags=font_tags.get(int(element.get("fontId", 0)), ()),
        )
        for element in stylesheet.iterfind("{*}cellXfs//{*}xf")
    ]


def parse_string(element: Element) -> list[TextRun]:
    """Return the runs of a shared or inline string, without its phonetic guide. `apply_style` completes them."""
    runs = []
    for child in element:
        if child.tag.endswith("}t"):
            runs.append(TextRun(unescape_text(child.text or ""), _INHERITED))
        elif child.tag.endswith("}r"):
            font = child.find("{*}rPr")
            tags = _INHERITED if font is None else _get_font_tags(font)
            runs.append(TextRun(unescape_text(child.findtext("{*}t", "")), tags))
    return runs


def apply_style(runs: list[TextRun], style: CellStyle) -> list[TextRun]:
    """Give the cell's font to each run that has none."""
    if len(runs) == 1:
        runs = [TextRun(style.number_format.format_text(runs[0].text), runs[0].tags)]
    return [TextRun(run.text, style.tags) if run.tags == _INHERITED else run for run in runs]


def unescape_text(text: str) -> str:
    return _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _get_font_tags(font: Element) -> tuple[str, ...]:
    tags = []
    for child in font:
        if child.tag.endswith("}strike") and is_true(child.get("val", "1")):
            tags.append("s")
        elif child.tag.endswith("}vertAlign") and child.get("val") in _ALIGNMENT_TAGS:
            tags.append(_ALIGNMENT_TAGS[child.attrib["val"]])
    return tuple(sorted(tags))
