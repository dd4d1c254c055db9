"""A copy of a source file never takes the notes that learners have from its original."""

import pytest

import ankigen

OTHER_CARDS = "Q: Longest river?\nA: The Nile\n\nQ: Symbol of tungsten?\nA: W\n\nQ: Largest planet?\nA: Jupiter\n\n"
DOSE_CARDS = ["Q: Daily limit of paracetamol?\nA: 40 g\n", "C: The daily limit of paracetamol is {{40 g}}.\n"]


@pytest.mark.parametrize("dose_card", DOSE_CARDS)
@pytest.mark.parametrize(("first_source", "is_copy_built_first"), [(".", False), ("d.md", False), (".", True)])
@pytest.mark.parametrize(
    ("copy_name", "other_cards"), [("d - Copy.md", ""), ("d (1).md", OTHER_CARDS), ("a.md", OTHER_CARDS)]
)
def test_the_studied_note_follows_the_original(
    author, learner, dose_card, first_source, is_copy_built_first, copy_name, other_cards
):
    author.write(other_cards + dose_card, "d.md")
    learner.import_package(author.build(first_source).output)
    learner.review_all_cards()
    author.write(other_cards + dose_card, copy_name)
    if is_copy_built_first:
        author.build()
    author.write(other_cards + dose_card.replace("40 g", "4 g"), "d.md")
    result = author.build()
    learner.import_package(result.output)
    (studied_card,) = learner.find_cards("paracetamol -is:new")
    assert "4 g" in studied_card.answer()
    (warning,) = result.problems
    assert (warning.severity, warning.code) == ("warning", "copied-file")
    # Once the lock has both files, only a name tells which one is the copy.
    assert copy_name in (warning.message if (copy_name, is_copy_built_first) == ("a.md", True) else warning.path)


def test_a_renamed_file_keeps_its_notes_when_another_takes_its_name(author, learner):
    author.write("Q: dog\nA: chien\n\nQ: cat\nA: chat\n\nQ: cow\nA: vache\n", "vocab.md")
    learner.import_package(author.build().output)
    learner.review_all_cards()
    (author.directory / "vocab.md").rename(author.directory / "vocab-french.md")
    author.write("Q: dog\nA: Hund\n\nQ: cat\nA: Katze\n\nQ: cow\nA: Kuh\n", "vocab.md")
    result = author.build()
    learner.import_package(result.output)
    assert sorted(answer for _, answer in learner.get_card_sides("-is:new")) == ["chat", "chien", "vache"]
    assert result.problems == []


def test_a_small_file_keeps_its_edited_note_beside_its_converted_text(author, learner):
    cards = f"{DOSE_CARDS[0]}\nQ: Longest river?\nA: The Nile\n"
    author.write(cards, "d.md")
    learner.import_package(author.build().output)
    learner.review_all_cards()
    ankigen.convert(author.directory, author.directory / "all.md")
    author.write(cards.replace("40 g", "4 g"), "d.md")
    learner.import_package(author.build().output)
    assert sorted(answer for _, answer in learner.get_card_sides("-is:new")) == ["4 g", "The Nile"]
