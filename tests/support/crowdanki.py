"""Writes CrowdAnki exports, and puts them into a collection as that add-on does."""

import json
import shutil

_AN_HOUR = 3600


def make_model(name, field_names, cards, uuid=None, is_cloze=False):
    """`cards` has the front and the back of each template, by name."""
    return {
        "__type__": "NoteModel",
        "crowdanki_uuid": uuid or name,
        "name": name,
        "type": int(is_cloze),
        "css": ".card { color: navy }",
        "flds": [{"name": field_name, "ord": index} for index, field_name in enumerate(field_names)],
        "tmpls": [
            {"name": card_name, "ord": index, "qfmt": front, "afmt": back}
            for index, (card_name, (front, back)) in enumerate(cards.items())
        ],
    }


def make_note(guid, model, fields, tags=()):
    return {"guid": guid, "note_model_uuid": model["crowdanki_uuid"], "fields": list(fields), "tags": list(tags)}


def make_deck(name, notes, children=(), **values):
    return {
        "__type__": "Deck",
        "children": list(children),
        "crowdanki_uuid": name,
        "name": name,
        "notes": notes,
    } | values


def write_export(directory, deck, media=()):
    (directory / "media").mkdir(parents=True, exist_ok=True)
    for name, content in dict(media).items():
        (directory / "media" / name).write_bytes(content)
    (directory / "deck.json").write_text(json.dumps(deck, indent=4), encoding="utf-8")
    return directory / "deck.json"


def import_export(learner, directory):
    """Import the export in `directory`, an hour ago. Note types and notes get ids of the learner's own."""
    collection = learner.col
    root_deck = json.loads((directory / "deck.json").read_text(encoding="utf-8"))
    models = {}
    for values in root_deck["note_models"]:
        model = collection.models.new(values["name"]) | values
        model["flds"] = [collection.models.new_field("") | field for field in values["flds"]]
        model["tmpls"] = [collection.models.new_template("") | template for template in values["tmpls"]]
        models[values["crowdanki_uuid"]] = collection.models.get(collection.models.add_dict(model).id)
    _import_notes(collection, root_deck, root_deck["name"], models)
    shutil.copytree(directory / "media", collection.media.dir(), dirs_exist_ok=True)
    collection.db.execute("update notes set mod = mod - ?", _AN_HOUR)


def _import_notes(collection, deck, deck_name, models):
    for child in deck["children"]:
        _import_notes(collection, child, f"{deck_name}::{child['name']}", models)
    for values in deck["notes"]:
        if not collection.db.scalar("select id from notes where guid = ?", values["guid"]):
            note = collection.new_note(models[values["note_model_uuid"]])
            note.guid, note.fields, note.tags = values["guid"], values["fields"], values["tags"]
            collection.add_note(note, collection.decks.id(deck_name))
