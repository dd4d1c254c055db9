"""Logseq pages and RemNote text."""

import random

import pytest

import ankigen
from ankigen.config.settings import Settings
from ankigen.readers import outline
from ankigen.readers.base import Source

BLOCK_ID = "647cfa91-0000-4000-8000-3c9ebf8b81b4"
LOGSEQ = (
    "title:: Heart\n\n- prose\n- Two cusps? #card\n  card-repeats:: 6\n\t- mitral\n- It has {{cloze four}} valves\n"
)
REMNOTE = "# Heart\n\nTwo cusps? >> mitral\nSystole :: contraction\nChambers >>>\n  atria\n  ventricles\n"


@pytest.mark.parametrize(
    ("text", "expected_fields"),
    [
        (LOGSEQ, [("Two cusps?", "mitral"), ("It has {{c1::four}} valves",)]),
        ("- ## Valves #card\n\t- left\n\t\t- mitral\n\t- right\n- prose", [("Valves", "- left\n  - mitral\n- right")]),
        ("- #card Why?\n\t- one\n\t  two\n- How? [[card]]\n\t- [[so]]", [("Why?", "one\ntwo"), ("How?", "so")]),
        ("- Code? #card\n\t- ```\n\t  - a:: b\n\t  ```", [("Code?", "```\n- a:: b\n```")]),
        ("- a #card\n\t- b #card\n\t\t- c", [("a", "b"), ("b", "c")]),
        ("- {{cloze a::b\\\\cue}}, {{cloze $x^{2}$}}\n\t- why", [("{{c1::a:\\:b::cue}}, {{c2::$x^{2}$}}", "why")]),
        (f"- mitral\n  id:: {BLOCK_ID}\n- Which? #card\n\t- (({BLOCK_ID}))", [("Which?", "mitral")]),
        (REMNOTE, [("Two cusps?", "mitral"), ("Systole", "contraction", "y"), ("Chambers", "- atria\n- ventricles")]),
        ("- Hund == dog\n- Katze == cat", [("Hund", "dog"), ("Katze", "cat")]),
        ("dog << Hund\nKatze <> cat\nMaus >- mouse\nEi>>egg", [("Hund", "dog"), ("Katze", "cat", "y"), ("Ei", "egg")]),
        (
            "What is a == b? >> a test\nIs `a >> b` a shift? >> yes",
            [("What is a == b?", "a test"), ("Is `a >> b` a shift?", "yes")],
        ),
        (
            "- Peru\n  - capital ;; Lima\n- Laos\n  - capital >> Vientiane",
            [("Peru › capital", "Lima"), ("Laos › capital", "Vientiane")],
        ),
        (
            "a >> b\nThe {{Nile}}{({river})} flows {{north}}.",
            [("a", "b"), ("The {{c1::Nile::river}} flows {{c2::north}}.",)],
        ),
        ("Two cusps? >>A)\n  - mitral\n  - aortic", [("Two cusps?\n\nA. aortic\nB. mitral", "B. mitral")]),
    ],
)
def test_each_card_syntax_becomes_a_note(author, text, expected_fields):
    assert author.read(text, "page.md") == expected_fields


@pytest.mark.parametrize(
    "text",
    [
        "In C, a == b tests equality and a >> b shifts.\n\nThat is all.\n",
        "idna==3.7\nrich==13.7.1\ncertifi==2024\n",
        "low = x >> 4\nhigh = x << 4\nassert low == high\n",
    ],
)
def test_operators_make_no_outline(tmp_path, text):
    source = Source(path=tmp_path / "notes.txt", text=text, settings=Settings(), note_types=None)
    assert not outline.detect_format(source)


def test_a_card_without_an_answer_is_reported(author):
    author.write(LOGSEQ + "- Why? #card\n")
    assert (8, "warning", "skipped-card") in author.list_diagnostics("cards.md")


def test_studying_in_logseq_changes_no_note(author):
    author.write(LOGSEQ.replace("  card-repeats:: 6\n", ""))
    author.build()
    lock = author.lock.read_bytes()
    author.write(LOGSEQ)
    author.build()
    assert author.lock.read_bytes() == lock


@pytest.mark.parametrize("text", [LOGSEQ, REMNOTE])
@pytest.mark.parametrize(("old", "new"), [("\n", "\r\n"), ("\t", "  "), ("\n", " \n"), ("\n", "\n\n"), ("- ", "* ")])
def test_the_way_a_file_is_saved_makes_no_difference(author, text, old, new):
    assert author.read("\ufeff" + text.replace(old, new), "saved.txt") == author.read(text, "page.md")


@pytest.mark.parametrize("text", [LOGSEQ, REMNOTE])
def test_converted_text_updates_the_same_notes(author, learner, tmp_path, text):
    source = author.write(text)
    learner.import_package(author.build("cards.md").output)
    card_sides = learner.get_card_sides()
    output = tmp_path / "converted" / "cards.md"
    ankigen.convert(source, output)
    learner.import_package(ankigen.build(output, tmp_path / "converted.apkg").output)
    assert learner.get_card_sides() == card_sides


@pytest.mark.parametrize("format", ["outline", "obsidian", "headings", "qa"])
def test_random_text_gives_notes_or_diagnostics(author, format):
    tokens = (
        "\n|\n|\n- |\n\t- |\n  |\n\n|a|b? | #card| #card-reminder|[[card]]|{{cloze |{{|}}| >> |>>>|>>A)| << |::|==|;;"
        "|```|```flashcard\n|front: |> [!card] |\n?\n|\n+++\n|$|$$|\\cloze{|}|id:: x|\n# |Card 1|<!--|-->"
        "|\nQ: |\nA: |\nT: |\nD: |\n- [x] |\n- [ ] "
    ).split("|")
    generator = random.Random(15)
    note_count = 0
    for _ in range(200):
        text = "".join(generator.choices(tokens, k=generator.randint(1, 30)))
        try:
            notes = ankigen.read(author.write(text), format=format)
        except ankigen.InputError as error:
            assert error.problems
            continue
        assert all(1 <= note.line <= note.source_range.end_line <= text.count("\n") + 1 for note in notes), text
        note_count += len(notes)
    assert note_count
