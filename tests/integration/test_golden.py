"""Values that users' locks and learners' collections hold. A change to any of them cuts a deck off from its learners."""

import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from support.paths import FIXTURES

GOLDEN = FIXTURES / "golden"


@pytest.fixture
def package(author, monkeypatch):
    """A first build of a project with media, a repeated question, cloze notes and note type options."""
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    shutil.copytree(GOLDEN / "project", author.directory, dirs_exist_ok=True)
    with zipfile.ZipFile(author.build().output) as archive:
        yield archive


def strip_built_in_type_hashes(lock_text):
    """These hashes cover the built-in CSS, which may change between releases."""
    return re.sub(r'("name":"(?:basic|cloze) \(Golden\)","time":\d+,"hash":")\w+', r"\1", lock_text)


def test_the_lock_has_the_same_keys_guids_hashes_and_ids(author, package):
    expected = (GOLDEN / "expected.lock").read_text("utf-8")
    assert strip_built_in_type_hashes(author.lock.read_text("utf-8")) == strip_built_in_type_hashes(expected)


def test_media_names_are_stable(package):
    assert json.loads(package.read("media")) == {"0": "dot-0deef654dae4.svg"}


def test_deck_ids_are_stable(package):
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(package.read("collection.anki2"))
        decks = json.loads(database.execute("SELECT decks FROM col").fetchone()[0])
    assert {deck["name"]: int(deck_id) for deck_id, deck in decks.items()} == {
        "Default": 1,
        "Golden": 1126470144693035,
        "Golden::cards": 1135702864310475,
        "Golden::terms": 1194742071606996,
    }
