"""The definition of a command, and the arguments that several commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from ankigen.readers.registry import FORMATS
from ankigen.record import Record

EXIT_SUCCESS = 0
EXIT_FAILURE = 1
EXIT_INTERRUPTED = 130


class Command(Record, frozen=True):
    summary: str  # lowercase, without a period
    example_arguments: str
    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], int]  # prints the result and returns the exit status; may raise `InputError`
    is_long_running: bool = False  # if true, the garbage collector stays enabled


def add_source_arguments(parser: ArgumentParser, is_required: bool = False) -> None:
    """Add the arguments `src`, `deck`, `format` and `separator`."""
    if is_required:
        parser.add_argument("src", metavar="SRC", help="a file, a directory, or - for standard input")
    else:
        source_help = "a file or a directory (default: source/ if it exists, else the current directory)"
        parser.add_argument("src", metavar="SRC", nargs="?", help=source_help)
    parser.add_argument("--deck", metavar="NAME", help="replace the top level of every deck's name")
    parser.add_argument(
        "--from",
        dest="format",
        metavar="FORMAT",
        type=str.lower,
        choices=FORMATS,
        help=f"{', '.join(FORMATS)} (default: detected from the content)",
    )
    parser.add_argument("--separator", metavar="TEXT", help="what separates a term from its definition, or cells")


def add_strict_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on a warning too")
