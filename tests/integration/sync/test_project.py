"""The lock and the parent deck of a synced project."""

import pytest


@pytest.fixture
def edited_question(user, anki):
    user.write_file("Q: What is teh largest artery?\nA: aorta\n")
    user.run_sync()
    user.replace_text("teh", "the")
    user.run_sync()


def test_a_deleted_lock_is_recovered_without_a_duplicate(user, anki, edited_question):
    content = user.author.lock.read_bytes()
    user.author.lock.unlink()
    assert "recovered the missing lock" in user.run_sync()
    assert anki.list_questions() == ["What is the largest artery?"]
    assert user.author.lock.read_bytes() == content


def test_a_dry_run_does_not_recover_the_lock(user, edited_question):
    user.author.lock.unlink()
    files = user.list_files()
    assert "the lock is missing" in user.run_sync("--dry-run", status=1)
    assert user.list_files() == files


@pytest.mark.parametrize("deck", ["Bio", "Bio::New"])
def test_a_note_added_to_a_project_deck_without_a_file_is_listed(user, anki, deck):
    user.write_file("Q: a\nA: b\n", "first.md")
    user.write_file("Q: c\nA: d\n", "second.md")
    user.run_sync()
    anki.add_note("basic (Bio)", deck, ["mine", "answer"])
    assert 'added "mine"' in user.run_sync()
    assert f"no file has the deck `{deck}`" in user.run_sync("--pull")
    assert "mine" not in user.run_sync(source="first.md")
