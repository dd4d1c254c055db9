"""The part of the build summary that lists the notes whose question changed and that kept their reviews."""

from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ankigen.cli.terminal import format_count, replace_control_characters

if TYPE_CHECKING:
    from ankigen.identity.resolve import AutomaticMatch

_MAX_MATCHES_PER_REASON = 5


def print_automatic_matches(matches: Sequence["AutomaticMatch"], arguments: Namespace) -> None:
    """Print `matches` by reason. Without `--verbose`, only the first few of each reason are listed."""
    if not matches:
        return
    from ankigen.cli.word_diff import format_word_diff
    from ankigen.identity.doubts import format_resolve_command

    command = format_resolve_command(arguments.src, arguments.deck)
    print(f"Reviews kept for {format_count(len(matches), 'edited question')}; `{command} --new ID` undoes a match.")
    max_count = None if arguments.verbose else _MAX_MATCHES_PER_REASON
    for reason in dict.fromkeys(match.reason for match in matches):
        group = [match for match in matches if match.reason == reason]
        listed_matches = group[:max_count]
        for match in listed_matches:
            note = match.note.note
            label = replace_control_characters(f"{match.old_record.guid}  {note.path}:{note.line}")
            print(f"  {label}: {format_word_diff(match.old_record.question, match.note.question)} ({reason})")
        if len(group) > len(listed_matches):
            print(f"  and {len(group) - len(listed_matches):,} more ({reason}); --verbose lists all")
