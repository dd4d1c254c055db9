"""Reads note types and decks: JSON in the legacy schema, tables with protobuf columns in the current one."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from typing import Any

from ankigen import limits
from ankigen.anki.apkg_reader.protobuf import Message
from ankigen.anki.type_settings import CARD_JSON_KEYS, FIELD_JSON_KEYS, read_json_settings
from ankigen.model import CardSettings, CardTemplate, FieldSettings, NoteType, TypeOptions
from ankigen.record import Record

_JsonObject = dict[str, Any]

_QUERIED_TABLES = ("col", "notes", "cards", "notetypes", "fields", "templates", "decks")
_CLOZE_KIND = 1
_IMAGE_OCCLUSION_STOCK_KIND = 6
# Stock types have no modification time, and must not appear newer than a learner's copy.
_EARLIEST_TIME = 1
_STOCK_LATEX_HEADER = (
    r"\documentclass[12pt]{article}\special{papersize=3in,5in}\usepackage[utf8]{inputenc}\usepackage{amssymb,amsmath}"
    r"\pagestyle{empty}\setlength{\parindent}{0in}\begin{document}"
)
_STOCK_LATEX_FOOTER = r"\end{document}"

# Field numbers of Anki's `Deck.KindContainer` and `Deck.Normal` messages.
_NORMAL_DECK = 1
_DECK_DESCRIPTION = 4


class Deck(Record, frozen=True):
    name: str
    description: str


def read_schema(database: sqlite3.Connection) -> tuple[dict[int, NoteType], dict[int, Deck]]:
    """Return the note types and decks by id. The types have no key, and each field of a cloze type is a cloze field."""
    query = "SELECT lower(name), rootpage > 0 FROM sqlite_master WHERE type != 'trigger'"
    is_stored_by_name = dict(database.execute(query))
    for name in _QUERIED_TABLES:
        if not is_stored_by_name.get(name, True):  # a query of a view might not terminate
            raise ValueError(f"`{name}` is not a stored table")
    if "notetypes" in is_stored_by_name:
        models = _read_note_type_tables(database)
        decks = _read_deck_table(database)
    else:
        models_json, decks_json = database.execute("SELECT models, decks FROM col").fetchone()
        models = json.loads(models_json, strict=False)
        decks = json.loads(decks_json, strict=False)
    return (
        {int(type_id): parse_note_type(int(type_id), model) for type_id, model in models.items()},
        {int(deck_id): _parse_deck(deck) for deck_id, deck in decks.items()},
    )


def coerce_text(value: Any) -> str:
    """Return `value` as text without lone surrogates, which JSON can represent and UTF-8 cannot."""
    return str(value or "").encode(errors="replace").decode()


def _read_note_type_tables(database: sqlite3.Connection) -> dict[int, _JsonObject]:
    """Return the note types by id, as objects of the legacy schema."""
    fields = _read_child_table(database, "fields", _decode_field_config)
    templates = _read_child_table(database, "templates", _decode_template_config)
    query = "SELECT id, name, mtime_secs, config FROM notetypes"
    return {
        type_id: {
            "name": name,
            "mod": modified_time,
            "flds": fields.get(type_id, []),
            "tmpls": templates.get(type_id, []),
            **_decode_note_type_config(Message(config)),
        }
        for type_id, name, modified_time, config in database.execute(query)
    }


def _read_child_table(
    database: sqlite3.Connection, table_name: str, decode_config: Callable[[Message], _JsonObject]
) -> dict[int, list[_JsonObject]]:
    """Return the rows of `table_name` by note type id."""
    rows: dict[int, list[_JsonObject]] = {}
    for type_id, ordinal, name, config in database.execute(f"SELECT ntid, ord, name, config FROM {table_name}"):
        rows.setdefault(type_id, []).append({"ord": ordinal, "name": name, **decode_config(Message(config))})
    return rows


def _decode_note_type_config(config: Message) -> _JsonObject:
    return {
        "type": config.get_integer(1),
        "sortf": config.get_integer(2),
        "css": config.get_text(3),
        "latexPre": config.get_text(5),
        "latexPost": config.get_text(6),
        "latexsvg": config.get_integer(7),
        "originalStockKind": config.get_integer(9),
    }


def _decode_field_config(config: Message) -> _JsonObject:
    return {
        "sticky": config.get_integer(1),
        "rtl": config.get_integer(2),
        "font": config.get_text(3),
        "size": config.get_integer(4),
        "description": config.get_text(5),
        "plainText": config.get_integer(6),
        "collapsed": config.get_integer(7),
        "excludeFromSearch": config.get_integer(8),
        "tag": config.get_integer(10, default=-1),  # 0 is a valid tag
        "preventDeletion": config.get_integer(11),
    }


def _decode_template_config(config: Message) -> _JsonObject:
    return {
        "qfmt": config.get_text(1),
        "afmt": config.get_text(2),
        "bqfmt": config.get_text(3),
        "bafmt": config.get_text(4),
        "did": config.get_integer(5),
        "bfont": config.get_text(6),
        "bsize": config.get_integer(7),
    }


def _read_deck_table(database: sqlite3.Connection) -> dict[int, _JsonObject]:
    """Return the decks by id, as objects of the legacy schema."""
    decks = {}
    for deck_id, name, config in database.execute("SELECT id, name, kind FROM decks"):
        messages = Message(config).get_messages(_NORMAL_DECK)
        description = "".join(message.get_text(_DECK_DESCRIPTION) for message in messages)
        decks[deck_id] = {"name": name.replace("\x1f", "::"), "desc": description}
    return decks


def _parse_deck(deck: _JsonObject) -> Deck:
    return Deck(name=coerce_text(deck["name"]), description=coerce_text(deck.get("desc")))


def parse_note_type(type_id: int, model: _JsonObject) -> NoteType:
    """Return the note type that `model`, an object of the legacy schema, describes."""
    fields = _sort_by_ordinal(model["flds"])
    templates = _sort_by_ordinal(model["tmpls"])
    field_names = tuple(coerce_text(field["name"]) for field in fields)
    cards = tuple(map(_parse_template, templates))
    modified_time = int(model.get("mod") or 0)
    return NoteType(
        key="",
        fields=field_names,
        cards=cards,
        css=coerce_text(model.get("css")),
        cloze_fields=field_names if model.get("type") == _CLOZE_KIND else (),
        name=coerce_text(model["name"]),
        id=type_id if 0 < type_id <= limits.MAX_ID else 0,
        modified_time=modified_time if 0 < modified_time <= limits.MAX_TIME else _EARLIEST_TIME,
        options=_parse_type_options(model, fields, field_names),
        field_settings=read_json_settings(field_names, fields, FieldSettings(), FIELD_JSON_KEYS),
        card_settings=read_json_settings([card.name for card in cards], templates, CardSettings(), CARD_JSON_KEYS),
    )


def _sort_by_ordinal(items: Sequence[_JsonObject]) -> list[_JsonObject]:
    return sorted(items, key=lambda item: item.get("ord") or 0)


def _parse_template(template: _JsonObject) -> CardTemplate:
    return CardTemplate(
        name=coerce_text(template["name"]), front=coerce_text(template["qfmt"]), back=coerce_text(template["afmt"])
    )


def _parse_type_options(model: _JsonObject, fields: Sequence[_JsonObject], field_names: Sequence[str]) -> TypeOptions:
    sort_index = int(model.get("sortf") or 0)
    latex_header = coerce_text(model.get("latexPre"))
    latex_footer = coerce_text(model.get("latexPost"))
    return TypeOptions(
        sort_field=field_names[sort_index] if 0 < sort_index < len(field_names) else "",
        right_to_left=tuple(name for name, field in zip(field_names, fields, strict=True) if field.get("rtl")),
        latex_header="" if "".join(latex_header.split()) == _STOCK_LATEX_HEADER else latex_header,
        latex_footer="" if latex_footer.strip() == _STOCK_LATEX_FOOTER else latex_footer,
        latex_svg=bool(model.get("latexsvg")),
        image_occlusion=model.get("originalStockKind") == _IMAGE_OCCLUSION_STOCK_KIND,
    )
