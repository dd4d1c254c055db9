"""Reads numbered questions whose answers follow in a second list with the same numbers."""

from collections.abc import Iterator, Sequence

from ankigen.readers.pasted.cards import Card, Layout
from ankigen.readers.pasted.lines import Line, remove_label, remove_marker, trim_lines
from ankigen.readers.pasted.plausibility import rate_pairs
from ankigen.readers.pasted.prefix import parse_prefix
from ankigen.readers.pasted.questions import extract_question
from ankigen.readers.pasted.vocabulary import LabelType

_MAX_TITLE_LENGTH = 40


def parse_answer_list(lines: Sequence[Line]) -> Iterator[Layout]:
    """Yield a layout if a title such as `Answers` divides `lines` into two numbered lists."""
    titles = [index for index, line in enumerate(lines) if _is_answers_title(line)]
    if len(titles) != 1:
        return
    questions, answers = _split_items(lines[: titles[0]]), _split_items(lines[titles[0] + 1 :])
    if not answers or list(answers) != list(questions):
        return
    layout = Layout(structure_lines={lines[titles[0]].number})
    for number, question in questions.items():
        first_line, *other_lines = answers[number]
        has_label = first_line.prefix.label_type in (LabelType.QUESTION, LabelType.ANSWER)
        back = [remove_label(first_line) if has_label else remove_marker(first_line), *other_lines]
        front = extract_question(question)
        layout.cards.append(Card(first_line=question[0].number, last_line=question[-1].number, front=front, back=back))
        layout.structure_lines.update(line.number for line in answers[number])
    layout.plausibility = rate_pairs(layout.cards)
    yield layout


def _is_answers_title(line: Line) -> bool:
    if not line.has_content or len(line.text) > _MAX_TITLE_LENGTH:
        return False
    prefix = parse_prefix(line.text, is_heading=True)
    return prefix.label_type is LabelType.ANSWER and prefix.number is None and prefix.label_end == len(line.text)


def _split_items(lines: Sequence[Line]) -> dict[int, Sequence[Line]]:
    """Return the lines of each item by its number. The numbers are consecutive."""
    items: dict[int, list[Line]] = {}
    item: list[Line] = []
    for line in lines:
        if line.prefix.number == len(items) + 1 and line.prefix.indent < 2:
            item = items[len(items) + 1] = [line]
        elif line.is_boundary:
            item = []
        else:
            item.append(line)
    return {number: trim_lines(item) for number, item in items.items()}
