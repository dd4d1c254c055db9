"""ankigen works where it is installed, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.paths import FIXTURES, REPOSITORY_ROOT


def run_python(*arguments, **options):
    process = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.parametrize("origin", ["sdist", "git"])
def test_an_installed_copy_builds_a_deck(origin, tmp_path, learner):
    checkout = tmp_path / "copy"
    for name in ("ankigen", "templates"):
        shutil.copytree(REPOSITORY_ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copyfile(REPOSITORY_ROOT / name, checkout / name)
    if origin == "sdist":
        run_python("-m", "hatchling", "build", "-t", "sdist", cwd=checkout)
        (target,) = (checkout / "dist").iterdir()
    else:
        for arguments in (["init"], ["add", "."], ["commit", "-m", "All"]):
            git_command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
            subprocess.run(git_command, cwd=checkout, check=True, capture_output=True)
        target = f"git+{checkout.as_uri()}"
    run_python("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--target", "site", target)

    def list_files(directory):
        return {path.relative_to(directory) for path in directory.rglob("*") if path.is_file()}

    assert list_files(tmp_path / "site" / "ankigen" / "templates") == list_files(checkout / "templates")
    run_options = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    assert "site" in Path(run_python("-c", "import ankigen; print(ankigen.__file__)", **run_options)).parts
    shutil.copyfile(FIXTURES / "pasted.txt", "pasted.txt")
    run_python("-m", "ankigen", "build", "pasted.txt", **run_options)
    assert len(learner.import_package("pasted.apkg").new) == 5

    # The cache depends on the code of ankigen, and not on other modules installed beside it.
    fingerprint_arguments = ("-c", "from ankigen.project import cache; print(cache.compute_fingerprint(None))")
    fingerprint = run_python(*fingerprint_arguments, **run_options)
    (tmp_path / "site" / "another.py").touch()
    assert run_python(*fingerprint_arguments, **run_options) == fingerprint
    (tmp_path / "site" / "ankigen" / "limits.py").touch()
    assert run_python(*fingerprint_arguments, **run_options) != fingerprint
