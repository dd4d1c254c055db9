"""Finds the media files that the cells of a table name."""

import re
from html import escape

from ankigen.anki.media import IMAGE_SUFFIXES, MEDIA_SUFFIXES, REMOTE_URL
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.system.files import get_suffix

_NAME_SEPARATOR = define_pattern(r"[,;\n]")
_MARKUP_OR_NEWLINE = define_pattern(r"[<>\n]|\]\(")
_MEDIA_LINK = define_pattern(r"!\[\]\(<(?P<target>[^<>]*)>\)")  # as `format_media_links` writes it
_NAME_LENGTH_LIMIT = 2000


def is_media_name(text: str) -> bool:
    return len(text) < _NAME_LENGTH_LIMIT and get_suffix(text) in MEDIA_SUFFIXES and not _MARKUP_OR_NEWLINE.search(text)


def format_media_links(cell: str, is_media_column: bool, source: Source) -> str:
    """Return Markdown links to the files that `cell` names, or an empty string if it is text.

    Outside a media column, `logo.png` is text unless that file is beside the table.
    """
    names = _split_media_names(cell)
    targets = [_find_local_file(name, is_media_column, source) for name in names]
    if not is_media_column and not all(targets):
        return ""
    return " ".join(f"![](<{target or name}>)" for name, target in zip(names, targets, strict=True))


def _split_media_names(cell: str) -> list[str]:
    """Return the file names that `cell` consists of, or an empty list."""
    if not is_media_name(cell.rpartition("\n")[2]):
        return []
    names = [name.strip() for name in _NAME_SEPARATOR.split(cell)]
    if all(map(is_media_name, names)):
        return names
    return [cell] if is_media_name(cell) else []


def _find_local_file(name: str, is_media_column: bool, source: Source) -> str | None:
    if REMOTE_URL.match(name):
        return None
    return source.media_finder.search_by_name(name, source.path.parent, is_media_column)


def convert_media_links_to_html(markdown: str) -> str:
    return _MEDIA_LINK.sub(_format_media_html, markdown)


def _format_media_html(link: re.Match[str]) -> str:
    target = link["target"]
    return f'<img src="{escape(target)}">' if get_suffix(target) in IMAGE_SUFFIXES else f"[sound:{escape(target)}]"
