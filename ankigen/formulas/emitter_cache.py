"""Caches the formula templates and the emitted TeX for one build."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ankigen.formulas.emitter import Emitter


class FormulaCache:
    """Reads the templates when the first formula needs them. A later build has a new cache, and so sees edits."""

    def __init__(self, template_directory: Path | None) -> None:
        self._template_directory = template_directory

    @cached_property
    def emitter(self) -> "Emitter":
        from ankigen.formulas.emitter import Emitter

        return Emitter(self._template_directory)
