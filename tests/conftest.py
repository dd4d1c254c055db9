import os
import shutil
import subprocess
import sys
import time

import pytest
from hypothesis import HealthCheck, settings
from support.learner import Author, Learner
from support.paths import SHARED_DIRECTORY

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def isolate_environment(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in a directory of its own, with an empty cache, outside CI."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    for name in ("CI", "SOURCE_DATE_EPOCH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def learners(tmp_path_factory):
    """Creates learners, each with an empty collection."""
    created_learners = []

    def create_learner():
        if (
            created_learners
        ):  # Anki numbers its stock note types from the current millisecond, and two people never share an id
            time.sleep(0.02)
        created_learners.append(Learner(tmp_path_factory.mktemp("learner")))
        return created_learners[-1]

    yield create_learner
    for learner in created_learners:
        learner.col.close()


@pytest.fixture
def learner(learners):
    return learners()


@pytest.fixture
def author(tmp_path):
    return Author(tmp_path / "deck")


@pytest.fixture
def run():
    """Runs the command line in a process of its own."""

    def run(*arguments, env=(), **options):
        command = [sys.executable, "-m", "ankigen", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | dict(env), **options)

    return run


@pytest.fixture(scope="session")
def shared():
    """Other people's decks, which lie beside the checkout and not in it."""
    directory = SHARED_DIRECTORY
    if not (directory / "lecture.txt").is_file():
        pytest.skip("there is no ../shared")
    return directory


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))), None)
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        yield launched
        launched.close()
