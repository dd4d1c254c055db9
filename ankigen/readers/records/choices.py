"""Builds the fields of a multiple-choice note."""

from collections.abc import Sequence
from string import ascii_uppercase

from ankigen.model import Field, Markup
from ankigen.readers.records.cells import convert_field_markup, select_common_markup
from ankigen.readers.records.model import Choice
from ankigen.readers.records.rows import join_source_ranges


def list_choice_letters(choices: Sequence[Choice]) -> list[str]:
    """Return the letter of each choice. Typed letters stay, since a choice or an explanation may refer to them."""
    labels = [choice.label.upper() for choice in choices]
    if all(map(str.isalpha, labels)) and len(set(labels)) == len(labels):
        return labels
    if len(choices) <= len(ascii_uppercase):
        return list(ascii_uppercase[: len(choices)])
    return [f"({number})" for number in range(1, len(choices) + 1)]


def build_choice_fields(question: Field, choices: Sequence[Choice]) -> dict[str, Field]:
    """Return `Front` and `Back` of a basic note. At least one of `choices` must be correct."""
    markup = select_common_markup([question, *(choice.field for choice in choices)])
    lines = [
        _format_choice(letter, choice, markup)
        for letter, choice in zip(list_choice_letters(choices), choices, strict=True)
    ]
    correct_lines = [line for line, choice in zip(lines, choices, strict=True) if choice.is_correct]
    correct_fields = [choice.field for choice in choices if choice.is_correct]
    line_break = "<br>" if markup == "html" else "\n"
    has_blocks = markup != "html" and any("\n" in line for line in lines)
    separator = line_break * 2 if has_blocks else line_break
    front = Field(
        text=convert_field_markup(question, markup) + line_break * 2 + separator.join(lines),
        line=question.line,
        markup=markup,
        source_range=join_source_ranges(question.source_range, choices[-1].field.source_range),
    )
    # The answer has no range: its text is derived, so it cannot be replaced in the source.
    back = Field(text=separator.join(correct_lines), line=correct_fields[0].line, markup=markup)
    return {"Front": front, "Back": back}


def _format_choice(letter: str, choice: Choice, markup: Markup) -> str:
    text = convert_field_markup(choice.field, markup)
    starts_block = markup == "markdown" and text.lstrip("\n").startswith(("```", "~~~", "$$\n"))
    return f"{letter}.\n{text.lstrip()}" if starts_block else f"{letter}. {text.lstrip()}"
