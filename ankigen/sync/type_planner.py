"""Plans the changes to note types. Only templates and CSS are written: any other change forces a full AnkiWeb sync."""

# ruff: noqa: RUF012  (msgspec copies an empty default for each record)

from ankigen.identity.note_types import get_type_hash
from ankigen.lockfile import NoteTypeRecord
from ankigen.model import NoteType
from ankigen.record import Record
from ankigen.sync.base import BaseType
from ankigen.sync.field_merge import Conflict
from ankigen.sync.inputs import CollectionType, Side

CSS_PART = "CSS"


class TypePlan(Record, frozen=True):
    note_type: NoteType
    base: BaseType
    pushes: dict[str, str] = {}  # the text's value, by part
    overwritten_values: dict[str, str] = {}
    conflicts: list[Conflict] = []
    incompatibility: str = ""  # why no note of this type can be synced


def format_part_name(card_name: str, side: str) -> str:
    return f"{side} of {card_name}"


def plan_note_type(
    note_type: NoteType,
    anki_type: CollectionType | None,
    base: BaseType | None,
    record: NoteTypeRecord | None,
    prefer: Side | None,
) -> TypePlan:
    """Return the three-way merge of each part of `note_type`. `record` is the type in the lock before this build."""
    text_parts = _list_parts(note_type)
    if anki_type is None:
        return TypePlan(note_type=note_type, base={name: [value] for name, value in text_parts.items()})
    if incompatibility := _find_incompatibility(note_type, anki_type):
        return TypePlan(note_type=note_type, base=base or {}, incompatibility=incompatibility)

    anki_parts = _list_parts(anki_type)
    inferred_parts = anki_parts if _is_outdated(note_type, anki_type, record) else text_parts
    plan = TypePlan(note_type=note_type, base={}, pushes={}, overwritten_values={}, conflicts=[])
    for name, text_value in text_parts.items():
        anki_value = anki_parts[name]
        base_values = (base or {}).get(name, [inferred_parts[name]])
        is_anki_changed = anki_value not in base_values
        if anki_value == text_value or (is_anki_changed and (text_value == base_values[0] or prefer == "anki")):
            plan.base[name] = [text_value]
        elif is_anki_changed and prefer is None:
            plan.base[name] = base_values
            cause = "changed in the text and in Anki"
            plan.conflicts.append(Conflict(name=name, text_value=text_value, anki_value=anki_value, cause=cause))
        else:
            plan.base[name] = [anki_value, text_value]
            plan.pushes[name] = text_value
            if is_anki_changed or not base:
                plan.overwritten_values[name] = anki_value
    return plan


def _list_parts(note_type: NoteType | CollectionType) -> dict[str, str]:
    parts = {CSS_PART: note_type.css}
    for card in note_type.cards:
        parts[format_part_name(card.name, "Front")] = card.front
        parts[format_part_name(card.name, "Back")] = card.back
    return parts


def _find_incompatibility(note_type: NoteType, anki_type: CollectionType) -> str:
    anki_card_names = {card.name for card in anki_type.cards}
    missing_names = [
        *(f"the field `{name}`" for name in note_type.fields if name not in anki_type.fields),
        *(f"the card `{card.name}`" for card in note_type.cards if card.name not in anki_card_names),
    ]
    if missing_names:
        return f"lacks {' and '.join(missing_names)}"
    if anki_type.is_cloze != bool(note_type.cloze_fields):
        return "is a cloze type" if anki_type.is_cloze else "is not a cloze type"
    return ""


def _is_outdated(note_type: NoteType, anki_type: CollectionType, record: NoteTypeRecord | None) -> bool:
    """Return whether Anki has the previous build of `note_type`, or a version that an import would replace."""
    anki_hash = get_type_hash(note_type._replace(cards=anki_type.cards, css=anki_type.css))
    return bool(record and record.content_hash == anki_hash) or anki_type.modified_time < note_type.modified_time
