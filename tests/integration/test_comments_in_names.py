"""A comment reaches no deck name, tag, description or question."""

import pytest

CARD = "Q: Dose?\nA: 4 g\n"
COMMENTS = ["<!-- private -->", "<!--private: costs $5, see https://example.org/a-->", "<!-- private\nprivate::x -->"]


@pytest.mark.parametrize("comment", COMMENTS)
@pytest.mark.parametrize(
    "template",
    [
        f"# Cardio COMMENT\n\n## Drugs COMMENT\n\n{CARD}",
        "# Cardio COMMENT\n\n## Drugs COMMENT\n\n### Dose? COMMENT\n4 g COMMENT\n",
        "# Cardio COMMENT\n\n#flashcards\n\n## Drugs COMMENT\n\nDose?::4 g COMMENT\n",
    ],
)
def test_a_comment_in_a_heading_is_omitted(author, learner, template, comment):
    author.write(template.replace("COMMENT", comment))
    author.build("cards.md")
    learner.import_package(author.package)
    assert learner.list_decks() == ["Cardio"]
    assert [note.tags for note in learner.find_notes()] == [["Drugs"]]
    assert learner.get_card_sides() == [("Dose?", "4 g")]
    assert "private" not in author.lock.read_text()


@pytest.mark.parametrize("key", ["deck", "title"])
def test_a_comment_in_a_setting_is_omitted(author, learner, key):
    front_matter = f"{key}: Cardio <!-- private -->\ntags: exam <!-- private -->\n"
    author.write(f"---\n{front_matter}description: All <!-- private --> of `<!-- it -->`\n---\n{CARD}")
    author.build("cards.md")
    learner.import_package(author.package)
    assert learner.list_decks() == ["Cardio"]
    assert [note.tags for note in learner.find_notes()] == [["exam"]]
    assert learner.col.decks.by_name("Cardio")["desc"] == "All of `<!-- it -->`"


def test_a_comment_in_code_stays_in_a_question(author, learner):
    author.write("## What is `<!-- x -->`?\nA comment\n")
    author.build()
    learner.import_package(author.package)
    assert learner.get_card_sides() == [("What is <!-- x -->?", "A comment")]
