"""Applies a sync plan to Anki."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from urllib.parse import unquote

from ankigen.anki.card_template import compute_card_numbers, is_field_empty
from ankigen.model import AnkiNote, MediaFile, NoteType
from ankigen.pipeline import BuildPlan
from ankigen.project.record_annotations import list_field_media
from ankigen.sync.client import Action, AnkiClient, make_action
from ankigen.sync.collection_reader import CollectionReader
from ankigen.sync.first_base import collect_build_times, list_cloze_numbers
from ankigen.sync.inputs import REMOVED_TAG, CollectionNote, CollectionSide, CollectionType, TextSide
from ankigen.sync.packages import PackageChannel, create_temporary_directory
from ankigen.sync.planner import NotePlan, Outcome, SyncPlan
from ankigen.sync.state import OverwrittenValue, SyncState
from ankigen.sync.type_planner import CSS_PART, TypePlan, format_part_name

_UPDATE_BATCH_SIZE = 50  # Anki's window is unresponsive during a request
_OLDEST_TIME = 1


class Pusher:
    """Writes to Anki. The caller saves the base of each plan first, and reads the result back."""

    def __init__(
        self, client: AnkiClient, channel: PackageChannel, reader: CollectionReader, state: SyncState, build: BuildPlan
    ) -> None:
        self._client = client
        self._channel = channel
        self._reader = reader
        self._state = state
        self._build = build

    def update_type(self, plan: TypePlan, anki_type: CollectionType) -> None:
        if plan.note_type.media:
            existing_names = set(self._client.invoke_action("getMediaFilesNames", pattern="*"))
            for file in plan.note_type.media:
                if file.name not in existing_names:
                    self._channel.store_file(file)
        templates: dict[str, dict[str, str]] = {}
        for card in plan.note_type.cards:
            for side in ("Front", "Back"):
                if (part_name := format_part_name(card.name, side)) in plan.pushes:
                    templates.setdefault(card.name, {})[side] = plan.pushes[part_name]
        if templates:
            self._client.invoke_action("updateModelTemplates", model={"name": anki_type.name, "templates": templates})
        if CSS_PART in plan.pushes:
            self._client.invoke_action(
                "updateModelStyling", model={"name": anki_type.name, "css": plan.pushes[CSS_PART]}
            )

    def change_cards(self, plans: Sequence[NotePlan], text: TextSide, collection: CollectionSide) -> None:
        """Move, suspend, unsuspend and delete."""
        card_ids_by_deck: dict[str, list[int]] = {}
        for plan in plans:
            if plan.moved_card_ids:
                card_ids_by_deck.setdefault(text.notes[plan.guid].note.deck, []).extend(plan.moved_card_ids)
        actions = [make_action("changeDeck", cards=card_ids, deck=deck) for deck, card_ids in card_ids_by_deck.items()]
        for outcome, action_name in ((Outcome.SUSPEND, "suspend"), (Outcome.RESTORE, "unsuspend")):
            if card_ids := [card_id for plan in plans if plan.outcome is outcome for card_id in plan.toggled_card_ids]:
                actions.append(make_action(action_name, cards=card_ids))
        if note_ids := [collection.notes[plan.guid].id for plan in plans if plan.outcome is Outcome.SUSPEND]:
            actions.append(make_action("addTags", notes=note_ids, tags=REMOVED_TAG))
        if note_ids := [collection.notes[plan.guid].id for plan in plans if plan.outcome is Outcome.DELETE]:
            actions.append(make_action("deleteNotes", notes=note_ids))
        self._client.invoke_actions(actions)

    def update_notes(self, plans: Sequence[NotePlan], text: TextSide, collection: CollectionSide) -> None:
        """Write only the changed fields and tags of `plans`."""
        seconds, fraction = divmod(time.time(), 1)
        if int(seconds) in _collect_reserved_times(plans, text):
            time.sleep(1 - fraction)  # Anki gives an updated note the current time
        for start in range(0, len(plans), _UPDATE_BATCH_SIZE):
            batch = plans[start : start + _UPDATE_BATCH_SIZE]
            notes = [collection.notes[plan.guid] for plan in batch]
            actions = [action for plan, note in zip(batch, notes, strict=True) for action in _format_update(plan, note)]
            # A failed update, as of a note that was just deleted, is found when the result is read back.
            responses = self._client.send_actions([_make_read_action(notes), *actions])
            replaced_notes = self._reader.parse_notes(self._client.get_result(responses[0]))
            self._restore_concurrent_edits(batch, collection, replaced_notes, is_whole_note=False)

    def import_notes(self, plans: Sequence[NotePlan], text: TextSide, collection: CollectionSide) -> None:
        """Add or update the notes of `plans` with one package, which also carries their media."""
        from ankigen.anki.apkg_writer import write_package

        reserved_times = _collect_reserved_times(plans, text)
        notes = [_build_package_note(plan, text, collection, reserved_times) for plan in plans]
        media = select_package_media(notes, self._build.media)
        positions = [text.notes[plan.guid].position + 1 for plan in plans]
        updates = [plan for plan in plans if plan.outcome is not Outcome.ADD]
        with create_temporary_directory() as directory:
            path = directory / "sync.apkg"
            with path.open("wb") as file:
                write_package(file, notes, self._build.loaded_project.descriptions, media, positions)
            read_action = _make_read_action(collection.notes[plan.guid] for plan in updates)
            [response] = self._channel.import_package(path, [read_action])
        replaced_notes = self._reader.parse_notes(self._client.get_result(response))
        self._restore_concurrent_edits(updates, collection, replaced_notes, is_whole_note=True)

    def _restore_concurrent_edits(
        self,
        plans: Sequence[NotePlan],
        collection: CollectionSide,
        replaced_notes: Mapping[int, CollectionNote],
        is_whole_note: bool,
    ) -> None:
        """Write back what was edited in Anki between the read of `collection` and the write of `plans`.

        AnkiConnect has no conditional write, so each write request starts by reading `replaced_notes`.
        """
        actions: list[Action] = []
        values = []
        for plan in plans:
            planned_note = collection.notes[plan.guid]
            note = replaced_notes.get(planned_note.id, planned_note)
            fields = {
                name: html
                for name, html in note.fields.items()
                if html != planned_note.fields.get(name) and (is_whole_note or name in plan.pushes)
            }
            values += [OverwrittenValue(note_id=note.id, name=name, value=html) for name, html in fields.items()]
            added_tags = [tag for tag in note.tags if is_whole_note and tag not in planned_note.tags]
            actions += _format_update(NotePlan(guid=plan.guid, base=None, pushes=fields, added_tags=added_tags), note)
        if values:
            self._state.save_overwritten_values(values)
        self._client.invoke_actions(actions)


def select_media(fields: Iterable[str], media: Mapping[str, MediaFile]) -> dict[str, MediaFile]:
    """Return those of `media` that the HTML of `fields` refers to."""
    names = set(list_field_media(fields)) if media else set()
    return {name: media[name] for name in names | set(map(unquote, names)) if name in media}


def list_overwritten_values(plan: SyncPlan, collection: CollectionSide) -> list[OverwrittenValue]:
    """Return the values that `plan` replaces and that may have been typed in Anki."""
    values = []
    for note_plan in plan.notes:
        for name in note_plan.overwritten_names:
            note = collection.notes[note_plan.guid]
            values.append(OverwrittenValue(note_id=note.id, name=name, value=note.fields[name]))
    for type_plan in plan.types:
        for name, value in type_plan.overwritten_values.items():
            values.append(OverwrittenValue(note_id=0, name=f"{name} of {type_plan.note_type.name}", value=value))
    return values


def _collect_reserved_times(plans: Sequence[NotePlan], text: TextSide) -> Set[int]:
    """Return the modified times that a note with `kept_names` must not get: a first sync reads them as unedited."""
    return collect_build_times(text) if any(plan.kept_names for plan in plans) else frozenset()


def _make_read_action(notes: Iterable[CollectionNote]) -> Action:
    return make_action("notesInfo", notes=[note.id for note in notes])


def _format_update(plan: NotePlan, note: CollectionNote) -> Iterator[Action]:
    if plan.pushes:
        yield make_action("updateNoteFields", note={"id": note.id, "fields": plan.pushes})
    added_tags = plan.added_tags
    if plan.removed_tags:
        yield make_action("removeTags", notes=[note.id], tags=" ".join(plan.removed_tags))
        added_tags = _merge_tags(plan, note)  # the old add-on also removes the children of a tag
    if added_tags:
        yield make_action("addTags", notes=[note.id], tags=" ".join(added_tags))


def _merge_tags(plan: NotePlan, note: CollectionNote) -> list[str]:
    return [tag for tag in note.tags if tag not in plan.removed_tags] + plan.added_tags


def convert_to_anki_type(note_type: NoteType, anki_type: CollectionType) -> NoteType:
    """Return `note_type` with the definition of `anki_type`.

    An import merges any other definition into Anki's, which empties an added field or forces a full AnkiWeb sync.
    """
    return note_type._replace(
        name=anki_type.name,
        fields=anki_type.fields,
        cards=anki_type.cards,
        css=anki_type.css,
        modified_time=_OLDEST_TIME,  # Anki keeps the newer definition
    )


def _build_package_note(
    plan: NotePlan, text: TextSide, collection: CollectionSide, reserved_times: Set[int]
) -> AnkiNote:
    """Return the merged note, with the note type as Anki has it."""
    text_note = text.notes[plan.guid]
    note = text_note.note
    anki_type = collection.types.get(note.type.id)
    if anki_type is None:
        return note
    fields = text_note.get_fields()
    if anki_note := collection.notes.get(plan.guid):
        fields = anki_note.fields | plan.pushes
        modified_time = max(note.modified_time, anki_note.modified_time + 1)  # Anki imports only a newer note
        while plan.kept_names and modified_time in reserved_times:
            modified_time += 1
        note = note._replace(id=anki_note.id, modified_time=modified_time, tags=tuple(_merge_tags(plan, anki_note)))
    note_type = convert_to_anki_type(note.type, anki_type)
    values = [fields.get(name, "") for name in note_type.fields]
    if note_type.cloze_fields:
        card_numbers = sorted(set(list_cloze_numbers(fields, note.type)))
    else:
        card_numbers = compute_card_numbers(note_type, tuple(map(is_field_empty, values)), bool(note.tags))
    return note._replace(type=note_type, fields=values, card_numbers=card_numbers or note.card_numbers)


def select_package_media(notes: Sequence[AnkiNote], media: Mapping[str, MediaFile]) -> dict[str, MediaFile]:
    """Return the files of `media` that `notes` use, and those of their note types."""
    field_media = select_media((html for note in notes for html in note.fields), media)
    note_types = {note.type.id: note.type for note in notes}.values()
    return field_media | {file.name: file for note_type in note_types for file in note_type.media}
