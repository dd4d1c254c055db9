import json
import shutil

import pytest

pytestmark = pytest.mark.usefixtures("synced_notes")


def format_cards(count, answer="answer", options=""):
    cards = "".join(f"Q: Item n{number}x?\nA: {answer} {number}\n\n" for number in range(count))
    return f"---\ndeck: Bio\n{options}---\n\n{cards}"


def test_notes_have_the_guids_of_a_package(user, anki, learners):
    other_learner = learners()
    other_learner.import_package(user.author.build().output)
    assert other_learner.find_notes("aorta")[0].guid == anki.get_note("aorta")["guid"]
    assert user.read_file(".ankigen/.gitignore") == "*\n"
    user.assert_in_sync()


def test_an_edit_keeps_tags_flags_reviews_and_edits_of_other_fields(user, anki):
    anki.edit_note("aorta", Extra="my mnemonic")
    anki.add_tags("aorta", "leech")
    anki.flag_cards("aorta")
    user.replace_text("A: aorta", "A: the **aorta**")
    text = user.read_file()
    output = user.run_sync()
    note = anki.get_note("aorta")
    assert (note["Back"], note["Extra"]) == ("the <strong>aorta</strong>", "my mnemonic")
    assert (note["tags"], note["flags"], note["reviews"]) == (["leech"], [1], [1])
    assert "To Anki: 1 updated" in output and 'edited "Largest artery?" (Extra)' in output
    assert user.read_file() == text


def test_a_bulk_edit_keeps_the_same(user, anki):
    user.write_file(format_cards(30), "many.md")
    user.run_sync()
    anki.edit_note("n7x", Extra="mine")
    anki.add_tags("n7x", "marked")
    anki.review_cards("n7x")
    user.write_file(format_cards(30, "reply", "tags: new\n"), "many.md")
    assert "30 updated" in user.run_sync()
    note = anki.get_note("n7x")
    assert (note["Back"], note["Extra"], note["tags"], note["reviews"]) == ("reply 7", "mine", ["marked", "new"], [1])


def test_removing_a_tag_keeps_the_learners_child_tag(user, anki):
    user.replace_text("aorta\n", "aorta\n<!-- tags: heart old -->\n")
    user.run_sync()
    anki.add_tags("aorta", "old::mine")
    user.replace_text("heart old", "heart new")
    user.run_sync()
    assert anki.get_note("aorta")["tags"] == ["heart", "new", "old::mine"]


def test_a_later_note_is_studied_later(user, anki):
    user.write_file(format_cards(3), "many.md")
    user.run_sync()
    user.write_file(format_cards(4), "many.md")
    user.run_sync()
    assert anki.list_questions("is:new") == [f"Item n{number}x?" for number in range(4)]


def test_every_note_type_gets_its_cards_and_media(user, anki):
    user.write_file("<svg/>", "heart.svg")
    user.write_file("sound", "beat.mp3")
    user.write_file("C: {{Paris}} is in France\n\nWord: Herz\nMeaning: heart\n<!-- type: vocab -->\n", "more.md")
    user.run_sync()
    user.replace_text("in France", "in {{France}}", "more.md")
    user.replace_text("Meaning: heart", "Meaning: heart\nAudio: ![](beat.mp3)", "more.md")
    user.replace_text("aorta\n", "aorta ![](heart.svg)\n<!-- type: reversed -->\n")
    user.run_sync()
    assert anki.get_note("Paris")["reviews"] == [0, 0]
    assert anki.get_note("aorta")["reviews"] == [1, 0]
    assert "<img" in anki.get_note("aorta")["Back"] and "[sound:beat" in anki.get_note("Herz")["Audio"]
    assert anki.list_missing_media() == []
    user.assert_in_sync()


@pytest.mark.parametrize("deck", ["Bio::Heart", 'Bio::a_b* \\ (c) "d"'])
def test_cards_move_unless_the_learner_moved_them(user, anki, deck):
    anki.move_cards("stapes", "Bio::Mine")
    anki.filter_cards("aorta")
    user.replace_text("deck: Bio", f"deck: '{deck}'")
    assert "1 moved" in user.run_sync()
    assert anki.get_note("aorta")["decks"] == [deck]
    user.replace_text(deck, "Bio::Last")
    user.run_sync()
    assert (anki.get_note("aorta")["decks"], anki.get_note("stapes")["decks"]) == (["Bio::Last"], ["Bio::Mine"])


def test_a_removed_note_is_suspended_and_restored_as_it_was(user, anki):
    user.replace_text("aorta\n", "aorta\n<!-- type: reversed -->\n")
    user.run_sync()
    anki.suspend_cards("aorta card:2")
    text = user.read_file()
    user.write_file("---\ndeck: Bio\n---\n\nQ: Smallest bone?\nA: stapes\n")
    assert "1 suspended" in user.run_sync()
    note = anki.get_note("aorta")
    assert (note["suspended"], note["tags"]) == ([True, True], ["ankigen::removed"])
    user.assert_in_sync()
    user.write_file(text)
    assert "1 restored" in user.run_sync()
    note = anki.get_note("aorta")
    assert (note["suspended"], note["tags"], note["reviews"]) == ([False, True], [], [1, 0])


def test_a_note_that_another_machine_suspended_is_restored(user, anki):
    text = user.read_file()
    user.replace_text("Q: Largest artery?\nA: aorta\n", "")
    user.run_sync()
    shutil.rmtree(user.directory / ".ankigen")
    user.write_file(text)
    user.run_sync()
    assert (anki.get_note("aorta")["suspended"], anki.get_note("aorta")["tags"]) == ([False], [])


def test_a_removed_deletion_is_reported_as_an_empty_card(user):
    user.write_file("C: {{Paris}} is in {{France}}\n", "cloze.md")
    user.run_sync()
    user.replace_text("{{France}}", "France", "cloze.md")
    assert "Empty Cards" in user.run_sync()


def test_resolve_returns_the_reviews_to_a_note_that_was_synced_as_new(user, anki, run):
    user.write_file("Q: Added?\nA: yes\n", "more.md")
    user.run_sync()
    anki.review_cards("Added")
    user.replace_text("Added", "Changed", "more.md")
    assert "doubtful-match" in user.run_sync()
    arguments = ["resolve", user.directory, "--same", anki.get_note("Changed")["guid"]]
    assert "--force" in run(*arguments).stderr
    assert run(*arguments, "--force").returncode == 0
    user.run_sync()
    assert anki.get_note("Changed -is:suspended")["reviews"] == [1]


def test_over_ten_removals_need_force(user, anki):
    path = user.write_file(format_cards(11), "many.md")
    user.run_sync()
    path.write_text("")
    assert "--force" in user.run_sync(status=1)
    assert anki.list_questions("is:suspended") == []
    user.run_sync("--force")
    assert len(anki.list_questions("is:suspended")) == 11


def test_files_outside_the_source_and_skipped_files_lose_no_notes(user, anki):
    user.write_file(format_cards(2), "many.md")
    user.run_sync()
    user.run_sync(source="cards.md")
    user.write_file('deck = "Bio"\nexclude = ["many.md"]\n', "ankigen.toml")
    user.run_sync()
    assert anki.list_questions("is:suspended") == []


def test_delete_makes_a_backup_with_the_reviews(user, anki, learners):
    user.replace_text("Q: Largest artery?\nA: aorta\n", "")
    user.run_sync()
    assert "1 deleted" in user.run_sync("--delete")
    assert anki.list_questions() == ["Smallest bone?"]
    [backup] = user.directory.glob(".ankigen/backup-*.apkg")
    other_learner = learners()
    other_learner.import_package(backup, with_scheduling=True)
    assert other_learner.get_review_counts()["Largest artery?"] == 1


def test_a_note_deleted_in_anki_is_not_added_again(user, anki):
    anki.delete_notes("aorta")
    user.replace_text("A: aorta", "A: the aorta")
    for _ in range(2):
        assert 'deleted "Largest artery?"' in user.run_sync("--pull")
    assert anki.list_questions() == ["Smallest bone?"]
    assert "the aorta" in user.read_file()


def test_a_conflict_changes_neither_side_and_the_other_notes_sync(user, anki):
    anki.edit_note("aorta", Back="aorta (Anki)")
    user.replace_text("A: aorta", "A: aorta (text)")
    user.replace_text("A: stapes", "A: the stapes")
    for _ in range(2):
        output = user.run_sync("--pull", status=1)
        assert "aorta (Anki)" in output and "aorta (text)" in output
    assert (anki.get_note("aorta")["Back"], anki.get_note("stapes")["Back"]) == ("aorta (Anki)", "the stapes")
    user.run_sync("--prefer", "text")
    assert anki.get_note("aorta")["Back"] == "aorta (text)"
    assert json.loads(user.read_file(".ankigen/overwritten.jsonl"))["value"] == "aorta (Anki)"


def test_prefer_anki_keeps_the_edit_without_writing_the_text(user, anki):
    anki.edit_note("aorta", Back="aorta (Anki)")
    user.replace_text("A: aorta", "A: aorta (text)")
    user.run_sync("--prefer", "anki")
    assert "1 edited" in user.run_sync()
    assert "aorta (text)" in user.read_file()
    user.run_sync("--pull")
    assert "A: aorta (Anki)" in user.read_file()


def test_entities_that_the_editor_rewrites_are_no_edit(user, anki):
    user.write_file("C: {{c1::a: b}} end\n", "cloze.md")
    user.run_sync()
    html = anki.get_note("end")["Text"]
    assert "&#58;" in html
    anki.edit_note("end", Text=html.replace("&#58;", ":"))
    user.assert_in_sync()


def test_a_dry_run_changes_nothing(user, anki):
    anki.edit_note("stapes", Extra="mine")
    user.replace_text("A: aorta", "A: the aorta\n\nQ: New?\nA: yes")
    files = user.list_files()
    output = user.run_sync("--dry-run", "--pull")
    assert "To Anki: 1 added, 1 updated" in output and "To the text: 1 updated" in output
    assert "Only in Anki" not in output
    assert user.list_files() == files
    assert (anki.get_note("aorta")["Back"], len(anki.list_questions())) == ("aorta", 2)


def test_an_error_in_the_source_writes_nothing(user, anki):
    user.replace_text("A: aorta", "A: the aorta\n\nQ: No answer?")
    assert "no-answer" in user.run_sync(status=1)
    assert anki.get_note("aorta")["Back"] == "aorta"


def test_a_stale_checkout_never_overwrites_a_newer_note(user, anki):
    text, lock = user.read_file(), user.read_file("ankigen.lock")
    user.replace_text("A: aorta", "A: the aorta")
    user.run_sync()
    shutil.rmtree(user.directory / ".ankigen")
    user.write_file(text)
    user.write_file(lock, "ankigen.lock")
    assert "sync-conflict" in user.run_sync(status=1)
    assert anki.get_note("aorta")["Back"] == "the aorta"


def test_css_arrives_without_a_full_sync_and_the_learners_css_is_a_conflict(user, anki):
    schema_time = anki.get_schema_time()
    user.write_file(".card { color: red }", "templates/basic/style.css")
    assert "1 restyled" in user.run_sync()
    assert "color: red" in anki.get_type("aorta")["css"]
    anki.set_css("aorta", ".mine {}")
    user.replace_text("stapes\n", "stapes\n\nQ: New?\nA: yes\n")
    user.run_sync()
    user.write_file(".card { color: blue }", "templates/basic/style.css")
    user.run_sync(status=1)
    assert (anki.get_type("aorta")["css"], anki.get_schema_time()) == (".mine {}", schema_time)


def test_a_note_whose_type_was_changed_is_left_alone(user, anki):
    user.write_file(format_cards(30), "many.md")
    user.run_sync()
    anki.change_type("n7x", "Basic")
    schema_time = anki.get_schema_time()
    user.write_file(format_cards(31, "reply"), "many.md")
    assert "another note type" in user.run_sync(status=1)
    assert (anki.get_note("n7x")["Back"], anki.get_note("n8x")["Back"]) == ("answer 7", "reply 8")
    assert (len(anki.get_type("aorta")["tmpls"]), anki.get_schema_time()) == (2, schema_time)


def test_a_field_added_in_anki_keeps_its_content(user, anki):
    user.write_file(format_cards(30), "many.md")
    user.run_sync()
    anki.add_field("aorta", "Mnemonic")
    anki.edit_note("n7x", Mnemonic="mine")
    schema_time = anki.get_schema_time()
    user.write_file(format_cards(31, "reply"), "many.md")
    user.run_sync()
    note = anki.get_note("n7x")
    assert (note["Back"], note["Mnemonic"], note["type_id"]) == ("reply 7", "mine", anki.get_note("n30x")["type_id"])
    assert anki.get_schema_time() == schema_time


def test_a_field_renamed_in_anki_stops_the_notes_of_its_type(user, anki):
    anki.rename_field("aorta", 2, "Notes")
    user.replace_text("A: aorta", "A: the aorta\n\nQ: New?\nA: yes")
    assert "lacks the field `Extra`" in user.run_sync(status=1)
    assert (anki.get_note("aorta")["Back"], len(anki.list_questions())) == ("aorta", 2)
