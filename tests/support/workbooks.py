"""Builds small .xlsx files."""

import io
import zipfile
from html import escape
from typing import NamedTuple

_MAIN_NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONSHIPS_URI = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE_NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'
_FIRST_CUSTOM_FORMAT_ID = 164


class RawCell(NamedTuple):
    attributes: str
    content: str


def build_rich_cell(*runs):
    """A run is text, or text and its font property: `strike`, `superscript` or `subscript`."""
    elements = []
    for run in runs:
        text, font = (run, "") if isinstance(run, str) else run
        element = font and ("<strike/>" if font == "strike" else f'<vertAlign val="{font}"/>')
        elements.append(f'<r><rPr>{element}</rPr><t xml:space="preserve">{escape(text)}</t></r>')
    return RawCell('t="inlineStr"', f"<is>{''.join(elements)}</is>")


def edit_workbook(data, replacements=None, parts=None):
    """Return the workbook `data` with `replacements` applied to its XML, and with the additional `parts`."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        contents = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in (replacements or {}).items():
        assert any(old in xml for xml in contents.values()), old
        contents = {name: xml.replace(old, new) for name, xml in contents.items()}
    return build_archive(contents | (parts or {}))


def build_archive(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return data.getvalue()


def build_workbook(**sheets):
    """Return an .xlsx file. A cell is text, a number, a pair of a number and its format code, or a `RawCell`."""
    format_codes = ["General"]
    parts = {}
    sheet_elements = ""
    sheet_targets = {}
    for index, (name, rows) in enumerate(sheets.items()):
        parts[f"xl/worksheets/{index}.xml"] = _format_worksheet(rows, format_codes)
        sheet_elements += f'<sheet name="{name}" sheetId="{index + 1}" r:id="s{index}"/>'
        sheet_targets[f"s{index}"] = f"worksheets/{index}.xml"
    parts["xl/workbook.xml"] = (
        f'<workbook {_MAIN_NAMESPACE} xmlns:r="{_RELATIONSHIPS_URI}"><sheets>{sheet_elements}</sheets></workbook>'
    )
    parts["xl/_rels/workbook.xml.rels"] = _format_relationships("worksheet", sheet_targets)
    parts["_rels/.rels"] = _format_relationships("officeDocument", {"book": "xl/workbook.xml"})
    parts["xl/styles.xml"] = _format_styles(format_codes)
    return build_archive(parts)


def _format_worksheet(rows, format_codes):
    elements = ""
    for line, values in enumerate(rows, 1):
        references = [f"{chr(ord('A') + index)}{line}" for index in range(len(values))]
        cells = [
            _format_cell(reference, value, format_codes) for reference, value in zip(references, values, strict=True)
        ]
        elements += f'<row r="{line}">{"".join(cells)}</row>'
    return f"<worksheet {_MAIN_NAMESPACE}><sheetData>{elements}</sheetData></worksheet>"


def _format_cell(reference, value, format_codes):
    """Return the element for `value`. The format code of a number is appended to `format_codes`."""
    if isinstance(value, RawCell):
        return f'<c r="{reference}" {value.attributes}>{value.content}</c>'
    if isinstance(value, str):
        return f'<c r="{reference}" t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
    number, code = value if isinstance(value, tuple) else (value, "General")
    format_codes.append(code)
    return f'<c r="{reference}" s="{len(format_codes) - 1}"><v>{number}</v></c>'


def _format_relationships(relationship_type, targets_by_id):
    elements = "".join(
        f'<Relationship Id="{relationship_id}" Type="{_RELATIONSHIPS_URI}/{relationship_type}" Target="{target}"/>'
        for relationship_id, target in targets_by_id.items()
    )
    return f"<Relationships {_PACKAGE_NAMESPACE}>{elements}</Relationships>"


def _format_styles(format_codes):
    codes_by_id = dict(enumerate(format_codes, _FIRST_CUSTOM_FORMAT_ID))
    formats = "".join(
        f'<numFmt numFmtId="{format_id}" formatCode="{escape(code)}"/>' for format_id, code in codes_by_id.items()
    )
    styles = "".join(f'<xf numFmtId="{format_id}"/>' for format_id in codes_by_id)
    return (
        f"<styleSheet {_MAIN_NAMESPACE}><numFmts>{formats}</numFmts>"
        f'<cellXfs count="{len(format_codes)}">{styles}</cellXfs></styleSheet>'
    )
