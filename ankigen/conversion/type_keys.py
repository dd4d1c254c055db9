"""Chooses the keys, and so the directory names, of the note types that a conversion takes from Anki.

A reader's keys are stored in locks and cannot change, but they drop part of some names: `Basic+` is `anki-basic-2`.
"""

import unicodedata
from collections.abc import Mapping

from ankigen.anki.apkg_reader.note_types import RESERVED_KEYS, get_generated_type_key
from ankigen.lockfile import Lock, NoteRecord
from ankigen.model import Note, NoteType
from ankigen.pipeline import BuildPlan
from ankigen.system.files import make_portable_name

_MAX_KEY_LENGTH = 80
_KEPT_CATEGORIES = ("L", "M", "N")  # letters, their combining marks, and digits


def rename_note_types(plan: BuildPlan, target_lock: Lock) -> BuildPlan:
    """Return `plan` with each note type from Anki under the key that `target_lock` has for it, or that its name gives."""
    stored_types = {
        note.type: note.origin.type for note in plan.loaded_project.notes if note.origin and note.origin.type
    }
    registry = plan.loaded_project.note_types
    definitions = {key: registry[key] for key in stored_types}
    chosen_keys = {key: _choose_key(note_type, target_lock) or key for key, note_type in stored_types.items()}
    used_keys = {key.casefold() for key in registry if key not in stored_types}
    new_keys = {}
    for key, chosen_key in sorted(chosen_keys.items(), key=lambda item: item[0] != item[1]):  # unchanged keys first
        new_key = chosen_key
        number = 1
        while chosen_key != key and new_key.casefold() in used_keys:
            number += 1
            new_key = f"{chosen_key}-{number}"
        used_keys.add(new_key.casefold())
        if new_key != key:
            registry.add(definitions[key]._replace(key=new_key))
            new_keys[key] = new_key
    return _apply_keys(plan, new_keys) if new_keys else plan


def _choose_key(note_type: NoteType, target_lock: Lock) -> str:
    """Return the key for `note_type`, or an empty string if it should keep its own."""
    if note_type.id in target_lock.types:
        key = target_lock.types[note_type.id].type_key
        return key if key == make_portable_name(key) else ""
    if get_generated_type_key(note_type):
        return ""
    name = unicodedata.normalize("NFC", note_type.name.lower()).replace("+", " plus ")
    text = "".join(character if unicodedata.category(character)[0] in _KEPT_CATEGORIES else " " for character in name)
    slug = "-".join(text.split())[:_MAX_KEY_LENGTH].strip("-")
    if not slug:
        return ""
    return f"anki-{slug}" if slug in RESERVED_KEYS else make_portable_name(slug)


def _apply_keys(plan: BuildPlan, new_keys: Mapping[str, str]) -> BuildPlan:
    def rename_note(note: Note) -> Note:
        return note._replace(type=new_keys.get(note.type, note.type))

    def rename_record(record: NoteRecord) -> NoteRecord:
        return record._replace(type_key=new_keys.get(record.type_key, record.type_key))

    files = [file._replace(notes=list(map(rename_note, file.notes))) for file in plan.loaded_project.files]
    return plan._replace(
        loaded_project=plan.loaded_project._replace(files=files),
        rendered_notes=[rendered._replace(note=rename_note(rendered.note)) for rendered in plan.rendered_notes],
        built_records=list(map(rename_record, plan.built_records)),
        next_records=list(map(rename_record, plan.next_records)),
        type_records={
            type_id: record._replace(type_key=new_keys.get(record.type_key, record.type_key))
            for type_id, record in plan.type_records.items()
        },
    )
