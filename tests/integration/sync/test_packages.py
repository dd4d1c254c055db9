"""Sync mixed with packages: imported by hand, or as the source."""

import shutil

import pytest

CARDS = "---\ndeck: Bio\n---\n\nQ: Largest artery?\nA: aorta\n\nQ: Smallest bone?\nA: stapes\n\nC: {{Paris}} is big\n"


@pytest.fixture
def imported_notes(user, anki, monkeypatch):
    user.write_file(CARDS)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    anki.import_package(str(user.author.build().output))
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    anki.review_cards()


@pytest.mark.parametrize("arguments", [[], ["--pull"]])
def test_a_first_sync_updates_moves_and_suspends_an_imported_deck(user, anki, imported_notes, arguments):
    anki.add_tags("Paris", "leech")
    user.write_file("---\ndeck: Bio::New\n---\n\nQ: Largest artery?\nA: the aorta\n\nC: {{Paris}} is very big\n")
    anki.add_note("Basic", "Bio::New", ["Typed?", "yes"])
    user.run_sync(*arguments)
    note = anki.get_note("Paris")
    assert (note["Text"], note["tags"], note["reviews"]) == ("{{c1::Paris}} is very big", ["leech"], [1])
    assert (anki.get_note("aorta")["decks"], anki.get_note("stapes")["suspended"]) == (["Bio::New"], [True])


def test_a_first_sync_updates_a_note_from_an_earlier_build(user, anki, imported_notes):
    user.replace_text("A: aorta", "A: the aorta")
    user.author.build()
    user.run_sync()
    assert anki.get_note("aorta")["Back"] == "the aorta"


def test_a_first_sync_reports_an_edit_in_anki_as_a_conflict(user, anki, imported_notes):
    anki.edit_note("aorta", Extra="mine")
    assert "sync-conflict" in user.run_sync(status=1)
    assert anki.get_note("aorta")["Extra"] == "mine"


@pytest.mark.parametrize("answer", ["aorta", "The aorta"])
def test_an_import_between_two_syncs_is_no_edit_in_anki(user, anki, imported_notes, answer):
    user.run_sync()
    user.replace_text("A: aorta", "A: the aorta\n<!-- tags: old -->")
    anki.import_package(str(user.author.build().output))
    user.replace_text("A: the aorta\n<!-- tags: old", f"A: {answer}\n<!-- tags: new")
    user.run_sync()
    assert (anki.get_note("aorta")["Back"], anki.get_note("aorta")["tags"]) == (answer, ["new"])


def test_notes_are_found_by_guid_when_the_lock_has_other_ids(user, anki, imported_notes):
    user.author.lock.unlink()
    user.assert_in_sync()
    user.replace_text("A: aorta", "A: the aorta")
    user.run_sync()
    assert (anki.get_note("aorta")["Back"], len(anki.list_questions())) == ("the aorta", 3)


def test_a_note_whose_id_is_taken_leaves_the_other_note_alone(user, anki, imported_notes):
    note = anki.get_note("aorta")
    user.write_file(user.read_file("ankigen.lock").replace(note["guid"], "0123456789abcdef"), "ankigen.lock")
    user.replace_text("A: aorta", "A: main vessel")
    assert "1 added" in user.run_sync()
    user.replace_text("main vessel", "the main vessel")
    user.run_sync()
    assert anki.get_note("aorta") == note
    assert anki.get_note("vessel")["Back"] == "the main vessel"


def test_a_learner_follows_releases(user, anki, tmp_path):
    downloads = tmp_path / "downloads"
    downloads.mkdir()
    user.write_file(CARDS)
    user.run_sync(source=shutil.copy(user.author.build().output, downloads / "bio-1.apkg"))
    anki.add_tags("aorta", "mine")
    anki.edit_note("aorta", Extra="mnemonic")
    user.write_file("<svg/>", "heart.svg")
    user.write_file("---\ndeck: Bio::New\n---\n\nQ: Largest artery?\nA: aorta ![](heart.svg)\n\nC: {{Paris}} is big\n")
    user.run_sync("--pull", source=shutil.copy(user.author.build().output, downloads / "bio-2.apkg"))
    note = anki.get_note("aorta")
    assert (note["tags"], note["Extra"], note["decks"]) == (["mine"], "mnemonic", ["Bio::New"])
    assert "<img" in note["Back"] and anki.list_missing_media() == []
    assert anki.get_note("stapes")["suspended"] == [True]
    assert sorted(path.name for path in downloads.iterdir()) == [".ankigen", "bio-1.apkg", "bio-2.apkg"]
