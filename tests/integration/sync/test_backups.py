"""A note that `--delete` deleted returns with its reviews."""

import pytest
from support.ankiconnect import DroppedConnection

ARTERY = "Q: Largest artery?\nA: aorta\n<!-- type: reversed -->\n"
OTHER_CARDS = "---\ndeck: Bio\n---\n\nQ: Smallest bone?\nA: stapes\n\n"


@pytest.fixture(autouse=True)
def studied_notes(user, anki):
    anki.set_collection_age(400)
    user.write_file(OTHER_CARDS + ARTERY)
    user.run_sync()
    anki.review_cards()
    anki.set_due_date("aorta card:1", 30)


def delete_artery(user):
    user.write_file(OTHER_CARDS)
    assert "1 deleted" in user.run_sync("--delete")


@pytest.mark.parametrize("is_suspended_first", [False, True])
def test_the_note_returns_as_it_was(user, anki, is_suspended_first):
    anki.edit_note("aorta", Extra=f'<img src="{anki.add_media("mine.png", "image")}">')
    anki.add_tags("aorta", "leech")
    anki.flag_cards("aorta")
    note, schedule, schema_time = anki.get_note("aorta"), anki.get_schedule("aorta"), anki.get_schema_time()
    if is_suspended_first:
        user.write_file(OTHER_CARDS)
        user.run_sync()
    delete_artery(user)
    anki.delete_review_log()
    user.assert_in_sync()
    user.write_file(OTHER_CARDS + ARTERY)
    assert "To Anki: 1 restored\n" in user.run_sync("--dry-run")
    assert "To Anki: 1 restored\n" in user.run_sync()
    assert (anki.get_note("aorta"), anki.get_schedule("aorta"), anki.get_schema_time()) == (note, schedule, schema_time)


def test_the_note_gets_the_edits_and_moves_since_its_deletion(user, anki):
    schedule = anki.get_schedule("aorta")
    delete_artery(user)
    anki.add_field("stapes", "Mnemonic")
    schema_time = anki.get_schema_time()
    user.write_file(OTHER_CARDS + ARTERY.replace("aorta", "the aorta") + "<!-- deck: Bio::Heart -->\n")
    user.run_sync()
    note = anki.get_note("aorta")
    assert (note["Back"], note["decks"]) == ("the aorta", ["Bio::Heart"] * 2)
    assert (anki.get_schedule("aorta"), anki.get_schema_time()) == (schedule, schema_time)
    user.assert_in_sync()


def test_cards_in_other_decks_and_in_a_filtered_deck_keep_their_schedule(user, anki):
    schedule = anki.get_schedule("aorta")
    anki.move_cards("aorta card:2", "Elsewhere")
    anki.filter_cards("aorta card:1")
    delete_artery(user)
    user.write_file(OTHER_CARDS + ARTERY)
    user.run_sync()
    assert anki.get_schedule("aorta") == schedule


def test_no_other_note_of_the_backup_returns(user, anki):
    delete_artery(user)
    anki.delete_notes("stapes")
    user.write_file(OTHER_CARDS + ARTERY)
    user.run_sync()
    assert anki.list_questions() == ["Largest artery?"] * 2


def test_a_second_deletion_keeps_the_later_reviews(user, anki):
    for _ in range(2):
        anki.review_cards()
        delete_artery(user)
        user.write_file(OTHER_CARDS + ARTERY)
        user.run_sync()
    assert anki.get_note("aorta")["reviews"] == [3, 3]
    anki.delete_notes("aorta")
    assert "Only in Anki: 1 deleted" in user.run_sync()


def test_the_note_waits_for_an_open_editor(user, anki, server):
    delete_artery(user)
    user.write_file(OTHER_CARDS + ARTERY)
    server.is_add_window_open = True
    assert ("an editor is open" in user.try_sync().output) == server.is_new
    server.is_add_window_open = False
    user.run_sync()
    assert anki.get_note("aorta")["reviews"] == [1, 1]


def test_a_lost_backup_is_reported(user, anki):
    delete_artery(user)
    [backup] = user.directory.glob(".ankigen/backup-*.apkg")
    backup.unlink()
    user.write_file(OTHER_CARDS + ARTERY)
    assert "returns without its reviews" in user.run_sync()
    assert anki.get_note("aorta")["reviews"] == [0, 0]


@pytest.mark.parametrize("action", ["exportPackage", "deleteNotes", "importPackage"])
def test_the_reviews_survive_a_dropped_connection(user, anki, server, action):
    def drop_connection(name):
        if name == action:
            raise DroppedConnection

    server.after_action = drop_connection
    user.write_file(OTHER_CARDS)
    user.try_sync("--delete")
    user.write_file(OTHER_CARDS + ARTERY)
    user.try_sync()
    server.after_action = lambda _: None
    user.run_sync()
    assert anki.get_note("aorta")["reviews"] == [1, 1]
    user.assert_in_sync()


@pytest.mark.parametrize("is_logged_in", [False, True])
def test_a_second_deletion_is_withheld_if_anki_syncs_with_ankiweb(user, anki, server, is_logged_in):
    server.sync_with_ankiweb = (lambda: None) if is_logged_in else None
    delete_artery(user)
    user.write_file(OTHER_CARDS + ARTERY)
    user.run_sync()
    user.write_file(OTHER_CARDS)
    for _ in range(2):
        assert ("[not-deleted]" in user.run_sync("--delete")) == is_logged_in
        assert anki.list_questions("aorta") == anki.list_questions("is:suspended")
        assert bool(anki.list_questions("aorta")) == is_logged_in
