"""Exports packages from real Anki, and converts them."""

from pathlib import Path

from anki import import_export_pb2

import ankigen
from support.learner import extract_text

PNG = b"\x89PNG\r\n\x1a\n"


def export_package(learner, name, legacy=False, media=True):
    options = import_export_pb2.ExportAnkiPackageOptions(with_scheduling=True, with_media=media, legacy=legacy)
    learner.col.export_anki_package(out_path=str(Path(name).absolute()), options=options, limit=None)
    return name


def add_note(learner, type_name, *fields, deck="Mine", tags=()):
    note = learner.col.new_note(learner.col.models.by_name(type_name))
    note.fields[: len(fields)] = fields
    note.tags = list(tags)
    learner.col.add_note(note, learner.col.decks.id(deck))


def get_displayed_cards(learner):
    return {
        (card.note().guid, card.ord): (
            extract_text(card.question()),
            extract_text(card.answer()),
            learner.col.decks.name(card.odid or card.did),
            card.note().tags,
            card.note().mid,
        )
        for card in learner.find_cards()
    }


def assert_round_trip(package, existing_learner, new_learner):
    """Assert that converting and rebuilding `package` changes no card. `existing_learner` has imported `package`."""
    expected_cards = get_displayed_cards(existing_learner)
    existing_learner.review_all_cards()
    type_count = len(existing_learner.col.models.all())
    ankigen.convert(package, "project")
    assert ankigen.convert(package, "project").written == []
    result = ankigen.build("project", "again.apkg", locked=True)
    log = existing_learner.import_package(result.output)
    assert (len(log.new), len(log.updated), len(log.conflicting)) == (0, 0, 0)
    new_learner.import_package(result.output)
    assert get_displayed_cards(new_learner) == expected_cards

    source_path = min(Path("project/source").glob("*.md"))
    source_path.write_text(source_path.read_text("utf-8") + "<!-- tags: edited -->\n", "utf-8")
    log = existing_learner.import_package(ankigen.build("project", "again.apkg").output)
    assert (len(log.new), len(log.updated), len(existing_learner.find_notes("tag:edited"))) == (0, 1, 1)
    assert all(card.reps for card in existing_learner.find_cards())
    assert len(existing_learner.col.models.all()) == type_count


def write_note_type(author, front, back="{{B}}", extra_toml=""):
    author.write(f'fields = ["A", "B"]\ncards = ["one"]\n{extra_toml}', "templates/own/type.toml")
    author.write(front, "templates/own/one.front.html")
    author.write(back, "templates/own/one.back.html")
    author.write("---\ntype: own\n---\nA: a\nB: b")
