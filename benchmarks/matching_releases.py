"""Generates releases of a deck with random edits, and counts the matcher's errors on them."""

import random
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from matching_decks import Fact

from ankigen.matching import NoteText, match_notes

KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
LONG_WORD = re.compile(r"[A-Za-zäöüß]{4,}")
MIN_LONG_TEXT_WORDS = 8
EDIT_PROBABILITY = 0.5
SHUFFLE_PROBABILITY = 0.3
RESTORE_PROBABILITY = 0.05
OPERATION_WEIGHTS = {"replace": 10, "remove": 5, "insert": 5, "keep": 80}


class LabelledNote(NamedTuple):
    fact_index: int
    text: NoteText


class Release(NamedTuple):
    old: list[LabelledNote]
    new: list[LabelledNote]
    edit_names: dict[int, str]  # by fact index


class MatchError(NamedTuple):
    edit_name: str
    old: NoteText
    new: NoteText


class Score(NamedTuple):
    counts: Counter  # by edit name, and "unchanged", "added", "flagged misses" and "flagged additions"
    missed: list[MatchError]
    wrong: list[MatchError]


def add_typo(text, rng):
    """Transpose, omit, double or mistype one letter of a long word, except its first."""
    words = [match for match in LONG_WORD.finditer(text) if match[0] not in ("True", "False")]
    if not words:
        return text
    word = rng.choice(words)
    offset = rng.randrange(word.start() + 1, word.end())
    letter = text[offset]
    row = next((row for row in KEYBOARD_ROWS if letter in row), letter)
    adjacent_keys = [key for key in row if abs(row.index(key) - row.index(letter)) == 1] or [letter]
    start = min(offset, word.end() - 2)
    transposed = text[:start] + text[start + 1] + text[start] + text[start + 2 :]
    replacements = ("", letter * 2, rng.choice(adjacent_keys))
    return rng.choice([transposed, *(text[:offset] + replacement + text[offset + 1 :] for replacement in replacements)])


def change_markup(text, rng):
    word = rng.choice(text.split())
    variants = [
        text.replace(word, f"**{word}**", 1) if word.isalpha() else text,
        text.replace(word, f"<i>{word}</i>", 1),
        text.rstrip(".?") if text[-1] in ".?" else text + ".",
        text.replace("What is", "What's").replace(" × ", r" $\times$ "),
    ]
    return rng.choice(variants)


def change_word(text, rng):
    """Remove, add or replace one word of a long text. A short text gets a change of markup."""
    words = text.split()
    if len(words) < MIN_LONG_TEXT_WORDS:
        return change_markup(text, rng)
    index = rng.randrange(1, len(words))
    word = rng.choice(["usually", "certain", "relevant", "overall", "given"])
    return " ".join(words[:index] + rng.choice([[], [word], [word, words[index]]]) + words[index + 1 :])


def rewrite_answer(answer, rng):
    if answer in ("True", "False"):
        return str(answer == "False")
    if answer.lstrip("-").isdigit():
        return str(int(answer) + rng.randint(1, 9))
    words = ["fresh", "wording", "from", "another", "book", "entirely"]
    return " ".join(rng.sample(words, min(len(words), len(answer.split()))))


# Each returns the question and the answer before the edit, so that the edit corrects a typo.
EDITS = {
    "answer rewritten": lambda fact, rng: (fact.question, rewrite_answer(fact.answer, rng)),
    "question reworded": lambda fact, rng: (fact.reworded_question or fact.question, fact.answer),
    "typo in the question": lambda fact, rng: (add_typo(fact.question, rng), fact.answer),
    "markup": lambda fact, rng: (change_markup(fact.question, rng), change_markup(fact.answer, rng)),
    "both fields lightly": lambda fact, rng: (
        add_typo(fact.question, rng),
        rng.choice([add_typo, change_word])(fact.answer, rng),
    ),
}


def generate_release(facts, seed):
    """Return a release that edits, removes, inserts and restores notes, and replaces some by their most similar fact.

    Some releases also shuffle the notes, move some of them, or rename the deck.
    """
    rng = random.Random(seed)
    unused_indexes = set(rng.sample(range(len(facts)), len(facts) // 3))
    questions = {fact.question for fact in facts}
    new_deck, move_probability = rng.choice(["one", "one", "two"]), rng.choice([0, 0, 0.2])
    release = Release(old=[], new=[], edit_names={})
    for index in sorted(set(range(len(facts))) - unused_indexes):
        old_fact = facts[index]
        successors = _choose_successors(facts, index, unused_indexes, rng)
        unused_indexes.difference_update(successors)
        if index in successors and rng.random() < EDIT_PROBABILITY:
            edit_name = rng.choice(list(EDITS))
            question, answer = EDITS[edit_name](old_fact, rng)
            # A typo that spells another question of the deck has no correct match.
            is_ambiguous = question != old_fact.question and question in questions
            if (question, answer) != (old_fact.question, old_fact.answer) and not is_ambiguous:
                old_fact = Fact(question=question, answer=answer)
                release.edit_names[index] = edit_name
        release.old.append(LabelledNote(index, make_text(old_fact, "one", rng.random() < RESTORE_PROBABILITY)))
        for successor in successors:
            deck = "other" if rng.random() < move_probability else new_deck
            release.new.append(LabelledNote(successor, make_text(facts[successor], deck)))
    if rng.random() < SHUFFLE_PROBABILITY:
        rng.shuffle(release.new)
    release.new.sort(key=lambda note: note.text.file)
    return release


def make_text(fact, deck, removed=False):
    return NoteText(
        type_key="basic", question=fact.question, answer=fact.answer, file=f"{deck}.md", deck=deck, removed=removed
    )


def _choose_successors(facts, index, unused_indexes, rng):
    """Return the indexes of the facts that the new revision has at the position of fact `index`."""
    (operation,) = rng.choices(list(OPERATION_WEIGHTS), list(OPERATION_WEIGHTS.values()))
    if operation == "remove":
        return []
    if operation == "keep" or not unused_indexes:
        return [index]
    if operation == "insert":
        return [rng.choice(sorted(unused_indexes)), index]
    return [max(sorted(unused_indexes), key=lambda other: _compute_similarity(facts[index], facts[other]))]


def _compute_similarity(fact, other_fact):
    bigrams, other_bigrams = (set(pairwise(f"{text} ")) for text in (fact.question, other_fact.question))
    return len(bigrams & other_bigrams) / len(bigrams | other_bigrams) + (fact.answer == other_fact.answer) / 4


def score_releases(facts, seeds):
    score = Score(counts=Counter(), missed=[], wrong=[])
    for seed in seeds:
        release = generate_release(facts, seed)
        matching = match_notes([note.text for note in release.old], [note.text for note in release.new])
        old_texts = {note.fact_index: note.text for note in release.old}
        for index, note in enumerate(release.new):
            is_added = note.fact_index not in old_texts
            edit_name = "added" if is_added else release.edit_names.get(note.fact_index, "unchanged")
            score.counts[edit_name] += 1
            if index in matching.pairs:
                old_note = release.old[matching.pairs[index]]
                if old_note.fact_index != note.fact_index:
                    score.wrong.append(MatchError(edit_name=edit_name, old=old_note.text, new=note.text))
                continue
            if not is_added:
                score.missed.append(MatchError(edit_name=edit_name, old=old_texts[note.fact_index], new=note.text))
            score.counts["flagged additions" if is_added else "flagged misses"] += index in matching.doubts
    return score
