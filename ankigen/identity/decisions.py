"""Applies the decisions of `ankigen resolve` to note records. No learner's modified time ever decreases."""

from collections.abc import Iterable

from ankigen.anki.ids import generate_note_ids
from ankigen.identity.cards import CardAssignment, match_cloze_cards, match_template_cards
from ankigen.identity.doubts import prune_doubts
from ankigen.identity.guids import reserve_guid
from ankigen.lockfile import Doubt, NoteRecord
from ankigen.syntax.placeholders import CLOZE_START


class RecordEditor:
    """Collects replacements for the records of a lock, and keeps their order."""

    def __init__(self, records: Iterable[NoteRecord]) -> None:
        self._records = {record.guid: [record] for record in records}  # by GUID, what stands at that record's line
        self._note_ids = {record.note_id for (record,) in self._records.values()}

    def list_records(self) -> list[NoteRecord]:
        return prune_doubts([record for records in self._records.values() for record in records])

    def merge_notes(self, doubt: Doubt, is_distributed: bool) -> None:
        """Give the new note of `doubt` the identity of the old one.

        If `is_distributed`, learners have the new note, so its record stays as a removed one.
        """
        new, old = doubt.new_record, doubt.old_record
        old_cards = CardAssignment(card_numbers=old.card_numbers, empty_cards=old.empty_cards)
        if CLOZE_START in old.question and CLOZE_START in new.question:
            cards = match_cloze_cards(old.question, old_cards, new.question, new.card_numbers)
        else:
            cards = match_template_cards(old_cards, new.card_numbers)
        merged = new._replace(
            guid=old.guid,
            note_id=old.note_id,
            note_type_id=old.note_type_id,
            modified_time=max(new.modified_time, old.modified_time + 1),  # Anki imports only a strictly newer note
            card_numbers=cards.card_numbers,
            empty_cards=cards.empty_cards,
            doubt=old.doubt,
            adopted=old.adopted,
        )
        self._records[old.guid] = []
        self._records[new.guid] = [merged, new._replace(removed=True, doubt="")] if is_distributed else [merged]

    def dismiss_doubt(self, doubt: Doubt) -> None:
        self._records[doubt.new_record.guid] = [doubt.new_record._replace(doubt="")]

    def split_note(self, record: NoteRecord, old_record: NoteRecord, current_time: int) -> NoteRecord:
        """Undo the match of `old_record` with the text of `record`, and return that text's new record."""
        guid = reserve_guid((record.guid, record.question), {}, set(self._records))
        note_id = next(generate_note_ids(guid, 1, current_time, self._note_ids))
        self._note_ids.add(note_id)
        new_record = record._replace(
            guid=guid, note_id=note_id, empty_cards={}, doubt="", adopted=False, first_field=""
        )
        # Learners may have either text under the old GUID, so the empty hash forces a newer time if it returns.
        removed_record = old_record._replace(
            file=record.file, modified_time=record.modified_time, content_hash="", removed=True, doubt=""
        )
        self._records[record.guid] = [removed_record, new_record]
        return new_record
