"""Renders one note as Anki fields. The result depends only on the note, its type and the options, so it is cached."""

import hashlib
from collections.abc import Mapping, Sequence

from ankigen import limits
from ankigen.anki.card_template import compute_card_numbers, is_field_empty
from ankigen.anki.escapes import escape_anki_syntax, resolve_separators
from ankigen.diagnostics import RenderError, Severity
from ankigen.model import ANSWER_SEPARATOR, EXTRA_FIELD, FLAG_FIELDS, Field, Note, NoteType
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.render.comments import strip_field_comments
from ankigen.render.context import RenderContext, RenderOptions, RenderWarning
from ankigen.render.field import get_type_in_answer, render_cloze_text, render_field
from ankigen.render.highlight import strip_highlighting
from ankigen.render.language import render_speech, wrap_in_language
from ankigen.render.source_lines import find_line_offset, find_media_line_offsets
from ankigen.render.tex_validation import find_unclosed_math, validate_cloze_cards, validate_formulas
from ankigen.render.variables import find_variables, has_lone_letter, typeset_variables
from ankigen.syntax.cloze import CLOZE_OPENER, Deletion, number_deletions, parse_cloze, select_cloze_fields
from ankigen.syntax.cloze.field_syntax import check_deletions_are_closed
from ankigen.syntax.html import escape_html
from ankigen.syntax.spans import COMMENT_START, strip_code_spans

_MAX_WARNINGS_PER_FIELD = 50
_FLAG_VALUE = "y"  # a conditional section of a card template tests only whether its field is empty
_UNESCAPED_OPENER = define_pattern(rf"(?<!\\){CLOZE_OPENER.pattern}")


class MediaReference(Record, frozen=True):
    field_name: str
    line_offset: int  # from the first line of the field, so that it stays valid when the note moves
    target: str  # the file, as written in the source


class FieldDiagnostic(Record, frozen=True):
    field_name: str  # "" for the whole note
    line_offset: int  # as in `MediaReference`
    severity: Severity
    code: str
    message: str


class RenderedFields(Record, frozen=True):
    fields: list[str]  # HTML, with placeholders for media names and `CLOZE_START` for each cloze opener
    cloze_numbers: list[int]
    template_numbers: list[int]  # of the card templates whose front is not empty
    content_hash: str
    question: str  # this, `answer` and `extra` are source text on one line, with cloze markers
    answer: str
    extra: str
    media: list[MediaReference]
    diagnostics: list[FieldDiagnostic]


class SourceSummary(Record, frozen=True):
    """The source text of a note as the lock stores it: each part on one line, with cloze markers."""

    question: str
    answer: str
    extra: str
    has_other_fields: bool  # than those of `question`


def summarize_source(texts: Mapping[str, str], cloze_field_names: Sequence[str] = ()) -> SourceSummary:
    """Return the summary of `texts`, which has the text of each field by name, in order and without flag fields."""
    other_texts = dict(texts)
    question_texts = [other_texts.pop(name) for name in cloze_field_names or list(texts)[:1] if name in texts]
    has_other_fields = bool(other_texts)
    extra_text = other_texts.pop(EXTRA_FIELD, "")
    return SourceSummary(
        question=_collapse_whitespace(" ".join(question_texts)),
        answer=_collapse_whitespace(ANSWER_SEPARATOR.join(other_texts.values())),
        extra=_collapse_whitespace(extra_text),
        has_other_fields=has_other_fields,
    )


def compute_content_hash(fields: Sequence[str], tags: Sequence[str]) -> str:
    """Return the hash of the rendered `fields` and the `tags`, which changes whenever the learner's note must."""
    content = strip_highlighting(resolve_separators("\x1f".join([*fields, *sorted(tags)])))
    return hashlib.blake2b(content.encode(), digest_size=8).hexdigest()


def render_note(note: Note, note_type: NoteType, options: RenderOptions) -> RenderedFields:
    """Return the fields of `note`. An error in a field becomes a diagnostic of the result."""
    return _NoteRenderer(note, note_type, options).render_fields()


class _NoteRenderer:
    def __init__(self, note: Note, note_type: NoteType, options: RenderOptions) -> None:
        self._note = note
        self._note_type = note_type
        self._options = options
        self._cloze_field_names = select_cloze_fields(note, note_type)
        self._context = RenderContext()
        self._source_texts: dict[str, str] = {}  # by field name
        self._deletions: list[Deletion] = []
        self._tex_formulas: list[str] = []
        self._media: list[MediaReference] = []
        self._diagnostics: list[FieldDiagnostic] = []

    def render_fields(self) -> RenderedFields:
        fields = [
            self._render_named_field(name) if name in self._note.fields else "" for name in self._note_type.fields
        ]
        if self._tex_formulas and self._options.formulas:
            self._typeset_variables(fields)
        cloze_numbers = self._assign_cloze_numbers()
        if self._note_type.speech and self._options.lang:
            speech_index, spoken_index = map(self._note_type.fields.index, self._note_type.speech)
            fields[speech_index] = fields[speech_index] or render_speech(fields[spoken_index], self._options.lang)

        summary = summarize_source(self._source_texts, self._cloze_field_names)
        if not summary.has_other_fields:
            self._report_missing_answer()
        empty_flags = tuple(map(is_field_empty, fields))
        return RenderedFields(
            fields=fields,
            cloze_numbers=cloze_numbers,
            template_numbers=compute_card_numbers(self._note_type, empty_flags, bool(self._note.tags)),
            content_hash=compute_content_hash(fields, self._note.tags),
            question=summary.question,
            answer=summary.answer,
            extra=summary.extra,
            media=self._media,
            diagnostics=self._diagnostics,
        )

    def _render_named_field(self, name: str) -> str:
        field = self._note.fields[name]
        is_html = field.markup == "html"
        if name in FLAG_FIELDS and self._note_type.key == "basic" and not is_html:
            return self._render_type_in_answer() if name == "Typed" else _FLAG_VALUE
        if not is_html and COMMENT_START in field.text:  # neither the cloze parser nor the lock may see a comment
            field = field._replace(text=strip_field_comments(field.text))
        try:
            html = self._render_content(name, field)
        except RenderError as error:
            html = ""
            self._add_diagnostic("error", error.code, str(error), name, field.text.count("\n", 0, error.offset))
        if not is_html and (field.text.count("$") % 2 or "\\(" in field.text):
            self._context.warnings += find_unclosed_math(field)
        if self._context.formulas or self._context.warnings or self._context.media:
            self._flush_context(name, field)
        return wrap_in_language(html, self._options.lang) if self._options.lang and not is_html else html

    def _render_content(self, name: str, field: Field) -> str:
        if name in self._cloze_field_names:
            cloze_text = parse_cloze(field.text, field.markup)
            self._source_texts[name] = cloze_text.text
            # A note that Anki already has keeps an unclosed deletion beside the closed ones.
            if field.markup == "html" and not (self._note.origin and cloze_text.deletions):
                check_deletions_are_closed(field.text)
            html = render_cloze_text(cloze_text, field.markup, self._options, self._context)
            if self._context.formulas:
                self._context.warnings += validate_cloze_cards(
                    html, number_deletions(cloze_text.deletions), self._context
                )
            self._deletions += cloze_text.deletions
            return html
        self._source_texts[name] = field.text
        html = render_field(field.text, field.markup, self._options, self._context)
        if "{{" in field.text and field.markup != "html" and name != EXTRA_FIELD:
            self._report_stray_deletion(field.text)
        return html

    def _render_type_in_answer(self) -> str:
        answer_field = self._note.fields.get("Back")
        try:
            text = get_type_in_answer(answer_field, self._options) if answer_field else ""
        except RenderError:
            return ""  # the field `Back` reports the error
        if not text:
            self._add_diagnostic("error", "no-answer", "a typed card needs an answer with text to type", "Back")
        return escape_anki_syntax(escape_html(text))

    def _assign_cloze_numbers(self) -> list[int]:
        if not self._deletions:
            if self._note_type.cloze_fields and not self._diagnostics:
                message = (
                    "this cloze card hides nothing; mark the text to hide, like {{c1::this}}, "
                    "or write `C\\:` if it is text"
                )
                self._add_diagnostic("error", "no-deletion", message)
            return []
        numbers = number_deletions(self._deletions)
        if max(numbers) > limits.CLOZE_NUMBER:
            message = f"this note has {max(numbers)} deletions, over the limit of {limits.CLOZE_NUMBER}; split it"
            self._add_diagnostic("error", "limit", message)
        return numbers

    def _report_missing_answer(self) -> None:
        answer_field_names = self._note_type.fields[1:]
        if answer_field_names and not (self._deletions or self._diagnostics or self._note.origin):
            message = f"this note has no answer; fill in one of {', '.join(answer_field_names)}"
            self._add_diagnostic("warning", "no-answer", message)

    def _report_stray_deletion(self, text: str) -> None:
        """Warn of a cloze opener outside code in `text`, which is not a cloze field."""
        if opener := _UNESCAPED_OPENER.search(strip_code_spans(text)):
            message = f"{opener[0]} hides nothing here and is displayed as text; start a cloze card with `C:`"
            self._context.warnings.append(RenderWarning(source_text=opener[0], code="stray-deletion", message=message))

    def _flush_context(self, name: str, field: Field) -> None:
        """Assign the warnings and media references that rendering `field` added to the context to their lines."""
        if self._context.formulas:
            self._context.warnings += validate_formulas(self._context)
            self._tex_formulas += [formula.tex for formula in self._context.formulas]
        for warning in self._context.warnings[:_MAX_WARNINGS_PER_FIELD]:
            line_offset = find_line_offset(field.text, warning.source_text)
            self._add_diagnostic("warning", warning.code, warning.message, name, line_offset)
        # The context keeps its media, since a placeholder holds an index among all media of the note.
        if targets := self._context.media[len(self._media) :]:
            for target, line_offset in zip(targets, find_media_line_offsets(field.text, targets), strict=True):
                self._media.append(MediaReference(field_name=name, line_offset=line_offset, target=target))
        self._context.formulas.clear()
        self._context.warnings.clear()

    def _typeset_variables(self, fields: list[str]) -> None:
        variables = None
        for index, name in enumerate(self._note_type.fields):
            field = self._note.fields[name] if name in self._source_texts else None
            if field and field.markup != "html" and "{=html}" not in field.text and has_lone_letter(fields[index]):
                variables = find_variables(self._tex_formulas) if variables is None else variables
                fields[index] = typeset_variables(fields[index], variables)

    def _add_diagnostic(
        self, severity: Severity, code: str, message: str, field_name: str = "", line_offset: int = 0
    ) -> None:
        self._diagnostics.append(
            FieldDiagnostic(
                field_name=field_name, line_offset=line_offset, severity=severity, code=code, message=message
            )
        )


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())
