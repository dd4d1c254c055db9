"""Detection gives the same cards for each spelling of a layout, and reports a reading that misses cards."""

from pathlib import Path

import pytest

from ankigen.config.media import MediaFinder
from ankigen.config.note_types import NoteTypeRegistry
from ankigen.config.settings import Settings
from ankigen.readers.base import Source
from ankigen.readers.detection import explain_as, find_best_explanation
from ankigen.readers.missed_cards import report_missed_cards

QUESTIONS = [
    ("What does a ribosome make?", "Proteins"),
    ("Where is ATP produced?", "In the mitochondria"),
    ("Name the largest organ.", "The skin"),
    ("What is osmosis?", "Diffusion of water through a membrane"),
    ("Which cells carry oxygen?", "Red blood cells"),
    ("Why do leaves look green?", "Chlorophyll reflects green light"),
    ("How many chambers has the heart?", "Four"),
    ("What stores bile?", "The gallbladder"),
]
TERMS = [
    ("Ribosome", "The organelle that makes proteins"),
    ("Mitochondrion", "Produces ATP for the cell"),
    ("Cell wall", "A rigid layer around plant cells"),
    ("Osmosis", "Diffusion of water through a membrane"),
    ("Enzyme", "A protein that speeds up a reaction"),
    ("Golgi apparatus", "Packs and ships proteins"),
    ("Nucleus", "Holds the genetic material"),
    ("Vacuole", "Stores water and waste"),
]
FRAMES = {
    "bare": "{}{}",
    "sections": "# Biology flashcards\n\nStudy these first.\n\n## Cells\n\n{}\n## Organs\n\n{}",
    "reply": "Here are 8 flashcards on biology:\n\n{}{}\nLet me know if you want more!\n",
}


def format_cards(template, pairs, frame="bare"):
    cards = [template.format(n=number, q=front, a=back) for number, (front, back) in enumerate(pairs, 1)]
    return FRAMES[frame].format("".join(cards[:4]), "".join(cards[4:]))


def create_source(text, name="cards.md"):
    note_types = NoteTypeRegistry(None, MediaFinder(Path(), ()))
    return Source(path=Path(name), text=text, settings=Settings(), note_types=note_types)


def read_text(text, name="cards.md", format=""):
    """Return the field texts of each note, and the codes of the diagnostics."""
    source = create_source(text, name)
    explanation = explain_as(source, format) if format else find_best_explanation(source)
    notes = explanation.result.notes
    missed_cards = report_missed_cards(source, explanation.format, notes, explanation.account)
    fields = [tuple(field.text.strip() for field in note.fields.values()) for note in notes]
    return fields, [diagnostic.code for diagnostic in [*explanation.result.diagnostics, *missed_cards]]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("template", "pairs"),
    [
        ("{q}-{a}\n", TERMS),
        ("{q}:{a}\n", TERMS),
        ("{q};{a}\n", TERMS),
        ("{q}\t{a}\n", QUESTIONS),
        ("> {q}\n\n{a}\n\n", TERMS),
        ("{q}\n\n{a}\n\n\n\n", TERMS),
        ("{q}\n{a}\n---\n", QUESTIONS),
        ("{q} Answer: {a}\n", QUESTIONS),
        ("Q - {q}\nA - {a}\n\n", QUESTIONS),
        ("#### {n}\n**Q** {q}\n**A** {a}\n\n", QUESTIONS),
        ("### Card {n}\n{q}\n\n{a}\n\n", QUESTIONS),
        ("<details><summary>{q}</summary>\n\n{a}\n</details>\n\n", QUESTIONS),
        ("| Side | Text |\n|-|-|\n| **Q** | {q} |\n| **A** | {a} |\n\n", QUESTIONS),
        ("| Front | {q} |\n|-|-|\n| Back | {a} |\n\n", TERMS),
        ("<details>\n<summary><strong>Q:</strong> {q}</summary>\n\n**A:** {a}\n</details>\n\n", QUESTIONS),
        ("START\nBasic\nFront: {q}\nBack: {a}\nEND\n\n", TERMS),
    ],
)
def test_a_layout_gives_the_same_cards_in_each_frame(template, pairs, frame):
    fields, codes = read_text(format_cards(template, pairs, frame))
    assert fields == pairs
    assert set(codes) <= {"title-row"}


@pytest.mark.parametrize(
    "template",
    [
        "{n}. {q}\nA. none\nB. {a}\n**→ Answer:** B\n\n",
        "{n}. {q}\nA. none\nB. {a}\n**→** **Answer: B**\n\n",
        "{n}. {q}\nA. none\nB. {a}\n(Answer: B)\n\n",
        "{n}. {q}\nA. none\nB. {a}\n==> B\n\n",
        "{n}. {q} a) none b) {a} c) all Answer: b\n",
        "<li>\n\n**{q}**\n\n- A: none\n- B: {a}\n\n<details><summary>Answer</summary>\n\n#### Option: B\n\n</details>\n</li>\n\n",
    ],
)
def test_a_key_is_found_in_each_spelling(template):
    fields, codes = read_text(format_cards(template, QUESTIONS))
    assert codes == []
    for (front, back), (question, answer) in zip(fields, QUESTIONS, strict=True):
        assert front.startswith(question)
        assert "none" in front
        assert back.endswith(answer)


@pytest.mark.parametrize(
    ("ending", "note_count"),
    [("Answer: B\n", 1), ("Answer: A\n", 0), ("Answer: Lead\n", 0), ("\n## Key\n1. A\n", 0), ("\n## Key\n1. B\n", 1)],
)
def test_a_key_that_contradicts_a_mark_is_reported(ending, note_count):
    fields, codes = read_text(f"1. Which metal is liquid?\nA) Lead\nB) Mercury ✅\n{ending}", format="choice")
    assert (len(fields), codes) == (note_count, [] if note_count else ["bad-key"])


def test_a_label_below_the_choices_is_no_further_choice():
    text = "1. Which is liquid?\n- A) Lead\n- B) Mercury ✓ (at 20 °C)\n\n**C:** It melts early.\n"
    ((front, back, extra),), _ = read_text(text, format="choice")
    assert "✓" not in front and "melts" not in front
    assert back.endswith("Mercury (at 20 °C)")
    assert extra.endswith("It melts early.")


def test_an_unlabelled_answer_above_a_repeated_label_is_not_on_the_front():
    fields, _ = read_text(format_cards("**Q{n}. {q}**\n{a}\nSource: page {n}\n\n", QUESTIONS))
    assert [(front, back.partition("\n")[0]) for front, back in fields] == QUESTIONS


def test_an_export_on_one_line_may_have_bare_colons():
    assert read_text("sol:sun;luna:moon;mar:sea", "a.txt") == ([("sol", "sun"), ("luna", "moon"), ("mar", "sea")], [])


def test_a_question_may_span_lines_before_a_tab():
    text = format_cards("{q}\n(one word or more)\t{a}\n###\n", QUESTIONS)
    fields, _ = read_text(text, format="list")
    assert fields == [(f"{question}\n(one word or more)", answer) for question, answer in QUESTIONS]


def test_a_heading_is_the_question_if_no_label_names_an_answer():
    text = "# Flashcards\n\n## Cells\n\nLearn these.\n\n" + format_cards(
        "### {n}. {q}\nConcept: {a}\nWhere: in cell {n}\n\n", TERMS
    )
    fields, _ = read_text(text)
    assert [term in front for (front, _), (term, _) in zip(fields, TERMS, strict=True)] == [True] * len(TERMS)


def test_a_numbered_section_among_numbered_questions_is_one_note():
    text = "## 1. Why?\nSo.\n## 2. How?\nThus.\n## 3. Bone and cartilage\n### Bone\nhard\n### Cartilage\nsoft\n"
    fields, _ = read_text(text)
    assert [front for front, _ in fields] == ["1. Why?", "2. How?", "3. Bone and cartilage"]


def test_further_tables_of_pairs_beside_a_word_list_are_cards():
    def format_table(header, start, end):
        return f"{header}\n|-|-|\n" + "".join(f"| w{number} | m{number} |\n" for number in range(start, end)) + "\n"

    tables = [("| Term | Definition |", 0, 12), ("| Term | Definition |", 12, 14), ("| Short | Long |", 14, 26)]
    text = "One.\nTwo.\nThree.\n\n" + "".join(format_table(*table) for table in tables)
    fields, _ = read_text(text + format_table("| Pro | Con |", 30, 32))
    assert [front for front, _ in fields] == [f"w{number}" for number in range(26)]


def test_the_word_side_in_a_key_does_not_hide_its_role():
    assert read_text('[{"clue_side": "up", "answer_side": "k"}]', "a.json") == ([("up", "k")], [])


@pytest.mark.parametrize(("value", "is_omitted"), [("2020-01-02", True), ("git log", False)])
def test_code_spans_are_omitted_only_if_they_are_review_data(value, is_omitted):
    template = f"Front: {{q}}\nBack: {{a}}\n- One: `a`\n- Two: `b`\n- Three: `c`\n- Four: `{value}`\n\n"
    fields, codes = read_text(format_cards(template, TERMS))
    assert (value not in fields[0][-1], codes) == (is_omitted, ["unused-column"] if is_omitted else [])


def test_cards_inside_an_answer_are_reported():
    labelled_text = format_cards("Front: {q}\nBack: {a}\n\n", TERMS)
    text = labelled_text + format_cards("{q}\n{a}\n\n", QUESTIONS) + labelled_text
    assert read_text(text, format="labels")[1] == ["merged-cards"]


def test_an_answer_of_extreme_size_is_reported():
    text = format_cards("Front: {q}\nBack: {a}\n\n", TERMS) + "word\n" * 40
    assert read_text(text)[1] == ["merged-cards"]


def test_cards_among_the_unused_lines_are_reported():
    text = format_cards("{q}\n{a}\n\n", QUESTIONS) + "---\n" + format_cards("Front: {q}\nBack: {a}\n\n", TERMS)
    assert read_text(text, format="labels")[1] == ["unused-line"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", "# Tool\n\n## What is this?\nA sorter.\n\n## Why?\nFor fun.\n\n## Thanks\nTo all.\n"),
        ("a.md", "# Lecture 4\n\n## Causes\nBread was dear.\n\n## Course\nA prison fell.\n"),
        (
            "a.md",
            "## Causes\nBread was dear. Taxes rose. The king hid.\n\n## Course\nA prison fell. Mobs grew. War came.\n",
        ),
        ("a.md", format_cards('"{q}","{a}"\n', TERMS, "sections")),
        ("a.md", "| Name | Grade |\n|-|-|\n| Ann | A |\n| Bob | B |\n"),
    ],
)
def test_a_file_that_does_not_read_like_cards_gets_a_warning(name, text):
    assert "not-cards" in read_text(text, name)[1]


@pytest.mark.parametrize(
    ("title", "variant_labels"),
    [("Card {}\n", ("Term", "Explanation")), ("Card {}\n", ("Idea", "Gist")), ("", ("Term", "Explanation"))],
)
def test_a_card_with_other_labels_is_read(author, title, variant_labels):
    blocks = []
    for index, (term, definition) in enumerate(TERMS):
        front_label, back_label = variant_labels if index in (0, 4) else ("Concept", "Definition")
        blocks.append(f"{title.format(index + 1)}{front_label}: {term}\n{back_label}: {definition}\n")
    assert author.read("\n".join(blocks), "cards.txt") == TERMS
