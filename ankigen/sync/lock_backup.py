"""A copy of the lock in `.ankigen/`. Without the lock, a note whose question was edited would be added again."""

from ankigen.diagnostics import Diagnostic, InputError, make_error, make_notice
from ankigen.project.discovery import Project
from ankigen.sync.state import SyncState
from ankigen.system.files import read_bytes
from ankigen.system.staged_files import write_files

_BACKUP_FILE_NAME = "synced-lock.jsonl"


def back_up_lock(project: Project, state: SyncState) -> None:
    if not project.lock_path.exists():
        return
    content = read_bytes(project.lock_path)
    backup_path = state.directory / _BACKUP_FILE_NAME
    if not backup_path.exists() or read_bytes(backup_path) != content:
        state.write_file(_BACKUP_FILE_NAME, content)


def restore_missing_lock(project: Project, state: SyncState, is_dry_run: bool) -> list[Diagnostic]:
    """Restore the lock of `project` if only its backup exists. Raise `InputError` instead if `is_dry_run`."""
    backup_path = state.directory / _BACKUP_FILE_NAME
    if project.lock_path.exists() or not backup_path.exists():
        return []
    if is_dry_run:
        message = "the lock is missing; restore it, or sync without --dry-run to recover it from the last sync"
        raise InputError(make_error(project.lock_path, 0, "stale-lock", message))
    write_files({project.lock_path: read_bytes(backup_path)}, command_name="sync", force=False)
    message = "recovered the missing lock from the last sync; keep it with the source"
    return [make_notice(project.lock_path, 0, "recovered-lock", message)]
