"""Reads multiple choice: a task list in a question that has no `A:`."""

from textwrap import dedent

from ankigen.diagnostics import Diagnostic, format_excerpt, make_error
from ankigen.model import Field, SourceRange
from ankigen.patterns import define_pattern
from ankigen.readers.records.choice_records import MIN_CHOICE_COUNT, strip_choice_letters
from ankigen.readers.records.choices import build_choice_fields
from ankigen.readers.records.model import Choice
from ankigen.syntax.spans import mask_code_spans

_TASK_MARKER = define_pattern(r"(?m)^ {0,3}(?:[-*+]|\d{1,3}[.)]) +\[(?P<state>[ xX])\](?: +|$)")


def build_task_list_fields(field: Field, path: str) -> dict[str, Field] | Diagnostic | None:
    """Return `Front` and `Back` for the question `field`, or None if it has no task list below its text."""
    markers = list(_TASK_MARKER.finditer(mask_code_spans(field.text)))
    if len(markers) < MIN_CHOICE_COUNT:
        return None
    end_line = field.source_range.end_line
    question = field._replace(text=field.text[: markers[0].start()].rstrip())
    if not question.text:
        message = "these choices have no question; write it after `Q:`"
        return make_error(path, field.line, "no-question", message, end_line=end_line)

    choices = []
    line = field.line + field.text.count("\n", 0, markers[0].start())
    ends = [*(marker.start() for marker in markers[1:]), len(field.text)]
    for marker, end in zip(markers, ends, strict=True):
        first_line, _, continuation = field.text[marker.end() : end].rstrip().partition("\n")
        if stray_line := next((text for text in continuation.split("\n") if text[:1].strip()), ""):
            message = f"{format_excerpt(stray_line)} follows a choice; indent it, or start an explanation with `Extra:`"
            return make_error(path, line, "multiple-choice", message, end_line=end_line)
        text = f"{first_line}\n{dedent(continuation)}".strip()
        if not text:
            return make_error(path, line, "multiple-choice", "this choice is empty; write it after `]`", end_line)
        choices.append(Choice(field=Field(text=text, line=line), is_correct=marker["state"] != " "))
        line += field.text.count("\n", marker.start(), end)
    if not any(choice.is_correct for choice in choices):
        message = f"the question {format_excerpt(question.text)} has no answer; mark the correct choice with `[x]`"
        return make_error(path, field.line, "no-answer", message, end_line=end_line)

    # Both fields are generated. Without a source range, no text is written back in place of them.
    fields = build_choice_fields(question, strip_choice_letters(choices))
    return {name: value._replace(source_range=SourceRange()) for name, value in fields.items()}
