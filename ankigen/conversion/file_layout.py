"""Divides converted notes among files that a person can edit: by deck, and then by size."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ankigen.conversion.context import SourceNote
from ankigen.patterns import define_pattern
from ankigen.system.files import make_portable_name
from ankigen.system.staged_files import encode_file_name

_MAX_FILE_LINES = 2000  # an estimate, since the text is written after the notes are divided
_CHARACTERS_PER_LINE = 100  # a long field counts as several lines, as an editor wraps it
_LINE_BREAK = define_pattern(r"\n|<(?:br|div|p|li|tr)\b", re.IGNORECASE)
_OPTION_LINE_COUNT = 3  # for a note: its type, its tags and the empty line after it
_FENCE_LINE_COUNT = 3  # for a field that may stay HTML
_MAX_STEM_LENGTH = 60


def assign_file_paths(sources: Sequence[SourceNote], directory: Path) -> dict[Path, Sequence[int]]:
    """Return the paths of the files, with the indexes of their notes. Names are numbered to keep the study order."""
    indexes_by_deck: dict[str, list[int]] = {}
    for index, source in enumerate(sources):
        indexes_by_deck.setdefault(source.anki_note.deck, []).append(index)
    indexes_by_path: dict[Path, Sequence[int]] = {}
    for deck_number, (deck, indexes) in enumerate(indexes_by_deck.items(), 1):
        leaf_name = deck.rpartition("::")[2]
        stem = re.sub(r"[\W_]+", "-", leaf_name.lower())[:_MAX_STEM_LENGTH].strip("-") or "cards"
        prefix = f"{_format_number(deck_number, len(indexes_by_deck))}-" if len(indexes_by_deck) > 1 else ""
        parts = list(_split_by_size(indexes, [_estimate_line_count(sources[index]) for index in indexes]))
        for part_number, part in enumerate(parts, 1):
            suffix = f"-{_format_number(part_number, len(parts))}" if len(parts) > 1 else ""
            indexes_by_path[directory / encode_file_name(make_portable_name(f"{prefix}{stem}{suffix}.md"))] = part
    return indexes_by_path


def _format_number(number: int, maximum: int) -> str:
    return str(number).zfill(len(str(maximum)))


def _estimate_line_count(source: SourceNote) -> int:
    line_count = _OPTION_LINE_COUNT
    for field in source.note.fields.values():
        line_count += 1 + max(len(_LINE_BREAK.findall(field.text)), len(field.text) // _CHARACTERS_PER_LINE)
        if field.markup == "html" and "<" in field.text:
            line_count += _FENCE_LINE_COUNT
    return line_count


def _split_by_size(indexes: Sequence[int], line_counts: Sequence[int]) -> Iterator[list[int]]:
    """Yield consecutive parts of `indexes` whose sums of `line_counts` are about equal, and about within the limit."""
    total_count = sum(line_counts)
    part_size = total_count / math.ceil(total_count / _MAX_FILE_LINES)
    part: list[int] = []
    part_line_count = 0
    for index, line_count in zip(indexes, line_counts, strict=True):
        if part_line_count >= part_size:
            yield part
            part, part_line_count = [], 0
        part.append(index)
        part_line_count += line_count
    yield part
