"""Resolves the note type that a cell or directive names: a type of the project, or a stock type of Anki."""

import re

from ankigen.config.note_types import NoteTypeRegistry
from ankigen.patterns import define_pattern
from ankigen.record import Record

# Anki translates the names of its stock types, and appends `+` or a checksum to a type that it imports twice.
_BASIC_NAME = define_pattern(r"(?i)(?:basic|einfach|basique|b[aá]sico|basilare|basis|простая|基本|问答题)(?![^\W\d_])")
_CLOZE_NAME = define_pattern(r"(?i)cloze|lückentext|texte à trous|respuesta anidada|omissão|пропуск|穴埋め|填空")
_REVERSED_KEYWORD = define_pattern(r"(?i)revers|invers|invert|umgekehrt|beide richtungen|omgekeerd|обратн|反転|翻转")
_OPTIONAL_KEYWORD = define_pattern(r"(?i)op[tcz]ion|facultati|выбор|任意|可选")
_TYPED_KEYWORD = define_pattern(r"(?i)\btyp(?:e|ed|ing)\b|eintippen|saisi|teclear|digit|ввод|入力|输入")
_STOCK_VARIANT = define_pattern(r"\((?:and|optional) reversed card\)|\(type in the answer\)")
_MAX_NAME_LENGTH = 200


class NoteTypeSelection(Record, frozen=True):
    key: str  # empty if the cells of each row decide between basic and cloze
    flag_fields: tuple[str, ...] = ()
    has_all_fields: bool = False  # ankigen named the type, so the cells are all of its fields, in order
    has_optional_reverse: bool = False  # a non-empty third field requests the reverse card
    is_known: bool = True


def select_note_type(name: str, note_types: NoteTypeRegistry) -> NoteTypeSelection:
    if not name:
        return NoteTypeSelection(key="")
    return _select_project_type(name, note_types) or _select_stock_type(name)


def _select_project_type(name: str, note_types: NoteTypeRegistry) -> NoteTypeSelection | None:
    key, parenthesis, _ = name.partition(" (")  # a generated name is `key (root deck)`
    if parenthesis and key in note_types and not _STOCK_VARIANT.search(name):
        return NoteTypeSelection(key=key, has_all_fields=True)
    slug = re.sub(r"[\W_]+", "-", name).strip("-")
    for spelling in filter(None, (name, slug)):
        try:
            key, flag_fields = note_types.resolve_note_type(spelling[:_MAX_NAME_LENGTH])
        except LookupError:
            continue
        return NoteTypeSelection(key=key, flag_fields=flag_fields, has_all_fields=key not in ("basic", "cloze"))
    return None


def _select_stock_type(name: str) -> NoteTypeSelection:
    if _CLOZE_NAME.search(name):
        return NoteTypeSelection(key="cloze")
    is_basic = bool(_BASIC_NAME.match(name))
    is_reversed = bool(_REVERSED_KEYWORD.search(name))
    has_optional_reverse = is_reversed and bool(_OPTIONAL_KEYWORD.search(name))
    flag_fields = []
    if is_reversed and not has_optional_reverse:
        flag_fields.append("Reversed")
    if is_basic and _TYPED_KEYWORD.search(name):
        flag_fields.append("Typed")
    return NoteTypeSelection(
        key="basic" if is_basic else "",
        flag_fields=tuple(flag_fields),
        has_optional_reverse=has_optional_reverse,
        is_known=is_basic,
    )
