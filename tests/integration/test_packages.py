"""Packages as a source: read, converted to a project, built again and imported over the original."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from support.packages import PNG, add_note, assert_round_trip, export_package
from support.paths import REPOSITORY_ROOT

import ankigen
from ankigen import limits
from ankigen.conversion.from_html import convert_html_to_markdown


@pytest.mark.parametrize("name", ["fossils", "gcse-geography", "programming-collection", "system-design", "zhongwen"])
def test_a_rebuilt_sample_updates_its_original_notes(shared, learners, name):
    package = shutil.copy(shared / "samples" / "apkg" / f"{name}.apkg", ".")
    existing_learner = learners()
    existing_learner.import_package(package, with_scheduling=True, with_deck_configs=True)
    for deck in existing_learner.col.decks.all():
        if deck["dyn"]:
            existing_learner.col.sched.empty_filtered_deck(deck["id"])
    assert_round_trip(package, existing_learner, learners())


@pytest.fixture
def source_collection(learners):
    """Return a collection with notes, note types and media that were created in Anki."""
    source_collection = learners()
    for name in ("a b.png", "é#1.png", "pasted", "say.mp3", "_font.woff"):
        source_collection.col.media.write_data(name, PNG + name.encode())
    models = source_collection.col.models
    quiz = models.new("Quiz: <hard>")
    for name in ("Question", "A", "B", "C", "Back Extra", "Answer"):
        models.add_field(quiz, models.new_field(name))
    for name, front in (("Ask/1", "{{Question}} {{A}} {{B}} {{C}}"), ("Tell", "{{#Answer}}{{Answer}}{{/Answer}}")):
        models.add_template(quiz, models.new_template(name) | {"qfmt": front, "afmt": "{{FrontSide}}{{Back Extra}}"})
    quiz["css"] += "@font-face { font-family: f; src: url('_font.woff'); } b { background: url(absent.png) }"
    models.add(quiz)
    add_note(
        source_collection,
        "Basic",
        "What is <b>bold</b>&nbsp;and <i>x_1</i>?",
        "<div>one</div><div>two<br><br>three</div>",
    )
    add_note(
        source_collection,
        "Basic",
        '<img src="a b.png"><img src="é#1.png">',
        '<img src="pasted">[sound:say.mp3]',
        tags=["a,b"],
    )
    add_note(source_collection, "Quiz: <hard>", "Which?", "one", "two", "", "Q: no label", "two", deck="Mine::A --> B")
    add_note(
        source_collection,
        "Cloze",
        r"{{c2::a::hint}} and \(x = {{c1::\frac{1}{2} }}\) [b]",
        "<ul><li>one</li><li>two</li></ul>",
    )
    add_note(
        source_collection, "Basic (and reversed card)", "# Hund<br>---<br>A: x", "<table><tr><td>dog</td></tr></table>"
    )
    add_note(
        source_collection, "Basic (type in the answer)", "2*3*4 costs $5 and $x$", "<script>let a = `1`</script>24"
    )
    add_note(source_collection, "Basic", "An empty back", "")
    occlusion = "{{c1::image-occlusion:rect:left=.1:top=.2:width=.3:height=.4:oi=1}}<br>"
    add_note(source_collection, "Image Occlusion", occlusion, '<img src="a b.png">')
    return source_collection


@pytest.mark.parametrize("legacy", [False, True])
def test_a_rebuilt_anki_export_updates_its_original_notes(source_collection, learners, legacy):
    package = export_package(source_collection, "mine.apkg", legacy)
    existing_learner, new_learner = learners(), learners()
    existing_learner.import_package(package)
    assert_round_trip(package, existing_learner, new_learner)
    new_learner.assert_collection_is_valid()
    media_names = {path.read_bytes()[len(PNG) :].decode() for path in Path(new_learner.col.media.dir()).iterdir()}
    assert media_names == {"a b.png", "é#1.png", "pasted", "say.mp3", "_font.woff"}
    text = "".join(path.read_text("utf-8") for path in Path("project/source").glob("*.md"))
    assert "Q: What is **bold** and *x_1*?\nA: one\ntwo\n\nthree\n" in text
    assert text.count("{=html}") <= 4


def test_a_package_builds_directly(source_collection, learners):
    package, existing_learner = export_package(source_collection, "mine.apkg"), learners()
    existing_learner.import_package(package)
    log = existing_learner.import_package(ankigen.build(package, "again.apkg").output)
    assert (len(log.new), len(log.updated), len(log.duplicate)) == (0, 0, 8)


def test_a_package_without_its_media_still_names_it(source_collection, learner):
    result = ankigen.convert(export_package(source_collection, "mine.apkg", media=False), "out/cards.md")
    assert {diagnostic.code for diagnostic in result.problems} == {"missing-media"}
    learner.import_package(ankigen.build("out/cards.md", "again.apkg").output)
    assert set(learner.col.media.check().missing) >= {"a b.png", "pasted", "say.mp3"}


@pytest.mark.parametrize("deck", ["source", "examples/medicine", "examples/japanese", "examples/programming"])
def test_a_lost_lock_is_restored_from_the_last_release(deck, monkeypatch):
    shutil.copytree(REPOSITORY_ROOT / deck, "deck")
    release = ankigen.build("deck", "release.apkg").output.read_bytes()
    ankigen.convert("release.apkg", "restored")
    assert not any("{=html}" in path.read_text("utf-8") for path in Path("restored").rglob("*.md"))
    shutil.copy("restored/ankigen.lock", "deck/ankigen.lock")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "4000000000")
    assert ankigen.build("deck", "again.apkg").output.read_bytes() == release


def repack_package(package, **members):
    """Return the path of a copy of `package` in which `members` are added or replaced."""
    with zipfile.ZipFile(package) as original, zipfile.ZipFile("repacked.apkg", "w") as copy:
        for name, data in ({name: original.read(name) for name in original.namelist()} | members).items():
            copy.writestr(name, data)
    return "repacked.apkg"


def test_names_in_a_package_write_nothing_outside_the_output_directory(learner):
    names = ["../../up.png", "..\\back.png", "../_up.js", "CON.png", ".hidden.png"]
    add_note(learner, "Basic", "".join(f'<img src="{name}">' for name in names), "x", deck="..::../..")
    members = {str(number): PNG for number in range(len(names))}
    package = repack_package(
        export_package(learner, "a.apkg", legacy=True), media=json.dumps(dict(enumerate(names))), **members
    )
    for output in ("deep/down/out", "deep/down/out/cards.tsv"):
        ankigen.convert(package, output)
    written_paths = [path for path in Path().rglob("*") if path.is_file() and path.suffix != ".apkg"]
    assert all(path.is_relative_to("deep/down/out") for path in written_paths)
    assert ankigen.build("deep/down/out/source", "b.apkg").notes == 1


@pytest.mark.parametrize("limit", ["PACKAGE_DATABASE_BYTES", "PACKAGE_MEDIA_BYTES"])
def test_a_package_that_exceeds_a_limit_is_rejected(source_collection, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 20)
    assert [diagnostic.code for diagnostic in ankigen.check(export_package(source_collection, "mine.apkg"))] == [
        "limit"
    ]


def test_a_corrupt_package_gives_one_error(source_collection):
    data = Path(export_package(source_collection, "mine.apkg")).read_bytes()
    Path("cut.apkg").write_bytes(data[: len(data) // 2])
    assert [diagnostic.code for diagnostic in ankigen.check("cut.apkg")] == ["bad-package"]
    for members in ({"collection.anki21b": b"no zstd"}, {"media": b"\xff\xff"}):
        assert [diagnostic.code for diagnostic in ankigen.check(repack_package("mine.apkg", **members))] == [
            "bad-package"
        ]


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<b>a </b>b<br>c", "**a** b\nc"),
        ("<div>a</div><div><br></div><div>b</div>", "a\n\nb"),
        ("<ol start=3><li>a<ul><li>b</li></ul></li></ol>", "3. a\n   - b"),
        (r"\(a &lt; b\) or \[x<br>y\]", "$a < b$ or $$x y$$"),
        ('<a href="https://a.example/x_y">see</a> <u>it</u>', "[see](https://a.example/x_y) <u>it</u>"),
        ("<pre><code>a  &lt;b&gt;\n```</code></pre>", "````\na  <b>\n```\n````"),
        ("&nbsp;&nbsp;in&nbsp;it", "&nbsp;&nbsp;in it"),
        ('<div style="text-align: center">a</div>', None),
        ("<b>never closed", None),
        ("[latex]x[/latex]", None),
    ],
)
def test_html_becomes_markdown_only_if_markdown_can_represent_it(html, markdown):
    assert convert_html_to_markdown(html) == markdown
