"""Assigns each note its GUID, ids, modified time and card numbers, and builds the records of the next lock."""

from collections.abc import Mapping, Sequence

from ankigen.anki.escapes import insert_cloze_numbers
from ankigen.diagnostics import Diagnostic
from ankigen.identity.cards import CardAssignment, assign_cards, check_card_numbers
from ankigen.identity.doubts import prune_doubts
from ankigen.identity.new_identities import NewIdentity, generate_identities
from ankigen.identity.note_types import NoteTypeVersioner
from ankigen.identity.record_order import order_next_records
from ankigen.identity.resolve import PairedLock
from ankigen.identity.scope import Scope
from ankigen.lockfile import NoteRecord, NoteTypeRecord
from ankigen.model import AnkiNote, NoteType, RenderedNote
from ankigen.record import Record


class Assignment(Record, frozen=True):
    anki_notes: list[AnkiNote]  # in source order
    built_records: list[NoteRecord]  # the record of each of `anki_notes`
    next_records: list[NoteRecord]  # every note record of the next lock
    type_records: dict[int, NoteTypeRecord]
    diagnostics: list[Diagnostic]


def assign_identities(
    notes: Sequence[RenderedNote],
    note_types: Mapping[str, NoteType],
    paired_lock: PairedLock,
    scope: Scope,
    implicit_decks: Mapping[str, str],
    build_time: int,
) -> Assignment:
    """Return `notes` as Anki notes and as lock records. `implicit_decks` is as for `has_implicit_deck`."""
    lock, paired = paired_lock.lock, paired_lock.paired
    versioner = NoteTypeVersioner(lock.types, build_time)
    type_uses = [(record.type_key, notes[index].note.deck, record.note_type_id) for index, record in paired.items()]
    for type_key, deck, note_type_id in dict.fromkeys(type_uses):
        versioner.keep_type_id(note_types[type_key], deck, note_type_id)
    new_identities = generate_identities(notes, paired, note_types, lock, implicit_decks, build_time)

    records: list[NoteRecord] = []
    anki_notes: list[AnkiNote] = []
    diagnostics: list[Diagnostic] = []
    for index, rendered in enumerate(notes):
        note_type, previous = note_types[rendered.note.type], paired.get(index)
        cards = assign_cards(rendered, previous)
        diagnostics += check_card_numbers(rendered.note, note_type, cards.card_numbers)
        if previous is None:
            record = _create_record(rendered, cards, new_identities[index], note_type, versioner)
            if index in paired_lock.doubts:
                record = record._replace(doubt=paired_lock.doubts[index])
        else:
            record = _update_record(rendered, cards, previous, new_identities.get(index), build_time)
        records.append(record)
        anki_notes.append(_make_anki_note(rendered, record, versioner.versioned_types[record.note_type_id]))
    return Assignment(
        anki_notes=anki_notes,
        built_records=records,
        next_records=prune_doubts(order_next_records(records, lock.notes, scope)),
        type_records=versioner.records,
        diagnostics=diagnostics + versioner.diagnostics,
    )


def _create_record(
    rendered: RenderedNote,
    cards: CardAssignment,
    identity: NewIdentity,
    note_type: NoteType,
    versioner: NoteTypeVersioner,
) -> NoteRecord:
    """Return the first record of a note. A note from a package keeps the note type id that it has there."""
    note = rendered.note
    if note.origin and note.origin.type:
        note_type = note.origin.type
    return make_record(
        rendered,
        cards,
        guid=identity.guid,
        note_id=identity.note_id,
        note_type_id=versioner.choose_type_id(note_type, note.deck),
        modified_time=identity.modified_time,
    )


def _update_record(
    rendered: RenderedNote,
    cards: CardAssignment,
    previous: NoteRecord,
    new_identity: NewIdentity | None,
    build_time: int,
) -> NoteRecord:
    """Return the successor of `previous`. `new_identity` is set if another record has the same note id."""
    modified_time = previous.modified_time
    if rendered.content_hash != previous.content_hash or cards.card_numbers != previous.card_numbers:
        modified_time = max(build_time, modified_time + 1)  # Anki imports only a strictly newer note
    record = make_record(
        rendered,
        cards,
        guid=previous.guid,
        note_id=new_identity.note_id if new_identity else previous.note_id,
        note_type_id=previous.note_type_id,
        modified_time=modified_time,
    )
    if previous.doubt:
        record = record._replace(doubt=previous.doubt)
    # `format_lock` and `compare_records` skip an unchanged record by object identity.
    return previous if record == previous else record


def make_record(
    rendered: RenderedNote, cards: CardAssignment, *, guid: str, note_id: int, note_type_id: int, modified_time: int
) -> NoteRecord:
    note = rendered.note
    return NoteRecord(
        guid=guid,
        note_id=note_id,
        note_type_id=note_type_id,
        modified_time=modified_time,
        content_hash=rendered.content_hash,
        type_key=note.type,
        file=rendered.file,
        deck=note.deck,
        question=rendered.question,
        answer=rendered.answer,
        extra=rendered.extra,
        tags=list(note.tags),
        explicit_id=note.id,
        card_numbers=cards.card_numbers,
        empty_cards=cards.empty_cards,
    )


def _make_anki_note(rendered: RenderedNote, record: NoteRecord, note_type: NoteType) -> AnkiNote:
    fields, card_numbers = rendered.fields, record.card_numbers
    if rendered.cloze_numbers:
        fields = insert_cloze_numbers(fields, card_numbers)
        card_numbers = sorted(set(card_numbers))  # several deletions can share a card
    return AnkiNote(
        guid=record.guid,
        id=record.note_id,
        modified_time=record.modified_time,
        type=note_type,
        deck=record.deck,
        fields=fields,
        tags=rendered.note.tags,
        card_numbers=card_numbers,
    )
