"""A user who writes a deck and studies it in their own Anki."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from ankigen.cli import main
from support import packages


class Run(NamedTuple):
    status: int
    output: str


class AnkiApplication:
    """What a user does in Anki. Each public method takes and returns plain values, and selects notes by a search."""

    def __init__(self, learner):
        self.learner = learner
        self.col = learner.col

    def get_note(self, search):
        note = self._find_note(search)
        cards = note.cards()
        return {
            **dict(note.items()),
            "id": note.id,
            "guid": note.guid,
            "type_id": note.mid,
            "tags": sorted(note.tags),
            "decks": [self.col.decks.name(card.odid or card.did) for card in cards],
            "suspended": [card.queue == -1 for card in cards],
            "reviews": [card.reps for card in cards],
            "flags": [card.user_flag() for card in cards],
        }

    def get_schedule(self, search):
        """What decides when each card is due, and its review log."""
        return [
            [
                card.id,
                card.type,
                card.queue,
                card.due,
                card.ivl,
                card.factor,
                card.reps,
                card.lapses,
                *self.col.db.list("select id from revlog where cid = ?", card.id),
            ]
            for card in self._find_note(search).cards()
        ]

    def list_questions(self, search=""):
        """In the order of study."""
        return [self.col.get_card(key).note().fields[0] for key in self.col.find_cards(search, order="c.due, c.id")]

    def get_schema_time(self):
        """It changes with whatever forces a full AnkiWeb sync."""
        return self.col.db.scalar("select scm from col")

    def get_type(self, search):
        self.col.models._clear_cache()
        return self._find_note(search).note_type()

    def list_missing_media(self):
        return list(self.col.media.check().missing)

    def edit_note(self, search, **fields):
        note = self._find_note(search)
        for name, html in fields.items():
            note[name] = html
        self.col.update_note(note)

    def add_note(self, type_name, deck, fields, tags=()):
        packages.add_note(self.learner, type_name, *fields, deck=deck, tags=tags)

    def add_media(self, name, text):
        return self.col.media.write_data(name, text.encode())

    def add_tags(self, search, tags):
        self.col.tags.bulk_add(self.col.find_notes(search), tags)

    def delete_notes(self, search):
        self.col.remove_notes(self.col.find_notes(search))

    def move_cards(self, search, deck):
        self.col.set_deck(self.col.find_cards(search), self.col.decks.id(deck))

    def suspend_cards(self, search):
        self.col.sched.suspend_cards(self.col.find_cards(search))

    def flag_cards(self, search):
        self.col.set_user_flag_for_cards(1, self.col.find_cards(search))

    def review_cards(self, search=""):
        for card in map(self.col.get_card, self.col.find_cards(f"{search} -is:suspended")):
            card.start_timer()
            self.col.sched.answerCard(card, 3)

    def set_due_date(self, search, days):
        self.col.sched.set_due_date(self.col.find_cards(search), f"{days}!")

    def set_collection_age(self, days):
        """Due dates are day numbers, which count from the creation of the collection."""
        self.col.db.execute("update col set crt = crt - ?", days * 86400)

    def delete_review_log(self):
        self.col.db.execute("delete from revlog where cid not in (select id from cards)")

    def rename_deck(self, name, new_name):
        self.col.decks.rename(self.col.decks.id_for_name(name), new_name)

    def filter_cards(self, search):
        deck = self.col.sched.get_or_create_filtered_deck(0)
        deck.name = "Cram"
        deck.config.search_terms[0].search = search
        del deck.config.search_terms[1:]
        self.col.sched.add_or_update_filtered_deck(deck)

    def change_type(self, search, type_name):
        note = self._find_note(search)
        models = self.col.models
        request = models.change_notetype_info(
            old_notetype_id=note.mid, new_notetype_id=models.id_for_name(type_name)
        ).input
        request.note_ids.append(note.id)
        models.change_notetype_of_notes(request)

    def add_field(self, search, name):
        note_type = self.get_type(search)
        self.col.models.add_field(note_type, self.col.models.new_field(name))
        self.col.models.update_dict(note_type)

    def rename_field(self, search, index, name):
        note_type = self.get_type(search)
        self.col.models.rename_field(note_type, note_type["flds"][index], name)
        self.col.models.update_dict(note_type)

    def set_css(self, search, css):
        self.col.models.update_dict(self.get_type(search) | {"css": css})

    def import_package(self, path):
        self.learner.import_package(path)

    def _find_note(self, search):
        [note_id] = self.col.find_notes(search)
        return self.col.get_note(note_id)


class SyncUser:
    def __init__(self, author, url):
        self.author = author
        self.url = url
        self.directory = author.directory
        author.write('deck = "Bio"\n', "ankigen.toml")

    def write_file(self, content, name="cards.md"):
        return self.author.write(content, name)

    def read_file(self, name="cards.md"):
        return (self.directory / name).read_bytes().decode()

    def replace_text(self, old_text, new_text, name="cards.md"):
        assert old_text in self.read_file(name)
        self.write_file(self.read_file(name).replace(old_text, new_text), name)

    def list_files(self):
        return {path: path.read_bytes() for path in self.directory.rglob("*") if path.is_file()}

    def try_sync(self, *arguments, source="."):
        output = io.StringIO()
        with redirect_stdout(output), redirect_stderr(output):
            status = main(["sync", str(self.directory / source), "--url", self.url, *arguments])
        return Run(status=status, output=output.getvalue())

    def run_sync(self, *arguments, source=".", status=0):
        run = self.try_sync(*arguments, source=source)
        assert run.status == status, run.output
        return run.output

    def assert_in_sync(self):
        assert self.run_sync("--pull").startswith("Nothing to sync")
