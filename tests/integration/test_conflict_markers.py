"""An unresolved merge conflict never reaches the learner."""

import subprocess

import pytest

CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> topic\n"
EXAMPLE = CONFLICT.format("ours", "theirs")


@pytest.mark.parametrize("source", ["directory", "file"])
@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.md", "Q: Dose?\nA:\n" + CONFLICT.format("4 g", "40 g"), 3),
        ("a.md", "Q: Dose?\r\nA: 4 g\r\n>>>>>>> topic\r\n", 3),
        ("a.md", "Q: Sum?\nA: $$\n" + CONFLICT.format("x^2", "x^3") + "$$\n", 3),
        ("a.md", "Q: Code?\nA: ```\nx\n```\n" + EXAMPLE + "\nQ: More?\nA: ```\ny\n```\n", 5),
        ("a.md", "---\n" + CONFLICT.format("deck: A", "deck: B") + "---\nQ: Dose?\nA: 4 g\n", 2),
        ("a.md", "## Dose?\n" + CONFLICT.format("4 g", "40 g"), 2),
        ("a.md", "#flashcards\n" + CONFLICT.format("Dose?::4 g", "Dose?::40 g"), 2),
        ("a.csv", "Front,Back\n" + CONFLICT.format("Dose?,4 g", "Dose?,40 g"), 2),
        ("a.txt", "1\nQ\nDose?\n\nA\n" + CONFLICT.format("4 g", "40 g"), 6),
    ],
)
def test_conflict_markers_are_an_error(author, name, content, line, source):
    author.write(content, name)
    assert author.list_diagnostics(name if source == "file" else ".") == [(line, "error", "merge-conflict")]
    assert not author.package.exists()


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.md", f"Q: Conflict?\nA:\n```\n{EXAMPLE}```\n", "<<<<<<< HEAD"),
        ("a.md", f"Q: Conflict?\nA: ~~~text\n{EXAMPLE}~~~\n", ">>>>>>> topic"),
        ("a.md", f"## Conflict?\n```\n{EXAMPLE}```\n", "<<<<<<< HEAD"),
        ("a.csv", f'Front,Back\nConflict?,"```\n{EXAMPLE}```"\n', "<<<<<<< HEAD"),
        ("a.md", "Q: Underline?\nA: Heading\n=======\n", "======="),
    ],
)
def test_an_example_of_a_conflict_is_text(author, learner, name, content, expected):
    author.write(content, name)
    author.build()
    learner.import_package(author.package)
    [(_, answer)] = learner.get_card_sides()
    assert expected in answer


def test_a_conflict_inside_a_code_block_is_an_error_while_git_lists_it(author):
    def run_git(*arguments):
        identity = ["-c", "user.name=Author", "-c", "user.email=author@example.org"]
        return subprocess.run(["git", *identity, *arguments], cwd=author.directory, capture_output=True).returncode

    def commit_code(code):
        author.write(f"Q: Code?\nA:\n```\n{code}\n```\n")
        assert run_git("add", ".") == run_git("commit", "-m", code) == 0

    run_git("init", "-b", "main")
    commit_code("base")
    run_git("checkout", "-b", "topic")
    commit_code("theirs")
    run_git("checkout", "main")
    commit_code("ours")
    assert run_git("merge", "topic") == 1
    assert author.list_diagnostics() == [(4, "error", "merge-conflict")]
