"""Releases in the wrong order, and a first sync after releases were imported by hand."""

import os
import re
import shutil
from itertools import count
from pathlib import Path

import pytest

HEADER = "---\ndeck: Bio\n---\n\n"
ARTERY = "Q: Largest artery?\nA: aorta\n\n"
BONE = "Q: Smallest bone?\nA: stapes\n\n"
NERVE = "Q: Longest nerve?\nA: sciatic\n\n"
FIRST_TEXT = HEADER + ARTERY + BONE
NEXT_TEXTS = {
    "edit": FIRST_TEXT.replace("aorta", "the aorta"),
    "addition": FIRST_TEXT + NERVE,
    "removal": HEADER + ARTERY,
    "move": FIRST_TEXT.replace("Bio", "Bio::Body"),
}


@pytest.fixture
def release(user, tmp_path, monkeypatch):
    """Return a function that builds a text a day after the last one, and returns the downloaded package."""
    numbers = count(1)
    (tmp_path / "downloads").mkdir()

    def build_release(text):
        number = next(numbers)
        build_time = 1_700_000_000 + number * 86_400
        user.write_file(text)
        with monkeypatch.context() as patch:
            patch.setenv("SOURCE_DATE_EPOCH", str(build_time))
            path = shutil.copy(user.author.build().output, tmp_path / f"downloads/bio-{number}.apkg")
        os.utime(path, (build_time, build_time))
        return str(path)

    return build_release


def describe_collection(anki):
    return [anki.get_note(f'"Front:{question}"') for question in anki.list_questions()]


@pytest.mark.parametrize("was_synced", [False, True])
@pytest.mark.parametrize("change", NEXT_TEXTS)
def test_an_older_release_changes_nothing(user, anki, release, change, was_synced):
    first, second = release(FIRST_TEXT), release(NEXT_TEXTS[change])
    if was_synced:
        user.run_sync(source=first)
    user.run_sync(source=second)
    notes = describe_collection(anki)
    if was_synced or change in ("edit", "addition"):
        os.utime(first)  # as after a second download
    assert "older-release" in user.run_sync("--force", source=first, status=1)
    assert describe_collection(anki) == notes
    assert user.run_sync(source=second).startswith("Nothing to sync")


def test_an_older_release_changes_no_template(user, anki, release):
    first = release(FIRST_TEXT)
    user.write_file(".card { color: red }", "templates/basic/style.css")
    user.run_sync(source=release(FIRST_TEXT))
    os.utime(first)
    assert "older-release" in user.run_sync(source=first, status=1)
    assert "color: red" in anki.get_type("aorta")["css"]


def test_an_older_release_does_not_undo_a_sync_of_the_text(user, anki, release):
    first = shutil.copy(release(FIRST_TEXT), user.directory / "old.apkg")
    user.write_file(NEXT_TEXTS["edit"])
    user.run_sync()
    assert "older-release" in user.run_sync(source=first, status=1)
    assert anki.get_note("aorta")["Back"] == "the aorta"


def test_prefer_text_goes_back_to_an_older_release(user, anki, release):
    first, second = release(FIRST_TEXT), release(NEXT_TEXTS["edit"])
    user.run_sync(source=second)
    user.run_sync("--prefer", "text", source=first)
    assert anki.get_note("aorta")["Back"] == "aorta"
    assert user.run_sync(source=first).startswith("Nothing to sync")
    assert "1 updated" in user.run_sync(source=second)


@pytest.mark.parametrize("has_one_name", [False, True])
def test_later_releases_may_undo_an_edit_a_move_and_a_removal(user, anki, release, has_one_name):
    user.run_sync(source=release(FIRST_TEXT))
    notes = describe_collection(anki)
    for change in ("removal", "move", "edit"):
        for text in (NEXT_TEXTS[change], FIRST_TEXT):
            path = Path(release(text))
            assert "To Anki" in user.run_sync(source=path.replace(path.with_stem("bio")) if has_one_name else path)
        assert describe_collection(anki) == notes


@pytest.mark.parametrize("synced_count", [1, 2])
def test_a_later_release_may_remove_only_the_newest_note(user, anki, release, synced_count):
    paths = [release(FIRST_TEXT), release(FIRST_TEXT + NERVE)]
    for path in paths[-synced_count:]:
        user.run_sync(source=path)
    user.run_sync(source=release(FIRST_TEXT))
    assert anki.list_questions("is:suspended") == ["Longest nerve?"]


def test_a_later_release_from_an_older_branch_updates_only_its_later_notes(user, anki, release):
    release(FIRST_TEXT)
    lock = user.read_file("ankigen.lock")
    user.run_sync(source=release(NEXT_TEXTS["edit"]))
    user.write_file(lock, "ankigen.lock")
    user.author.build().output.unlink()  # the previous package would give the restored note a later time
    user.write_file(lock, "ankigen.lock")
    path = release(FIRST_TEXT.replace("stapes", "the stapes"))
    for _ in range(2):
        assert "a later version of it" in user.run_sync(source=path, status=1)
        assert (anki.get_note("aorta")["Back"], anki.get_note("stapes")["Back"]) == ("the aorta", "the stapes")


@pytest.mark.parametrize("is_package", [False, True])
@pytest.mark.parametrize("is_imported", [False, True])
def test_a_first_sync_applies_the_moves_and_removals_of_an_import(user, anki, release, is_package, is_imported):
    anki.import_package(release(FIRST_TEXT + NERVE))
    anki.review_cards()
    path = release(HEADER.replace("Bio", "Bio::Body") + ARTERY + NERVE.replace("nerve?", "nerve??"))
    if is_imported:
        anki.import_package(path)
    output = user.run_sync(source=path if is_package else ".")
    assert "2 moved, 1 suspended" in output and "not-applied" not in output
    assert sorted(anki.list_questions("deck:Bio::Body")) == ["Largest artery?", "Longest nerve??"]
    assert (anki.get_note("stapes")["suspended"], anki.get_note("aorta")["reviews"]) == ([True], [1])
    assert user.run_sync(source=path if is_package else ".").startswith("Nothing to sync")


def test_a_move_between_two_decks_that_only_file_names_gave_is_applied(user, anki):
    user.write_file("Q: Other?\nA: yes\n\n" + BONE, "bones.md")
    user.write_file(ARTERY, "heart.md")
    anki.import_package(str(user.author.build().output))
    user.replace_text(BONE, "", "bones.md")
    user.write_file(ARTERY + BONE, "heart.md")
    anki.import_package(str(user.author.build().output))
    assert "1 moved" in user.run_sync()
    assert anki.get_note("stapes")["decks"] == anki.get_note("aorta")["decks"]


@pytest.mark.parametrize("deck", ["Mine", "Bio::Nerves"])
def test_what_may_be_the_learners_move_is_reported_once_and_stays(user, anki, release, deck):
    anki.import_package(release(FIRST_TEXT + NERVE + "<!-- deck: Bio::Nerves -->\n"))
    anki.move_cards("stapes", deck)
    [search] = re.findall("search for (.*) in Anki's browser", user.run_sync())
    assert (anki.list_questions(search), anki.get_note("stapes")["decks"]) == (["Smallest bone?"], [deck])
    user.assert_in_sync()


def test_the_deck_of_a_file_outside_the_source_is_no_earlier_deck(user, anki, release):
    user.write_file("---\ndeck: Bio::Nerves\n---\n" + NERVE, "nerves.md")
    anki.import_package(release(FIRST_TEXT))
    anki.move_cards("stapes", "Bio::Nerves")
    assert "not-applied" in user.run_sync(source="cards.md")
    assert anki.get_note("stapes")["decks"] == ["Bio::Nerves"]


def test_a_deck_that_the_learner_renamed_keeps_its_cards(user, anki, release):
    anki.import_package(release(FIRST_TEXT))
    anki.rename_deck("Bio", "Year 1::Bio")
    output = user.run_sync()
    [search] = re.findall("search for (.*) in Anki's browser", output)
    assert "To Anki" not in output and "nid:" not in search and len(anki.list_questions(search)) == 2


def test_a_note_that_may_be_from_a_later_release_is_reported_and_stays(user, anki, release):
    first = release(FIRST_TEXT)
    anki.import_package(release(NEXT_TEXTS["addition"]))
    anki.add_note("basic (Bio)", "Bio", ["Mine?", "yes"])
    [search] = re.findall("search for (.*) in Anki's browser", user.run_sync(source=first))
    assert (anki.list_questions(search), anki.list_questions("is:suspended")) == (["Longest nerve?"], [])


def test_the_search_for_an_unproven_move_omits_the_notes_that_the_sync_adds(user, anki, release):
    anki.import_package(release(FIRST_TEXT))
    anki.move_cards("stapes", "Bio::Nerves")
    output = user.run_sync(source=release(FIRST_TEXT + NERVE + "<!-- deck: Bio::Nerves -->\n"))
    [search] = re.findall("search for (.*) in Anki's browser", output)
    assert anki.list_questions(search) == ["Smallest bone?"]


@pytest.mark.parametrize("is_package", [False, True])
def test_a_first_sync_leaves_a_removed_note_that_the_learner_unsuspended(user, anki, server, release, is_package):
    for text in (FIRST_TEXT, HEADER + ARTERY):
        path = release(text)
        user.run_sync(source=path if is_package else ".")
    server.col.sched.unsuspend_cards(server.col.find_cards("stapes"))
    shutil.rmtree((Path(path).parent if is_package else user.directory) / ".ankigen")
    assert user.run_sync(source=path if is_package else ".").startswith("Nothing to sync")
    assert anki.get_note("stapes")["suspended"] == [False]


def test_a_release_that_lacks_most_synced_notes_reports_them(user, anki, release):
    user.run_sync(source=release(FIRST_TEXT + NERVE))
    [search] = re.findall("search for (.*) in Anki's browser", user.run_sync(source=release(HEADER + ARTERY)))
    assert sorted(anki.list_questions(search)) == ["Longest nerve?", "Smallest bone?"]
    assert anki.list_questions("is:suspended") == []


def test_a_removed_note_is_listed_at_the_name_of_the_package(user, release):
    user.run_sync(source=release(FIRST_TEXT))
    assert '"Smallest bone?" at bio-2.apkg' in user.run_sync(source=release(HEADER + ARTERY))


@pytest.mark.parametrize("has_new_media", [False, True])
def test_a_first_sync_keeps_an_edit_that_an_earlier_sync_merged(user, anki, server, release, has_new_media):
    anki.import_package(release(FIRST_TEXT))
    user.run_sync()
    anki.edit_note("aorta", Extra="my mnemonic")
    server.col.db.execute("update notes set mod = mod - 100 where flds like '%mnemonic%'")
    user.write_file("<svg/>", "heart.svg")
    user.write_file(FIRST_TEXT.replace("aorta", "the aorta" + " ![](heart.svg)" * has_new_media) + NERVE)
    user.run_sync()
    shutil.rmtree(user.directory / ".ankigen")
    user.replace_text("the aorta", "an aorta")
    user.author.build()
    assert "sync-conflict" in user.run_sync(status=1)
    assert anki.get_note("aorta")["Extra"] == "my mnemonic"
