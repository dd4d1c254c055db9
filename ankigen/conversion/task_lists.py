"""Rewrites the fields of a multiple-choice note as a question with a task list."""

from collections.abc import Mapping

from ankigen.patterns import define_pattern

_CHOICE_START = define_pattern(r"(?m)^[A-Z]\.[ \n]")
_CHOICES_START = define_pattern(r"\n\n(?=A\.[ \n])")
_LETTER_LENGTH = len("A. ")
_CONTINUATION_INDENT = "  "


def format_task_list(field_texts: Mapping[str, str]) -> dict[str, str] | None:
    """Return `field_texts` with the lettered choices of `Front` as a task list and an empty `Back`, or None.

    The caller checks that the result builds the same note.
    """
    front = field_texts.get("Front", "")
    separators = list(_CHOICES_START.finditer(front))
    if not separators:
        return None
    correct_choices = _split_choices(field_texts.get("Back", ""))
    lines = [front[: separators[-1].start()]]
    for choice in _split_choices(front[separators[-1].end() :]):
        text = choice[_LETTER_LENGTH:].replace("\n", f"\n{_CONTINUATION_INDENT}")
        separator = f"\n{_CONTINUATION_INDENT}" if choice[_LETTER_LENGTH - 1] == "\n" else " "
        lines.append(f"- [{'x' if choice in correct_choices else ' '}]{separator}{text}")
    return {**field_texts, "Front": "\n".join(lines), "Back": ""}


def _split_choices(text: str) -> list[str]:
    starts = [match.start() for match in _CHOICE_START.finditer(text)]
    return [text[start:end].rstrip() for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]
