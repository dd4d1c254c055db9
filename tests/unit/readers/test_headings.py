"""Decks in which a heading is the question and its body is the answer."""

import pytest

import ankigen


@pytest.mark.parametrize(
    ("text", "expected_fields"),
    [
        ("# Pets\n\n## Hund\ndog\n\n## Katze\n\ncat\n\n---\n", [("Hund", "dog"), ("Katze", "cat")]),
        ("# Why?\nSo.\n\n# How?\nThus.", [("Why?", "So."), ("How?", "Thus.")]),
        ("## Why?\nSo.\n### Example\nThis.", [("Why?", "So.\n ### Example\nThis.")]),
        ("## Why?\n```sh\n# no card\n```", [("Why?", "```sh\n# no card\n```")]),
        ("## Why?\n**Answer:** So.\n\n[Back to top](#top)", [("Why?", "So.")]),
        ("## Contents\n- [Why?](#why)\n\n## Why?\nSo.", [("Why?", "So.")]),
        ("## Read\nthis too\n%\nDone.\n\n[#hard]()", [("Read\n\nthis too", "Done.")]),
        ("## The {{c1::Nile}} flows north\n", [("The {{c1::Nile}} flows north",)]),
        ("## The {{c1,2::Nile}} flows north\n", [("The {{c1,2::Nile}} flows north",)]),
        ("## Loop\n```\n{{c1::for}} x\n```", [("Loop\n\n```\n{{c1::for}} x\n```",)]),
    ],
)
def test_a_heading_and_its_body_become_a_note(author, text, expected_fields):
    assert author.read(text, "deck.md") == expected_fields


def test_enclosing_headings_become_the_deck_subdecks_and_tags(author):
    text = "# Zoo\n\n## Pets\n\n### Hund?\ndog\n\n## Subdeck: Wild\n\n### Wolf?\nwolf `{=:grey:=}`\n"
    notes = ankigen.read(author.write(text))
    assert [(note.deck, note.tags) for note in notes] == [("Zoo", ("Pets",)), ("Zoo::Wild", ("grey",))]


def test_headings_are_read_only_if_no_other_format_is_present(author):
    author.write("## Why?\nSo.\n", "questions.md")
    author.write("# Project\n\n## What is this?\nA deck.\n", "README.md")
    assert [note.question for note in ankigen.read(author.directory)] == ["Why?"]
    author.write("Q: a\nA: b")
    assert [note.question for note in ankigen.read(author.directory)] == ["a"]
    author.write("---\nformat: headings\n---\n## Why?\nSo.\n", "questions.md")
    assert [note.question for note in ankigen.read(author.directory)] == ["a", "Why?"]


def test_skipped_headings_and_files_are_reported(author):
    author.write("## Why?\nSo.\n\n## How?\n", "a.md")
    author.write("Thoughts first.\n\n## Summary\nLittle.\n\n## Notes\nLess.\n", "b.md")
    assert sorted(author.list_diagnostics()) == [(0, "notice", "prose"), (4, "warning", "skipped-card")]


@pytest.mark.parametrize("heading", ["Card 3", "Q1", "**Flashcard #2:**", "Frage 4", "bio-007", "3."])
def test_an_identifier_is_not_the_question(author, heading):
    text = f"## {heading}\nTwo cusps?\n\nMitral\n\n## IL-6\nA cytokine\n\n## 1914\nThe war begins\n"
    expected_fields = [("Two cusps?", "Mitral"), ("IL-6", "A cytokine"), ("1914", "The war begins")]
    assert author.read(text, "cards.md", format="headings") == expected_fields


def test_a_section_with_only_an_identifier_is_reported(author):
    author.write("## Card 1\nMitral\n\n## Why?\nSo\n")
    assert author.list_diagnostics("cards.md", format="headings") == [(1, "warning", "skipped-card")]


@pytest.mark.parametrize("deletion", ["{{c1,2::Paris}}", "{{C1::Paris}}"])
def test_every_spelling_of_a_deletion_makes_a_cloze_note(author, deletion):
    assert author.read(f"## {deletion} is a capital\n", "cards.md") == [(f"{deletion} is a capital",)]


def test_a_heading_with_an_md2anki_id_is_always_the_question(author):
    text = "## Question 1 (f51d6aa5-0000-4000-8000-042f7084eff5)\nAnswer\n"
    assert author.read(text, "cards.md") == [("Question 1", "Answer")]


@pytest.mark.parametrize("card", ["## {}?\n{}", "{}?\n?\n{}", "{}? >> {}", "**Q:** {}?\n**A:** {}"])
def test_counters_and_a_closing_offer_are_on_no_card(author, card):
    first, second = card.format("Why", "So"), card.format("How", "Thus")
    text = f"**Card 1**\n{first}\n\n**Card 2**\n{second}\n\nWould you like more?\n"
    assert author.read(text, "cards.md") == [("Why?", "So"), ("How?", "Thus")]
    assert author.list_diagnostics("cards.md") == []


@pytest.mark.parametrize(
    "text",
    [
        "# Tool\n\nIt sorts.\n\n## Installation\nRun it.\n\n## Usage\nCall it.\n",
        "# Changes\n\n## 1.2.0\nFaster.\n\n## 1.1.0\nSmaller.\n",
        "# Cells\n\n## Membrane\n- lipids\n- proteins\n\n## Nucleus\nIt holds DNA.\n\nIt has pores.\n",
    ],
)
def test_a_document_does_not_pass_for_cards(author, text):
    author.write(text)
    assert author.list_diagnostics("cards.md") == [(0, "warning", "not-cards")]


@pytest.mark.parametrize(
    "text",
    [
        "# Cells\n\n## Membrane\nThe boundary of a cell.\n\n## Nucleus\nIt holds DNA.\n",
        "# Biology deck\n\n## Membrane\n- lipids\n- proteins\n\n## Nucleus\nIt holds DNA.\n\nIt has pores.\n",
    ],
)
def test_a_glossary_gets_no_warning(author, text):
    author.write(text)
    assert author.list_diagnostics("cards.md") == []


@pytest.mark.parametrize(
    ("first_answer", "ending", "expected_answer"),
    [
        ("So.", "*Revised in May,\nafter the exam.*", "Thus."),
        ("So.", "And otherwise.", "Thus.\n\n---\n\nAnd otherwise."),
        ("So.\n\n---\n\n*Page 1*", "*Page 2*", "Thus.\n\n---\n\n*Page 2*"),
    ],
)
def test_only_a_footer_is_removed_from_the_last_answer(author, first_answer, ending, expected_answer):
    text = f"## Why?\n{first_answer}\n\n## How?\nThus.\n\n---\n\n{ending}\n"
    assert author.read(text, "deck.md")[-1] == ("How?", expected_answer)
