"""Times `ankigen build` against ankdown on the same real cards, in one run. Runs alternate, and the best counts."""

import argparse
import tempfile
from pathlib import Path

from measurement import ANKIGEN, corpus, edit_one_question, load_cards, measure_command, print_table_row

RUN_COUNTS = {82: 15, 10_000: 7, 100_000: 1}  # by note count


def measure_builds(ankdown, note_count, run_count):
    """Return the lowest cost of ankdown, of a first build, and of a rebuild after one edit."""
    cards = load_cards(note_count)
    runs = []
    for _ in range(run_count):
        with tempfile.TemporaryDirectory() as directory:
            peer_source = corpus.write(Path(directory, "peer"), cards, "ankdown")
            source = corpus.write(Path(directory, "source"), cards)
            peer_cost = measure_command([ankdown, "-r", peer_source, "-p", Path(directory, "peer.apkg")], directory)
            first_cost = measure_command([*ANKIGEN, "build"], directory)
            edit_one_question(source)
            runs.append((peer_cost, first_cost, measure_command([*ANKIGEN, "build"], directory)))
    return [min(costs) for costs in zip(*runs, strict=True)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ankdown", help="the path of the ankdown executable")
    parser.add_argument("--notes", type=int, nargs="+", choices=RUN_COUNTS, default=[82, 10_000])
    parser.add_argument("--runs", type=int, help="default: fewer for larger decks")
    arguments = parser.parse_args()
    print("| Notes | ankdown | First build | Rebuild after one edit | Memory |\n|--:|--:|--:|--:|--:|")
    for note_count in arguments.notes:
        peer_cost, *costs = measure_builds(arguments.ankdown, note_count, arguments.runs or RUN_COUNTS[note_count])
        print_table_row(
            f"{note_count:,}",
            f"{peer_cost.seconds:.2f} s",
            *(f"{cost.seconds:.2f} s, {cost.seconds / peer_cost.seconds:.2f}×" for cost in costs),
            f"{max(cost.megabytes for cost in costs):.0f} MB",
        )
