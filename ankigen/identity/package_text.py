"""Describes notes by their visible text, since a package holds no source text for the matcher to compare."""

from collections.abc import Sequence
from contextlib import suppress

from ankigen.diagnostics import RenderError
from ankigen.model import ANSWER_SEPARATOR, EXTRA_FIELD, FLAG_FIELDS, NoteType
from ankigen.record import Record
from ankigen.syntax.cloze import parse_cloze
from ankigen.syntax.html import get_visible_text


class VisibleText(Record, frozen=True):
    question: str  # with `CLOZE_START` and `CLOZE_END` around deletions
    answer: str
    cloze_numbers: list[int]  # of each deletion, in order of opening


def extract_visible_text(fields: Sequence[str], field_names: Sequence[str], note_type: NoteType) -> VisibleText:
    """Return the visible question and answer of `fields`, which is HTML as Anki stores it.

    `note_type` determines which of `field_names` hold deletions.
    """
    questions: list[str] = []
    answers: list[str] = []
    cloze_numbers: list[int] = []
    for name, html in zip(field_names, fields, strict=False):
        if name in note_type.cloze_fields:
            with suppress(RenderError):
                cloze_text = parse_cloze(html, "html")
                html = cloze_text.text
                cloze_numbers += [deletion.number for deletion in cloze_text.deletions]
            questions.append(get_visible_text(html))
        elif html and name not in (*FLAG_FIELDS, EXTRA_FIELD):
            if note_type.cloze_fields or questions:
                answers.append(get_visible_text(html))
            else:
                questions.append(get_visible_text(html))
    return VisibleText(question=" ".join(questions), answer=ANSWER_SEPARATOR.join(answers), cloze_numbers=cloze_numbers)
