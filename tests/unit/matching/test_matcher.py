"""Matching whole decks: order, locations, duplicates, removed notes, settled pairs and merged locks."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ankigen.matching import Matching, NoteText, match_notes
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START


def make_note(question, answer="", deck="a", type_key="basic", removed=False):
    return NoteText(type_key=type_key, question=question, answer=answer, file=f"{deck}.md", deck=deck, removed=removed)


def match_indexes(old, new, **options):
    pairs = match_notes(old, new, **options).pairs
    return [pairs.get(index) for index in range(len(new))]


NO_MATCHES = Matching(pairs={}, doubts={}, reasons={})
SUN, ICE, OAK = (
    make_note("What is the Sun?", "A star"),
    make_note("What is ice?", "Frozen water"),
    make_note("Oak?", "A tree"),
)


def test_inserting_removing_and_reordering_changes_no_identity():
    assert match_indexes([SUN, ICE, OAK], [OAK, make_note("Who was Ada?", "A programmer"), SUN]) == [2, None, 0]


def test_an_empty_side_matches_nothing():
    assert match_notes([], [SUN]) == match_notes([SUN], []) == NO_MATCHES


def test_notes_of_different_types_never_match():
    assert match_notes([SUN], [SUN._replace(type_key="vocab")]) == NO_MATCHES


def test_a_fixed_pair_outranks_equal_text():
    assert match_indexes([SUN, ICE], [SUN, OAK], fixed_pairs={1: 0}) == [None, 0]


def test_a_fixed_pair_is_a_neighbour_that_tells_duplicates_apart():
    assert match_indexes([OAK, SUN, ICE, SUN], [make_note("New", "text"), SUN, OAK], fixed_pairs={0: 2}) == [2, 3, 0]


@pytest.mark.parametrize("question", ["Who was Ada Lovelace?", "Who was Ada Lovelase?"])
def test_either_version_of_a_merged_note_matches(question):
    other = make_note("Who was Ada Lovelace?", "A programmer")
    assert match_indexes([SUN], [make_note(question, "A programmer")], versions={0: [other]}) == [0]


def test_a_merged_note_matches_once():
    assert match_indexes([SUN], [ICE, SUN], versions={0: [ICE]}) in ([0, None], [None, 0])


@pytest.mark.parametrize(
    "returning", [ICE, make_note("What is ice?", "Solid H2O"), make_note("Waht is ice?", "Frozen water", "b")]
)
def test_a_removed_note_returns(returning):
    assert match_indexes([SUN, ICE._replace(removed=True), OAK], [SUN, OAK, returning]) == [0, 2, 1]


def test_a_live_note_goes_before_its_removed_duplicate():
    old = [ICE._replace(removed=True), ICE]
    assert match_indexes(old, [ICE]) == match_indexes(old, [make_note("What is ice?", "Solid H2O")]) == [1]


def test_an_edit_does_not_revive_a_note_of_another_deck():
    old = [make_note("bank", "shore", "b", removed=True), make_note("bank", "lender")]
    assert match_indexes(old, [make_note("bank", "shore")]) == [1]


def test_a_repeated_question_is_told_apart_by_its_answers():
    old = [make_note("bank", "side of a river"), make_note("bank", "lender of money")]
    assert match_indexes(old, [make_note("bank", "a lender of monney"), make_note("bank", "the side of a river")]) == [
        1,
        0,
    ]


def test_a_repeated_question_with_a_reworded_answer_may_move():
    old = [make_note("bank", "side of a river"), SUN, ICE, make_note("bank", "a place that lends money")]
    assert match_indexes(old, [make_note("bank", "a firm that lends money"), ICE, SUN, old[0]]) == [3, 2, 1, 0]


def test_a_repeated_question_with_a_rewritten_answer_is_matched_by_position():
    old = [make_note("bank", "shore"), SUN, make_note("bank", "lender"), ICE]
    assert match_indexes(old, [SUN, make_note("bank", "financial firm"), ICE]) == [1, 2, 3]


def test_a_repeated_question_that_nothing_tells_apart_stays_in_doubt():
    matching = match_notes(
        [SUN, make_note("bank", "shore"), make_note("bank", "lender"), ICE], [SUN, make_note("bank", "slope"), ICE]
    )
    assert matching.pairs == {0: 0, 2: 3}
    assert matching.doubts.keys() == {1}


def test_one_question_in_two_decks_stays_in_its_deck():
    old = [make_note("dog", "chien", "fr"), make_note("dog", "Hund", "de")]
    assert match_indexes(old, [make_note("dog", "Köter", "de"), make_note("dog", "cabot", "fr")]) == [1, 0]


def test_equal_notes_follow_their_renamed_decks():
    def make_deck(deck, unique_note):
        return [unique_note._replace(file=f"{deck}.md", deck=deck), make_note("Source?", "The book", deck)]

    assert match_indexes(make_deck("a", SUN) + make_deck("b", ICE), make_deck("x", ICE) + make_deck("y", SUN)) == [
        2,
        3,
        0,
        1,
    ]


def test_a_word_dropped_from_one_language_and_added_to_another_is_new():
    entries = [make_note(word, f"{word} in {deck}", deck) for deck in ("fr", "de") for word in ("cat", "cow")]
    assert (
        match_indexes([make_note("dog", "chien", "fr"), *entries], [*entries, make_note("dog", "Hund", "de")])[-1]
        is None
    )


def test_a_deck_replaced_by_one_in_another_language_shares_no_history():
    english = ["dog", "cat", "cow", "horse"]
    french = [make_note(*pair, "fr") for pair in zip(english, ["chien", "chat", "vache", "cheval"], strict=True)]
    german = [make_note(*pair, "de") for pair in zip(english, ["Hund", "Katze", "Kuh", "Pferd"], strict=True)]
    assert match_notes(french, german) == NO_MATCHES


def test_a_long_answer_that_other_notes_have_too_proves_nothing():
    advice = "Read the enclosed leaflet and ask a pharmacist before you take it"
    old = [make_note("May I take aspirin?", advice), make_note("May I take heparin?", advice)]
    assert match_notes(old, [old[0], make_note("May I take insulin?", advice)]).pairs == {0: 0}


def test_a_shared_footer_does_not_join_unrelated_notes():
    footer = " ".join(f"notice{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    old = make_note("Latency", f"Time that one single request needs from start till finish. {footer}")
    new = make_note("Sharding", f"Rows spread over many database servers according to their keys. {footer}")
    assert match_indexes([old], [new]) == [None]


def test_a_word_that_the_deck_uses_elsewhere_is_no_typo():
    old, new = make_note("Most plants are round.", "False"), make_note("Most planets are round.", "False")
    other_notes = [make_note("What do plants need?", "Light"), make_note("How many planets are there?", "Eight")]
    assert match_indexes([old], [new]) == [0]
    assert match_indexes([old, *other_notes], [new, *other_notes]) == [None, 1, 2]


def test_a_doubt_names_a_plausible_note_and_no_other():
    old = [make_note("Capital of France?", "Paris"), make_note("7 × 8", "56"), SUN]
    new = [make_note("Seat of government of France?", "Paris"), make_note("7 × 9", "63"), OAK]
    matching = match_notes([*old, ICE], [ICE, *new[::-1]])
    assert (matching.pairs, matching.doubts) == ({0: 3}, {3: 0})


def test_an_edited_answer_imports_no_diff_library():
    program = (
        "import sys; from ankigen.matching import NoteText, match_notes; note = NoteText('basic', 'q', 'a', 'f', 'd');"
        "assert match_notes([note], [note._replace(answer='b')]).pairs;"
        "assert not {'rapidfuzz', 'ankigen.matching.tokenizer'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


FRAGMENTS = [
    "cat",
    "cta",
    "not",
    "7",
    " ",
    "?",
    "$",
    "\\",
    "*",
    "-",
    "![](a.png)",
    "猫",
    "は",
    f"{CLOZE_START}x y{CLOZE_END}",
]
FIELDS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=7).map("".join)
NOTES = st.builds(make_note, FIELDS, FIELDS, st.sampled_from("ab"), st.sampled_from(["basic", "cloze"]), st.booleans())


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(NOTES, max_size=6), st.lists(NOTES, max_size=6))
def test_any_text_gives_a_one_to_one_matching(old, new):
    new = [text._replace(removed=False) for text in new]
    matching = match_notes(old, new)
    entries = [*matching.pairs.items(), *matching.doubts.items()]
    assert len({index for index, _ in entries}) == len({index for _, index in entries}) == len(entries)
    assert all(new[index].type_key == old[old_index].type_key for index, old_index in entries)
    assert match_indexes(new, new) == list(range(len(new)))


@pytest.mark.parametrize(("inserted_count", "is_matched"), [(3, True), (4, False)])
def test_a_note_is_nearby_after_a_few_insertions_on_each_side(inserted_count, is_matched):
    old_note, new_note = make_note("Which bit is even?", "Zero"), make_note("Which binary bit is even?", "Zero")
    same_answer_note = make_note("Empty sum?", "Zero")
    inserted = [make_note(f"{number} + 1", str(number + 1)) for number in range(2 * inserted_count)]
    new = [SUN, *inserted[:inserted_count], new_note, *inserted[inserted_count:], same_answer_note]
    assert (match_indexes([SUN, old_note, same_answer_note], new)[inserted_count + 1] == 1) == is_matched
