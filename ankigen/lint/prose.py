"""Checks the prose of notes: the text outside code, math and markup."""

import re
from collections.abc import Iterable, Iterator

from ankigen.config.note_types import NoteTypeRegistry
from ankigen.diagnostics import Diagnostic, RenderError, format_excerpt, make_warning
from ankigen.lint.brackets import find_unbalanced_bracket
from ankigen.model import Field, Note
from ankigen.patterns import define_pattern
from ankigen.render.comments import strip_field_comments
from ankigen.syntax.cloze import parse_cloze
from ankigen.syntax.comments import CODE_ELEMENT_TAG
from ankigen.syntax.placeholders import CLOZE_MARKER, CLOZE_START, strip_cloze_markers
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import scan_spans

_ANY_BRACKET = define_pattern(r"[][(){}（）［］｛｝]")
# Replaces a span. A space or a list label would exempt a bracket beside it.
_OMITTED_SPAN = "…w…"
_CHARACTERS_BEFORE = 24  # of the bracket, in a message
_CHARACTERS_AFTER = 60


def check_brackets(notes: Iterable[Note], note_types: NoteTypeRegistry) -> Iterator[Diagnostic]:
    """Yield a warning for each field whose prose has an unpaired bracket."""
    for note in notes:
        for name, field in note.fields.items():
            if field.markup == "html" or not _ANY_BRACKET.search(field.text):
                continue
            try:
                text = _extract_prose(field, is_cloze_field=name in note_types[note.type].cloze_fields)
            except RenderError:
                continue  # rendering reports it
            if result := find_unbalanced_bracket(text):
                offset, message = result
                excerpt = format_excerpt(_get_context(text, offset).replace(_OMITTED_SPAN, "…"))
                line = field.line + text.count("\n", 0, offset)
                yield make_warning(note.path, line, "unbalanced-bracket", f"in {excerpt}, {message}")


def _extract_prose(field: Field, is_cloze_field: bool) -> str:
    """Return the prose of `field`. Line breaks are kept, so that line numbers stay valid."""
    text = strip_field_comments(field.text)
    if is_cloze_field:
        text = _strip_cloze_syntax(field._replace(text=text))
    return strip_cloze_markers(replace_ranges(text, _iter_omissions(text, is_plain=field.markup == "plain")))


def _iter_omissions(text: str, is_plain: bool) -> Iterator[Replacement]:
    code_start = None  # the offset after an open <code> tag or the like
    for span in scan_spans(text, is_plain):
        if span.span_type == "url":
            continue  # a bracket at the end of a URL may belong to the sentence
        if code_start is not None:
            yield code_start, span.start, "\n" * text.count("\n", code_start, span.start)
            code_start = span.end
        yield span.start, span.end, _OMITTED_SPAN + "\n" * text.count("\n", span.start, span.end)
        if tag := CODE_ELEMENT_TAG.match(text, span.start):
            code_start = None if tag["slash"] else span.end


def _strip_cloze_syntax(field: Field) -> str:
    """Return the text of `field` with cloze markers for its deletions, and only the line breaks of their hints."""
    cloze_text = parse_cloze(field.text, field.markup)
    deletions = iter(cloze_text.deletions)
    stack = []

    def append_hint_lines(marker: re.Match[str]) -> str:
        if marker[0] == CLOZE_START:
            stack.append(next(deletions))
            return marker[0]
        return marker[0] + "\n" * stack.pop().hint.count("\n")

    return CLOZE_MARKER.sub(append_hint_lines, cloze_text.text)


def _get_context(text: str, offset: int) -> str:
    """Return the part of the line around `offset`, starting at a word boundary."""
    start = max(offset - _CHARACTERS_BEFORE, 0)
    preceding_text = text[start:offset]
    if "\n" in preceding_text:
        preceding_text = preceding_text.rpartition("\n")[2]
    elif start:
        preceding_text = "…" + preceding_text.split(" ", 1)[-1]
    return preceding_text + text[offset : offset + _CHARACTERS_AFTER].partition("\n")[0]
