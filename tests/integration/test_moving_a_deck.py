"""A published deck moves to ankigen, and its learners keep their notes, reviews and media files."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from support.crowdanki import import_export, make_deck, make_model, make_note, write_export

import ankigen
from ankigen.commands.diff import diff

COUNTRY = make_model(
    "Country (2 cards)",
    ["Country", "Capital", "Capital info", "Flag"],
    {"Capital": ("{{Country}}", "{{Capital}} {{Capital info}}"), "Flag": ("{{Flag}}", "{{Country}}")},
)
CLOZE = make_model("Lückentext", ["Text"], {"Cloze": ("{{cloze:Text}}", "{{cloze:Text}}")}, is_cloze=True)
MEDIA = {"Flag of Peru.svg": b"peru", "chile#1.png": b"chile", "東京.mp3": b"tokyo"}


def make_geography_deck():
    countries = [
        make_note("p]e/r%u", COUNTRY, ["Peru", "Lima", "", '<img src="Flag of Peru.svg">'], ["UG::America"]),
        make_note("chile", COUNTRY, ['<b>Chile</b> "\\_*', "Santiago", "", '<img src="chile#1.png" />']),
        make_note("japan", COUNTRY, ["Japan", "Tokyo [sound:東京.mp3]", "", ""]),
    ]
    rivers = make_deck("Rivers", [make_note("nile", CLOZE, ["The {{c1::Nile}} flows through {{c3::Cairo}}"])])
    return make_deck("Geo", countries, [rivers], note_models=[COUNTRY, CLOZE], desc="All countries")


@pytest.fixture
def export(tmp_path):
    return write_export(tmp_path / "export", make_geography_deck(), MEDIA)


@pytest.fixture
def existing_learner(learner, export):
    import_export(learner, export.parent)
    learner.review_all_cards()
    return learner


def list_cards(learner):
    return learner.col.db.all("select id, nid, did, reps, due from cards order by id")


def list_media(learner):
    return sorted(os.listdir(learner.col.media.dir()))


def list_codes(result):
    return [diagnostic.code for diagnostic in result.problems]


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def save_release(author):
    return shutil.copy(author.lock, "release.lock")


def extract_search(release_notes, heading):
    return re.search(rf"(?s)## {heading}\n.*?```\n(.*?)\n```", release_notes)[1]


@pytest.mark.parametrize("source_name", ["deck.json", "."])
def test_an_export_keeps_its_guids_note_types_subdecks_tags_and_media(export, learner, source_name):
    learner.import_package(ankigen.build(export.parent / source_name, "geo.apkg").output)
    notes = {note.guid: note for note in learner.find_notes()}
    assert {guid: note.note_type()["name"] for guid, note in notes.items()} == {
        "nile": "Lückentext",
        **dict.fromkeys(["p]e/r%u", "chile", "japan"], "Country (2 cards)"),
    }
    assert notes["p]e/r%u"].tags == ["UG::America"]
    assert [card.ord for card in notes["nile"].cards()] == [0, 2]
    assert learner.list_decks() == ["Geo", "Geo::Rivers"]
    assert learner.col.decks.by_name("Geo")["desc"] == "All countries"
    assert list_media(learner) == sorted(MEDIA)
    ankigen.build(export.parent / source_name, "geo.apkg", locked=True)


def test_only_merge_note_types_updates_an_existing_learner_and_it_is_needed_once(export, existing_learner, author):
    assert list_codes(ankigen.convert(export, author.directory)) == ["merge-note-types"]
    converted_lock = author.lock.read_bytes()
    assert list_codes(author.build("source")) == ["merge-note-types"]
    assert list_codes(author.build("source")) == []
    assert author.lock.read_bytes() == converted_lock
    cards = list_cards(existing_learner)

    assert len(existing_learner.import_package(author.package).conflicting) == 4
    log = existing_learner.import_package(author.package, merge_notetypes=True)
    assert (len(log.new), len(log.conflicting), list_cards(existing_learner)) == (0, 0, cards)
    assert list_media(existing_learner) == sorted(MEDIA)

    replace_text(author.directory / "source/2-geo.md", "Lima", "Lima, on the coast")
    (author.directory / "source/media/chile-1.png").write_bytes(b"a better flag")
    author.build("source")
    assert len(existing_learner.import_package(author.package).updated) == 2
    assert list_cards(existing_learner) == cards
    [new_name] = set(list_media(existing_learner)) - set(MEDIA)
    assert new_name in existing_learner.find_notes("Santiago")[0]["Flag"]
    assert Path(existing_learner.col.media.dir(), new_name).read_bytes() == b"a better flag"


def test_the_release_notes_ask_for_merge_note_types_first_and_then_only_of_those_who_skipped(export, author):
    ankigen.convert(export, author.directory)
    Path("empty.lock").write_text("ankigen.lock format 1\nend\n")
    first_notes = diff(author.directory / "source", "empty.lock").text
    assert "## Before you import\n\nIf you already have this deck, import this release with **Merge" in first_notes
    later_notes = diff(author.directory / "source", save_release(author)).text
    assert "Before you import" not in later_notes
    assert "**Merge note types**" in later_notes.partition("## If you skipped releases")[2]
    author.write("{% if reshaped %}Merge{% endif %}", "templates/release-notes.md.j2")
    assert diff(author.directory / "source", "empty.lock").text == "Merge\n"


def test_searches_find_the_notes_of_a_learner_whose_note_ids_are_unknown(export, existing_learner, author):
    ankigen.convert(export, author.directory)
    existing_learner.import_package(author.build("source").output, merge_notetypes=True)
    release = save_release(author)
    path = author.directory / "source/2-geo.md"
    blocks = path.read_text(encoding="utf-8").split("\n\n")
    path.write_text("\n\n".join(block for block in blocks if "Chile" not in block), encoding="utf-8")
    replace_text(path, "Country: Japan", "Country: Japan\n<!-- deck: Geo::Asia -->")
    replace_text(author.directory / "source/1-rivers.md", "{{c3::Cairo}}", "Cairo")
    existing_learner.import_package(author.build("source").output, update_notes=1)
    text = diff(author.directory / "source", release).text
    assert [note.guid for note in existing_learner.find_notes(extract_search(text, "Removed"))] == ["chile"]
    assert [note.guid for note in existing_learner.find_notes(extract_search(text, "Moved"))] == ["japan"]
    [card] = existing_learner.find_cards(extract_search(text, "Empty cards"))
    assert (card.note().guid, card.ord) == ("nile", 2)


def test_a_search_never_selects_another_note_with_the_same_first_field(author, learner):
    rows = [f"g{number},word {number},meaning {number}\n" for number in range(1100)]
    author.write("guid,Front,Back\nx,bank,river\ny,<b>bank</b>,money\n" + "".join(rows), "words.csv")
    learner.import_package(author.build().output)
    learner.col.db.execute("update notes set id = id - 1000000000")
    learner.col.db.execute("update cards set nid = nid - 1000000000")
    release = save_release(author)
    author.write("guid,Front,Back\ny,<b>bank</b>,money\n", "words.csv")
    author.build()
    text = diff(author.directory, release).text
    assert {note.guid[0] for note in learner.find_notes(extract_search(text, "Removed"))} == {"g"}
    assert len(learner.col.find_notes(extract_search(text, "Removed"))) == len(rows)
    assert "- `bank`" in text.partition("## Not in the searches")[2]


def test_a_changed_picture_of_an_export_that_stays_the_source_reaches_learners(export, learner):
    learner.import_package(ankigen.build(export, "geo.apkg").output)
    (export.parent / "media/Flag of Peru.svg").write_bytes(b"new")
    assert len(learner.import_package(ankigen.build(export, "geo.apkg").output).updated) == 1
    [name] = re.findall('src="(.*)"', learner.find_notes("Lima")[0]["Flag"])
    assert Path(learner.col.media.dir(), name).read_bytes() == b"new"
    ankigen.build(export, "geo.apkg", locked=True)


def test_a_table_with_guids_keeps_reviews_and_finds_media_by_name(export, existing_learner, author):
    ankigen.convert(export, "converted")
    shutil.copytree("converted/templates", author.directory / "templates")
    author.write(b"peru", "pictures/flags/Flag of Peru.svg")
    author.write('deck = "Geo"\ntype = "country-2-cards"\nmedia = ["pictures"]\n', "ankigen.toml")
    table = author.write('guid,Country,Capital,Flag\np]e/r%u,Peru,Lima!,"<img src=""Flag of Peru.svg"">"\n', "geo.csv")
    cards = list_cards(existing_learner)
    assert list_codes(author.build()) == ["merge-note-types"]
    assert len(existing_learner.import_package(author.package, merge_notetypes=True).updated) == 1
    assert (list_cards(existing_learner), list_media(existing_learner)) == (cards, sorted(MEDIA))
    table.write_text(table.read_text() + "new,Mali,Bamako,\n")
    assert list_codes(author.build()) == []


def test_a_built_in_note_type_keeps_reviews_and_adds_its_own_card_as_the_notice_says(author, learner):
    note = learner.col.new_note(learner.col.models.by_name("Basic"))
    note.guid, note.fields = "peru", ["Peru", "Lima"]
    learner.col.add_note(note, 1)
    learner.review_all_cards()
    author.write("guid,Front,Back\nperu,Peru,Lima\n", "geo.csv")
    [notice] = author.build().problems
    assert "a built-in note type adds its own cards" in notice.message
    learner.import_package(author.package, merge_notetypes=True)
    assert sorted(card.reps for card in learner.find_cards()) == [0, 1]


def test_a_note_with_cards_in_two_decks_is_one_note(tmp_path):
    deck = make_geography_deck()
    deck["children"][0]["notes"].append(deck["notes"][0])
    result = ankigen.build(write_export(tmp_path / "export", deck, MEDIA), "geo.apkg")
    assert (result.notes, sorted(list_codes(result))) == (4, ["merge-note-types", "several-decks"])


def test_a_link_in_the_media_directory_packs_no_other_file(export, learner, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (export.parent / "media/chile#1.png").unlink()
    (export.parent / "media/chile#1.png").symlink_to(tmp_path / "private.txt")
    result = ankigen.build(export, "geo.apkg")
    [warning] = [diagnostic for diagnostic in result.problems if diagnostic.code == "missing-media"]
    assert '"guid": "chile"' in export.read_text().split("\n")[warning.line - 1]
    learner.import_package("geo.apkg")
    assert "chile#1.png" not in list_media(learner)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"notes": [', '"notes": [,', "invalid JSON"),
        ('"note_model_uuid": "Country', '"note_model_uuid": "Other', "lacks the note type"),
        ('"fields": [', '"fields": 5, "other": [', "expected a list of strings"),
        ('"tmpls"', '"templates"', "the key 'tmpls' is missing"),
        ('"children": []', '"children": [7]', "not a valid CrowdAnki deck"),
    ],
)
def test_an_invalid_export_is_an_error(export, old, new, cause):
    export.write_text(json.dumps(make_geography_deck()).replace(old, new))
    with pytest.raises(ankigen.InputError) as error:
        ankigen.build(export, "geo.apkg")
    [diagnostic] = error.value.problems
    assert (diagnostic.code, cause in diagnostic.message) == ("bad-package", True)


def test_a_large_deck_becomes_files_of_an_editable_size_in_the_same_order(tmp_path, author):
    notes = [make_note(f"g{number}", COUNTRY, [f"Country {number}", "City", "Info", ""]) for number in range(900)]
    ankigen.convert(write_export(tmp_path / "export", make_deck("Geo", notes, note_models=[COUNTRY])), author.directory)
    paths = sorted((author.directory / "source").iterdir())
    assert [path.name for path in paths] == ["geo-1.md", "geo-2.md", "geo-3.md"]
    assert max(len(path.read_text().split("\n")) for path in paths) <= 2000
    assert os.listdir(author.directory / "templates") == ["country-2-cards"]
    assert [(note.question, note.deck) for note in ankigen.read(author.directory / "source")] == [
        (f"Country {number}", "Geo") for number in range(900)
    ]


def test_note_type_directories_are_named_after_the_types(tmp_path, author, learner):
    long_name = "Basic with a long name that differs at the end "
    names = ["Basic+", "Basic", "Basic++", "हिंदी", f"{long_name}1", f"{long_name}2"]
    models = [make_model(name, ["Front", "Back"], {name: ("{{Front}}", "{{Back}}")}) for name in names]
    notes = [make_note(f"g{index}", model, [f"Front {index}", "Back"]) for index, model in enumerate(models)]
    export = write_export(tmp_path / "export", make_deck("Mixed", notes, note_models=models))
    ankigen.convert(export, author.directory)
    long_key = long_name.lower().replace(" ", "-")
    expected_keys = {"basic-plus", "anki-basic", "basic-plus-plus", "हिंदी", f"{long_key}1", f"{long_key}2"}
    assert set(os.listdir(author.directory / "templates")) == expected_keys
    learner.import_package(author.build("source", locked=True).output)
    assert [note.cards()[0].template()["name"] for note in learner.find_notes()] == names
