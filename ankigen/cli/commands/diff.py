"""The arguments and output of `ankigen diff`."""

from argparse import ArgumentParser, Namespace

from ankigen.cli.command import EXIT_SUCCESS, Command, add_source_arguments
from ankigen.cli.terminal import print_diagnostics, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("--since", metavar="OLD", required=True, help="a git revision, a lock or an .apkg")


def run_diff(arguments: Namespace) -> int:
    from ankigen.commands.diff import diff

    with show_progress() as progress:
        result = diff(
            arguments.src,
            arguments.since,
            deck=arguments.deck,
            format=arguments.format,
            separator=arguments.separator,
            progress=progress,
        )
    print_diagnostics(result.diagnostics)
    print(result.text, end="")
    return EXIT_SUCCESS


COMMAND = Command(
    summary="print release notes in Markdown",
    example_arguments="--since v1.0 > notes.md",
    add_arguments=add_arguments,
    run=run_diff,
)
