"""The arguments and output of `ankigen sync`."""

import gc
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from ankigen.cli.command import EXIT_FAILURE, EXIT_SUCCESS, Command, add_source_arguments
from ankigen.cli.terminal import format_count, print_diagnostics, show_progress
from ankigen.diagnostics import InputError, has_errors

if TYPE_CHECKING:
    from ankigen.commands.sync import Synchronizer
    from ankigen.sync.report import Change, SyncResult

DEFAULT_URL = "http://127.0.0.1:8765"
_MAX_LISTED_WRITES = 10  # of each type; a dry run lists all
_WRITE_HEADING = "To Anki"


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("--url", default=DEFAULT_URL, help="AnkiConnect's address (default: %(default)s)")
    parser.add_argument("--dry-run", action="store_true", help="list the changes, and make none")
    parser.add_argument("--pull", action="store_true", help="write edits and new notes from Anki into the text")
    parser.add_argument("--prefer", choices=("text", "anki"), help="the side that wins a conflict")
    parser.add_argument("--force", action="store_true", help="allow over 10 removals, or a second profile")
    exclusive_group = parser.add_mutually_exclusive_group()
    exclusive_group.add_argument("--delete", action="store_true", help="delete removed notes, after a backup")
    exclusive_group.add_argument("--watch", action="store_true", help="sync on every change, until Ctrl-C")


def run_sync(arguments: Namespace) -> int:
    from ankigen.commands.sync import Synchronizer
    from ankigen.sync.inputs import SyncOptions

    options = SyncOptions(
        dry_run=arguments.dry_run,
        pull=arguments.pull,
        prefer=arguments.prefer,
        delete=arguments.delete,
        force=arguments.force,
    )
    synchronizer = Synchronizer(
        arguments.src,
        arguments.url,
        options,
        deck=arguments.deck,
        format=arguments.format,
        separator=arguments.separator,
        show_progress=show_progress,
    )
    if arguments.watch:
        gc.enable()  # only a single sync runs without the collector
        with suppress(KeyboardInterrupt):
            _watch_and_sync(synchronizer, options.dry_run)
        return EXIT_SUCCESS
    result = synchronizer.sync_project()
    _print_result(result, options.dry_run)
    return EXIT_FAILURE if has_errors(result.problems) else EXIT_SUCCESS


def _watch_and_sync(synchronizer: "Synchronizer", is_dry_run: bool) -> None:
    """Print each sync that wrote something or found something new."""
    print("Watching for changes (Ctrl-C stops)", flush=True)
    previous_findings: object = None
    for result in synchronizer.watch_project():
        changes = [] if isinstance(result, InputError) else result.changes
        kept_changes = [change for change in changes if is_dry_run or not change.change_type.is_write]
        findings = (result.problems, kept_changes)
        if findings == previous_findings and len(kept_changes) == len(changes):
            continue
        previous_findings = findings
        if isinstance(result, InputError):
            print_diagnostics(result.problems)
        else:
            _print_result(result, is_dry_run)
        sys.stdout.flush()


def _print_result(result: "SyncResult", is_dry_run: bool) -> None:
    print_diagnostics(result.problems)
    for line in _format_result(result, is_dry_run):
        print("".join(character if character.isprintable() else "?" for character in line))


def _format_result(result: "SyncResult", is_dry_run: bool) -> Iterator[str]:
    from ankigen.sync.report import ChangeType

    groups: dict[str, dict[str, list[Change]]] = {}
    for change_type in ChangeType:
        if changes := [change for change in result.changes if change.change_type is change_type]:
            heading, verb = change_type.value
            groups.setdefault(heading, {})[verb] = changes
    for heading, changes_by_verb in groups.items():
        yield f"{heading}: {', '.join(f'{len(changes):,} {verb}' for verb, changes in changes_by_verb.items())}"
        for verb, changes in changes_by_verb.items():
            if is_dry_run or heading != _WRITE_HEADING or len(changes) <= _MAX_LISTED_WRITES:
                yield from (_format_change(verb, change) for change in changes)
    for path in sorted(result.saved_paths):
        yield f"What Anki had before is saved in {path}"
    subject = f'{format_count(result.note_count, "note")}, profile "{result.profile}"'
    if is_dry_run:
        yield f"Dry run, nothing was changed: {subject}"
    elif has_errors(result.problems):
        yield f"Partly synced: {subject}"
    else:
        yield f"{'Synced' if result.changes else 'Nothing to sync'}: {subject}"


def _format_change(verb: str, change: "Change") -> str:
    subject = change.subject
    location = f"{subject.path}:{subject.line}" if subject.line else subject.path
    detail = f" ({change.detail})" if change.detail else ""
    return f"  {verb} {subject.excerpt}{detail}" + (f" at {location}" if location else "")


COMMAND = Command(
    summary="sync with your running Anki, in both directions",
    example_arguments="source --pull",
    add_arguments=add_arguments,
    run=run_sync,
)
