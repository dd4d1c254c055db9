"""Infers the columns of a multiple-choice table whose header does not name them all."""

from collections.abc import Sequence
from string import ascii_uppercase, digits

from ankigen.readers.records.aliases import get_header_role, parse_choice_label
from ankigen.readers.records.roles import Role
from ankigen.readers.records.rows import Row

_MIN_CHOICE_COUNT = 3
_MAX_CHOICE_COUNT = 6
_SAMPLE_ROW_COUNT = 100
_MIN_KEY_RATIO = 0.9
_KEY_LABEL = "Correct"
_MIN_INFERENCE_ROW_COUNT = 4
_MIN_QUESTION_WORD_COUNT = 4
_MAX_CHOICE_LENGTH_RATIO = 2  # of the total text lengths of two choice columns


def infer_choice_labels(labels: list[str], rows: Sequence[Row]) -> list[str]:
    """Return `labels`, completed if a column of letters or numbers is the key of the choices before it."""
    sample = rows[:_SAMPLE_ROW_COUNT]
    if any(labels):
        return _label_key_column(labels, sample)
    for choice_count in range(_MIN_CHOICE_COUNT, min(_MAX_CHOICE_COUNT, len(labels) - 2) + 1):
        letters = ascii_uppercase[:choice_count]
        if _holds_keys(sample, choice_count + 1, letters):
            return ["Question", *letters, _KEY_LABEL, *labels[choice_count + 2 :]]
    return _infer_key_position(sample, len(labels)) or labels


def _infer_key_position(sample: Sequence[Row], column_count: int) -> list[str]:
    """Return the labels of a table with its key directly before or after the choices, or an empty list."""
    letters = ascii_uppercase[: column_count - 2]
    rows = [[cell.strip() for cell in row.cells] for row in sample if len(row.cells) == column_count]
    if not _MIN_CHOICE_COUNT <= len(letters) <= _MAX_CHOICE_COUNT or len(rows) < _MIN_INFERENCE_ROW_COUNT:
        return []
    questions, *columns = zip(*rows, strict=True)
    if 2 * sum(map(_resembles_question, questions)) <= len(questions):
        return []
    key_alphabets = (letters, digits[: len(letters)], digits[1 : len(letters) + 1])
    for key_index in (1, column_count - 1):
        has_keys = any(_holds_keys(sample, key_index, alphabet) for alphabet in key_alphabets)
        if has_keys and _resemble_choices(columns[: key_index - 1] + columns[key_index:]):
            labels = ["Question", *letters]
            labels.insert(key_index, _KEY_LABEL)
            return labels
    return []


def _resembles_question(text: str) -> bool:
    return text.endswith(("?", "？")) or len(text.split()) >= _MIN_QUESTION_WORD_COUNT


def _resemble_choices(columns: Sequence[Sequence[str]]) -> bool:
    """Return whether `columns` hold varied text of similar length, unlike an answer, an explanation and a topic."""
    lengths = [sum(map(len, column)) for column in columns]
    is_varied = all(2 * len({cell for cell in column if not cell.isdigit()}) > len(column) for column in columns)
    return is_varied and max(lengths) <= _MAX_CHOICE_LENGTH_RATIO * min(lengths)


def _label_key_column(labels: list[str], sample: Sequence[Row]) -> list[str]:
    choice_indexes = [index for index, label in enumerate(labels) if parse_choice_label(label) is not None]
    other_indexes = [index for index in range(len(labels)) if index not in choice_indexes]
    has_key = any(get_header_role(labels[index]) in (Role.KEY, Role.BACK) for index in other_indexes)
    if len(choice_indexes) < _MIN_CHOICE_COUNT or has_key:
        return labels
    letters = ascii_uppercase[: len(choice_indexes)]
    for index in other_indexes:
        is_named_correct = "correct" in labels[index].lower()
        if is_named_correct or (index > choice_indexes[-1] and _holds_keys(sample, index, letters)):
            return [*labels[:index], _KEY_LABEL, *labels[index + 1 :]]
    # Without a key, every row is reported. `Answer 1` and `Answer 2` may be the parts of one answer instead.
    is_bank = not labels[choice_indexes[0]].lower().startswith(("ans", "a1")) and Role.FRONT in map(
        get_header_role, labels
    )
    return [*labels, _KEY_LABEL] if is_bank else labels


def _holds_keys(sample: Sequence[Row], index: int, letters: str) -> bool:
    cells = ["".join(row.cells[index : index + 1]).strip().upper() for row in sample]
    return sum(len(cell) == 1 and cell in letters for cell in cells) >= _MIN_KEY_RATIO * len(cells)
