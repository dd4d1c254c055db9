"""A converted package reads as its author would have typed it, whatever its fields are named."""

from pathlib import Path

import pytest
from support.packages import add_note, export_package

import ankigen


def test_a_lone_letter_is_converted_back_to_the_typed_letter(author):
    cards = "Q: What is x in $y = a x$?\nA: the value of x\n\nC: {{c1::$x^2$}} grows with x\n"
    author.write(cards)
    ankigen.convert(author.build().output, "converted.md")
    assert Path("converted.md").read_text().endswith(cards)


@pytest.mark.parametrize("field_names", [("A", "B"), ("Q", "A"), ("Q", "R"), ("C", "A"), ("X", "A"), ("Back", "Front")])
def test_a_field_named_like_a_label_is_converted_beside_basic_notes(learner, learners, field_names):
    models = learner.col.models
    note_type = models.new("Pair")
    for name in field_names:
        models.add_field(note_type, models.new_field(name))
    template = models.new_template("Card")
    template["qfmt"], template["afmt"] = ("{{" + name + "}}" for name in field_names)
    models.add_template(note_type, template)
    models.add(note_type)
    for number, type_name in enumerate(["Basic", "Pair", "Basic"]):
        add_note(learner, type_name, f"question {number}", f"answer {number}")
    ankigen.convert(export_package(learner, "mine.apkg"), "project")
    new_learner = learners()
    new_learner.import_package(ankigen.build("project", "again.apkg").output)
    assert new_learner.get_card_sides() == learner.get_card_sides()
