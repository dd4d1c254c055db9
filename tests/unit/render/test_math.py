"""Lone letters, deletions in math, aliases, and the validation of each card's TeX."""

import re

import pytest

import ankigen
from ankigen.pipeline import plan_build
from ankigen.project.discovery import locate_project
from ankigen.syntax.html import get_visible_text
from ankigen.tex.aliases import _ALIASES
from ankigen.tex.names import COMMANDS
from ankigen.tex.validator import find_tex_error

FORMULA = r"$y = A x + a e^{i I} + \lambda \Phi m + \mathbf{w} + \text{t} + C E B p s$"


def build_note(author, source):
    (note,) = plan_build(locate_project(author.write(source))).anki_notes
    return note


@pytest.mark.parametrize(
    "marked_text",
    [
        "For each «x», what is «y»?",
        "the «x»-axis and «λ» («Φ»)",
        "«A» and «B» are the factors of matrix «A» here",
        "A value of «x» is a number, I think",
        "neither w nor t nor z",
        "x-ray, e.g. it's 5 m, vitamin C, E. coli on p. 5",
        "B) one",
        "la masa y la velocidad de «x»",
        "la massa e i numeri",
        "«x» と «y» の和",
        "f():\n  return x",
        "the sum of «B»'s rows",
        "Was bedeutet «y»?",
        "`x` [x](https://example.org) H<sub>x</sub> **word**s",
        '<span class="plain">x</span> or <b title="x y">«x»</b>',
    ],
)
def test_a_lone_letter_is_math_if_a_formula_uses_it(author, marked_text):
    front = build_note(author, f"Q: {re.sub('[«»]', '', marked_text)}\nA: {FORMULA}").fields[0]
    assert re.findall(r'"variable">.*?(.)\\\)', front) == re.findall("«(.)»", marked_text)


def test_lone_letters_follow_the_formulas_setting(author):
    assert build_note(author, "---\nformulas: false\n---\nQ: x\nA: $x$").fields[0] == "x"


@pytest.mark.parametrize(
    ("source", "expected_guid"),
    [
        ("Q: What is x?\nA: $x^2$", "42439fe182a23feb"),
        ("C: {{c1::x}} in $\\sqrt{{c2::x}} + {{c3::a^{2}::two words}}$", "35c1138f92516a0e"),
        ("C: $$\\begin{aligned} {{c1::a &= {{c2::1}}}} \\\\ {{c3::b &= 2}} \\end{aligned}$$", "d42df171d0270a69"),
    ],
)
def test_typesetting_and_colouring_keep_the_guids_of_the_first_release(author, source, expected_guid):
    assert build_note(author, f"---\ndeck: D\n---\n{source}").guid == expected_guid


def test_the_visible_text_has_the_typed_letters(author):
    assert get_visible_text(build_note(author, "Q: Is x or Φ?\nA: $\\Phi x$").fields[0]) == "Is x or Φ?"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"$\text{{c1::a word}}$", r"\(\text{{{c1::a word}}}\)"),
        (r"$\text{a {{c1::b::the hint}}}$", r"\(\text{a {{c1::b::the hint}}}\)"),
        (r"$\ce{H2 + {{c1::O2}}}$", r"\(\ce{H2 + {{c1::O2}}}\)"),
        (r"$\sum{{c1::_i}} x$", r"\(\sum{{c1::_i}} x\)"),
        (r"${{c1::\hat}}{{c1::x}}$", r"\({{c1::\hat}}{\class{cloze}{{{c1::x}}}}\)"),
        (r"${{c1::a\\}}b$", r"\({{c1::a\\}}b\)"),
        (r"$\mathbb{{c1::R}}$", r"\(\mathbb{\class{cloze}{{{c1::R}}}}\)"),
    ],
)
def test_a_deletion_gets_a_class_only_where_tex_allows_it(author, source, expected):
    assert build_note(author, f"C: {source}").fields[0] == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"C: $\left( {{c1::a \right)}}$", "front of card 1"),
        (r"C: ${{c1::x}} \begin{matrix} {{c2::a \end{matrix} }}$", "front of card 2"),
        (r"C: ${{c1::\nonsense}}$", "unknown command"),
        (r"C: {{c1::$\nonsense$}}", "unknown command"),
        ("Q: q\nA: $e^{i\\pi} + 1 = 0", "never closed"),
        ("Q: q\nA: \\(\\frac{a}{b}", "never closed"),
    ],
)
def test_check_reports_tex_that_fails_on_a_side(author, source, message):
    diagnostics = [
        diagnostic for diagnostic in ankigen.check(author.write(source)) if diagnostic.code != "unbalanced-bracket"
    ]
    assert [message in diagnostic.message for diagnostic in diagnostics] == [True]


@pytest.mark.parametrize("answer", ["$5", r"$HOME\bin\tools", r"\$\alpha", r"`$\alpha`", r"$5 or $\alpha$"])
def test_a_dollar_sign_without_tex_is_not_unclosed_math(author, answer):
    author.write(f"Q: q\nA: {answer}")
    assert author.list_diagnostics() == []


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (r"$\N \sub \Z_2^\R \Rightarrow$", r"\(\mathbb{N} \subset \mathbb{Z}_2^{\mathbb{R}} \Rightarrow\)"),
        (r"$\def\R{r}$ $\R$", r"\(\def\R{r}\) \(\R\)"),
        (r"$a \\R$", r"\(a \\R\)"),
    ],
)
def test_katex_aliases(author, answer, expected):
    assert build_note(author, f"Q: q\nA: {answer}").fields[1] == expected
    assert author.list_diagnostics() == []


def test_each_alias_is_unknown_to_mathjax_and_its_expansion_is_known():
    assert [name for name, tex in _ALIASES.items() if f"\\{name}" in COMMANDS or find_tex_error(tex)] == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"[a] \[like this\] in \[0, 1\]", "{{c1::a}} [like this] in [0, 1]"),
        (r"[a] is \[x^2\] or \[a + b\]", r"{{c1::a}} is \[x^2\] or \[a + b\]"),
        ("[a] is\n\\[xy\\]", r"{{c1::a}} is\[xy\]"),
    ],
)
def test_escaped_brackets_beside_bracket_deletions(author, source, expected):
    assert build_note(author, f"C: {source}").fields[0] == expected


def test_a_missing_picture_is_reported_on_its_own_line(author):
    author.write("Q: q\nA: see map.png\nor `![](map.png)`\n\n![](map.png)\n<img src='map.png'>")
    assert author.list_diagnostics() == [(5, "error", "bad-media"), (6, "error", "bad-media")]


@pytest.mark.parametrize("from_package", [False, True])
def test_convert_restores_the_source_of_typeset_letters_and_coloured_deletions(author, tmp_path, from_package):
    source = author.write(
        "Q: What is x in λ?\nA: $\\lambda x$\n\n"
        "C: $\\sqrt{{c1::2}} = {{c2::a + {{c3::b^{2}}}::two words}}$\n\n"
        "C: $$\\begin{aligned} {{c1::a &= 1}} \\end{aligned}$$\n"
    )
    package = author.build().output
    ankigen.convert(package if from_package else source, tmp_path / "converted")
    text = "".join(path.read_text("utf-8") for path in (tmp_path / "converted").rglob("*.md"))
    assert from_package or "What is x in λ?" in text  # a package becomes text with `formulas: false`
    assert "\\class" not in text
    assert "{=html}" not in text
    original, converted = (plan_build(locate_project(path)).anki_notes for path in (source, tmp_path / "converted"))
    assert [note.fields for note in converted] == [note.fields for note in original]
