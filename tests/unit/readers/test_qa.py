"""The `qa` reader, and how files become decks."""

import unicodedata

import pytest

import ankigen


def read_field_texts(path):
    return [tuple(field.text.strip() for field in note.fields.values()) for note in ankigen.read(path)]


@pytest.mark.parametrize(
    "text",
    [
        "Q: a\nA: b\n\nQ: c\nA: d",
        "q: a\na: b\nQUESTION: c\nAnswer: d\n",
        "**Q:** a\n**A:** b\n**Q**: c\n**A**: d",
        "**Q: a**\nA: b\n\n**Q: c**\nA: d",
        "Q:\na\n\nA:\n\nb\n---\nQ:\tc\nA:\td",
        "Q1: a\nA1: b\nQ2: c\nA2: d",
        "Q：a\nA：b\nQ : c\nA : d",
        "    Q: a\n    A: b\n    Q: c\n    A: d",
        "---\nQ: a\nA: b\n---\nQ: c\nA: d\n---\n",
        "Notes first.\n\nQ: a\nA: b\n\n# Next\n\nMore notes.\n\nQ: c\nA: d\n<!--\nQ: e\nA: f\n<!-- type: x -->",
        '+++\nname = "x"\n+++\nQ: a\nA: b\n\n<!-- a remark -->\n\nQ: c\nA: d',
    ],
)
def test_every_label_spelling_gives_the_same_notes(author, text):
    assert read_field_texts(author.write(text)) == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize(
    ("text", "expected_diagnostics"),
    [
        (
            "Q: a\n\nQ: b\nA:\n\nQ:\nA: c",
            [(1, "error", "no-answer"), (3, "error", "no-answer"), (6, "error", "no-question")],
        ),
        ("Q: a\nA: b\nA: c", [(3, "error", "repeated-label")]),
        ("Q: a\nA: b\n---\nA: c", [(4, "error", "stray-label")]),
        ("Q: pick\nA: x\nB: y\nC: z\nAnswer: B", [(3, "error", "multiple-choice")]),
        ("Q: 2+2?\nA: 4\n---\nThe Nile flows {{c1::north}}.\n---", [(4, "warning", "stray-text")]),
        ("Q: 2+2?\nA: 4\n---\nThe Nile flows {{C1,2::north}}.", [(4, "warning", "stray-text")]),
        ("- Q: a\n- A: b\n\nQ: c\nA: d", [(1, "warning", "stray-text"), (2, "warning", "stray-text")]),
        ("Q:a\nA:b", [(0, "error", "no-cards"), (1, "warning", "stray-text"), (2, "warning", "stray-text")]),
        ("Q: a\nA: b\n\nQ:c", [(4, "warning", "stray-text")]),
        ("Q: a\nA:\n```\nx\n\nQ: b\nA: c", [(3, "error", "unclosed")]),
        ("Q: a\nA:\n```\nx\n\nQ: b\nA:\n```\ny\n```", [(3, "error", "unclosed")]),
        ("Q: a\nA:\n```c\nx\n\nQ: b\nA:\n```c\ny\n```", [(3, "error", "unclosed")]),
        ("Q: a\nA: $$x^2\n\nQ: b\nA: $$y$$", [(2, "error", "unclosed")]),
        ("Q: the shell's process id\nA: $$\n\nQ: b\nA: $$y$$", []),
        ("Q: a\nA: b\n<!-- off\n\nQ: c\nA: d", [(3, "error", "unclosed")]),
        ("Q: a\nA: b\n<!-- tpye: typed -->\n<!-- TODO: more -->", [(3, "warning", "unknown-option")]),
        ("Q: a\nA: b\n<!-- type: revresed -->", [(3, "error", "unknown-type")]),
        ("---\ntype: vocb\n---\nWord: Hund\nMeaning: dog", [(2, "error", "unknown-type")]),
        ("---\ntype: vocab\n---\nWord: Hund", [(4, "warning", "no-answer")]),
        ("---\ndekc: x\nauthor: y\nformat: html\n---\nQ: a\nA: b", [(2, "warning", "unknown-option")]),
        ("---\nformulas: maybe\n---\nQ: a\nA: b", [(2, "error", "bad-setting")]),
        ("---\ndeck: x\ntags: [a\n---\nQ: a\nA: b", [(4, "error", "bad-setting")]),
        ("Q: a\nA: b\n\nC: nothing hidden", [(4, "error", "no-deletion")]),
        ("C: a\nand {{c1::b", [(2, "error", "bad-cloze")]),
        ("C: {{c0::b}}", [(1, "error", "bad-cloze")]),
        ("C: {{c1::b}}\nA: c", [(2, "error", "stray-label")]),
        ("Q: a {{c1::b}}\nA: c", [(1, "warning", "stray-deletion")]),
        ("Q: a\nA:\n\nx\n$\\alpah$", [(5, "warning", "bad-tex")]),
        ("Q: a\nA: $\\alpah$\n<!-- ignore: bad-tex -->\nQ: b\nA: $\\alpah$", [(5, "warning", "bad-tex")]),
        ("Q: a\nA: b\n<!-- id: x -->\nQ: c\nA: d\n<!-- id: x -->", [(4, "error", "duplicate-id")]),
        ("Q: a\nA:\n" + "> " * 200 + "x", [(2, "error", "limit")]),
        ("C: " + "{{c1::" * 50 + "x" + "}}" * 50, [(1, "error", "limit")]),
        pytest.param("Q: a\nA: " + "x" * 1_000_001, [(1, "error", "limit")], id="huge card"),
    ],
)
def test_malformed_text_is_reported_at_its_line(author, text, expected_diagnostics):
    author.write(text)
    assert author.list_diagnostics("cards.md") == expected_diagnostics


def test_an_option_directly_above_a_note_belongs_to_it(author):
    notes = ankigen.read(author.write("Q: a\nA: b\n<!-- tags: one -->\nQ: c\nA: d\n\n<!-- tags: two -->\nQ: e\nA: f"))
    assert [note.tags for note in notes] == [("one",), (), ("two",)]


def test_headings_and_settings_become_tags(author, learner):
    author.write('tags = ["all"]\n[files."*.md"]\ntags = "text"', "ankigen.toml")
    author.write(
        '---\ndeck: X\ntags: [two words, no, 日本語]\n---\n# One `a`\n## C#\nQ: a\nA: b\n<!-- tags: "x y" l\'eau -->\n# Two\nQ: c\nA: d'
    )
    learner.import_package(author.build().output)
    common_tags = {"all", "text", "two_words", "no", "日本語"}
    assert [set(note.tags) - common_tags for note in learner.find_notes()] == [{"One_a::C#", "x_y", "l'eau"}, {"Two"}]
    assert all(common_tags <= set(note.tags) for note in learner.find_notes())


@pytest.mark.parametrize(
    ("preamble", "options", "deck"),
    [
        ("", {}, "cards"),
        ("# The *title*\n", {}, "The title"),
        ("# One\nQ: x\nA: y\n# Two\n", {}, "cards"),
        ('---\nname = "Named"\n---\n# Title\n', {}, "Named"),
        ('---\ndeck: Week #3: "Priors" :: Ünter\n---\n# Title\n', {}, 'Week #3: "Priors"::Ünter'),
        ("---\ndeck: Top::Sub\n---\n", {"deck": "Other"}, "Other::Sub"),
    ],
)
def test_the_deck_name_comes_from_settings_title_or_file_name(author, learner, preamble, options, deck):
    author.write(preamble + "Q: a\nA: b")
    learner.import_package(author.build("cards.md", **options).output)
    assert learner.list_decks() == [deck]


def test_a_directory_is_studied_in_natural_order(author, learner):
    for name in ("lecture 10.md", "lecture 2.MD", "part 1/b.txt", ".hidden/x.md", "templates/x.md", "drafts/x.md"):
        author.write(f"Q: {name}\nA: yes", name)
    author.write("# About\n\nWrite cards so:\n\n```\nQ: a\nA: b\n```\n", "README.md")
    author.write('deck = "Course"\nexclude = ["drafts"]\ndescription = "**All** of it"', "ankigen.toml")
    learner.import_package(author.build().output)
    decks = [learner.col.decks.name(card.did) for card in learner.find_cards()]
    assert decks == ["Course::lecture 02", "Course::lecture 10", "Course::part 01::b"] == learner.list_decks()
    assert learner.col.decks.by_name("Course")["desc"] == "**All** of it"


@pytest.mark.parametrize("config", ['deck = "Course"', None])
def test_a_part_of_a_project_keeps_its_deck(author, config):
    if config:
        author.write(config, "ankigen.toml")
    author.write("Q: a\nA: b", "one/a.md")
    author.write("Q: c\nA: d", "b.md")
    author.build()
    for relative_path in ("one/a.md", "one", "b.md"):
        author.build(relative_path, locked=True)
    assert list(author.directory.rglob("*.lock")) == [author.lock]


def test_decks_that_differ_in_case_are_one(author, learner):
    author.write("---\ndeck: Bio::A\n---\nQ: a\nA: b", "a.md")
    author.write("---\ndeck: bio::B\n---\nQ: c\nA: d", "b.md")
    assert author.list_diagnostics() == [(4, "warning", "deck-case")]
    learner.import_package(author.package)
    assert learner.list_decks() == ["Bio::A", "Bio::B"]


def test_markdown_supersedes_the_file_it_was_converted_from(author):
    author.write("Q: old\nA: b", "lecture.txt")
    author.write("Q: new\nA: b", "lecture.md")
    assert author.list_diagnostics() == [(0, "notice", "superseded")]
    assert read_field_texts(author.directory) == [("new", "b")]


SAVE_VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "trailing blanks": lambda text: text.replace("\n", " \t \n") + "\n\n",
    "leading line": lambda text: "\n" + text,
}
TEXTS_BY_FORMAT = {
    "qa": "---\ndeck: Café\n---\n# É t\nQ: où est\nA:\n- x^2 + 1\n- b\n\n```c\nint é;\n```\n\nC: {{c1::à b}}\n",
    "brainscape": "Café Flashcards\n\n1\nQ\n\noù est\n\nA\n  • a b\n  • x^2\n2\nQ\n\nc\n\nA\n\nd",
}


@pytest.mark.parametrize("variant", SAVE_VARIANTS)
@pytest.mark.parametrize("format", TEXTS_BY_FORMAT)
def test_the_way_a_file_is_saved_changes_nothing(author, format, variant):
    author.write(TEXTS_BY_FORMAT[format])
    package = author.build().output.read_bytes()
    author.write(SAVE_VARIANTS[variant](TEXTS_BY_FORMAT[format]))
    assert author.build(locked=True).output.read_bytes() == package
