"""The JSON objects that the server sends to `templates/pages/preview.js`."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import structs

from ankigen.anki.card_controls import render_card_with_controls
from ankigen.anki.card_renderer import get_card_name
from ankigen.diagnostics import Diagnostic
from ankigen.preview.snapshot import NoteRow, Snapshot
from ankigen.record import Record

_MAX_DIAGNOSTIC_COUNT = 200


class _NoteRange(Record, frozen=True):
    start_line: int
    end_line: int
    guid: str


def build_update_payload(snapshot: Snapshot, client_rows: Sequence[NoteRow]) -> dict[str, Any]:
    """Return the update for a page that has `client_rows`. The page replaces the slice `start:end` with `rows`."""
    rows = snapshot.rows
    prefix_length = _count_common_prefix(client_rows, rows)
    suffix_length = _count_common_prefix(reversed(client_rows[prefix_length:]), reversed(rows[prefix_length:]))
    return {
        "name": snapshot.root_deck,
        "revision": snapshot.revision,
        "start": prefix_length,
        "end": len(client_rows) - suffix_length,
        "rows": list(map(structs.astuple, rows[prefix_length : len(rows) - suffix_length])),
        "edit": structs.asdict(snapshot.last_edit) if snapshot.last_edit else None,
        "stale": snapshot.is_stale,
        "counts": Counter(diagnostic.severity for diagnostic in snapshot.diagnostics),
        "diagnostics": _serialize_diagnostics(snapshot),
    }


def build_card_payload(snapshot: Snapshot, guid: str, card_number: int) -> dict[str, Any] | None:
    """Return the HTML, CSS and source location of card `card_number` of note `guid`, or None if there is none."""
    for rendered_note, anki_note in zip(snapshot.rendered_notes, snapshot.anki_notes, strict=True):
        if anki_note.guid == guid and card_number in anki_note.card_numbers:
            return {
                "location": f"{rendered_note.note.path}:{rendered_note.note.line}",
                "names": [get_card_name(anki_note, number) for number in anki_note.card_numbers],
                "css": anki_note.type.css,
                **render_card_with_controls(anki_note, card_number)._asdict(),
            }
    return None


def _count_common_prefix(old_rows: Iterable[NoteRow], new_rows: Iterable[NoteRow]) -> int:
    row_count = 0
    for old_row, new_row in zip(old_rows, new_rows, strict=False):
        if old_row != new_row:
            break
        row_count += 1
    return row_count


def _serialize_diagnostics(snapshot: Snapshot) -> list[dict[str, Any]]:
    """Return the diagnostics to display, errors first, each with the GUID of its note or ""."""
    diagnostics = sorted(snapshot.diagnostics, key=lambda diagnostic: diagnostic.severity != "error")
    diagnostics = diagnostics[:_MAX_DIAGNOSTIC_COUNT]
    ranges_by_path = _index_note_ranges(snapshot, {diagnostic.path for diagnostic in diagnostics})
    return [
        diagnostic._asdict() | {"guid": _find_note_guid(diagnostic, ranges_by_path[diagnostic.path])}
        for diagnostic in diagnostics
    ]


def _index_note_ranges(snapshot: Snapshot, paths: set[str]) -> dict[str, list[_NoteRange]]:
    ranges_by_path: dict[str, list[_NoteRange]] = {path: [] for path in paths}
    if not paths or snapshot.is_stale:  # the line numbers of stale notes no longer match the files
        return ranges_by_path
    for rendered_note, anki_note in zip(snapshot.rendered_notes, snapshot.anki_notes, strict=True):
        note = rendered_note.note
        if note.path in paths:
            start_line = note.source_range.start_line or note.line
            end_line = max(note.source_range.end_line, note.line)
            ranges_by_path[note.path].append(_NoteRange(start_line=start_line, end_line=end_line, guid=anki_note.guid))
    for note_ranges in ranges_by_path.values():
        note_ranges.sort(key=lambda note_range: note_range.start_line)
    return ranges_by_path


def _find_note_guid(diagnostic: Diagnostic, note_ranges: Sequence[_NoteRange]) -> str:
    """Return the GUID of the note that contains the line of `diagnostic`, or ""."""
    preceding_count = bisect_right(note_ranges, diagnostic.line, key=lambda note_range: note_range.start_line)
    if not preceding_count:
        return ""
    note_range = note_ranges[preceding_count - 1]
    return note_range.guid if diagnostic.line <= note_range.end_line else ""
