"""Random edits on both sides, reviews and syncs, some of them interrupted, against a model of the expected result."""

import random
import re
from dataclasses import dataclass, field
from itertools import count

import pytest
from support.ankiconnect import DroppedConnection

STEP_COUNT = 70
FIELD_LABELS = {"Back": "A", "Extra": "Extra"}


@dataclass
class ExpectedNote:
    key: str
    deck: str = "Bio::A"
    is_in_text: bool = True
    is_synced: bool = False
    review_count: int = 0
    tags: set = field(default_factory=set)
    values: dict = field(default_factory=dict)  # the latest of each field, from either side
    edited_sides: dict = field(default_factory=dict)  # by field, where an edit may not have reached the other side
    removed_block: str = ""


class Simulation:
    def __init__(self, user, anki, server, seed):
        self.user, self.anki, self.server = user, anki, server
        self.random = random.Random(seed)
        self.serial_numbers = count()
        self.notes = []
        user.write_file("---\ndeck: Bio\n---\n\nQ: Constant?\nA: yes\n")

    def create_word(self):
        return f"w{next(self.serial_numbers)}x{self.random.getrandbits(40):x}"

    def choose_note(self, is_eligible=lambda note: True):
        return self.random.choice([note for note in self.notes if is_eligible(note)] or [None])

    def get_block(self, note):
        return re.search(rf"Q: {note.key}\n(?:.+\n)*", self.user.read_file())[0]

    def replace_in_block(self, note, pattern, replacement):
        block = self.get_block(note)
        self.user.replace_text(block, re.sub(pattern, replacement, block))

    def add_in_text(self):
        note = ExpectedNote(key=self.create_word(), values={name: self.create_word() for name in FIELD_LABELS})
        block = f"Q: {note.key}\nA: {note.values['Back']}\nExtra: {note.values['Extra']}\n<!-- deck: {note.deck} -->\n"
        self.user.write_file(f"{self.user.read_file()}\n{block}")
        self.notes.append(note)

    def add_in_anki(self):
        note = ExpectedNote(key=self.create_word(), values={name: self.create_word() for name in FIELD_LABELS})
        self.push_changes()
        self.anki.add_note("basic (Bio)", note.deck, [note.key, *note.values.values()])
        self.notes.append(note)
        self.interrupt_sync()
        self.pull_changes()

    def edit_field(self):
        side, name = self.random.choice(["text", "anki"]), self.random.choice(list(FIELD_LABELS))
        note = self.choose_note(lambda note: note.is_in_text and note.edited_sides.get(name, side) == side)
        if note is None or (side == "anki" and not note.is_synced):
            return
        note.values[name] = self.create_word()
        note.edited_sides[name] = side
        if side == "anki":
            self.anki.edit_note(note.key, **{name: note.values[name]})
        else:
            self.replace_in_block(note, rf"\n{FIELD_LABELS[name]}: .*", f"\n{FIELD_LABELS[name]}: {note.values[name]}")

    def move_in_text(self):
        if note := self.choose_note(lambda note: note.is_in_text):
            note.deck = f"Bio::{self.random.choice('ABC')}"
            self.replace_in_block(note, r"deck: \S+", f"deck: {note.deck}")

    def remove_or_restore(self):
        note = self.choose_note(lambda note: note.is_synced)
        if note and note.is_in_text:
            note.removed_block = self.get_block(note)
            self.user.replace_text(note.removed_block, "")
        elif note:
            self.user.write_file(f"{self.user.read_file()}\n{note.removed_block}")
        if note:
            note.is_in_text = not note.is_in_text

    def study_note(self):
        if note := self.choose_note(lambda note: note.is_synced):
            note.review_count += len(self.anki.list_questions(f"{note.key} -is:suspended"))
            self.anki.review_cards(note.key)
            note.tags.add(tag := self.create_word())
            self.anki.add_tags(note.key, tag)

    def interrupt_sync(self):
        remaining_steps = count(self.random.randrange(50), -1)

        def drop_connection(_):
            if next(remaining_steps) == 0:
                raise DroppedConnection

        self.server.after_action = drop_connection
        run = self.user.try_sync(*self.random.choice([[], ["--pull"]]))
        self.server.after_action = lambda _: None
        assert run.status == 0 or "connection to Anki broke" in run.output, run.output

    def push_changes(self):
        text = self.user.read_file()
        self.user.run_sync()
        assert self.user.read_file() == text
        self.check_anki(["text"])

    def pull_changes(self):
        self.user.run_sync("--pull")
        self.check_anki(["text", "anki"])
        for note in self.notes:
            assert not note.is_in_text or all(value in self.get_block(note) for value in note.values.values())
            assert self.user.read_file().count(note.key) == note.is_in_text

    def check_anki(self, settled_sides):
        assert len(self.anki.list_questions()) == len(self.notes) + 1
        for note in self.notes:
            note.is_synced = True
            actual = self.anki.get_note(note.key)
            assert (actual["reviews"], actual["suspended"]) == ([note.review_count], [not note.is_in_text])
            assert set(actual["tags"]) == note.tags | (set() if note.is_in_text else {"ankigen::removed"})
            if note.is_in_text:
                assert actual.items() >= note.values.items() and actual["decks"] == [note.deck]
                note.edited_sides = {
                    name: side for name, side in note.edited_sides.items() if side not in settled_sides
                }


@pytest.mark.parametrize("seed", range(3))
def test_no_edit_tag_or_review_is_lost_and_no_note_is_duplicated(user, anki, server, seed):
    simulation = Simulation(user, anki, server, f"{seed} {server.is_new}")
    weights = {
        simulation.add_in_text: 2,
        simulation.add_in_anki: 0.5,
        simulation.edit_field: 8,
        simulation.move_in_text: 2,
        simulation.remove_or_restore: 2,
        simulation.study_note: 2,
        simulation.interrupt_sync: 4,
        simulation.push_changes: 1,
        simulation.pull_changes: 1,
    }
    for step in simulation.random.choices(list(weights), list(weights.values()), k=STEP_COUNT):
        step()
    simulation.pull_changes()
    user.assert_in_sync()
