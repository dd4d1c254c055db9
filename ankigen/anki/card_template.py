"""Anki's card template syntax, and which cards a note gets from it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ankigen import limits
from ankigen.model import CardTemplate, NoteType
from ankigen.patterns import define_pattern
from ankigen.record import Record

SPECIAL_FIELDS = frozenset({"FrontSide", "Tags", "Type", "Deck", "Subdeck", "Card", "CardFlag", "CardID"})
# Each tag pattern also matches an HTML comment, without the group, so that the tags inside it are skipped.
_TAG = define_pattern(r"<!--.*?-->|\{\{+(?P<content>.*?)\}\}", re.S)
_ALTERNATIVE_DIRECTIVE = define_pattern(r"\s*(?:\{\{=<% %>=\}\})+")
_ALTERNATIVE_TAG = define_pattern(r"<!--.*?-->|<%\{*(?P<content>.*?)%>", re.S)
_EMPTY_FIELD = define_pattern(r"(?:\s|</?(?:br|div) ?/?>)*", re.I)


class FieldReference(Record, frozen=True):
    """A tag such as `{{Field}}` or `{{filter:Field}}`."""

    field: str
    filters: tuple[str, ...]  # in the order in which Anki applies them


class ConditionalSection(Record, frozen=True):
    """`{{#Field}}…{{/Field}}`, or `{{^Field}}…{{/Field}}` if `negated`."""

    field: str
    negated: bool
    parts: list["TemplateNode"]


TemplateNode = str | FieldReference | ConditionalSection


class CardTemplateError(ValueError):
    """A card template has unbalanced or too deeply nested sections."""


@lru_cache(maxsize=256)
def parse_card_template(template: str) -> list[TemplateNode]:
    """Return the top-level nodes of `template`, the front or back of a card. Raise `CardTemplateError` if invalid."""
    root = ConditionalSection(field="", negated=False, parts=[])
    stack = [root]
    # Anki honours the directive only at the start of a template; `{{…}}` is then plain text.
    directive = _ALTERNATIVE_DIRECTIVE.match(template)
    tag_pattern = _ALTERNATIVE_TAG if directive else _TAG
    offset = directive.end() if directive else 0
    for tag in tag_pattern.finditer(template, offset):
        if tag["content"] is not None:
            stack[-1].parts.append(template[offset : tag.start()])
            _parse_tag(tag, stack)
            offset = tag.end()
    if len(stack) > 1:
        field = stack[-1].field
        closing_tag = f"<%/{field}%>" if directive else f"{{{{/{field}}}}}"
        raise CardTemplateError(f"a section is never closed; add {closing_tag}")
    return [*root.parts, template[offset:]]


def _parse_tag(tag: re.Match[str], stack: list[ConditionalSection]) -> None:
    """Open a section, close one or add a field reference. `stack` holds the root and the open sections."""
    content = tag["content"].strip()
    if content.startswith(("#", "^")):
        if len(stack) > limits.NESTING:
            raise CardTemplateError(f"section {tag[0]} exceeds the nesting depth limit of {limits.NESTING}")
        section = ConditionalSection(field=content[1:].strip(), negated=content.startswith("^"), parts=[])
        stack[-1].parts.append(section)
        stack.append(section)
    elif content.startswith("/"):
        if len(stack) == 1 or stack[-1].field != content[1:].strip():
            raise CardTemplateError(f"{tag[0]} does not close the section that was opened last")
        stack.pop()
    else:
        field, *filters = reversed(content.split(":"))
        stack[-1].parts.append(FieldReference(field=field, filters=tuple(filters)))


def iter_field_references(nodes: list[TemplateNode]) -> Iterator[FieldReference | ConditionalSection]:
    """Yield each of `nodes` and their descendants that names a field, in source order."""
    for node in nodes:
        if not isinstance(node, str):
            yield node
        if isinstance(node, ConditionalSection):
            yield from iter_field_references(node.parts)


def find_cloze_fields(fields: tuple[str, ...], template: str) -> tuple[str, ...]:
    """Return the `fields` to which `template` applies the cloze filter."""
    cloze_fields = {
        node.field
        for node in iter_field_references(parse_card_template(template))
        if isinstance(node, FieldReference) and "cloze" in node.filters
    }
    return tuple(name for name in fields if name in cloze_fields)


def find_back_cloze_fields(fields: tuple[str, ...], card: CardTemplate) -> tuple[str, ...]:
    """Return the `fields` that have the cloze filter only on the back of `card`, if its front has that filter too."""
    front_fields = find_cloze_fields(fields, card.front)
    if not front_fields:
        return ()
    return tuple(name for name in find_cloze_fields(fields, card.back) if name not in front_fields)


def is_field_empty(field: str) -> bool:
    """Return whether the HTML `field` has only whitespace, `<br>` and `<div>` tags, which Anki treats as empty."""
    return not field or (not field[0].isalnum() and _EMPTY_FIELD.fullmatch(field) is not None)


def compute_card_numbers(note_type: NoteType, empty_flags: tuple[bool, ...], has_tags: bool) -> list[int]:
    """Return the 1-based numbers of the cards that Anki generates: those whose front displays a non-empty field.

    `empty_flags` has one value for each field of `note_type`.
    """
    return _compute_card_numbers(note_type.fields, note_type.cards, empty_flags, has_tags)


@lru_cache(maxsize=1024)  # this runs for every note, and a whole note type is slow to hash
def _compute_card_numbers(
    fields: tuple[str, ...], cards: tuple[CardTemplate, ...], empty_flags: tuple[bool, ...], has_tags: bool
) -> list[int]:
    filled_fields = set(SPECIAL_FIELDS - {"FrontSide"})
    if not has_tags:
        filled_fields.remove("Tags")
    for name, is_empty in zip(fields, empty_flags, strict=True):
        if is_empty:
            filled_fields.discard(name)  # a field overrides the special field of the same name
        else:
            filled_fields.add(name)
    return [
        number
        for number, card in enumerate(cards, start=1)
        if _displays_filled_field(parse_card_template(card.front), filled_fields)
    ]


def _displays_filled_field(nodes: list[TemplateNode], filled_fields: set[str]) -> bool:
    for node in nodes:
        if isinstance(node, FieldReference) and node.field in filled_fields:
            return True
        if isinstance(node, ConditionalSection):
            is_visible = (node.field in filled_fields) != node.negated
            if is_visible and _displays_filled_field(node.parts, filled_fields):
                return True
    return False
