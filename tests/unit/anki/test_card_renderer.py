"""The preview and the exported page render a card's sides as Anki does."""

import shutil
from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.learner import extract_text
from support.paths import FIXTURES, REPOSITORY_ROOT

from ankigen.anki.card_controls import render_card_with_controls
from ankigen.anki.card_renderer import render_card
from ankigen.model import AnkiNote, CardTemplate, NoteType
from ankigen.pipeline import plan_build
from ankigen.project.discovery import locate_project

DECKS = [FIXTURES / "gallery", REPOSITORY_ROOT / "source", *sorted((REPOSITORY_ROOT / "examples").iterdir())]


def parse_html(html):
    """Return the tags and text nodes of `html`, with entities decoded."""
    events = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: events.append(
        (tag, {name: parse_html(value) if name == "data-cloze" else value for name, value in attributes})
    )
    parser.handle_endtag = lambda tag: events.append((f"/{tag}",))
    parser.handle_data = events.append
    parser.feed(html)
    parser.close()
    return events


def render_in_anki(learner, card):
    """Return both sides of `card`, before the reviewer replaces markers such as `[sound:…]`."""
    rendered_card = learner.col._backend.render_existing_card(card_id=card.id, browser=False, partial_render=False)
    return [
        "".join(node.text for node in nodes) for nodes in (rendered_card.question_nodes, rendered_card.answer_nodes)
    ]


def assert_sides_match_anki(author, learner, name="."):
    learner.import_package(author.build(name).output)
    notes = {note.guid: note for note in plan_build(locate_project(author.directory / name)).anki_notes}
    cards = learner.find_cards()
    assert len(cards) == sum(len(note.card_numbers) for note in notes.values()) > 0
    for card in cards:
        actual_sides = render_card(notes[card.note().guid], card.ord + 1)
        assert list(map(parse_html, actual_sides)) == list(map(parse_html, render_in_anki(learner, card)))


@pytest.mark.parametrize("deck", DECKS, ids=lambda deck: deck.name)
def test_every_type_of_card_has_the_sides_that_anki_gives_it(author, learner, deck):
    shutil.copytree(deck, author.directory, dirs_exist_ok=True)
    assert_sides_match_anki(author, learner)


def test_third_party_note_types_have_the_sides_that_anki_gives_them(author, learners, shared):
    for package in sorted((shared / "samples" / "apkg").glob("*.apkg")):
        name = f"{package.stem}/{package.name}"
        author.write(package.read_bytes(), name)
        assert_sides_match_anki(author, learners(), name)


@pytest.mark.parametrize(
    "template",
    [
        "{{text:B}} {{ B }}",
        "{{furigana:B}} {{kanji:B}} {{kana:B}}",
        "{{text:furigana:B}} {{unknown:B}}",
        "{{#B}}yes{{^C}} and no{{/C}}{{/B}}{{#C}}never{{/C}}",
        "{{Tags}} {{Deck}} {{Subdeck}} {{Card}} {{Type}} {{CardFlag}}",
        "{{tts en_US voices=Ann,Bob speed=1.2:B}}",
        "{{type:B}} {{type:nc:B}}",
        "<!-- {{B}} --> {{FrontSide}}",
    ],
)
def test_filters_and_sections_work_as_in_anki(author, learner, template):
    author.write('fields = ["A", "B", "C"]\ncards = ["one"]', "templates/custom/type.toml")
    author.write("{{A}} " + template, "templates/custom/one.front.html")
    author.write(template, "templates/custom/one.back.html")
    author.write(
        "---\ntype: custom\ndeck: R&D::Sub\ntags: [b, A]\n---\nA: a ![](a.mp3)\nB: **x** & 日本[にほん]の 本[ほん]"
    )
    author.write("sound", "a.mp3")
    assert_sides_match_anki(author, learner)


def create_cloze_note(front, back, *fields):
    note_type = NoteType("custom", ("Text", "Extra"), (CardTemplate("One", front, back),), "", ("Text",))
    return AnkiNote("guid", 1, 1, note_type, "Deck", list(fields), (), [1])


TOKENS = ["{{c1::", "{{c2::", "{{c1,2::", "}}", "}}", "::", "a", " b ", "<b>c</b>", "\\(", "\\)", "&amp;", '"', "}"]


def test_any_sequence_of_deletions_is_hidden_and_shown_as_in_anki(learner):
    note_type = learner.col.models.by_name("Cloze")
    template = note_type["tmpls"][0]
    template["qfmt"] = template["afmt"] = "{{cloze:Text}}|{{cloze-only:Text}}"
    learner.col.models.save(note_type)

    @settings(max_examples=300)
    @given(st.lists(st.sampled_from(TOKENS), max_size=12))
    @example([r"{{c1::\(x^{y^{z}}\)}} and \({{c1::a}}\) and {{c1::\[{{c2::b}} }}\]}}"])
    @example([r"{{c1::\(}}\)"])
    def compare_sides(tokens):
        note = learner.col.new_note(note_type)
        note["Text"] = "{{c1::first}}" + "".join(tokens)
        learner.col.add_note(note, 1)
        actual_sides = render_card(create_cloze_note(template["qfmt"], template["afmt"], note["Text"], ""), 1)
        assert list(map(parse_html, actual_sides)) == list(map(parse_html, render_in_anki(learner, note.cards()[0])))

    compare_sides()


def test_a_typed_cloze_expects_what_anki_expects(learner):
    text = "{{c1::<b>red</b>::a colour}} and {{c2::green}} and {{c1::blue}}"
    question, answer = render_card_with_controls(
        create_cloze_note("{{type:cloze:Text}}", "{{type:cloze:Text}}", text, ""), 1
    )
    assert "<input" in question
    assert extract_text(answer) == extract_text(learner.col.extract_cloze_for_typing(text, 1)) == "red, blue"
