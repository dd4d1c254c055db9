"""The HTML that source text renders as."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.learner import extract_text
from support.paths import FIXTURES

from ankigen.pipeline import plan_build
from ankigen.project.discovery import locate_project
from ankigen.render.context import RenderContext, RenderOptions
from ankigen.render.field import render_field
from ankigen.render.note import compute_content_hash
from ankigen.tex.macros import expand_macros, parse_macros

FIXTURE_SECTIONS = (FIXTURES / "fields.txt").read_text(encoding="utf-8").split("\n.\n")
CASES = [
    pytest.param(card, html, id=title.split("\n")[-1])
    for title, card, html in zip(FIXTURE_SECTIONS[::3], FIXTURE_SECTIONS[1::3], FIXTURE_SECTIONS[2::3], strict=False)
]


@pytest.mark.parametrize(("card", "html"), CASES)
def test_field(author, card, html):
    is_cloze = card.startswith("C:")
    plan = plan_build(locate_project(author.write(card if is_cloze else f"Q: question\n{card}")))
    assert plan.diagnostics == []
    assert [note.fields[0 if is_cloze else 1] for note in plan.anki_notes] == [html]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("*a* _b_ # c <b>d</b> `e` [f](g) &amp;", "*a* _b_ # c &lt;b&gt;d&lt;/b&gt; `e` [f](g) &amp;amp;"),
        ("# a\n> b\n- c\n1. d\n---", "# a<br>&gt; b<br>- c<br>1. d<br>---"),
        ("  • one", "<ul><li>one</li></ul>"),
        ("  • 1 of them", "<ul><li>1 of them</li></ul>"),
        ("  1. a\n    more\n  2. b\nafter", "<ol><li>a<br>more</li><li>b</li></ol><p>after</p>"),
        (r"$x^2$ and \(y\), $HOME/$USER for $5", r"\(x^2\) and \(y\), $HOME/$USER for $5"),
        ("so β^2 grows", r"so \(\beta^2\) grows"),
    ],
)
def test_plain_text(text, html):
    assert render_field(text, "plain", RenderOptions(), RenderContext()) == html


@settings(max_examples=400)
@given(st.text("ab1 \n*_#<>[]()!`~|-+=.:&;{}/'\"", min_size=1, max_size=30))
def test_plain_text_is_displayed_as_typed(text):
    text = "\n".join(line.strip() for line in text.split("\n")).strip()
    html = render_field(text, "plain", RenderOptions(formulas=False), RenderContext())
    assert extract_text(html) == " ".join(text.split())


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\R^n \Rho", r"\mathbb{R}^n \Rho"),
        (r"\pair{a}{\R} \pair xy", r"(a, \mathbb{R}) (x, y)"),
        (r"x^\R", r"x^{\mathbb{R}}"),
        (r"\cdot\e", r"\cdot e"),
        (r"\tr A", r"\operatorname{tr} A"),
    ],
)
def test_macros(tex, expected):
    definitions = (
        "% remark\n\\R \\mathbb{R}\n\\newcommand{\\pair}[2]{(#1, #2)}\n\\def\\e{e}\n\\DeclareMathOperator{\\tr}{tr}"
    )
    assert expand_macros(tex, parse_macros(definitions)) == expected


def test_highlighting_is_not_part_of_the_hash():
    def hash_code_block(language, code="x = '\\(' + y[sound:1]  # {{c1::a}}"):
        return compute_content_hash(
            [render_field(f"```{language}\n{code}\n```", "markdown", RenderOptions(), RenderContext())], []
        )

    assert hash_code_block("python") == hash_code_block("ruby") == hash_code_block("")
    assert hash_code_block("python") != hash_code_block("python", "x = 1")
