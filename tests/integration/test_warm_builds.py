"""A build gives the same files and diagnostics with a cache as without one, after any sequence of changes."""

import random
import shutil
from pathlib import Path

import pytest

import ankigen
from ankigen.pipeline import plan_build
from ankigen.project.cache import create_empty_cache
from ankigen.project.discovery import locate_project
from ankigen.project.source_files import CandidateReader

FILE_COUNT = 3
STEP_COUNT = 12
FIRST_BUILD_TIME = 1_800_000_000


def generate_card(generator):
    number = generator.randrange(1000)
    return generator.choice([f"Q: What is x^{number}?\nA: *{number}*\n", f"C: Item {{{{{number}}}}} of {{{{b}}}}\n"])


def change_cards(cards_by_file, generator):
    cards = generator.choice(cards_by_file)
    index = generator.randrange(len(cards))
    action = generator.choice(["edit", "add", "move", "none"])
    if action == "edit":
        cards[index] = cards[index].rstrip() + " exactly\n"
    elif action == "add":
        cards.insert(index, generate_card(generator))
    elif action == "move" and len(cards) > 1:
        generator.choice(cards_by_file).append(cards.pop(index))


@pytest.mark.parametrize("seed", range(3))
def test_warm_and_cold_builds_are_identical(tmp_path, monkeypatch, seed):
    def build_history(name, keeps_cache):
        generator = random.Random(seed)
        source = tmp_path / name / "source"
        source.mkdir(parents=True)
        monkeypatch.chdir(source.parent)
        monkeypatch.setenv("XDG_CACHE_HOME", str(source.parent / "cache"))
        lock, package = source / "ankigen.lock", Path("deck.apkg")
        cards_by_file = [[generate_card(generator) for _ in range(4)] for _ in range(FILE_COUNT)]
        history = []
        for step in range(STEP_COUNT):
            change_cards(cards_by_file, generator)
            for index, cards in enumerate(cards_by_file):
                (source / f"{index}.md").write_text("\n".join(cards), encoding="utf-8")
            if history and generator.random() < 0.4:  # as after `git restore`, or a copy of an older package
                path = generator.choice([lock, package])
                path.write_bytes(generator.choice(history)[path.name])
            if not keeps_cache:
                shutil.rmtree("cache", ignore_errors=True)
            monkeypatch.setenv("SOURCE_DATE_EPOCH", str(FIRST_BUILD_TIME + step))
            result = ankigen.build("source", package)
            history.append({lock.name: lock.read_bytes(), package.name: package.read_bytes(), "result": result})
        return history

    assert build_history("warm", keeps_cache=True) == build_history("cold", keeps_cache=False)


def test_a_cache_in_memory_follows_the_text_the_settings_and_the_lock(author):
    cache = create_empty_cache()

    def assert_warm_plan_is_cold_plan():
        warm_plan = plan_build(locate_project(author.directory), cache=cache)
        cold_plan = plan_build(locate_project(author.directory))
        assert warm_plan.rendered_notes == cold_plan.rendered_notes
        assert warm_plan.previous_lock == cold_plan.previous_lock

    changes = [
        ("a.md", "Q: x^2\nA: $\\R$"),
        ("b.md", "Q: b\nA: c"),
        ("b.md", "Q: b\nA: d"),
        ("macros.tex", "\\R a"),
        ("ankigen.toml", "formulas = false"),
    ]
    for name, text in changes:
        author.write(text, name)
        assert_warm_plan_is_cold_plan()
        author.build()
        assert_warm_plan_is_cold_plan()


DECLARED_FILES = {
    "qa.md": "Q: qa?\nA: one",
    "table.csv": "Front,Back\ntable?,two",
    "labels.txt": "Front: labels?\nBack: three\n\nFront: more?\nBack: four",
    "cards.json": '[{"front": "json?", "back": "five"}]',
    "obsidian.md": "#flashcards\nobsidian?::six",
}


def build_outputs(author):
    result = author.build()
    return result.problems, result.files, author.package.read_bytes(), author.lock.read_bytes()


def test_a_rebuild_parses_no_unchanged_file_that_declares_cards(author, monkeypatch):
    for name, text in DECLARED_FILES.items():
        author.write(text, name)
    expected_outputs = build_outputs(author)
    assert len({file.format for file in expected_outputs[1]}) == len(DECLARED_FILES)
    monkeypatch.delattr(CandidateReader, "parse_file")
    assert build_outputs(author) == expected_outputs


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "#flashcards\nWhich organ?::![[dog.png]]"),
        ("a.csv", "Front,Back\nWhich animal?,dog.png"),
        ("a.md", "---\ntype: vocab\n---\nWord: Hund\nMeaning: dog\nAudio: dog.mp3"),
    ],
)
def test_a_cached_file_follows_the_media_that_its_reader_searched_for(author, name, text):
    author.write("ignore = ['missing-media']", "ankigen.toml")
    author.write(text, name)
    author.write("Q: a\nA: b", "b.md")
    cache = create_empty_cache()
    old_notes = plan_build(locate_project(author.directory), cache=cache).anki_notes
    for media_name in ("dog.png", "dog.mp3"):
        author.write(b"media", media_name if name == "a.csv" else f"attachments/{media_name}")
    warm_plan = plan_build(locate_project(author.directory), cache=cache)
    assert warm_plan.anki_notes[0].fields != old_notes[0].fields
    assert warm_plan.rendered_notes == plan_build(locate_project(author.directory)).rendered_notes


def test_a_cached_file_follows_the_separators_of_its_vault(author):
    author.write("#flashcards\none::1\n\ntwo;;2", "a.md")
    author.write("Q: a\nA: b", "b.md")
    assert author.build().notes == 2
    author.write('{"singleLineCardSeparator": ";;"}', ".obsidian/plugins/obsidian-spaced-repetition/data.json")
    assert [record.question for record in author.build().changes.new] == ["two"]
