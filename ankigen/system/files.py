"""Reads files, and normalizes text and file names across operating systems and editors."""

import os
import unicodedata
from pathlib import Path

from ankigen import limits
from ankigen.diagnostics import InputError, make_error
from ankigen.patterns import define_pattern

StrPath = str | os.PathLike[str]

_REMOVED_CHARACTERS = define_pattern(
    # Control characters (\x1f would split an Anki field), noncharacters (placeholders) and byte-order marks.
    "[\x00-\x08\x0e-\x1f\x7f\ufdd0-\ufdef\ufeff]"
    # After ESC, the rest of an ANSI colour sequence.
    "(?:(?<=\x1b)\\[[0-9;]{0,20}m)?"
)
_SPACE_VARIANTS = "\xa0\x0b\x0c\x85\u2028\u2029"

_FORBIDDEN_NAME_CHARACTER = define_pattern(r'[\x00-\x1f\x7f\\/:*?"<>|]')
_WINDOWS_DEVICE_NAME = define_pattern(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)")
_MAX_STEM_BYTES = 120
_MAX_SUFFIX_LENGTH = 20

_TEXT_AND_DIGITS = define_pattern(r"(\D*)(\d*)")
# Text, then the digit count and the digits of the number after it: numeric order without `int`'s length limit.
_SortKeyPart = tuple[str, int, str]


def normalize_text(text: str) -> str:
    """Return `text` in NFC, with LF line endings, ordinary spaces and no trailing whitespace on any line."""
    text = _REMOVED_CHARACTERS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    for space in _SPACE_VARIANTS:
        text = text.replace(space, " ")
    if " \n" in text or "\t\n" in text:
        text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))
    return unicodedata.normalize("NFC", text.rstrip(" \t"))


def read_bytes(path: Path) -> bytes:
    """Return the content of `path`. Raises `InputError` if it is unreadable or exceeds `limits.FILE_BYTES`."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > limits.FILE_BYTES:
                message = (
                    f"the file has {size:,} bytes, over the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB; "
                    "split it into several"
                )
                raise InputError(make_error(path, 0, "limit", message))
            return file.read()
    except OSError as error:
        raise InputError(make_error(path, 0, "unreadable", f"cannot read this file: {error.strerror}")) from None


def decode_text(data: bytes, path: object) -> str:
    """Return `data` decoded as UTF-8. Raises `InputError` at the first invalid or NUL byte of `path`."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        invalid_offset = error.start
    else:
        invalid_offset = data.find(b"\0")
        if invalid_offset < 0:
            return text
    line = data.count(b"\n", 0, invalid_offset) + 1
    raise InputError(make_error(path, line, "not-utf8", "this is not UTF-8 text; if it holds cards, save it as UTF-8"))


def read_text(path: Path) -> str:
    """Return the normalized text of `path`. Raises `InputError`."""
    return normalize_text(decode_text(read_bytes(path), path))


def normalize_file_name(name: str) -> str:
    """Return the file system's `name` in a form that is the same on every system and under every locale."""
    if name.isascii():
        return name
    return normalize_text(os.fsencode(name).decode("utf-8", "replace"))


def get_suffix(name: str) -> str:
    """Return the extension of `name` in lower case, with its dot."""
    return os.path.splitext(name)[1].lower()


def make_portable_name(name: str) -> str:
    """Return `name` as a single path component that is not hidden and that every operating system allows."""
    stem, suffix = os.path.splitext(_FORBIDDEN_NAME_CHARACTER.sub("-", name).strip(". "))
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
    name = (stem + suffix[:_MAX_SUFFIX_LENGTH]).rstrip(". ") or "-"
    return f"-{name}" if _WINDOWS_DEVICE_NAME.match(name) else name


def get_natural_sort_key(path: str) -> list[list[_SortKeyPart]]:
    """Return a sort key for the POSIX `path` that orders numbers by value: `2` before `10`."""
    components = path.casefold().rsplit(".", 1)[0].split("/")
    tie_breaker = [(path, 0, "")]
    return [*map(_get_component_sort_key, components), tie_breaker]


def _get_component_sort_key(component: str) -> list[_SortKeyPart]:
    key = []
    for text, digits in _TEXT_AND_DIGITS.findall(component):
        significant_digits = digits.lstrip("0")
        key.append((text, len(significant_digits), significant_digits))
    return key


def get_display_path(path: Path) -> Path:
    """Return the absolute `path` as diagnostics display it: relative to the working directory, if inside it."""
    working_directory = Path.cwd()
    return path.relative_to(working_directory) if path.is_relative_to(working_directory) else path


def find_ancestor_containing(directory: Path, name: str) -> Path | None:
    """Return `directory`, or its nearest ancestor, that has an entry called `name`, such as `.git`."""
    for ancestor in (directory, *directory.absolute().parents):
        if os.path.exists(ancestor / name):
            return ancestor
    return None
