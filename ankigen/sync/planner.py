"""The planner: a pure function from the base, the text and the collection to actions and conflicts."""

# ruff: noqa: RUF012  (msgspec copies an empty default for each record)

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import cached_property

from ankigen.record import Record
from ankigen.sync.base import BaseNote, BaseType
from ankigen.sync.field_merge import Conflict, merge_fields
from ankigen.sync.first_base import advance_base, collect_build_times, infer_base
from ankigen.sync.inputs import (
    REMOVED_TAG,
    CollectionNote,
    CollectionSide,
    RemovedNote,
    SyncOptions,
    TextNote,
    TextSide,
)
from ankigen.sync.type_planner import TypePlan, plan_note_type

_STATUSES_WITHOUT_NOTE = ("adding", "deleting", "deleted")  # sync, not the learner, is why Anki lacks the note


class Outcome(Enum):
    MERGE = auto()  # apply the attributes of the plan, if it has any
    ADD = auto()
    RESTORE = auto()  # as `MERGE`, for a removed note that is back in the text
    UNDELETE = auto()  # import a note that sync deleted from its backup; the next plan merges it
    SUSPEND = auto()
    DELETE = auto()
    DELETED_IN_ANKI = auto()
    TYPE_CHANGED_IN_ANKI = auto()
    PULLED_NOTE_MISSING = auto()  # a conflict: the text is back at its state from before the note was pulled


class NotePlan(Record, frozen=True):
    guid: str
    base: BaseNote | None  # to be saved before the writes, which it lists as pending
    outcome: Outcome = Outcome.MERGE
    pushes: dict[str, str] = {}  # HTML by field name
    overwritten_names: list[str] = []
    added_tags: list[str] = []
    removed_tags: list[str] = []
    moved_card_ids: list[int] = []
    toggled_card_ids: list[int] = []  # to suspend or, for `RESTORE`, to unsuspend
    kept_names: list[str] = []
    conflicts: list[Conflict] = []
    is_deletion_withheld: bool = False

    @property
    def creates_note(self) -> bool:
        return self.outcome in (Outcome.ADD, Outcome.UNDELETE)

    @property
    def updates_note(self) -> bool:
        return bool(self.pushes or self.added_tags or self.removed_tags)

    @property
    def changes_cards(self) -> bool:
        return bool(self.moved_card_ids) or self.outcome in (Outcome.RESTORE, Outcome.SUSPEND, Outcome.DELETE)

    @property
    def has_writes(self) -> bool:
        return self.creates_note or self.updates_note or self.changes_cards


class SyncPlan(Record, frozen=True):
    notes: list[NotePlan]  # without the notes that equal the base on both sides
    types: list[TypePlan]

    @property
    def has_writes(self) -> bool:
        return any(note.has_writes for note in self.notes) or any(note_type.pushes for note_type in self.types)


def plan_sync(
    base_notes: Mapping[str, BaseNote],
    base_types: Mapping[str, BaseType],
    text: TextSide,
    collection: CollectionSide,
    options: SyncOptions,
) -> SyncPlan:
    """Return what to write to Anki. Once that is written, a plan from the new base has no writes, and confirms it."""
    type_plans = [
        plan_note_type(
            note_type,
            collection.types.get(type_id),
            base_types.get(str(type_id)),
            text.previous_types.get(type_id),
            options.prefer,
        )
        for type_id, note_type in text.types.items()
    ]
    incompatible_type_ids = {plan.note_type.id for plan in type_plans if plan.incompatibility}
    planner = _NotePlanner(text, collection, options)
    note_plans = [
        planner.plan_text_note(text_note, base_notes.get(guid))
        for guid, text_note in text.notes.items()
        if guid not in collection.unchanged_guids and text_note.note.type.id not in incompatible_type_ids
    ]
    note_plans += [
        planner.plan_removed_note(guid, removed_note, base_notes.get(guid))
        for guid, removed_note in text.removed_notes.items()
        if guid not in collection.unchanged_guids
    ]
    return SyncPlan(notes=note_plans, types=type_plans)


class _NotePlanner:
    def __init__(self, text: TextSide, collection: CollectionSide, options: SyncOptions) -> None:
        self._text = text
        self._collection = collection
        self._options = options

    @cached_property
    def _build_times(self) -> set[int]:
        return collect_build_times(self._text)

    def plan_text_note(self, text_note: TextNote, base: BaseNote | None) -> NotePlan:
        guid = text_note.note.guid
        anki_note = self._collection.notes.get(guid)
        if anki_note is None:
            base = _mark_deleted(base)
            if base and _has_backup(base):
                return NotePlan(guid=guid, base=base._replace(file=text_note.file), outcome=Outcome.UNDELETE)
            if base is None or base.status in _STATUSES_WITHOUT_NOTE:
                return _plan_addition(text_note, was_deleted=base is not None and base.was_deleted)
            return NotePlan(guid=guid, base=base._replace(file=text_note.file), outcome=Outcome.DELETED_IN_ANKI)
        if anki_note.type_id != text_note.note.type.id:
            return NotePlan(guid=guid, base=base, outcome=Outcome.TYPE_CHANGED_IN_ANKI)
        if base and base.fields:
            base = advance_base(base, text_note, anki_note, self._text.previous_records.get(guid))
        else:
            inferred_base = infer_base(text_note, anki_note, self._text.previous_records.get(guid), self._build_times)
            base = base._replace(fields=inferred_base.fields) if base else inferred_base
            if earlier_decks := self._text.earlier_decks.get(guid):
                base = base._replace(pending_decks=list(earlier_decks))
        return self._merge_note(text_note, anki_note, base._replace(note_id=anki_note.id, file=text_note.file))

    def plan_removed_note(self, guid: str, removed_note: RemovedNote, base: BaseNote | None) -> NotePlan:
        anki_note = self._collection.notes.get(guid)
        if anki_note is None:
            base = _mark_deleted(base)
            if base and _has_backup(base):
                return NotePlan(guid=guid, base=base._replace(status="deleted", file=removed_note.file))
            if base is None or base.status in _STATUSES_WITHOUT_NOTE:
                return NotePlan(guid=guid, base=None)
            # The base of a note that the learner deleted stays, so that the note is not added if its text returns.
            return NotePlan(guid=guid, base=base._replace(status="removed"))
        if base is None:
            record = self._text.previous_records[guid]
            base = BaseNote(note_id=anki_note.id, file=record.file, deck=record.deck, fields={}, tags=record.tags)
            if anki_note.is_tagged_removed:  # another sync has suspended it, and the learner may have undone that
                base = base._replace(status="removed", suspended_card_ids=anki_note.card_ids)
        base = base._replace(note_id=anki_note.id, file=removed_note.file, anki_time=0)
        if base.status == "appending":
            return NotePlan(guid=guid, base=base)
        if base.is_pulled and base.status == "live" and not removed_note.is_in_lock:
            if self._options.prefer == "anki":
                return NotePlan(guid=guid, base=base._replace(status="appending"))
            if self._options.prefer is None:
                return NotePlan(guid=guid, base=base, outcome=Outcome.PULLED_NOTE_MISSING)
        plan = self._plan_removal(guid, anki_note, base, self._options.delete)
        if plan.outcome is Outcome.DELETE and base.was_deleted and self._options.uses_ankiweb:
            # Anki sends only the first deletion of an id to AnkiWeb. After a second one, it requires a full sync.
            return self._plan_removal(guid, anki_note, base, should_delete=False)._replace(is_deletion_withheld=True)
        return plan

    def _plan_removal(self, guid: str, anki_note: CollectionNote, base: BaseNote, should_delete: bool) -> NotePlan:
        is_tagged = anki_note.is_tagged_removed
        if base.status == "removed" and not (is_tagged and should_delete):
            return NotePlan(guid=guid, base=base)  # the learner may have taken the note back into study
        if should_delete:
            return NotePlan(guid=guid, base=base._replace(status="deleting"), outcome=Outcome.DELETE)
        card_ids = [card_id for card_id in anki_note.card_ids if card_id not in self._collection.suspended_card_ids]
        if is_tagged and not card_ids:
            if base.status == "live":  # the sync of another machine has suspended it
                base = base._replace(suspended_card_ids=anki_note.card_ids)
            return NotePlan(guid=guid, base=base._replace(status="removed"))
        base = base._replace(status="suspending", suspended_card_ids=sorted({*base.suspended_card_ids, *card_ids}))
        return NotePlan(guid=guid, base=base, outcome=Outcome.SUSPEND, toggled_card_ids=card_ids)

    def _merge_note(self, text_note: TextNote, anki_note: CollectionNote, base: BaseNote) -> NotePlan:
        guid = text_note.note.guid
        merge = merge_fields(base, text_note.get_fields(), anki_note.fields, self._options.prefer)
        next_base = merge.base._replace(anki_time=0)
        if base.status in ("adding", "appending"):
            next_base = next_base._replace(status="live")
        if merge.conflicts:
            # One field can be derived from another, so no part of the note changes until the conflict is resolved.
            return NotePlan(guid=guid, base=next_base, conflicts=merge.conflicts)
        plan = NotePlan(
            guid=guid,
            base=None,
            pushes=merge.pushes,
            overwritten_names=merge.overwritten_names,
            kept_names=merge.kept_names,
        )
        next_base = next_base._replace(pending_pushes=merge.pushes)
        if base.pending_pushes and not merge.pushes and self._collection.reviewed_card_id in anki_note.card_ids:
            # The reviewer's editor cannot be detected, and with the old add-on it undoes an update when it closes.
            next_base = base._replace(anki_time=0, status=next_base.status)
        plan, next_base = _merge_tags(plan, next_base, text_note, anki_note)
        plan, next_base = self._merge_deck(plan, next_base, text_note, anki_note)
        plan, next_base = self._restore_note(plan, next_base, anki_note)
        # Times are in seconds, so a time from the second of the read does not prove that no later edit was made.
        has_final_time = anki_note.modified_time < self._collection.read_time
        if has_final_time and not (plan.has_writes or plan.kept_names or next_base.pending_pushes):
            next_base = next_base._replace(anki_time=anki_note.modified_time)
        return plan._replace(base=next_base)

    def _merge_deck(
        self, plan: NotePlan, base: BaseNote, text_note: TextNote, anki_note: CollectionNote
    ) -> tuple[NotePlan, BaseNote]:
        """Move the cards that are in a deck where sync put them. The learner has moved the others."""
        deck = text_note.note.deck
        card_ids = [
            card_id
            for previous_deck in list_previous_decks(base, deck)
            for card_id in anki_note.card_ids
            if card_id in self._collection.card_ids_by_deck[previous_deck]
        ]
        if not card_ids:
            return plan, base._replace(deck=deck, pending_decks=[])
        return plan._replace(moved_card_ids=card_ids), base._replace(pending_decks=sorted({*base.pending_decks, deck}))

    def _restore_note(self, plan: NotePlan, base: BaseNote, anki_note: CollectionNote) -> tuple[NotePlan, BaseNote]:
        if base.status == "live":
            return plan, base
        suspended_card_ids = self._collection.suspended_card_ids
        card_ids = [card_id for card_id in base.suspended_card_ids if card_id in suspended_card_ids]
        marker_tags = [tag for tag in anki_note.tags if tag.casefold() == REMOVED_TAG]
        if not card_ids and not marker_tags:
            return plan, base._replace(status="live", suspended_card_ids=[], backup_names=[])
        removed_tags = plan.removed_tags + marker_tags
        plan = plan._replace(outcome=Outcome.RESTORE, toggled_card_ids=card_ids, removed_tags=removed_tags)
        return plan, base._replace(status="suspending")


def _mark_deleted(base: BaseNote | None) -> BaseNote | None:
    """Return the `base` of a note that Anki lacks, with `was_deleted` set unless it may never have been added."""
    return base._replace(was_deleted=True) if base and base.status != "adding" else base


def _has_backup(base: BaseNote) -> bool:
    return base.status in ("deleting", "deleted") and bool(base.backup_names)


def list_previous_decks(base: BaseNote, deck: str) -> list[str]:
    """Return the decks other than `deck` where sync may have put the cards of `base`. Anki ignores case."""
    return [name for name in dict.fromkeys([base.deck, *base.pending_decks]) if name.casefold() != deck.casefold()]


def _plan_addition(text_note: TextNote, was_deleted: bool) -> NotePlan:
    note = text_note.note
    fields = text_note.get_fields()
    base = BaseNote(
        note_id=note.id,
        file=text_note.file,
        deck=note.deck,
        fields={**fields},
        tags=list(note.tags),
        status="adding",
        pending_pushes=fields,
        was_deleted=was_deleted,
    )
    return NotePlan(guid=note.guid, base=base, outcome=Outcome.ADD)


def _merge_tags(
    plan: NotePlan, base: BaseNote, text_note: TextNote, anki_note: CollectionNote
) -> tuple[NotePlan, BaseNote]:
    """Apply the text's changes since the base. The tags that the learner added or removed stay that way."""
    tags = list(text_note.note.tags)
    present_keys = _fold_tags([*base.tags, *anki_note.tags])
    obsolete_keys = _fold_tags([*base.tags, *base.pending_tags]) - _fold_tags(tags)
    added_tags = [tag for tag in tags if tag.casefold() not in present_keys]
    removed_tags = [tag for tag in anki_note.tags if tag.casefold() in obsolete_keys]
    if not added_tags and not removed_tags:
        return plan, base._replace(tags=tags, pending_tags=[])
    base = base._replace(tags=[tag for tag in tags if tag not in added_tags], pending_tags=added_tags + removed_tags)
    return plan._replace(added_tags=added_tags, removed_tags=removed_tags), base


def _fold_tags(tags: Iterable[str]) -> set[str]:
    return {tag.casefold() for tag in tags}
