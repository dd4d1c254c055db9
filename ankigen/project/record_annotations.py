"""Fills the optional keys of note records that do not affect identity: those for media names and release notes."""

from collections.abc import Iterable, Mapping, Sequence, Set

from ankigen.identity.assign import Assignment
from ankigen.lockfile import Lock, NoteRecord
from ankigen.model import ANSWER_SEPARATOR, BUILT_IN_TYPE_KEYS, EXTRA_FIELD, AnkiNote, Note, NoteType, RenderedNote
from ankigen.render.context import RenderContext
from ankigen.render.html_sanitizer import replace_media_with_placeholders


def annotate_records(
    assignment: Assignment,
    notes: Sequence[RenderedNote],
    lock: Lock,
    adopted_guids: Set[str],
    kept_media_hashes: Mapping[str, str],
) -> Assignment:
    """Return `assignment` with annotated records. `kept_media_hashes` has the hash of each file that keeps its name."""
    has_custom_type = any(record.type_key not in BUILT_IN_TYPE_KEYS for record in assignment.type_records.values())
    if not (has_custom_type or adopted_guids or kept_media_hashes or any(record.adopted for record in lock.notes)):
        return assignment
    previous_records = {record.guid: record for record in lock.notes}
    annotations = {}
    for record, rendered, anki_note in zip(assignment.built_records, notes, assignment.anki_notes, strict=True):
        previous = previous_records.get(record.guid)
        is_adopted = record.guid in adopted_guids or bool(previous and previous.adopted)
        annotated = annotate_record(record._replace(adopted=is_adopted), rendered.note, anki_note, kept_media_hashes)
        if previous and previous.content_hash == record.content_hash and previous.answer == record.answer:
            annotated = annotated._replace(field_names=previous.field_names)  # a lock without the key stays current
        annotations[record.guid] = annotated

    def apply_annotation(record: NoteRecord) -> NoteRecord:
        if record.guid not in annotations:
            return record
        annotated = annotations[record.guid]._replace(doubt=record.doubt)
        # An unchanged record is skipped by object identity.
        return previous_records[record.guid] if annotated == previous_records.get(record.guid) else annotated

    return assignment._replace(
        built_records=list(map(apply_annotation, assignment.built_records)),
        next_records=list(map(apply_annotation, assignment.next_records)),
    )


def annotate_record(
    record: NoteRecord, note: Note, anki_note: AnkiNote, kept_media_hashes: Mapping[str, str]
) -> NoteRecord:
    """Return `record`, which was built from `note` as `anki_note`, with the keys that it needs."""
    field_names = []
    if note.type not in BUILT_IN_TYPE_KEYS:
        field_names = list_part_names(note, anki_note.type)
        is_implied = field_names == [name for name in anki_note.type.fields if name != EXTRA_FIELD]
        field_names = [] if is_implied or not record.answer else field_names
    first_field = anki_note.fields[0]
    media_names = list_field_media(anki_note.fields) if kept_media_hashes else ()
    return record._replace(
        field_names=field_names,
        media_hashes={name: kept_media_hashes[name] for name in media_names if name in kept_media_hashes},
        first_field=(first_field or " ") if record.adopted and first_field != record.question else "",
    )


def list_part_names(note: Note, note_type: NoteType) -> list[str]:
    """Return the field of the record's `question`, then that of each part of its `answer`, split at the separator."""
    filled_names = [name for name in note_type.fields if name in note.fields]
    cloze_names = [name for name in filled_names if name in note_type.cloze_fields]
    question_names = cloze_names or filled_names[:1]
    part_names = question_names[:1]
    for name in filled_names:
        if name not in question_names and name != EXTRA_FIELD:
            text = " ".join(note.fields[name].text.split())
            part_names += [name] * (text.count(ANSWER_SEPARATOR) + 1)
    return part_names


def list_media_names(html: str) -> list[str]:
    """Return the names of the media files that the Anki field `html` refers to."""
    if "<" not in html and "[" not in html:
        return []
    render_context = RenderContext()
    replace_media_with_placeholders(html, render_context)
    return render_context.media


def list_field_media(fields: Iterable[str]) -> list[str]:
    return [name for html in fields for name in list_media_names(html)]
