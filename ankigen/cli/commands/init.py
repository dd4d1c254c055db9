"""The arguments and output of `ankigen init`."""

import os
from argparse import ArgumentParser, Namespace

from ankigen.cli.command import EXIT_SUCCESS, Command
from ankigen.cli.terminal import print_diagnostics, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR")


def run_init(arguments: Namespace) -> int:
    from ankigen.commands.init import init

    with show_progress():
        created_paths, diagnostics = init(arguments.directory)
    print_diagnostics(diagnostics)
    for path in created_paths:
        print(f"created {path}")
    location = "" if os.path.samefile(arguments.directory, os.curdir) else f", in {arguments.directory}"
    print(f"Next{location}: ankigen preview, then ankigen build")
    return EXIT_SUCCESS


COMMAND = Command(
    summary="start a deck project with a release workflow",
    example_arguments="my-deck",
    add_arguments=add_arguments,
    run=run_init,
)
