"""Adds labels to the fields of a note, and escapes the lines that the `qa` reader would take for structure."""

from collections.abc import Mapping

from ankigen.conversion.context import SHORT_LABEL_TYPE_KEYS, DocumentContext
from ankigen.model import NoteType
from ankigen.patterns import define_pattern
from ankigen.syntax.lines import classify_lines
from ankigen.system.files import normalize_text

_SHORT_LABELS = ("q", "a", "c")
_QUESTION_ANSWER_FIELDS = (["front", "back"], ["question", "answer"])
_ESCAPED_COLONS = {":": "\\:", "：": "&#xff1a;"}
_COLON = define_pattern("[:：]")
_UNESCAPED_COMMENT_START = define_pattern(r"(?<!\\)<!--")


def format_note_fields(field_texts: Mapping[str, str], note_type: NoteType, context: DocumentContext) -> str:
    """Return the labelled lines of a note. `field_texts` has the Markdown of each field, by name."""
    short_labels = _select_short_labels(field_texts, note_type, context)
    labelled_fields = []
    for name, text in field_texts.items():
        # An empty field is omitted, unless the first label of the next note could be taken for it.
        is_ambiguous = not short_labels and name.casefold() in context.start_labels
        if text or name == note_type.fields[0] or is_ambiguous:
            labelled_fields.append(format_labelled_field(short_labels.get(name, name), text, context.field_labels))
    return "\n".join(labelled_fields)


def _select_short_labels(
    field_texts: Mapping[str, str], note_type: NoteType, context: DocumentContext
) -> dict[str, str]:
    """Return `Q`, `A` or `C` by field name, unless another field's label would then start a new note."""
    short_labels = _get_short_labels(note_type)
    if "a" in context.start_labels:  # another type's first field is named `A`, so that label starts a note
        short_labels = {name: label for name, label in short_labels.items() if label != "A"}
    if note_type.key in SHORT_LABEL_TYPE_KEYS:
        return short_labels
    other_names = field_texts.keys() - {note_type.fields[0], *short_labels}
    if any(name.casefold() in context.start_labels for name in other_names):
        return {}
    return short_labels


def _get_short_labels(note_type: NoteType) -> dict[str, str]:
    folded_names = [name.casefold() for name in note_type.fields]
    if any(name in _SHORT_LABELS for name in folded_names):
        return {}
    if note_type.cloze_fields == note_type.fields[:1]:
        return {note_type.fields[0]: "C"}
    if not note_type.cloze_fields and folded_names[:2] in _QUESTION_ANSWER_FIELDS:
        return {note_type.fields[0]: "Q", note_type.fields[1]: "A"}
    return {}


def format_labelled_field(label: str, text: str, field_labels: tuple[str, ...]) -> str:
    """Return `label` and `text`, escaped so that no line is read as a label, heading, rule or comment."""
    text = normalize_text(text)
    starts_below_label = text.startswith("\n")
    labelled_text = f"{label}:{text}" if starts_below_label or not text else f"{label}: {text}"
    lines = labelled_text.split("\n")
    if len(lines) > 1 or "<!--" in text:
        for classified_line in classify_lines(labelled_text, field_labels):
            index = classified_line.number - 1
            line_type = classified_line.line_type
            is_first_content_line = starts_below_label and index == 1
            if line_type == "label" and index > 0:
                lines[index] = _COLON.sub(lambda colon: _ESCAPED_COLONS[colon[0]], lines[index], count=1)
            elif line_type == "rule" or (line_type == "heading" and not is_first_content_line):
                lines[index] = f" {lines[index]}"
            elif line_type in ("comment", "unclosed"):
                lines[index] = _UNESCAPED_COMMENT_START.sub(r"\\<!--", lines[index])
    return "\n".join(line.rstrip(" \t") for line in lines)
