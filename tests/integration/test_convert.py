"""Converting to text, a table and a page. Packages as the source are in test_packages.py."""

import csv
import functools
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from anki import import_export_pb2
from hypothesis import example, given, reject, settings
from hypothesis import strategies as st
from support.error_causes import assert_errors_have_causes, get_errors
from support.paths import REPOSITORY_ROOT

import ankigen
from ankigen.config.note_types import NoteTypeRegistry
from ankigen.pipeline import plan_build
from ankigen.project import loader
from ankigen.project.discovery import locate_project

PNG = b"\x89PNG\r\n\x1a\n"


class BuiltNote(NamedTuple):
    guid: str
    note_type_id: int
    css: str
    deck: str
    fields: list[str]
    tags: list[str]
    card_numbers: list[int]


class BuiltDeck(NamedTuple):
    notes: list[BuiltNote]
    media_names: list[str]


def build_deck(source):
    """Return everything that a learner receives from a build of `source`."""
    plan = plan_build(locate_project(source))
    assert [diagnostic for diagnostic in plan.diagnostics if diagnostic.severity == "error"] == []
    notes = [
        BuiltNote(
            guid=note.guid,
            note_type_id=note.type.id,
            css=note.type.css,
            deck=note.deck,
            fields=note.fields,
            tags=sorted(note.tags),
            card_numbers=note.card_numbers,
        )
        for note in plan.anki_notes
    ]
    return BuiltDeck(notes=notes, media_names=sorted(plan.media))


def strip_fields(notes):
    return [note._replace(fields=[]) for note in notes]


def assert_lossless_conversion(source, output):
    expected = build_deck(source)
    ankigen.convert(source, output)
    assert build_deck(output) == expected
    assert ankigen.convert(source, output).written == []
    if Path(output).is_file():
        second_output = Path(output).with_name("again.md")
        ankigen.convert(output, second_output)
        assert second_output.read_bytes() == Path(output).read_bytes()


@pytest.mark.parametrize("output", ["out/cards.md", "out"])
@pytest.mark.parametrize("deck", ["source", "examples/medicine", "examples/japanese", "examples/programming"])
def test_a_converted_project_builds_the_same_notes(deck, output):
    shutil.copytree(REPOSITORY_ROOT / deck, "deck")
    assert_lossless_conversion("deck", output)
    assert not any("{=html}" in path.read_text("utf-8") for path in Path("out").rglob("*.md"))


def test_the_lecture_becomes_one_file_with_explicit_math(shared):
    shutil.copy(shared / "lecture.txt", "lecture.txt")
    assert_lossless_conversion("lecture.txt", "out/lecture.md")
    text = Path("out/lecture.md").read_text("utf-8")
    assert r"$S_N^{-1} = S_0^{-1} + \beta \Phi^T \Phi$" in text
    assert "{=html}" not in text
    assert sorted(path.name for path in Path("out").iterdir()) == ["again.md", "lecture.md"]


def test_every_sample_builds_the_same_notes_after_converting(shared):
    for number, sample in enumerate(path for path in shared.glob("samples/*/*") if path.suffix != ".apkg"):
        Path(str(number)).mkdir()
        source, output = shutil.copy(sample, str(number)), f"{number}/out/cards.md"
        ankigen.convert(source, output)
        expected, actual = build_deck(source).notes, build_deck(output).notes
        assert strip_fields(actual) == strip_fields(expected), sample
        if all(field.markup != "html" for note in ankigen.read(source) for field in note.fields.values()):
            assert actual == expected, sample


def test_the_text_is_normalized(author):
    author.write(
        "# Stats\n\n## Spread\n**Question:** Variance?\nanswer: σ^2 = E[x^2] - μ^2\n\nq: SD?\na: Its root\n"
        "<!-- tags: easy -->\n## Centre\nC: The [mean] and the [median]\nQ: Mode?\nA:\n- most common\n<!-- type: reversed -->"
    )
    ankigen.convert(author.directory / "cards.md", "out.md")
    assert Path("out.md").read_text("utf-8") == (
        "---\ndeck: Stats\n---\n\n# Spread\n\n"
        "Q: Variance?\nA: $\\sigma^2 = E[x^2] - \\mu^2$\n\nQ: SD?\nA: Its root\n<!-- tags: easy -->\n\n"
        "# Centre\n\nC: The {{c1::mean}} and the {{c2::median}}\n\nQ: Mode?\nA:\n- most common\n<!-- type: reversed -->\n"
    )


@pytest.mark.parametrize("output", ["deck/pasted.md", "elsewhere/pasted.md", "elsewhere"])
def test_a_student_pastes_today_and_edits_next_week(author, learner, output):
    page = "Optics Flashcards\n1\nQ\nWhat is the lens {}?\n\nA\n1/f = 1/u + 1/v\n2\nQ\nWhat is 2*3*4?\n\nA\n24"
    for spelling in ("equaton", "equation"):  # so that only the lock knows the first GUID
        author.write(page.format(spelling), "pasted.txt")
        learner.import_package(author.build("pasted.txt").output)
    learner.review_all_cards()
    ankigen.convert(author.directory / "pasted.txt", output)
    log = learner.import_package(ankigen.build(output, "next.apkg").output)
    assert (len(log.new), len(log.updated)) == (0, 0)
    text_path = Path(output) if output.endswith(".md") else next(Path(output).rglob("*.md"))
    text_path.write_text(text_path.read_text("utf-8").replace("A: 24", "A: It is 24"), "utf-8")
    log = learner.import_package(ankigen.build(output, "next.apkg").output)
    assert (len(log.new), len(log.updated)) == (0, 1)
    assert list(learner.get_review_counts().values()) == [1, 1]


def test_a_deck_named_by_its_file_keeps_its_guids(author, learner):
    source = author.write("Front,Back\ndog,Hund\n", "vocab.csv")
    ankigen.convert(source, "out/vocab.md")
    assert Path("out/ankigen.lock").is_file()
    learner.import_package(author.build("vocab.csv").output)
    learner.review_all_cards()
    learner.import_package(ankigen.build("out/vocab.md", "next.apkg").output)
    assert learner.get_review_counts() == {"dog": 1}
    assert len(learner.find_notes()) == 1


def test_renumbered_deletions_keep_their_cards(author):
    for text in ("C: {{Paris}} lies on the {{Seine}}", "C: In {{France}}, {{Paris}} lies on the {{Seine}}"):
        author.write(text)
        author.build()
    assert_lossless_conversion(author.directory, "out/cards.md")
    assert "{{c3::France}}, {{c1::Paris}}" in Path("out/cards.md").read_text()


def test_media_is_copied_only_out_of_its_project(author):
    author.write('deck = "D"', "ankigen.toml")
    for directory in "ab":
        author.write(PNG + directory.encode(), f"{directory}/my diagram.png")
        author.write(
            f'Q: ![{directory}](my diagram.png)\nA: <img src="my%20diagram.png" width="9">', f"{directory}/cards.md"
        )
    assert_lossless_conversion(author.directory, "out/cards.md")
    assert len(list(Path("out/media").iterdir())) == 2
    assert "{=html}" not in Path("out/cards.md").read_text()
    ankigen.convert(author.directory, author.directory / "all.md")
    assert "![a](<a/my diagram.png>)" in (author.directory / "all.md").read_text()
    assert not (author.directory / "media").exists()


def test_a_different_file_is_replaced_only_by_force(author, run):
    author.write("Q: ![](a.png)\nA: b")
    author.write(PNG, "a.png")
    Path("out.md").write_text("mine")
    result = run("convert", author.directory, "-o", "out.md")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "out.md: error:" in result.stderr and "--force" in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["deck", "out.md"]
    assert Path("out.md").read_text() == "mine"
    assert run("convert", author.directory, "-o", "out.md", "--force").returncode == 0
    assert "(unchanged)" in run("convert", author.directory, "-o", "out.md").stdout


@pytest.mark.parametrize("output", ["out.pdf", "out.apkg"])
def test_an_unknown_output_type_is_refused(author, output):
    author.write("Q: a\nA: b")
    with pytest.raises(ankigen.InputError, match="does not write the file type"):
        ankigen.convert(author.directory, output)


def test_an_error_in_the_source_writes_nothing(author):
    author.write("Q: a\nA: b\n\nQ: no answer")
    with pytest.raises(ankigen.InputError, match="no answer"):
        ankigen.convert(author.directory, "out")
    assert not Path("out").exists()


FRAGMENTS = [
    *"Q: |A: |C: |Extra: |**Q:** |Q1: |B: |Word: |Q：|# |## x|---|***|```|```py|~~~|$$|$|<!--|-->|<!-- id: x -->".split(
        "|"
    ),
    *r"- |1. |• |> |    |\(|\)|\|{{|}}|{{c1::|::|[|]|(|*|_|`|<b>|</b>|<div>|&amp;|&|<|x^2|x_1|a = b|word|é|水".split(
        "|"
    ),
    *["[sound:a.mp3]", "https://a.example/x_y_", "|", "|-|-|", "1", "Q", "A", *"\n\n\n\n\n\n   ", "\n\n"],
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join)
NAMES = st.text("ab ,\"'#[]`<!->\\:$é", min_size=1, max_size=8)


def reject_if_invalid(source, fragments):
    """Check that an error in `source` has a cause in `fragments` and stops `convert`, then draw another example.

    Rejected examples do not count towards `max_examples`, and Hypothesis fails a test that rejects them all.
    """
    errors = get_errors(ankigen.check(source))
    if not errors:
        return
    assert_errors_have_causes(errors, fragments)
    with pytest.raises(ankigen.InputError) as error:
        ankigen.convert(source, source.parent / "out" / "cards.md")
    assert set(get_errors(error.value.problems)) == set(errors)
    assert list(source.parent.iterdir()) == [source]
    reject()


@pytest.fixture
def memoize_built_in_files(monkeypatch):
    """Read ankigen's own code and note types once, and not in each build of each example. No example overrides them."""
    load_note_type = NoteTypeRegistry._load_note_type
    note_types = {}

    def load_note_type_once(registry, key):
        if key not in note_types:
            note_types[key] = load_note_type(registry, key)
        return note_types[key]

    monkeypatch.setattr(NoteTypeRegistry, "_load_note_type", load_note_type_once)
    monkeypatch.setattr(loader, "compute_fingerprint", functools.cache(loader.compute_fingerprint))


@pytest.mark.usefixtures("memoize_built_in_files")
@settings(max_examples=300)
@given(st.lists(st.tuples(TEXTS, TEXTS, NAMES, NAMES), min_size=1, max_size=3), st.booleans())
@example([("Q: a\n---\n# b", "A: c\n```\nQ: d", "a --> b", "a,b")], False)
@example([("a", "b", "c", "#d"), ("e", "f", "c", "#d")], False)
def test_any_card_is_the_same_after_a_round_trip(tmp_path_factory, rows, is_html):
    directory = tmp_path_factory.mktemp("round_trip")
    with open(directory / "cards.tsv", "w", encoding="utf-8", newline="") as file:
        file.write(f"#separator:tab\n#html:{str(is_html).lower()}\n#deck column:3\n#tags column:4\n")
        csv.writer(file, delimiter="\t", quoting=csv.QUOTE_ALL).writerows(
            (f"{question}?", f"{answer}.", deck, tags) for question, answer, deck, tags in rows
        )
    # No text in a cell is structure, so only a deletion or a media reference can be an error.
    reject_if_invalid(
        directory / "cards.tsv", [cell for row in rows for cell in row[:2] if re.search(r"\{\{|\[sound:", cell)]
    )
    ankigen.convert(directory / "cards.tsv", directory / "out" / "cards.md")
    expected, actual = build_deck(directory / "cards.tsv").notes, build_deck(directory / "out" / "cards.md").notes
    if is_html or "[sound:" in str(rows):  # the same card may have other HTML
        expected, actual = strip_fields(expected), strip_fields(actual)
    assert actual == expected
    assert_lossless_conversion(directory / "out" / "cards.md", directory / "twice" / "cards.md")


@pytest.mark.usefixtures("memoize_built_in_files")
@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.sampled_from(["Q: a{}\nA: b{}", "C: {{{{c1::a}}}} {}\nExtra: {}"]), TEXTS, TEXTS),
        min_size=1,
        max_size=3,
    )
)
def test_any_text_that_builds_converts(tmp_path_factory, cards):
    source = tmp_path_factory.mktemp("round_trip") / "cards.md"
    source.write_text("\n\n".join(template.format(*fields) for template, *fields in cards), "utf-8")
    reject_if_invalid(source, [field for _, *fields in cards for field in fields])
    assert_lossless_conversion(source, source.parent / "out" / "cards.md")


def import_table(learner, path):
    metadata = learner.col.get_csv_metadata(str(Path(path).absolute()), None)
    return learner.col.import_csv(
        import_export_pb2.ImportCsvRequest(path=str(Path(path).absolute()), metadata=metadata)
    )


def test_anki_imports_the_table_with_its_guids(author, learner):
    author.write(
        '---\ndeck: "=Maths::One"\ntags: ["@home"]\n---\nQ: =1+1\nA: -2\n\nQ: "Say"\ta;b\nA: +x\nExtra: more\n'
        "<!-- type: reversed -->\n\nC: @{{c1::me}}\n\nQ: #1\nA:\n```\na\nb\n```"
    )
    ankigen.convert(author.directory, "out.tsv")
    with open("out.tsv", encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter="\t") for cell in row]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)
    import_table(learner, "out.tsv")
    assert learner.get_card_sides() == [
        ("=1+1", "=1+1 -2"),
        ('"Say" a;b', '"Say" a;b +x more'),
        ("+x more", '+x more "Say" a;b'),
        ("@[...]", "@me"),
        ("#1", "#1 a b"),
    ]
    assert [note.guid for note in learner.find_notes()] == [note.guid for note in build_deck(author.directory).notes]
    assert (learner.list_decks(), learner.find_notes()[0].tags) == (["\u2060=Maths::One"], ["@home"])


def test_a_guid_that_would_run_as_a_formula_is_omitted(author, learner):
    author.write('#separator:tab\n#guid column:1\n=A1\tone\t1\n"#x"\ttwo\t2\n', "cards.txt")
    result = ankigen.convert(author.directory / "cards.txt", "out.tsv")
    assert [diagnostic.code for diagnostic in result.problems] == ["merge-note-types", "guid-left-out"]
    import_table(learner, "out.tsv")
    import_table(learner, "out.tsv")
    assert [note.guid == "#x" for note in learner.find_notes()] == [False, True]


def test_the_media_of_a_table_is_written_beside_it(author):
    author.write("Q: ![](a.png)\nA: b")
    author.write(PNG, "a.png")
    ankigen.convert(author.directory, "out.tsv")
    [image_path] = Path("out.media").iterdir()
    assert image_path.read_bytes() == PNG and image_path.name in Path("out.tsv").read_text()


def test_the_same_deck_gives_the_same_page(author):
    author.write("Q: What is $x^2$?\nA: A square")
    assert ankigen.convert(author.directory, "out.html").written == [Path("out.html")]
    assert "A square" in Path("out.html").read_text("utf-8")
    assert ankigen.convert(author.directory, "out.html").written == []
