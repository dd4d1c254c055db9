"""The settings `media` and `include`, which find files outside the directory of the cards."""

import subprocess

import pytest

import ankigen
from ankigen.commands.init import init

TABLE = 'Front,Back\nPeru,"<img src=""flag.png"">"\n'


@pytest.fixture
def repository(tmp_path):
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    (tmp_path / "words.csv").write_text("English,German,French\ndog,Hund,chien\ncat,Kaze,chat\n")
    return tmp_path


@pytest.mark.parametrize(("name", "text"), [("a.csv", TABLE), ("a.md", "Q: Peru\nA: ![](flag.png)\n")])
def test_a_missing_picture_is_an_error_unless_it_is_ignored_or_in_a_media_directory(author, learner, name, text):
    author.write(text, name)
    author.write(b"flag", "pictures/flags/flag.png")
    assert author.list_diagnostics() == [(2, "error", "bad-media")]
    author.write('ignore = ["missing-media"]\n', "ankigen.toml")
    assert author.list_diagnostics() == []
    author.write('media = ["pictures"]\n', "ankigen.toml")
    learner.import_package(author.build().output)
    assert 'src="flag-' in learner.find_notes()[0]["Back"]
    learner.assert_collection_is_valid()


@pytest.mark.parametrize(
    ("directories", "cause"),
    [(["pictures"], "may be"), (["picture"], "not a directory of the project"), (["../.."], "not a directory of the")],
)
def test_a_doubtful_media_directory_is_named(author, directories, cause):
    author.write(TABLE, "a.csv")
    author.write(b"one", "pictures/old/flag.png")
    author.write(b"two", "pictures/new/flag.png")
    author.write(f"media = {directories}\n", "ankigen.toml")
    with pytest.raises(ankigen.InputError, match=cause):
        author.build()


def test_an_included_table_is_edited_and_shortened_like_any_source(repository, author, learner):
    columns = 'columns = { English = "Front", German = "Back", "*" = "skip" }'
    author.write(f'deck = "German"\ninclude = ["../words.csv"]\n[files."words.csv"]\n{columns}\n', "ankigen.toml")
    author.write("Q: How many cases has German?\nA: Four\n", "source/grammar.md")
    learner.import_package(author.build("source").output)
    assert learner.list_decks() == ["German::grammar", "German::words"]
    (repository / "words.csv").write_text("English,German,French\ncat,Katze,chat\n")
    changes = author.build("source").changes
    assert [[record.answer for record in records] for records in changes.changed] == [["Kaze", "Katze"]]
    assert ([record.question for record in changes.removed], changes.new) == (["dog"], [])


@pytest.mark.parametrize("name", ["../gone.csv", "../../outside.csv", "cards.md"])
def test_an_invalid_included_path_is_an_error(repository, author, name):
    author.write("Q: a\nA: b\n")
    author.write(f'deck = "German"\ninclude = ["{name}"]\n', "ankigen.toml")
    assert author.list_diagnostics() == [(2, "error", "bad-setting")]


def test_init_gives_a_repository_of_projects_one_workflow_and_no_project_of_its_own(repository, author):
    author.write("", "ankigen.toml")
    created_paths, _ = init(repository)
    assert repository / ".github/workflows/deck.yml" in created_paths
    assert not (repository / "ankigen.toml").exists()
    assert not (repository / "source").exists()
    init(repository / "second")
    assert (repository / "second/ankigen.toml").exists()
    assert not (repository / "second/.github").exists()
