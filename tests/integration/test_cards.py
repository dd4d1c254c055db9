"""Each kind of card, as real Anki renders it."""

import shutil
import tracemalloc
import unicodedata
import zipfile
from pathlib import Path

import pytest
from support.learner import extract_text
from support.paths import REPOSITORY_ROOT

import ankigen

SVG = '<svg xmlns="http://www.w3.org/2000/svg"><title>{}</title></svg>'


@pytest.fixture
def import_source(author, learner):
    """Return a function that builds source text, imports it, and returns the sides of each card."""

    def import_source(text):
        author.write(text)
        learner.import_package(author.build().output)
        learner.assert_collection_is_valid()
        return learner.get_card_sides()

    return import_source


def test_reversed_and_extra(import_source):
    assert import_source("Q: Hund\nA: dog\nExtra: masculine\n<!-- type: reversed -->") == [
        ("Hund", "dog masculine"),
        ("dog", "Hund masculine"),
    ]


def test_the_type_of_a_card_overrides_that_of_its_file(import_source):
    text = "---\ntype: reversed\n---\nQ: a\nA: b\nQ: c\nA: d\n<!-- type: basic -->\nC: {{e}}"
    assert [question for question, _ in import_source(text)] == ["a", "b", "c", "[...]"]


def test_a_typed_card_expects_the_answer_as_typed(import_source, learner):
    assert import_source("Q: square\nA: **x^2** < `y`\n<!-- type: typed -->")[0][0] == "square [[type:Typed]]"
    assert extract_text(learner.find_notes()[0]["Typed"]) == "x^2 < y"


@pytest.mark.parametrize(
    ("text", "questions", "answer"),
    [
        (
            r"At zero it is {{c1::$\frac{1}{\sqrt{2\pi}}$}}.",
            ["At zero it is [...]."],
            r"At zero it is \(\frac{1}{\sqrt{2\pi} }\).",
        ),
        (
            r"$y = {{c1::\frac{a}{b^{2}}}}$",
            [r"\(y = \class{cloze}{[...]}\)"],
            r"\(y = \class{cloze}{\frac{a}{b^{2} } }\)",
        ),
        ("Use {{c1::`std::vector`}}.", ["Use [...]."], "Use std::vector."),
        ("\n```cpp\n{{c1::std::vector}}<int> v;\n```", ["[...]<int> v;"], "std::vector<int> v;"),
        ("{{a {{b::which}}}} c", ["[...] c", "a [which] c"], "a b c"),
        ("\n- [a]\n- [b]", ["[...] b", "a [...]"], "a b"),
        ("\n| x | y |\n|-|-|\n| {{c2::a}} | {{c2::b}} |", ["x y [...] [...]"], "x y a b"),
        ("{{c1::a}}\nExtra: `{{c2::b}}`", ["[...]"], "a {{c2::b}}"),
    ],
)
def test_cloze(import_source, text, questions, answer):
    assert import_source(f"C: {text}") == [(question, answer) for question in questions]


def test_anki_markers_in_text_are_escaped(import_source, learner):
    source_text = "[sound:a.mp3] [latex]x[/latex] [$]x[/$] [anki:tts lang=en_US]x[/anki:tts] [[type:Back]] List<String>"
    assert import_source(f"Q: a\nA: {source_text}\n```\n{source_text}\n```") == [("a", f"{source_text} {source_text}")]
    assert learner.find_cards()[0].answer_av_tags() == []
    assert "[[type:" not in learner.find_cards()[0].answer()


def test_a_field_separator_in_the_text_does_not_break_the_import(import_source):
    assert import_source("Q: a\x1fb\nA: c") == [("ab", "c")]


def test_vocab_has_furigana_and_speech(import_source, learner):
    sides = import_source(
        "---\ntype: vocab\nlang: ja\n---\nWord: 日本[にほん]\nMeaning: Japan\nExample: 日本へ 行[い]く"
    )
    assert [question for question, _ in sides] == ["日本", "Japan"]
    card = learner.find_cards()[0]
    assert "<ruby><rb>行</rb><rt>い</rt></ruby>" in card.answer()
    assert [(tag.lang, tag.field_text) for tag in card.answer_av_tags()] == [("ja_JP", "にほん")]


def test_macros_and_chemistry(import_source, author):
    author.write("[macros]\nR = '\\mathbb{R}'", "ankigen.toml")
    author.write("\\half \\frac{#1}{2}", "macros.tex")
    assert import_source(r"Q: $\R, \half{x}$" + "\nA: $\\ce{H2O}$") == [
        (r"\(\mathbb{R}, \frac{x}{2}\)", r"\(\ce{H2O}\)")
    ]
    assert author.list_diagnostics() == []


def test_a_recursive_macro_is_an_error(author):
    author.write("[macros]\nx = '\\x\\x'", "ankigen.toml")
    author.write("Q: $\\x$\nA: b")
    assert author.list_diagnostics() == [(1, "error", "bad-macro")]


def test_media_files_are_imported_under_any_name(import_source, author, learner):
    for name in (
        "a/diagram.svg",
        "b/diagram.svg",
        unicodedata.normalize("NFD", "é b.svg"),
        "100%.SVG",
        "audio/pain.mp3",
        "v.mp4",
    ):
        author.write(SVG.format(name), name)
    import_source(
        'Q: ![](a/diagram.svg) ![](@/b/diagram.svg) ![](é b.svg) <img width="9" src="%C3%A9%20b.svg">\nA: ![](100%.svg) ![](audio/pain.mp3) ![](v.mp4)'
    )
    media_directory = Path(learner.col.media.dir())
    assert len(list(media_directory.iterdir())) == 6
    assert [(media_directory / tag.filename).suffix for tag in learner.find_cards()[0].answer_av_tags()] == [
        ".mp3",
        ".mp4",
    ]


def test_a_replaced_image_reaches_the_learner(import_source, author, learner):
    author.write(SVG.format("old"), "p.svg")
    import_source("Q: ![](p.svg)\nA: b\nQ: c\nA: d")
    author.write(SVG.format("new"), "p.svg")
    assert len(learner.import_package(author.build().output).updated) == 1
    name = learner.find_notes()[0]["Front"].split('"')[1]
    assert "new" in Path(learner.col.media.dir(), name).read_text()


@pytest.mark.parametrize(
    "target", ["missing.png", "notes.pdf", "../../private.png", "link.png", "disguised.png", "{private}"]
)
@pytest.mark.parametrize("template", ["![]({})", '<img src="{}">', '```{{=html}}\n<img src="{}">\n```'])
def test_only_the_projects_media_are_packed(author, tmp_path, target, template):
    private_path = tmp_path.parent / "private.png"
    private_path.write_text("secret")
    author.write("secret", "notes.pdf")
    try:
        (author.directory / "link.png").symlink_to(private_path)
        (author.directory / "disguised.png").symlink_to("notes.pdf")
    except OSError:
        pytest.skip("this system has no symbolic links")
    author.write("Q: a\nA: b\n" + template.format(target.format(private=private_path.as_posix())))
    assert author.list_diagnostics() == [(3 + template.startswith("`"), "error", "bad-media")]


def test_a_remote_image_stays_a_link(author, learner):
    author.write("Q: a\nA: ![](https://example.org/a.png)")
    assert author.list_diagnostics() == [(2, "warning", "remote-media")]
    learner.import_package(author.package)
    assert learner.find_notes()[0]["Back"] == '<img src="https://example.org/a.png">'


def test_large_media_is_streamed(author):
    author.write("Q: a\nA: b")
    author.build()
    author.write(bytes(40_000_000), "film.mp4")
    author.write("Q: a\nA: ![](film.mp4)")
    tracemalloc.start()
    author.build()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert zipfile.ZipFile(author.package).getinfo("0").file_size == 40_000_000
    assert peak_bytes < 20_000_000


@pytest.fixture
def country_source(author):
    author.write(
        'fields = ["Country", "Capital", "Old name"]\ncards = ["capital", "old"]', "templates/country/type.toml"
    )
    author.write("{{Country}}?", "templates/country/capital.front.html")
    author.write("{{Capital}}", "templates/country/capital.back.html")
    author.write("{{#Old name}}Once {{Old name}}?{{/Old name}}", "templates/country/old.front.html")
    author.write("{{Country}}", "templates/country/old.back.html")
    author.write('@font-face { font-family: f; src: url("My Font.woff2"); }', "templates/country/style.css")
    author.write("font", "templates/country/My Font.woff2")
    return (
        "---\ntype: country\n---\nCountry: France\nCapital: Paris\n\ncountry: Iran\nOld name: Persia\nCapital: Tehran\n"
    )


def test_a_custom_note_type(import_source, country_source, learner):
    assert import_source(country_source) == [("France?", "Paris"), ("Iran?", "Tehran"), ("Once Persia?", "Iran")]
    (font,) = Path(learner.col.media.dir()).iterdir()
    assert f'url("{font.name}")' in learner.find_notes()[0].note_type()["css"]


def test_a_card_selects_a_custom_type(import_source, country_source):
    text = "Q: a\nA: b\nCapital: c\n\nCountry: Peru\nCapital: Lima\n<!-- type: country -->"
    assert import_source(text) == [("a", "b Capital: c"), ("Peru?", "Lima")]


def test_a_new_field_requires_a_new_revision(import_source, country_source, author, learner):
    import_source(country_source)
    learner.review_all_cards()
    type_config = 'fields = ["Country", "Capital", "Old name", "Flag"]\ncards = ["capital", "old"]\n'
    author.write(type_config, "templates/country/type.toml")
    with pytest.raises(ankigen.InputError, match="revision = 2"):
        author.build()
    author.write(type_config + "revision = 2", "templates/country/type.toml")
    assert author.list_diagnostics() == [(1, "notice", "merge-note-types")]
    learner.import_package(author.package, merge_notetypes=True)
    assert ["Flag" in note for note in learner.find_notes()] == [True, True]
    assert list(learner.get_review_counts().values()) == [1, 1, 1]
    assert author.list_diagnostics() == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("type.toml", 'fields = "Country"'),
        ("type.toml", 'fields = ["Country"]\ncards = ["other"]'),
        ("capital.front.html", "{{Contry}}"),
        ("capital.front.html", "{{#Country}}"),
        ("capital.front.html", "nothing"),
    ],
)
def test_an_invalid_note_type_is_an_error(author, country_source, name, text):
    author.write(country_source)
    author.write(text, f"templates/country/{name}")
    assert [diagnostic[1:] for diagnostic in author.list_diagnostics()] == [("error", "bad-note-type")]


def test_the_built_in_types_are_frozen(import_source, learner):
    import_source("Q: a\nA: b\nC: {{c}}\nWord: d\nMeaning: e\n<!-- type: vocab -->")
    note_types = [note.note_type() for note in learner.find_notes()]
    assert [
        ([field["name"] for field in note_type["flds"]], [template["name"] for template in note_type["tmpls"]])
        for note_type in note_types
    ] == [
        (["Front", "Back", "Extra", "Reversed", "Typed"], ["forward", "reverse"]),
        (["Text", "Extra"], ["cloze"]),
        (["Word", "Reading", "Meaning", "Example", "Audio", "Extra"], ["recognise", "recall"]),
    ]


@pytest.mark.parametrize("deck_directory", ["source", "examples/japanese", "examples/medicine", "examples/programming"])
def test_the_decks_of_the_repository_build_and_import(deck_directory, learner):
    shutil.copytree(REPOSITORY_ROOT / deck_directory, "copy")
    result = ankigen.build("copy", strict=True, locked=deck_directory == "source")
    learner.import_package(result.output)
    learner.assert_collection_is_valid()
    assert (len(learner.find_notes()), len(learner.find_cards())) == (result.notes, result.cards)
    assert result.notes == 82 if deck_directory == "source" else result.notes > 8
