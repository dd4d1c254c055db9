"""`qa` text as hashcards decks and chat assistants write it, and multiple choice."""

import pytest

import ankigen
from ankigen.model import SourceRange

VALVES = "Q: Two cusps?\n- [ ] aortic\n- [x] mitral\n"


@pytest.mark.parametrize(
    ("text", "expected_fields"),
    [
        ("Q: Name this letter:\n# α\nA: alpha", [("Name this letter:\n# α", "alpha")]),
        ("Q: Swap?\nA: Like this:\n# swap\na, b = b, a", [("Swap?", "Like this:\n# swap\na, b = b, a")]),
        (
            "Q: Stages?\nA: Two:\n\n### One\nrest\n\n### Two\nwork\n\n## Next\n\nQ: b\nA: c",
            [("Stages?", "Two:\n\n### One\nrest\n\n### Two\nwork"), ("b", "c")],
        ),
        ("Q: a\nA: b\n\n## Notes\n\nProse.", [("a", "b")]),
        ("### One\nQ: a\nA: b\n### Two\nProse.\nQ: c\nA: d", [("a", "b"), ("c", "d")]),
        ("T: comet\nD: an icy body", [("comet", "an icy body", "y")]),
        ("Q: a\nA: b\n\nT: comet\ntail\n\nD: icy\nbody", [("a", "b"), ("comet\ntail", "icy\nbody", "y")]),
        ("Q: Bases?\nA: four\nT: thymine\n\nQ: a\nA: b\nD: c", [("Bases?", "four\nT: thymine"), ("a", "b\nD: c")]),
        ("Q: STD?\nA:\nS: sexually\nT: transmitted\nD: disease", [("STD?", "S: sexually\nT: transmitted\nD: disease")]),
        ("Q: Given\nT: 3 s\nD: 6 m\nA: 2 m/s", [("Given\nT: 3 s\nD: 6 m", "2 m/s")]),
        (
            "**Card 1**\n**Q:** a\n**A:** b\n\n**Card 2**\n**Q:** c\n**A:** d\n\nWould you like more?",
            [("a", "b"), ("c", "d")],
        ),
        ("Karte 1: X\nQ: a\nA: b\nKarte 2: Y\nQ: c\nA: d\n\nNoch mehr Karten?", [("a", "b"), ("c", "d")]),
        ("Q: a\nA: b\n\nLet me know if you need more.", [("a", "b")]),
        (
            "Q: a\nA: b\n\nCard 2\n\nQ: c\nA: d\n\nWould you like tea?",
            [("a", "b\n\nCard 2"), ("c", "d\n\nWould you like tea?")],
        ),
        (VALVES, [("Two cusps?\n\nA. aortic\nB. mitral", "B. mitral")]),
        ("Q: Even?\n\n* [X] 2\n* [ ] 3\n* [x] 4\nExtra: why", [("Even?\n\nA. 2\nB. 3\nC. 4", "A. 2\nC. 4", "why")]),
        (VALVES + "A: done", [("Two cusps?\n- [ ] aortic\n- [x] mitral", "done")]),
    ],
)
def test_the_text_gives_these_notes_without_a_warning(author, text, expected_fields):
    assert author.read(text, "cards.md", format="qa") == expected_fields
    assert [entry for entry in author.list_diagnostics("cards.md", format="qa") if entry[1] != "notice"] == []


@pytest.mark.parametrize(
    ("text", "expected_diagnostic"),
    [
        ("Q: Stages?\nA: There are two.\n\n### Stage 1\nrest", (4, "warning", "stray-text")),
        ("Q: Swap?\nA: a = 1\n# swap\na, b = b, a", (3, "warning", "stray-text")),
        ("Q: a\nA: b\n\nHund::dog\nKatze::cat", (4, "warning", "stray-text")),
        ("Q: a\n- [ ] b\n- [ ] c", (1, "error", "no-answer")),
        ("Q:\n- [x] b\n- [ ] c", (1, "error", "no-question")),
        (VALVES + "because", (3, "error", "multiple-choice")),
    ],
)
def test_text_that_may_be_misread_is_reported(author, text, expected_diagnostic):
    author.write(text)
    assert expected_diagnostic in author.list_diagnostics("cards.md", format="qa")


def test_a_term_is_asked_in_both_directions(author, learner):
    author.write("T: comet\nD: an icy body\n")
    learner.import_package(author.build(strict=True).output)
    assert learner.get_card_sides() == [("comet", "an icy body"), ("an icy body", "comet")]


def test_the_generated_fields_of_a_task_list_have_no_source_range(author):
    (note,) = ankigen.read(author.write(VALVES + "Extra: why\n"))
    assert note.fields["Front"].source_range == note.fields["Back"].source_range == SourceRange()
    assert note.fields["Extra"].source_range.start_line == 4


def test_a_file_name_in_the_audio_field_plays(author, learner):
    author.write("sound", "audio/katze.wav")
    author.write("---\ntype: vocab\n---\nWord: Katze\nMeaning: cat\nAudio: audio/katze.wav\n")
    learner.import_package(author.build(strict=True).output)
    assert learner.find_notes()[0]["Audio"].startswith("[sound:katze")
