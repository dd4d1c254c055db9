"""The format that explains a file best wins, and every line and file is accounted for."""

import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.paths import REPOSITORY_ROOT

import ankigen
from ankigen import limits
from ankigen.config.media import MediaFinder
from ankigen.config.note_types import NoteTypeRegistry
from ankigen.config.settings import Settings
from ankigen.model import Note, SourceRange
from ankigen.readers import detection
from ankigen.readers.accounting import LineUse
from ankigen.readers.base import ParseResult, Source
from ankigen.readers.registry import READERS

QA = "Q: Capital of Peru?\nA: Lima\n"
PAIRS = [("Capital of Peru?", "Lima"), ("Capital of Laos?", "Vientiane"), ("Capital of Chad?", "N'Djamena")]


def format_pairs(template):
    return "".join(template.format(*pair) for pair in PAIRS)


SOURCES = {
    "labels": ("a.txt", format_pairs("Front: {}\nBack: {}\n\n")),
    "list": ("a.txt", format_pairs("{} = {}\n")),
    "choice": ("a.txt", format_pairs("{}\nA) Paris\nB) {}\nAnswer: B\n\n")),
    "json": ("deck.jsonl", format_pairs('{{"q": "{}", "a": "{}"}}\n')),
    "outline": ("a.md", format_pairs("- {} #card\n  - {}\n")),
    "table": ("a.csv", "Question,A,B,Correct\n" + format_pairs("{},Paris,{},B\n")),
}


def create_document(paragraphs):
    """Returns a .docx file. Each of `paragraphs` is the XML of its runs."""
    body = "".join(f"<w:p>{runs}</w:p>" for runs in paragraphs)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return buffer.getvalue()


def format_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.mark.parametrize("format", SOURCES)
def test_a_format_is_detected_and_keeps_its_notes_through_an_edit_and_a_conversion(author, learner, format):
    name, text = SOURCES[format]
    author.write(text, name)
    result = author.build(name, strict=True)
    assert [(report.format, report.note_count) for report in result.files] == [(format, 3)]
    learner.import_package(result.output)
    guids = {note.guid for note in learner.find_notes()}

    author.write(text.replace("Capital of Peru", "The capital of Peru"), name)
    changes = author.build(name).changes
    assert (len(changes.new), len(changes.changed)) == (0, 1)

    ankigen.convert(author.directory / name, "converted/cards.md")
    learner.import_package(ankigen.build("converted/cards.md").output)
    assert {note.guid for note in learner.find_notes()} == guids


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_labels_beat_the_commas_in_their_values(author, name):
    assert author.read("Front: a, b\nBack: c, d\n\nFront: e, f\nBack: g, h\n", name) == [
        ("a, b", "c, d"),
        ("e, f", "g, h"),
    ]


def test_cards_inside_sections_beat_the_headings(author):
    text = f"# Geography\n\n## Capitals\n\n{SOURCES['labels'][1]}## Rivers\n\nFront: Longest?\nBack: Nile\n"
    assert author.read(text, "a.md") == [*PAIRS, ("Longest?", "Nile")]


def test_an_a_label_keeps_its_meaning_after_lettered_options(author):
    assert author.read("Q: Which?\nA) x\nB) y\nA: B\n", "a.md") == [("Which?\nA) x\nB) y", "B")]


def test_a_mistake_in_qa_text_is_not_read_by_another_reader(author):
    author.write(f"{QA}\nQ: Capital of Laos?\n\nQ: Capital of Chad?\nA: N'Djamena\n")
    assert [severity for _, severity, _ in author.list_diagnostics("cards.md")] == ["error"]


def test_a_qa_deck_imports_no_other_reader(author):
    program = "import sys, ankigen; ankigen.read(sys.argv[1]); print(*sys.modules)"
    path = author.write(f"# Title\n\nSome prose.\n\nMore prose.\n\n{QA}")
    modules = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True).stdout.split()
    assert "ankigen.readers.qa.reader" in modules
    assert [name for name in modules if re.match(r"ankigen\.readers\.(pasted|json|table|headings)\.", name)] == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", "# Tool\n\nIt does things.\n\n## Install\n\nRun pip.\n\n## Usage\n\nRun it.\n"),
        ("a.csv", "date,amount,category\n2026-01-02,15.00,food\n2026-01-03,8.00,bus\n"),
        ("a.tsv", "0.1\t10.39\n0.2\t20.29\n0.3\t29.82\n"),
        (
            "a.log",
            "".join(f"  {count * 50}\t  sent\t  {count * 2}\t received\t {count * 3}\t\n" for count in range(12)),
        ),
    ],
)
def test_a_file_that_is_not_cards_gets_a_warning_unless_its_format_is_named(author, name, text):
    author.write(text, name)
    assert author.list_diagnostics(name) == [(0, "warning", "not-cards")]
    assert author.list_diagnostics(name, format="headings" if name.endswith(".md") else "table") == []


@pytest.mark.parametrize(
    ("confidences", "cause"), [((0.2, 0.1), "no format explains"), ((0.7, 0.7), "equally well")], ids=["weak", "tie"]
)
def test_an_unclear_format_is_an_error_that_names_the_candidates(author, monkeypatch, confidences, cause):
    for line, (format, confidence) in enumerate(zip(("list", "labels"), confidences, strict=True), 1):
        note = Note(type="basic", fields={}, path="a.txt", line=line, source_range=SourceRange(1, 0, 2, 3))
        result = ParseResult(notes=[note], confidence=confidence)
        monkeypatch.setattr(READERS[format], "read_source", lambda _source, result=result: result)
    (diagnostic,) = ankigen.check(author.write("one\ntwo", "a.txt"))
    assert (diagnostic.severity, diagnostic.code) == ("error", "unclear-format")
    assert all(phrase in diagnostic.message for phrase in (cause, "`list`", "`labels`", "--from"))


@pytest.mark.parametrize("config", ["", '[files."*.json"]\ntags = "x"', '[files."*.yml"]\ncolumns = ["Front", "Back"]'])
def test_data_beside_cards_is_skipped_silently_and_listed(author, config):
    author.write(QA)
    author.write(config, "ankigen.toml")
    files = {
        "package.json": '{"name": "x", "description": "y", "contributors": [{"name": "a", "email": "b"}]}',
        "ci.yml": "jobs:\n  test:\n    steps:\n      - name: Test\n        run: pytest\n",
        "compose.yml": "services:\n  front:\n    image: web\n  back:\n    image: api\n",
        "chat.jsonl": '{"prompt": "private", "response": "ok"}\n' * 2,
        "broken.json": "{",
        "binary.json": b"\xff\x00",
        "expenses.csv": "date,amount,category\n2026-01-02,15.00,food\n2026-01-03,8.00,bus\n",
        "essay.docx": create_document([format_run("An essay.")]),
        "diary.txt": "We met on Monday and talked.\nIt rained all day long.\nThen we left.\nNobody came.\n",
        "slides.pdf": "%PDF-1.4",
    }
    for name, content in files.items():
        author.write(content, name)
    result = author.build()
    assert (result.notes, result.problems) == (1, [])
    assert {Path(report.path).name for report in result.files if report.skip_reason} == set(files)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("words.md", "Hund - dog\nKatze - cat\nMaus - mouse\n"),
        ("logins.txt", format_pairs("{} = {}\n")),
        ("rivers.md", "## Longest river?\nNile\n\n## Widest river?\nAmazon\n"),
        ("todo.md", "Call the doctor?\n- [x] Monday\n- [ ] Tuesday\n\nPay rent?\n- [ ] cash\n- [x] card\n"),
        ("cards.csv", "Front,Back\nHund,dog\n"),
        ("templates/sfinae.md", "Q: What is SFINAE?\nA: A rule of overloading\n"),
    ],
)
def test_possible_cards_that_a_directory_skips_get_a_warning(author, name, text):
    author.write(QA)
    author.write(text, name)
    assert author.list_diagnostics() == [(0, "warning", "skipped-file")]


def test_invalid_data_fails_a_directory_only_once_it_has_notes_in_the_lock(author):
    author.write(QA)
    author.write(SOURCES["json"][1] + "{", "deck.jsonl")
    assert author.list_diagnostics() == [(4, "warning", "bad-data")]
    author.write(SOURCES["json"][1].replace("Capital", "Seat"), "deck.jsonl")
    assert author.build().notes == 4
    author.write(SOURCES["json"][1] + "{", "deck.jsonl")
    assert author.list_diagnostics() == [(4, "error", "bad-data")]


def test_a_given_format_applies_to_the_text_files_of_a_directory(author):
    author.write(f"# Capitals\n\n## World\n\n{SOURCES['list'][1]}")
    author.write('{"name": "tool", "version": "1"}', "package.json")
    assert [note.question for note in ankigen.read(author.directory, format="list")] == [pair[0] for pair in PAIRS]


def test_passwords_are_not_read_unasked_even_where_no_file_declares_cards(author):
    author.write("Hund - dog\nKatze - cat\nMaus - mouse\n", "words.txt")
    author.write("site,password\nbank,S1\nmail,S2\n", "passwords.csv")
    assert [note.question for note in ankigen.read(author.directory)] == ["Hund", "Katze", "Maus"]


def test_a_list_does_not_displace_the_heading_decks_of_a_directory(author):
    author.write("## Longest river?\nNile\n\n## Widest river?\nAmazon\n")
    author.write(SOURCES["list"][1], "logins.txt")
    assert [note.question for note in ankigen.read(author.directory)] == ["Longest river?", "Widest river?"]


def test_declared_cards_of_every_format_are_read_from_a_directory(author):
    for format, (name, text) in SOURCES.items():
        author.write(text.replace("Capital", format), f"{format}/{name}")
    assert {report.format for report in author.build().files} == {*SOURCES, ""} - {"list"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Hund::dog\nKatze::cat\n\n{QA}", [(1, "warning", "unused-line")]),
        (f"Front: Hund\n\n{QA}", [(1, "warning", "unused-line")]),
        (f"Notes on std::vector and others.\nstatus:: done\n\n{QA}", []),
        (f"```\nFront: an example\n```\n\n{QA}", []),
    ],
)
def test_only_unused_lines_that_look_like_cards_get_a_warning(author, text, expected):
    author.write(text)
    assert author.list_diagnostics("cards.md") == expected


def test_the_summary_counts_what_verbose_lists(run):
    Path("deck").mkdir()
    Path("deck/a.md").write_text(f"# Title\nSome prose.\n\n{QA}")
    Path("deck/notes.pdf").write_text("%PDF-")
    summary = "Read 1 file as qa; skipped deck/notes.pdf; 1 unused line"
    assert run("build", "deck").stdout.splitlines()[1:] == [f"{summary} (--verbose lists them)."]
    assert run("build", "deck", "--verbose").stdout.splitlines()[1:] == [
        f"{summary}.",
        "deck/a.md: read as qa: 1 note",
        'deck/a.md:2: unused: "Some prose."',
        "deck/notes.pdf: skipped: files of this type are not searched for cards",
    ]


LINE_TEMPLATES = [
    *["", "", "@", "@?", "Q: @", "A: @", "C: {{@}}", "Extra: @", "**Q:** @", "Front: @", "Back: @", "Answer: B"],
    *["# @", "## @?", "---", "```", "<!-- @ -->", "@::@", "@ - @", "@,@", "@\t@", "@: @", "@ >> @", "?", "> @"],
    *["- @", "  - @", "- @ #card", "1. @?", "A) @", "B) @", "- [x] @", "- [ ] @", "| @ | @ |", "|-|-|", "**@**"],
    '{"front": "@", "back": "@"}',
]


@settings(max_examples=300)
@given(
    block=st.lists(st.sampled_from(LINE_TEMPLATES), min_size=1, max_size=6),
    noise=st.lists(st.sampled_from(LINE_TEMPLATES), max_size=4),
    offset=st.integers(0, 18),
    name=st.sampled_from(["a.md", "a.txt", "a.csv"]),
)
def test_every_word_is_on_a_note_in_structure_or_reported_as_unused(block, noise, offset, name):
    templates = block * 3
    templates[offset:offset] = noise
    parts = "\n".join(templates).split("@")
    text = "".join(f"{part}w{index}x" for index, part in enumerate(parts[:-1])) + parts[-1]
    note_types = NoteTypeRegistry(None, MediaFinder(Path.cwd(), []))
    try:
        explanation = detection.find_best_explanation(Source(Path(name), text, Settings(), note_types))
    except ankigen.InputError:
        return
    if explanation is None or any(diagnostic.severity == "error" for diagnostic in explanation.result.diagnostics):
        return
    notes = explanation.result.notes
    note_text = " ".join(
        part for note in notes for part in (note.deck, *note.tags, *(field.text for field in note.fields.values()))
    )
    reported_lines = {line for item in explanation.result.diagnostics for line in range(item.line, item.end_line + 1)}
    for number, line in enumerate(text.split("\n"), 1):
        use = explanation.account.uses[number]
        if use not in (LineUse.NOTE, LineUse.STRUCTURE):
            assert number in explanation.account.unused_lines, text
        elif use == LineUse.NOTE and number not in reported_lines and not line.startswith(("#", "<!--")):
            assert all(word in note_text for word in re.findall(r"w\d+x", line)), (explanation.format, number, text)


def test_a_word_document_keeps_its_text_and_formatting(author, learner):
    answer = format_run("List&lt;T&gt;, *x* and m") + format_run("2", '<w:vertAlign w:val="superscript"/>')
    hidden = format_run("private ", "<w:vanish/>")
    paragraphs = [format_run("Q:", "<w:b/>") + format_run(" Which?"), format_run("A: ") + hidden + answer]
    author.write(create_document(paragraphs), "a.docx")
    learner.import_package(author.build("a.docx", strict=True).output)
    assert learner.find_notes()[0].fields[:2] == ["Which?", "List&lt;T&gt;, *x* and m<sup>2</sup>"]


def test_a_word_document_may_separate_terms_with_tabs(author):
    paragraphs = [f"{format_run(question)}<w:r><w:tab/></w:r>{format_run(answer)}" for question, answer in PAIRS]
    assert author.read(create_document(paragraphs), "a.docx") == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.docx", b"PK\x03\x04 damaged", "bad-document"),
        ("a.docx", create_document(["<w:r>"]), "bad-document"),
        ("a.docx", create_document([" " * limits.DOCUMENT_BYTES]), "limit"),
        ("a.pdf", b"%PDF-1.4", "unread-format"),
        ("a.txt", b"%PDF-1.4\xff", "unread-format"),
        ("a.pptx", b"PK\x03\x04", "unread-format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(author, name, content, code):
    author.write(content, name)
    assert author.list_diagnostics(name) == [(0, "error", code)]


def test_each_deck_from_standard_input_has_its_own_notes(run):
    assert "--deck" in run("build", "-", input=QA).stderr
    assert "(1 new, 0 changed, 0 removed): Geo.apkg" in run("build", "-", "--deck", "Geo", input=QA).stdout
    words = run("build", "-", "--deck", "Words", "--separator", "~", input="Hund~dog\nKatze~cat\n")
    assert "(2 new, 0 changed, 0 removed)" in words.stdout
    assert "(0 new, 1 changed, 0 removed)" in run("build", "-", "--deck", "Geo", input=QA + "city").stdout


GALLERY = (REPOSITORY_ROOT / "docs" / "other-formats.md").read_text("utf-8")
DATA_EXAMPLES = re.findall(r"(?ms)^```(csv|json|yaml)\n(.*?)^```\n\*(\d+) cards?\*", GALLERY)


@pytest.mark.parametrize(("suffix", "text", "card_count"), DATA_EXAMPLES, ids=[example[0] for example in DATA_EXAMPLES])
def test_the_data_examples_of_the_manual_build(author, learner, suffix, text, card_count):
    author.write(text, f"cards.{suffix}")
    learner.import_package(author.build(strict=True).output)
    assert len(learner.find_cards()) == int(card_count)
