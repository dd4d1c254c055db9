"""Locations that the tests read."""

from pathlib import Path

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
FIXTURES = REPOSITORY_ROOT / "tests" / "fixtures"
SHARED_DIRECTORY = REPOSITORY_ROOT.parent / "shared"
