"""Brainscape pages, copied from the browser."""

import re
import shutil
from pathlib import Path

import pytest
from support.learner import extract_text
from support.paths import FIXTURES

import ankigen

PASTED_TEXT = (FIXTURES / "pasted.txt").read_text(encoding="utf-8")
RATING_WIDGET = "How well did you know this?\n1\nNot at all\n2\n3\n4\n5\nPerfectly\n"
EXPECTED_SIDES = [
    (
        "Which body raises the larger tide?",
        "The *moon*, although it is <1% of the sun's mass_total. It is # 1 because it is near.",
    ),
    ("What are the two kinds of tide?", "Spring tide: sun and moon pull in line Neap tide"),
    ("How many moons has the earth?", "1"),
    ("A", "A"),
    ("How does the tidal force fall off?", r"as \(\frac{1}{r^3}\)"),
]


def format_page(title, *cards):
    return f"{title} Flashcards\n\n" + "".join(
        f"{number}\nQ\n\n{question}\n\nA\n\n{answer}\n\n" for number, (question, answer) in enumerate(cards, 1)
    )


@pytest.mark.parametrize("text", [PASTED_TEXT, PASTED_TEXT.replace(RATING_WIDGET, "")], ids=["ratings", "no ratings"])
def test_a_page_gives_its_cards_and_none_of_its_boilerplate(author, learner, text):
    author.write(text, "paste.txt")
    result = author.build("paste.txt")
    learner.import_package(result.output)
    assert learner.get_card_sides() == EXPECTED_SIDES
    assert learner.list_decks() == ["Tides & moons"]
    assert learner.find_notes()[0]["Front"] == EXPECTED_SIDES[0][0]
    assert (
        learner.find_notes()[1]["Back"]
        == "<ol><li>Spring tide:<br>sun and moon pull in line</li><li>Neap tide</li></ol>"
    )
    assert [diagnostic.message.split(":")[0] for diagnostic in result.problems] == ["card 4 is skipped"]


@pytest.mark.parametrize(
    "last_card_text", ["3\n", "3\nQ", "3\nQ\n\nHow many", "3\nQ\n\nHow many moons has the earth?\n\nA\n"]
)
def test_a_truncated_paste_is_reported(author, learner, last_card_text):
    author.write(PASTED_TEXT[: PASTED_TEXT.index("3\nQ\n")] + last_card_text, "paste.txt")
    result = author.build("paste.txt")
    learner.import_package(result.output)
    assert learner.get_card_sides() == EXPECTED_SIDES[:2]
    assert "the page says 6 cards" in result.problems[0].message
    assert "Q" not in last_card_text or "card 3 is skipped" in result.problems[1].message


def test_each_page_is_a_subdeck(author, learner):
    menu = "Brainscape\nFind Flashcards\nMake Flashcards\nHow It Works\n"
    pages = (
        format_page("Week 2", ("a", "b"), ("c", "d"))
        + menu
        + format_page("Week 10", ("e", "f"))
        + format_page("Last", ("g", "h"))
    )
    author.write(pages, "term.txt")
    learner.import_package(author.build("term.txt").output)
    assert learner.get_card_sides() == [("a", "b"), ("c", "d"), ("e", "f"), ("g", "h")]
    assert [learner.col.decks.name(card.did) for card in learner.find_cards()][1:] == [
        "term::Week 02",
        "term::Week 10",
        "term::Last",
    ]


@pytest.mark.parametrize("answer", ["red\ngreen\nblue", "First line\nSecond line", "12\nQ", "A\nB\nC", "Q", "5"])
def test_line_breaks_in_an_answer_are_preserved(author, answer):
    notes = ankigen.read(author.write(format_page("T", ("a", answer), ("b", "c"))))
    assert [note.fields["Back"].text for note in notes] == [answer, "c"]


def test_the_lecture_reaches_anki_with_all_of_its_text(shared, run, learner):
    shutil.copyfile(shared / "lecture.txt", "lecture.txt")
    process = run("build", "lecture.txt", "-o", "out.apkg")
    assert (process.returncode, process.stderr) == (0, "")
    assert len(learner.import_package("out.apkg").new) == len(learner.find_cards()) == 82
    assert learner.list_decks() == ["lecture 3 - bayesian inference"]
    assert sum(note["Back"].count("<ul>") for note in learner.find_notes()) == 22
    assert not any("<br>" in note["Front"] for note in learner.find_notes())
    learner.assert_collection_is_valid()
    assert len(learner.import_package("out.apkg").duplicate) == 82

    Path("ankigen.toml").write_text("formulas = false")
    learner.import_package(ankigen.build("lecture.txt").output)
    visible_text = " ".join(
        f"{number} Q {extract_text(card.note()['Front'])} A {extract_text(card.note()['Back'])}"
        for number, card in enumerate(learner.find_cards(), 1)
    )
    source_text = Path("lecture.txt").read_text(encoding="utf-8").replace(RATING_WIDGET, "").split("\n", 1)[1]
    assert visible_text.split() == re.sub(r"(?m)^ +(?:•|\d+\.)", "", source_text).split()
