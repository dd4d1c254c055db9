"""The exported page: one file that shows every card with no network."""

import io
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.paths import FIXTURES
from support.search_cases import FURIGANA_CARD, KEYWORDS_BY_QUERY, SEARCH_CARDS

from ankigen import InputError
from ankigen.export.page import write_page
from ankigen.pipeline import plan_build
from ankigen.project.discovery import locate_project
from ankigen.project.pages import MATHJAX_FONTS, get_mathjax_directory

GALLERY = FIXTURES / "gallery"


def export_page(author):
    file = io.BytesIO()
    write_page(file, plan_build(locate_project(author.directory)))
    return file.getvalue()


def wait_until_ready(page):
    page.wait_for_function("() => document.querySelector('#print').onclick")


@pytest.fixture
def open_export(browser, author, tmp_path_factory):
    """Opens the export of a text, or of the gallery, alone in a directory. Any request or script error fails the test."""
    errors = []
    with browser.new_context(offline=True) as context:

        def open_page(text=None, init_script=""):
            if text:
                author.write(text)
            else:
                shutil.copytree(GALLERY, author.directory, dirs_exist_ok=True)
            file = tmp_path_factory.mktemp("page") / "cards.html"
            file.write_bytes(export_page(author))
            page = context.new_page()
            page.add_init_script(init_script or ";")
            page.on("pageerror", errors.append)
            page.on(
                "request",
                lambda request: request.url.startswith(("data:", file.as_uri())) or errors.append(request.url),
            )
            page.goto(file.as_uri())
            wait_until_ready(page)
            return page

        yield open_page
    assert errors == []


def get_visible_text(page):
    return [" ".join(text.split()) for text in page.locator(".page-side:visible").all_inner_texts()]


def list_overflowing_texts(page):
    script = (
        "elements => elements.filter(each => each.scrollWidth > each.clientWidth + 2).map(each => each.textContent)"
    )
    return page.locator(".page-side, .side, pre, table, mjx-container[display]").evaluate_all(script)


def get_current_text(page):
    return " ".join(page.locator("[aria-current] > .page-side:visible").inner_text().split())


def make_cards(count):
    return "".join(f"Q: question {number}\nA: answer {number}\n\n" for number in range(1, count + 1))


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def start_printing(page):
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")


def test_math_and_images_show_with_no_network(open_export):
    page = open_export()
    page.locator("#tag").select_option("picture")
    expect(page.locator("img:visible")).to_have_js_property("naturalWidth", 600)
    page.locator("#tag").select_option("wide")
    expect(page.locator("mjx-container:visible")).to_have_count(1)
    page.wait_for_function("() => [...document.fonts].every(font => font.status === 'loaded')")
    assert page.evaluate("document.fonts.size") > 10


def test_a_card_flips_by_click_and_by_key(open_export):
    page = open_export("Q: one\nA: eins\n\nC: two is {{zwei}}")
    assert get_visible_text(page) == ["one", "two is [...]"]
    page.get_by_text("one").first.click()
    assert get_visible_text(page) == ["one eins", "two is [...]"]
    page.keyboard.press("Space")
    page.keyboard.press("Space")
    assert get_visible_text(page) == ["one eins", "two is zwei"]


def test_a_typed_answer_is_compared(open_export):
    page = open_export("Q: dog\nA: Hund\n<!-- type: typed -->")
    page.locator("input#typeans").fill("Hand")
    page.keyboard.press("Enter")
    expect(page.locator(".typeBad")).to_have_text("a")
    expect(page.locator(".typeMissed")).to_have_text("u")


def test_typing_an_answer_triggers_no_shortcut(open_export):
    page = open_export("Q: nose\nA: Nase\n<!-- type: typed -->\n\nQ: glass\nA: das Glas\n<!-- type: typed -->")
    for answer in ("Nase", "das Glas"):
        page.keyboard.type(answer)
        page.keyboard.press("Enter")
        expect(page.locator("[aria-current] .typeGood")).to_have_text(answer)
        page.keyboard.press("Enter")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)


def test_the_current_card_outlasts_a_click_on_night_or_the_margin(open_export):
    page = open_export(make_cards(30))
    press_keys(page, *"j" * 11)
    page.locator("#night").click()
    page.keyboard.press("Space")
    assert get_current_text(page) == "question 12 answer 12"
    page.mouse.click(5, 300)
    page.keyboard.press("Space")
    assert get_current_text(page) == "question 13"
    expect(page.locator("#night")).to_have_attribute("aria-pressed", "true")


def test_a_reload_restores_the_card_the_order_and_the_filters(open_export):
    page = open_export(make_cards(60))
    page.locator("#search").fill("1")
    press_keys(page, "Enter", *"sn", *"j" * 10, "Space")
    expected_text = get_current_text(page)
    expected_order = page.locator(".page-card:not([hidden])").all_text_contents()
    page.reload()
    wait_until_ready(page)
    assert get_current_text(page) == expected_text
    assert page.locator(".page-card:not([hidden])").all_text_contents() == expected_order
    expect(page.locator("[aria-current]")).to_be_in_viewport()
    expect(page.locator("#position")).to_have_text("Card 11 of 15")
    expect(page.locator("html")).to_have_class("page-night")


def test_space_after_a_click_on_shuffle_flips_the_first_card(open_export):
    page = open_export(make_cards(30))
    source_order = page.locator(".page-card").all_text_contents()
    page.locator("#shuffle").click()
    page.keyboard.press("Space")
    shuffled_order = page.locator(".page-card").all_text_contents()
    assert shuffled_order != source_order and sorted(shuffled_order) == sorted(source_order)
    expect(page.locator(".page-card").first).to_contain_class("page-flipped")


def test_the_page_says_how_to_flip_which_card_is_current_and_that_nothing_matches(open_export):
    page = open_export(make_cards(3))
    expect(page.get_by_text("Space to flip")).to_be_in_viewport()
    page.keyboard.press("j")
    expect(page.locator("#position")).to_have_text("Card 2 of 3")
    expect(page.get_by_text("No card matches.")).to_be_hidden()
    page.locator("#search").fill("absent")
    expect(page.get_by_text("No card matches.")).to_be_in_viewport()
    press_keys(page, "Enter", "Tab", "j")  # without a current card, these must not raise


def test_search_matches_the_displayed_text(open_export, author):
    author.write(FURIGANA_CARD, "words.md")
    page = open_export(SEARCH_CARDS)
    page.keyboard.press("a")  # typesets both sides
    for query, keyword in KEYWORDS_BY_QUERY.items():
        page.locator("#search").fill(query)
        texts = page.locator(".page-card:not([hidden])").all_text_contents()
        assert {keyword in text for text in texts} == ({True} if keyword else set()), query


def test_a_wide_formula_shrinks_on_screen_and_on_paper(open_export):
    page = open_export("Q: wide\nA: $\\sqrt{" + " + ".join(["x"] * 40) + "}$")
    page.keyboard.press("Space")
    is_inside_card = """() => document.querySelector("mjx-math").getBoundingClientRect().right
      <= document.querySelector(".page-answer .answer").getBoundingClientRect().right + 1"""
    page.wait_for_function(is_inside_card)
    start_printing(page)
    assert list_overflowing_texts(page) == []


def test_print_aligns_all_sides_at_the_margin_and_opens_details(open_export):
    page = open_export(f"Q: short\nA: a\n\nQ: {'long ' * 40}\nA: <details><summary>Why</summary>Because</details>")
    start_printing(page)
    offsets = page.locator(".page-question .side").evaluate_all("sides => sides.map(side => side.offsetLeft)")
    assert offsets[0] == offsets[1]
    assert "Why Because" in get_visible_text(page)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("details[open]")).to_have_count(0)


def test_search_and_filters_narrow_the_cards(open_export):
    page = open_export()
    page.locator("#search").fill("LISBÓN")
    assert get_visible_text(page) == ["What is the capital of Portugal?"]
    page.locator("#search").fill("")
    page.locator("#deck").select_option("Gallery::Words")
    expect(page.locator("#count")).to_have_text("4 of 25 cards")


def test_side_by_side_leaves_out_only_what_repeats_the_question(open_export):
    page = open_export("---\ntype: vocab\n---\nWord: 本[ほん]\nMeaning: book\n\nQ: dog\nA: Hund\n<!-- type: typed -->")
    page.keyboard.press("a")
    assert [text.replace(" ", "") for text in get_visible_text(page)] == [
        "本",
        "本ほんbook",
        "book",
        "本ほん",
        "dog",
        "Hund",
    ]


def test_print_has_both_sides_in_black_and_clips_nothing(open_export):
    page = open_export()
    page.keyboard.press("n")
    start_printing(page)
    assert len(get_visible_text(page)) == 50
    assert page.locator(".nightMode").count() == 0
    assert not any("\\(" in text for text in get_visible_text(page))
    page.wait_for_function("() => [...document.images].every(image => !image.checkVisibility() || image.naturalWidth)")
    assert list_overflowing_texts(page) == []
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert len(get_visible_text(page)) == 25


@pytest.mark.parametrize("init_script", ["", "delete window.CSSScopeRule"], ids=["with @scope", "without"])
def test_a_cards_markup_and_style_stay_in_its_own_box(open_export, init_script):
    html = """</div></article></main><style>button, body, .card { color: rgb(255, 0, 0) !important }</style>
<script>document.title = "ran"</script><img src="data:image/png," onerror="document.title = 'ran'"><b>open"""
    page = open_export(f"Q:\n```{{=html}}\n{html}\n```\nA: a\n\nQ: </script> second\nA: b", init_script)
    assert get_visible_text(page) == ["open", "</script> second"]
    assert page.title() == "deck"
    is_red = "elements => elements.map(element => getComputedStyle(element).color === 'rgb(255, 0, 0)')"
    assert page.locator("#night, .page-question .card").evaluate_all(is_red) == [False, True, False]


def test_a_note_types_own_font_and_style_are_in_the_page(open_export, author):
    font = get_mathjax_directory() / MATHJAX_FONTS / "MathJax_Typewriter-Regular.woff"
    author.write(font.read_bytes(), "templates/basic/own.woff")
    css = """@import url("https://fonts.invalid/css?weights=400;700");
@font-face { font-family: Own; src: url(own.woff); }
body.card { font-family: Own; }"""
    author.write(
        "shared_css = false\n" + (GALLERY.parents[2] / "templates/basic/type.toml").read_text(),
        "templates/basic/type.toml",
    )
    author.write(css, "templates/basic/style.css")
    page = open_export("Q: one\nA: two")
    page.wait_for_function("() => [...document.fonts].some(font => font.family === 'Own' && font.status === 'loaded')")
    expect(page.locator(".question").first).to_have_css("font-family", "Own")


def test_the_page_holds_each_file_once_and_mathjax_only_for_math(author):
    author.write(b"\0" * 300_000, "big.png")
    author.write("".join(f"Q: {number} ![](big.png)\nA: a\n\n" for number in range(5)))
    assert 400_000 < len(export_page(author)) < 500_000
    assert export_page(author) == export_page(author)


def test_a_broken_page_template_is_named_with_its_line(author):
    author.write("Q: a\nA: b")
    author.write("<p>\n{{ nothing.here }}", "templates/pages/export.html.j2")
    with pytest.raises(InputError) as exception_info:
        export_page(author)
    [diagnostic] = exception_info.value.problems
    assert (Path(diagnostic.path).name, diagnostic.line, diagnostic.code) == ("export.html.j2", 2, "bad-template")
