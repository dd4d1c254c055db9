"""The appearance of cards at phone width, from the HTML that Anki renders."""

import pytest
from support.paths import FIXTURES, REPOSITORY_ROOT
from support.phone import PHONE_VIEWPORT, Phone

GALLERY = FIXTURES / "gallery"
WIDE_CARDS = FIXTURES / "wide"
EXAMPLES = sorted((REPOSITORY_ROOT / "examples").iterdir())
LIST_SCROLLING_ELEMENTS = """() => [...qa.querySelectorAll("*")]
  .filter(element => getComputedStyle(element).overflowX === "auto" && (element.scrollLeft = 50, element.scrollLeft > 0))
  .map(element => element.localName)"""
# MathJax marks an error, paints an unknown command red, and leaves what it does not parse as math in its delimiters.
# A glyph or a line of text is clipped if it extends beyond the viewport or an ancestor that hides its overflow.
INSPECT_SIDE = r"""() => {
  const isClipped = (bounds, element) => {
    if (bounds.left < 0 || bounds.right > innerWidth) return true;
    for (let ancestor = element; ancestor !== qa; ancestor = ancestor.parentElement) {
      const { overflowX, display } = getComputedStyle(ancestor);
      if (overflowX === "visible" || display === "inline") continue;
      const limits = ancestor.getBoundingClientRect();
      if (Math.max(limits.left - bounds.left, bounds.right - limits.right) > 1) return true;
      if (element.localName === "mjx-c" && Math.max(limits.top - bounds.top, bounds.bottom - limits.bottom) > 1) return true;
    }
    return false;
  };
  const clippedTexts = [...qa.querySelectorAll("mjx-c")]
    .filter(glyph => !glyph.closest("mjx-ext") && isClipped(glyph.getBoundingClientRect(), glyph))
    .map(glyph => glyph.closest("mjx-container").textContent);
  for (const walker = document.createTreeWalker(qa, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    const node = walker.currentNode;
    if (node.parentElement.closest("mjx-assistive-mml")) continue;
    for (const word of node.data.matchAll(/\S+/g)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if ([...range.getClientRects()].some(bounds => isClipped(bounds, node.parentElement))) clippedTexts.push(word[0]);
    }
  }
  const formulas = [...qa.querySelectorAll("mjx-math")];
  return {
    formulaCount: formulas.length,
    minScale: Math.min(1, ...formulas.map(formula => parseFloat(getComputedStyle(formula).scale) || 1)),
    errors: [
      ...[...qa.querySelectorAll("mjx-merror, [mathcolor=red]")].map(error => error.outerHTML),
      ...(qa.innerText.match(/\\[()[\]]/g) ?? []),
      ...[...new Set(clippedTexts)].map(text => `clipped: ${text}`),
    ],
  };
}"""
# The lowest WCAG contrast ratio of any text or fraction bar. A canvas composites the backgrounds and inset shadows.
MEASURE_MIN_CONTRAST = r"""() => {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const getLuminance = colours => {
    for (const colour of colours) {
      context.fillStyle = colour;
      context.fillRect(0, 0, 1, 1);
    }
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)].map(channel => channel / 255)
      .map(channel => channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4)
      .reduce((sum, channel, index) => sum + channel * [0.2126, 0.7152, 0.0722][index], 0.05);
  };
  const listBackgrounds = element => {
    if (!element) return [];
    const { backgroundColor, boxShadow } = getComputedStyle(element);
    return [...listBackgrounds(element.parentElement), backgroundColor, ...(boxShadow.match(/rgba?\(.*?\)/) ?? [])];
  };
  const hasText = element => [...element.childNodes].some(node => node.data?.trim());
  const elements = [...qa.querySelectorAll(":not(style, mjx-assistive-mml *)")];
  return Math.min(...elements.filter(element => hasText(element) || element.matches("mjx-c, mjx-line")).map(element => {
    const style = getComputedStyle(element);
    const colour = element.matches("mjx-line") ? style.borderTopColor : style.webkitTextFillColor;
    const ratio = getLuminance([colour]) / getLuminance(listBackgrounds(element));
    return Math.max(ratio, 1 / ratio);
  }));
}"""
# The distances from the left and right edges of the viewport to the first line of the last side.
MEASURE_MARGINS = """() => {
  const side = qa.querySelector(".answer") ?? qa.querySelector(".question");
  const range = new Range();
  range.selectNodeContents(document.createTreeWalker(side, NodeFilter.SHOW_TEXT).nextNode());
  const line = range.getClientRects()[0];
  return [line.left, innerWidth - line.right].map(Math.round);
}"""


@pytest.fixture
def phone(browser, author, learner):
    with browser.new_page(viewport=PHONE_VIEWPORT) as page:
        yield Phone(page, author, learner)


def assert_no_error_or_clipping(phone, search=""):
    """Return the results of `INSPECT_SIDE`, none of which may have an error."""
    results = phone.evaluate_on_cards(INSPECT_SIDE, search)
    assert [error for result in results for error in result["errors"]] == []
    return results


def test_no_card_is_wider_than_a_phone(phone):
    phone.import_source(GALLERY)
    assert set(phone.evaluate_on_cards("document.documentElement.scrollWidth")) == {360}


def test_only_a_wide_table_scrolls(phone):
    phone.import_source(GALLERY)
    assert phone.evaluate_on_cards(LIST_SCROLLING_ELEMENTS, "tag:table") == [[], ["table"]]
    assert not any(phone.evaluate_on_cards(LIST_SCROLLING_ELEMENTS, "-tag:table"))
    assert_no_error_or_clipping(phone, "-tag:table")


def test_a_wide_formula_wraps_or_else_shrinks_and_code_wraps(phone):
    phone.import_source(WIDE_CARDS)
    assert_no_error_or_clipping(phone)
    assert min(result["minScale"] for result in phone.evaluate_on_cards(INSPECT_SIDE, "tag:wraps")) > 0.95
    answers = phone.evaluate_on_cards(INSPECT_SIDE, "tag:shrinks")[1::2]
    assert all(0.5 < answer["minScale"] < 0.95 for answer in answers)


def test_a_formula_that_fits_is_not_clipped_or_shrunk(phone):
    formulas = r"$\vec{f}$ $\hat{d}$ $\int f$ $\sqrt{g}$ $\cancel{x}$ $V^\top$ $$\vec{f}$$"
    phone.import_source(f"Q: $f$\nA: {formulas}")
    assert phone.evaluate_on_cards(LIST_SCROLLING_ELEMENTS) == [[], []]
    assert [result["minScale"] for result in assert_no_error_or_clipping(phone)] == [1, 1]


def test_a_line_never_breaks_between_a_formula_and_its_brackets(phone):
    phone.import_source(
        "".join(f"Q: {'i' * length} mm mm mm mm mm **(**$a + b$**)**\nA: x\n\n" for length in range(1, 40, 2))
    )
    is_split = """() => new Set([...qa.querySelectorAll("strong, b")].map(bracket => bracket.offsetTop)).size > 1"""
    assert not any(phone.evaluate_on_cards(is_split))


@pytest.mark.parametrize("night", [False, True], ids=["day", "night"])
def test_all_text_has_enough_contrast(phone, night):
    phone.import_source(GALLERY)
    assert min(phone.evaluate_on_cards(MEASURE_MIN_CONTRAST, night=night)) >= 4.5


@pytest.mark.parametrize("night", [False, True], ids=["day", "night"])
def test_pasted_colours_and_code_in_highlights_have_enough_contrast(phone, night):
    phone.import_source(WIDE_CARDS / "colours.md")
    assert min(phone.evaluate_on_cards(MEASURE_MIN_CONTRAST, night=night)) >= 4.5


def test_the_size_attributes_of_an_image_are_honoured(phone, author):
    author.write('<svg xmlns="http://www.w3.org/2000/svg" width="600" height="300"/>', "wide.svg")
    sizes_by_attributes = {
        'height="50"': [100, 50],
        'width="50"': [50, 25],
        'width="80" height="80"': [80, 80],
        'width="656" height="328"': [328, 164],
        "": [328, 164],
    }
    phone.import_source(
        "".join(f'Q: <img src="wide.svg" {attributes}>\nA: a\n\n' for attributes in sizes_by_attributes)
    )
    sizes = phone.evaluate_on_cards("() => [document.images[0].width, document.images[0].height]")
    assert sizes[::2] == list(sizes_by_attributes.values())


def test_a_short_answer_is_centred_and_a_long_one_starts_at_its_margin(phone):
    phone.import_source(GALLERY)
    left, right = phone.evaluate_on_cards(MEASURE_MARGINS, "tag:short")[1]
    assert abs(left - right) <= 1 and left > 100
    assert 16 <= phone.evaluate_on_cards(MEASURE_MARGINS, "tag:long")[1][0] <= 18
    assert phone.evaluate_on_cards(MEASURE_MARGINS, "tag:arabic")[0][1] == 16


@pytest.mark.parametrize("directory", EXAMPLES, ids=lambda directory: directory.name)
def test_no_example_has_a_mathjax_error_or_is_clipped(phone, directory):
    phone.import_source(directory)
    assert_no_error_or_clipping(phone)


def assert_all_formulas_are_legible(phone):
    results = assert_no_error_or_clipping(phone)
    assert sum(result["formulaCount"] for result in results) > 50
    assert min(result["minScale"] for result in results) > 0.7


def test_no_card_of_the_repository_deck_has_a_mathjax_error_or_is_clipped(phone):
    phone.import_source(REPOSITORY_ROOT / "source")
    assert_all_formulas_are_legible(phone)


def test_no_card_of_the_lecture_has_a_mathjax_error_or_is_clipped(phone, shared):
    phone.import_source(shared / "lecture.txt")
    assert_all_formulas_are_legible(phone)
