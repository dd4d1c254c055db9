"""Doubts stay in the lock until `ankigen resolve` decides them, and each decision reaches the learner."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support.git import run_git

import ankigen
from ankigen.commands.resolve import resolve_doubts
from ankigen.lockfile import list_doubts, read_lock
from ankigen.sync.base import BaseNote
from ankigen.sync.state import Profile, SyncState

OLD_NOTE = ("Capital of Burma?", "Rangoon")
NEW_NOTE = ("Capital of Myanmar?", "Naypyidaw")
REWORDED_NOTE = ("Largest city of Myanmar?", "Rangoon")  # an automatic match
DOUBT_WARNING = (3, "warning", "doubtful-match")


def write_table(author, *notes):
    rows = [("Front", "Back"), ("Longest river?", "Nile"), *notes, ("Highest mountain?", "Everest")]
    author.write("".join(f"{question},{answer}\n" for question, answer in rows), "cards.csv")


def get_doubt_guid(author):
    (doubt,) = list_doubts(read_lock(author.lock).notes)
    return doubt.new_record.guid


def get_lock_format(author):
    return int(author.lock.read_text(encoding="utf-8").split("\n")[0].removeprefix("ankigen.lock format "))


def get_reviews(learner):
    """Return the review count by question, without the two notes that never change."""
    reviews = {note["Front"]: note.cards()[0].reps for note in learner.find_notes()}
    assert reviews.pop("Longest river?") == reviews.pop("Highest mountain?") == 1
    return reviews


def commit_all(author):
    run_git(author.directory, "add", ".")
    run_git(author.directory, "commit", "-m", "Edit")


@pytest.fixture
def reviewed_deck(author, learner):
    write_table(author, OLD_NOTE)
    learner.import_package(author.build().output)
    learner.review_all_cards()


@pytest.fixture
def doubt_guid(author, reviewed_deck):
    write_table(author, NEW_NOTE)
    author.build()
    return get_doubt_guid(author)


def test_a_doubt_is_a_warning_of_every_build_and_check(author, doubt_guid):
    lock_text = author.lock.read_text(encoding="utf-8")
    assert author.list_diagnostics(locked=True) == [DOUBT_WARNING]
    (diagnostic,) = ankigen.check(author.directory)
    assert f"ankigen resolve {author.directory.name} --same {doubt_guid}`" in diagnostic.message
    with pytest.raises(ankigen.InputError, match="Capital of Burma"):
        author.build(strict=True)
    assert author.lock.read_text(encoding="utf-8") == lock_text
    assert get_lock_format(author) == 2


def test_a_doubt_survives_an_edit_and_a_move_of_its_note(author, doubt_guid):
    write_table(author)
    author.write(f"Q: {NEW_NOTE[0]}\nA: Nay Pyi Taw", "other.md")
    assert author.list_diagnostics() == [(1, "warning", "doubtful-match")]
    assert get_doubt_guid(author) == doubt_guid


@pytest.mark.parametrize("notes", [[], [OLD_NOTE], [OLD_NOTE, NEW_NOTE]])
def test_a_doubt_ends_when_the_new_note_goes_or_the_old_one_returns(author, doubt_guid, notes):
    write_table(author, *notes)
    assert author.list_diagnostics() == []
    assert get_lock_format(author) == 1


@pytest.mark.parametrize(
    ("flag", "expected_reviews"), [("--same", {NEW_NOTE[0]: 1}), ("--new", {OLD_NOTE[0]: 1, NEW_NOTE[0]: 0})]
)
def test_a_decision_changes_only_the_lock_and_outranks_the_previous_package(
    author, learner, doubt_guid, run, flag, expected_reviews
):
    other_files = [author.package, author.directory / "cards.csv"]
    contents = [path.read_bytes() for path in other_files]
    assert run("resolve", flag, doubt_guid, cwd=author.directory).returncode == 0
    assert [path.read_bytes() for path in other_files] == contents
    assert get_lock_format(author) == 1
    lock_text = author.lock.read_text(encoding="utf-8")
    learner.import_package(author.build(strict=True).output)
    assert get_reviews(learner) == expected_reviews
    assert author.lock.read_text(encoding="utf-8") == lock_text


def test_the_command_in_the_warning_of_a_failed_strict_build_works(author, learner, reviewed_deck, run):
    write_table(author, NEW_NOTE)
    process = run("build", author.directory, "-o", author.package, "--strict")
    assert process.returncode == 1
    assert run(*re.search(r"`ankigen (resolve .*? --same \w+)`", process.stderr)[1].split()).returncode == 0
    learner.import_package(author.build(strict=True, locked=True).output)
    assert get_reviews(learner) == {NEW_NOTE[0]: 1}


def test_a_note_that_was_rewritten_twice_can_return_to_its_first_identity(author, learner, doubt_guid):
    write_table(author, ("Seat of the government of Myanmar?", "Nay Pyi Taw since 2005"))
    author.build()
    for _ in range(2):
        resolve_doubts(author.directory, same=[get_doubt_guid(author)])
    learner.import_package(author.build(strict=True).output)
    assert get_reviews(learner) == {"Seat of the government of Myanmar?": 1}


def test_same_keeps_the_card_of_each_cloze_deletion(author, learner):
    author.write("C: {{Rangoon}} is the capital of {{Burma}}")
    learner.import_package(author.build().output)
    author.write("C: Since 2005, the capital of {{Burma}} has been {{Naypyidaw}}")
    author.build()
    resolve_doubts(author.directory, same=[get_doubt_guid(author)])
    learner.import_package(author.build(locked=True).output)
    (note,) = learner.find_notes()
    assert "{{c2::Burma}}" in note.fields[0]
    assert "{{c3::Naypyidaw}}" in note.fields[0]


def test_same_needs_force_for_a_released_note(author, learner, doubt_guid):
    run_git(author.directory, "init")
    commit_all(author)
    run_git(author.directory, "tag", "v1")
    with pytest.raises(ankigen.InputError, match=r'already released.* lose their reviews of "Capital of Myanmar\?"'):
        resolve_doubts(author.directory, same=[doubt_guid])
    resolve_doubts(author.directory, same=[doubt_guid], force=True)
    learner.import_package(author.build(strict=True, locked=True).output)
    assert get_reviews(learner) == {NEW_NOTE[0]: 1}
    assert [record.guid for record in read_lock(author.lock).notes if record.removed] == [doubt_guid]


def test_same_needs_force_for_a_synced_note(author, doubt_guid):
    state = SyncState(author.directory, Profile(name="Test", media_directory="media"))
    state.update_notes({doubt_guid: BaseNote(note_id=1, file="cards.csv", deck="cards", fields={})})
    state.save_changes()
    with pytest.raises(ankigen.InputError, match="already synced"):
        resolve_doubts(author.directory, same=[doubt_guid])
    assert resolve_doubts(author.directory, same=[doubt_guid], force=True).remaining_count == 0


@pytest.mark.parametrize("history", ["cache", "git"])
def test_new_undoes_the_automatic_match_that_the_summary_lists(author, learner, reviewed_deck, run, history):
    if history == "git":
        run_git(author.directory, "init")
        commit_all(author)
    write_table(author, REWORDED_NOTE)
    summary = run("build", author.directory, "-o", author.package).stdout
    guid = re.search(r"(\w{16})  \S+:3: \[-Capital-\]\{\+Largest city\+\} .* \(same answer and position\)", summary)[1]
    assert get_lock_format(author) == 1
    if history == "git":
        shutil.rmtree(os.environ["XDG_CACHE_HOME"])
    resolve_doubts(author.directory, new=[guid])
    learner.import_package(author.build(strict=True).output)
    assert get_reviews(learner) == {OLD_NOTE[0]: 1, REWORDED_NOTE[0]: 0}
    write_table(author, REWORDED_NOTE, OLD_NOTE)
    assert [record.guid for record in author.build().changes.new] == [guid]


def test_new_needs_force_for_a_note_without_a_known_match(author, reviewed_deck):
    guid = read_lock(author.lock).notes[0].guid
    with pytest.raises(ankigen.InputError, match="no known earlier question; add --force"):
        resolve_doubts(author.directory, new=[guid])
    (record,) = resolve_doubts(author.directory, new=[guid], force=True).new
    author.build()
    assert record in read_lock(author.lock).notes


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--same {0} nonsense", 'no doubt has the GUID "nonsense"'), ("--same {0} --new {0}", "both --same and --new")],
)
def test_one_invalid_decision_prevents_all(author, doubt_guid, run, flags, message):
    process = run("resolve", author.directory, *flags.format(doubt_guid).split())
    assert (process.returncode, process.stdout) == (1, "")
    assert message in process.stderr
    assert get_doubt_guid(author) == doubt_guid


def test_without_a_terminal_the_doubts_are_listed_as_word_diffs(author, doubt_guid, run):
    process = run("resolve", author.directory, stdin=subprocess.DEVNULL)
    assert process.stdout.splitlines()[:3] == [
        f"{doubt_guid}  cards.csv",
        "  Q: Capital of [-Burma-]{+Myanmar+}?",
        "  A: [-Rangoon-]{+Naypyidaw+}",
    ]
    assert get_doubt_guid(author) == doubt_guid


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudoterminal")
@pytest.mark.parametrize(
    ("keys", "record_count", "doubt_count"), [("x\ns\n", 3, 0), ("n\n", 4, 0), ("l\n", 4, 1), ("\x04", 4, 1)]
)
def test_on_a_terminal_each_doubt_is_a_prompt(author, doubt_guid, keys, record_count, doubt_count):
    controller, terminal = os.openpty()
    os.write(controller, keys.encode())
    command = [sys.executable, "-m", "ankigen", "resolve", author.directory]
    subprocess.run(command, stdin=terminal, stdout=terminal, check=True, timeout=60)
    os.close(controller)
    os.close(terminal)
    records = read_lock(author.lock).notes
    assert (len(records), len(list_doubts(records))) == (record_count, doubt_count)


@pytest.mark.parametrize("decision", ["same", "new"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_decision_survives_a_merge_with_a_lock_that_has_the_doubt(author, learner, doubt_guid, decision, order):
    undecided_text = author.lock.read_text(encoding="utf-8")
    resolve_doubts(author.directory, **{decision: [doubt_guid]})
    first_text, second_text = [undecided_text, author.lock.read_text(encoding="utf-8")][::order]
    author.write(f"<<<<<<< ours\n{first_text}=======\n{second_text}>>>>>>> theirs\n", "ankigen.lock")
    learner.import_package(author.build(strict=True).output)
    assert get_reviews(learner)[NEW_NOTE[0]] == (decision == "same")
    assert get_lock_format(author) == 1


def test_a_doubt_survives_a_git_merge_with_a_format_1_branch(author, reviewed_deck):
    run_git(author.directory, "init", "-b", "main")
    commit_all(author)
    run_git(author.directory, "checkout", "-b", "other")
    author.write("Q: Largest ocean?\nA: Pacific", "a.md")
    author.build()
    commit_all(author)
    run_git(author.directory, "checkout", "main")
    write_table(author, NEW_NOTE)
    author.build()
    commit_all(author)
    run_git(author.directory, "merge", "other", check=False)
    assert author.list_diagnostics() == [DOUBT_WARNING]
    assert get_lock_format(author) == 2


@pytest.mark.parametrize(("content", "expected_new_count"), [("first", 0), ("other bytes", 1)])
def test_a_renamed_picture_keeps_its_note_if_its_bytes_are_the_same(author, content, expected_new_count):
    author.write("first", "IMG 01.svg")
    author.write("second", "2.svg")
    author.write("Q: ![](<IMG 01.svg>)\nA: True\n\nQ: ![](2.svg)\nA: True")
    author.build()
    author.write(content, "oak.svg")
    author.write("Q: ![](2.svg)\nA: True\n\nQ: ![](oak.svg)\nA: True")
    assert len(author.build().changes.new) == expected_new_count
