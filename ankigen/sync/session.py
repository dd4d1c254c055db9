"""One sync: read, plan, save the pending writes, write, and read back."""

from collections.abc import Callable, Sequence, Set

from ankigen.diagnostics import InputError, make_error, make_warning
from ankigen.pipeline import BuildPlan
from ankigen.project.discovery import Project
from ankigen.project.lock_update import commit_next_lock
from ankigen.project.match_history import save_automatic_matches
from ankigen.record import Record
from ankigen.sync import report
from ankigen.sync.client import AnkiClient, make_action
from ankigen.sync.collection_reader import CollectionReader
from ankigen.sync.first_base import list_user_added_ids
from ankigen.sync.hazards import Routing, WebSync, route_writes, sync_with_ankiweb
from ankigen.sync.inputs import RemovedNote, SyncOptions
from ankigen.sync.packages import PackageChannel
from ankigen.sync.planner import NotePlan, Outcome, SyncPlan, plan_sync
from ankigen.sync.push import Pusher, list_overwritten_values
from ankigen.sync.releases import OVERRIDE_ADVICE, ReleaseOrder
from ankigen.sync.report import Change, ChangeType, SyncResult
from ankigen.sync.state import Profile, SyncState, list_synced_profiles
from ankigen.sync.text_side import build_text_side, is_package_source
from ankigen.system.files import get_display_path

_MAX_UNFORCED_REMOVALS = 10
_WEB_SYNC_REASON = "its cards could lose another device's reviews; sync Anki with AnkiWeb, and sync again"
_OLDER_NOTE_REASON = f"an earlier sync had a later version of it; {OVERRIDE_ADVICE}"
_NOT_STORED_REASON = "Anki does not have what was written; sync again"


class OpenCollection(Record, frozen=True):
    profile: Profile
    note_ids: set[int]


def read_open_collection(client: AnkiClient) -> OpenCollection:
    actions = [make_action("getActiveProfile"), make_action("getMediaDirPath"), make_action("findNotes", query="")]
    name, media_directory, note_ids = client.invoke_actions(actions)
    return OpenCollection(profile=Profile(name=name, media_directory=media_directory), note_ids=set(note_ids))


def open_state(client: AnkiClient, profile: Profile, project: Project, options: SyncOptions) -> SyncState:
    """Return the state for `profile`. Raise `InputError` if `project` was only synced with other profiles."""
    state = SyncState(project.root, profile)
    if not state.is_saved and not options.force:
        synced_names = list_synced_profiles(project.root)
        if synced_names and profile.name not in synced_names:
            message = (
                f'Anki has the profile "{profile.name}" open, but this project is synced with "{min(synced_names)}"; '
                "switch profiles, or pass --force to sync with both"
            )
            raise client.create_error("anki-profile", message)
    return state


class SyncSession:
    """The caller holds the lock of the project's directory. `plan_text` raises `InputError` on an error in the source."""

    def __init__(
        self, client: AnkiClient, state: SyncState, options: SyncOptions, plan_text: Callable[[], BuildPlan]
    ) -> None:
        self._client = client
        self._state = state
        self._options = options
        self._plan_text = plan_text
        self._channel = PackageChannel(client, state.profile.media_directory)
        self._reader = CollectionReader(client, self._channel, state, options)
        self._result = SyncResult(profile=state.profile.name)
        self._release_order: ReleaseOrder | None = None  # if the source is a package
        self._older_guids: set[str] = set()
        self._undeletion_reasons: dict[str, str] = {}  # by GUID: why a backup was not imported

    def run_sync(self, project: Project, existing_ids: Set[int]) -> SyncResult:
        """`existing_ids` has the ids of all notes in Anki."""
        with self._reader.prefetch_times(project.get_relative_path(project.source), existing_ids):
            self._read_text()
        self._check_release_order()
        self._read_anki()
        self._complete_hand_import()
        web_sync = None
        if self._plan.has_writes and not self._options.dry_run:
            web_sync = self._sync_with_ankiweb()
            self._undelete_notes()
        if self._options.pull and self._has_changes_in_anki() and self._pull_changes():
            self._read_text()
            self._read_anki()
            if self._plan.has_writes and web_sync is None:
                web_sync = self._sync_with_ankiweb()
        self._push_changes(web_sync.error if web_sync else "")
        self._add_findings()
        return self._result

    def _read_text(self) -> None:
        self._build = self._plan_text()
        self._text = build_text_side(self._build, self._state.notes)

    def _read_anki(self) -> None:
        self._collection = self._reader.read_collection(self._text)
        self._plan = plan_sync(self._state.notes, self._state.types, self._text, self._collection, self._options)
        self._check_removal_count()

    def _check_release_order(self) -> None:
        if is_package_source(self._build):
            self._release_order = ReleaseOrder(self._build, self._text, self._state)
            if self._options.prefer != "text":
                self._older_guids = self._release_order.select_older_guids()

    def _complete_hand_import(self) -> None:
        """Plan again with the moves and removals that an import by hand left out."""
        merged_guids = [plan.guid for plan in self._plan.notes if plan.base and plan.guid in self._collection.notes]
        guids = [guid for guid in merged_guids if guid in self._text.notes and guid not in self._state.notes]
        is_new_release = self._release_order is not None and self._release_order.is_new_release
        if not guids and not is_new_release:
            return
        from ankigen.sync.hand_imports import find_missed_moves, find_missed_removals

        moves = find_missed_moves(self._build, self._text, self._collection, guids, self._reader)
        self._result.problems += moves.problems
        text = self._text._replace(earlier_decks=moves.earlier_decks)
        if is_new_release:
            removals = find_missed_removals(self._build, text, self._collection, self._state.notes, self._reader)
            self._result.problems += removals.problems
            self._state.update_notes(removals.bases)
            notes = {guid: RemovedNote(note_id=base.note_id, file=base.file) for guid, base in removals.bases.items()}
            text = text._replace(removed_notes={**text.removed_notes, **notes})
        if text != self._text:
            self._text = text
            self._read_anki()

    def _undelete_notes(self) -> None:
        """Import the backup of each deleted note whose text has returned, and plan again."""
        plans = [plan for plan in self._plan.notes if plan.outcome is Outcome.UNDELETE]
        if not plans:
            return
        from ankigen.sync.backups import undelete_notes

        routing = self._route_writes(plans)
        self._undeletion_reasons = routing.held_reasons
        guids = [plan.guid for plan in routing.imported]
        self._result.problems += undelete_notes(guids, self._text, self._collection, self._channel, self._state)
        self._read_anki()
        report.add_undeletions(self._result, set(guids), self._plan, self._text, self._collection)

    def _route_writes(self, plans: Sequence[NotePlan]) -> Routing:
        return route_writes(plans, self._text, self._collection, self._build.media, self._client, self._channel)

    def _sync_with_ankiweb(self) -> WebSync:
        web_sync = sync_with_ankiweb(self._client)
        if web_sync.is_logged_in:
            self._result.uses_ankiweb = True
            self._options = self._options._replace(uses_ankiweb=True)
            self._read_anki()
        if web_sync.error:
            message = f"Anki could not sync with AnkiWeb, so no card is moved or suspended: {web_sync.error}"
            self._result.problems.append(make_warning(self._client.url, 0, "ankiweb", message))
        return web_sync

    def _check_removal_count(self) -> None:
        count = sum(plan.outcome in (Outcome.SUSPEND, Outcome.DELETE) for plan in self._plan.notes)
        if count <= _MAX_UNFORCED_REMOVALS or self._options.force:
            return
        message = (
            f"{count:,} notes were removed from the text, over the limit of {_MAX_UNFORCED_REMOVALS}, so nothing is "
            f"synced; pass --force to {'delete' if self._options.delete else 'suspend'} them in Anki"
        )
        error = make_error(get_display_path(self._build.loaded_project.project.source), 0, "many-removals", message)
        if not self._options.dry_run:
            raise InputError(error)
        self._result.problems.append(error)

    def _has_changes_in_anki(self) -> bool:
        return bool(self._collection.added_note_ids) or any(plan.kept_names for plan in self._plan.notes)

    def _pull_changes(self) -> bool:
        """Return whether a source file changed."""
        from ankigen.sync.pull import Puller

        if not self._options.dry_run:
            self._save_plan()
            self._save_matches()
        puller = Puller(self._build, self._text, self._collection, self._state, self._channel, self._result)
        has_changes = puller.pull_changes(self._plan, self._options.dry_run)
        if self._options.dry_run:  # list no change as both pulled and kept
            guids = {note.guid for note in puller.pulled_notes}
            notes = [plan._replace(kept_names=[]) if plan.guid in guids else plan for plan in self._plan.notes]
            self._plan = self._plan._replace(notes=notes)
            added_note_ids = set(self._collection.added_note_ids) - {note.id for note in puller.pulled_notes}
            self._collection = self._collection._replace(added_note_ids=sorted(added_note_ids))
        return has_changes

    def _push_changes(self, web_sync_error: str) -> None:
        writes = [plan for plan in self._plan.notes if plan.has_writes]
        held_reasons = {plan.guid: _WEB_SYNC_REASON for plan in writes if web_sync_error and plan.changes_cards}
        held_reasons |= {plan.guid: _OLDER_NOTE_REASON for plan in writes if plan.guid in self._older_guids}
        if not self._options.dry_run:
            for plan in writes:
                if plan.outcome is Outcome.UNDELETE:
                    held_reasons[plan.guid] = self._undeletion_reasons.get(plan.guid, _NOT_STORED_REASON)
            writes = [plan for plan in writes if plan.guid not in held_reasons]
            routing = self._route_writes(writes)
            held_reasons |= routing.held_reasons
            writes = [plan for plan in writes if plan.guid not in held_reasons]
            self._save_plan(added_guids={plan.guid for plan in routing.imported})
            self._commit_lock()
            if writes or any(plan.pushes for plan in self._plan.types):
                self._write_notes(writes, routing)
                held_reasons |= self._read_back(writes)
        report.add_writes(self._result, self._plan, held_reasons, self._text, self._collection)

    def _save_plan(self, added_guids: Set[str] = frozenset()) -> None:
        """Save the bases of the plan, before the lock changes: a first sync infers them from the previous lock."""
        notes = [note for note in self._plan.notes if note.outcome is not Outcome.ADD or note.guid in added_guids]
        plan = self._plan._replace(notes=notes)
        if values := list_overwritten_values(plan, self._collection):
            self._result.saved_paths.add(self._state.save_overwritten_values(values))
        self._save_bases(plan)
        if self._release_order:
            self._release_order.save_release()

    def _save_bases(self, plan: SyncPlan) -> None:
        self._state.update_notes({note.guid: note.base for note in plan.notes})
        self._state.update_types({str(type_plan.note_type.id): type_plan.base for type_plan in plan.types})
        self._state.save_changes()

    def _commit_lock(self) -> None:
        """Anki must never get a GUID that is in no lock. A package has its own GUIDs."""
        build = self._build
        if not is_package_source(build):
            commit_next_lock(build.loaded_project.project, build.previous_lock, build.format_next_lock())
            self._save_matches()

    def _save_matches(self) -> None:
        """`ankigen resolve --new` needs the record that an automatic match replaced."""
        build = self._build
        save_automatic_matches(build.loaded_project.project, build.automatic_matches, build.type_records)

    def _write_notes(self, writes: Sequence[NotePlan], routing: Routing) -> None:
        text, collection = self._text, self._collection
        pusher = Pusher(self._client, self._channel, self._reader, self._state, self._build)
        if notes := {plan.guid: collection.notes[plan.guid] for plan in writes if plan.outcome is Outcome.DELETE}:
            from ankigen.sync.backups import back_up_notes

            self._result.saved_paths.update(back_up_notes(notes, self._channel, self._state))
        pusher.change_cards(writes, text, collection)
        pusher.update_notes(routing.updated, text, collection)
        if routing.imported:
            pusher.import_notes(routing.imported, text, collection)
        for plan in self._plan.types:
            if plan.pushes:
                pusher.update_type(plan, collection.types[plan.note_type.id])

    def _read_back(self, writes: Sequence[NotePlan]) -> dict[str, str]:
        """Advance the base of each of `writes` that Anki has stored. Return a reason for each other GUID."""
        guids = {plan.guid for plan in writes}
        text = self._text._replace(
            notes={guid: self._text.notes[guid] for guid in guids & self._text.notes.keys()},
            removed_notes={guid: self._text.removed_notes[guid] for guid in guids & self._text.removed_notes.keys()},
        )
        collection = self._reader.read_collection(text)
        plan = plan_sync(self._state.notes, self._state.types, text, collection, self._options._replace(prefer=None))
        self._save_bases(plan)
        for type_plan in plan.types:
            if type_plan.pushes:
                subject = report.describe_type(type_plan.note_type)
                self._result.problems.append(report.make_unsynced_error(subject, _NOT_STORED_REASON))
        return {note.guid: _NOT_STORED_REASON for note in plan.notes if note.has_writes or note.conflicts}

    def _add_findings(self) -> None:
        result = self._result
        result.note_count = len(self._text.notes)
        result.problems[:0] = self._build.diagnostics
        for type_plan in self._plan.types:
            report.add_type_findings(result, type_plan)
        for plan in self._plan.notes:
            if plan.guid in self._text.notes or plan.outcome is Outcome.PULLED_NOTE_MISSING:
                report.add_note_findings(result, plan, self._text, self._collection)
        report.add_withheld_deletions(result, self._plan, self._text, self._collection)
        report.add_empty_card_notice(result, self._build)
        note_ids = list_user_added_ids(self._collection, self._state.guids)
        for note in self._reader.read_notes(note_ids).values():
            result.changes.append(Change(change_type=ChangeType.KEPT_NOTE, subject=report.describe_anki_note(note)))
