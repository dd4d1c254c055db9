"""The arguments and output of `ankigen check`."""

from argparse import ArgumentParser, Namespace

from ankigen.cli.command import (
    EXIT_FAILURE,
    EXIT_SUCCESS,
    Command,
    add_source_arguments,
    add_strict_argument,
)
from ankigen.cli.reports import print_github_report, print_json_report, print_text_report
from ankigen.cli.terminal import show_progress
from ankigen.diagnostics import has_errors

_REPORT_PRINTERS = {"text": print_text_report, "json": print_json_report, "github": print_github_report}


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument(
        "--format", dest="report_format", choices=tuple(_REPORT_PRINTERS), default="text", help="the output format"
    )
    add_strict_argument(parser)


def run_check(arguments: Namespace) -> int:
    from ankigen.commands.check import check

    with show_progress() as progress:
        diagnostics = check(
            arguments.src,
            deck=arguments.deck,
            format=arguments.format,
            separator=arguments.separator,
            progress=progress,
        )
    _REPORT_PRINTERS[arguments.report_format](diagnostics)
    return EXIT_FAILURE if has_errors(diagnostics, arguments.strict) else EXIT_SUCCESS


COMMAND = Command(
    summary="report errors and lint warnings, and write nothing",
    example_arguments="source --strict",
    add_arguments=add_arguments,
    run=run_check,
)
