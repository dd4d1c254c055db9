"""Reads the cases in `fixtures/formulas/`, and writes formulas in their notation."""

from ankigen.formulas import find_formulas
from support.paths import FIXTURES


def read_cases(name):
    text = (FIXTURES / "formulas" / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("# ")]


def mark_formulas(text, formulas=None):
    """Return `text` with each of `formulas` as ⟪TeX⟫. They default to those that the finder returns."""
    for formula in reversed(find_formulas(text) if formulas is None else formulas):
        text = f"{text[: formula.start]}⟪{formula.tex}⟫{text[formula.end :]}"
    return text
