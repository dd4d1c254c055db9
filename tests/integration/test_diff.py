"""`diff` lists what changed, and its searches select exactly the affected notes in Anki."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from anki import import_export_pb2
from markdown_it import MarkdownIt

from ankigen import InputError
from ankigen.commands.diff import DiffResult, diff
from ankigen.release_notes import document as release_notes

PERU = "Q: What is the capital of Peru?\nA: Lima\n\n"
NILE = "Q: Which river flows through Cairo?\nA: The Nile\n\n"
ALPS = "Q: Which range holds Mont Blanc?\nA: The Alps\n\n"
GOBI = "Q: Name the desert of southern Mongolia\nA: Gobi\n\n"


def run_git(directory, *arguments):
    identity = ["-c", "user.name=Author", "-c", "user.email=author@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=directory, check=True, capture_output=True)


def create_tag(author, name, directory=None):
    directory = directory or author.directory
    for arguments in (["init"], ["add", "."], ["commit", "--allow-empty", "-m", name], ["tag", name]):
        run_git(directory, *arguments)


@pytest.fixture(params=["lock", "package", "revision"])
def publish_release(request, author):
    """Return a function that builds a release and returns its `--since` value: a lock, a package or a revision."""

    def build_release(name):
        author.build()
        if request.param == "revision":
            create_tag(author, name)
            return name
        artifact = author.lock if request.param == "lock" else author.package
        return shutil.copy(artifact, f"{name}{artifact.suffix}")

    return build_release


def build_release_notes(author, previous_release, name="."):
    author.build()
    result = diff(author.directory / name, previous_release)
    assert [diagnostic for diagnostic in result.diagnostics if diagnostic.severity != "notice"] == []
    return result.text


def split_sections(text):
    _, *pieces = re.split(r"(?m)^## (.*)\n", text)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def extract_searches(section):
    return re.findall(r"(?m)^```\n(.*)\n```$", section)


def find_questions(learner, search):
    return sorted(question for question, _ in learner.get_card_sides(search))


def test_the_notes_list_new_changed_and_removed_cards(author, publish_release):
    author.write(PERU + NILE + ALPS)
    previous_release = publish_release("v1")
    author.write(PERU.replace("Lima", "Lima, on the coast") + ALPS + GOBI)
    text = build_release_notes(author, previous_release)
    assert text.startswith("1 new, 1 changed, 0 moved, 1 removed. The deck now has 3 notes and 3 cards.")
    sections = split_sections(text)
    assert list(sections) == ["New", "Changed", "Removed"]
    assert sections["New"].strip() == "- `Name the desert of southern Mongolia`: `Gobi`"
    assert (
        sections["Changed"].strip()
        == "- `What is the capital of Peru?`\n  - Answer: ~~`Lima`~~ → **`Lima, on the coast`**"
    )
    assert "- `Which river flows through Cairo?`: `The Nile`" in sections["Removed"]


def test_an_unchanged_deck_has_no_changes(author, publish_release):
    author.write(PERU + "C: {{a}} and {{c5::b::hint}}\n\nQ: code\nA:\n```python\nx = 1\n```\n<!-- type: reversed -->")
    assert build_release_notes(author, publish_release("v1")) == "No changes. The deck has 3 notes and 5 cards.\n"


def test_a_change_without_other_words_is_named(author, publish_release):
    author.write(b"old", "map.png")
    author.write("[macros]\nR = 'R'\n", "ankigen.toml")
    cards = "Q: Where?\nA: ![](map.png)\n\nQ: The reals\nA: $\\R$\n\nQ: Tagged\nA: yes\n<!-- tags: {} -->\n"
    author.write(cards.format("one"))
    previous_release = publish_release("v1")
    author.write(b"new", "map.png")
    author.write("[macros]\nR = '\\mathbb{R}'\n", "ankigen.toml")
    author.write(cards.format("two"))
    picture, macro, tags = re.split(
        r"(?m)^- ", split_sections(build_release_notes(author, previous_release))["Changed"]
    )[1:]
    assert "the picture `map.png`" in picture
    assert "macro" in macro or "\\mathbb{R}" in macro
    assert tags.strip() == "`Tagged`\n  - Tags added: `two`\n  - Tags removed: `one`"


def write_country_type(author):
    fields = '["Country", "Country info", "Capital", "Capital info", "Capital hint", "Flag", "Map"]'
    author.write(f'fields = {fields}\ncards = ["ask"]\n', "templates/country/type.toml")
    author.write("{{Country}}", "templates/country/ask.front.html")
    author.write("{{Capital}}", "templates/country/ask.back.html")
    author.write('type = "country"\n', "ankigen.toml")
    for name in ("flag.png", "map.png", "new map.png"):
        author.write(name.encode(), name)


UKRAINE = (
    "Country: Ukraine\nCapital: Kiev\nCapital hint: On the Dnieper | large\nFlag: ![](flag.png)\nMap: ![](map.png)\n"
)


def list_details(author, previous_release):
    return re.findall(r"(?m)^  - (.*)", split_sections(build_release_notes(author, previous_release))["Changed"])


@pytest.mark.parametrize(
    ("old", "new", "expected_details"),
    [
        ("Kiev", "Kyiv", ["Capital: ~~`Kiev`~~ → **`Kyiv`**"]),
        ("On the", "On the river", ["Capital hint: `On the` **`river`** `Dnieper | large`"]),
        ("Capital: ", "Country info: In Europe\nCapital: ", ["Country info: **`In Europe`**"]),
        ("Flag: ![](flag.png)\n", "", ["Flag: ~~`[picture: flag.png]`~~"]),
        ("(map.png)", "(<new map.png>)", ["Map: ~~`[picture: map.png]`~~ → **`[picture: new map.png]`**"]),
    ],
)
@pytest.mark.parametrize("has_field_names", [True, False])
def test_only_the_changed_fields_are_listed_by_name(author, old, new, expected_details, has_field_names):
    write_country_type(author)
    author.write(UKRAINE)
    author.build()
    if not has_field_names:  # as in a lock of format 1
        lock_text = re.sub(r'(?m)^({"guid".*),"fields":\[.*?\]', r"\1", author.lock.read_text())
        author.lock.write_text(lock_text.replace("format 2", "format 1"))
        author.build(locked=True)
    previous_release = shutil.copy(author.lock, "old.lock")
    author.write(UKRAINE.replace(old, new))
    assert list_details(author, previous_release) == expected_details


def test_text_that_moves_to_another_field_is_listed_under_both(author, publish_release):
    write_country_type(author)
    author.write("Country: Peru\nCapital: Lima\nCapital info: Coastal\n")
    previous_release = publish_release("v1")
    author.write("Country: Peru\nCapital: Lima\nCapital hint: Coastal\n")
    assert list_details(author, previous_release) == ["Capital info: ~~`Coastal`~~", "Capital hint: **`Coastal`**"]


def test_git_tells_which_picture_changed(author):
    write_country_type(author)
    author.write(UKRAINE)
    author.build()
    create_tag(author, "v1")
    author.write(b"brighter", "flag.png")
    assert list_details(author, "v1") == ["Flag: a new version of the picture `flag.png`"]


def test_a_doubt_links_the_new_note_and_the_removed_one(author, publish_release):
    author.write(PERU + NILE)
    previous_release = publish_release("v1")
    author.write(PERU + GOBI)
    author.build()
    records = [json.loads(line) for line in author.lock.read_text().split("\n") if line.startswith('{"guid"')]
    [removed_guid] = [record["guid"] for record in records if record.get("removed")]
    lock_text = author.lock.read_text().replace('"a":"Gobi"', f'"a":"Gobi","doubt":"{removed_guid}"')
    author.lock.write_text(lock_text.replace("format 1", "format 2"))
    sections = split_sections(diff(author.directory, previous_release).text)
    assert "`Gobi` (may replace the removed note `Which river flows through Cairo?`)" in sections["New"]
    assert "(may be replaced by the new note `Name the desert of southern Mongolia`)" in sections["Removed"]


def test_a_new_edition_is_not_compared_with_the_project_whose_guids_it_shares(author, tmp_path):
    author.write("guid,Front,Back\na,Peru,Lima\nb,Mali,Bamako\n", "words.csv")
    author.build()
    create_tag(author, "v1", tmp_path)
    short_edition = type(author)(tmp_path / "short")
    short_edition.write("guid,Front,Back\na,Peru,Lima\n", "words.csv")
    assert build_release_notes(short_edition, "v1").startswith("This release has 1 note")


def test_an_edit_deep_in_a_long_answer_is_shown(author, publish_release):
    filler = " ".join(f"word{number}" for number in range(300))
    author.write(f"Q: Long?\nA: {filler} before {filler}\n")
    previous_release = publish_release("v1")
    author.write(f"Q: Long?\nA: {filler} after {filler}\n")
    changed = split_sections(build_release_notes(author, previous_release))["Changed"]
    assert "word299` ~~`before`~~ → **`after`** `word0" in changed
    assert len(changed) < 300


def test_the_search_selects_exactly_the_removed_notes(author, publish_release, learner, monkeypatch, tmp_path):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    other_author = type(author)(tmp_path / "other")
    other_author.write(PERU + NILE + ALPS)
    learner.import_package(other_author.build().output)
    author.write(PERU + NILE + ALPS + "C: Lima lies on the {{Pacific}}.\n")
    previous_release = publish_release("v1")
    learner.import_package(author.package)
    author.write(PERU + ALPS)
    [search] = extract_searches(split_sections(build_release_notes(author, previous_release))["Removed"])
    learner.import_package(author.package)
    assert find_questions(learner, search) == ["Lima lies on the [...].", "Which river flows through Cairo?"]
    assert find_questions(learner, f"({search}) deck:other") == []


def test_learners_who_skipped_releases_get_a_search_without_notes_that_came_back(author, publish_release, learner):
    author.write(PERU + NILE + ALPS + GOBI)
    publish_release("v1")
    learner.import_package(author.package)
    author.write(PERU + GOBI)
    previous_release = publish_release("v2")
    author.write(PERU + ALPS)
    sections = split_sections(build_release_notes(author, previous_release))
    learner.import_package(author.package)
    assert find_questions(learner, *extract_searches(sections["Removed"])) == ["Name the desert of southern Mongolia"]
    assert find_questions(learner, *extract_searches(sections["If you skipped releases"])) == [
        "Name the desert of southern Mongolia",
        "Which river flows through Cairo?",
    ]


def test_the_searches_select_exactly_the_emptied_cards(author, publish_release, learner):
    cloze = "C: {{c1::Paris}} lies on the %s in %s, far from the sea.\n\n"
    reversed_card = "Q: der Hund\nA: the dog\n<!-- type: reversed -->\n"
    author.write(cloze % ("{{c2::Seine}}", "{{c3::France}}") + reversed_card + "\n" + PERU)
    publish_release("v1")
    learner.import_package(author.package)
    author.write(cloze % ("Seine", "{{c3::France}}") + reversed_card + "\n" + PERU)
    previous_release = publish_release("v2")
    author.write(cloze % ("Seine", "{{c3::France}}") + "Q: der Hund\nA: the dog\n\n" + PERU)
    sections = split_sections(build_release_notes(author, previous_release))
    learner.import_package(author.package)
    empty_card_ids = {card for note in learner.col.get_empty_cards().notes for card in note.card_ids}
    assert len(empty_card_ids) == 2
    assert set(learner.col.find_cards(*extract_searches(sections["If you skipped releases"]))) == empty_card_ids
    [card] = learner.find_cards(*extract_searches(sections["Empty cards"]))
    assert (card.id in empty_card_ids, card.note()["Front"]) == (True, "der Hund")
    assert "Empty card: `reverse`" in sections["Changed"]


def test_moved_notes_get_a_search_for_each_deck(author, publish_release, learner):
    author.write(PERU + NILE + ALPS, "a.md")
    author.write(GOBI, "b.md")
    previous_release = publish_release("v1")
    learner.import_package(author.package)
    author.write(PERU, "a.md")
    author.write(GOBI + NILE, "b.md")
    author.write(ALPS, "c.md")
    sections = split_sections(build_release_notes(author, previous_release))
    learner.import_package(author.package)
    assert list(sections) == ["Moved"]
    assert re.findall(r"To `(.*)`", sections["Moved"]) == ["deck::b", "deck::c"]
    assert [find_questions(learner, search) for search in extract_searches(sections["Moved"])] == [
        ["Which river flows through Cairo?"],
        ["Which range holds Mont Blanc?"],
    ]


def test_tags_tell_learners_who_skipped_releases_what_moved(author, learner):
    author.write(PERU + NILE, "a.md")
    author.write(GOBI, "b.md")
    learner.import_package(author.build().output)
    create_tag(author, "v1")
    author.write(PERU, "a.md")
    author.write(GOBI + NILE, "b.md")
    author.build()
    create_tag(author, "v2")
    author.write(PERU + ALPS, "a.md")
    skipped = split_sections(build_release_notes(author, "v2"))["If you skipped releases"]
    assert "To `deck::b`" in skipped
    assert find_questions(learner, *extract_searches(skipped)) == ["Which river flows through Cairo?"]


def test_renaming_as_the_notes_say_puts_every_card_in_its_deck(author, publish_release, learner, learners):
    author.write('deck = "Earth"\n', "ankigen.toml")
    author.write(PERU, "a.md")
    author.write(NILE + ALPS, "b.md")
    previous_release = publish_release("v1")
    learner.import_package(author.package)
    author.write('deck = "World"\n', "ankigen.toml")
    sections = split_sections(build_release_notes(author, previous_release))
    assert list(sections) == ["Renamed decks"]
    assert re.findall(r"- `(.*)` → `(.*)`", sections["Renamed decks"]) == [("Earth", "World")]
    assert [len(find_questions(learner, search)) for search in extract_searches(sections["Renamed decks"])] == [1, 2]
    learner.col.decks.rename(learner.col.decks.id_for_name("Earth"), "World")
    learner.import_package(author.package)
    assert learner.list_decks() == ["World::a", "World::b"]


def test_joining_two_decks_is_no_rename(author, publish_release):
    author.write(PERU, "a.md")
    author.write(NILE, "b.md")
    previous_release = publish_release("v1")
    (author.directory / "b.md").unlink()
    author.write(PERU + NILE, "a.md")
    assert list(split_sections(build_release_notes(author, previous_release))) == ["Moved"]


def test_changed_styling_is_reported(author, publish_release):
    author.write(PERU)
    previous_release = publish_release("v1")
    author.write(".card { color: teal }", "templates/card.css")
    sections = split_sections(build_release_notes(author, previous_release))
    assert list(sections) == ["Styling"]
    assert "`basic (deck)`" in sections["Styling"]


def test_a_new_field_asks_for_merge_note_types(author, publish_release):
    author.write('fields = ["Term", "Sense"]\ncards = ["ask"]\n', "templates/term/type.toml")
    author.write("{{Term}}", "templates/term/ask.front.html")
    author.write("{{Sense}}", "templates/term/ask.back.html")
    author.write("---\ntype: term\n---\nTerm: prior\nSense: a belief\n")
    previous_release = publish_release("v1")
    author.write('fields = ["Term", "Sense", "Use"]\ncards = ["ask"]\nrevision = 2\n', "templates/term/type.toml")
    warning = split_sections(build_release_notes(author, previous_release))["Before you import"]
    assert "**Merge note types**" in warning
    assert "`Term, Sense` → `Term, Sense, Use`" in warning
    assert (
        "**Merge note types**"
        in split_sections(build_release_notes(author, publish_release("v2")))["If you skipped releases"]
    )


@pytest.mark.parametrize(
    ("fields", "cards", "needs_always"),
    [(["Term", "Sense", "Use"], ["ask"], True), (["Term", "Sense"], ["ask", "recall"], False)],
)
def test_following_the_notes_delivers_an_edit_beside_a_changed_type(
    author, learner, monkeypatch, fields, cards, needs_always
):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")  # a release is built before it is imported
    author.write('fields = ["Term", "Sense"]\ncards = ["ask"]\n', "templates/term/type.toml")
    for card, field in (("ask", "Term"), ("recall", "Sense")):
        author.write("{{" + field + "}}", f"templates/term/{card}.front.html")
        author.write("{{Term}} {{Sense}}", f"templates/term/{card}.back.html")
    author.write("---\ntype: term\n---\nTerm: prior\nSense: a beleif\n")
    learner.import_package(author.build().output)
    previous_release = shutil.copy(author.lock, "old.lock")
    author.write(f"fields = {fields}\ncards = {cards}\nrevision = 2\n", "templates/term/type.toml")
    author.write("---\ntype: term\n---\nTerm: prior\nSense: a belief\n")
    instructions = split_sections(build_release_notes(author, previous_release))["Before you import"]
    assert ("**Always**" in instructions) == needs_always
    options = {"update_notes": import_export_pb2.IMPORT_ANKI_PACKAGE_UPDATE_CONDITION_ALWAYS} if needs_always else {}
    learner.import_package(author.package, merge_notetypes=True, **options)
    assert [note["Sense"] for note in learner.find_notes()] == ["a belief"]


@pytest.mark.parametrize(
    "text",
    ["<details> <b>b</b>", "[a](https://example.org) @someone #1", "`a` ``b``", "a ` b", "x\n\\# y | z &amp;"],
)
def test_card_text_stays_text(author, text):
    author.write(PERU + NILE)
    author.build()
    previous_release = shutil.copy(author.lock, "old.lock")
    author.write(f"---\ndeck: <i>@deck</i>`\n---\n{PERU.replace('Lima', text)}")
    author.write(f"Q: {text}\nA: new\n<!-- tags: @team -->", "more.md")
    tokens = MarkdownIt("commonmark").enable("table").parse(build_release_notes(author, previous_release))
    inline = [child for token in tokens for child in token.children or ()]
    assert not {token.type for token in tokens} & {"html_block", "table_open"}
    assert {child.type for child in inline} <= {"text", "code_inline", "softbreak", "strong_open", "strong_close"}
    assert not any(re.search("[@#<`]", child.content) for child in inline if child.type == "text")
    assert " ".join(text.split()) in [child.content for child in inline if child.type == "code_inline"]


def test_lists_shrink_to_fit_and_searches_are_not_truncated(author, monkeypatch):
    author.write(PERU + "".join(f"Q: Question {number}?\nA: Answer {number}\n\n" for number in range(400)))
    author.build()
    previous_release = shutil.copy(author.lock, "old.lock")
    author.write(PERU)
    assert "- and 100 more notes" in build_release_notes(author, previous_release)
    monkeypatch.setattr(release_notes, "MAX_RELEASE_NOTES_BYTES", 8000)
    text = build_release_notes(author, previous_release)
    assert len(text.encode()) <= 8000
    assert "- and 370 more notes" in text
    assert len(extract_searches(text)[0].split(",")) == 400
    monkeypatch.setattr(release_notes, "MAX_RELEASE_NOTES_BYTES", 1000)
    result = diff(author.directory, previous_release)
    assert len(extract_searches(result.text)[0].split(",")) == 400
    assert [diagnostic.code for diagnostic in result.diagnostics] == ["long-notes"]


def test_a_part_of_a_project_reports_only_that_part(author, publish_release):
    author.write('deck = "Earth"\n', "ankigen.toml")
    author.write(PERU + NILE, "a.md")
    author.write(ALPS + GOBI, "b.md")
    previous_release = publish_release("v1")
    author.write(PERU, "a.md")
    author.write(ALPS.replace("The Alps", "The western Alps"), "b.md")
    text = build_release_notes(author, previous_release, "a.md")
    assert text.startswith("0 new, 0 changed, 0 moved, 1 removed. The deck now has 1 note and 1 card.")
    assert [search.count(",") for search in extract_searches(text)] == [0]


def test_a_stale_lock_is_a_warning_and_nothing_is_written(author, publish_release, tmp_path):
    author.write(PERU)
    previous_release = publish_release("v1")
    author.write(PERU + NILE)
    files_before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    result = diff(author.directory, previous_release)
    assert [(diagnostic.severity, diagnostic.code) for diagnostic in result.diagnostics] == [("warning", "stale-lock")]
    assert "Cairo" in split_sections(result.text)["New"]
    assert files_before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_a_newer_note_in_the_old_release_is_a_warning(author):
    author.write(NILE + PERU)
    author.build()
    first_lock = author.lock.read_bytes()
    author.write(NILE + PERU.replace("Lima", "Cusco"))
    previous_release = shutil.copy(author.build().output, "v2.apkg")
    author.write(NILE + PERU)
    author.lock.write_bytes(first_lock)
    assert [
        (diagnostic.line, diagnostic.code) for diagnostic in diff(author.directory, previous_release).diagnostics
    ] == [(4, "newer-release")]


def test_another_decks_notes_are_never_offered_for_deletion(author, tmp_path):
    other_author = type(author)(tmp_path / "other")
    other_author.write(NILE)
    other_author.build()
    author.write(PERU)
    author.build()
    for previous_release in (other_author.lock, other_author.package):
        result = diff(author.directory, previous_release)
        assert (list(split_sections(result.text)), [diagnostic.code for diagnostic in result.diagnostics]) == (
            ["New"],
            ["unrelated-release"],
        )


def test_a_revision_from_before_the_lock_makes_everything_new(author):
    author.write(PERU + NILE)
    create_tag(author, "v0")
    text = build_release_notes(author, "v0")
    assert text.startswith("The first release, with 2 notes")
    assert split_sections(text)["New"].count("\n- ") == 2


def test_a_project_that_changed_its_directory_is_still_compared(author, tmp_path):
    author.write(f"---\ndeck: Earth\n---\n{PERU}")
    author.build()
    create_tag(author, "v1", tmp_path)
    author.directory.rename("renamed")
    assert diff("renamed", "v1") == DiffResult(text="No changes. The deck has 1 note and 1 card.\n", diagnostics=[])


@pytest.mark.parametrize("since", ["v9", "", "--all", "gone.apkg", "v1..v1", "v1:cards.md", "deck/cards.md", "deck"])
def test_an_unknown_release_is_an_error(author, since):
    author.write(PERU)
    author.build()
    create_tag(author, "v1")
    with pytest.raises(InputError) as error:
        diff(author.directory, since)
    assert [diagnostic.code for diagnostic in error.value.problems] == ["bad-since"]


def test_a_damaged_release_is_an_error(author, run):
    author.write(PERU)
    author.build()
    for original in (author.lock, author.package):
        Path(f"cut{original.suffix}").write_bytes(original.read_bytes()[:200])
        result = run("diff", author.directory, "--since", f"cut{original.suffix}")
        assert (result.returncode, result.stdout) == (1, "")
        assert re.fullmatch(rf"cut{original.suffix}(:\d+)?: error: .*\n", result.stderr)


def test_a_project_may_have_a_custom_template(author, run):
    author.write(PERU)
    author.build()
    author.write("{{ notes }} in all\n", "templates/release-notes.md.j2")
    assert run("diff", author.directory, "--since", author.lock).stdout == "1 in all\n"
    for invalid_template in ("fine\n{{ missing }}\n", "fine\n{% if %}\n"):
        author.write(invalid_template, "templates/release-notes.md.j2")
        with pytest.raises(InputError) as error:
            diff(author.directory, author.lock)
        assert [(diagnostic.line, diagnostic.code) for diagnostic in error.value.problems] == [(2, "bad-template")]


@pytest.mark.parametrize("is_deleted_from_lock", [False, True])
def test_the_text_of_an_excluded_file_is_not_published_again(author, learner, publish_release, is_deleted_from_lock):
    author.write(PERU + NILE)
    author.write("Q: bank login\nA: hunter2\n", "private/accounts.md")
    previous_release = publish_release("v1")
    learner.import_package(author.package)
    author.write(PERU)
    author.write('exclude = ["accounts.md"]', "ankigen.toml")
    if is_deleted_from_lock:
        lines = author.lock.read_text("utf-8").splitlines(keepends=True)
        author.lock.write_text("".join(line for line in lines if "accounts.md" not in line), "utf-8")
    text = build_release_notes(author, previous_release)
    assert "bank" not in text
    assert "hunter2" not in text
    assert "The Nile" in text
    [search] = extract_searches(split_sections(text)["Removed"])
    assert len(learner.col.find_notes(search)) == 2
