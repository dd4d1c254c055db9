"""Times every command, every reader and the Python API, as a ratio to a first build of the same cards as `qa` text.

The times are CPU times, which other processes disturb least. Each run starts without a cache, and the best counts.
"""

import argparse
import csv
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from measurement import ANKIGEN, corpus, measure_command, print_table_row

BUILD = [*ANKIGEN, "build"]


class Workload(NamedTuple):
    write_source: Callable  # called with the source directory and the cards
    command: list


def make_file_writer(file_name, card_template, header=""):
    """Return a `write_source` that formats each card with `card_template`."""

    def write_file(source, cards):
        blocks = [
            card_template.format(number=number, question=question, answer=answer, answer_line=" ".join(answer.split()))
            for number, (question, answer) in enumerate(cards, 1)
        ]
        (source / file_name).write_text(header + "".join(blocks), "utf-8")

    return write_file


def write_small_files(source, cards):
    for start in range(0, len(cards), 10):
        make_file_writer(f"{start}.md", "Q: {question}\nA:\n{answer}\n\n")(source, cards[start : start + 10])


def write_cards_with_images(source, cards):
    for number in range(len(cards) // 2):
        (source / f"{number}.png").write_bytes(number.to_bytes(4) * 2500)
    illustrated_cards = [
        (f"{question} ![]({index // 2}.png)" if index % 2 else question, answer)
        for index, (question, answer) in enumerate(cards)
    ]
    corpus.write(source, illustrated_cards)


def write_csv(source, cards):
    with (source / "cards.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("Front", "Back"), *cards])


def write_workbook(source, cards):
    workbook = import_module("support.workbooks").build_workbook(Cards=[("Front", "Back"), *cards])
    (source / "cards.xlsx").write_bytes(workbook)


def write_json(source, cards):
    records = [{"question": question, "answer": answer} for question, answer in cards]
    (source / "cards.json").write_text(json.dumps(records, indent=1), "utf-8")


def write_edited_release(source, cards):
    """Build `old.apkg`, then edit 2% of the answers."""
    measure_command([*BUILD, corpus.write(source, cards), "-o", "old.apkg"], source.parent)
    edited_cards = [
        (question, answer + " Indeed." if index % 50 == 0 else answer) for index, (question, answer) in enumerate(cards)
    ]
    corpus.write(source, edited_cards)


def make_text_workload(file_name, card_template, header=""):
    return Workload(make_file_writer(file_name, card_template, header), [*BUILD, f"source/{file_name}"])


def make_api_workload(statement):
    return Workload(corpus.write, [sys.executable, "-c", f"import ankigen, pathlib; {statement}"])


WORKLOADS = {
    "`build`, one file": make_text_workload("cards.md", "Q: {question}\nA:\n{answer}\n\n"),
    "`build`, a file for every ten notes": Workload(write_small_files, BUILD),
    "`build`, a 10 kB image on every other note": Workload(write_cards_with_images, BUILD),
    "`build`, Brainscape": make_text_workload("page.txt", "{number}\nQ\n\n{question}\n\nA\n\n{answer}\n\n"),
    "`build`, CSV": Workload(write_csv, BUILD),
    "`build`, xlsx": Workload(write_workbook, BUILD),
    "`build`, JSON": Workload(write_json, BUILD),
    "`build`, labels": make_text_workload(
        "cards.md", "### Card {number}\n**Front:** {question}\n**Back:** {answer}\n\n"
    ),
    "`build`, list": make_text_workload("cards.txt", "{question} ///// {answer_line}\n"),
    "`build`, choice": make_text_workload(
        "cards.txt", "{number}. {question}\nA) {answer_line}\nB) Neither\nC) Both\nAnswer: A\n\n"
    ),
    "`build`, outline": make_text_workload("cards.md", "- {question} #card\n\t- {answer_line}\n"),
    "`build`, headings": make_text_workload("cards.md", "## {question}\n{answer}\n\n"),
    "`build`, Obsidian": make_text_workload("cards.md", "{question}\n?\n{answer}\n\n", header="#flashcards\n\n"),
    "`build`, a package": Workload(write_edited_release, [*BUILD, "old.apkg", "-o", "new.apkg"]),
    "`check`": Workload(corpus.write, [*ANKIGEN, "check"]),
    "`resolve`, 2% edited": Workload(write_edited_release, [*ANKIGEN, "resolve"]),
    "`diff`, 2% edited": Workload(write_edited_release, [*ANKIGEN, "diff", "--since", "old.apkg"]),
    "`convert`, CSV to .md": Workload(write_csv, [*ANKIGEN, "convert", "source", "-o", "cards.md"]),
    "`convert`, a package to a project": Workload(write_edited_release, [*ANKIGEN, "convert", "old.apkg", "-o", "out"]),
    "`convert` to .tsv": Workload(corpus.write, [*ANKIGEN, "convert", "source", "-o", "cards.tsv"]),
    "`convert` to .html": Workload(corpus.write, [*ANKIGEN, "convert", "source", "-o", "cards.html"]),
    "`init`": Workload(corpus.write, [*ANKIGEN, "init", "new"]),
    "`ankigen.build`": make_api_workload("ankigen.build()"),
    "`ankigen.check`": make_api_workload("ankigen.check()"),
    "`ankigen.convert` to .md": make_api_workload("ankigen.convert('source', 'cards.md')"),
    "`ankigen.read`": make_api_workload("ankigen.read()"),
    "`ankigen.find_formulas`, whole files": make_api_workload(
        "[ankigen.find_formulas(path.read_text('utf-8')) for path in pathlib.Path('source').glob('*.md')]"
    ),
}


def measure_workload(workload, cards, run_count):
    """Return the lowest CPU time in seconds of `run_count` runs."""
    times = []
    with tempfile.TemporaryDirectory() as root_directory:
        source = Path(root_directory, "original", "source")
        source.mkdir(parents=True)
        workload.write_source(source, cards)
        for run_index in range(run_count):
            directory = Path(root_directory, str(run_index))
            shutil.copytree(source.parent, directory, ignore=shutil.ignore_patterns(".cache"))
            times.append(measure_command(workload.command, directory).cpu_seconds)
    return min(times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="time only the rows whose name contains it")
    parser.add_argument("--notes", type=int, nargs=2, default=[82, 10_000], help="the small and the large size")
    parser.add_argument("--runs", type=int, default=2)
    arguments = parser.parse_args()
    # Generated cards with undelimited formulas: unlike the real ones, every format can hold them.
    decks = {note_count: corpus.cards(note_count, seed=11, plain=True) for note_count in arguments.notes}
    baselines = {
        count: measure_workload(Workload(corpus.write, BUILD), cards, arguments.runs) for count, cards in decks.items()
    }
    print_table_row("Work", *(f"{note_count:,} notes" for note_count in arguments.notes))
    print("|---|--:|--:|")
    print_table_row("`build`, the baseline", *(f"{seconds:.2f} s" for seconds in baselines.values()))
    for name, workload in WORKLOADS.items():
        if arguments.word in name:
            times = {count: measure_workload(workload, cards, arguments.runs) for count, cards in decks.items()}
            print_table_row(
                name, *(f"{seconds:.2f} s, {seconds / baselines[count]:.1f}×" for count, seconds in times.items())
            )
