"""Finds the choices and the key among the values of records, and marks the correct choices."""

from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.readers.records.aliases import get_header_role, parse_choice_label
from ankigen.readers.records.answer_keys import KeyResolver, Question, has_explanation, list_key_readings
from ankigen.readers.records.columns import resolve_configured_names
from ankigen.readers.records.model import CardRecord, Choice, Value
from ankigen.readers.records.roles import Role
from ankigen.record import Record

MIN_CHOICE_COUNT = 2
_LETTER_PREFIX = define_pattern(r"(?s)\(?(?P<letter>[A-Za-z])[.):]\s+(?P<text>\S.*)")
_INLINE_LETTER = define_pattern(r"(?<=[\s,;])(?=\(?[B-Hb-h][.)]\s)")
_LIST_SEPARATORS = ("\n", "|", ";", ",")


class ChoiceLayout(Record, frozen=True):
    """The indexes of the labels that make a record a multiple-choice question."""

    choice_labels: dict[int, str]  # the letter or number in each label, such as `Option 1`
    list_indexes: list[int]  # values that hold all choices
    distractor_indexes: list[int]
    key_indexes: list[int]  # in order of preference
    question_index: int | None  # if no label names the question: the value before the first choice

    @property
    def has_choices(self) -> bool:
        has_options = len(self.choice_labels) >= MIN_CHOICE_COUNT or self.list_indexes or self.distractor_indexes
        return bool(has_options and self.key_indexes)


def find_choice_layout(labels: Sequence[str], source: Source) -> ChoiceLayout:
    configured_names = resolve_configured_names(source, dict(enumerate(labels)))
    names = {index: configured_names.get(index, label) for index, label in enumerate(labels)}
    choice_labels = {index: label for index, name in names.items() if (label := parse_choice_label(name)) is not None}
    if len(choice_labels) < MIN_CHOICE_COUNT:  # a single `A` is the answer
        choice_labels = {}
    roles = {index: get_header_role(name) for index, name in names.items() if index not in choice_labels}
    if Role.KEY in roles.values():
        roles |= {index: Role.CHOICES for index, name in names.items() if name.strip().lower() == "answers"}
    key_indexes = [index for key_role in (Role.KEY, Role.BACK) for index, role in roles.items() if role is key_role]
    key_indexes += [index for index, name in names.items() if name.strip().lower() == "key"]
    first_choice_index = min(choice_labels, default=0)
    has_question = any(role in (Role.FRONT, Role.WORD) for role in roles.values())
    return ChoiceLayout(
        question_index=None if has_question or not first_choice_index else first_choice_index - 1,
        choice_labels=choice_labels,
        list_indexes=[index for index, role in roles.items() if role is Role.CHOICES],
        distractor_indexes=[index for index, role in roles.items() if role is Role.DISTRACTOR],
        key_indexes=key_indexes,
    )


def strip_choice_letters(choices: Sequence[Choice]) -> list[Choice]:
    """Return `choices` with the prefixes `A) `, `B) `, ... moved from their texts to their labels."""
    stripped_choices = []
    for index, choice in enumerate(choices):
        match = _LETTER_PREFIX.fullmatch(choice.field.text)
        if not match or ord(match["letter"].upper()) != ord("A") + index:
            return list(choices)
        stripped_choices.append(choice._replace(field=choice.field._replace(text=match["text"]), label=match["letter"]))
    return stripped_choices


def resolve_choices(
    records: Sequence[CardRecord], source: Source, diagnostics: list[Diagnostic], prefers_index: bool
) -> list[CardRecord]:
    """Return `records` with their correct choices marked. Reports and omits those whose key names no choice."""
    layouts: dict[tuple[str, ...], ChoiceLayout] = {}
    keyed_records = []
    for record in records:
        labels = tuple(value.label for value in record.values)
        if labels not in layouts:
            layouts[labels] = find_choice_layout(labels, source)
        keyed_records.append(_extract_choices(record, layouts[labels]))
    questions = [
        Question(key=key.field.text, choices=record.choices)
        for record, key in keyed_records
        if key and not _is_marked(record.choices)
    ]
    resolver = KeyResolver(questions, prefers_index)
    if questions and resolver.is_base_ambiguous:
        message = (
            f"the keys do not show whether the first choice is 0 or 1, so it is read as {int(not prefers_index)}; "
            "check a card, or write the keys as letters"
        )
        line = next(key.field.line for _, key in keyed_records if key)
        diagnostics.append(make_warning(source.path, line, "ambiguous-key", message))

    resolved_records = []
    for record, key in keyed_records:
        resolved_record = _apply_key(record, key, resolver) if key and not _is_marked(record.choices) else record
        if key and _is_marked(record.choices):
            diagnostics.append(_make_conflict_warning(record, key, source))
        elif not record.choices or _is_marked(resolved_record.choices):
            resolved_records.append(resolved_record)
        else:
            diagnostics.append(_make_key_warning(record, key, source))
    return resolved_records


def _extract_choices(record: CardRecord, layout: ChoiceLayout) -> tuple[CardRecord, Value | None]:
    """Return `record` with its choices, and its key unless marks agree with it. Their values become empty."""
    if not (record.choices or layout.has_choices):
        return record, None
    values = list(record.values)
    if layout.question_index is not None:
        values[layout.question_index] = values[layout.question_index]._replace(label="Question")
        record = record._replace(values=values)
    key_index = next((index for index in layout.key_indexes if values[index].field.text), None)
    key = None if key_index is None else values[key_index]
    consumed_indexes = {*layout.choice_labels, *layout.list_indexes, *layout.distractor_indexes}
    choices = list(record.choices) or _collect_choices(values, layout)
    distractors = [Choice(field=values[index].field) for index in layout.distractor_indexes if values[index].field.text]
    if key and distractors and not choices:
        # Sorted, so that the position does not reveal the answer.
        choices = sorted([Choice(field=key.field, is_correct=True), *distractors], key=lambda choice: choice.field.text)
    if len(choices) < MIN_CHOICE_COUNT and not record.choices:
        empty_indexes = {index for index in consumed_indexes if not values[index].field.text}
        return _clear_values(record, empty_indexes), None
    if key_index is not None:
        consumed_indexes.add(key_index)
    is_marked = _is_marked(choices)
    record = _clear_values(record, consumed_indexes)._replace(choices=choices)
    if key and is_marked and not distractors and _contradicts_marks(key, choices):
        return record, key
    if key and is_marked and not distractors and not _is_plain_key(key, choices):
        record = _add_explanation(record, key)
    return record, None if is_marked else key


def _is_marked(choices: Sequence[Choice]) -> bool:
    return any(choice.is_correct for choice in choices)


def _contradicts_marks(key: Value, choices: Sequence[Choice]) -> bool:
    """Return whether `key` names choices, and in no notation the marked ones."""
    question = Question(key=key.field.text, choices=choices)
    readings = list_key_readings(question)
    return bool(readings) and {index for index, choice in enumerate(choices) if choice.is_correct} not in readings


def _is_plain_key(key: Value, choices: Sequence[Choice]) -> bool:
    question = Question(key=key.field.text, choices=choices)
    return bool(KeyResolver([question], prefers_index=True).find_correct_indexes(question)) and not has_explanation(
        question
    )


def _collect_choices(values: Sequence[Value], layout: ChoiceLayout) -> list[Choice]:
    choices = [Choice(field=values[index].field, label=label) for index, label in layout.choice_labels.items()]
    choices.sort(key=lambda choice: (len(choice.label), choice.label))  # the columns may be in any order
    for index in layout.list_indexes:
        field = values[index].field
        choices += [Choice(field=field._replace(text=text)) for text in _split_choice_list(field.text)]
    return strip_choice_letters([choice for choice in choices if choice.field.text])


def _split_choice_list(text: str) -> list[str]:
    if "\n" not in text and _LETTER_PREFIX.fullmatch(text) and _INLINE_LETTER.search(text):
        return [part.strip(" ,;|") for part in _INLINE_LETTER.split(text)]
    separator = next((separator for separator in _LIST_SEPARATORS if separator in text), "\n")
    return [part.strip() for part in text.split(separator)]


def _clear_values(record: CardRecord, indexes: set[int]) -> CardRecord:
    """The values keep their positions, to which the `columns` setting may refer."""
    values = [
        Value(label="", field=value.field._replace(text="")) if index in indexes else value
        for index, value in enumerate(record.values)
    ]
    return record._replace(values=values)


def _add_explanation(record: CardRecord, key: Value) -> CardRecord:
    return record._replace(values=[*record.values, key._replace(label="Extra")])


def _apply_key(record: CardRecord, key: Value, resolver: KeyResolver) -> CardRecord:
    question = Question(key=key.field.text, choices=record.choices)
    indexes = set(resolver.find_correct_indexes(question))
    choices = [choice._replace(is_correct=index in indexes) for index, choice in enumerate(record.choices)]
    record = record._replace(choices=choices)
    return _add_explanation(record, key) if has_explanation(question) else record


def _make_key_warning(record: CardRecord, key: Value | None, source: Source) -> Diagnostic:
    if key:
        cause = f"the key {format_excerpt(key.field.text)} names none of this question's {len(record.choices)} choices"
    else:
        cause = "this question has choices but no key"
    message = f"skipped: {cause}; give the letter or the text of the correct choice"
    lines = record.source_range
    return make_warning(source.path, lines.start_line, "bad-key", message, end_line=lines.end_line)


def _make_conflict_warning(record: CardRecord, key: Value, source: Source) -> Diagnostic:
    marked_text = next(choice.field.text for choice in record.choices if choice.is_correct)
    message = (
        f"skipped: the key {format_excerpt(key.field.text)} disagrees with the mark on the choice "
        f"{format_excerpt(marked_text)}; correct one of them"
    )
    lines = record.source_range
    return make_warning(source.path, lines.start_line, "bad-key", message, end_line=lines.end_line)
