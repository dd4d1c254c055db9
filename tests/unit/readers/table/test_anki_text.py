"""Anki's text files, and tables that make no card."""

import pytest

import ankigen

ROWS = "Peru\tLima\nLaos\tVientiane\n"
CARDS = [("Peru", "Lima"), ("Laos", "Vientiane")]


@pytest.mark.parametrize(
    "text",
    [
        "#separator:tab\nPeru\tLima\n# a comment\twith a tab\n#another\nLaos\tVientiane\n",
        "#separator:Pipe||\n#html:false||\nPeru|Lima|\nLaos|Vientiane|\n",
        f"#separator:tab\nFront\tBack\n{ROWS}",
    ],
)
def test_comments_and_padded_directives_are_no_cards(author, text):
    assert author.read(text, "a.txt") == CARDS
    assert author.list_diagnostics("a.txt") == []


def test_a_first_note_that_resembles_a_header_is_kept(author):
    assert author.read(f"#separator:tab\nword\tdefinition\n{ROWS}", "a.txt") == [("word", "definition"), *CARDS]


def test_a_quoted_hash_starts_a_card(author):
    assert author.read('#separator:tab\n"# x"\ta comment\n', "a.txt") == [("# x", "a comment")]


def test_tags_on_the_first_line_and_spaced_keys_apply(author):
    notes = ankigen.read(author.write(f"tags:geo\n# deck: Geo\n{ROWS}", "a.txt"))
    assert [(note.deck, note.tags) for note in notes] == [("Geo", ("geo",))] * 2


def test_a_markdown_heading_is_no_directive(author):
    assert author.read("# Deck: Geo\n\n## Capital of Peru?\nLima\n", "a.md") == [("Capital of Peru?", "Lima")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "has no text"),
        ("Front,Back\n", "only a header"),
        ("Front,Back\nPeru,\nLaos,\n", 'the column "Back" is empty'),
    ],
)
def test_a_table_without_cards_names_the_cause(author, text, cause):
    assert cause in " ".join(diagnostic.message for diagnostic in ankigen.check(author.write(text, "a.csv")))


def test_the_separator_option_splits_cells(author):
    assert author.read("Peru~Lima, city\nLaos~Vientiane, city\n", "a.csv", separator="~")[0] == ("Peru", "Lima, city")
