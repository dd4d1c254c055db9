"""Reads and runs the cases of fixtures/matching.txt, whose header describes the notation."""

from typing import NamedTuple

from ankigen.matching import NoteText, match_notes
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START
from support.paths import FIXTURES

MOVED_PREFIX = "moved: "
ANCHORS = ("What is the boiling point of water? ¦ 100 °C", "Who painted the Night Watch? ¦ Rembrandt")


class Result(NamedTuple):
    outcome: str  # "same", "doubt" or "new"
    reason: str  # the name of the rule; empty for a new note and for an unchanged question


class Case(NamedTuple):
    line: str
    expected: Result


def read_cases():
    cases = []
    for line in (FIXTURES / "matching.txt").read_text("utf-8").splitlines():
        if line.startswith("== "):
            outcome, _, reason = line.removeprefix("== ").partition(": ")
            expected = Result(outcome=outcome, reason=reason)
        elif line and not line.startswith("#"):
            cases.append(Case(line=line, expected=expected))
    return cases


def parse_note(text, previous_note=None):
    text, _, deck = text.partition(" @")
    question, separator, answer = (part.strip() for part in text.partition("¦"))
    question = previous_note.question if question == "=" else question
    answer = previous_note.answer if answer == "=" else answer
    if not separator:
        question = question.replace("{{", CLOZE_START).replace("}}", CLOZE_END)
    type_key = "basic" if separator else "cloze"
    return NoteText(type_key=type_key, question=question, answer=answer, file=f"{deck}.md", deck=deck)


def run_case(line):
    """Return what the matcher decides about the first old note and the first new note of `line`."""
    old_source, new_source = line.removeprefix(MOVED_PREFIX).split(" ⇒ ")
    old = [parse_note(text) for text in old_source.split(" ‖ ")]
    new = [parse_note(text, old[0]) for text in new_source.split(" ‖ ")]
    first_anchor, second_anchor = map(parse_note, ANCHORS)
    if line.startswith(MOVED_PREFIX):
        matching = match_notes([*old, first_anchor, second_anchor], [first_anchor, second_anchor, *new])
        new_index, old_index = 2, 0
    else:
        matching = match_notes([first_anchor, *old, second_anchor], [first_anchor, *new, second_anchor])
        new_index = old_index = 1
    for outcome, pairs in (("same", matching.pairs), ("doubt", matching.doubts)):
        if pairs.get(new_index) == old_index:
            return Result(outcome=outcome, reason=matching.reasons.get(new_index, ""))
    return Result(outcome="new", reason="")
