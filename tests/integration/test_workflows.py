"""The workflows' shell steps, run against a local repository with stand-ins for `gh` and pip."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml
from support.git import run_git
from support.paths import REPOSITORY_ROOT

import ankigen
from ankigen.cli.arguments import create_parser
from ankigen.commands.init import init
from ankigen.scaffold.workflow import render_workflow

PERU = "Q: What is the captial of Peru?\nA: Lima\n\n"
NILE = "Q: Which river flows through Cairo?\nA: The Nile\n\n"
ALPS = "Q: Which range holds Mont Blanc?\nA: The Alps\n\n"

# A release is a directory with its files, its body and, while it is a draft, the file `draft`. GH_FAILURE is a pattern
# for the calls that fail, and IMMUTABLE makes published releases immutable. The messages are those of gh and GitHub,
# including "release not found" for a server error.
GH = """
import argparse, json, os, pathlib, re, shutil, subprocess, sys, urllib.parse
parser = argparse.ArgumentParser()
for option in ("--json", "--jq", "--title", "--notes-file", "--draft", "--limit"):
    parser.add_argument(option)
for switch in ("--verify-tag", "--clobber"):
    parser.add_argument(switch, action="store_true")
parser.add_argument("words", nargs="*", default=["all"])
command, arguments = sys.argv[2], parser.parse_args(sys.argv[3:])
tag, *files = arguments.words
release = pathlib.Path(os.environ["RELEASES"], urllib.parse.quote(tag, safe=""))
draft = release / "draft"
def print_json(value):
    sys.exit(subprocess.run(["jq", "--raw-output", arguments.jq], input=json.dumps(value), text=True).returncode)
if sys.argv[1] != "release" or not os.environ.get("GH_TOKEN"):
    sys.exit("gh: refused")
if re.fullmatch(os.environ.get("GH_FAILURE", ""), f"{command} {tag}"):
    sys.exit("release not found" if command == "view" else "HTTP 502: Bad Gateway")
if command == "list":
    print_json([{"tagName": urllib.parse.unquote(path.name)} for path in release.parent.glob("*")])
if release.exists() == (command == "create"):
    sys.exit("a release with the same tag name already exists" if release.exists() else "release not found")
if command == "upload" and os.environ.get("IMMUTABLE") and not draft.exists():
    sys.exit("HTTP 422: Cannot upload assets to an immutable release.")
release.mkdir(parents=True, exist_ok=True)
for file in files:
    shutil.copy(file, release)
if arguments.notes_file:
    shutil.copy(arguments.notes_file, release / "body")
if arguments.draft == "false":
    draft.unlink()
if arguments.json:
    assets = [{"name": name} for name in os.listdir(release) if name not in ("body", "draft")]
    values = {"assets": assets, "body": (release / "body").read_text(), "isDraft": draft.exists()}
    print_json({key: values[key] for key in arguments.json.split(",")})
"""


class GitHub:
    """A project made by `init`, its remote, and a runner."""

    def __init__(self, root_directory):
        self.root_directory, self.local, self.remote, self.releases = (
            root_directory,
            root_directory / "geo",
            root_directory / "remote.git",
            root_directory / "releases",
        )
        init(self.local)
        self.workflow = yaml.safe_load((self.local / ".github/workflows/deck.yml").read_text())
        run_git(root_directory, "init", "--bare", "-b", "main", "remote.git")
        run_git(self.local, "init", "-b", "main")
        run_git(self.local, "remote", "add", "origin", self.remote)
        (root_directory / "bin").mkdir()
        (root_directory / "gh.py").write_text(GH)
        python = shlex.quote(sys.executable)
        self.write_executable("gh", f'exec {python} {shlex.quote(str(root_directory / "gh.py"))} "$@"')
        self.write_executable("ankigen", f'exec {python} -m ankigen "$@"')
        self.write_executable("python", 'echo "python $*"')

    def write_executable(self, name, script, directory="bin"):
        (self.root_directory / directory / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.root_directory / directory / name).chmod(0o755)

    def push(self, cards, build=False):
        """Without a build, this is an edit in the browser."""
        self.pull()
        (self.local / "source/cards.md").write_text(cards)
        if build:
            ankigen.build(self.local / "source", self.root_directory / "local.apkg")
        run_git(self.local, "add", ".")
        run_git(self.local, "commit", "-m", "Edit")
        run_git(self.local, "push", "origin", "main")

    def pull(self):
        if run_git(self.remote, "branch"):
            run_git(self.local, "pull", "--no-rebase", "--no-edit", "origin", "main")

    def publish_release(self, tag):
        self.pull()
        run_git(self.local, "tag", "-a", "-m", "Release", tag)
        run_git(self.local, "push", "origin", f"refs/tags/{tag}")
        return self.run("release", f"refs/tags/{tag}")

    def run(self, job, ref="refs/heads/main"):
        """Whether the job passed. `log` holds what it printed."""
        temp = Path(tempfile.mkdtemp(dir=self.root_directory))
        run_git(temp, "clone", self.remote, "work")
        run_git(temp / "work", "checkout", "--detach", ref)
        env = os.environ | self.workflow["env"] | {"CI": "true", "GITHUB_REF": ref, "RELEASES": str(self.releases)}
        env |= {"RUNNER_TEMP": str(temp), "GITHUB_OUTPUT": str(temp / "output"), "GH_TOKEN": ""}
        env["PATH"] = f"{self.root_directory / 'bin'}{os.pathsep}{env['PATH']}"
        context, self.log = {"github.token": "token", "github.repository": "owner/geo"}, ""
        for step in self.workflow["jobs"][job]["steps"]:
            if "run" in step:
                step_env = {name: context[value.strip("${} ")] for name, value in step.get("env", {}).items()}
                command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
                result = subprocess.run(command, cwd=temp / "work", env=env | step_env, capture_output=True, text=True)
                self.log += result.stdout + result.stderr
                if result.returncode:
                    return False
            if "id" in step:
                name, _, value = (temp / "output").read_text().strip().partition("=")
                context[f"steps.{step['id']}.outputs.{name}"] = value
        return True

    def create_release_in_browser(self, tag, is_draft=False, files=()):
        (self.releases / tag).mkdir(parents=True)
        for name in [*files, "body", *["draft"] * is_draft]:
            (self.releases / tag / name).write_text("Good luck in the exam!")

    def read_release_body(self, tag):
        return (self.releases / tag / "body").read_text()


@pytest.fixture
def github(tmp_path, monkeypatch):
    if sys.platform != "linux" or not shutil.which("jq"):
        pytest.skip("the deck's jobs run on Linux, and the stand-in for gh needs jq")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return GitHub(tmp_path)


def test_two_releases_reach_a_learner_who_keeps_every_review(github, learner):
    github.push(PERU + NILE)
    assert github.run("lock"), github.log
    assert f"python -m pip install --quiet {github.workflow['env']['ANKIGEN']}\n" in github.log
    assert github.publish_release("v1"), github.log
    assert "The first release, with 2 notes" in github.read_release_body("v1")
    learner.import_package(github.releases / "v1/geo.apkg")
    learner.review_all_cards()

    github.push(PERU.replace("captial", "capital") + ALPS)
    assert github.run("check"), github.log
    assert github.run("lock"), github.log
    assert run_git(github.remote, "show", "--format=%s", "--name-only", "main") == "Update ankigen.lock\n\nankigen.lock"
    assert github.publish_release("v2"), github.log
    assert "1 new, 1 changed, 0 moved, 1 removed" in github.read_release_body("v2")
    learner.import_package(github.releases / "v2/geo.apkg")
    learner.col.remove_notes(learner.col.find_notes(re.search("```\n(.*)", github.read_release_body("v2"))[1]))
    assert learner.get_review_counts() == {"What is the capital of Peru?": 1, "Which range holds Mont Blanc?": 0}
    learner.assert_collection_is_valid()

    tip = run_git(github.remote, "rev-parse", "main")
    assert github.run("lock"), github.log
    assert run_git(github.remote, "rev-parse", "main") == tip


def test_a_tag_with_a_stale_lock_releases_nothing_and_the_next_notes_cover_it(github):
    github.push(PERU)
    assert not github.publish_release("v0")
    github.push(PERU + NILE, build=True)
    assert github.publish_release("v1"), github.log
    github.push(PERU + NILE + ALPS, build=True)
    github.push(PERU + ALPS)
    assert not github.publish_release("v2")
    assert "::error::Nothing was released" in github.log
    assert github.run("lock"), github.log
    assert github.publish_release("v3"), github.log
    assert sorted(os.listdir(github.releases)) == ["v1", "v3"]
    assert "1 new, 0 changed, 0 moved, 1 removed" in github.read_release_body("v3")


def test_a_revert_that_took_the_lock_back_is_released_only_once_it_can_land(github, learner):
    github.push(PERU, build=True)
    github.push(PERU.replace("Lima", "Cusco"), build=True)
    assert github.publish_release("v1"), github.log
    learner.import_package(github.releases / "v1/geo.apkg")
    run_git(github.local, "revert", "--no-edit", "HEAD")
    run_git(github.local, "push", "origin", "main")
    assert not github.publish_release("v2")
    assert github.run("lock"), github.log
    assert github.publish_release("v3"), github.log
    learner.import_package(github.releases / "v3/geo.apkg")
    assert learner.get_card_sides() == [("What is the captial of Peru?", "Lima")]


def test_the_lock_job_starts_again_when_somebody_pushes_meanwhile(github):
    github.push(PERU)
    (github.local / "source/cards.md").write_text(PERU + NILE)
    run_git(github.local, "commit", "-am", "Meanwhile")
    build = (github.root_directory / "bin/ankigen").read_text().split("\n")[1]
    race = f"git -C {shlex.quote(str(github.local))} push origin main"
    github.write_executable("ankigen", f'if [ "$1" = build ]; then {race}; fi\n{build}')
    assert github.run("lock"), github.log
    assert run_git(github.remote, "log", "--format=%s", "main").split("\n") == [
        "Update ankigen.lock",
        "Meanwhile",
        "Edit",
    ]
    assert "Cairo" in run_git(github.remote, "show", "main:ankigen.lock")


def test_an_authors_lock_merges_with_the_workflows(github, learner):
    github.push(PERU + NILE)
    ankigen.build(github.local / "source", "first.apkg")
    learner.import_package("first.apkg")
    assert github.run("lock"), github.log
    (github.local / "source/cards.md").write_text(PERU + NILE + ALPS)
    ankigen.build(github.local / "source", "second.apkg")
    run_git(github.local, "add", ".")
    run_git(github.local, "commit", "-m", "Before pulling")
    github.pull()
    run_git(github.local, "push", "origin", "main")
    assert github.run("lock"), github.log
    assert github.publish_release("v1"), github.log
    assert len(learner.import_package(github.releases / "v1/geo.apkg").new) == 1


def test_a_protected_branch_gets_advice(github):
    github.push(PERU)
    github.write_executable("pre-receive", "exit 1", "remote.git/hooks")
    assert not github.run("lock")
    assert "::error::Cannot push ankigen.lock" in github.log


def test_a_pull_request_gets_annotations(github):
    github.push(PERU + "C: nothing hidden\n")
    assert not github.run("check")
    assert "\n::error file=source/cards.md,line=4,title=no-deletion::" in github.log


def test_a_missing_address_names_the_setting(github):
    github.push(PERU)
    github.workflow["env"]["ANKIGEN"] = ""
    assert not github.run("check")
    assert github.log.startswith("::error::Cannot install ankigen. At the top of this workflow, set ANKIGEN")


def test_a_tags_name_is_only_a_name(github):
    github.push(PERU, build=True)
    assert github.publish_release("term/$(false)'\";&1"), github.log
    github.push(PERU + NILE, build=True)
    assert github.publish_release("v2"), github.log
    assert os.listdir(github.releases / "term%2F%24%28false%29%27%22%3B%261")
    assert "1 new, 0 changed" in github.read_release_body("v2")


def test_a_release_made_in_the_browser_keeps_its_authors_words_however_often_the_job_runs(github):
    github.push(PERU, build=True)
    github.create_release_in_browser("v1")
    assert github.publish_release("v1"), github.log
    body = github.read_release_body("v1")
    assert body.startswith("Good luck in the exam!\n\n<!-- ankigen -->\n\nThe first release")
    assert github.run("release", "refs/tags/v1"), github.log
    assert (github.read_release_body("v1"), sorted(os.listdir(github.releases / "v1"))) == (body, ["body", "geo.apkg"])


@pytest.mark.parametrize("failing_call", ["list all", "view v1", "create v2"])
def test_a_failure_of_gh_fails_the_job_and_publishes_nothing(github, monkeypatch, failing_call):
    github.push(PERU, build=True)
    github.create_release_in_browser("v1", files=["geo.apkg"])
    run_git(github.local, "tag", "v1")
    run_git(github.local, "push", "origin", "v1")
    github.push(PERU + NILE, build=True)
    monkeypatch.setenv("GH_FAILURE", failing_call)
    assert not github.publish_release("v2")
    assert re.search("HTTP 502|::error::Cannot look up", github.log)
    assert os.listdir(github.releases) == ["v1"]


def test_a_draft_is_not_the_last_release(github):
    github.push(PERU, build=True)
    assert github.publish_release("v1"), github.log
    github.push(PERU + NILE, build=True)
    github.create_release_in_browser("v2", is_draft=True, files=["geo.apkg"])
    run_git(github.local, "tag", "v2")
    run_git(github.local, "push", "origin", "v2")
    github.push(PERU + NILE + ALPS, build=True)
    assert github.publish_release("v3"), github.log
    assert "2 new, 0 changed" in github.read_release_body("v3")


def test_an_immutable_release_is_published_from_its_draft_and_survives_another_run(github, monkeypatch):
    monkeypatch.setenv("IMMUTABLE", "1")
    github.push(PERU, build=True)
    github.create_release_in_browser("v1", is_draft=True)
    assert github.publish_release("v1"), github.log
    assert sorted(os.listdir(github.releases / "v1")) == ["body", "geo.apkg"]
    assert github.read_release_body("v1").startswith("Good luck in the exam!\n\n<!-- ankigen -->\n\nThe first release")
    assert github.run("release", "refs/tags/v1"), github.log


def test_an_immutable_release_without_its_package_gets_advice(github, monkeypatch):
    monkeypatch.setenv("IMMUTABLE", "1")
    github.push(PERU, build=True)
    github.create_release_in_browser("v1")
    assert not github.publish_release("v1")
    assert "::error::This release is immutable, so geo.apkg cannot be added" in github.log
    assert github.read_release_body("v1") == "Good luck in the exam!"


def test_every_project_of_a_repository_is_locked_and_released_with_its_own_notes(github, learner):
    table = github.local / "data/words.csv"
    table.parent.mkdir()
    table.write_text("English,German,Japanese\ndog,Hund,犬\ncat,Kaze,猫\n")
    for directory, language in (("de", "German"), ("日本語", "Japanese")):
        (github.local / directory).mkdir()
        (github.local / directory / "ankigen.toml").write_text(
            f'deck = "{language}"\ninclude = ["../data/words.csv"]\n'
            f'columns = {{ English = "Front", {language} = "Back", "*" = "skip" }}\n'
        )
    github.push(PERU)
    assert github.run("lock"), github.log
    assert github.publish_release("v1"), github.log
    table.write_text(table.read_text().replace("Kaze", "Katze"))
    github.push(PERU)
    assert github.run("lock"), github.log
    assert github.publish_release("v2"), github.log

    _, *sections = re.split(r"(?m)^# `(.*)`\n", github.read_release_body("v2"))
    notes_by_package = dict(zip(sections[::2], sections[1::2], strict=True))
    assert len(notes_by_package) == 3
    assert [package for package, notes in notes_by_package.items() if "No changes" not in notes] == ["geo-de.apkg"]
    for package in sorted(notes_by_package):
        learner.import_package(github.releases / "v2" / package)
    assert learner.get_card_sides("deck:German") == [("dog", "Hund"), ("cat", "Katze")]
    assert learner.get_card_sides("deck:Japanese") == [("dog", "犬"), ("cat", "猫")]


def test_an_error_in_one_project_is_annotated_and_the_others_are_still_checked(github):
    for directory in ("a", "b"):
        (github.local / directory).mkdir()
        (github.local / directory / "ankigen.toml").write_text("")
        (github.local / directory / "cards.md").write_text(PERU + "C: nothing hidden\n")
    github.push(PERU)
    assert not github.run("check")
    assert re.findall(r"::error file=([^,]*)", github.log) == ["a/cards.md", "b/cards.md"]


def test_notes_too_long_for_the_page_are_attached(github):
    (github.local / "templates").mkdir()
    (github.local / "templates/release-notes.md.j2").write_text("{{ 'x' * 130000 }}")
    github.push(PERU, build=True)
    assert github.publish_release("v1"), github.log
    assert "read release-notes.md" in github.read_release_body("v1")
    assert (github.releases / "v1/release-notes.md").stat().st_size > 130000


def test_pull_requests_can_write_nothing_and_no_script_holds_an_expression():
    for path in (REPOSITORY_ROOT / ".github/workflows").iterdir():
        workflow = yaml.safe_load(path.read_text())
        assert workflow["permissions"] == {"contents": "read"}
        assert "pull_request_target" not in workflow[True]  # YAML reads `on` as true
        for job in workflow["jobs"].values():
            assert "permissions" not in job or re.search("refs/(heads|tags)/", job["if"])
            assert not any("${{" in step.get("run", "") for step in job["steps"])


def test_the_repository_deck_is_released_by_the_workflow_that_init_writes():
    workflow_text = (REPOSITORY_ROOT / ".github/workflows/deck.yml").read_text()
    assert workflow_text == render_workflow(".", "bayesian-inference.apkg", ["examples", "tests"])


def test_actionlint_accepts_every_workflow():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    init("deck")
    workflows = ["deck/.github/workflows/deck.yml", *(REPOSITORY_ROOT / ".github/workflows").iterdir()]
    result = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_the_pre_commit_hooks_run_commands_that_exist():
    hooks = yaml.safe_load((REPOSITORY_ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [create_parser().parse_args(hook["entry"].split()[1:]).command for hook in hooks] == ["check", "build"]
    assert not any(hook["pass_filenames"] for hook in hooks)
