"""Renders the question and the answer of a card from its note's fields and templates, as Anki does."""

from collections.abc import Mapping
from html import unescape
from typing import NamedTuple

from ankigen.anki.card_template import (
    ConditionalSection,
    FieldReference,
    TemplateNode,
    is_field_empty,
    parse_card_template,
)
from ankigen.anki.cloze_renderer import list_hidden_texts, render_cloze_field
from ankigen.anki.escapes import escape_anki_syntax
from ankigen.model import AnkiNote, CardTemplate
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.html import escape_html, strip_tags

# A base text, which starts after a space, a tag or another reading, and its reading in brackets.
_FURIGANA = define_pattern(r" ?(?<![^ >\]])(?P<base>[^ >]{1,1000}?)\[(?P<reading>.{1,1000}?)\]")
_FURIGANA_TEMPLATES = {  # by filter name
    "furigana": r"<ruby><rb>\g<base></rb><rt>\g<reading></rt></ruby>",
    "kanji": r"\g<base>",
    "kana": r"\g<reading>",
}
_TYPE_IN_MODIFIERS = ("cloze", "nc")


class CardSides(NamedTuple):
    question: str
    answer: str


class _SideContext(Record, frozen=True):
    fields: Mapping[str, str]  # HTML by name, including Anki's special fields
    card_number: int
    is_question: bool
    front_side: str  # the value of {{FrontSide}}


def get_card_name(note: AnkiNote, card_number: int) -> str:
    """Return the name that Anki's browser shows for the card, such as `Cloze 2`."""
    name = _get_card_template(note, card_number).name
    return f"{name} {card_number}" if note.type.cloze_fields else name


def render_card(note: AnkiNote, card_number: int) -> CardSides:
    """Return both sides of a card. `card_number` counts from 1.

    Markers such as `[sound:…]` and `[[type:…]]` remain; `card_controls` replaces them.
    """
    template = _get_card_template(note, card_number)
    fields = _build_special_fields(note, card_number)
    fields.update(zip(note.type.fields, note.fields, strict=True))
    question_context = _SideContext(fields=fields, card_number=card_number, is_question=True, front_side="")
    question = _render_nodes(parse_card_template(template.front), question_context)
    answer_context = question_context._replace(is_question=False, front_side=question)
    answer = _render_nodes(parse_card_template(template.back), answer_context)
    return CardSides(question=question, answer=answer)


def _get_card_template(note: AnkiNote, card_number: int) -> CardTemplate:
    return note.type.cards[0 if note.type.cloze_fields else card_number - 1]


def _build_special_fields(note: AnkiNote, card_number: int) -> dict[str, str]:
    texts = {
        "Tags": " ".join(sorted(note.tags, key=str.casefold)),
        "Type": note.type.name,
        "Deck": note.deck,
        "Subdeck": note.deck.rpartition("::")[2],
        "Card": _get_card_template(note, card_number).name,
        "CardFlag": "flag0",
        "CardID": str(note.id),
        f"c{card_number}": "1",
    }
    return {name: escape_anki_syntax(escape_html(text)) for name, text in texts.items()}


def _render_nodes(nodes: list[TemplateNode], context: _SideContext) -> str:
    return "".join([_render_node(node, context) for node in nodes])


def _render_node(node: TemplateNode, context: _SideContext) -> str:
    if isinstance(node, str):
        return node
    html = context.fields.get(node.field, "")
    if isinstance(node, ConditionalSection):
        return _render_nodes(node.parts, context) if is_field_empty(html) == node.negated else ""
    if node.field == "FrontSide":
        return context.front_side
    if node.filters and node.filters[-1] == "type":
        return _format_type_in_marker(node)
    for filter_name in node.filters:
        html = _apply_filter(filter_name, html, node.field, context)
    return html


def _format_type_in_marker(reference: FieldReference) -> str:
    modifiers = reference.filters[:-1]
    if len(modifiers) == 1 and modifiers[0] in _TYPE_IN_MODIFIERS:
        return f"[[type:{modifiers[0]}:{reference.field}]]"
    return f"[[type:{reference.field}]]"


def _apply_filter(filter_name: str, html: str, field_name: str, context: _SideContext) -> str:
    if filter_name == "text":
        return unescape(strip_tags(html)).replace("\xa0", " ")
    if filter_name == "cloze":
        return render_cloze_field(html, context.card_number, context.is_question)
    if filter_name == "cloze-only":
        return ", ".join(list_hidden_texts(html, context.card_number, context.is_question))
    if filter_name in _FURIGANA_TEMPLATES:
        return _replace_furigana(html.replace("&nbsp;", " "), _FURIGANA_TEMPLATES[filter_name])
    if filter_name == "hint" and html.strip():
        link = f'<a class="hint" href="#">{field_name}</a>'
        return f'\n{link}\n<div class="hint" style="display: none">{html}</div>\n'
    if filter_name.startswith("tts "):
        return f"[anki:tts lang={filter_name.removeprefix('tts ')}]{html}[/anki:tts]"
    return html  # any other filter belongs to an add-on, and Anki without that add-on skips it


def _replace_furigana(html: str, template: str) -> str:
    if "[" not in html:
        return html
    return _FURIGANA.sub(
        lambda match: match[0] if match["reading"].startswith("sound:") else match.expand(template), html
    )
