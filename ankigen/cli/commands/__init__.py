"""One module for each command, which defines `COMMAND`. A handler imports lazily, which keeps `--help` fast."""

from importlib import import_module

from ankigen.cli.command import Command

# The name of each command and of its module, in the order of `--help`.
COMMAND_NAMES = (
    "build",
    "check",
    "sync",
    "resolve",
    "diff",
    "convert",
    "preview",
    "init",
)


def load_command(name: str) -> Command:
    command: Command = import_module(f"{__name__}.{name}").COMMAND
    return command
