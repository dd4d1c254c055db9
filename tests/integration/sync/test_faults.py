import json
import os
import select
import socket
import subprocess
import sys
import threading
from itertools import count

import pytest
from support.ankiconnect import WRITE_ACTIONS, DroppedConnection

from ankigen.sync import client, note_times

pytestmark = pytest.mark.usefixtures("synced_notes")

ROUND_CARDS = """---
deck: Bio::R{n}
---

Q: Edited e{n}x?
A: one

Q: Removed r{n}x?
A: two

Q: Pulled p{n}x?
A: three
"""


def prepare_round(user, anki, number):
    """Make every type of change, in a file of its own."""
    name = f"round{number}.md"
    user.write_file(ROUND_CARDS.format(n=number), name)
    user.run_sync()
    anki.review_cards(f"deck:Bio::R{number}")
    anki.edit_note(f"p{number}x", Front=f"Rewritten w{number}x", Back=f"beyond recognition {number}")
    anki.add_note("Basic", f"Bio::R{number}::Moved", [f"Typed t{number}x?", "in Anki"])
    user.replace_text("A: one", f"A: one edited\n<!-- tags: t -->\n\nC: Added {{{{a{number}x}}}}", name)
    user.replace_text(f"Q: Removed r{number}x?\nA: two\n", "", name)
    user.replace_text(f"R{number}\n", f"R{number}::Moved\n", name)


def assert_round_converges(user, anki, number):
    """The text is edited again first, so that a base that is behind Anki would show as a conflict."""
    name = f"round{number}.md"
    user.replace_text("one edited", "one edited twice", name)
    user.run_sync("--pull")
    edited_note, pulled_note = anki.get_note(f"e{number}x"), anki.get_note(f"w{number}x")
    assert (edited_note["Back"], edited_note["tags"], edited_note["reviews"]) == ("one edited twice", ["t"], [1])
    assert edited_note["decks"] == pulled_note["decks"] == [f"Bio::R{number}::Moved"]
    assert (pulled_note["reviews"], anki.get_note(f"r{number}x")["suspended"]) == ([1], [True])
    assert len(anki.list_questions(f"deck:Bio::R{number} -is:suspended")) == 4
    assert user.read_file(name).count(f"w{number}x") == user.read_file(name).count(f"t{number}x") == 1
    user.assert_in_sync()


def create_fault(step_count, error, is_step=lambda *_: True):
    """Return a hook that raises `error` when it has been called for `step_count` steps."""
    steps = count()

    def raise_at_step(*arguments):
        if is_step(*arguments) and next(steps) == step_count:
            raise error

    return raise_at_step


@pytest.mark.parametrize("hook", ["before_request", "after_action"])
def test_sync_converges_after_a_dropped_connection_at_any_step(user, anki, server, hook):
    for number in count():
        prepare_round(user, anki, number)
        is_step = (lambda name: name in WRITE_ACTIONS) if hook == "after_action" else (lambda _: True)
        setattr(server, hook, create_fault(number, DroppedConnection, is_step))
        run = user.try_sync("--pull")
        setattr(server, hook, lambda _: None)
        assert_round_converges(user, anki, number)
        if run.status == 0:
            break
        assert len(run.output.splitlines()) == 1 and "connection to Anki broke" in run.output
    assert number > 5


def test_sync_converges_after_a_kill_before_any_file_is_replaced(user, anki, monkeypatch):
    replace_file = os.replace
    for number in count():
        prepare_round(user, anki, number)
        fault = create_fault(number, KeyboardInterrupt)
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", lambda *paths, fault=fault: fault() or replace_file(*paths))
            run = user.try_sync("--pull")
        assert_round_converges(user, anki, number)
        if run.status == 0:
            break
    assert number > 5


def test_a_write_that_arrives_after_the_timeout_is_recognised(user, anki, server, monkeypatch):
    user.replace_text("A: aorta", "A: the aorta")
    has_timed_out = threading.Event()
    server.before_action = lambda name: name == "updateNoteFields" and has_timed_out.wait()
    with monkeypatch.context() as patch:
        patch.setattr(client, "TIMEOUT_SECONDS", 2)
        run = user.try_sync()
    has_timed_out.set()
    assert "did not respond" in run.output
    user.replace_text("the aorta", "The aorta")
    user.run_sync()
    assert anki.get_note("aorta")["Back"] == "The aorta"


@pytest.mark.parametrize("action", ["notesInfo", "retrieveMediaFile", "replace"])
def test_a_file_saved_during_a_pull_is_not_overwritten(user, anki, server, monkeypatch, action):
    anki.edit_note("aorta", Extra=f'<img src="{anki.add_media("a.png", "image")}">')
    saved_text = user.read_file().replace("stapes", "the stapes")
    server.before_action = lambda name: name == action and user.write_file(saved_text)
    replace_file = os.replace
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *paths: (server.before_action("replace"), replace_file(*paths)))
        assert "changed during the sync" in user.run_sync("--pull", status=1)
    assert user.read_file() == saved_text
    server.before_action = lambda _: None
    user.run_sync("--pull")
    assert "a.png" in user.read_file() and anki.get_note("stapes")["Back"] == "the stapes"


@pytest.mark.parametrize("note_count", [1, 30])
def test_an_edit_in_anki_between_the_read_and_the_write_survives(user, anki, server, note_count):
    user.write_file("".join(f"Q: Item n{number}x?\nA: old {number}\n" for number in range(note_count)), "many.md")
    user.run_sync()
    user.replace_text("old", "new", "many.md")

    def edit_note(names):
        if "notesInfo" in names and WRITE_ACTIONS.intersection(names):
            anki.edit_note("n0x", Back="typed just now")

    server.before_request = edit_note
    user.run_sync(status=1)
    assert anki.get_note("n0x")["Back"] == "typed just now"
    assert "sync-conflict" in user.run_sync(status=1)


def test_a_note_in_the_browser_is_updated_only_where_that_is_safe(user, anki, server):
    server.selected_note_ids = [anki.get_note("aorta")["id"]]
    user.replace_text("A: ", "A: the ")
    output = user.run_sync(status=0 if server.is_new else 1)
    assert anki.get_note("stapes")["Back"] == "the stapes"
    assert server.is_new or "selected in Anki's browser" in output
    server.selected_note_ids = []
    user.run_sync()
    assert anki.get_note("aorta")["Back"] == "the aorta"


def test_an_update_that_the_reviewers_editor_undoes_is_repeated(user, anki, server):
    server.reviewed_card_id = server.col.find_cards("aorta")[0]
    user.replace_text("A: aorta", "A: the aorta")
    user.run_sync()
    anki.edit_note("aorta", Back="aorta", Extra="typed")
    server.reviewed_card_id = None
    user.run_sync()
    assert (anki.get_note("aorta")["Back"], anki.get_note("aorta")["Extra"]) == ("the aorta", "typed")


def test_an_open_editor_delays_only_the_notes_that_need_an_import(user, anki, server):
    server.is_add_window_open = True
    user.replace_text("A: aorta", "A: the aorta\n\nQ: New?\nA: yes")
    output = user.run_sync(status=1 if server.is_new else 0)
    assert ("an editor is open" in output) == server.is_new
    assert anki.get_note("aorta")["Back"] == "the aorta"
    server.is_add_window_open = False
    user.run_sync()
    assert len(anki.list_questions()) == 3


def test_anki_syncs_with_ankiweb_before_a_write_and_its_changes_count(user, anki, server):
    server.sync_with_ankiweb = lambda: anki.edit_note("aorta", Back="aorta, from the phone")
    user.assert_in_sync()
    user.replace_text("A: aorta", "A: the aorta")
    assert "from the phone" in user.run_sync(status=1)


def test_nothing_is_moved_or_suspended_if_the_ankiweb_sync_fails(user, anki, server):
    def fail_sync():
        raise ValueError("A network error occurred.")

    server.sync_with_ankiweb = fail_sync
    user.write_file("---\ndeck: Bio::New\n---\nQ: Largest artery?\nA: aorta\n\nQ: New?\nA: yes\n")
    assert "network error" in user.run_sync(status=1)
    assert (anki.list_questions("deck:Bio::New"), anki.list_questions("is:suspended")) == (["New?"], [])
    server.sync_with_ankiweb = lambda: None
    assert "1 moved, 1 suspended" in user.run_sync()


def test_an_anki_that_cannot_see_our_files_gets_them_through_its_media_directory(user, anki, server):
    server.shares_files = False
    anki.add_note("Basic", "Bio", ["Typed?", "yes"])
    user.replace_text("A: aorta", "A: aorta\n\nQ: New?\nA: no")
    user.run_sync("--pull")
    assert "Typed?" in user.read_file() and "New?" in anki.list_questions()
    assert os.listdir(server.col.media.dir()) == []


def test_each_connection_error_is_one_line(user, server, monkeypatch):
    def assert_error(text):
        [line] = user.run_sync(status=1).splitlines()
        assert text in line

    server.api_key = "secret"
    assert_error("ANKICONNECT_API_KEY")
    monkeypatch.setenv("ANKICONNECT_API_KEY", "secret")
    user.assert_in_sync()
    server.profile = None
    assert_error("no profile open")
    server.profile = "Work"
    server.getMediaDirPath = lambda: "/work/collection.media"
    assert_error('"Work" open, but this project is synced with "User 1"')
    user.run_sync("--force")
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        user.url = f"http://127.0.0.1:{unused_socket.getsockname()[1]}"
        assert_error("start Anki")
    user.url = "localhost"
    assert_error("expected http://")


def test_a_corrupt_base_is_reported(user):
    for path in user.directory.glob(".ankigen/sync-*"):
        path.write_text("{")
    assert "bad-sync-base" in user.run_sync(status=1)


def test_a_sync_without_changes_reads_no_note(user, server):
    server.col.db.execute("update notes set mod = mod - 10")
    user.run_sync()
    server.action_names.clear()
    server.described_note_count = 0
    files = user.list_files()
    user.assert_in_sync()
    assert not {"sync", "exportPackage", *WRITE_ACTIONS}.intersection(server.action_names)
    assert server.described_note_count == 0
    assert user.list_files() == files


def test_the_times_are_read_again_after_a_long_build(user, anki, server, monkeypatch):
    server.col.db.execute("update notes set mod = mod - 10")
    user.run_sync()
    monkeypatch.setattr(note_times, "_MAX_PREFETCH_SECONDS", -1)
    anki.edit_note("aorta", Extra="mine")
    assert "1 edited" in user.run_sync()


def test_a_base_with_unknown_fields_and_omitted_defaults_opens(user, anki):
    for path in user.directory.glob(".ankigen/sync-*.json"):
        content = json.loads(path.read_text())
        for guid, note in content["notes"].items():
            fields = dict.fromkeys(note["fields"])
            content["notes"][guid] = {"note_id": note["note_id"], "file": "cards.md", "deck": "Bio", "fields": fields}
        content["notes"]["forgotten"] = None
        path.write_text(json.dumps(content))
    user.assert_in_sync()


def test_watch_shows_progress_on_a_terminal(user, server):
    has_progress = threading.Event()
    server.before_request = lambda _: has_progress.wait(30)
    reader, terminal = os.openpty()
    command = [sys.executable, "-m", "ankigen", "sync", user.directory, "--url", user.url, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, text=True) as process:
        is_readable, _, _ = select.select([reader], [], [], 30)
        has_progress.set()
        has_synced = any("Nothing to sync" in line for line in process.stdout)
        process.terminate()
    output = os.read(reader, 4096) if is_readable else b""
    os.close(reader)
    os.close(terminal)
    assert has_synced and b"Working (" in output and output.endswith(b" \r")


def test_no_missing_note_is_requested_by_id(user, anki, server):
    server.col.db.execute("update notes set mod = mod - 10")
    user.run_sync()
    anki.delete_notes("stapes")
    user.replace_text("A: aorta", "A: aorta\n\nQ: New?\nA: yes")
    user.run_sync()
    assert server.missing_note_lookups == 0


def test_watch_syncs_each_save_and_outlives_an_error(user, anki, run):
    assert run("sync", "--url", user.url, "--watch", "--delete").returncode == 2
    command = [sys.executable, "-m", "ankigen", "sync", user.directory, "--url", user.url, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()

        def wait_for_output(text):
            assert any(text in line for line in process.stdout)

        wait_for_output("Nothing to sync")
        user.replace_text("A: aorta", "A:")
        wait_for_output("no-answer")
        user.replace_text("A:\n", "A: the aorta\n")
        wait_for_output("Synced")
        process.terminate()
        assert process.wait() == 0
        watchdog.cancel()
    assert anki.get_note("aorta")["Back"] == "the aorta"
