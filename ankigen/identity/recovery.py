"""Recovers, from the previous package, the records of notes that the lock lacks."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ankigen.anki.apkg_reader.note_types import get_generated_type_key
from ankigen.anki.escapes import insert_cloze_numbers
from ankigen.anki.previous_package import PreviousNote, PreviousPackage
from ankigen.identity.cards import CardAssignment, match_cloze_cards
from ankigen.identity.package_text import VisibleText, extract_visible_text
from ankigen.identity.package_times import get_stored_type_hash, has_same_content
from ankigen.lockfile import Lock, NoteRecord, NoteTypeRecord
from ankigen.matching import NoteText, find_copies, match_notes
from ankigen.model import NoteType, RenderedNote
from ankigen.record import Record
from ankigen.syntax.placeholders import CLOZE_START


class Recovery(Record, frozen=True):
    records: dict[int, NoteRecord]  # by the index of the current note
    type_records: dict[int, NoteTypeRecord]  # by note type id


class _Candidate(Record, frozen=True):
    note: PreviousNote
    visible_text: VisibleText
    text: NoteText


def recover_records(
    package: PreviousPackage,
    notes: Sequence[RenderedNote],
    paired: Mapping[int, NoteRecord],
    note_types: Mapping[str, NoteType],
    lock: Lock,
    shares_note_ids: bool,
) -> Recovery:
    """Match the `notes` that are not in `paired` with the notes of `package` that are not in `lock`.

    The result is empty if `package` is a build of another deck. A note that is no longer in the source gets no record.
    """
    recovery = Recovery(records={}, type_records={})
    unpaired_indexes = _select_unpaired_indexes(notes, paired, lock, shares_note_ids)
    if not unpaired_indexes:
        return recovery
    candidates = _get_candidates(package, notes, note_types, lock)
    if not candidates:
        return recovery

    visible_texts = [_extract_current_text(notes[index], note_types) for index in unpaired_indexes]
    old_texts = [candidate.text for candidate in candidates]
    new_texts = [
        _make_matcher_text(notes[index], visible_text)
        for index, visible_text in zip(unpaired_indexes, visible_texts, strict=True)
    ]
    if not shares_note_ids and 2 * _count_equal_texts(old_texts, new_texts) <= len(package.notes):
        return recovery

    fixed_pairs = _pair_by_guid([notes[index] for index in unpaired_indexes], candidates)
    matching = match_notes(old_texts, new_texts, fixed_pairs, copies=find_copies(old_texts, new_texts))
    for new_index, old_index in matching.pairs.items():
        note, candidate = notes[unpaired_indexes[new_index]], candidates[old_index]
        if note.note.origin and note.note.origin.guid != candidate.note.guid:
            continue
        note_type, type_id = note_types[note.note.type], candidate.note.note_type_id
        recovery.records[unpaired_indexes[new_index]] = _make_record(note, visible_texts[new_index], candidate)
        if type_id not in lock.types and type_id not in recovery.type_records:
            recovery.type_records[type_id] = _make_type_record(package.note_types[type_id], note_type)
    return recovery


def _select_unpaired_indexes(
    notes: Sequence[RenderedNote], paired: Mapping[int, NoteRecord], lock: Lock, shares_note_ids: bool
) -> list[int]:
    """Return the indexes of the notes to recover. Unless `shares_note_ids`, only files that `lock` lacks count."""
    indexes = [index for index in range(len(notes)) if index not in paired]
    if shares_note_ids:
        return indexes
    locked_files = {record.file for record in (*paired.values(), *lock.notes)}
    return [index for index in indexes if notes[index].file not in locked_files]


def _get_candidates(
    package: PreviousPackage, notes: Sequence[RenderedNote], note_types: Mapping[str, NoteType], lock: Lock
) -> list[_Candidate]:
    locked_guids = {record.guid for record in lock.notes}
    type_keys = {
        type_id: _find_type_key(stored_type, note_types, lock) for type_id, stored_type in package.note_types.items()
    }
    files_by_deck = {note.note.deck: note.file for note in reversed(notes)}
    candidates = []
    for note in package.notes.values():
        type_key = type_keys[note.note_type_id]
        if note.guid in locked_guids or type_key not in note_types:
            continue
        visible_text = extract_visible_text(
            note.fields, package.note_types[note.note_type_id].fields, note_types[type_key]
        )
        deck = package.deck_names[note.deck_id]
        file = files_by_deck.get(deck, "")
        text = NoteText(
            type_key=type_key, question=visible_text.question, answer=visible_text.answer, file=file, deck=deck
        )
        candidates.append(_Candidate(note=note, visible_text=visible_text, text=text))
    return candidates


def _find_type_key(stored_type: NoteType, note_types: Mapping[str, NoteType], lock: Lock) -> str:
    """Return the project's key for a note type of the package, or "" if it has none."""
    if stored_type.id in lock.types:
        return lock.types[stored_type.id].type_key
    if key := get_generated_type_key(stored_type):
        return key
    keys = [key for key, note_type in note_types.items() if _get_schema(note_type) == _get_schema(stored_type)]
    if len(keys) > 1:
        keys = [key for key in keys if _get_appearance(note_types[key]) == _get_appearance(stored_type)]
    return keys[0] if len(keys) == 1 else ""


def _get_schema(note_type: NoteType) -> tuple[object, ...]:
    return note_type.fields, [card.name for card in note_type.cards]


def _get_appearance(note_type: NoteType) -> tuple[object, ...]:
    return note_type.cards, note_type.css


def _extract_current_text(note: RenderedNote, note_types: Mapping[str, NoteType]) -> VisibleText:
    note_type = note_types[note.note.type]
    return extract_visible_text(insert_cloze_numbers(note.fields, note.cloze_numbers), note_type.fields, note_type)


def _make_matcher_text(note: RenderedNote, visible_text: VisibleText) -> NoteText:
    return NoteText(
        type_key=note.note.type,
        question=visible_text.question,
        answer=visible_text.answer,
        file=note.file,
        deck=note.note.deck,
    )


def _count_equal_texts(old_texts: Sequence[NoteText], new_texts: Sequence[NoteText]) -> int:
    old_counts = Counter(text.content for text in old_texts)
    return (old_counts & Counter(text.content for text in new_texts)).total()


def _pair_by_guid(notes: Sequence[RenderedNote], candidates: Sequence[_Candidate]) -> dict[int, int]:
    """Pair the notes whose source states a GUID of the package."""
    indexes = {(candidate.note.guid, candidate.text.type_key): index for index, candidate in enumerate(candidates)}
    pairs = {}
    for index, rendered in enumerate(notes):
        note = rendered.note
        key = (note.origin.guid if note.origin else note.id, note.type)
        if key in indexes:
            pairs[index] = indexes.pop(key)
    return pairs


def _make_record(note: RenderedNote, visible_text: VisibleText, candidate: _Candidate) -> NoteRecord:
    """Return a record with the identity and time of `candidate`, and the source text of `note`."""
    previous = candidate.note
    cards = _recover_cards(note, visible_text, candidate.visible_text)
    return NoteRecord(
        guid=previous.guid,
        note_id=previous.note_id,
        note_type_id=previous.note_type_id,
        modified_time=previous.modified_time,
        content_hash=note.content_hash if has_same_content(previous, note, cards.card_numbers) else "",
        type_key=note.note.type,
        file=note.file,
        deck=candidate.text.deck,
        question=note.question,
        answer=note.answer,
        card_numbers=cards.card_numbers,
        empty_cards=cards.empty_cards,
    )


def _recover_cards(note: RenderedNote, visible_text: VisibleText, old_visible_text: VisibleText) -> CardAssignment:
    if not note.cloze_numbers:
        return CardAssignment(card_numbers=note.template_numbers, empty_cards={})
    # A deletion inside an HTML tag is not in the visible text, so it cannot be matched.
    if not (
        _shows_all_deletions(visible_text, note.cloze_numbers)
        and _shows_all_deletions(old_visible_text, old_visible_text.cloze_numbers)
    ):
        return CardAssignment(card_numbers=note.cloze_numbers, empty_cards={})
    old_cards = CardAssignment(card_numbers=old_visible_text.cloze_numbers, empty_cards={})
    return match_cloze_cards(old_visible_text.question, old_cards, visible_text.question, note.cloze_numbers)


def _shows_all_deletions(visible_text: VisibleText, cloze_numbers: Sequence[int]) -> bool:
    return visible_text.question.count(CLOZE_START) == len(cloze_numbers)


def _make_type_record(stored_type: NoteType, note_type: NoteType) -> NoteTypeRecord:
    return NoteTypeRecord(
        note_type_id=stored_type.id,
        type_key=note_type.key,
        name=stored_type.name,
        modified_time=stored_type.modified_time,
        content_hash=get_stored_type_hash(stored_type, note_type),
        field_names=list(stored_type.fields),
        card_names=[card.name for card in stored_type.cards],
    )
