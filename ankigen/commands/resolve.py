"""`ankigen resolve`: decides whether a note is an edit of an older one. It writes only the lock."""

from collections.abc import Collection, Sequence

from ankigen.diagnostics import Diagnostic, InputError, format_excerpt, make_error
from ankigen.identity.decisions import RecordEditor
from ankigen.lockfile import Doubt, Lock, NoteRecord, format_lock, list_doubts, parse_lock, read_lock
from ankigen.pipeline import get_build_time, plan_build
from ankigen.project.cache import load_cache
from ankigen.project.discovery import Project, locate_project
from ankigen.project.lock_update import commit_next_lock
from ankigen.project.match_history import find_replaced_records
from ankigen.record import Record
from ankigen.sync.state import list_synced_guids
from ankigen.syntax.placeholders import strip_cloze_markers
from ankigen.system import git
from ankigen.system.atomic import lock_directory
from ankigen.system.files import StrPath, get_display_path


class ResolveResult(Record, frozen=True):
    same: list[Doubt]  # the notes that took the identity of their `old_record`
    new: list[NoteRecord]  # the notes that are now new, with their final GUIDs
    remaining_count: int  # of the doubts in the lock


def find_doubts(
    src: StrPath | None = None, *, deck: str | None = None, format: str | None = None, separator: str | None = None
) -> list[Doubt]:
    """Return the doubts that a build of `src` would leave in the lock."""
    return list_doubts(_plan_next_lock(locate_project(src, separator), deck, format).notes)


def resolve_doubts(
    src: StrPath | None = None,
    *,
    same: Sequence[str] = (),
    new: Sequence[str] = (),
    force: bool = False,
    deck: str | None = None,
    format: str | None = None,
    separator: str | None = None,
) -> ResolveResult:
    """Apply the decisions for the GUIDs in `same` and `new`. Raise `InputError`, and write nothing, if one is invalid."""
    project = locate_project(src, separator)
    with lock_directory(project.root):
        stored_lock = lock = read_lock(get_display_path(project.lock_path))
        # `check` and a failed `build --strict` report doubts that no lock has yet, and a merged lock needs a build.
        doubt_guids = _index_doubts(lock).keys()
        known_guids = doubt_guids | {record.guid for record in lock.notes if not record.removed}
        if lock.versions or not (set(same) <= doubt_guids and set(new) <= known_guids):
            lock = _plan_next_lock(project, deck, format)
        resolver = _Resolver(project, lock, force)
        merged_doubts = resolver.merge_notes(same)
        new_records = resolver.separate_notes(new)
        if resolver.errors:
            raise InputError(*resolver.errors)
        records = resolver.editor.list_records()
        commit_next_lock(project, stored_lock, format_lock(records, lock.types, lock))
    return ResolveResult(same=merged_doubts, new=new_records, remaining_count=len(list_doubts(records)))


def _plan_next_lock(project: Project, deck: str | None, format: str | None) -> Lock:
    plan = plan_build(project, deck, format, load_cache(project.source))
    plan.raise_on_errors()
    return plan.previous_lock._replace(notes=plan.next_records, types=plan.type_records)


def _index_doubts(lock: Lock) -> dict[str, Doubt]:
    """Return each doubt of `lock` under the GUIDs of both its notes."""
    return {record.guid: doubt for doubt in list_doubts(lock.notes) for record in (doubt.old_record, doubt.new_record)}


class _Resolver:
    def __init__(self, project: Project, lock: Lock, force: bool) -> None:
        self.editor = RecordEditor(lock.notes)
        self.errors: list[Diagnostic] = []
        self._project = project
        self._force = force
        self._doubts = _index_doubts(lock)
        self._current_records = {record.guid: record for record in lock.notes if not record.removed}
        self._merged_guids: set[str] = set()

    def merge_notes(self, guids: Sequence[str]) -> list[Doubt]:
        distributions = _find_distributed_notes(self._project) if guids else {}
        doubts = {}
        for guid in guids:
            if doubt := self._doubts.get(guid):
                doubts[doubt.new_record.guid] = doubt
            else:
                self._add_unknown_error(guid)
        for guid, doubt in doubts.items():
            if doubt.old_record.guid in self._merged_guids:
                self._add_error(f"two notes cannot both be {_quote_question(doubt.old_record)}; pass --same for one")
            elif guid in distributions and not self._force:
                self._add_error(_format_history_loss(doubt, distributions[guid]))
            self._merged_guids |= {guid, doubt.old_record.guid}
            self.editor.merge_notes(doubt, is_distributed=guid in distributions)
        return list(doubts.values())

    def separate_notes(self, guids: Sequence[str]) -> list[NoteRecord]:
        """Dismiss the doubt of each of `guids`, or else undo its automatic match."""
        new_records, matched_records = [], []
        for guid in dict.fromkeys(guids):
            doubt = self._doubts.get(guid)
            if doubt and doubt.new_record.guid in self._merged_guids:
                self._add_error(f"note {guid} is given to both --same and --new; choose one")
            elif doubt:
                self.editor.dismiss_doubt(doubt)
                new_records.append(doubt.new_record)
            elif guid in self._current_records:
                matched_records.append(self._current_records[guid])
            else:
                self._add_unknown_error(guid)
        old_records = find_replaced_records(self._project, matched_records)
        for record in matched_records:
            if record.guid in old_records or self._force:
                old_record = old_records.get(record.guid, record)
                new_records.append(self.editor.split_note(record, old_record, get_build_time()))
            else:
                self._add_error(
                    f"note {record.guid}, {_quote_question(record)}, has no doubt and no known earlier question; "
                    "add --force to give it a new GUID anyway, which loses its reviews"
                )
        return new_records

    def _add_unknown_error(self, guid: str) -> None:
        self._add_error(f"no doubt has the GUID {format_excerpt(guid)}; `ankigen resolve` lists the open ones")

    def _add_error(self, message: str) -> None:
        self.errors.append(make_error(get_display_path(self._project.lock_path), 0, "cannot-resolve", message))


def _find_distributed_notes(project: Project) -> dict[str, str]:
    """Return, by GUID, how each note may have reached a learner: "released" or "synced"."""
    synced_notes = dict.fromkeys(list_synced_guids(project.root), "synced")
    return synced_notes | dict.fromkeys(_list_released_guids(project), "released")


def _list_released_guids(project: Project) -> Collection[str]:
    try:
        content = git.read_file_at_last_tag(project.lock_path)
    except git.GitError as error:
        message = f"cannot tell which notes were released: {error}; check that `git status` works in this directory"
        raise InputError(make_error(get_display_path(project.lock_path), 0, "git-failed", message)) from None
    try:
        return [record.guid for record in parse_lock(content or b"", project.lock_path).notes]
    except InputError:
        return []  # nothing was released from an absent or damaged lock


def _format_history_loss(doubt: Doubt, distribution: str) -> str:
    return (
        f"note {doubt.new_record.guid} was already {distribution}: learners would lose their reviews of "
        f"{_quote_question(doubt.new_record)}, and continue with those of {_quote_question(doubt.old_record)}; "
        "add --force to accept that, or use --new"
    )


def _quote_question(record: NoteRecord) -> str:
    return format_excerpt(strip_cloze_markers(record.question))
