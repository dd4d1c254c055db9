"""`ankigen preview`: the page in Chromium, and what the server refuses."""

import json
import os
import re
import shutil
import socket
import sys

import pytest
from playwright.sync_api import expect
from support.paths import FIXTURES
from support.preview_process import PreviewProcess
from support.search_cases import FURIGANA_CARD, KEYWORDS_BY_QUERY, SEARCH_CARDS

from ankigen.preview.server import PreviewServer
from ankigen.preview.snapshot import Snapshot
from ankigen.project.discovery import locate_project

GALLERY = FIXTURES / "gallery"
THREE_CARDS = "Q: one\nA: eins\n\nQ: two\nA: zwei\n\nQ: three\nA: drei\n"
expect.set_options(timeout=20_000)


def make_svg(width):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="9"/>'


def make_cards(count):
    return "".join(f"Q: question {number}.\nA: answer {number}.\n\n" for number in range(count))


@pytest.fixture
def start_preview(author):
    """Starts a preview of the author's directory, which must write nothing to stderr."""
    processes = []

    def start_preview(text=None, *arguments):
        if text is not None:
            author.write(text)
        processes.append(PreviewProcess(author.directory, *arguments))
        return processes[-1]

    yield start_preview
    assert [stderr for preview in processes if (stderr := preview.stop())] == []


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_page() as page:
        page.on("pageerror", errors.append)
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or errors.append(request.url))
        yield page
    assert errors == []


@pytest.fixture
def card(start_preview, page):
    return page.frame_locator("iframe").locator("#qa")


@pytest.fixture
def open_preview(start_preview, page, card):
    def open_preview(text=None, *arguments):
        preview = start_preview(text, *arguments)
        page.goto(preview.url)
        expect(page.locator("#count")).to_contain_text("note")
        return preview

    return open_preview


def expect_text(card, text):
    expect(card).to_have_text(text, use_inner_text=True)


def test_a_card_flips_by_click_and_by_key_wherever_the_focus_is(open_preview, page, card):
    open_preview(THREE_CARDS)
    expect_text(card, "one")
    page.keyboard.press("Space")
    expect_text(card, "one eins")
    card.click()
    expect_text(card, "one")
    page.keyboard.press("ArrowRight")  # now inside the frame
    expect_text(card, "two")
    page.locator("#night").click()
    page.keyboard.press("Space")
    expect_text(card, "two zwei")
    page.get_by_role("option", name="three").click()
    expect_text(card, "three")
    expect(page.locator("#location")).to_have_text("cards.md:7")


def test_the_arrows_go_through_every_card_of_a_note(open_preview, page, card):
    open_preview("C: {{a}} and {{b}}\n\nQ: dog\nA: Hund\n<!-- type: reversed -->")
    for key, text in [("Right", "a and [...]"), ("Right", "dog"), ("Right", "Hund"), ("Up", "[...] and b")]:
        page.keyboard.press(f"Arrow{key}")
        expect_text(card, text)
    page.get_by_role("button", name="cloze 2").click()
    expect_text(card, "a and [...]")


def test_math_and_pictures_show_offline_and_typing_is_compared(open_preview, page, card, author):
    shutil.copytree(GALLERY, author.directory, dirs_exist_ok=True)
    open_preview()
    page.locator("#tag").select_option("picture")
    expect(card.locator("img")).to_have_js_property("naturalWidth", 600)
    page.locator("#tag").select_option("wide")
    expect(card.locator("mjx-container")).to_have_count(1)
    page.frames[1].wait_for_function("() => [...document.fonts].some(font => font.status === 'loaded')")
    page.locator("#tag").select_option("")
    page.locator("#search").fill("lists a folder")
    card.locator("input").fill("ls -jla")
    page.keyboard.press("Enter")
    expect(card.locator(".typeBad")).to_have_text("j")


def test_search_and_filters_narrow_the_list(open_preview, page, card, author):
    author.write("# Pets\n\n## Loud\n\nQ: dog\nA: Hund\n\n## Quiet\n\nQ: turtle\nA: Schildkröte", "pets.md")
    open_preview(THREE_CARDS)
    page.keyboard.press("/")
    page.keyboard.type("SCHILDKROTE")
    expect_text(card, "turtle")
    expect(page.locator("#count")).to_have_text("1 of 5 notes, 1 card")
    page.keyboard.type("x")
    expect(page.locator("#empty")).to_have_text("No card matches.")
    page.locator("#search").fill("")
    page.locator("#deck").select_option("deck::Pets")
    expect(page.locator("#rows > div")).to_have_count(2)
    page.locator("#tag").select_option("Quiet")
    expect_text(card, "turtle")


def test_search_matches_the_displayed_text(open_preview, page, author):
    author.write(FURIGANA_CARD, "words.md")
    open_preview(SEARCH_CARDS)
    for query, keyword in KEYWORDS_BY_QUERY.items():
        page.locator("#search").fill(query)
        rows = page.locator("#rows > div").all_text_contents()
        assert [keyword in row for row in rows] == ([True] if keyword else []), query


def test_keys_return_to_the_cards_after_a_menu_choice_and_filters_outlast_a_reload(open_preview, page, card):
    open_preview(THREE_CARDS.replace("zwei", "zwei\n<!-- tags: late -->").replace("drei", "drei\n<!-- tags: late -->"))
    page.locator("#search").fill("ei")
    page.locator("#tag").focus()
    page.locator("#tag").select_option("late")
    page.keyboard.press("j")
    expect_text(card, "three")
    page.reload()
    expect(page.locator("#count")).to_have_text("2 of 3 notes, 2 cards")
    expect(page.locator("#tag")).to_have_value("late")
    expect(page.locator("#search")).to_have_value("ei")
    expect_text(card, "three")


def test_arrow_keys_step_through_a_menu_until_enter(open_preview, page, card):
    open_preview("Q: one\nA: eins\n<!-- tags: a -->\n\nQ: two\nA: zwei\n<!-- tags: b -->")
    page.locator("#tag").focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect_text(card, "two")
    page.keyboard.press("Space")
    expect_text(card, "two zwei")


def test_the_card_gets_300_pixels_of_a_phone_screen_with_problems_open(open_preview, page):
    page.set_viewport_size({"width": 375, "height": 667})
    open_preview(THREE_CARDS + "".join(f"\nQ: unanswered {number}\n" for number in range(9)))
    expect(page.locator("#problems li").first).to_be_in_viewport()
    assert page.locator("iframe").bounding_box()["height"] >= 300
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_question_without_an_answer_does_not_link_to_the_card_above(open_preview, page):
    open_preview(THREE_CARDS.replace("A: zwei\n", ""))
    expect(page.locator("#problems li")).to_contain_text("[no-answer]")
    expect(page.locator("#problems a")).to_have_count(0)


def test_the_separator_option_splits_a_list(open_preview, page, card, author):
    author.write("one ~~ eins\ntwo ~~ zwei\n", "words.txt")
    open_preview(None, "words.txt", "--separator", "~~")
    expect_text(card, "one")


def test_night_mode_and_phone_width_reach_the_card_and_outlast_a_reload(open_preview, page, card):
    open_preview(THREE_CARDS)
    for key in "jnp":
        page.keyboard.press(key)
    expect_text(card, "two")
    page.reload()
    expect_text(card, "two")
    expect(page.frame_locator("iframe").locator("body.nightMode")).to_have_css("background-color", "rgb(35, 37, 41)")
    assert page.frames[1].evaluate("innerWidth") == 375


def test_a_save_shows_the_edited_card_and_the_side_that_changed(open_preview, page, card, author):
    text = make_cards(300)
    open_preview(text)
    author.write(text := text.replace("answer 250.", "a better answer"))
    expect_text(card, "question 250. a better answer")
    expect(page.locator("#rows [aria-selected=true]")).to_be_in_viewport()
    page.keyboard.press("f")
    author.write(text := text.replace("question 250.", "something else"))
    expect_text(card, "something else")
    author.write(text := text.replace("a better answer", "the best"))
    expect_text(card, "something else the best")
    author.write(text.replace("answer 7.", "answer 7.\n<!-- type: reversed -->"))
    expect_text(card, "answer 7. question 7.")


def test_an_edited_card_is_shown_in_spite_of_a_search(open_preview, page, card, author):
    open_preview(THREE_CARDS)
    page.locator("#search").fill("two")
    author.write(THREE_CARDS.replace("drei", "trois"))
    expect_text(card, "three trois")
    expect(page.locator("#search")).to_have_value("two")


def test_the_selection_is_kept_when_no_card_is_edited(open_preview, page, card, author):
    open_preview(THREE_CARDS)
    page.keyboard.press("j")
    page.keyboard.press("f")
    expect_text(card, "two zwei")
    author.write(".card { color: rgb(1, 2, 3); }", "templates/basic/style.css")
    expect(card).to_have_css("color", "rgb(1, 2, 3)")
    author.write("Q: two\nA: zwei\n\nQ: three\nA: drei\n")
    expect(page.locator("#location")).to_have_text("cards.md:1")
    expect_text(card, "two zwei")
    author.write("Q: three\nA: drei\n")
    expect_text(card, "three")


def test_an_error_is_shown_with_its_location_while_the_last_good_cards_stay(open_preview, page, card, author):
    open_preview(THREE_CARDS)
    author.write(THREE_CARDS.replace("A: zwei\n", ""))
    expect(page.locator("#problems li")).to_contain_text("cards.md:4: error:")
    expect(page.locator("#count")).to_have_text("3 notes, 3 cards")
    page.reload()
    page.get_by_role("option", name="two").click()
    page.keyboard.press("f")
    expect_text(card, "two zwei")
    author.write(THREE_CARDS.replace("zwei", "deux"))
    expect_text(card, "two deux")
    expect(page.locator("#problems")).to_be_hidden()


def test_a_lint_warning_that_check_finds_links_to_its_card(open_preview, page, card):
    open_preview(THREE_CARDS.replace("drei", "drei (<b>3"))
    expect(page.locator("#problems li")).to_contain_text("[unbalanced-bracket]")
    page.get_by_role("link", name="cards.md:8").click()
    expect_text(card, "three drei (<b>3")


@pytest.mark.parametrize("text", ["", "Q: no answer", b"Q: \xff\nA: b", "---\ntype: [\n---\nQ: a\nA: b"])
def test_a_deck_that_starts_broken_can_be_fixed(open_preview, page, card, author, text):
    open_preview(text)
    expect(page.locator("#problems summary")).to_contain_text("error")
    author.write("Q: one\nA: eins")
    expect(card).to_contain_text("one")
    expect(page.locator("#problems")).to_be_hidden()


def test_every_way_of_saving_is_noticed(open_preview, page, card, author):
    author.write(THREE_CARDS, "source/cards.md")
    open_preview()
    source = author.directory / "source"
    os.replace(author.write(THREE_CARDS.replace("eins", "un"), "source/.cards.md.tmp"), source / "cards.md")
    expect_text(card, "one un")
    for answer in ("vier", "quatre"):
        author.write(f"Q: four\nA: {answer}", "source/new/deeper/more.md")
        expect_text(card, f"four {answer}")
    shutil.rmtree(source)
    expect(page.locator("#problems")).to_contain_text("error")
    for answer in ("fünf", "cinq"):
        author.write(f"Q: five\nA: {answer}", "source/cards.md")
        expect_text(card, f"five {answer}")


def test_settings_and_pictures_beyond_the_source_are_watched(open_preview, page, card, author):
    author.write("", "ankigen.toml")
    author.write("Q: ![](@/art/new/a.svg)\nA: b", "source/cards.md")
    open_preview(None, "source/cards.md")
    expect(page.locator("#problems")).to_contain_text("does not exist")
    for width in (30, 40):
        author.write(make_svg(width), "art/new/a.svg")
        expect(card.locator("img").first).to_have_js_property("naturalWidth", width)
    author.write('deck = "Renamed"', "ankigen.toml")
    expect(page).to_have_title("Renamed")


def test_a_cards_scripts_and_style_reach_neither_the_page_nor_the_next_card(open_preview, page, card):
    html = """<style>button, header { display: none !important; }</style><p id="out"></p>
<script>
  document.head.insertAdjacentHTML("beforeend", "<style>#qa { color: rgb(9, 9, 9); }</style>");
  dispatchEvent(new KeyboardEvent("keydown", {key: "n"}));
  parent.postMessage("n", "*");
  try { parent.document.title = "reached"; } catch { out.append("no page, "); }
  fetch("/").then(() => out.append("the server"), () => out.append("no server"));
</script>"""
    open_preview(f"Q:\n```{{=html}}\n{html}\n```\nA: a\n\nQ: <img onerror=alert(1)>\nA: b")
    expect_text(card, "no page, no server")
    expect(page.locator("#night")).to_be_visible()
    expect(page.locator("#night")).to_have_attribute("aria-pressed", "false")
    expect(page).to_have_title("deck")
    page.keyboard.press("j")
    expect_text(card, "<img onerror=alert(1)>")
    expect(card).not_to_have_css("color", "rgb(9, 9, 9)")
    assert page.locator("img").count() == 0


def test_a_note_types_script_keeps_its_state_for_the_answer_and_is_watched(open_preview, page, card, author):
    author.write('fields = ["A", "B"]\ncards = ["one"]\nfiles = ["_own.js"]', "templates/own/type.toml")
    author.write('{{A}} <script src="_own.js"></script>', "templates/own/one.front.html")
    author.write("{{B}} <script>qa.append(kept)</script>", "templates/own/one.back.html")
    author.write('var kept = "kept"; qa.append("first")', "templates/own/_own.js")
    open_preview("---\ntype: own\n---\nA: a\nB: b")
    expect_text(card, "a first")
    author.write('var kept = "kept"; qa.append("second")', "templates/own/_own.js")
    expect_text(card, "a second")
    page.keyboard.press("f")
    expect_text(card, "b kept")


def test_a_large_deck_renders_only_the_rows_in_view(open_preview, page, card):
    open_preview(make_cards(10_000))
    page.keyboard.press("End")
    expect_text(card, "question 9999.")
    expect(page.get_by_role("option", name="question 9999.")).to_be_in_viewport()
    assert page.locator("#rows > div").count() < 40


def test_a_page_says_that_the_preview_has_stopped_and_follows_the_next_one(open_preview, start_preview, page, card):
    first = open_preview(THREE_CARDS)
    assert first.stop() == ""
    expect(page.locator("#stopped")).to_be_visible()
    start_preview("Q: again\nA: wieder", "--port", first.port)
    expect_text(card, "again")


def test_a_save_sends_only_the_notes_that_changed(start_preview, author):
    updates = start_preview(make_cards(50)).iter_updates()
    assert len(next(updates)["rows"]) == 50
    # Not by truncating the file, which the preview might see half written.
    text = make_cards(50).replace("Q: question 20.", "Q: new\nA: note\n\nQ: question 20.")
    os.replace(author.write(text, ".saved"), author.directory / "cards.md")
    update = next(update for update in updates if update["rows"])
    assert (update["start"], update["end"], [row[4] for row in update["rows"]]) == (20, 20, ["new"])


def test_it_listens_on_loopback_only(author):
    with PreviewServer(0, Snapshot(locate_project(author.directory))) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"


def test_other_host_names_are_refused(start_preview):
    preview = start_preview(THREE_CARDS)
    key = next(preview.iter_updates())["key"]
    for host in ("deck.invalid", f"deck.invalid:{preview.port}", "localhost.invalid", "127.0.0.1@deck.invalid", ""):
        assert {preview.get(path, Host=host).status for path in ("/", "/events", "/card", f"/{key}/")} == {403}
    assert preview.get("/", Host=f"localhost:{preview.port}").status == 200
    assert "Access-Control-Allow-Origin" not in preview.get("/").headers


def test_only_the_decks_media_is_served(start_preview, author):
    author.write(make_svg(1), "used.svg")
    author.write(make_svg(2), "unused.svg")
    (author.directory.parent / "outside.svg").write_text(make_svg(3))
    preview = start_preview("Q: ![](used.svg)\nA: a\n\nQ: b\nA: ![](../outside.svg)")
    update = next(preview.iter_updates())
    question = json.loads(preview.get(f"/card?guid={update['rows'][0][0]}&card=1").body)["question"]
    key, name = update["key"], re.search('src="(.*?)"', question)[1]
    response = preview.get(f"/{key}/{name}")
    assert (response.body.decode(), response.headers["Content-Security-Policy"]) == (make_svg(1), "sandbox")
    partial_response = preview.get(f"/{key}/{name}", Range="bytes=1-3")
    assert (partial_response.status, partial_response.body) == (206, b"svg")
    other_paths = [
        "cards.md",
        "unused.svg",
        "../outside.svg",
        "..%2foutside.svg",
        "%2e%2e/outside.svg",
        "..\\outside.svg",
    ]
    other_paths += [
        (author.directory / "cards.md").as_posix().replace(" ", "%20"),
        "mathjax/../../../__init__.py",
        "%00",
    ]
    paths = [f"{prefix}/{path}" for prefix in ("", f"/{key}") for path in other_paths]
    paths += [f"/{name}", f"/wrong/{name}", "/card?guid=x&card=%C2%B2"]
    assert {preview.get(path).status for path in paths} == {404}
    assert preview.get("/", "POST").status == 501


def test_a_port_in_use_is_named(run, author):
    author.write(THREE_CARDS)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        result = run("preview", author.directory, "--port", port, "--no-browser", timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(rf"ankigen: error: port {port} .* \[bad-port\]\n", result.stderr)


def test_a_missing_source_is_an_error(run):
    result = run("preview", "nowhere", "--no-browser", timeout=60)
    assert (result.returncode, result.stderr) == (1, "nowhere: error: there is no such file or directory [missing]\n")


@pytest.mark.parametrize("built", [False, True])
def test_the_lock_is_never_written(start_preview, author, built):
    def read_files():
        return {path: path.read_bytes() for path in author.directory.rglob("*") if path.name != "cards.md"}

    author.write(THREE_CARDS)
    if built:
        author.build()
    original_files = read_files()
    preview = start_preview()
    updates = preview.iter_updates()
    next(updates)
    author.write(THREE_CARDS + "\nQ: four\nA: vier")
    next(update for update in updates if any(row[4] == "four" for row in update["rows"]))
    assert preview.stop() == ""
    assert preview.process.returncode == 0 or sys.platform == "win32"  # which can only kill it
    assert read_files() == original_files
