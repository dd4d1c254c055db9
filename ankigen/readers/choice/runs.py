"""Finds the runs of lines that are the choices of one question."""

from collections.abc import Sequence

from ankigen.readers.choice.markers import Family, Marker
from ankigen.readers.pasted.lines import Line, LineType, find_content
from ankigen.readers.pasted.questions import Style, classify_style
from ankigen.readers.pasted.vocabulary import LabelType
from ankigen.record import Record

_MIN_CHOICE_COUNT = 2
_MAX_CHOICE_LINE_COUNT = 40  # which keeps the search for the next choice linear


class Run(Record, frozen=True):
    starts: list[int]  # the index of the first line of each choice
    markers: list[Marker]
    end: int  # the index after the last line of the last choice

    @property
    def style(self) -> str:
        return self.markers[0].style


def find_runs(lines: Sequence[Line], markers: Sequence[Marker | None], family: Family) -> list[Run]:
    runs = []
    end = 0  # of the latest list
    for index, marker in enumerate(markers):
        if not marker or marker.family is not family or marker.position or index < end:
            continue
        starts = [index]
        while (next_start := _find_next_choice(lines, markers, starts)) is not None:
            starts.append(next_start)
        if len(starts) >= _MIN_CHOICE_COUNT and not _is_value_of_label(lines, index):
            run_markers = [marker for start in starts if (marker := markers[start])]
            runs.append(Run(starts=starts, markers=run_markers, end=_find_run_end(lines, starts)))
        end = starts[-1] + 1
    return runs


def _is_value_of_label(lines: Sequence[Line], index: int) -> bool:
    """Return whether the list at `index` is directly below `Answer:` or `Explanation:`, and so is not the choices."""
    previous_index = find_content(lines, index - 1, step=-1)
    if previous_index is None:
        return False
    line = lines[previous_index]
    is_label = line.prefix.label_type in (LabelType.ANSWER, LabelType.EXPLANATION)
    return is_label and line.prefix.label_end == len(line.text) and not line.prefix.label.endswith("s")


def _find_next_choice(lines: Sequence[Line], markers: Sequence[Marker | None], starts: list[int]) -> int | None:
    current = markers[starts[-1]]
    assert current
    expected_index = current.position + 1 if current.label else 0
    for index in range(starts[-1] + 1, min(starts[-1] + _MAX_CHOICE_LINE_COUNT, len(lines))):
        line, marker = lines[index], markers[index]
        if marker and marker.family is current.family:
            is_letter = current.family is Family.LETTER
            if marker.position == expected_index and (is_letter or marker.style == current.style):
                is_same_style = is_letter and marker.style == current.style
                return index if is_same_style or _has_regular_spacing(lines, starts, index, is_letter) else None
            if is_letter or marker.style == current.style:
                return None
        if line.is_boundary or _starts_other_value(line):
            return None
        # Only letters show that a list goes on after other text.
        is_nested = line.line_type is not LineType.TEXT or line.prefix.indent > lines[starts[-1]].prefix.indent
        if current.family is not Family.LETTER and (not is_nested or marker):
            return None
    return None


def _has_regular_spacing(lines: Sequence[Line], starts: list[int], index: int, is_letter: bool) -> bool:
    """Return whether the line `index` is spaced like the second choice. `5.` may be a question, and `E:` a label."""
    if not is_letter and lines[index].prefix.label_type is LabelType.ANSWER:
        return False
    return len(starts) < _MIN_CHOICE_COUNT or lines[index - 1].has_content or not lines[starts[1] - 1].has_content


def _starts_other_value(line: Line) -> bool:
    is_label = line.prefix.label_type in (LabelType.ANSWER, LabelType.EXPLANATION)
    return is_label or classify_style(line) in (Style.LABEL, Style.CARD, Style.MARKED_NUMBER)


def _find_run_end(lines: Sequence[Line], starts: list[int]) -> int:
    """Return the end of the last choice, which goes on in code, in indented lines, or as the other choices do."""
    last_line = lines[starts[-1]]
    end = starts[-1] + 1
    has_wrapped_choices = any(
        lines[start + 1].line_type is LineType.TEXT and start + 1 not in starts for start in starts[:-1]
    )
    while (index := find_content(lines, end)) is not None:
        line = lines[index]
        if line.line_type is not LineType.LITERAL:
            is_indented = line.prefix.indent > last_line.prefix.indent + 1
            is_wrapped = index == end and (is_indented or has_wrapped_choices) and len(line.text.strip()) > 1
            if not is_wrapped or line.is_boundary or _starts_other_value(line) or line.prefix.number is not None:
                break
        end = index + 1
    return end
