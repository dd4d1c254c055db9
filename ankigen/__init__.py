"""Turn flashcard text into Anki decks. No function of this API prints or exits."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ankigen.version import __version__

if TYPE_CHECKING:
    from ankigen.commands.build import build
    from ankigen.commands.check import check
    from ankigen.commands.convert import convert
    from ankigen.commands.read import read
    from ankigen.diagnostics import Diagnostic, InputError
    from ankigen.formulas import Formula, find_formulas
    from ankigen.model import Note

__all__ = [
    "Diagnostic",
    "Formula",
    "InputError",
    "Note",
    "__version__",
    "build",
    "check",
    "convert",
    "find_formulas",
    "read",
]
# Each name is imported on first use, so that `ankigen --help` loads no large library.
_MODULES_BY_NAME = {
    "Diagnostic": "ankigen.diagnostics",
    "Formula": "ankigen.formulas",
    "InputError": "ankigen.diagnostics",
    "Note": "ankigen.model",
    "build": "ankigen.commands.build",
    "check": "ankigen.commands.check",
    "convert": "ankigen.commands.convert",
    "find_formulas": "ankigen.formulas",
    "read": "ankigen.commands.read",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES_BY_NAME:
        raise AttributeError(f"module 'ankigen' has no attribute {name!r}")
    return getattr(import_module(_MODULES_BY_NAME[name]), name)


def __dir__() -> list[str]:
    return __all__
