"""The `deck.json` of the CrowdAnki add-on as a source of notes, with the directory `media` beside it."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ankigen.anki.media import MEDIA_SUFFIXES
from ankigen.model import AnkiNote, MediaFile
from ankigen.patterns import define_pattern
from ankigen.readers.apkg import convert_package
from ankigen.readers.base import ParseResult, Source
from ankigen.system.files import get_suffix

SUFFIXES: tuple[str, ...] = (".json",)
_MEDIA_DIRECTORY = "media"
_REQUIRED_KEYS = ('"note_models"', '"crowdanki_uuid"')
_GUID_ENTRY = define_pattern(r'"guid"\s*:\s*("(?:[^"\\]|\\.)*")')


def detect_format(source: Source) -> bool:
    return source.text.lstrip().startswith("{") and all(key in source.text for key in _REQUIRED_KEYS)


def declares_cards(source: Source) -> bool:
    """Return true, since an export holds nothing but cards."""
    return True


def read_source(source: Source) -> ParseResult:
    from ankigen.anki.crowdanki import read_crowdanki_deck

    package = read_crowdanki_deck(source.text, source.path, _list_media(source))
    result = convert_package(package, str(source.path), _find_note_lines(package.notes, source.text))
    return result._replace(structure_lines=range(1, source.text.count("\n") + 2))


def _list_media(source: Source) -> dict[str, MediaFile]:
    """Return the files of the media directory by name. A link must lead to a media file inside the project."""
    directory = source.path.parent.resolve() / _MEDIA_DIRECTORY
    media = {}
    for path in sorted(directory.glob("*")):
        real_path = Path(os.path.realpath(path))
        is_allowed_link = get_suffix(real_path.name) in MEDIA_SUFFIXES and source.media_finder.is_allowed_path(path)
        if os.path.isfile(path) and (real_path == path or is_allowed_link):
            media_file = source.media_finder.open_file(path)
            media[media_file.name] = media_file
    return media


def _find_note_lines(notes: Sequence[AnkiNote], text: str) -> list[int]:
    """Return the number of the line of `text` that has the GUID of each of `notes`, or 1."""
    lines_by_guid: dict[str, int] = {}
    for line_number, line in enumerate(text.split("\n"), 1):
        for match in _GUID_ENTRY.finditer(line):
            with suppress(ValueError):
                lines_by_guid.setdefault(json.loads(match[1], strict=False), line_number)
    return [lines_by_guid.get(note.guid, 1) for note in notes]
