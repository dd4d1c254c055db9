"""The arguments and output of `ankigen build`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ankigen.cli.command import EXIT_SUCCESS, Command, add_source_arguments, add_strict_argument
from ankigen.cli.file_reports import format_reading_summary
from ankigen.cli.match_summary import print_automatic_matches
from ankigen.cli.terminal import format_count, print_diagnostics, show_progress

if TYPE_CHECKING:
    from ankigen.commands.build import BuildResult
    from ankigen.identity.changes import NoteChanges

_MAX_LISTED_MOVES = 3
_SEARCH_ADVICE = "`ankigen diff` gives learners a search that selects them"


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("-o", "--output", metavar="OUT.apkg", help="default: <name>.apkg in the current directory")
    parser.add_argument(
        "--locked",
        action=BooleanOptionalAction,
        help="fail if ankigen.lock would change; the default where CI is set and git tracks the source",
    )
    add_strict_argument(parser)
    parser.add_argument("-v", "--verbose", action="store_true", help="list each file, unused line and automatic match")


def run_build(arguments: Namespace) -> int:
    from ankigen.anki.collection import create_collection_worker

    with create_collection_worker() as worker, show_progress() as progress:
        from ankigen.commands.build import build

        result = build(
            arguments.src,
            arguments.output,
            deck=arguments.deck,
            format=arguments.format,
            separator=arguments.separator,
            locked=arguments.locked,
            strict=arguments.strict,
            progress=progress,
            worker=worker,
        )
    print_diagnostics(result.problems)
    print(
        _format_summary(result),
        *format_reading_summary(result.files, arguments.verbose),
        *_format_manual_steps(result.changes),
        sep="\n",
    )
    print_automatic_matches(result.automatic_matches, arguments)
    return EXIT_SUCCESS


def _format_summary(result: "BuildResult") -> str:
    changes = result.changes
    return (
        f"{format_count(result.notes, 'note')}, {format_count(result.cards, 'card')} "
        f"({len(changes.new):,} new, {len(changes.changed):,} changed, {len(changes.removed):,} removed): "
        f"{result.output}"
    )


def _format_manual_steps(changes: "NoteChanges") -> Iterator[str]:
    """Yield a line for each type of change that an import cannot apply."""
    if changes.moved:
        yield (
            f"{format_count(len(changes.moved), 'note')} moved from {_format_deck_moves(changes)}. "
            f"An import cannot move cards: learners can rename the deck, or use Change Deck; {_SEARCH_ADVICE}."
        )
    if changes.removed:
        yield f"An import cannot delete the {format_count(len(changes.removed), 'removed note')}; {_SEARCH_ADVICE}."
    if changes.emptied:
        card_count = sum(len(card_numbers) for _, card_numbers in changes.emptied)
        yield f"Edits left {format_count(card_count, 'card')} empty. Learners remove them with Tools > Empty Cards."


def _format_deck_moves(changes: "NoteChanges") -> str:
    moves = list(dict.fromkeys(f'"{old.deck}" to "{new.deck}"' for old, new in changes.moved))
    if len(moves) > _MAX_LISTED_MOVES:
        moves = [*moves[:_MAX_LISTED_MOVES], "…"]
    return ", ".join(moves)


COMMAND = Command(
    summary="build an Anki package",
    example_arguments="lecture.txt -o lecture.apkg",
    add_arguments=add_arguments,
    run=run_build,
)
