"""The arguments, prompts and output of `ankigen resolve`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ankigen.cli.command import EXIT_FAILURE, EXIT_SUCCESS, Command, add_source_arguments
from ankigen.cli.terminal import format_count, print_diagnostics, replace_control_characters, show_progress
from ankigen.cli.word_diff import format_note_text, format_word_diff
from ankigen.diagnostics import InputError, format_excerpt

if TYPE_CHECKING:
    from ankigen.lockfile import Doubt

_PROMPT = "[s]ame note, [n]ew note, [l]ater, [q]uit? "
_CHOICES = ("same", "new", "later", "quit")


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    for name, description in (
        ("same", "these notes are edits of the removed ones, and keep their reviews"),
        ("new", "these notes are new; this also undoes an automatic match"),
    ):
        parser.add_argument(f"--{name}", metavar="ID", nargs="+", action="extend", default=[], help=description)
    parser.add_argument("--force", action="store_true", help="decide even if learners lose reviews")


def run_resolve(arguments: Namespace) -> int:
    from ankigen.commands.resolve import find_doubts

    if arguments.same or arguments.new:
        _print_next_step(_apply_decisions(arguments, arguments.same, arguments.new))
        return EXIT_SUCCESS
    with show_progress():
        doubts = find_doubts(arguments.src, deck=arguments.deck, format=arguments.format, separator=arguments.separator)
    if not doubts:
        print("No doubts to resolve.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        return _prompt_for_decisions(arguments, doubts)
    else:
        for doubt in doubts:
            print(_format_doubt(doubt, use_color=False), end="\n\n")
        print(f"{format_count(len(doubts), 'doubt')}. Decide each with --same ID or --new ID.")
    return EXIT_SUCCESS


def _prompt_for_decisions(arguments: Namespace, doubts: Sequence["Doubt"]) -> int:
    """Ask about each of `doubts`, and save each decision at once, so that an interrupt loses none."""
    exit_status = EXIT_SUCCESS
    remaining_count = None
    for number, doubt in enumerate(doubts, 1):
        print(f"\n({number}/{len(doubts)}) {_format_doubt(doubt, use_color='NO_COLOR' not in os.environ)}")
        choice = _read_choice()
        if choice == "quit":
            break
        if choice == "later":
            continue
        guids = [doubt.new_record.guid]
        try:
            same_guids, new_guids = (guids, []) if choice == "same" else ([], guids)
            remaining_count = _apply_decisions(arguments, same_guids, new_guids)
        except InputError as error:
            print_diagnostics(error.problems)
            exit_status = EXIT_FAILURE
    if remaining_count is not None:
        _print_next_step(remaining_count)
    return exit_status


def _read_choice() -> str:
    while True:
        try:
            reply = input(_PROMPT).strip().lower()
        except EOFError:
            print()
            return "quit"
        for choice in _CHOICES:
            if reply and choice.startswith(reply):
                return choice


def _apply_decisions(arguments: Namespace, same: Sequence[str], new: Sequence[str]) -> int:
    """Apply and print the decisions. Return the number of doubts that remain."""
    from ankigen.commands.resolve import resolve_doubts

    with show_progress():
        result = resolve_doubts(
            arguments.src,
            same=same,
            new=new,
            force=arguments.force,
            deck=arguments.deck,
            format=arguments.format,
            separator=arguments.separator,
        )
    for doubt in result.same:
        new_question, old_question = (
            format_note_text(record.question) for record in (doubt.new_record, doubt.old_record)
        )
        print(f"{format_excerpt(new_question)} keeps the reviews of {format_excerpt(old_question)}.")
    for record in result.new:
        print(f"{format_excerpt(format_note_text(record.question))} is a new note.")
    return result.remaining_count


def _print_next_step(remaining_count: int) -> None:
    remainder = f" Still open: {format_count(remaining_count, 'doubt')}." if remaining_count else ""
    print(f"Updated ankigen.lock; build again and commit it.{remainder}")


def _format_doubt(doubt: "Doubt", use_color: bool) -> str:
    old, new = doubt.old_record, doubt.new_record
    lines = [replace_control_characters(f"{new.guid}  {new.file}")]
    for label, old_text, new_text in (("Q", old.question, new.question), ("A", old.answer, new.answer)):
        if old_text or new_text:
            lines.append(f"  {label}: {format_word_diff(old_text, new_text, use_color)}")
    return "\n".join(lines)


COMMAND = Command(
    summary="decide whether a new note is an edit of a removed one",
    example_arguments="--same 3f9c0b7a51d2e864",
    add_arguments=add_arguments,
    run=run_resolve,
)
