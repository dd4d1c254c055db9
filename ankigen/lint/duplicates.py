"""Finds cards with the same rendered front.

A learner studies a top-level deck with all its subdecks, so only cards in one of those, and in one language, can
conflict. A prompt such as "dog" depends on its subdeck, so it conflicts with another subdeck's only if the
answers agree too.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from ankigen.anki.card_template import FieldReference, TemplateNode, is_field_empty, parse_card_template
from ankigen.anki.cloze_renderer import list_hidden_texts, render_cloze_field
from ankigen.diagnostics import Diagnostic, format_excerpt, make_warning
from ankigen.model import AnkiNote, CardTemplate, Note
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.html import IMAGE_TAG, get_visible_text

_CODE = "duplicate-question"
# Each card of a cloze note repeats the whole text, so comparing all takes quadratic time. A copy shows in the first.
_MAX_CLOZE_CARDS = 20
_HASHED_MEDIA_NAME = define_pattern(r'(?<=[":])[a-z0-9-]{1,41}-([0-9a-f]{12})\.\w+(?=["\]])')
_MEDIA = define_pattern(rf"{IMAGE_TAG.pattern}|\[sound:[^][]*\]")
_SPAN = define_pattern(r"</?span\b[^<>]*>")
_QUESTION_MARK = define_pattern(r"[?？؟]")


class _CardText(Record, frozen=True):
    name: str  # for a message
    front: str
    answer: str


class _Occurrence(Record, frozen=True):
    note: Note
    name: str
    answer: str


class _TemplateLayout(Record, frozen=True):
    static_text: str  # of the front
    question_fields: list[str]
    answer_field: str  # the first field that only the back shows


def check_duplicate_questions(notes: Iterable[tuple[Note, AnkiNote, str]]) -> Iterator[Diagnostic]:
    """Yield one warning for each duplicate. `notes` holds each source note, its Anki note and its file's language."""
    first_occurrences: dict[tuple[str, ...], _Occurrence] = {}
    for note, anki_note, lang in notes:
        if _CODE in note.ignore:  # on either card of a pair
            continue
        warning = None
        for card in _iter_card_texts(anki_note):
            current = _Occurrence(note=note, name=card.name, answer=_normalize_for_comparison(card.answer))
            for key in _iter_duplicate_keys(card.front, current.answer, note.deck):
                first = first_occurrences.setdefault((lang, *key), current)
                if first.note is not note and not warning:
                    warning = _make_duplicate_warning(card, current, first)
        if warning:
            yield warning


def _iter_duplicate_keys(front: str, answer: str, deck: str) -> Iterator[tuple[str, ...]]:
    root_deck = deck.partition("::")[0]
    # By its HTML, since emphasis may be all that tells two questions apart.
    yield root_deck if _QUESTION_MARK.search(front) else deck, front
    # `Σ` and `σ` are two cards with one answer, but a sentence is the same in any case.
    yield root_deck, _normalize_for_comparison(front) if front.count(" ") > 1 else front, answer


def _normalize_for_comparison(html: str) -> str:
    return get_visible_text(html).casefold().rstrip(" .?!:。？")


def _make_duplicate_warning(card: _CardText, current: _Occurrence, first: _Occurrence) -> Diagnostic:
    location = (
        f"line {first.note.line}" if first.note.path == current.note.path else f"{first.note.path}:{first.note.line}"
    )
    visible_text = get_visible_text(_MEDIA.sub(" ", card.front))
    question = format_excerpt(visible_text) if visible_text else "about this picture or sound"
    advice = "remove one" if current.answer == first.answer else "the answers differ, so add what tells them apart"
    message = f"this {card.name} asks {question}, as the {first.name} at {location} does; {advice}"
    return make_warning(
        current.note.path, current.note.line, _CODE, message, end_line=current.note.source_range.end_line
    )


def _iter_card_texts(note: AnkiNote) -> Iterator[_CardText]:
    note_type = note.type
    values = {"Deck": note.deck, "Subdeck": note.deck.rpartition("::")[2], "Tags": " ".join(note.tags)}
    for name, field in zip(note_type.fields, note.fields, strict=True):
        # A picture is the same under any name.
        values[name] = _HASHED_MEDIA_NAME.sub(r"\1", field) if "<img" in field or "[sound:" in field else field
    filled_fields = frozenset(name for name, value in values.items() if not is_field_empty(value))
    for number in note.card_numbers[:_MAX_CLOZE_CARDS] if note_type.cloze_fields else note.card_numbers:
        template = note_type.cards[0 if note_type.cloze_fields else number - 1]
        layout = _get_template_layout(template, filled_fields)
        if not layout.question_fields:
            continue  # it failed to render
        front = " ".join([layout.static_text, *(values[name] for name in layout.question_fields)])
        answer = values.get(layout.answer_field, "")
        if note_type.cloze_fields:
            answer = " ".join(list_hidden_texts(front, number))
            front = _SPAN.sub("", render_cloze_field(front, number, question=True))
            if not front:
                continue  # it hides nothing, which is reported
        name = "card" if note_type.cloze_fields or number == 1 else f"`{template.name}` card"
        yield _CardText(name=name, front=" ".join(front.split()), answer=answer)


@lru_cache(maxsize=1024)
def _get_template_layout(template: CardTemplate, filled_fields: frozenset[str]) -> _TemplateLayout:
    front, back = (
        list(_iter_visible_nodes(parse_card_template(side), filled_fields)) for side in (template.front, template.back)
    )
    question_fields = [node.field for node in front if isinstance(node, FieldReference)]
    answer_fields = (
        node.field for node in back if isinstance(node, FieldReference) and node.field not in question_fields
    )
    static_text = get_visible_text("".join(node for node in front if isinstance(node, str)))
    return _TemplateLayout(
        static_text=static_text, question_fields=question_fields, answer_field=next(answer_fields, "")
    )


def _iter_visible_nodes(nodes: list[TemplateNode], filled_fields: frozenset[str]) -> Iterator[str | FieldReference]:
    for node in nodes:
        if isinstance(node, str):
            yield node
        elif isinstance(node, FieldReference):
            if node.field in filled_fields and "type" not in node.filters:
                yield node
        elif (node.field in filled_fields) != node.negated:
            yield from _iter_visible_nodes(node.parts, filled_fields)
