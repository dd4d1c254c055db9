import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
import yaml

import ankigen
from ankigen.commands.init import init
from ankigen.config.templates import BUILT_IN_TEMPLATES

COMMIT = "0123456789abcdef0123456789abcdef01234567"
WHEEL = ".github/ankigen-9.9-0*-py3-none-any.whl"


def run_git(directory, *arguments):
    identity = ["-c", "user.name=Author", "-c", "user.email=author@example.invalid", "-c", "core.autocrlf=false"]
    result = subprocess.run(["git", *identity, *arguments], cwd=directory, check=True, capture_output=True, text=True)
    return result.stdout.strip()


def read_files(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


@pytest.fixture
def get_requirement(monkeypatch, tmp_path_factory):
    """Return a function from a `direct_url.json` to the workflow's requirement, which is `WHEEL` for any wheel."""

    def get_requirement(record):
        info = tmp_path_factory.mktemp("info")
        (info / "METADATA").write_text("Metadata-Version: 2.4\nName: ankigen\nVersion: 9.9\n")
        if record:
            (info / "direct_url.json").write_text(json.dumps(record))
        monkeypatch.setattr(metadata, "distribution", lambda _: metadata.Distribution.at(info))
        project = tmp_path_factory.mktemp("project")
        init(project)
        requirement = yaml.safe_load((project / ".github/workflows/deck.yml").read_text())["env"]["ANKIGEN"]
        wheels = list(project.glob(WHEEL))
        assert wheels == (
            [project / requirement] if requirement.endswith("-any.whl") and "@" not in requirement else []
        )
        return WHEEL if wheels else requirement

    return get_requirement


@pytest.mark.parametrize("name", ["my-deck", "new/Bio 101 $(x) #'日本語😀"])
def test_a_new_project_is_clean_and_builds_at_once(run, learner, name):
    assert run("init", name).returncode == 0
    assert run("check", "--strict", cwd=name).stdout == "No problems found.\n"
    assert run("build", "-o", "deck.apkg", cwd=name).returncode == 0
    learner.import_package(f"{name}/deck.apkg")
    learner.assert_collection_is_valid()
    assert learner.list_decks() == [f"{Path(name).name}::First cards"]
    assert len(learner.find_cards()) == 8


def test_git_takes_the_lock_and_not_the_package(monkeypatch):
    created_paths, _ = init("deck")
    monkeypatch.chdir("deck")
    ankigen.build()
    run_git(".", "init")
    run_git(".", "add", ".")
    assert set(run_git(".", "ls-files").split()) == {
        "ankigen.lock",
        *(p.relative_to("deck").as_posix() for p in created_paths),
    }


def test_init_overwrites_nothing():
    created_paths, _ = init("deck")
    for path in created_paths:
        path.write_text("Q: mine\nA: yes\n" if path.suffix == ".md" else "# mine\n")
    before = read_files("deck")
    again, diagnostics = init("deck")
    assert (again, read_files("deck")) == ([], before)
    assert {(diagnostic.severity, diagnostic.code) for diagnostic in diagnostics} == {("notice", "exists")}


@pytest.mark.parametrize("relative_path", ["deck", "deck/source"])
def test_a_directory_with_cards_keeps_its_decks_and_gets_no_sample(monkeypatch, relative_path):
    Path(relative_path).mkdir(parents=True)
    Path(relative_path, "bio.md").write_text("Q: What is ATP?\nA: Fuel\n")
    monkeypatch.chdir("deck")
    ankigen.build()
    init(".")
    assert ankigen.build(locked=True).notes == 1


def test_a_readme_is_not_taken_for_cards():
    Path("README.md").write_text("# My deck\n\nAbout it.\n\n## Use\n\nImport it.\n\n## Licence\n\nFree.\n")
    assert Path("source/cards.md") in init(".")[0]


def test_a_file_in_the_way_is_an_error(run):
    Path("deck").write_text("text")
    for relative_path in ("deck", "deck/below"):
        result = run("init", relative_path)
        assert (result.returncode, result.stdout) == (1, "")
        assert result.stderr.endswith("[unwritable]\n")


def test_a_project_inside_another_repository_is_told_where_workflows_run():
    run_git(".", "init")
    assert "nested-project" in [diagnostic.code for diagnostic in init("deck")[1]]
    assert "nested-project" not in [diagnostic.code for diagnostic in init(".")[1]]


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("https://github.com/o/ankigen.git", "https://github.com/o/ankigen.git"),
        ("ssh://git@gitlab.com/o/ankigen", "https://gitlab.com/o/ankigen"),
        ("https://name:secret@github.com/o/ankigen", None),
        ("https://github.com/o/ankigen?token=secret", None),
        ("https://github.com/o/${{ github.token }}", None),
        ("https://git.example.invalid/o/ankigen", None),
        ("https://github.com.example.invalid/o/ankigen", None),
        ("file:///nowhere/ankigen", None),
    ],
)
def test_only_a_public_address_is_written_and_with_its_commit(get_requirement, url, address):
    requirement = get_requirement({"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}})
    assert requirement == (f"ankigen @ git+{address}@{COMMIT}" if address else WHEEL)


def test_an_archive_is_pinned_by_its_hash(get_requirement):
    url, archive = "https://github.com/o/ankigen/archive/v1.zip", {"hashes": {"sha256": "ab" * 32}}
    assert get_requirement({"url": url, "archive_info": archive}) == f"ankigen @ {url}#sha256={'ab' * 32}"
    assert get_requirement({"url": "file:///nowhere/ankigen.whl", "archive_info": archive}) == WHEEL
    assert get_requirement(None) == WHEEL


def test_a_checkout_gives_its_remote_only_if_that_has_the_running_code(get_requirement):
    checkout = Path("checkout").absolute()
    shutil.copytree(Path(ankigen.__file__).parent, checkout / "ankigen", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(BUILT_IN_TEMPLATES, checkout / "templates")
    record = {"url": checkout.as_uri(), "dir_info": {}}
    for step in (["init"], ["add", "."], ["commit", "-m", "All"], ["remote", "add", "origin", "git@github.com:o/a"]):
        run_git(checkout, *step)
    assert get_requirement(record) == WHEEL
    run_git(checkout, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert get_requirement(record) == f"ankigen @ git+https://github.com/o/a@{run_git(checkout, 'rev-parse', 'HEAD')}"
    (checkout / "ankigen" / "version.py").write_text("__version__ = '10'\n")
    run_git(checkout, "commit", "-am", "Later")
    run_git(checkout, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert get_requirement(record) == WHEEL


def test_without_an_installation_the_one_setting_is_named(monkeypatch):
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.Distribution.from_name("no such package"))
    [diagnostic] = init("deck")[1]
    assert (diagnostic.severity, "`ANKIGEN`" in diagnostic.message) == ("warning", True)
    assert yaml.safe_load(Path("deck/.github/workflows/deck.yml").read_text())["env"]["ANKIGEN"] == ""


def test_a_new_workflow_does_not_install_the_wheel_of_older_code(monkeypatch):
    monkeypatch.setattr("ankigen.scaffold.workflow.find_install_url", lambda _: None)
    workflow_path = Path("deck/.github/workflows/deck.yml")
    for wheel in (b"older code", b"newer code of the same version"):
        monkeypatch.setattr("ankigen.scaffold.workflow.build_wheel", lambda _, wheel=wheel: wheel)
        init("deck")
        requirement = yaml.safe_load(workflow_path.read_text())["env"]["ANKIGEN"]
        assert Path("deck", requirement).read_bytes() == wheel
        workflow_path.unlink()


def test_the_wheel_installs_and_builds_the_same_package(monkeypatch, run):
    pytest.importorskip("pip")
    monkeypatch.setattr("ankigen.scaffold.workflow.find_install_url", lambda _: None)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    [wheel] = [path for path in init("deck")[0] if path.suffix == ".whl"]
    with zipfile.ZipFile(wheel) as archive:
        assert any(b"Requires-Dist: genanki" in archive.read(name) for name in archive.namelist() if "META" in name)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", "site", str(wheel)]
    subprocess.run(pip, check=True, capture_output=True)
    site = {"PYTHONPATH": os.path.abspath("site")}
    command = [sys.executable, "-c", "from ankigen.config.templates import BUILT_IN_TEMPLATES as path; print(path)"]
    assert subprocess.check_output(command, env=os.environ | site, text=True).startswith(site["PYTHONPATH"])
    assert run("build", "-o", "theirs.apkg", cwd="deck", env=site).returncode == 0
    assert run("build", "-o", "ours.apkg", "--locked", cwd="deck").returncode == 0
    assert Path("deck/theirs.apkg").read_bytes() == Path("deck/ours.apkg").read_bytes()
    assert run("init", "again", env=site).returncode == 0
