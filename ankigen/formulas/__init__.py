"""Finds formulas that are typed without delimiters, and converts them to TeX.

Most paragraphs hold none, so only `prefilter` is imported until it finds a trigger. `finder` runs the stages:

    prefilter    selects the windows of a line that may hold a formula
    preprocess   masks code, explicit math and links, and replaces notation that depends on the whole paragraph
    lexer        converts a window to tokens
    segmenter    finds the token runs that belong together, by the tables in `rules`
    classifier   decides whether a run is a formula, by the tables in `rules`
    vetoes       rejects a run whose characters have two readings, or that is part of something longer
    parser       converts a run to `nodes`
    emitter      converts nodes to TeX, by the macros in `templates/formulas/`

`explain` shows the rules that fire on a text.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from ankigen.formulas.emitter_cache import FormulaCache
from ankigen.formulas.prefilter import find_trigger
from ankigen.formulas.results import Formula, FormulaTemplateError

__all__ = ["Formula", "FormulaCache", "FormulaTemplateError", "find_formulas"]

_BUILT_IN_CACHE = FormulaCache(None)  # for calls outside a build, which use no project's templates


def find_formulas(text: str, templates: Path | FormulaCache | None = None) -> list[Formula]:
    """Return the undelimited formulas of `text`, in order.

    `templates` is the project's `templates/` directory, which is read again on each call, or a build's cache of it.
    """
    if not find_trigger(text):
        return []
    formula_cache = FormulaCache(templates) if isinstance(templates, Path) else templates
    return _import_finder()(text, formula_cache or _BUILT_IN_CACHE)


@cache
def _import_finder() -> Callable[[str, FormulaCache], list[Formula]]:
    from ankigen.formulas.finder import find_paragraph_formulas

    return find_paragraph_formulas
