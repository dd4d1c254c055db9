"""Measures the note matcher: `python benchmarks/matching.py [--releases N] [--notes N] [--verbose]`."""

import argparse
import gc
import math
import random
import time

from matching_decks import DECKS, Fact, generate_arithmetic_deck, generate_synthetic_deck
from matching_releases import EDITS, add_typo, make_text, score_releases

from ankigen.matching import match_notes

NOTES_PER_FILE = 200


def print_accuracy(release_count, verbose):
    print("| Deck | Edited | Kept | Flagged misses | Added | Wrong, same answer | Wrong, other answer |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    errors = []
    for name, generate_deck in DECKS.items():
        score = score_releases(generate_deck(), range(release_count))
        edited_count = sum(score.counts[edit_name] for edit_name in EDITS)
        same_answer_count = sum(error.old.answer == error.new.answer for error in score.wrong)
        cells = [
            name,
            f"{edited_count:,}",
            f"{1 - len(score.missed) / edited_count:.1%}",
            f"{score.counts['flagged misses']} of {len(score.missed)}",
            f"{score.counts['added']:,}",
            same_answer_count,
            len(score.wrong) - same_answer_count,
        ]
        print(f"| {' | '.join(map(str, cells))} |")
        errors += [*(("missed", error) for error in score.missed), *(("wrong", error) for error in score.wrong)]
    if verbose:
        lines = [f"{label}, {error.edit_name}: {error.old.content} -> {error.new.content}" for label, error in errors]
        print(*dict.fromkeys(lines), sep="\n")


def generate_speed_cases(note_count):
    """Return the old and the new facts of each timed release, by its description."""
    rng = random.Random(1)
    prose = generate_synthetic_deck(note_count)
    sums = generate_arithmetic_deck(max_operand=math.isqrt(note_count // 3) + 2)[:note_count]
    repetitive = generate_synthetic_deck(note_count, vocabulary_size=30)
    long_fact = Fact("What does the book say?", " ".join(fact.answer for fact in prose[:800])[:100_000])

    def add_typos(facts):
        edited_facts = [Fact(add_typo(fact.question, rng), add_typo(fact.answer, rng)) for fact in facts]
        return rng.sample(edited_facts, len(edited_facts))

    middle = note_count // 2
    before, fact, after = prose[:middle], prose[middle], prose[middle + 1 :]
    return {
        "One answer rewritten": (prose, [*before, fact._replace(answer="Other"), *after]),
        "One note with a typo in each field": (prose, [*before, *add_typos([fact]), *after]),
        "A label before every question": (prose, [Fact(f"Biology: {fact.question}", fact.answer) for fact in prose]),
        "Typos in both fields of every note, shuffled": (prose, add_typos(prose)),
        "The same in a deck of 30 different words": (repetitive, add_typos(repetitive)),
        "The same in an arithmetic deck": (sums, add_typos(sums)),
        "Every note replaced by another": (prose, generate_synthetic_deck(note_count + 1)[1:]),
        "One note of 100 kB with typos": ([long_fact], add_typos([long_fact])),
    }


def print_speed(note_count):
    cases = generate_speed_cases(note_count)
    match_notes(make_texts([Fact("a typo", "x")]), make_texts([Fact("a tpyo", "x")]))  # imports are not timed
    gc.disable()  # as in a build
    print(f"| {note_count:,} notes | Matched | CPU time |\n|---|--:|--:|")
    for description, (old_facts, new_facts) in cases.items():
        old, new = make_texts(old_facts), make_texts(new_facts)
        start_time = time.process_time()
        pair_count = len(match_notes(old, new).pairs)
        print(f"| {description} | {pair_count:,} | {1000 * (time.process_time() - start_time):,.0f} ms |")


def make_texts(facts):
    """Copy each string, as reading a file does: shared strings would compare by address and have cached hashes."""
    copies = [Fact(fact.question.encode().decode(), fact.answer.encode().decode()) for fact in facts]
    return [make_text(fact, deck=f"deck{index // NOTES_PER_FILE}") for index, fact in enumerate(copies)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=int, default=100, help="the number of releases of each deck")
    parser.add_argument("--notes", type=int, default=10_000, help="the size of the timed decks")
    parser.add_argument("--verbose", action="store_true", help="list the missed and the wrong matches")
    arguments = parser.parse_args()
    if arguments.releases:
        print_accuracy(arguments.releases, arguments.verbose)
    if arguments.notes:
        print_speed(arguments.notes)
