"""Obtains the text of a source: a text file, a Word document or standard input. Refuses formats that are not read."""

from collections.abc import Sequence
from pathlib import Path

from ankigen.diagnostics import Diagnostic, InputError, make_error
from ankigen.readers.base import DOCUMENT_SUFFIX
from ankigen.record import Record
from ankigen.system.files import decode_text, normalize_text, read_bytes

_ZIP_SIGNATURE = b"PK\x03\x04"
_PDF_SIGNATURE = b"%PDF-"
_COPY_REMEDY = "copy its text into a .txt file, and build that"
_DOCUMENT_REMEDY = "save it as .docx or as plain text"
# The name of each format that is not read, with the remedy.
_UNREAD_FORMATS = {
    (".pdf",): ("a PDF", _COPY_REMEDY),
    (".doc", ".rtf", ".odt", ".pages"): ("a word processor file other than .docx", _DOCUMENT_REMEDY),
    (".ppt", ".pptx", ".odp", ".key"): ("a presentation", _COPY_REMEDY),
    (".xls", ".numbers"): ("a workbook other than .xlsx or .ods", "save it as .xlsx or as CSV"),
    (".epub", ".mobi", ".one"): ("a book or notebook file", _COPY_REMEDY),
    (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic"): ("a picture", "type or scan its text into a .txt file"),
    (".7z", ".rar", ".tar", ".gz"): ("an archive", "extract it, and build the directory"),
}


class SourceContent(Record, frozen=True):
    text: str  # normalized; empty for a workbook or a package, which its reader opens
    diagnostics: Sequence[Diagnostic] = ()


def read_source_bytes(path: Path) -> bytes:
    """Return the content of `path`, or nothing for a zip file that its reader opens. Raise `InputError`."""
    suffix = path.suffix.lower()
    for suffixes in _UNREAD_FORMATS:
        if suffix in suffixes:
            raise _make_refusal(path, suffixes)
    if suffix != DOCUMENT_SUFFIX and _is_zip_file(path):
        return b""
    return read_bytes(path)


def decode_source(data: bytes, path: Path) -> SourceContent:
    """Return the text of `data`, the content of `path`. Raise `InputError`."""
    if data.startswith(_PDF_SIGNATURE):
        raise _make_refusal(path, (".pdf",))
    if path.suffix.lower() != DOCUMENT_SUFFIX:
        return SourceContent(text=normalize_text(decode_text(data, path)))
    from ankigen.readers.docx import convert_document

    document = convert_document(data, path)
    return SourceContent(text=document.text, diagnostics=document.diagnostics)


def _make_refusal(path: Path, suffixes: tuple[str, ...]) -> InputError:
    name, remedy = _UNREAD_FORMATS[suffixes]
    return InputError(make_error(path, 0, "unread-format", f"this is {name}, which ankigen does not read; {remedy}"))


def _is_zip_file(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_ZIP_SIGNATURE)) == _ZIP_SIGNATURE
    except OSError:
        return False  # `read_bytes` reports the cause
