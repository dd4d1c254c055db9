"""The doubts of a lock: new notes that may be edits of removed ones. A doubt stays until the author resolves it."""

from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.lockfile import Doubt, NoteRecord, list_doubts
from ankigen.model import Note
from ankigen.syntax.placeholders import strip_cloze_markers


def format_resolve_command(src: str | None, deck: str | None) -> str:
    """Return the `ankigen resolve` command line for the notes of a build with these arguments, without a decision."""
    import shlex

    return shlex.join(["ankigen", "resolve", *([src] if src else []), *(["--deck", deck] if deck else [])])


def make_doubt_warning(note: Note, doubt: Doubt, command: str) -> Diagnostic:
    """`command` is the result of `format_resolve_command`."""
    old_question = format_excerpt(strip_cloze_markers(doubt.old_record.question))
    guid = doubt.new_record.guid
    message = (
        f"this is a new note, but it may be an edit of {old_question}; run `{command} --same {guid}` "
        f"to keep that note's reviews, or `{command} --new {guid}`"
    )
    return make_warning(note.path, note.line, "doubtful-match", message)


def prune_doubts(records: list[NoteRecord]) -> list[NoteRecord]:
    """Return `records` without the doubts that need no decision: the old note returned, or the new one was removed.

    A removed note keeps its doubt while a current note may be an edit of it, since `--same` would restore both.
    """
    doubting_records = {record.guid: record for record in records if record.doubt}
    if not doubting_records:
        return records
    removed_guids = {record.guid for record in records if record.removed}
    open_guids = set()
    stack = [doubt.new_record for doubt in list_doubts(records)]
    while stack:
        record = stack.pop()
        if record.doubt in removed_guids and record.guid not in open_guids:
            open_guids.add(record.guid)
            if record.doubt in doubting_records:
                stack.append(doubting_records[record.doubt])
    return [
        record._replace(doubt="") if record.doubt and record.guid not in open_guids else record for record in records
    ]


def remove_superseded_records(records: Sequence[NoteRecord]) -> Sequence[NoteRecord]:
    """Mark as removed each doubtful note whose text the old note now has.

    That is the result of merging a lock in which `--same` was decided with one that still has the doubt.
    """
    doubted_guids = {record.doubt for record in records if record.doubt}
    if not doubted_guids:
        return records
    questions = {
        record.guid: record.question for record in records if record.guid in doubted_guids and not record.removed
    }
    return [
        record._replace(removed=True) if questions.get(record.doubt) == record.question else record
        for record in records
    ]
