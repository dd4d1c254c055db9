"""What a sync did and found, as values for the command line to print."""

import os
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from ankigen.diagnostics import Diagnostic, format_excerpt, make_error, make_notice, make_warning
from ankigen.identity.changes import compare_records
from ankigen.model import NoteType
from ankigen.pipeline import BuildPlan
from ankigen.record import Record
from ankigen.sync.field_merge import Conflict
from ankigen.sync.inputs import PACKAGE_PREFIX, CollectionNote, CollectionSide, TextSide
from ankigen.sync.planner import NotePlan, Outcome, SyncPlan
from ankigen.sync.type_planner import TypePlan
from ankigen.syntax.html import get_visible_text

_CONFLICT_WIDTH = 120
_CONFLICT_CONTEXT = 40  # characters before the first difference
_PREFER_ADVICE = "make them equal, or pass --prefer text or --prefer anki"


class ChangeType(Enum):
    """The value is the heading and the verb under which the summary counts a change."""

    ADDED = ("To Anki", "added")
    UPDATED = ("To Anki", "updated")
    MOVED = ("To Anki", "moved")
    SUSPENDED = ("To Anki", "suspended")
    RESTORED = ("To Anki", "restored")
    DELETED = ("To Anki", "deleted")
    RESTYLED = ("To Anki", "restyled")
    PULLED_EDIT = ("To the text", "updated")
    PULLED_NOTE = ("To the text", "added")
    KEPT_EDIT = ("Only in Anki", "edited")
    KEPT_NOTE = ("Only in Anki", "added")
    KEPT_DELETION = ("Only in Anki", "deleted")

    @property
    def is_write(self) -> bool:
        return self not in (ChangeType.KEPT_EDIT, ChangeType.KEPT_NOTE, ChangeType.KEPT_DELETION)


class Subject(Record, frozen=True):
    path: str
    line: int
    excerpt: str


class Change(Record, frozen=True):
    change_type: ChangeType
    subject: Subject
    detail: str = ""  # field names, or a deck


@dataclass
class SyncResult:
    profile: str
    note_count: int = 0
    uses_ankiweb: bool = False  # whether this run had Anki sync with it
    changes: list[Change] = field(default_factory=list)
    saved_paths: set[Path] = field(default_factory=set)  # backups, and the log of overwritten values
    problems: list[Diagnostic] = field(default_factory=list)  # an error is a conflict, or a write that was not made


def describe_note(guid: str, text: TextSide, collection: CollectionSide) -> Subject:
    if text_note := text.notes.get(guid):
        return Subject(path=text_note.path, line=text_note.line, excerpt=format_field_excerpt(text_note.note.fields))
    path = text.removed_notes[guid].file.removeprefix(PACKAGE_PREFIX)
    return describe_anki_note(collection.notes[guid])._replace(path=path)


def describe_anki_note(note: CollectionNote) -> Subject:
    """The path is a search that finds `note` in Anki's browser."""
    return Subject(path=f"nid:{note.id}", line=0, excerpt=format_field_excerpt(list(note.fields.values())))


def describe_type(note_type: NoteType) -> Subject:
    return Subject(path=note_type.path, line=0, excerpt=f"the note type `{note_type.name}`")


def format_field_excerpt(fields: list[str]) -> str:
    return format_excerpt(get_visible_text(next(filter(None, fields), "")))


def add_writes(
    result: SyncResult, plan: SyncPlan, held_reasons: Mapping[str, str], text: TextSide, collection: CollectionSide
) -> None:
    """Add the writes of `plan` to `result`, and an error for each distinct value of `held_reasons`, which is by GUID."""
    for note_plan in plan.notes:
        if note_plan.has_writes and note_plan.guid not in held_reasons:
            result.changes += _iter_written_changes(note_plan, text, collection)
    for type_plan in plan.types:
        if type_plan.pushes:
            subject = describe_type(type_plan.note_type)._replace(path="")
            detail = ", ".join(type_plan.pushes)
            result.changes.append(Change(change_type=ChangeType.RESTYLED, subject=subject, detail=detail))
    guids_by_reason: dict[str, list[str]] = {}
    for guid, reason in held_reasons.items():
        guids_by_reason.setdefault(reason, []).append(guid)
    for reason, guids in guids_by_reason.items():
        result.problems.append(make_unsynced_error(describe_note(guids[0], text, collection), reason, len(guids)))


def add_undeletions(
    result: SyncResult, guids: Set[str], plan: SyncPlan, text: TextSide, collection: CollectionSide
) -> None:
    """Add to `result` those of `guids` that came back from a backup, unless `add_writes` lists them for `plan`."""
    for note_plan in plan.notes:
        if note_plan.guid in guids and note_plan.outcome is Outcome.MERGE:
            subject = describe_note(note_plan.guid, text, collection)
            result.changes.append(Change(change_type=ChangeType.RESTORED, subject=subject))


def add_withheld_deletions(result: SyncResult, plan: SyncPlan, text: TextSide, collection: CollectionSide) -> None:
    if guids := [note_plan.guid for note_plan in plan.notes if note_plan.is_deletion_withheld]:
        subject = describe_note(guids[0], text, collection)
        others = f" and {len(guids) - 1:,} more are" if len(guids) > 1 else " is"
        message = (
            f"{subject.excerpt}{others} not deleted: if a note that was deleted before is deleted again, "
            "Anki requires a full AnkiWeb sync"
        )
        result.problems.append(make_warning(subject.path, subject.line, "not-deleted", message))


def add_empty_card_notice(result: SyncResult, build: BuildPlan) -> None:
    """AnkiConnect cannot delete one card of a note."""
    has_updates = any(change.change_type is ChangeType.UPDATED for change in result.changes)
    if has_updates and (emptied := compare_records(build.previous_lock.notes, build.next_records).emptied):
        record, _ = emptied[0]
        message = "an edit left a card empty; remove it in Anki with Tools > Empty Cards"
        result.problems.append(make_notice(record.file, 0, "empty-card", message))


def _iter_written_changes(plan: NotePlan, text: TextSide, collection: CollectionSide) -> Iterator[Change]:
    subject = describe_note(plan.guid, text, collection)
    if plan.outcome is not Outcome.MERGE:
        change_types = {
            Outcome.ADD: ChangeType.ADDED,
            Outcome.UNDELETE: ChangeType.RESTORED,
            Outcome.SUSPEND: ChangeType.SUSPENDED,
            Outcome.RESTORE: ChangeType.RESTORED,
            Outcome.DELETE: ChangeType.DELETED,
        }
        yield Change(change_type=change_types[plan.outcome], subject=subject)
    has_tag_changes = plan.added_tags or (plan.removed_tags and plan.outcome is Outcome.MERGE)
    if names := [*plan.pushes, *(["tags"] if has_tag_changes else [])]:
        yield Change(change_type=ChangeType.UPDATED, subject=subject, detail=", ".join(names))
    if plan.moved_card_ids:
        yield Change(change_type=ChangeType.MOVED, subject=subject, detail=text.notes[plan.guid].note.deck)


def add_note_findings(result: SyncResult, plan: NotePlan, text: TextSide, collection: CollectionSide) -> None:
    """Add to `result` the differences that `plan` leaves between the two sides."""
    if plan.outcome in (Outcome.MERGE, Outcome.ADD) and not (plan.kept_names or plan.conflicts):
        return
    subject = describe_note(plan.guid, text, collection)
    result.problems += [_make_conflict_error(subject, conflict) for conflict in plan.conflicts]
    if plan.kept_names:
        detail = ", ".join(plan.kept_names)
        result.changes.append(Change(change_type=ChangeType.KEPT_EDIT, subject=subject, detail=detail))
    if plan.outcome is Outcome.DELETED_IN_ANKI:
        result.changes.append(Change(change_type=ChangeType.KEPT_DELETION, subject=subject))
    elif plan.outcome is Outcome.TYPE_CHANGED_IN_ANKI:
        type_name = text.notes[plan.guid].note.type.name
        message = f"{subject.excerpt} is not synced, since it has another note type in Anki; change it to `{type_name}`"
        has_edit = plan.base is not None and plan.base.fields != text.notes[plan.guid].get_fields()
        make_diagnostic = make_error if has_edit else make_warning
        result.problems.append(make_diagnostic(subject.path, subject.line, "anki-note-type", message))
    elif plan.outcome is Outcome.PULLED_NOTE_MISSING:
        message = (
            f"{subject.excerpt} was pulled from Anki, and this version of the text never had it; "
            "pass --prefer anki to keep studying it, or --prefer text to suspend it"
        )
        result.problems.append(make_error(subject.path, 0, "sync-conflict", message))


def add_type_findings(result: SyncResult, plan: TypePlan) -> None:
    subject = describe_type(plan.note_type)
    result.problems += [_make_conflict_error(subject, conflict) for conflict in plan.conflicts]
    if plan.incompatibility:
        message = (
            f"{subject.excerpt} {plan.incompatibility} in Anki, so its notes are not synced: changing that forces a "
            'full AnkiWeb sync. Undo the change, or import the package with "Merge note types" switched on'
        )
        result.problems.append(make_error(subject.path, 0, "anki-note-type", message))


def make_unsynced_error(subject: Subject, reason: str, note_count: int = 1) -> Diagnostic:
    others = f" and {note_count - 1:,} more were" if note_count > 1 else " was"
    return make_error(subject.path, subject.line, "not-synced", f"{subject.excerpt}{others} not synced: {reason}")


def _make_conflict_error(subject: Subject, conflict: Conflict) -> Diagnostic:
    """Show both values from shortly before their first difference."""
    common_length = len(os.path.commonprefix([conflict.text_value, conflict.anki_value]))  # noqa: RUF071
    start = max(common_length - _CONFLICT_CONTEXT, 0)
    text_excerpt, anki_excerpt = (
        format_excerpt(("…" if start else "") + value[start:], _CONFLICT_WIDTH)
        for value in (conflict.text_value, conflict.anki_value)
    )
    message = (
        f"{conflict.name} of {subject.excerpt} {conflict.cause}: the text has {text_excerpt}, "
        f"Anki has {anki_excerpt}; {_PREFER_ADVICE}"
    )
    return make_error(subject.path, subject.line, "sync-conflict", message)
