"""Decides how each note is written, and holds back the writes that Anki's current state makes unsafe."""

from collections.abc import Mapping, Sequence

from ankigen.model import MediaFile
from ankigen.record import Record
from ankigen.sync.client import AnkiClient, RequestTimeoutError, make_action
from ankigen.sync.inputs import CollectionSide, TextSide
from ankigen.sync.packages import PackageChannel
from ankigen.sync.planner import NotePlan
from ankigen.sync.push import select_media

WEB_SYNC_TIMEOUT_SECONDS = 60.0
_MAX_DIRECT_UPDATES = 20  # each takes 5 ms or more, and a package about 200 ms for any number
_NO_LOGIN_ERROR = "auth not configured"
_FULL_SYNC_ERROR = "Sync status"
_OPEN_EDITOR_REASON = "an editor is open in Anki; close its Browse, Add and Edit windows, and sync again"


class WebSync(Record, frozen=True):
    is_logged_in: bool
    error: str = ""


class Routing(Record, frozen=True):
    imported: list[NotePlan]
    updated: list[NotePlan]
    held_reasons: dict[str, str]  # by GUID


def sync_with_ankiweb(client: AnkiClient) -> WebSync:
    """Fetch other devices' changes. Of two changes to a card the later wins whole, so a move would undo a review."""
    try:
        error = client.send_action(make_action("sync"), WEB_SYNC_TIMEOUT_SECONDS).error
    except RequestTimeoutError:  # the new add-on does not respond while Anki asks about a full sync
        return WebSync(is_logged_in=True, error=f"no response within {WEB_SYNC_TIMEOUT_SECONDS:g} s")
    if _NO_LOGIN_ERROR in error:
        return WebSync(is_logged_in=False)
    return WebSync(is_logged_in=True, error="it requires a full sync" if _FULL_SYNC_ERROR in error else error)


def route_writes(
    plans: Sequence[NotePlan],
    text: TextSide,
    collection: CollectionSide,
    media: Mapping[str, MediaFile],
    client: AnkiClient,
    channel: PackageChannel,
) -> Routing:
    """Return which of `plans` are written with a package, which directly, and which not now."""
    updates = [plan for plan in plans if plan.updates_note]
    required_guids = {plan.guid for plan in plans if plan.creates_note}
    required_guids |= _select_guids_with_new_media(updates, media, client)
    prefers_package = len(updates) > _MAX_DIRECT_UPDATES
    selected_guids = {guid for guid, note in collection.notes.items() if note.id in collection.selected_note_ids}
    is_import_blocked = bool(required_guids or prefers_package or selected_guids) and channel.is_editor_blocking()

    routing = Routing(imported=[], updated=[], held_reasons={})
    for plan in plans:
        import_obstacle = _OPEN_EDITOR_REASON if is_import_blocked else _find_type_obstacle(plan, text, collection)
        if plan.guid in selected_guids and not is_import_blocked and (plan.updates_note or plan.guid not in text.notes):
            # The old add-on reports success, and the editor then saves its own copy of the note.
            routing.held_reasons[plan.guid] = "it is selected in Anki's browser; close that window, and sync again"
        elif plan.guid in required_guids and import_obstacle:
            routing.held_reasons[plan.guid] = import_obstacle
        elif plan.guid in required_guids or (plan.updates_note and prefers_package and not import_obstacle):
            routing.imported.append(plan)
        elif plan.updates_note:
            routing.updated.append(plan)
    return routing


def _find_type_obstacle(plan: NotePlan, text: TextSide, collection: CollectionSide) -> str:
    anki_type = collection.types.get(text.notes[plan.guid].note.type.id) if plan.guid in text.notes else None
    if anki_type is None or not anki_type.has_duplicate:
        return ""
    return (
        f"an import would merge the note type `{anki_type.name}+` into `{anki_type.name}` and force a full AnkiWeb "
        'sync; import the package of `ankigen build` with "Merge note types" switched on, and sync again'
    )


def _select_guids_with_new_media(
    plans: Sequence[NotePlan], media: Mapping[str, MediaFile], client: AnkiClient
) -> set[str]:
    """Return the notes that need a package for their media: `storeMediaFile` limits the size and changes names."""
    names_by_guid = {plan.guid: select_media(plan.pushes.values(), media).keys() for plan in plans}
    if not any(names_by_guid.values()):
        return set()
    existing_names = set(client.invoke_action("getMediaFilesNames", pattern="*"))
    return {guid for guid, names in names_by_guid.items() if not names <= existing_names}
