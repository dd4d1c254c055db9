import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support.paths import REPOSITORY_ROOT

import ankigen

REVERSED = "<!-- type: reversed -->\n"


def check(author, text=None):
    if text is not None:
        author.write(text)
    return [(diagnostic.line, diagnostic.code) for diagnostic in ankigen.check(author.directory)]


@pytest.mark.parametrize(
    ("text", "line", "code"),
    [
        ("Q: a\nA: fine\n$\\frac{1}$\n", 3, "bad-tex"),
        ("Q: a\nA: b\n\nC: nothing is hidden\n", 4, "no-deletion"),
        ("Q: a\nA:\n```\ncode\n\nQ: b\nA: c\n", 3, "unclosed"),
        ("Q: a\nA:\n$$\nx\n\nQ: b\nA: c\n", 3, "unclosed"),
        ("Q: a\nA: b\n<!-- tgas: x -->\n", 3, "unknown-option"),
        ("Q: a\nA: b\n<!-- deck: Bio -->\n\nQ: c\nA: d\n<!-- deck: bio -->\n", 5, "deck-case"),
        ("Q: a\nA: ![](gone.png)\n", 2, "bad-media"),
    ],
)
def test_check_reports_what_a_build_does(author, text, line, code):
    assert check(author, text) == [(line, code)]
    assert [(line, code) for line, _, code in author.list_diagnostics()] == [(line, code)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Q: What (really is it?\nA: b\n", 1),
        ("Q: a\nA: one\ntwo words) here\n", 3),
        ("Q: a\nA:\n\nfirst [second\n", 4),
        ("Q: a\nA:\n```\nf(\n(\n```\n$$\nx\n$$\nthen (this\n", 10),
        ("Q: a\nA: b\nExtra: (see `x`\n", 3),
        ("Q: a\nA: see `code`) here\n", 2),
        ("Q: a\nA: a hidden `)` (closes `)` nothing\n", 2),
        ("C: {{c1::one::a\nhint}} and\n(two\n", 3),
        ("C: It is {{c1::the mean (average}}.\n", 1),
        ("---\ntype: vocab\n---\nWord: Hund\nMeaning: dog (animal\n", 5),
    ],
)
def test_an_unbalanced_bracket_is_found_on_its_line(author, text, line):
    assert check(author, text) == [(line, "unbalanced-bracket")]


@pytest.mark.parametrize(
    "card",
    [
        "Q: a\nA: 1) mix 2) heat, on [0, 1) :)",
        "Q: a\nA: `print(` and $\\left(x\\right.$ and \\(f(\\)",
        "Q: a\nA:\n```c\nif (x) {\n```",
        "Q: a\nA:\n```{=html}\n<i>open (here</i>\n```",
        "Q: a\nA: <code>main(</code> and <kbd>x[</kbd>",
        "Q: a\nA: (see https://example.org/Set_(mathematics)) and [this](https://example.org/a_(b))",
        "Q: a\nA: the range [$a_{n}$, $b_{n}$)",
        "C: The mean {{c1::(or}} average) of {{c2::$\\frac{a}{b^{2}}$}}",
        "C: hashcards hide [this (too)]",
    ],
)
def test_brackets_that_are_not_reported(author, card):
    assert check(author, card) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Q: dog\nA: Hund\n", "Q: dog\nA: Köter\n"),
        ("Q: What is  the mean?\nA: An average\n", "Q: what is the **mean**\nA: an average.\n"),
        (f"Q: big\nA: groß\n{REVERSED}", f"Q: large\nA: groß\n{REVERSED}"),
        (f"Q: dog\nA: Hund\n{REVERSED}", "Q: Hund\nA: dog\n"),
        ("Q: Hund\nA: hound\n", f"Q: dog\nA: Hund\n{REVERSED}"),
        ("Q: ![](one.png)\nA: a\n", "Q: ![](copy.png)\nA: b\n"),
        ("C: {{Paris}} is in France\n", "C: {{c2::Lyon}} is in France\n"),
        ("C: {{a}} and {{b}}\n", "C: a and {{b}}\n"),
        ("Word: Hund\nMeaning: dog\n<!-- type: vocab -->\n", "Word: Köter\nMeaning: dog\n<!-- type: vocab -->\n"),
        ("Q: dog\nA: Hund\n<!-- deck: G::1 -->\n", "Q: dog\nA: Hund\n<!-- deck: G::2 -->\n"),
        ("Q: What is a prior?\nA: x\n<!-- deck: G::1 -->\n", "Q: What is a prior?\nA: y\n<!-- deck: G::2 -->\n"),
    ],
)
def test_a_duplicate_question_names_the_first(author, first, second):
    author.write(b"picture", "one.png")
    author.write(b"picture", "copy.png")
    author.write(f"{first}\n{second}")
    [diagnostic] = ankigen.check(author.directory)
    assert (diagnostic.line, diagnostic.severity, diagnostic.code) == (
        first.count("\n") + 2,
        "warning",
        "duplicate-question",
    )
    assert "at line 1 " in diagnostic.message


@pytest.mark.parametrize(
    "text",
    [
        "Q: dog\nA: Hund\n\nQ: Hund\nA: dog\n",
        "Q: one?\nA: True\n\nQ: two?\nA: True\n",
        f"Q: piano\nA: piano\n{REVERSED}",
        "Q: Σ\nA: sigma\n\nQ: σ\nA: sigma\n",
        "Q: What does `ls -r` do?\nA: reverse\n\nQ: What does `ls -R` do?\nA: recurse\n",
        "Q: The **cat** sat down\nA: noun\n\nQ: The cat **sat** down\nA: verb\n",
        "Q: What is this? ![](a/x.png)\nA: a\n\nQ: What is this? ![](b/x.png)\nA: a\n",
        "C: {{Paris}} is in France\n\nC: Paris is in {{France}}\n",
        "C: {{der::male}} Leiter\n\nC: {{die::female}} Leiter\n",
        "Q: dog\nA: chien\n<!-- deck: L::French -->\n\nQ: dog\nA: cane\n<!-- deck: L::Italian -->\n",
        "Q: piano?\nA: piano\n<!-- deck: French -->\n\nQ: piano?\nA: piano\n<!-- deck: Italian -->\n",
    ],
)
def test_questions_that_are_no_duplicates(author, text):
    author.write(b"one", "a/x.png")
    author.write(b"two", "b/x.png")
    assert check(author, text) == []


def test_a_duplicate_in_another_file_counts_unless_the_language_differs(author):
    author.write("Q: piano\nA: piano\n", "a.md")
    author.write("Q: piano\nA: piano\n", "b.md")
    [diagnostic] = ankigen.check(author.directory)
    assert f"{Path('deck/a.md')}:1" in diagnostic.message
    author.write("---\nlang: it\n---\nQ: piano\nA: piano\n", "b.md")
    assert check(author) == []


def test_a_warning_is_silenced_by_its_code(author):
    source_text = "Q: same\nA: a (b\n{}\nQ: same\nA: c (d\n"
    assert [line for line, _ in check(author, source_text.format(""))] == [2, 4, 5]
    assert check(author, source_text.format("<!-- ignore: unbalanced-bracket duplicate-question -->\n")) == [
        (6, "unbalanced-bracket")
    ]
    assert check(author, "---\nignore: [unbalanced-bracket]\n---\n" + source_text.format("")) == [
        (7, "duplicate-question")
    ]
    author.write('ignore = ["unbalanced-bracket", "duplicate-question", "no-deletion"]', "ankigen.toml")
    assert check(author, source_text.format("") + "\nC: errors stay\n") == [(7, "no-deletion")]


def test_one_run_reports_errors_and_lint_warnings_and_writes_nothing(author):
    assert check(author, "C: {{c1::open\n\nC: none\n\nC: none\n\nQ: a (b\nA: c\n") == [
        (1, "bad-cloze"),
        (3, "no-deletion"),
        (5, "no-deletion"),
        (7, "unbalanced-bracket"),
    ]
    assert [path.name for path in Path().rglob("*")] == ["deck", "cards.md"]


@pytest.mark.parametrize(
    "directory", [REPOSITORY_ROOT / "source", *sorted((REPOSITORY_ROOT / "examples").glob("*/"))], ids=str
)
def test_the_repository_decks_are_clean(directory):
    assert ankigen.check(directory) == []


def test_the_lecture_has_two_unclosed_brackets(shared):
    lecture = shutil.copy(shared / "lecture.txt", ".")
    starts = [note.line for note in ankigen.read(lecture)]
    cards = [(sum(start <= p.line for start in starts), p.code) for p in ankigen.check(lecture)]
    assert cards == [(56, "unbalanced-bracket"), (61, "unbalanced-bracket")]


def test_text_goes_to_stderr_and_strict_fails_on_a_warning(author, run):
    author.write("Q: a (b\nA: c\n")
    result = run("check", "deck")
    assert (result.returncode, result.stdout) == (0, "")
    assert result.stderr.startswith(f"{Path('deck/cards.md')}:1: warning: ")
    assert result.stderr.endswith("[unbalanced-bracket]\nFound 1 warning.\n")
    assert run("check", "deck", "--strict").returncode == 1
    author.write("Q: a\nA: c\n")
    result = run("check", "deck", "--strict")
    assert (result.returncode, result.stdout, result.stderr) == (0, "No problems found.\n", "")


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("other.md", b"", "missing"),
        ("cards.md", b"Q: \xe9\nA: b", "not-utf8"),
        ("ankigen.toml", b"deck = ", "bad-setting"),
        ("ankigen.lock", b"junk", "bad-lock"),
    ],
)
def test_json_holds_every_kind_of_failure(author, run, name, content, code):
    author.write("Q: a\nA: b\n", "cards.md" if code != "missing" else name)
    author.write(content, name)
    result = run("check", "deck/cards.md", "--format", "json")
    [diagnostic] = json.loads(result.stdout)
    assert list(diagnostic) == ["path", "line", "severity", "code", "message", "end_line"]
    assert (result.returncode, diagnostic["severity"], diagnostic["code"], result.stderr) == (1, "error", code, "")


def test_annotations_are_escaped_and_name_files_from_the_repositorys_root(author, run):
    subprocess.run(["git", "init"], check=True, capture_output=True)
    author.write("Q: 100%0A (b\nA: c\n", "a,b%.md")
    result = run("check", "--format", "github", cwd=author.directory)
    [line] = result.stdout.splitlines()
    assert line.startswith('::warning file=deck/a%2Cb%25.md,line=1,title=unbalanced-bracket::in "100%250A (b"')
    assert run("check", "gone", "--format", "github").stdout.startswith("::error file=gone,title=missing::")
