"""Builds the argument parser from the registered commands."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter

from ankigen.cli.commands import COMMAND_NAMES, load_command
from ankigen.version import __version__


def create_parser(selected_name: str = "") -> ArgumentParser:
    """Return the parser of the command line, which stores the name of the command in `command`.

    If `selected_name` names a command, the others are not loaded.
    """
    root_parser = ArgumentParser(
        prog="ankigen",
        description="Turn flashcard text into Anki decks. Any edit reaches the learner, and no learner loses a review.",
        epilog="example: ankigen build lecture.txt",
    )
    root_parser.add_argument("--version", action="version", version=f"ankigen {__version__}")
    subparsers = root_parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in [selected_name] if selected_name in COMMAND_NAMES else COMMAND_NAMES:
        command = load_command(name)
        subparser = subparsers.add_parser(
            name,
            help=command.summary,
            description=f"{command.summary[0].upper()}{command.summary[1:]}.",
            epilog=f"example:\n  ankigen {name} {command.example_arguments}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        command.add_arguments(subparser)
    return root_parser
