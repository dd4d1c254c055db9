"""The arguments and output of `ankigen convert`."""

from argparse import ArgumentParser, Namespace

from ankigen.cli.command import EXIT_SUCCESS, Command, add_source_arguments
from ankigen.cli.terminal import format_count, print_diagnostics, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser, is_required=True)
    parser.add_argument(
        "-o", "--output", metavar="OUT", required=True, help="a .md, .tsv or .html file, or a directory"
    )
    parser.add_argument("--force", action="store_true", help="replace files that differ")


def run_convert(arguments: Namespace) -> int:
    from ankigen.commands.convert import convert

    with show_progress() as progress:
        result = convert(
            arguments.src,
            arguments.output,
            deck=arguments.deck,
            format=arguments.format,
            separator=arguments.separator,
            force=arguments.force,
            progress=progress,
        )
    print_diagnostics(result.problems)
    suffix = "" if result.written else " (unchanged)"
    print(f"{format_count(result.notes, 'note')}: {result.output}{suffix}")
    return EXIT_SUCCESS


COMMAND = Command(
    summary="write the cards in another format",
    example_arguments="lecture.txt -o lecture.md",
    add_arguments=add_arguments,
    run=run_convert,
)
