"""The file at the output path: never replaced unless ankigen built it, and a source of identities if it is a build of this deck."""

import shutil
import zipfile

import genanki
import pytest
from anki.collection import ExportAnkiPackageOptions
from support.learner import Author

import ankigen

CARDS = [
    ("What is the captial of France?", "Paris"),
    ("Why does ice float?", "It is less dense than water."),
    ("Daily limit of paracetamol?", "4 g"),
    ("Longest river of Africa?", "The Nile"),
    ("Symbol of tungsten?", "W"),
]
FIXED_CARDS = [("What is the capital of France?", "Paris"), *CARDS[1:]]


def format_cards(cards):
    return "".join(f"Q: {question}\nA: {answer}\n\n" for question, answer in cards)


def get_codes(result):
    return [diagnostic.code for diagnostic in result.problems]


def build_and_import(author, learner, text, source=".", file="cards.md"):
    author.write(text, file)
    result = author.build(source)
    learner.import_package(result.output)
    return result


def assert_reviewed_once(learner, cards):
    assert sorted(learner.get_card_sides()) == sorted(cards)
    assert [card.reps for card in learner.find_cards()] == [1] * len(cards)


@pytest.mark.parametrize("legacy", [True, False])
@pytest.mark.parametrize("with_scheduling", [True, False])
def test_an_export_from_anki_is_never_replaced(author, learner, tmp_path, legacy, with_scheduling):
    build_and_import(author, learner, "---\ndeck: Spanish\n---\n" + format_cards(CARDS))
    learner.review_all_cards()
    export = tmp_path / "Spanish.apkg"
    options = ExportAnkiPackageOptions(with_scheduling=with_scheduling, with_media=True, legacy=legacy)
    learner.col.export_anki_package(out_path=str(export), options=options, limit=None)
    exported_bytes = export.read_bytes()
    ankigen.convert("Spanish.apkg", "Spanish")
    with pytest.raises(ankigen.InputError, match="not an earlier build"):
        ankigen.build("Spanish")
    assert export.read_bytes() == exported_bytes
    assert not learner.import_package(ankigen.build("Spanish", "new.apkg").output).new
    assert_reviewed_once(learner, CARDS)


def write_foreign_package(path):
    """Write another tool's package, with the archive layout of ankigen's."""
    deck = genanki.Deck(1234567890, "deck")
    deck.add_note(genanki.Note(genanki.BASIC_MODEL, ["a", "b"]))
    genanki.Package(deck).write_to_file("foreign.apkg")
    with zipfile.ZipFile("foreign.apkg") as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name))


def write_photo_archive(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("photo.jpg", "pixels")


@pytest.mark.parametrize("name", ["out.apkg", "out.zip"])
@pytest.mark.parametrize(
    "write_file", [write_foreign_package, write_photo_archive, lambda path: path.write_text("notes")]
)
def test_no_other_foreign_file_is_replaced(author, tmp_path, name, write_file):
    write_file(tmp_path / name)
    content = (tmp_path / name).read_bytes()
    with pytest.raises(ankigen.InputError, match="not an earlier build"):
        ankigen.build(author.write(format_cards(CARDS)), name)
    assert (tmp_path / name).read_bytes() == content
    assert not author.lock.exists()


@pytest.mark.parametrize("restore_count", [1, 2])
def test_text_restored_with_its_lock_reaches_the_learner(author, learner, restore_count):
    build_and_import(author, learner, format_cards(CARDS))
    learner.review_all_cards()
    committed_lock = author.lock.read_bytes()
    wrong_cards = [*CARDS[:2], ("Daily limit of paracetamol?", "40 g"), *CARDS[3:], ("Secret?", "Yes")]
    style = author.write(".card { color: teal; }", "templates/basic/style.css")
    build_and_import(author, learner, format_cards(wrong_cards))
    style.unlink()
    author.write(format_cards(CARDS))
    changed_counts = []
    for _ in range(restore_count):
        author.lock.write_bytes(committed_lock)
        changed_counts.append(len(author.build().changes.changed))
    assert changed_counts == [1, 0][:restore_count]
    assert len(learner.import_package(author.package).updated) == 1
    assert sorted(learner.get_card_sides("-is:new")) == sorted(CARDS)
    assert "teal" not in learner.find_cards()[0].question()
    assert "Secret" not in author.lock.read_text(encoding="utf-8")
    author.build(locked=True)


def test_locked_ignores_the_previous_package(author, learner):
    build_and_import(author, learner, format_cards(CARDS))
    committed_lock = author.lock.read_bytes()
    build_and_import(author, learner, format_cards(FIXED_CARDS))
    author.write(format_cards(CARDS))
    author.lock.write_bytes(committed_lock)
    assert author.list_diagnostics(locked=True) == []
    assert author.lock.read_bytes() == committed_lock


def test_a_deleted_lock_is_recovered_unchanged(author, learner):
    build_and_import(author, learner, format_cards(CARDS) + "C: Rome lies on the {{Tiber}} in {{Italy}}.")
    learner.review_all_cards()
    build_and_import(author, learner, format_cards(FIXED_CARDS) + "C: {{Rome}} lies on the {{Tiber}} in {{Italy}}.")
    lock_text, package_bytes = author.lock.read_text(encoding="utf-8"), author.package.read_bytes()
    author.lock.unlink()
    result = author.build()
    assert get_codes(result) == ["recovered-lock"]
    assert author.lock.read_text(encoding="utf-8") == lock_text
    assert author.package.read_bytes() == package_bytes
    assert len(learner.import_package(result.output).duplicate) == len(CARDS) + 1


def test_edits_made_while_the_lock_is_lost_keep_reviews(author, learner):
    extra_cards = [("Largest planet?", "Jupiter"), ("Secret?", "Yes")]
    build_and_import(author, learner, format_cards(CARDS + extra_cards) + "C: Rome lies on the {{Tiber}} in {{Italy}}.")
    learner.review_all_cards()
    author.lock.unlink()
    text = format_cards(FIXED_CARDS + extra_cards[:1]) + "C: {{Rome}} lies on the {{Tiber}} in {{Italy}}."
    build_and_import(author, learner, text)
    assert [question for question, count in learner.get_review_counts().items() if not count] == [
        "[...] lies on the Tiber in Italy."
    ]
    assert FIXED_CARDS[0] in learner.get_card_sides()
    assert "Secret" not in author.lock.read_text(encoding="utf-8")


def test_a_note_that_only_the_package_has_is_recovered(author, learner):
    build_and_import(author, learner, format_cards(CARDS[1:]))
    committed_lock = author.lock.read_bytes()
    build_and_import(author, learner, format_cards(CARDS))
    learner.review_all_cards()
    author.lock.write_bytes(committed_lock)
    build_and_import(author, learner, format_cards(FIXED_CARDS))
    assert_reviewed_once(learner, FIXED_CARDS)


@pytest.mark.parametrize("output_name", ["deck.apkg", "a.apkg"])
def test_a_bypassed_lock_is_recovered(author, learner, output_name):
    author.write(format_cards((f"{number} + 1?", number + 1) for number in range(9)), "b/sums.md")
    build_and_import(author, learner, format_cards(CARDS), file="a/cards.md")
    learner.review_all_cards()
    build_and_import(author, learner, format_cards(FIXED_CARDS), file="a/cards.md")
    author.write("", "a/ankigen.toml")
    result = ankigen.build(author.directory / "a", output_name)
    assert get_codes(result) == ["recovered-lock"]
    assert len(learner.import_package(result.output).duplicate) == len(CARDS)
    for source, answer in ((".", "Wolfram"), ("a", "W")):
        author.write(format_cards([*FIXED_CARDS[:-1], ("Symbol of tungsten?", answer)]), "a/cards.md")
        log = learner.import_package(ankigen.build(author.directory / source, f"{answer}.apkg").output)
        assert (len(log.new), len(log.updated)) == (0, 1)


@pytest.mark.parametrize(
    ("name", "template"), [("vocab.csv", "Front,Back\ndog,{}\n"), ("vocab.md", "Q: dog\nA: ![](dog.svg)")]
)
def test_decks_with_one_file_name_keep_their_own_notes(learner, tmp_path, name, template):
    for language, answer in (("French", "chien"), ("German", "Hund")):
        author = Author(tmp_path / language)
        author.write(f"<svg><title>{language}</title></svg>", "dog.svg")
        result = ankigen.build(author.write(template.format(answer), name))
        assert (result.output.name, get_codes(result)) == ("vocab.apkg", [])
        learner.import_package(result.output)
    assert len({note["Back"] for note in learner.find_notes()}) == 2


@pytest.mark.parametrize(
    ("header", "options"), [("---\ndeck: French\n---\n", {}), ("# French\n", {}), ("", {"deck": "French"})]
)
def test_a_deck_that_the_author_named_derives_guids_from_the_question(author, learner, header, options):
    author.write(f"{header}Q: piano\nA: le piano", "French.md")
    learner.import_package(author.build("French.md", **options).output)
    assert [note.guid for note in learner.find_notes()] == ["7504c46ada38316e"]


@pytest.mark.parametrize("output", ["converted", "converted/vocab.md"])
def test_convert_keeps_the_guids_of_a_deck_named_by_its_file(author, learner, tmp_path, output):
    source = author.write("Front,Back\ndog,chien\ncat,chat\n", "vocab.csv")
    learner.import_package(author.build("vocab.csv").output)
    author.lock.unlink()
    ankigen.convert(source, output)
    shutil.rmtree(author.directory)
    assert not learner.import_package(ankigen.build(output, "converted.apkg").output).new
