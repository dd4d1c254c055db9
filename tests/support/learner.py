"""A learner with a real Anki collection, and an author with a project."""

import html
import re
from pathlib import Path

from anki import import_export_pb2
from anki.collection import Collection
from anki.scheduler_pb2 import CardAnswer

import ankigen


def extract_text(markup):
    """What a side shows."""
    markup = re.sub(r"(?s)<style>.*?</style>", "", markup)
    markup = re.sub(r"</?(?:br|p|div|li|tr|td|th|pre|hr)\b[^>]*>", " ", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


class Learner:
    def __init__(self, directory):
        Path(directory).mkdir(parents=True, exist_ok=True)
        self.col = Collection(str(Path(directory, "collection.anki2")))

    def import_package(self, package, **options):
        """Imports a package. The log has `new`, `updated`, `duplicate` (unchanged) and `conflicting` (skipped)."""
        request = import_export_pb2.ImportAnkiPackageRequest(
            package_path=str(Path(package).absolute()), options=import_export_pb2.ImportAnkiPackageOptions(**options)
        )
        log = self.col.import_anki_package(request).log
        self.col.models._clear_cache()
        return log

    def find_notes(self, search=""):
        return [self.col.get_note(nid) for nid in sorted(self.col.find_notes(search))]

    def find_cards(self, search=""):
        """In the order of study, while they are new."""
        return [self.col.get_card(cid) for cid in self.col.find_cards(search, order="c.due, c.ord")]

    def get_card_sides(self, search=""):
        """The text of each card's question, and of its answer below the line."""
        return [
            (extract_text(card.question()), extract_text(card.answer().split('<hr id="answer">')[-1]))
            for card in self.find_cards(search)
        ]

    def list_decks(self):
        return sorted({self.col.decks.name(card.did) for card in self.find_cards()})

    def review_all_cards(self):
        """Reviews every card and tags every note `mine`, before the author's next edit."""
        for card in self.find_cards():
            self._review_card(card)
        times = self.col.db.all("select mod, id from notes")
        self.col.tags.bulk_add(self.col.find_notes(""), "mine")
        # Tagging stamps a note with the real clock, which would lie after an edit made in the same second.
        self.col.db.executemany("update notes set mod = ? where id = ?", times)

    def _review_card(self, card):
        card.start_timer()
        states = self.col._backend.get_scheduling_states(card.id)
        answer = self.col.sched.build_answer(card=card, states=states, rating=CardAnswer.GOOD)
        # A review's id is its millisecond. Anki moves a taken id on but not the card's own time of review,
        # and Check Database complains if the two then lie in different seconds.
        next_review_id = self.col.db.scalar("select coalesce(max(id), 0) + 1 from revlog")
        answer.answered_at_millis = max(answer.answered_at_millis, next_review_id)
        self.col.sched.answer_card(answer)

    def get_review_counts(self):
        """How often each question was reviewed."""
        return {extract_text(card.question()): card.reps for card in self.find_cards()}

    def assert_collection_is_valid(self):
        """Check Media, Empty Cards and Check Database find nothing."""
        media = self.col.media.check()
        assert (list(media.missing), list(media.unused)) == ([], [])
        assert list(self.col.get_empty_cards().notes) == []
        report, ok = self.col.fix_integrity()
        assert ok, report


class Author:
    def __init__(self, directory):
        self.directory = Path(directory)
        self.directory.mkdir(parents=True, exist_ok=True)
        self.lock = self.directory / "ankigen.lock"
        self.package = self.directory.parent / f"{self.directory.name}.apkg"

    def write(self, content, name="cards.md"):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def build(self, name=".", **options):
        return ankigen.build(self.directory / name, self.package, **options)

    def list_diagnostics(self, name=".", **options):
        """(line, severity, code) of everything that a build reports, whether or not it fails."""
        try:
            diagnostics = self.build(name, **options).problems
        except ankigen.InputError as failure:
            diagnostics = failure.problems
        return [(diagnostic.line, diagnostic.severity, diagnostic.code) for diagnostic in diagnostics]

    def read(self, content, name, **options):
        """The texts of each note's fields, as a reader finds them in a file."""
        notes = ankigen.read(self.write(content, name), **options)
        return [tuple(field.text.strip() for field in note.fields.values()) for note in notes]
