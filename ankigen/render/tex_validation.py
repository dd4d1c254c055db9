"""Reports the TeX of a field that Anki cannot typeset: on the back, on the front of each card, or at all."""

from collections.abc import Iterator
from html import unescape
from itertools import islice

from ankigen.anki.cloze_renderer import render_cloze_field
from ankigen.anki.escapes import CLOSED_MATH, insert_cloze_numbers
from ankigen.diagnostics import format_excerpt
from ankigen.model import Field
from ankigen.patterns import define_pattern
from ankigen.render.context import RenderContext, RenderedFormula, RenderWarning
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START, strip_cloze_markers
from ankigen.syntax.spans import Span, scan_spans
from ankigen.tex.names import COMMANDS
from ankigen.tex.validator import find_tex_error

_MAX_VALIDATED_CARDS = 50  # of one field; each costs a pass over the field
_OPENER_AND_TEX = define_pattern(r"(?:(?<![\\\w$])\$(?!\$)|(?<!\\)\\\()(?P<tex>[^$\n]{0,200})")
_COMMAND_OR_SCRIPT = define_pattern(r"(?<![:\\])(?P<command>\\[A-Za-z]{2,})|\w\^\{")


def validate_formulas(context: RenderContext) -> Iterator[RenderWarning]:
    """Yield a warning for each formula of `context` without a deletion that MathJax would reject."""
    for formula in context.formulas:
        if CLOZE_START not in formula.tex and CLOZE_END not in formula.tex:
            if error := find_tex_error(formula.tex, context.defined_commands):
                yield _make_warning(formula, error)
        elif formula.tex.count(CLOZE_START) != formula.tex.count(CLOZE_END):
            yield _make_warning(formula, "a deletion starts in the formula and ends outside it: end it in the formula")


def validate_cloze_cards(html: str, numbers: list[int], context: RenderContext) -> Iterator[RenderWarning]:
    """Yield a warning for each formula with deletions that MathJax would reject on a side of a card.

    `html` is a cloze field, `numbers` has the card number of each of its deletions, and `context` has its formulas.
    """
    formulas = [formula for formula in context.formulas if CLOZE_START in formula.tex]
    if not formulas or any(formula.tex.count(CLOZE_START) != formula.tex.count(CLOZE_END) for formula in formulas):
        return
    offset = opener_count = 0
    math_with_deletions = (math for math in CLOSED_MATH.finditer(html) if CLOZE_START in math[0])
    for formula, math in zip(formulas, math_with_deletions, strict=False):
        opener_count += html.count(CLOZE_START, offset, math.start())
        offset = math.start()
        math_numbers = numbers[opener_count : opener_count + math[0].count(CLOZE_START)]
        if error := _find_card_error(math[0], math_numbers, context.defined_commands):
            yield _make_warning(formula, error)


def find_unclosed_math(field: Field) -> Iterator[RenderWarning]:
    """Yield a warning for each `$` or `\\(` of `field` that TeX follows, but no closing delimiter."""
    end = 0
    end_of_text = Span(span_type="code", start=len(field.text), end=len(field.text))
    for span in (*scan_spans(field.text, plain=field.markup == "plain"), end_of_text):
        for opener in _OPENER_AND_TEX.finditer(field.text, end, span.start):
            if _is_tex(opener["tex"]):
                message = (
                    f"the math in {format_excerpt(opener[0])} is never closed and is displayed as text; "
                    "add the closing delimiter, or write `\\$` for a dollar sign"
                )
                yield RenderWarning(source_text=opener[0], code="unclosed", message=message)
        end = span.end


def _is_tex(text: str) -> bool:
    return any(not match["command"] or match["command"] in COMMANDS for match in _COMMAND_OR_SCRIPT.finditer(text))


def _find_card_error(math_html: str, numbers: list[int], defined_commands: frozenset[str]) -> str | None:
    (field_html,) = insert_cloze_numbers([math_html], numbers)

    def find_side_error(card_number: int, is_question: bool) -> str | None:
        side_html = render_cloze_field(field_html, card_number, is_question)
        return find_tex_error(unescape(side_html[2:-2]), defined_commands)

    if error := find_side_error(numbers[0], is_question=False):
        return error
    for number in islice(dict.fromkeys(numbers), _MAX_VALIDATED_CARDS):
        if error := find_side_error(number, is_question=True):
            return f"on the front of card {number}, where its deletion is hidden, {error}"
    return None


def _make_warning(formula: RenderedFormula, error: str) -> RenderWarning:
    message = f"Anki cannot typeset {format_excerpt(strip_cloze_markers(formula.source_text))}: {error}"
    return RenderWarning(source_text=formula.source_text, code="bad-tex", message=message)
