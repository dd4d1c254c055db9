"""The options of rendering, and what it collects in addition to the HTML."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, field

from ankigen.formulas import FormulaCache
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.html import escape_url
from ankigen.syntax.placeholders import MEDIA_PLACEHOLDER

INDEXED_MEDIA_PLACEHOLDER = define_pattern(rf"{MEDIA_PLACEHOLDER}(\d+){MEDIA_PLACEHOLDER}")


class RenderOptions(Record, frozen=True):
    """All inputs of rendering other than the note and its type."""

    formulas: bool = True  # whether to detect formulas that have no delimiters
    lang: str = ""
    macros: Mapping[str, str] = {}
    formula_cache: FormulaCache | None = None


class RenderedFormula(Record, frozen=True):
    source_text: str
    tex: str  # the input of MathJax


class RenderWarning(Record, frozen=True):
    source_text: str  # a substring of the field, which determines the line of the warning
    code: str
    message: str


class RenderContext(Struct):
    """Collects the media references, formulas and warnings of one note."""

    media: list[str] = field(default_factory=list)  # the targets, as written in the source
    formulas: list[RenderedFormula] = field(default_factory=list)
    warnings: list[RenderWarning] = field(default_factory=list)
    defined_commands: frozenset[str] = frozenset()  # by the TeX of the formulas so far

    def add_media_reference(self, target: str) -> str:
        """Record `target`, and return the placeholder that `insert_media_names` replaces with its packaged name."""
        self.media.append(target)
        return f"{MEDIA_PLACEHOLDER}{len(self.media) - 1}{MEDIA_PLACEHOLDER}"


def insert_media_names(html: str, names: Sequence[str]) -> str:
    """Return `html` with each media placeholder replaced by the item of `names` at its index."""
    return INDEXED_MEDIA_PLACEHOLDER.sub(lambda match: escape_url(names[int(match[1])]), html)
