"""The files of a note type reach the learner's media directory, also after an edit."""

import re
from pathlib import Path

import pytest
from support.packages import add_note, export_package, write_note_type

import ankigen
from ankigen import limits


def write_asset(author, name, content):
    author.write(content, f"templates/own/{name}")


def read_referenced_file(learner, text, suffix):
    """Return the content of the learner's file that `text` names with `suffix`."""
    [name] = re.findall(rf"[\w-]+\.{suffix}\b", text)
    return Path(learner.col.media.dir(), name).read_text()


def get_build_error(author):
    with pytest.raises(ankigen.InputError) as exception_info:
        author.build()
    return exception_info.value.problems[0]


@pytest.mark.parametrize("name", ["lib.js", "_u.js", "vendor/lib.js"])
@pytest.mark.parametrize(
    "markup", ['<script src="NAME"></script>', "<script>load('./NAME?v=1')</script>", "<a onclick=\"load('NAME')\">"]
)
def test_a_listed_script_and_its_edit_are_imported(author, learner, name, markup):
    write_note_type(author, "{{A}}" + markup.replace("NAME", name), extra_toml=f'files = ["{name}"]')
    for content in ("first()", "second()"):
        write_asset(author, name, content)
        learner.import_package(author.build().output)
        assert read_referenced_file(learner, learner.find_cards()[0].question(), "js") == content
    learner.assert_collection_is_valid()


@pytest.mark.parametrize("rule", ['@import url("css/more.css");', "@import 'css/more.css';"])
def test_an_imported_sheet_and_its_font_are_imported(author, learner, rule):
    write_note_type(author, "{{A}}", extra_toml="shared_css = false")
    write_asset(author, "style.css", rule)
    write_asset(author, "css/more.css", "@font-face { src: url(../font.woff) }")
    for content in ("first", "second"):
        write_asset(author, "font.woff", content)
        learner.import_package(author.build().output)
        style_sheet = read_referenced_file(learner, learner.find_cards()[0].question(), "css")
        assert read_referenced_file(learner, style_sheet, "woff") == content


@pytest.mark.parametrize("name", ["_ding.mp3", "ding.mp3"])
def test_a_template_sound_and_its_edit_are_imported(author, learner, name):
    write_note_type(author, f"{{{{A}}}}[sound:{name}]")
    for content in ("first", "second"):
        write_asset(author, name, content)
        learner.import_package(author.build().output)
        [sound] = learner.find_cards()[0].question_av_tags()
        assert read_referenced_file(learner, sound.filename, "mp3") == content


@pytest.mark.parametrize(
    "markup",
    [
        "<script>new URL(location.href); image.src = item.url</script>",
        '<a onclick="new URL(location.href)">link</a>',
        '<!-- <img src="old.png"> -->',
        "<style>/* url(old.png) */</style>",
    ],
)
def test_scripts_and_comments_need_no_files(author, learner, markup):
    write_note_type(author, "{{A}}" + markup)
    write_asset(author, "style.css", "/* url(old.png) */")
    learner.import_package(author.build().output)
    assert markup in learner.find_cards()[0].question()


@pytest.mark.parametrize(
    ("assets", "path", "expected"),
    [
        ({"style.css": 'a { content: "/*"; background: url(x.png) }'}, "style.css", "does not exist"),
        ({"style.css": "@import url(a.css);", "a.css": "b { background: url(x.png) }"}, "a.css", "does not exist"),
        ({"style.css": "@import 'a.css';", "a.css": "@import 'b.css';", "b.css": "@import 'a.css';"}, "b.css", "each"),
        ({"lib.js": "unreferenced()"}, "lib.js", "rename it to `_lib.js`"),
    ],
)
def test_a_file_that_cannot_be_imported_is_an_error(author, assets, path, expected):
    write_note_type(author, "{{A}}", extra_toml='files = ["lib.js"]')
    for name, content in assets.items():
        write_asset(author, name, content)
    diagnostic = get_build_error(author)
    assert (Path(diagnostic.path).name, diagnostic.code) == (path, "bad-media")
    assert expected in diagnostic.message


def test_a_converted_file_keeps_its_name_until_it_is_edited(learner):
    for name in ("_u.js", "_part1.js"):
        learner.col.media.write_data(name, b"first()")
    model = learner.col.models.by_name("Basic")
    model["tmpls"][0]["qfmt"] += '<script src="_u.js"></script>'
    learner.col.models.update_dict(model)
    add_note(learner, "Basic", "front", "back")
    ankigen.convert(export_package(learner, "exported.apkg"), "project")
    learner.import_package(ankigen.build("project", "rebuilt.apkg").output, update_notetypes=1)
    assert 'src="_u.js"' in learner.find_cards()[0].question()
    [script] = Path("project/templates").glob("*/_u.js")
    script.write_text("second()")
    learner.import_package(ankigen.build("project", "rebuilt.apkg").output)
    assert read_referenced_file(learner, learner.find_cards()[0].question(), "js") == "second()"


def test_an_edit_of_a_file_with_a_computed_name_is_an_error(author, learner):
    write_note_type(author, '{{A}}<script>load("_part" + 1 + ".js")</script>', extra_toml='files = ["_part1.js"]')
    write_asset(author, "_part1.js", "first()")
    learner.import_package(author.build().output)
    assert Path(learner.col.media.dir(), "_part1.js").read_text() == "first()"
    write_asset(author, "_part1.js", "second()")
    assert get_build_error(author).code == "changed-media"


@pytest.mark.parametrize("is_in_template", [False, True])
def test_build_and_convert_share_the_media_size_limit(author, monkeypatch, is_in_template):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    write_note_type(author, "{{A}}[sound:@/big.mp3]" if is_in_template else "{{A}}")
    if not is_in_template:
        author.write("Q: a\nA: ![](big.mp3)")
    author.write(bytes(limits.FILE_BYTES), "big.mp3")
    ankigen.convert(author.build().output, "project")
    assert [path.stat().st_size for path in Path("project").rglob("*.mp3")] == [limits.FILE_BYTES]
    author.write(bytes(limits.FILE_BYTES + 1), "big.mp3")
    assert get_build_error(author).code == "limit"
