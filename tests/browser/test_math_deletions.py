"""Deletions and lone letters in math, from the HTML that Anki renders, typeset by MathJax."""

import pytest
from support.phone import PHONE_VIEWPORT, Phone

# The source of a note, and for each of its cards the text of the gap and of the coloured part of the back.
NOTES = [
    (r"$\sqrt{{c1::2}}$", [("[...]", "2")]),
    (r"$e^{{c1::i\pi}} = -1$", [("[...]", "iπ")]),
    (r"$\frac{{c1::a+b}}{{c2::c}} + \sqrt[3]{{c3::x}}$", [("[...]", "a+b"), ("[...]", "c"), ("[...]", "x")]),
    (r"$$\begin{pmatrix}1\\{{c1::2}}\end{pmatrix}$$", [("[...]", "2")]),
    (r"$$\begin{aligned} {{c1::a &= 1}} \\ b &{{c2::= 2}} \end{aligned}$$", [("[...]", "a=1"), ("[...]", "=2")]),
    (r"$n = {{c1::5::# of R&D sites}}$", [("[#ofR&Dsites]", "5")]),
    (r"$y = {{c1::x^{2}::x^n}} {{c2::+}} 1$", [("[xn]", "x2"), ("[...]", "+")]),
    (r"$y = {{c1::a + \frac{1}{{{c2::b}}}}}$", [("[...]", "a+1b"), ("[...]", "b")]),
    (r"${{c1::\lim}}\limits_{x} x$", [("[...]", "lim")]),
    (r"{{c1::so $x^{{c2::2}}$}}", [("", ""), ("[...]", "2")]),
    (r"$\sum_{i=1}^n i = [\frac{n(n+1)}{2}] \in \N$", [("[...]", "n(n+1)2")]),
]
INSPECT_SIDE = """() => {
  const getCharacter = glyph => String.fromCodePoint(parseInt(glyph.className.match(/mjx-c(\\w+)/)[1], 16));
  const isColoured = glyph => getComputedStyle(glyph).color !== getComputedStyle(glyph.closest("mjx-container")).color;
  return {
    errorCount: qa.querySelectorAll("mjx-merror, [mathcolor=red]").length,
    colouredText: [...qa.querySelectorAll("mjx-c[class]")].filter(isColoured).map(getCharacter).join("")
      .normalize("NFKC").replace(/[\\s\\u2061]/g, ""),
  };
}"""


@pytest.mark.parametrize("night", [False, True], ids=["day", "night"])
def test_only_the_deletion_of_a_card_is_coloured_on_both_sides(author, learner, browser, night):
    author.write("\n\n".join(f"C: {source}" for source, _ in NOTES))
    learner.import_package(author.build(strict=True).output)
    with browser.new_page(viewport=PHONE_VIEWPORT) as page:
        actual_sides = Phone(page, author, learner).evaluate_on_cards(INSPECT_SIDE, night=night)
    expected_texts = [text for _, cards in NOTES for sides in cards for text in sides]
    assert actual_sides == [{"errorCount": 0, "colouredText": text} for text in expected_texts]
