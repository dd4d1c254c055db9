"""Times `ankigen sync` against a rebuild of the same real cards, in one run.

    python benchmarks/sync.py URL [NOTE_COUNT]

URL is the AnkiConnect address of an Anki with an empty scratch profile: the benchmark adds its notes there.
Runs alternate, and the best of each type counts.
"""

import sys
import tempfile
from pathlib import Path

from measurement import ANKIGEN, corpus, load_cards, measure_command, print_table_row

RUN_COUNT = 7
DEFAULT_NOTE_COUNT = 2_600


def edit_one_answer(source_directory):
    path = min(source_directory.glob("*.md"))
    path.write_text(path.read_text("utf-8").replace("\nA: ", "\nA: Yes. ", 1), "utf-8")


def measure_seconds(url, note_count):
    """Return the times of the first sync, a sync with no change, a sync of one edit, and a rebuild after one edit."""
    sync_command = [*ANKIGEN, "sync", "--url", url]
    with tempfile.TemporaryDirectory() as directory:
        source_directory = corpus.write(Path(directory, "source"), load_cards(note_count))
        first_cost = measure_command(sync_command, directory)
        runs = []
        for _ in range(RUN_COUNT):
            edit_one_answer(source_directory)
            edit_cost = measure_command(sync_command, directory)
            edit_one_answer(source_directory)
            rebuild_cost = measure_command([*ANKIGEN, "build"], directory)
            measure_command(sync_command, directory)
            runs.append((measure_command(sync_command, directory), edit_cost, rebuild_cost))
    return [cost.seconds for cost in (first_cost, *map(min, zip(*runs, strict=True)))]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    note_count = int(sys.argv[2]) if len(sys.argv) > 2 else DEFAULT_NOTE_COUNT
    first_seconds, *sync_seconds, rebuild_seconds = measure_seconds(sys.argv[1], note_count)
    print_table_row("Notes", "First sync", "No change", "One edit", "Rebuild after one edit")
    print_table_row(*["---"] * 5)
    sync_cells = [f"{seconds:.2f} s, {seconds / rebuild_seconds:.2f}×" for seconds in sync_seconds]
    print_table_row(f"{note_count:,}", f"{first_seconds:.2f} s", *sync_cells, f"{rebuild_seconds:.2f} s")
