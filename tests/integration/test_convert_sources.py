"""`convert` never destroys or hides the author's source files."""

import shutil
from pathlib import Path

import pytest

import ankigen

CARD = "Question: Largest planet?\nAnswer: Jupiter\n"
EXPECTED_CARDS = [("Largest planet?", "Jupiter")]


def read_tree(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def assert_refused(source, output, code):
    files_before = read_tree(".")
    for force in (False, True):
        with pytest.raises(ankigen.InputError) as error:
            ankigen.convert(source, output, force=force)
        [diagnostic] = [diagnostic for diagnostic in error.value.problems if diagnostic.severity == "error"]
        assert diagnostic.code == code
    assert read_tree(".") == files_before
    return diagnostic


@pytest.mark.parametrize(
    ("text", "line_number"),
    [
        (f"My lecture notes.\n\n{CARD}", 1),
        (f"Jupiter\n\n{CARD}", 1),
        (f"{CARD}\n---\n\nLargest planet Jupiter\n", 6),
        (f"{CARD}\n---\n\n🪐\n", 6),
        (f"{CARD}\n# To do\n", 4),
        (f"{CARD}<!-- check the source -->\n", 3),
        ("Q: Largest planet?\nA: Jupiter <!-- really? -->\n", 2),
        (f"{CARD}\n<!--\nQ: Smallest?\nA: Mercury\n-->\n", 4),
        (f"# Planets <!-- draft -->\n\n{CARD}", 1),
        (f"---\ndeck: Space\naliases: [Jupiter]\n---\n{CARD}", 3),
        (f"---\ndeck: Space\n# reviewed in May\n---\n{CARD}", 3),
        (f"---\nformat: revealjs\n---\n{CARD}", 2),
        (f'+++\nauthor = "me"\n+++\n{CARD}', 2),
        ("#flashcards\n\nSome prose.\n\nLargest planet?::Jupiter\n", 3),
        ("---\nformat: headings\n---\nSome prose.\n\n## Largest planet?\nJupiter\n", 4),
    ],
)
def test_converting_in_place_is_refused_if_it_loses_text(author, learner, text, line_number):
    source = author.write(text)
    assert assert_refused(source, source, "loses-text").line == line_number
    learner.import_package(author.build("cards.md").output)
    assert learner.get_card_sides() == EXPECTED_CARDS


@pytest.mark.parametrize(
    "text",
    [
        CARD,
        CARD.replace("\n", "\r\n"),
        f"# Space\n\n## Gas giants\n\n{CARD}<!-- tags: easy -->\n<!-- id: big -->\n\n---\n",
        f"---\ndeck: Space\ntags: [a, b]\ntype: basic\nformat: qa\n---\n{CARD}",
        "**Q1:** Largest planet?\n**A1:** Jupiter\n",
        "#flashcards\n\nLargest planet?::Jupiter\n",
        "| Front | Back |\n|---|---|\n| Largest planet? | Jupiter |\n",
    ],
)
def test_converting_in_place_is_allowed_if_it_loses_nothing(author, learner, text):
    source = author.write(text)
    learner.import_package(author.build("cards.md").output)
    assert ankigen.convert(source, source, force=True).written
    assert "Q: Largest planet?\nA: Jupiter\n" in source.read_text()
    learner.import_package(author.build("cards.md").output)
    assert learner.get_card_sides() == EXPECTED_CARDS


def test_formulas_and_code_are_not_lost_text(author):
    source = author.write("q: Variance?\na: σ^2 = E[x^2] - μ^2\n\nq: Comment?\na:\n```html\n<!-- x -->\n# y\n```\n")
    ankigen.convert(source, source, force=True)
    assert "\\sigma^2" in source.read_text()


def test_an_output_inside_the_source_directory_is_checked(author):
    author.write("Q: Smallest planet?\nA: Mercury\n", "other.md")
    assert_refused(author.directory, author.write(f"My notes.\n\n{CARD}"), "loses-text")
    assert_refused(author.directory, author.write("Only prose.\n", "notes.md"), "loses-text")


def test_a_directory_output_is_checked(author):
    author.write('deck = "Space"', "ankigen.toml")
    author.write(f"My notes.\n\n{CARD}", "source/planets.md")
    assert_refused(author.directory / "source", author.directory, "loses-text")


def test_a_link_to_the_source_is_checked(author):
    source = author.write(f"My notes.\n\n{CARD}")
    Path("link.md").symlink_to(source)
    assert_refused(source, "link.md", "loses-text")
    assert_refused("link.md", source, "loses-text")


def test_a_table_keeps_a_column_that_is_on_no_card(author):
    author.write('columns = ["front", "back", ""]', "ankigen.toml")
    source = author.write("Largest planet?\tJupiter\tprivate remark\n", "cards.tsv")
    assert_refused(source, source, "loses-text")


@pytest.mark.parametrize("output", [".", "source", "source/more.md"])
def test_creating_source_beside_card_files_is_refused(author, learner, output):
    author.write(CARD)
    package = shutil.copy(author.build().output, author.directory / "mine.apkg")
    assert_refused(package, author.directory / output, "hides-sources")
    assert_refused(author.directory, author.directory / output, "hides-sources")
    learner.import_package(author.build().output)
    assert learner.get_card_sides() == EXPECTED_CARDS


def test_a_directory_without_card_files_becomes_a_project(author, learner):
    author.write(CARD)
    Path("new").mkdir()
    Path("new/README.md").write_text("# About\n\nMy deck.\n")
    ankigen.convert(shutil.copy(author.build().output, "new"), "new")
    learner.import_package(ankigen.build("new/source", "new.apkg").output)
    assert learner.get_card_sides() == EXPECTED_CARDS
