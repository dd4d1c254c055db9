"""Decides which runs of choices belong to a question, and where each of those questions starts."""

from collections.abc import Container, Sequence

from ankigen.readers.choice.answers import VALUE_TYPES, find_unlabelled_key
from ankigen.readers.choice.runs import Run
from ankigen.readers.pasted.lines import Line, LineType, is_question, remove_label
from ankigen.readers.pasted.questions import QuestionFinder
from ankigen.readers.pasted.vocabulary import LabelType
from ankigen.record import Record


class Question(Record, frozen=True):
    start: int  # the index of its first line
    run: Run


def list_gaps(runs: Sequence[Run]) -> list[range]:
    """Return the indexes between each run and the one before it."""
    ends = [0, *(run.end for run in runs)]
    return [range(min(end, run.starts[0]), run.starts[0]) for end, run in zip(ends, runs, strict=False)]


def find_questions(
    lines: Sequence[Line], runs: Sequence[Run], finder: QuestionFinder, entry_indexes: Container[int]
) -> list[Question]:
    questions: list[Question] = []
    number = None
    is_answered = False  # whether the latest question has a key or an explanation
    for run, whole_gap in zip(runs, list_gaps(runs), strict=True):
        is_answered |= any(lines[index].prefix.label_type in VALUE_TYPES for index in whole_gap)
        gap = _skip_answers(lines, whole_gap, entry_indexes) if questions else whole_gap
        start = finder.find_marked_start(gap, number)
        if start is None and questions and finder.has_marked_questions:
            if not is_answered and run.style != questions[-1].run.style:
                questions[-1] = questions[-1]._replace(run=run)  # the previous run lists statements or items to match
                continue
            if is_answered and not any(is_question(lines[index].text) for index in gap):
                continue  # the explanation goes through the choices
        start = finder.find_start(gap, number) if start is None else start
        if start < gap.stop or not questions:
            questions.append(Question(start=start, run=run))
            number = lines[start].prefix.number
            is_answered = False
    return questions


def _skip_answers(lines: Sequence[Line], gap: range, entry_indexes: Container[int]) -> range:
    """Return the part of `gap` after its keys and labelled values, which the next question cannot include."""
    start = gap.start
    is_adjacent = True  # whether only keys and values precede the line
    is_value_pending = False
    for index in gap:
        line = lines[index]
        if line.line_type is LineType.BLANK:
            continue
        is_label = line.prefix.label_type is LabelType.ANSWER or (is_adjacent and line.prefix.label_type in VALUE_TYPES)
        is_key = index in entry_indexes or (is_adjacent and start == gap.start and find_unlabelled_key(line))
        if is_label or is_key or is_value_pending:
            start = index + 1
        else:
            is_adjacent = False
        is_value_pending = is_label and is_adjacent and not remove_label(line).has_content
    return range(start, gap.stop)
