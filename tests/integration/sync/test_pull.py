import shutil

import pytest

OCCLUSION = (
    "{{c1::image-occlusion:rect:left=.1:top=.12:width=.25:height=.14:oi=1}}<br>"
    "{{c0::image-occlusion:text:left=.5:top=.1:text=label:scale=1:fs=.05}}<br>"
    "{{c2::image-occlusion:ellipse:left=.5:top=.5:rx=.1:ry=.1:oi=1}}<br>"
)


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("Q: key\nA: old\n", {"Back": "<b>new</b>"}, "Q: key\nA: **new**\n"),
        ("Q: key\nA: old", {"Extra": "hint"}, "Q: key\nA: old\nExtra: hint"),
        ("Q: key\nA: old\nExtra: x\n", {"Extra": ""}, "Q: key\nA: old\nExtra:\n"),
        ("Q: key\nA: old\nExtra:\n", {"Extra": "x"}, "Q: key\nA: old\nExtra: x\n"),
        ("Q: key\nA:\n- a\n- b\n", {"Back": "c"}, "Q: key\nA: c\n"),
        ("Q: key\nA: c\n", {"Back": "<ul><li>a</li><li>b</li></ul>"}, "Q: key\nA:\n- a\n- b\n"),
        ("**Q: key**\nA: c\n", {"Front": "key two"}, "**Q: key two**\nA: c\n"),
        ("**Q: key**\nA: c\n", {"Front": "key<br>two"}, "Q: key\ntwo\nA: c\n"),
        ("Q: key\nA: a\n<!-- check -->\nb\n", {"Back": "c"}, "Q: key\nA: c\n<!-- check -->\n"),
        ("Q: key\nA: a\n<!-- tags: t -->\n", {"Back": "c", "Extra": "d"}, "Q: key\nA: c\nExtra: d\n<!-- tags: t -->\n"),
        (
            "\ufeffQ:\xa0cafe\u0301 key  \r\nA: e\u0301\t\r\n\r\nQ: cafe\u0301\xa0x \r\nA: y\r\n",
            {"Front": "new key", "Back": "a<br>b"},
            "\ufeffQ:\xa0new key  \r\nA: a\r\nb\t\r\n\r\nQ: cafe\u0301\xa0x \r\nA: y\r\n",
        ),
        ("C: key {{a}} {{b}}\n", {"Text": "key {{c2::b}} {{c3::c}}"}, "C: key {{c2::b}} {{c3::c}}\n"),
        ("Q: key\n- [ ] a\n- [x] b\n", {"Extra": "why"}, "Q: key\n- [ ] a\n- [x] b\nExtra: why\n"),
        ("C: key {{a}}\n", {"Extra": "more"}, "C: key {{a}}\nExtra: more\n"),
        ("Q: key\nA: a\n<!-- type: typed -->\n", {"Back": "b"}, "Q: key\nA: b\n<!-- type: typed -->\n"),
        (
            "---\ntype: vocab\nlang: ja\n---\nWord: key\nMeaning: a\n",
            {"Example": "心臓"},
            "---\ntype: vocab\nlang: ja\n---\nWord: key\nMeaning: a\nExample: 心臓\n",
        ),
    ],
)
def test_a_pull_changes_only_the_lines_of_the_field(user, anki, text, fields, expected):
    user.write_file(text)
    user.run_sync()
    anki.edit_note("key", **fields)
    assert "To the text: 1 updated" in user.run_sync("--pull")
    assert user.read_file() == expected
    assert anki.get_note("key").items() >= fields.items()
    user.assert_in_sync()


def test_a_question_rewritten_in_anki_keeps_its_guid(user, anki, synced_notes):
    guid = anki.get_note("aorta")["guid"]
    anki.edit_note("aorta", Front="Something unrelated", Back="entirely")
    user.run_sync("--pull")
    assert user.read_file("ankigen.lock").count(guid) == 1
    assert user.author.build(locked=True).changes.new == []
    assert sorted(anki.list_questions("-is:suspended")) == ["Smallest bone?", "Something unrelated"]


@pytest.mark.parametrize(
    "html",
    [
        "a<br>Q: injected<br>A: card",
        "a<br>&lt;!-- deck: Other --&gt;",
        "a<br># Heading<br>---<br>Extra: b",
        "![](../../secret.png) and ```",
        "x^2 costs $5 or $6 *really*",
        "a<!-- id: 7 -->b",
        "a<br>&lt;&lt;&lt;&lt;&lt;&lt;&lt; HEAD<br>b<br>=======<br>c<br>&gt;&gt;&gt;&gt;&gt;&gt;&gt; main",
        "<br>".join(f"Front: f{number}<br>Back: b{number}<br>" for number in range(9)),
        "a&nbsp;b <span style='color: red'>c</span><div>d</div><div><br></div>",
    ],
)
def test_text_from_anki_stays_text(user, anki, synced_notes, html):
    anki.edit_note("aorta", Back=html)
    assert "To the text: 1 updated" in user.run_sync("--pull")
    result = user.author.build()
    assert (result.notes, result.changes.moved) == (2, [])
    assert (anki.get_note("artery")["Back"], anki.get_note("artery")["tags"]) == (html, [])
    user.assert_in_sync()


@pytest.mark.parametrize("html", ['<img src="../secret.png">', '<img src="absent.png">', ""])
def test_a_field_that_no_text_gives_is_reported_and_blocks_no_other(user, anki, synced_notes, html):
    user.write_file("private", "../secret.png")
    anki.edit_note("aorta", Back=html)
    anki.edit_note("stapes", Back="the stapes")
    assert "not-pulled" in user.run_sync("--pull")
    assert "A: aorta\n" in user.read_file() and "A: the stapes\n" in user.read_file()


def test_media_is_pulled_and_replaces_no_file(user, anki, synced_notes):
    user.write_file("other", "media/paste.png")
    anki.edit_note("aorta", Extra=f'<img src="{anki.add_media("paste.png", "image")}">')
    anki.edit_note("stapes", Extra=f"[sound:{anki.add_media('rec 1.mp3', 'sound')}]")
    user.run_sync("--pull")
    anki.edit_note("aorta", Extra='see <img src="paste.png">')
    user.run_sync("--pull")
    assert sorted(path.read_text() for path in user.directory.glob("media/*")) == ["image", "other", "sound"]
    assert user.read_file("media/paste.png") == "other"
    user.assert_in_sync()
    user.replace_text("Extra: see", "Extra: look at")
    user.run_sync()
    assert anki.list_missing_media() == []


def test_text_from_before_a_pull_is_a_conflict(user, anki, synced_notes):
    text, lock = user.read_file(), user.read_file("ankigen.lock")
    anki.edit_note("aorta", Back="the aorta")
    anki.add_note("Basic", "Bio", ["Added?", "yes"])
    user.run_sync("--pull")
    user.write_file(text)
    user.write_file(lock, "ankigen.lock")
    assert user.run_sync(status=1).count("sync-conflict") == 2
    assert (anki.get_note("aorta")["Back"], anki.get_note("Added")["suspended"]) == ("the aorta", [False])
    user.run_sync("--prefer", "anki", "--pull")
    user.run_sync("--pull")
    assert "the aorta" in user.read_file() and "Added?" in user.read_file()


@pytest.mark.parametrize(
    ("type_name", "fields"),
    [
        ("basic (Bio)", ["Added?", "yes"]),
        ("Basic", ["Added?", '<img src="heart.png">']),
        ("Basic (and reversed card)", ["Added?", "yes"]),
        ("Cloze", ["Added {{c2::b}} {{c1::a::hint}}", "extra"]),
        ("Image Occlusion", [OCCLUSION, '<img src="heart.png">', "Added"]),
    ],
)
def test_a_note_added_in_anki_is_appended_with_its_identity(user, anki, synced_notes, learners, type_name, fields):
    anki.add_media("heart.png", "image")
    anki.add_note(type_name, "Bio::Sub", fields, ["mine", "marked"])
    note, text, schema_time = anki.get_note("Added"), user.read_file(), anki.get_schema_time()
    assert "Only in Anki: 1 added" in user.run_sync()
    assert user.read_file() == text
    output = user.run_sync("--pull")
    assert "To the text: 1 added" in output and "To Anki" not in output
    assert user.read_file().startswith(text)
    user.assert_in_sync()
    assert (anki.get_note("Added"), anki.get_schema_time()) == (note, schema_time)

    other_learner = learners()
    other_learner.import_package(user.author.build(locked=True).output)
    [built_note] = other_learner.find_notes("deck:Bio::Sub")
    assert (built_note.guid, built_note.mid, built_note.tags) == (note["guid"], note["type_id"], ["mine"])
    assert built_note.note_type()["name"].rstrip("+") == type_name
    assert len(built_note.cards()) == len(note["reviews"])
    other_learner.assert_collection_is_valid()
    user.replace_text("Added", "added")
    assert "To Anki: 1 updated" in user.run_sync()
    assert anki.get_note("Added") != note and anki.get_note("Added")["id"] == note["id"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Q1: a?\nA1: b\n\nQ2: c?\nA2: d\n", "A2: d\n\nQ3: New?\nA3: yes\n\nQ4: Stock?\nA4: too\n"),
        ("**Question 9:** a?\r\nAnswer: b\r\n", "b\r\n\r\nQuestion 10: New?\r\nA: yes\r\n\r\nQuestion 11: Stock?"),
        ("Q: a?\nA: see\nA1: a cell\n", "A1: a cell\n\nQ: New?\nA: yes\n"),
        ("**Card 1**\nQ: a?\nA: b\n\n**Card 2**\nQ: c?\nA: d\n", "**Card 3**\nQ: New?\nA: yes\n\n**Card 4**\n"),
        ("### Card 1\nQ: a?\nA: b\n\n### Card 2\nQ: c?\nA: d\n", "### Card 3\nQ: New?\nA: yes\n\n### Card 4\n"),
        ("## Part 1\nQ: a?\nA: b\n", "A: b\n\nQ: New?\n"),
        ("Card 1\nQ1: a?\nA1: b\n\nCard 2\nQ2: c?\nA2: d\n\nNoch mehr?\n", "A2: d\n\nCard 3\nQ3: New?\nA3: yes\n"),
        ("Q: a?\nA: b\n\nLet me know if you want more cards!\n", "A: b\n\nQ: New?\nA: yes\n"),
    ],
)
def test_added_notes_continue_the_numbering_and_precede_a_closing_remark(user, anki, text, expected):
    user.write_file(text)
    user.run_sync()
    note = anki.get_note("Front:a?")
    [deck] = note["decks"]
    anki.add_note("basic (Bio)", deck, ["New?", "yes"])
    anki.add_note("Basic", deck, ["Stock?", "too"])
    anki.add_note("Cloze", deck, ["<p>One {{c1::deletion}}</p><p>Two paragraphs</p>"])
    assert "To the text: 3 added" in user.run_sync("--pull")
    assert expected in user.read_file()
    assert anki.get_note("Front:a?") == note
    user.assert_in_sync()


def test_the_front_of_a_note_without_a_back_is_markdown(user, anki, synced_notes):
    anki.add_note("basic (Bio)", "Bio", ["Only a <b>front</b>"])
    user.run_sync("--pull")
    assert "\nQ: Only a **front**\n" in user.read_file() and "Extra" not in user.read_file()
    assert anki.get_note("Only")["Back"] == ""


def test_a_note_of_another_project_is_not_pulled(user, anki, synced_notes, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/cards.md").write_text("---\ndeck: Bio\n---\nQ: Foreign?\nA: yes\n")
    user.run_sync(source=tmp_path / "other")
    anki.add_note("Basic", "Elsewhere", ["Private?", "yes"])
    user.assert_in_sync()
    shutil.rmtree(user.directory / ".ankigen")
    user.assert_in_sync()


def test_the_answer_of_a_task_list_has_no_lines_to_edit(user, anki):
    user.write_file("Q: key\n- [ ] a\n- [x] b\n")
    user.run_sync()
    anki.edit_note("key", Back="b, of course")
    assert "not-pulled" in user.run_sync("--pull")
    assert user.read_file() == "Q: key\n- [ ] a\n- [x] b\n"


@pytest.mark.parametrize(
    ("text", "type_name", "fields", "expected"),
    [
        (
            "type: vocab\nlang: ja\n---\nWord: 山\nMeaning: hill\n",
            "vocab",
            ["木", "", "tree"],
            "Word: 木\nMeaning: tree\n",
        ),
        ("---\nQ: a\nA: b\n", "basic", ["c", "d", "", "1"], "Q: c\nA: d\n<!-- type: reversed -->\n"),
    ],
)
def test_an_added_note_needs_no_derived_field(user, anki, text, type_name, fields, expected):
    user.write_file(f"---\ndeck: Bio\n{text}")
    user.run_sync()
    anki.add_note(f"{type_name} (Bio)", "Bio", fields)
    user.run_sync("--pull")
    assert user.read_file().endswith(expected)
    user.assert_in_sync()


def test_only_qa_text_is_written(user, anki):
    user.write_file("front,back\nLargest artery?,aorta\n", "cards.csv")
    user.run_sync()
    anki.edit_note("aorta", Back="the aorta")
    anki.add_note("Basic", anki.get_note("aorta")["decks"][0], ["New?", "yes"])
    assert user.run_sync("--pull").count("only `qa` text is written") == 2
    assert user.read_file("cards.csv") == "front,back\nLargest artery?,aorta\n"
