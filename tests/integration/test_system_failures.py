"""A build continues with a warning if git or file locking fails."""

import errno

import pytest
from support.git import run_git


@pytest.fixture
def repository(author):
    author.write("Q: dog\nA: chien")
    author.build()
    run_git(author.directory, "init")
    return author.directory


def assert_builds_with_warning(author, learner, code):
    result = author.build()
    assert {(diagnostic.severity, diagnostic.code) for diagnostic in result.problems} == {("warning", code)}
    learner.import_package(result.output)
    assert learner.get_card_sides() == [("dog", "chien")]


def test_a_repository_without_commits_tags_or_a_released_lock_is_no_failure(author, repository):
    for arguments in (["status"], ["add", "cards.md"], ["commit", "-m", "Add cards"], ["tag", "v1"]):
        run_git(repository, *arguments)
        assert author.list_diagnostics() == []


@pytest.mark.parametrize("ci", ["", "true"])
def test_a_git_error_is_a_warning(author, learner, repository, monkeypatch, ci):
    monkeypatch.setenv("CI", ci)
    (repository / ".git" / "config").write_text("[unterminated")
    assert_builds_with_warning(author, learner, "git-failed")


def test_a_missing_git_executable_is_a_warning(author, learner, repository, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert_builds_with_warning(author, learner, "git-failed")


def test_a_flock_error_is_a_warning(author, learner, monkeypatch):
    fcntl = pytest.importorskip("fcntl")

    def raise_no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", raise_no_locks)
    author.write("Q: dog\nA: chien")
    assert_builds_with_warning(author, learner, "flock-failed")
