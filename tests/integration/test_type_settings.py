"""Field and card template settings, and card template syntax, as Anki has them after an import."""

from pathlib import Path

import pytest
from support.packages import add_note, export_package, write_note_type

import ankigen

FIELD_SETTINGS = {
    "font": "Noto Serif",
    "size": 31,
    "description": 'The "word" \\ 語',
    "sticky": True,
    "plainText": True,
    "collapsed": True,
    "excludeFromSearch": True,
    "preventDeletion": True,
    "tag": 0,
}
CARD_SETTINGS = {"bqfmt": "Q\n{{Front}}", "bafmt": "{{Back}}", "bfont": "Courier", "bsize": 9}


def get_settings(model):
    ignored_keys = ("id", "media")
    records = [*model["flds"], *model["tmpls"]]
    return [{key: value for key, value in record.items() if key not in ignored_keys} for record in records]


@pytest.mark.parametrize("legacy", [False, True])
def test_settings_survive_convert_and_a_css_edit(learner, legacy):
    models = learner.col.models
    model = models.by_name("Basic")
    model["flds"][0].update(FIELD_SETTINGS)
    model["tmpls"][0].update(CARD_SETTINGS, did=learner.col.decks.id("Override"))
    models.update_dict(model)
    add_note(learner, "Basic", "front", "back")
    expected = get_settings(models.by_name("Basic"))
    ankigen.convert(export_package(learner, "exported.apkg", legacy), "project")
    [style_sheet] = Path("project/templates").glob("*/style.css")
    style_sheet.write_text(".card { color: teal }")
    learner.import_package(ankigen.build("project", "rebuilt.apkg").output)
    assert models.by_name("Basic")["css"] == ".card { color: teal }"
    assert get_settings(models.by_name("Basic")) == expected


def test_an_edited_setting_reaches_the_learner(author, learner):
    for size in (30, 40):
        write_note_type(author, "{{A}}", extra_toml=f"[field_settings.B]\nfont_size = {size}")
        learner.import_package(author.build().output)
        assert [field["size"] for field in learner.find_notes()[0].note_type()["flds"]] == [20, size]


@pytest.mark.parametrize(
    ("extra_toml", "expected"),
    [
        ("field_settings = 1", "one table per name"),
        ("[field_settings.C]", "`C` is not one of A, B"),
        ("[field_settings.A]\nstiky = true", "unknown key `stiky`"),
        ("[field_settings.A]\nfont_size = true", "expected an integer"),
        ("[card_settings.one]\nbrowser_font_size = 256", "from 0 to 255"),
    ],
)
def test_an_invalid_setting_is_an_error(author, extra_toml, expected):
    write_note_type(author, "{{A}}", extra_toml=extra_toml)
    with pytest.raises(ankigen.InputError) as exception_info:
        author.build()
    assert exception_info.value.problems[0].line == 3
    assert expected in exception_info.value.problems[0].message


def test_alternative_delimiters_decide_the_cards_as_in_anki(author, learner):
    write_note_type(author, "\n{{=<% %>=}}<%A%> {{Unknown}}")
    author.write('fields = ["A", "B"]\ncards = ["one", "two"]', "templates/own/type.toml")
    author.write("{{=<% %>=}}{{A}} <%#B%><% B %><%/B%><!-- <%A%> -->", "templates/own/two.front.html")
    author.write("{{A}}", "templates/own/two.back.html")
    author.write("---\ntype: own\n---\nA: a\nB: b\n\nA: c")
    learner.import_package(author.build().output)
    fronts = [card.question().partition("</style>")[2] for card in learner.find_cards()]
    assert fronts == ["a {{Unknown}}", "{{A}} b<!-- <%A%> -->", "c {{Unknown}}"]
    learner.assert_collection_is_valid()


def test_a_cloze_field_on_the_back_keeps_its_deletions(author, learner):
    write_note_type(author, "{{cloze:A}}", "{{cloze:A}} / {{cloze:B}}", extra_toml='back_cloze = ["B"]')
    author.write("---\ntype: own\n---\nA: {{c1::Rome}} is\nB: {{c1::Roma}} è")
    learner.import_package(author.build().output)
    assert learner.get_card_sides() == [("[...] is", "Rome is / Roma è")]


def test_brackets_in_a_cloze_field_on_the_back_make_no_card(author, learner):
    write_note_type(author, "{{cloze:A}}", "{{cloze:A}} / {{cloze:B}} {{B}}", extra_toml='back_cloze = ["B"]')
    author.write("---\ntype: own\n---\nA: {{c1::Rome}} is\nB: see [the map]")
    learner.import_package(author.build().output)
    assert learner.get_card_sides() == [("[...] is", "Rome is / see [the map]")]
