"""Any edit reaches the learner, and no learner loses a review. Each package is imported into real Anki."""

import random
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass

import pytest
from support.learner import Author

import ankigen

CARDS = [
    ("What is the captial of France?", "Paris"),
    ("Why does ice float on water?", "Its open lattice of hydrogen bonds makes it less dense than the liquid."),
    ("What do mitochondria produce?", "Most of the cell's ATP, by oxidative phosphorylation."),
    ("Bats are mammals.", "True"),
    ("Whales breathe air.", "True"),
    ("bank", "the side of a river"),
    ("bank", "a place that keeps money"),
]


def format_cards(cards, header=""):
    return header + "".join(f"Q: {question}\nA: {answer}\n\n" for question, answer in cards)


def edit_card(index, question=None, answer=None):
    """Return `CARDS` with a new `question` or `answer` at `index`."""
    old_question, old_answer = CARDS[index]
    return [*CARDS[:index], (question or old_question, answer or old_answer), *CARDS[index + 1 :]]


def run_git(directory, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.run(command, cwd=directory, capture_output=True).returncode


@pytest.fixture
def reviewed_deck(author, learner):
    author.write(format_cards(CARDS))
    learner.import_package(author.build().output)
    learner.review_all_cards()


def list_reviewed_notes(learner):
    """Return the front, back and review count of each note of `learner`, in import order."""
    notes = learner.find_notes()
    return [(note["Front"], note["Back"], note.cards()[0].reps) for note in notes]


@pytest.mark.parametrize(
    "cards",
    [
        edit_card(0, "What is the capital of France?"),
        edit_card(1, "Explain the buoyancy of frozen water."),
        edit_card(2, answer="Energy."),
        edit_card(2, "What do the mitochondria produce?", "Most of a cell's ATP, by oxidative phosphorylation"),
        edit_card(3, "Bats are mammals!"),
        edit_card(6, answer="a business that keeps money"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_updates_one_note_and_keeps_every_review(author, learner, reviewed_deck, cards, order):
    author.write(format_cards(cards[::order]))
    log = learner.import_package(author.build().output)
    assert (len(log.new), len(log.updated)) == (0, 1)
    assert list_reviewed_notes(learner) == [(*card, 1) for card in cards]
    assert len(learner.find_notes("tag:mine")) == len(CARDS) - 1


def test_a_changed_card_changes_one_line_of_the_lock(author, reviewed_deck):
    for cards in (edit_card(2, answer="ATP"), [("New?", "Yes"), *CARDS], CARDS[:3] + CARDS[4:]):
        old_lock_text = author.lock.read_text(encoding="utf-8")
        author.write(format_cards(cards))
        author.build()
        new_lock_lines = author.lock.read_text(encoding="utf-8").split("\n")
        (new_line,) = [line for line in new_lock_lines if line not in old_lock_text.split("\n")]
        assert [line for line in new_lock_lines if line != new_line] == [
            line for line in old_lock_text.split("\n") if line in new_lock_lines
        ]
        author.lock.write_bytes(old_lock_text.encode())
        author.package.unlink()


def test_moves_and_renames_touch_no_note(author, learner, reviewed_deck):
    (author.directory / "cards.md").unlink()
    author.write(format_cards(CARDS[:3], "---\ndeck: Other\n---\n"), "sub/one.md")
    author.write(format_cards([("New?", "Yes"), *CARDS[3:]]), "two.md")
    renamed_author = Author(author.directory.rename(author.directory.with_name("renamed")))
    result = renamed_author.build()
    log = learner.import_package(result.output)
    assert (len(log.new), len(log.updated), len(result.changes.moved)) == (1, 0, len(CARDS))
    assert len({note.mid for note in learner.find_notes()}) == 1


def test_a_restored_note_keeps_its_identity(author, learner, reviewed_deck):
    author.write(format_cards(CARDS[2:]))
    assert len(author.build().changes.removed) == 2
    author.write(format_cards(edit_card(0, "What is the capital of France?")[:2]), "back.md")
    assert len(learner.import_package(author.build().output).new) == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("Capital of Austria?", "Vienna"), ("Capital of Australia?", "Canberra")),
        (("7×8", "56"), ("7×9", "63")),
        (("7×8", "56"), ("4×14", "56")),
        (("Iron is magnetic.", "True"), ("Nickel is magnetic.", "True")),
    ],
)
def test_a_different_fact_is_a_new_note(author, learner, old, new):
    for card in (old, new):
        author.write(format_cards([*CARDS[:2], card, *CARDS[2:]]))
        log = learner.import_package(author.build().output)
    assert (len(log.new), len(log.updated)) == (1, 0)


def test_an_id_keeps_a_note_when_both_fields_change(author, learner, reviewed_deck):
    author.write(format_cards(edit_card(0, answer="Paris\n<!-- id: first -->")))
    assert len(learner.import_package(author.build().output).duplicate) == len(CARDS)
    author.write(format_cards(edit_card(0, "Seine?", "A river\n<!-- id: first -->")))
    learner.import_package(author.build().output)
    assert list_reviewed_notes(learner)[0] == ("Seine?", "A river", 1)


def test_a_guid_from_the_lock_joins_two_notes_afterwards(author, learner, reviewed_deck):
    author.write(format_cards(edit_card(0, "Seine?", "A river")))
    (removed_record,) = author.build().changes.removed
    author.write(format_cards(edit_card(0, "Seine?", f"A river\n<!-- id: {removed_record.guid} -->")))
    learner.import_package(author.build().output)
    assert list_reviewed_notes(learner) == [(*card, 1) for card in edit_card(0, "Seine?", "A river")]


def test_row_numbers_do_not_transfer_reviews(author, learner):
    for cards in (CARDS, [("New?", "Yes"), *CARDS]):
        author.write(
            format_cards((question, f"{answer} <!-- id: {row} -->") for row, (question, answer) in enumerate(cards))
        )
        log = learner.import_package(author.build().output)
    assert (len(log.new), len(log.updated)) == (1, 0)


@pytest.mark.parametrize("build_time", ["0", "1000000000"])
def test_an_edit_is_imported_at_any_build_time(author, learner, reviewed_deck, monkeypatch, build_time):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", build_time)
    for answer in ("Lyon", "Paris", "Lyon"):
        author.write(format_cards([*edit_card(0, answer=answer), ("New?", "Yes")]))
        learner.import_package(author.build().output)
        assert learner.find_notes("captial")[0]["Back"] == answer
    learner.assert_collection_is_valid()


def test_css_reaches_the_learner_without_touching_a_note(author, learner, reviewed_deck):
    author.write(".card { color: teal; }", "templates/basic/style.css")
    assert len(learner.import_package(author.build().output).duplicate) == len(CARDS)
    assert "color: teal" in learner.find_cards()[0].question()


def test_making_a_card_reversed_adds_a_card(author, learner, reviewed_deck):
    author.write(format_cards(edit_card(0, answer="Paris\n<!-- type: reversed -->")))
    learner.import_package(author.build().output)
    assert [card.reps for card in learner.find_notes()[0].cards()] == [1, 0]
    author.write(format_cards(CARDS))
    assert [cards for _, cards in author.build().changes.emptied] == [[2]]


def test_a_deletion_keeps_its_card(author, learner):
    def import_cloze(text):
        author.write(f"C: {text}")
        log = learner.import_package(author.build().output)
        return log, {
            question: review_count
            for question, review_count in learner.get_review_counts().items()
            if "[...]" in question
        }

    import_cloze("Rome lies on the {{Tiber}} in {{Italy}}.")
    learner.review_all_cards()
    assert import_cloze("{{Rome}} lies on the Tiber in {{Italy}}.")[1] == {
        "[...] lies on the Tiber in Italy.": 0,
        "Rome lies on the Tiber in [...].": 1,
    }
    assert import_cloze("{{c9::Rome}} lies on the {{c8::Tiber}} in {{c1::Italy}}.")[1] == {
        "[...] lies on the Tiber in Italy.": 0,
        "Rome lies on the [...] in Italy.": 1,
        "Rome lies on the Tiber in [...].": 1,
    }
    assert len(import_cloze("[Rome] lies on the [Tiber] in [Italy].")[0].duplicate) == 1


def test_a_lost_lock_keeps_unchanged_questions(author, learner, reviewed_deck):
    author.lock.unlink()
    author.write(format_cards(edit_card(2, answer="ATP")[::-1]))
    assert len(learner.import_package(author.build().output).new) == 0


def test_derived_identities_never_change(author, learner):
    author.write("---\ndeck: French\n---\nQ: piano\nA: piano\nC: a {{b}}")
    learner.import_package(author.build().output)
    assert [(note.guid, note.mid) for note in learner.find_notes()] == [
        ("7504c46ada38316e", 1290502863899259),
        ("dd3119621208ad1f", 1211863325123155),
    ]


def test_two_decks_in_one_directory_share_no_note(author, learner, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    for name in ("French", "Italian"):
        author.write(format_cards([("piano", "piano")]), f"{name}.md")
        result = author.build(f"{name}.md")
        assert (len(learner.import_package(result.output).new), result.changes.removed) == (1, [])
    author.build("French.md", locked=True)


@pytest.mark.parametrize("keeps_old_file", [True, False])
def test_a_page_pasted_again_under_a_new_name_keeps_its_notes(author, learner, keeps_old_file):
    first_path = author.write(format_cards(CARDS, "# Title\n"), "page.txt")
    learner.import_package(author.build("page.txt").output)
    if not keeps_old_file:
        first_path.unlink()
    author.write(format_cards(edit_card(0, "What is the capital of France?"), "# Title\n"), "page (1).txt")
    log = learner.import_package(author.build("page (1).txt").output)
    assert (len(log.new), len(log.updated)) == (0, 1)


def test_a_card_moved_between_files_that_are_built_separately_keeps_its_note(author, learner, reviewed_deck):
    author.write(format_cards([("New?", "Yes")]), "more.md")
    learner.import_package(author.build().output)
    author.write(format_cards(CARDS[2:]))
    author.write(format_cards([("New?", "Yes"), *CARDS[:2]]), "more.md")
    result = author.build("more.md")
    assert (len(learner.import_package(result.output).new), result.changes.removed) == (0, [])


def test_a_directory_that_was_built_alone_keeps_its_notes_in_the_parent_project(author, learner):
    author.write(format_cards(CARDS), "week/cards.md")
    learner.import_package(author.build("week").output)
    assert len(learner.import_package(author.build().output).duplicate) == len(CARDS)
    author.build(locked=True)


def test_rebuilds_are_byte_identical(author, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    author.write(format_cards(CARDS))
    other_author = Author(shutil.copytree(author.directory, tmp_path / "elsewhere" / "deck"))
    first_package = author.build().output.read_bytes()
    assert other_author.build().output.read_bytes() == first_package
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    lock_mtime = author.lock.stat().st_mtime_ns
    assert author.build().output.read_bytes() == first_package
    assert author.lock.stat().st_mtime_ns == lock_mtime


def test_ci_does_not_write_a_lock_that_it_would_discard(author, reviewed_deck, monkeypatch):
    monkeypatch.setenv("CI", "true")
    author.write(format_cards(CARDS[1:]))
    assert author.list_diagnostics(locked=True) == [(0, "error", "stale-lock")]
    assert author.list_diagnostics() == []
    run_git(author.directory, "init")
    run_git(author.directory, "add", ".")
    author.lock.write_bytes(author.lock.read_bytes().replace(b"\n", b"\r\n"))
    assert author.list_diagnostics() == []
    author.write(format_cards(CARDS))
    assert author.list_diagnostics() == [(0, "error", "stale-lock")]
    assert author.list_diagnostics(locked=False) == []


def commit_cards(author, cards):
    author.write(format_cards(cards))
    author.build()
    run_git(author.directory, "add", ".")
    run_git(author.directory, "commit", "-m", "Edit")


def test_a_lock_merged_from_two_branches_updates_the_learners_of_both(author, learners, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    run_git(author.directory, "init", "-b", "main")
    commit_cards(author, CARDS)
    run_git(author.directory, "branch", "other")
    branch_learners = []
    for branch, answer in (("other", "Lyon"), ("main", "Nice")):
        run_git(author.directory, "checkout", branch)
        commit_cards(author, [*edit_card(0, answer=answer), (f"From {branch}?", answer)])
        branch_learners.append(learners())
        branch_learners[-1].import_package(author.package)
    assert run_git(author.directory, "merge", "other") == 1
    assert "<<<<<<<" in author.lock.read_text(encoding="utf-8")
    cards = [*edit_card(0, answer="Nice"), ("From main?", "Nice"), ("From other?", "Lyon")]
    commit_cards(author, cards)
    for branch_learner in branch_learners:
        branch_learner.import_package(author.package)
        assert sorted(branch_learner.get_card_sides()) == sorted(cards)
    author.build(locked=True)


def test_a_revert_of_text_and_lock_reaches_the_learner(author, learner):
    run_git(author.directory, "init")
    commit_cards(author, CARDS)
    commit_cards(author, [*edit_card(0, answer="Lyon"), ("New?", "Yes")])
    run_git(author.directory, "tag", "v2")
    learner.import_package(author.package)
    run_git(author.directory, "revert", "--no-edit", "HEAD")
    assert len(learner.import_package(author.build().output).updated) == 1
    assert learner.find_notes()[0]["Back"] == "Paris"
    assert '"removed":true' in author.lock.read_text(encoding="utf-8")
    author.build(locked=True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: "".join(text.splitlines(keepends=True)[:-3]),
        lambda text: text.replace("format 1", "format 3"),
        lambda text: text.replace('"nid":', '"nid": "x", "n": ', 1),
        lambda text: text.replace('"time":', '"time":-', 2),
        lambda text: text.replace('{"guid"', '"guid"', 1),
        lambda text: text.replace('"Paris"', '"Paris", "cards": ["x"]'),
        lambda text: text.replace("Paris", "\\ud800"),
        lambda text: "\0" * 100,
    ],
)
def test_a_damaged_lock_is_an_error_and_is_not_replaced(author, reviewed_deck, damage):
    damaged_lock = damage(author.lock.read_text(encoding="utf-8")).encode()
    author.lock.write_bytes(damaged_lock)
    assert [diagnostic[1:] for diagnostic in author.list_diagnostics()] == [("error", "bad-lock")]
    assert author.lock.read_bytes() == damaged_lock


WORDS = """river glacier enzyme treaty harbour lattice orbit pigment canyon dialect membrane tariff volcano prism
compass fossil monsoon piston sonnet turbine alloy bacterium citadel delta eclipse furnace granite hormone""".split()


FILE_STEMS = "abc"
RELEASE_COUNT = 6


@dataclass
class GeneratedNote:
    question: str
    answer: str
    file_stem: str
    is_present: bool = True


def generate_words(generator, word_count):
    return " ".join(generator.choices(WORDS, k=word_count))


def generate_note(generator):
    return GeneratedNote(
        question=f"Why {generate_words(generator, 7)}?",
        answer=f"Because {generate_words(generator, 12)}.",
        file_stem=generator.choice(FILE_STEMS),
    )


def apply_random_edit(generator, note):
    edit_type = generator.choice(["typo", "question", "answer", "move", "toggle"] if note.is_present else ["toggle"])
    offset = generator.randrange(5, len(note.question) - 3)
    new_answer, new_file_stem = f"Since {generate_words(generator, 12)}.", generator.choice(FILE_STEMS)
    if edit_type == "typo" and note.question[offset] != " ":
        note.question = note.question[: offset + 1] + note.question[offset:]
    elif edit_type == "question":
        note.question = f"Explain: {note.question}"
    elif edit_type == "answer":
        note.answer = new_answer
    elif edit_type == "move":
        note.file_stem = new_file_stem
    elif edit_type == "toggle":
        note.is_present = not note.is_present


def write_release(author, notes, release_index):
    for stem in FILE_STEMS:
        header = f"---\ndeck: Release {release_index // 2}::{stem}\n---\n"
        cards = [(note.question, note.answer) for note in notes if note.file_stem == stem]
        author.write(format_cards(cards, header), f"{stem}.md")


@pytest.mark.parametrize("seed", range(6))
def test_random_histories_lose_no_review(author, learners, seed):
    generator = random.Random(seed)
    notes = [generate_note(generator) for _ in range(12)]
    subscribers = [(learners(), {}, Counter()) for _ in range(3)]
    for release_index in range(RELEASE_COUNT):
        for note in generator.sample(notes, 5):
            apply_random_edit(generator, note)
        notes.append(generate_note(generator))
        present_indexes = [index for index, note in enumerate(notes) if note.is_present]
        generator.shuffle(present_indexes)
        write_release(author, [notes[index] for index in present_indexes], release_index)
        author.build()
        for import_interval, (learner, expected_cards, review_counts) in enumerate(subscribers, 1):
            if release_index % import_interval == 0 or release_index == RELEASE_COUNT - 1:
                learner.import_package(author.package)
                learner.review_all_cards()
                expected_cards.update(
                    {index: (notes[index].question, notes[index].answer) for index in present_indexes}
                )
                review_counts.update(expected_cards.keys())
                expected = [(*card, review_counts[index]) for index, card in expected_cards.items()]
                assert sorted(list_reviewed_notes(learner)) == sorted(expected)


def test_the_library_raises_every_diagnostic(author):
    author.write("Q: a\nQ: b")
    with pytest.raises(ankigen.InputError) as raised:
        author.build()
    assert [diagnostic.line for diagnostic in raised.value.problems] == [1, 2]


def test_excluded_notes_do_not_return_to_the_lock_from_a_tag(author):
    run_git(author.directory, "init")
    author.write(format_cards([("Secret?", "Yes")]), "private.md")
    commit_cards(author, CARDS)
    run_git(author.directory, "tag", "v1")
    author.write('exclude = ["private.md"]', "ankigen.toml")
    lines = author.lock.read_bytes().splitlines(keepends=True)
    author.lock.write_bytes(b"".join(line for line in lines if b"private.md" not in line))
    author.build()
    assert b"Secret" not in author.lock.read_bytes()
