"""The result type and the exception of `find_formulas`."""

from pathlib import Path
from typing import NamedTuple


class Formula(NamedTuple):
    """`text[start:end]` is a formula, and `tex` typesets it (without delimiters)."""

    start: int
    end: int
    tex: str


class FormulaTemplateError(Exception):
    """A file in a project's `templates/formulas/` cannot be used."""

    def __init__(self, path: Path, line: int, message: str) -> None:
        super().__init__(path, line, message)
        self.path = path
        self.line = line
        self.message = message

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: error: {self.message}"
