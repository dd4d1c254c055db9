"""A project that the first release of ankigen built keeps every identity.

That release wrote the lock and both packages in fixtures/first_release; never regenerate them. Between the packages,
two typos were fixed, a note was removed, and a deletion was inserted before the others.
"""

import shutil

import pytest
from support.learner import Author
from support.paths import FIXTURES

FIXTURE_DIRECTORY = FIXTURES / "first_release"
NOTE_COUNT = 11


@pytest.fixture
def author(tmp_path):
    return Author(shutil.copytree(FIXTURE_DIRECTORY / "Travel", tmp_path / "Travel"))


def get_identities(learner):
    """Return the GUID, note id, note type id and card ordinals of each note."""
    return [(note.guid, note.id, note.mid, [card.ord for card in note.cards()]) for note in learner.find_notes()]


@pytest.mark.parametrize(("has_lock", "has_package"), [(True, False), (True, True), (False, True)])
def test_every_guid_note_id_and_note_type_id_is_kept(author, learners, has_lock, has_package):
    if has_package:
        shutil.copy(FIXTURE_DIRECTORY / "second_package.zip", author.package)
    if not has_lock:
        author.lock.unlink()
    old_learner, new_learner = learners(), learners()
    old_learner.import_package(FIXTURE_DIRECTORY / "second_package.zip")
    result = author.build()
    new_learner.import_package(result.output)
    assert len(get_identities(old_learner)) == NOTE_COUNT
    assert get_identities(new_learner) == get_identities(old_learner)
    assert (result.changes.new, result.changes.removed) == ([], [])
    assert [old.answer for old, _ in result.changes.changed if old.answer != "The sol"] == []
    new_learner.assert_collection_is_valid()


def test_a_learner_of_the_first_package_keeps_every_review(author, learner):
    learner.import_package(FIXTURE_DIRECTORY / "first_package.zip")
    learner.review_all_cards()
    author.write("Q: Which ferry leaves at noon?\nA: The one to Tangier\n", "restored.md")
    log = learner.import_package(author.build().output)
    assert (len(log.new), len(log.conflicting)) == (0, 0)
    assert [question for question, _ in learner.get_card_sides("is:new")] == ["[...] lies on the Danube in Austria."]
    assert ("What is the capital of Portugal?", "Lisbon") in learner.get_card_sides()
    assert ("platform", "le quai") in learner.get_card_sides()
