"""Pairs the notes of a build with lock records: by explicit id or GUID, then by content hash, then by text."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ankigen.diagnostics import Diagnostic, make_warning
from ankigen.identity.doubts import remove_superseded_records
from ankigen.identity.explicit_ids import pair_by_explicit_id
from ankigen.lockfile import Lock, NoteRecord
from ankigen.matching import FileCopy, NoteText, find_copies, match_notes
from ankigen.model import RenderedNote
from ankigen.record import Record
from ankigen.render.comments import strip_field_comments

_COMMENT_START = "<!--"


class AutomaticMatch(Record, frozen=True):
    """A note whose question changed, and that a matching rule paired with its record."""

    note: RenderedNote
    old_record: NoteRecord
    reason: str  # the name of the rule


class PairedLock(Record, frozen=True):
    lock: Lock
    paired: Mapping[int, NoteRecord]  # the record of each current note that has one, by the note's index
    diagnostics: list[Diagnostic]
    doubts: Mapping[int, str] = {}  # by the index of an unpaired note, the GUID of the note that it may be an edit of
    automatic_matches: Sequence[AutomaticMatch] = ()


def resolve_records(notes: Sequence[RenderedNote], scope_records: Sequence[NoteRecord], lock: Lock) -> PairedLock:
    """Pair `notes` with `scope_records`, and with the other records of `lock` whose GUID a note states."""
    explicit = pair_by_explicit_id(notes, scope_records, lock)
    records = remove_superseded_records(explicit.records)
    # A note from Anki matches by its GUID or not at all, whatever its text.
    note_indexes = [index for index, note in enumerate(notes) if index in explicit.pairs or not note.note.origin]
    fixed_pairs = explicit.pairs | _pair_by_hash(notes, note_indexes, records, explicit.pairs)

    # The matcher's new indexes are positions in `note_indexes`.
    new_texts = [_get_note_text(notes[index]) for index in note_indexes]
    old_texts = _strip_old_comments([_get_record_text(record) for record in records], new_texts)
    fixed_positions = {
        position: fixed_pairs[index] for position, index in enumerate(note_indexes) if index in fixed_pairs
    }
    copies = find_copies(old_texts, new_texts)
    matching = match_notes(old_texts, new_texts, fixed_positions, _get_version_texts(records, lock), copies)
    return PairedLock(
        lock=lock,
        paired={note_indexes[position]: records[record_index] for position, record_index in matching.pairs.items()},
        diagnostics=[*explicit.diagnostics, *_make_copy_warnings(copies, notes)],
        doubts={note_indexes[position]: records[index].guid for position, index in matching.doubts.items()},
        automatic_matches=[
            AutomaticMatch(
                note=notes[note_indexes[position]], old_record=records[matching.pairs[position]], reason=reason
            )
            for position, reason in sorted(matching.reasons.items())
            if position in matching.pairs
        ],
    )


def _pair_by_hash(
    notes: Sequence[RenderedNote],
    note_indexes: Sequence[int],
    records: Sequence[NoteRecord],
    explicit_pairs: Mapping[int, int],
) -> dict[int, int]:
    """Return record indexes by note index, where different source text renders identically but for media names."""
    old_questions = {record.question for record in records}
    unmatched_notes = {
        index: notes[index]
        for index in note_indexes
        if notes[index].question not in old_questions and index not in explicit_pairs
    }
    if not unmatched_notes or not records:
        return {}
    new_questions = {note.question for note in notes}
    paired_indexes = set(explicit_pairs.values())
    unmatched_records = {
        index: record
        for index, record in enumerate(records)
        if record.question not in new_questions and index not in paired_indexes
    }
    hash_counts = Counter(record.content_hash for record in unmatched_records.values())
    hash_counts.update(note.content_hash for note in unmatched_notes.values())
    record_indexes = {(record.type_key, record.content_hash): index for index, record in unmatched_records.items()}
    pairs = {}
    for index, note in unmatched_notes.items():
        record_index = record_indexes.get((note.note.type, note.content_hash))
        if record_index is not None and hash_counts[note.content_hash] == 2:  # only this note and this record
            pairs[index] = record_index
    media_notes = {index: note for index, note in unmatched_notes.items() if index not in pairs and _has_media(note)}
    if media_notes:
        from ankigen.identity.renamed_media import pair_by_media_content

        for record_index in pairs.values():
            del unmatched_records[record_index]
        pairs |= pair_by_media_content(media_notes, unmatched_records)
    return pairs


def _has_media(note: RenderedNote) -> bool:
    return any("<img" in field or "[sound:" in field for field in note.fields)


def _get_note_text(note: RenderedNote) -> NoteText:
    return NoteText(
        type_key=note.note.type, question=note.question, answer=note.answer, file=note.file, deck=note.note.deck
    )


def _get_record_text(record: NoteRecord) -> NoteText:
    return NoteText(
        type_key=record.type_key,
        question=record.question,
        answer=record.answer,
        file=record.file,
        deck=record.deck,
        removed=record.removed,
    )


def _get_version_texts(records: Sequence[NoteRecord], lock: Lock) -> dict[int, list[NoteText]]:
    """Return, by record index, the texts that a note had on other git branches."""
    return {
        index: [_get_record_text(version) for version in lock.versions[record.guid]]
        for index, record in enumerate(records)
        if record.guid in lock.versions
    }


def _strip_old_comments(old_texts: list[NoteText], new_texts: Sequence[NoteText]) -> list[NoteText]:
    """Return `old_texts` without the inline comments that an older lock stores.

    A question or answer that `new_texts` has unchanged keeps its comment, which is visible text, as in a code span.
    """
    indexes = [
        index
        for index, text in enumerate(old_texts)
        if _COMMENT_START in text.question or _COMMENT_START in text.answer
    ]
    if not indexes:
        return old_texts
    current_fields = {field for text in new_texts for field in (text.question, text.answer)}

    def normalize_field(field: str) -> str:
        return field if field in current_fields else " ".join(strip_field_comments(field).split())

    stripped_texts = list(old_texts)
    for index in indexes:
        text = old_texts[index]
        stripped_texts[index] = text._replace(
            question=normalize_field(text.question), answer=normalize_field(text.answer)
        )
    return stripped_texts


def _make_copy_warnings(copies: Sequence[FileCopy], notes: Sequence[RenderedNote]) -> list[Diagnostic]:
    display_paths = {note.file: note.note.path for note in notes} if copies else {}
    warnings = []
    for copy in copies:
        if copy.is_whole_file:
            message = (
                f"this file repeats {copy.shared_count:,} of the notes of {display_paths[copy.original_file]}, so "
                "learners get them twice; delete the copy, or add it to `exclude` in ankigen.toml"
            )
            warnings.append(make_warning(display_paths[copy.file], 0, "copied-file", message))
    return warnings
