"""The state of the deck after one reload."""

from collections.abc import Mapping, Sequence
from html import unescape
from types import MappingProxyType

from ankigen.diagnostics import Diagnostic, has_errors
from ankigen.model import AnkiNote, MediaFile, RenderedNote
from ankigen.pipeline import BuildPlan
from ankigen.preview.edits import Edit, describe_edit, find_edited_index
from ankigen.project.discovery import Project
from ankigen.record import Record
from ankigen.syntax.html import strip_tags
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START


class NoteRow(Record, frozen=True):
    """A note in the page's list, sent as a JSON array. It has no line number, so that an edit changes one row."""

    guid: str
    deck: str
    tags: tuple[str, ...]
    card_numbers: list[int]
    question: str
    answer: str


class Snapshot(Record, frozen=True):
    """What the preview displays. `rendered_notes`, `anki_notes` and `rows` are parallel sequences."""

    project: Project
    root_deck: str = ""
    rendered_notes: Sequence[RenderedNote] = ()
    anki_notes: Sequence[AnkiNote] = ()
    rows: Sequence[NoteRow] = ()
    media: Mapping[str, MediaFile] = MappingProxyType({})
    diagnostics: Sequence[Diagnostic] = ()
    is_valid: bool = False  # the notes come from sources without errors
    is_stale: bool = False  # a later reload failed, so the notes are out of date
    revision: int = 0  # the number of times that the notes were replaced
    last_edit: Edit | None = None
    previous_rendered_notes: Sequence[RenderedNote] = ()

    def apply_failure(self, diagnostics: Sequence[Diagnostic]) -> "Snapshot":
        """Return a snapshot with the same notes and the `diagnostics` of a failed reload."""
        return self._replace(diagnostics=diagnostics, is_stale=bool(self.anki_notes))

    def apply_plan(self, plan: BuildPlan, diagnostics: Sequence[Diagnostic]) -> "Snapshot":
        """Return a snapshot of `plan`. If `diagnostics` has errors and the current notes are valid, they are kept."""
        is_valid = not has_errors(diagnostics)
        if self.is_valid and not is_valid:
            return self.apply_failure(diagnostics)
        return Snapshot(
            project=plan.loaded_project.project,
            root_deck=plan.loaded_project.root_deck,
            rendered_notes=plan.rendered_notes,
            anki_notes=plan.anki_notes,
            rows=list(map(_create_row, plan.rendered_notes, plan.anki_notes)),
            media=plan.media,
            diagnostics=diagnostics,
            is_valid=is_valid,
            revision=self.revision + 1,
            last_edit=self._detect_edit(plan) or self.last_edit,
            previous_rendered_notes=self.rendered_notes,
        )

    def _detect_edit(self, plan: BuildPlan) -> Edit | None:
        if not self.anki_notes:
            return None
        index = find_edited_index(plan.rendered_notes, self.rendered_notes, self.previous_rendered_notes)
        if index is None:
            return None
        serial = self.last_edit.serial + 1 if self.last_edit else 1
        return describe_edit(plan.anki_notes, self.anki_notes, index, serial)


def _create_row(rendered_note: RenderedNote, anki_note: AnkiNote) -> NoteRow:
    question = rendered_note.question.replace(CLOZE_START, "[").replace(CLOZE_END, "]")
    answer = f"{rendered_note.answer} {rendered_note.extra}"
    may_have_markup = "<" in question or "&" in question or "<" in answer or "&" in answer
    if may_have_markup and any(field.markup == "html" for field in rendered_note.note.fields.values()):
        question = unescape(strip_tags(question))
        answer = unescape(strip_tags(answer))
    return NoteRow(
        guid=anki_note.guid,
        deck=anki_note.deck,
        tags=anki_note.tags,
        card_numbers=anki_note.card_numbers,
        question=question,
        answer=answer,
    )
