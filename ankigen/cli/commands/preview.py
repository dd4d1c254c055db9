"""The arguments and output of `ankigen preview`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import ExitStack, suppress

from ankigen.cli.command import EXIT_SUCCESS, Command, add_source_arguments
from ankigen.cli.terminal import show_progress

_MAX_PORT = 65535


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("--port", metavar="N", type=_parse_port, default=0, help="default: any free port")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run_preview(arguments: Namespace) -> int:
    from ankigen.commands.preview import Preview

    with ExitStack() as stack:
        with show_progress():
            preview = Preview(
                arguments.src,
                arguments.port,
                deck=arguments.deck,
                format=arguments.format,
                separator=arguments.separator,
            )
            stack.enter_context(preview)
        stack.enter_context(suppress(KeyboardInterrupt))
        print(f"Previewing at {preview.url} (Ctrl-C stops)", flush=True)
        if not arguments.no_browser:
            _open_browser(preview.url)
        preview.watch_project()
    return EXIT_SUCCESS


def _parse_port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) <= _MAX_PORT):
        raise ArgumentTypeError(f"a port is a number from 0 to {_MAX_PORT}, got {text!r}")
    return int(text)


def _open_browser(url: str) -> None:
    """Open `url` in a thread, since `webbrowser.open` can block until the browser exits."""
    import threading
    import webbrowser

    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


COMMAND = Command(
    summary="show the cards in a browser, live while you edit",
    example_arguments="source --port 8000",
    add_arguments=add_arguments,
    run=run_preview,
    is_long_running=True,
)
