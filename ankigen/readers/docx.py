"""Converts a Word document to Markdown, which then goes through detection like any text."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

import mammoth
from markdownify import MarkdownConverter

from ankigen import limits
from ankigen.diagnostics import Diagnostic, InputError, make_error, make_warning
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.system.files import normalize_text

_TAB_PLACEHOLDER = "\ue000"  # the converter collapses tabs, which separate terms from definitions
_PICTURE_PLACEHOLDER = "\ue001"
_STYLE_MAP = "p[style-name='Title'] => h1:fresh"
# What Markdown would read as markup. A single `*` stays as typed, since it may mark a correct choice.
_MARKUP_CHARACTER = define_pattern(r"[`\\]|<(?=[A-Za-z/!])|&(?=#?\w+;)|(?<![\w])_(?=[^\W_])")
_RUN = define_pattern(rb"<w:r[ >](?:[^<]++|<(?!/?w:r[ >]))*+</w:r>")
_HIDDEN_PROPERTY = define_pattern(rb'<w:vanish(?: w:val="(?:1|true|on)")? ?/>')
_EQUATION = define_pattern(rb"<m:oMath[ >]")


class Document(Record, frozen=True):
    text: str  # normalized Markdown
    diagnostics: list[Diagnostic]


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: Any) -> str:
        text = _MARKUP_CHARACTER.sub(r"\\\g<0>", text)
        return text.replace("*", r"\*") if text.count("*") > 1 else text

    def convert_img(self, el: Any, text: str, parent_tags: Any) -> str:
        return _PICTURE_PLACEHOLDER


def convert_document(data: bytes, path: Path) -> Document:
    """Return `data`, the content of the .docx file `path`, as Markdown. Raise `InputError` if it is unreadable."""
    try:
        parts = _read_parts(data, path)
        equation_count = sum(len(_EQUATION.findall(content)) for content in parts.values())  # mammoth omits them
        image_converter = mammoth.images.img_element(lambda _image: {"src": "picture"})
        html = mammoth.convert_to_html(
            _pack_visible_parts(parts), style_map=_STYLE_MAP, convert_image=image_converter
        ).value
        converter = _Converter(
            heading_style="atx", bullets="-", sub_symbol="<sub>", sup_symbol="<sup>", table_infer_header=True
        )
        markdown = converter.convert(html.replace("\t", _TAB_PLACEHOLDER))
    except InputError:
        raise
    except Exception:  # mammoth has no error type: a damaged document raises whatever its parsers do
        message = "this is not a readable Word document; open it in Word and save it again as .docx"
        raise InputError(make_error(path, 0, "bad-document", message)) from None
    counts = {"pictures": markdown.count(_PICTURE_PLACEHOLDER), "equations": equation_count}
    remedy = "`ankigen convert` writes text to which you can add them"
    diagnostics = [
        make_warning(path, 0, "unread-content", f"the document's {noun} ({count:,}) are on no card; {remedy}")
        for noun, count in counts.items()
        if count
    ]
    text = markdown.replace(_TAB_PLACEHOLDER, "\t").replace(_PICTURE_PLACEHOLDER, "")
    return Document(text=normalize_text(text), diagnostics=diagnostics)


def _read_parts(data: bytes, path: Path) -> dict[str, bytes]:
    """Return the parts of the archive `data` by name, if they are within the size limit."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # Only pictures and embedded files are never decompressed.
        members = [member for member in archive.infolist() if not re.match("word/(media|embeddings)/", member.filename)]
        size = sum(member.file_size for member in members)
        if size > limits.DOCUMENT_BYTES:
            message = (
                f"the document's text has {size:,} bytes when decompressed, over the limit of "
                f"{limits.DOCUMENT_BYTES // limits.MEGABYTE} MB; split it into several"
            )
            raise InputError(make_error(path, 0, "limit", message))
        return {member.filename: archive.read(member) for member in members}


def _pack_visible_parts(parts: dict[str, bytes]) -> io.BytesIO:
    """Return an archive of `parts` without hidden text, which mammoth would show."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, _RUN.sub(_remove_hidden_run, content))
    return buffer


def _remove_hidden_run(run: re.Match[bytes]) -> bytes:
    return b"" if _HIDDEN_PROPERTY.search(run[0]) else run[0]
