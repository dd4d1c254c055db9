"""Measures whole processes, and provides the cards that the benchmarks build."""

import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

ANKIGEN = [sys.executable, "-m", "ankigen"]
REPOSITORY_ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(REPOSITORY_ROOT.parent / "shared" / "bench"), str(REPOSITORY_ROOT / "tests")]
corpus = import_module("corpus")

REAL_CARD_COUNT = 10_000


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all processes together
    megabytes: float  # peak resident memory of the largest process


def measure_command(command, working_directory):
    """Run `command` with default settings, and with its cache in `working_directory`."""
    environment = {name: value for name, value in os.environ.items() if name not in ("CI", "PYTHONDONTWRITEBYTECODE")}
    environment["XDG_CACHE_HOME"] = os.path.join(working_directory, ".cache")
    start_time = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=working_directory, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    error_output = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed: {error_output.decode()[-500:]}")
    return Cost(
        seconds=time.perf_counter() - start_time,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        megabytes=usage.ru_maxrss / 1024,
    )


def load_cards(count):
    """Return `count` real (question, answer) pairs. Past the size of the corpus, copies get a distinct prefix."""
    real_cards = corpus.load_real_cards(min(count, REAL_CARD_COUNT))
    cards = list(real_cards)
    for copy_number in range(2, count // REAL_CARD_COUNT + 2):
        cards += [(f"Volume {copy_number}. {question}", answer) for question, answer in real_cards]
    return cards[:count]


def edit_one_question(source_directory):
    path = min(source_directory.glob("*.md"))
    path.write_text(path.read_text("utf-8").replace("?\n", " exactly?\n", 1), "utf-8")


def print_table_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)
