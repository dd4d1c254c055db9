"""Proposes the layout of labelled text, and rates it."""

from collections.abc import Sequence
from itertools import pairwise

from ankigen.patterns import define_pattern
from ankigen.readers.labels.blocks import BlockParser
from ankigen.readers.labels.inference import Schema, infer_schema
from ankigen.readers.pasted.cards import Card, ContenderTest, Layout, get_text
from ankigen.readers.pasted.collapsibles import BODY_LABEL, SUMMARY_LABEL
from ankigen.readers.pasted.lexer import Document
from ankigen.readers.pasted.lines import Line, LineType, is_instruction, is_question
from ankigen.readers.pasted.plausibility import rate_lengths, rate_pairs
from ankigen.readers.pasted.questions import is_card_title
from ankigen.readers.pasted.vocabulary import BACK_TYPES, FRONT_TYPES, LabelType, classify_label
from ankigen.readers.records.aliases import names_two_sides
from ankigen.syntax.spans import CODE_SPAN

_PLACEHOLDER = define_pattern(r"[<\[{](?:the |your )?(?P<name>\w+)[^<>\[\]{}]*[>\]}]|\.{3}|…")
_UNKNOWN_LABEL_PLAUSIBILITY = 0.85
_CHOICE_BANK_PLAUSIBILITY = 0.5  # the answers would be letters, which `choice` resolves
_LETTERED_LIST_PLAUSIBILITY = 0.2
_MISSING_SIDE_PLAUSIBILITY = 0.3
_LETTER_KEY = define_pattern(r"[*(]{0,3}[A-Ha-h](?:[*.):].*)?")
_SECOND_CHOICE = define_pattern(r"(?m)^[-*( ]{0,9}[Bb][.):]")
_MIN_CARD_RATIO = 0.8
_MIN_PROPERTY_COUNT = 4
_DATE = define_pattern(r"`\d{4}-\d\d-\d\d")
# Any pair of these is also a troubleshooting note or a chat log. The empty label stands for none, or for `Problem:`.
_GENERIC_FRONT_LABELS = ("", "prompt")
_GENERIC_BACK_LABELS = ("solution", "lösung", "response")
_MIN_UNLABELLED_QUESTION_COUNT = 3  # fewer answer labels may be chance


def parse_labelled_text(document: Document, _is_contender: ContenderTest) -> list[Layout]:
    lines = document.labelled_lines
    schema = infer_schema(lines)
    if not schema.back:
        return []
    parser = BlockParser(lines, schema)
    parser.parse_lines()
    cards = []
    for card in parser.cards:
        if _is_template(card):
            parser.title_lines.update(range(card.first_line, card.find_last_line() + 1))
        else:
            cards.append(card)
    layout = Layout(cards=cards, structure_lines=parser.title_lines, labels=_get_side_labels(lines, schema))
    _remove_properties(layout)
    is_collapsible = schema.front == SUMMARY_LABEL
    layout.is_declared = schema.is_known and not is_collapsible
    layout.has_ambiguous_labels = layout.is_declared and _has_ambiguous_labels(cards, schema)
    if not layout.is_declared:
        layout.plausibility = rate_pairs(cards) * (1 if is_collapsible else _UNKNOWN_LABEL_PLAUSIBILITY)
    elif not schema.front and len(cards) < _MIN_UNLABELLED_QUESTION_COUNT:
        layout.plausibility = rate_pairs(cards) * rate_lengths(cards)
    if 2 * sum(map(_is_choice_question, cards)) > len(cards):
        layout.plausibility *= _CHOICE_BANK_PLAUSIBILITY
    if schema.back == "a" and "b" in schema.fields:  # lettered choices, or the speakers of a dialogue
        layout.plausibility *= _LETTERED_LIST_PLAUSIBILITY
    if _has_term_headings(lines, schema) or _has_unlabelled_answers(cards, schema):
        layout.plausibility *= _MISSING_SIDE_PLAUSIBILITY
    return [layout]


def _has_ambiguous_labels(cards: Sequence[Card], schema: Schema) -> bool:
    """Return whether the labels of `schema` also occur in notes or logs, since they name at most one side of a card."""
    if schema.back in _GENERIC_BACK_LABELS and schema.front in _GENERIC_FRONT_LABELS:
        return True
    if not schema.front:
        fronts = [get_text(card.front) for card in cards]
        return 2 * sum("?" in front or is_question(front) or is_instruction(front) for front in fronts) <= len(cards)
    has_side_types = classify_label(schema.front) in FRONT_TYPES and classify_label(schema.back) in BACK_TYPES
    return not (has_side_types or names_two_sides([schema.front, schema.back]))


def _has_term_headings(lines: Sequence[Line], schema: Schema) -> bool:
    """Return whether no label names an answer, and each block has its own heading, which is then the question."""
    if classify_label(schema.back) in BACK_TYPES or classify_label(schema.front) is LabelType.QUESTION:
        return False
    content_lines = [line for line in lines if line.has_content]
    above_fronts = [above for above, line in pairwise(content_lines) if line.prefix.label == schema.front != ""]
    title_count = sum(line.level > 0 and not is_card_title(line) for line in above_fronts)
    return schema.back != BODY_LABEL and title_count > max(len(above_fronts) * _MIN_CARD_RATIO, 1)


def _has_unlabelled_answers(cards: Sequence[Card], schema: Schema) -> bool:
    """Return whether no label names an answer, and text follows each question, which is then its answer."""
    if schema.back == BODY_LABEL or classify_label(schema.back) in BACK_TYPES:
        return False
    count = sum(sum(line.line_type is LineType.TEXT for line in card.front) > 1 for card in cards)
    return count > len(cards) * _MIN_CARD_RATIO


def _get_side_labels(lines: Sequence[Line], schema: Schema) -> tuple[str, str]:
    """Return the labels of the front and the back as typed, since `columns` and a note type may refer to them."""
    names = {line.prefix.label: line.prefix.label_text for line in lines}
    front = "Front" if schema.front in ("", SUMMARY_LABEL) else names[schema.front]
    return front, "Back" if schema.back == BODY_LABEL else names[schema.back]


def _remove_properties(layout: Layout) -> None:
    """Remove the bookkeeping that a program wrote below each card: several code spans, of which one is a date."""
    for card in layout.cards:
        properties = [part for part in card.parts if CODE_SPAN.fullmatch(get_text(part.lines))]
        has_date = any(_DATE.match(get_text(part.lines)) for part in properties)
        if has_date and len(properties) >= _MIN_PROPERTY_COUNT:
            for part in properties:
                layout.omitted_labels.setdefault(part.label, part.lines[0].number)
            card.last_line = card.find_last_line()
            card.parts = [part for part in card.parts if part not in properties]


def _is_choice_question(card: Card) -> bool:
    return bool(
        _LETTER_KEY.fullmatch(get_text(card.back).partition("\n")[0]) and _SECOND_CHOICE.search(get_text(card.front))
    )


def _is_template(card: Card) -> bool:
    """Return whether `card` only shows the format, as `Q: <question>` with `A: <answer>` does."""
    front, back = (_PLACEHOLDER.fullmatch(get_text(lines)) for lines in (card.front, card.back))
    return bool(front and back and (not front["name"] or classify_label(front["name"].lower()) in FRONT_TYPES))
