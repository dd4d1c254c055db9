"""Splits the text of a lock record into its fields.

A record joins the non-empty fields after the first into one `answer`. Where it does not name them, they are inferred
from the note type and from the note's other version.
"""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from ankigen.lockfile import NoteRecord
from ankigen.model import ANSWER_SEPARATOR, EXTRA_FIELD

_BUILT_IN_LABELS = {"basic": ("Question", "Answer"), "cloze": ("Text", "Answer")}  # as authors write them
_MAX_ALIGNED_PARTS = 50  # the alignment takes quadratic time


def split_fields(
    old: NoteRecord, new: NoteRecord, old_type_fields: Sequence[str], new_type_fields: Sequence[str]
) -> dict[str, tuple[str, str]]:
    """Return the old and the new text of each field, by name and in order. `new` must name its fields."""
    if _has_stock_fields(new, new_type_fields):
        question_label, answer_label = _BUILT_IN_LABELS[new.type_key]
        return {
            question_label: (old.question, new.question),
            answer_label: (old.answer, new.answer),
            EXTRA_FIELD: (old.extra, new.extra),
        }
    new_names = (
        new.field_names if _names_each_part(new) else _infer_names(new, new._replace(answer=""), new_type_fields)
    )
    old_names = old.field_names
    if not _names_each_part(old):
        old_names = _infer_names(old, new._replace(field_names=new_names), old_type_fields)
    old_texts = _join_parts(old, old_names)
    new_texts = _join_parts(new, new_names)
    names = dict.fromkeys([*new_type_fields, *old_texts, *new_texts])
    return {name: (old_texts.get(name, ""), new_texts.get(name, "")) for name in names}


def _has_stock_fields(record: NoteRecord, type_fields: Sequence[str]) -> bool:
    return (
        record.type_key in _BUILT_IN_LABELS and type_fields[0] in ("Front", "Text") and EXTRA_FIELD in type_fields[:3]
    )


def _split_answer(record: NoteRecord) -> list[str]:
    return record.answer.split(ANSWER_SEPARATOR) if record.answer else []


def _names_each_part(record: NoteRecord) -> bool:
    return len(record.field_names) == 1 + len(_split_answer(record))


def _join_parts(record: NoteRecord, names: Sequence[str]) -> dict[str, str]:
    parts_by_name: dict[str, list[str]] = {}
    for name, part in zip(names, [record.question, *_split_answer(record)], strict=True):
        parts_by_name.setdefault(name, []).append(part)
    return {EXTRA_FIELD: record.extra} | {name: ANSWER_SEPARATOR.join(parts) for name, parts in parts_by_name.items()}


def _infer_names(record: NoteRecord, other: NoteRecord, type_fields: Sequence[str]) -> list[str]:
    """Return a name for the question of `record` and each part of its answer. `other` is its other version."""
    names = [name for name in type_fields if name != EXTRA_FIELD] or list(type_fields)
    parts = _split_answer(record)
    has_separator_in_field = len(set(other.field_names)) < len(other.field_names)
    if len(parts) == len(names) - 1 and not has_separator_in_field:
        return names
    question_name = other.field_names[0] if other.field_names else names[0]
    matched_indexes = _align_parts(parts, _split_answer(other))
    inferred_names = [question_name]
    # The parts before each matched one, and those after the last, are in fields that `other` leaves empty.
    for index, other_index in [*matched_indexes, (len(parts), None)]:
        next_name = None if other_index is None else other.field_names[1 + other_index]
        gap_length = index + 1 - len(inferred_names)
        free_names = [
            name for name in _list_between(names, inferred_names[-1], next_name) if name not in other.field_names
        ]
        if len(free_names) == gap_length:
            inferred_names += free_names
        else:
            inferred_names += [" or ".join(free_names) or inferred_names[-1]] * gap_length
        if next_name is not None:
            inferred_names.append(next_name)
    return inferred_names


def _list_between(names: list[str], first: str, last: str | None) -> list[str]:
    start = names.index(first) + 1 if first in names else 0
    return names[start : names.index(last) if last in names else None]


def _align_parts(parts: Sequence[str], other_parts: Sequence[str]) -> list[tuple[int, int]]:
    """Return as many pairs of indexes as possible, in order, with the greatest total similarity."""
    if max(len(parts), len(other_parts)) > _MAX_ALIGNED_PARTS:
        return [(index, index) for index in range(min(len(parts), len(other_parts)))]
    empty: tuple[float, list[tuple[int, int]]] = (0, [])
    row = [empty] * (len(other_parts) + 1)  # the score and the pairs for each prefix of `other_parts`
    for index, part in enumerate(parts):
        next_row = [empty]
        for other_index, other_part in enumerate(other_parts):
            score, pairs = row[other_index]
            paired = (score + 1 + Indel.normalized_similarity(part, other_part), [*pairs, (index, other_index)])
            next_row.append(max(paired, row[other_index + 1], next_row[-1], key=lambda candidate: candidate[0]))
        row = next_row
    return row[-1][1]
