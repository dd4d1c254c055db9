"""Code without a fence is not typeset as math."""

import pytest

from ankigen.render.context import RenderContext, RenderOptions
from ankigen.render.field import render_field


def find_rendered_formulas(text, markup):
    context = RenderContext()
    render_field(text, markup, RenderOptions(formulas=True), context)
    return [formula.tex for formula in context.formulas]


@pytest.mark.parametrize("markup", ["markdown", "plain"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def f(x):\n    return f(x) + x^2", []),
        ("for i, x in enumerate(xs):\n\ty = g(x)\n\n\tz = y^2", []),
        ("if x > 0:\n  y = f(x)\nelse:\n  y = g(x)\nso z = x^2", ["z = x^2"]),
        ("function f(x) {\n  y = g(x)\n}", []),
        ("a, b = b, a", []),
        ("Like this:\nx, y = y, x + y", []),
        (r"\(\d{3}\) and ^\w+\[\d\]$ and \(.*\)", []),
        ("where:\n    y = x^2", ["y = x^2"]),
        ("for all inputs:\n    y = x^2", ["y = x^2"]),
        (r"\(\w\) and \([0, 1]\)", [r"\w", "[0, 1]"]),
    ],
)
def test_only_the_text_outside_code_is_typeset(text, markup, expected):
    assert find_rendered_formulas(text, markup) == expected
