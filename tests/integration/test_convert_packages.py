"""Unusual notes and templates that Anki accepts survive `convert`."""

from pathlib import Path

import pytest
from support.packages import PNG, add_note, assert_round_trip, export_package

import ankigen

RECTANGLE = "{{c1::image-occlusion:rect:left=.1:top=.2:width=.3:height=.4:oi=1}}<br>"
TEXT_LABEL = "{{c0::image-occlusion:text:left=.5:top=.5:text=Aorta:scale=1:oi=1}}<br>"


@pytest.fixture
def round_trip(learner, learners):
    """Convert and rebuild `learner`'s collection. Return a new learner who imported the result."""

    def run_round_trip():
        package = export_package(learner, "mine.apkg")
        existing_learner, new_learner = learners(), learners()
        existing_learner.import_package(package)
        assert_round_trip(package, existing_learner, new_learner)
        return new_learner

    return run_round_trip


def add_note_type(learner, front, back, is_cloze=False):
    models = learner.col.models
    note_type = models.new("Custom")
    note_type["type"] = int(is_cloze)
    for name in ("Text", "B"):
        models.add_field(note_type, models.new_field(name))
    models.add_template(note_type, models.new_template("Card") | {"qfmt": front, "afmt": back})
    models.add(note_type)


def test_an_image_occlusion_text_label_is_kept(learner, round_trip):
    learner.col.media.write_data("a.png", PNG)
    add_note(learner, "Image Occlusion", TEXT_LABEL + RECTANGLE, '<img src="a.png">')
    [card] = round_trip().find_cards()
    assert 'data-text="Aorta"' in card.question()
    assert card.note().fields[0] == TEXT_LABEL + RECTANGLE


def test_a_deletion_numbered_zero_is_kept(learner, round_trip):
    add_note(learner, "Cloze", "{{c0::zero}} and {{c1::one}}")
    assert [front for front, _ in round_trip().get_card_sides()] == ["zero and [...]"]


def test_an_empty_deletion_is_kept(learner, round_trip):
    add_note(learner, "Cloze", "cat{{c1::}} or {{c2::s}}")
    assert [front for front, _ in round_trip().get_card_sides()] == ["cat[...] or s", "cat or [...]"]


def test_a_template_with_alternative_delimiters_is_kept(learner, round_trip):
    add_note_type(learner, "{{=<% %>=}}<%Text%>", "{{=<% %>=}}<%B%>")
    add_note(learner, "Custom", "question", "answer")
    assert round_trip().get_card_sides() == [("question", "answer")]


def test_a_deletion_that_only_the_back_shows_is_kept(learner, round_trip):
    add_note_type(learner, "{{cloze:Text}}", "{{cloze:Text}} / {{cloze:B}}", is_cloze=True)
    add_note(learner, "Custom", "{{c1::Paris}} is a capital", "of {{c1::France}}")
    assert round_trip().get_card_sides() == [("[...] is a capital", "Paris is a capital / of France")]


@pytest.mark.parametrize(
    "html",
    [
        '<img alt="a > b" src="a.png">',
        "<img alt='a < b' width=9 src='a.png'>",
        '<table><tr><td><img title="a > b" src="a.png"></td></tr></table>',
    ],
)
def test_an_image_with_an_angle_bracket_in_an_attribute_is_kept(learner, learners, html):
    learner.col.media.write_data("a.png", PNG)
    add_note(learner, "Basic", "question", html)
    ankigen.convert(export_package(learner, "mine.apkg"), "project")
    new_learner = learners()
    new_learner.import_package(ankigen.build("project", "again.apkg").output)
    new_learner.assert_collection_is_valid()
    [image_path] = Path(new_learner.col.media.dir()).iterdir()
    assert image_path.read_bytes() == PNG
    assert image_path.name in new_learner.find_cards()[0].answer()


def test_an_image_in_source_text_with_an_angle_bracket_in_an_attribute_is_copied(author, learner):
    author.write(PNG, "a.png")
    author.write('Q: question\nA: <img alt="a.png > b" width="9" src="a.png">')
    ankigen.convert(author.directory, "project")
    learner.import_package(ankigen.build("project", "again.apkg").output)
    learner.assert_collection_is_valid()
    [image_path] = Path(learner.col.media.dir()).iterdir()
    assert f'<img src="{image_path.name}" alt="a.png &gt; b"' in learner.find_cards()[0].answer()


def test_a_skipped_note_is_reported_with_its_cause(learner):
    add_note(learner, "Basic", "question", "answer")
    add_note(learner, "Cloze", "{{c1::a::hint {{c2::b}} }} {{c1,2,3,4,5,6,7,8,9,10,11::Rome}}")
    [warning] = ankigen.convert(export_package(learner, "mine.apkg"), "project").problems
    assert warning.code == "no-card"
    assert "limit of 10" in warning.message


@pytest.mark.parametrize(
    ("escaped_html", "markdown"),
    [
        ("{{c1::<code>std:<span></span>:vector</code>}}", "{{c1::`std::vector`}}"),
        ("{{c1::<code>std&#58;&#58;vector</code>}}", "{{c1::`std::vector`}}"),
        ("{{c1::a}} <code><span>[</span>sound:x.mp3]</code>", "{{c1::a}} `[sound:x.mp3]`"),
        ("{{c1::a}} <code>&#91;sound:x.mp3]</code>", "{{c1::a}} `[sound:x.mp3]`"),
        ("{{c1::a}} <span>{</span>{c2::b}}", "{{c1::a}} {\\{c2::b}}"),
        ("{{c1::a}} &#123;{c2::b}}", "{{c1::a}} {\\{c2::b}}"),
    ],
)
def test_escapes_are_read_as_elements_and_as_entities(learner, round_trip, escaped_html, markdown):
    add_note(learner, "Cloze", escaped_html)
    round_trip()
    [source] = Path("project/source").iterdir()
    assert f"C: {markdown}\n" in source.read_text("utf-8")
