"""Pairs the notes in which only the names of media files changed, and not their bytes.

The lock has no hash of a file, but a note's content hash covers the packed names, which include one. So a note is
unchanged if it has the hash of a record once it is given the file names of that record.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from pathlib import PurePosixPath
from urllib.parse import unquote

from ankigen.anki.media import slugify_stem
from ankigen.lockfile import NoteRecord
from ankigen.matching.markup import strip_markup
from ankigen.model import RenderedNote
from ankigen.patterns import define_pattern
from ankigen.render.note import compute_content_hash
from ankigen.syntax.placeholders import MEDIA_PLACEHOLDER

_MAX_RECORDS_PER_TEXT = 50  # keeps the time linear where many notes differ only in their media
_MEDIA_PATH = define_pattern(rf"{MEDIA_PLACEHOLDER}(\S+)")
_PACKED_STEM = define_pattern(r"(?<![a-z0-9-])[a-z0-9-]+(?=-[0-9a-f]{12}\.\w)")


def pair_by_media_content(notes: Mapping[int, RenderedNote], records: Mapping[int, NoteRecord]) -> dict[int, int]:
    """Return keys of `records` by the keys of `notes`."""
    candidates: dict[Hashable, dict[int, list[str]]] = defaultdict(dict)
    for index, record in records.items():
        text, stems = _split_media_names(record)
        if stems and len(candidates[record.type_key, text]) < _MAX_RECORDS_PER_TEXT:
            candidates[record.type_key, text][index] = stems
    pairs = {}
    for note_index, note in notes.items():
        text, stems = _split_media_names(note)
        stems_by_record = candidates.get((note.note.type, text), {})
        for index, old_stems in stems_by_record.items():
            if _compute_renamed_hash(note, dict(zip(stems, old_stems, strict=True))) == records[index].content_hash:
                pairs[note_index] = index
                del stems_by_record[index]
                break
    return pairs


def _split_media_names(note: RenderedNote | NoteRecord) -> tuple[str, list[str]]:
    """Return the text of `note` without its media paths, and the stem that each file has in a package."""
    text = " ".join(map(strip_markup, (note.question, note.answer, note.extra)))
    stems = [slugify_stem(PurePosixPath(unquote(path)).name) for path in _MEDIA_PATH.findall(text)]
    return _MEDIA_PATH.sub(f"{MEDIA_PLACEHOLDER}.", text), stems


def _compute_renamed_hash(note: RenderedNote, old_stems: Mapping[str, str]) -> str:
    fields = [_PACKED_STEM.sub(lambda match: old_stems.get(match[0], match[0]), field) for field in note.fields]
    return compute_content_hash(fields, note.note.tags)
