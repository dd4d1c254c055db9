"""Describes Anki notes and note types as lock records, so that a package can be compared like a lock."""

from collections.abc import Mapping

from ankigen.identity.package_text import extract_visible_text
from ankigen.lockfile import NoteRecord, NoteTypeRecord
from ankigen.model import ANSWER_SEPARATOR, EXTRA_FIELD, AnkiNote, Field, Note, NoteType, get_flag_fields
from ankigen.project.record_annotations import list_part_names
from ankigen.release_notes.quoting import mark_html_media
from ankigen.render.note import compute_content_hash
from ankigen.syntax.html import get_visible_text


def make_note_record(note: AnkiNote) -> NoteRecord:
    """Return a record that has the visible text of `note` in place of source text, and no file."""
    texts = {
        name: _extract_text(html, name, note.type) for name, html in zip(note.type.fields, note.fields, strict=False)
    }
    flag_names = get_flag_fields(note.type.key)
    fields = {name: Field(text=text, line=0) for name, text in texts.items() if text and name not in flag_names}
    part_names = list_part_names(Note(type=note.type.key, fields=fields, path="", line=0), note.type)
    question_names = [name for name in fields if name in note.type.cloze_fields] or part_names[:1]
    return NoteRecord(
        guid=note.guid,
        note_id=note.id,
        note_type_id=note.type.id,
        modified_time=note.modified_time,
        content_hash=compute_content_hash(note.fields, note.tags),
        type_key=note.type.key,
        file="",
        deck=note.deck,
        question=" ".join(texts[name] for name in question_names),
        answer=ANSWER_SEPARATOR.join(texts[name] for name in dict.fromkeys(part_names[1:])),
        extra="" if EXTRA_FIELD in question_names else texts.get(EXTRA_FIELD, ""),
        tags=list(note.tags),
        card_numbers=sorted(note.card_numbers),
        field_names=part_names,
    )


def _extract_text(html: str, field_name: str, note_type: NoteType) -> str:
    """Return the visible text of a field, with markers for its deletions and media files."""
    html = mark_html_media(html)
    if field_name in note_type.cloze_fields:
        return extract_visible_text([html], [field_name], note_type).question
    return get_visible_text(html)


def make_type_records(note_types: Mapping[int, NoteType]) -> dict[int, NoteTypeRecord]:
    return {note_type_id: _make_type_record(note_type) for note_type_id, note_type in note_types.items()}


def _make_type_record(note_type: NoteType) -> NoteTypeRecord:
    template_texts = [text for card in note_type.cards for text in (card.name, card.front, card.back)]
    return NoteTypeRecord(
        note_type_id=note_type.id,
        type_key=note_type.key,
        name=note_type.name,
        modified_time=note_type.modified_time,
        content_hash=compute_content_hash([note_type.css, *template_texts], ()),
        field_names=list(note_type.fields),
        card_names=[card.name for card in note_type.cards],
        revision=note_type.revision,
    )
