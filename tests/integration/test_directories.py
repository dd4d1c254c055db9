"""Which files of a source directory reach the learner."""

import pytest
from support.git import run_git
from support.learner import extract_text

import ankigen

CARDS = "Q: Dose?\nA: 40 g\n"
EXPECTED_SIDES = [("Dose?", "40 g")]
PASSWORDS = "site,password\nbank,hunter2\nmail,swordfish\n"
PROBLEMS = "Problem: Why is there no Wi-Fi?\nSolution: hunter2\n\nProblem: No sound\nSolution: Reboot.\n"
QUESTIONS = '[{"question": "First pet?", "answer": "hunter2"}, {"question": "First school?", "answer": "Elm"}]'


def build_and_import(author, learner, name="."):
    """Return the codes of the build's warnings."""
    result = author.build(name)
    learner.import_package(author.package)
    return [diagnostic.code for diagnostic in result.problems if diagnostic.severity == "warning"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("passwords.csv", PASSWORDS),
        ("logins.csv", "name,url,username,password,note\nbank,https://example.org,me,hunter2,old\n"),
        ("keys.txt", "bank\thunter2\nmail\tswordfish\nshop\tletmein\n"),
        ("grades.md", "# Grades\n\n| Student | Grade |\n|---|---|\n| Ann | hunter2 |\n| Bo | C |\n"),
        ("grades.csv", "Name,English,French\nAnn,A,hunter2\nBo,C,D\n"),
        ("accounts.md", "bank::hunter2\nmail::swordfish\nshop::letmein\n"),
        ("diary.md", "## Why am I sad?\nhunter2\n\n## What next?\nSleep.\n"),
        ("laptop.md", PROBLEMS),
        ("laptop.txt", PROBLEMS.replace("Problem", "Issue")),
        ("laptop.txt", PROBLEMS.replace("Problem: ", "")),
        ("chat.md", PROBLEMS.replace("Problem", "Prompt").replace("Solution", "Response")),
        ("logins.md", "Keyword: bank\nPassword: hunter2\n\nKeyword: mail\nPassword: swordfish\n"),
        ("recovery.json", QUESTIONS),
        ("account.json", f'{{"cards": ["Visa"], "security_questions": {QUESTIONS}}}'),
        ("account.yaml", "bank:\n  recovery:\n    - question: First pet?\n      answer: hunter2\n"),
    ],
)
def test_a_file_that_declares_no_cards_is_skipped_beside_one_that_does(author, learner, name, content):
    author.write(CARDS)
    author.write(content, name)
    assert build_and_import(author, learner) == ["skipped-file"]
    assert learner.get_card_sides() == EXPECTED_SIDES
    assert "hunter2" not in author.lock.read_text()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("words.csv", "Front,Back\nHund,dog\n"),
        ("words.csv", "My words\n\nTERM;Definition\r\nHund;dog\r\n"),
        ("words.csv", "German,English\nHund,dog\n"),
        ("words.txt", "#separator:tab\nHund\tdog\n"),
        ("words.md", "| Question | Answer |\n|---|---|\n| Hund | dog |\n"),
        ("words.md", "#flashcards\n\nHund::dog\n"),
        ("words.md", "---\nformat: headings\n---\n## Hund\ndog\n"),
    ],
)
def test_a_file_that_declares_cards_is_read_and_keeps_private_files_out(author, learner, name, content):
    author.write(content, name)
    author.write(PASSWORDS, "passwords.csv")
    assert build_and_import(author, learner) == ["skipped-file"]
    assert learner.get_card_sides() == [("Hund", "dog")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("more.md", "Front: First pet?\nBack: hunter2\n\nFront: First school?\nBack: Elm\n"),
        ("more.md", "Term: First pet?\nDescription: hunter2\n\nTerm: First school?\nDescription: Elm\n"),
        ("more.md", "1. First pet?\nAnswer: hunter2\n\n2. First school?\nAnswer: Elm\n"),
        ("more.md", f"---\ndeck: More\n---\n{PROBLEMS}"),
        ("more.json", QUESTIONS.replace("question", "front").replace("answer", "back")),
        ("more.json", f'{{"cards": {QUESTIONS}}}'),
        ("my flashcards.json", QUESTIONS),
    ],
)
def test_labels_that_name_both_sides_of_a_card_are_read_beside_other_cards(author, learner, name, content):
    author.write(CARDS)
    author.write(content, name)
    assert build_and_import(author, learner) == []
    assert len(learner.get_card_sides()) == 3


@pytest.mark.parametrize(("name", "content"), [("laptop.md", PROBLEMS), ("quiz.json", QUESTIONS)])
def test_ambiguous_labels_are_read_alone_and_then_kept_by_the_lock_or_the_settings(author, learner, name, content):
    author.write(content, name)
    author.write(PASSWORDS, "passwords.csv")
    assert build_and_import(author, learner) == ["skipped-file"]
    assert len(learner.get_card_sides()) == 2
    author.write(CARDS)
    assert sorted(build_and_import(author, learner)) == ["locked-file", "skipped-file"]
    author.write(f'[files."{name}"]\n', "ankigen.toml")
    assert build_and_import(author, learner) == ["skipped-file"]
    assert len(learner.get_card_sides()) == 3


def test_tables_without_headers_are_read_where_no_file_declares_cards(author, learner):
    author.write("Hund,dog\n", "a.csv")
    author.write("Katze,cat\n", "b.csv")
    assert build_and_import(author, learner) == []
    assert learner.get_card_sides() == [("Hund", "dog"), ("Katze", "cat")]


@pytest.mark.parametrize(("name", "content"), [("words.csv", "Hund,dog\n"), ("words.md", "## Hund\ndog\n")])
def test_the_settings_include_a_file_that_they_name(author, learner, name, content):
    author.write(CARDS)
    author.write(content, name)
    author.write(f'[files."{name}"]\n', "ankigen.toml")
    assert build_and_import(author, learner) == []
    assert learner.get_card_sides() == [*EXPECTED_SIDES, ("Hund", "dog")]


def test_a_readme_and_plain_prose_get_no_warning(author, learner):
    author.write(CARDS)
    author.write("# Deck\n\n## Usage\nBuild it.\n", "README.md")
    author.write("Remember to buy milk.\n", "notes.txt")
    assert build_and_import(author, learner) == []
    assert learner.get_card_sides() == EXPECTED_SIDES


@pytest.mark.parametrize(("name", "content"), [("words.csv", "Hund,dog\n"), ("words.md", "## Hund\ndog\n")])
def test_a_file_in_the_lock_keeps_its_reviews_when_declared_cards_are_added(author, learner, name, content):
    author.write(content, name)
    build_and_import(author, learner)
    learner.review_all_cards()
    author.write(CARDS)
    author.write(content.replace("dog", "the dog"), name)
    assert build_and_import(author, learner) == ["locked-file"]
    assert sorted(learner.get_card_sides()) == [*EXPECTED_SIDES, ("Hund", "the dog")]
    assert learner.get_review_counts() == {"Hund": 1, "Dose?": 0}


def test_prose_remaining_in_a_file_of_the_lock_does_not_become_cards(author, learners):
    author.write(CARDS)
    prose = "Private.\n\n## Summary\nhunter2\n"
    author.write(f"{prose}\nQ: Old?\nA: yes\n", "notes.md")
    author.build()
    author.write(prose, "notes.md")
    learner = learners()
    build_and_import(author, learner)
    assert learner.get_card_sides() == EXPECTED_SIDES


@pytest.mark.parametrize("is_released", [False, True])
def test_excluding_a_file_and_deleting_its_lines_removes_it_from_the_lock(author, learners, is_released):
    author.write(CARDS)
    author.write(PASSWORDS, "passwords.csv")
    author.write('[files."passwords.csv"]\n', "ankigen.toml")
    learner = learners()
    build_and_import(author, learner)
    learner.review_all_cards()
    author.write("", "ankigen.toml")
    assert build_and_import(author, learner) == ["locked-file"]
    if is_released:
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "v1"]):
            run_git(author.directory, *arguments)

    author.write('exclude = ["passwords.csv"]\n', "ankigen.toml")
    lines = author.lock.read_text().splitlines(keepends=True)
    author.lock.write_text("".join(line for line in lines if '"file":"passwords.csv"' not in line))
    assert build_and_import(author, learner) == []
    assert "hunter2" not in author.lock.read_text()
    assert [card.reps for card in learner.find_cards() if extract_text(card.question()) == "Dose?"] == [1]
    new_learner = learners()
    new_learner.import_package(author.package)
    assert new_learner.get_card_sides() == EXPECTED_SIDES


@pytest.mark.parametrize("rule", ["private/", "secret.md", "private/*"])
@pytest.mark.parametrize("prefix", ["", "source/"])
def test_cards_that_git_ignores_are_skipped(author, learner, rule, prefix):
    author.write(CARDS, f"{prefix}cards.md")
    author.write("Q: PIN?\nA: hunter2\n", f"{prefix}private/secret.md")
    author.write(f"**/{rule}\n", ".gitignore")
    author.write('[files."*.md"]\ntags = "all"\n', "ankigen.toml")
    run_git(author.directory, "init")
    assert build_and_import(author, learner, prefix or ".") == ["skipped-file"]
    assert learner.get_card_sides() == EXPECTED_SIDES
    assert "hunter2" not in author.lock.read_text()


def test_front_matter_silences_the_warning_for_a_skipped_file_with_and_without_the_cache(author, learner):
    author.write(CARDS)
    author.write("---\nignore: [skipped-file]\n---\nQ: PIN?\nA: hunter2\n", "secret.md")
    author.write("secret.md\n", ".gitignore")
    run_git(author.directory, "init")
    assert [build_and_import(author, learner) for _ in range(2)] == [[], []]
    assert learner.get_card_sides() == EXPECTED_SIDES


@pytest.mark.parametrize("source", ["private", "private/deep", "private/deep/cards.md"])
def test_a_source_that_git_ignores_is_built(author, learner, source):
    author.write(CARDS, "private/deep/cards.md")
    author.write("private/\n", ".gitignore")
    run_git(author.directory, "init")
    assert build_and_import(author, learner, source) == []
    assert learner.get_card_sides() == EXPECTED_SIDES


def test_the_settings_or_the_lock_include_a_directory_that_git_ignores(author, learner):
    author.write(CARDS, "generated/cards.md")
    author.write("generated/\n", ".gitignore")
    author.write('[files."generated"]\n', "ankigen.toml")
    run_git(author.directory, "init")
    assert build_and_import(author, learner) == []
    author.write("", "ankigen.toml")
    author.write(CARDS.replace("40 g", "4 g"), "generated/cards.md")
    assert build_and_import(author, learner) == ["locked-file"]
    assert learner.get_card_sides() == [("Dose?", "4 g")]


@pytest.mark.parametrize("has_lock", [True, False])
@pytest.mark.parametrize(
    ("name", "content"), [("d.md", CARDS), ("d.csv", "Dose?,40 g\n"), ("d.md", "## Dose?\n40 g\n")]
)
def test_an_export_beside_its_source_is_skipped(author, learner, name, content, has_lock):
    author.write(content, name)
    if has_lock:
        build_and_import(author, learner)
        learner.review_all_cards()
    ankigen.convert(author.directory, author.directory / "cards.tsv")
    author.write(content.replace("40 g", "4 g"), name)
    assert build_and_import(author, learner) == ["skipped-file"]
    assert learner.get_card_sides() == [("Dose?", "4 g")]
    assert learner.get_review_counts() == {"Dose?": int(has_lock)}


def test_an_export_of_another_deck_is_read(author, learner, tmp_path):
    author.write(CARDS)
    (tmp_path / "other").mkdir()
    (tmp_path / "other/words.md").write_text("Q: Hund\nA: dog\n")
    ankigen.convert(tmp_path / "other/words.md", author.directory / "words.tsv")
    assert build_and_import(author, learner) == []
    assert sorted(learner.get_card_sides()) == [*EXPECTED_SIDES, ("Hund", "dog")]


def test_a_file_in_another_encoding_is_a_warning_unless_it_is_the_source_or_in_the_lock(author, learner):
    author.write(CARDS)
    author.write("café closed\n".encode("cp1252"), "log.txt")
    assert build_and_import(author, learner) == ["not-utf8"]
    assert learner.get_card_sides() == EXPECTED_SIDES
    assert author.list_diagnostics("log.txt") == [(1, "error", "not-utf8")]
    author.write("Q: Café?\nA: yes\n".encode("cp1252"))
    assert (1, "error", "not-utf8") in author.list_diagnostics()


@pytest.mark.parametrize("value", ["lecture", "[[Lecture]]", "[lecture, exam]"])
@pytest.mark.parametrize("body", [CARDS, "#flashcards\n\nDose?::40 g\n"])
def test_the_type_of_another_tool_is_a_warning(author, learner, value, body):
    author.write(f"---\ntype: {value}\n---\n{body}")
    author.write(f"---\ntype: {value}\n---\nNo cards here.\n", "prose.md")
    assert build_and_import(author, learner) == ["unknown-type"]
    assert learner.get_card_sides() == EXPECTED_SIDES


def test_a_failure_of_git_is_a_warning(author, learner):
    author.write(CARDS)
    author.write("not a repository\n", ".git")
    assert "git-failed" in build_and_import(author, learner)
    assert learner.get_card_sides() == EXPECTED_SIDES
