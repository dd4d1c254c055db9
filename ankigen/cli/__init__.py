"""The command line: the only package that prints."""

import gc
import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ankigen.cli.arguments import create_parser
from ankigen.cli.command import EXIT_FAILURE, EXIT_INTERRUPTED
from ankigen.cli.commands import load_command
from ankigen.cli.terminal import print_diagnostics
from ankigen.diagnostics import Diagnostic, InputError, make_error


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv` and return the exit status."""
    _configure_output_encoding()
    argv = sys.argv[1:] if argv is None else argv
    arguments = create_parser(selected_name=argv[0] if argv else "").parse_args(argv)
    with _interrupt_on_sigterm(), _suspend_garbage_collection(arguments):
        try:
            exit_status = _run_command(arguments)
            sys.stdout.flush()
        except KeyboardInterrupt:
            return EXIT_INTERRUPTED
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again on exit
            return EXIT_FAILURE
        except (OSError, MemoryError) as error:
            print_diagnostics([_make_system_error(error)])
            return EXIT_FAILURE
    return exit_status


def _configure_output_encoding() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def _interrupt_on_sigterm() -> Iterator[None]:
    """Raise `KeyboardInterrupt` on SIGTERM, so that temporary files are removed."""
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


@contextmanager
def _suspend_garbage_collection(arguments: Namespace) -> Iterator[None]:
    """Disable the cycle collector unless the command is long-running: a build allocates many objects and few cycles."""
    if load_command(arguments.command).is_long_running:
        gc.enable()
    else:
        gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _run_command(arguments: Namespace) -> int:
    try:
        return load_command(arguments.command).run(arguments)
    except InputError as error:
        print_diagnostics(error.problems)
        return EXIT_FAILURE


def _make_system_error(error: OSError | MemoryError) -> Diagnostic:
    path = getattr(error, "filename", None) or "ankigen"
    message = getattr(error, "strerror", None) or "there is not enough memory"
    return make_error(path, 0, "system", message)
