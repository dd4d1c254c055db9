"""A cloze deletion keeps its card number when others change around it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ankigen.matching.cloze import assign_cloze_numbers
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START


def parse_deletions(text):
    """`[2 Paris]` is a deletion that the author numbered 2."""
    return re.sub(r"\[\d+ ", CLOZE_START, text).replace("]", CLOZE_END), [int(n) for n in re.findall(r"\[(\d+) ", text)]


def apply_versions(first, *later):
    text, numbers = parse_deletions(first)
    empty_cards = {}
    for version in later:
        new_text, groups = parse_deletions(version)
        numbers, empty_cards = assign_cloze_numbers(text, numbers, empty_cards, new_text, groups)
        text = new_text
    return numbers, empty_cards


HISTORIES = {
    "renumbered": (["[1 Oslo] is in [2 Norway]", "[2 Oslo] is in [1 Norway]"], [1, 2], {}),
    "inserted": (["Oslo is in [1 Norway]", "[1 Oslo] is in [2 Norway]"], [2, 1], {}),
    "an unused author's number is honoured": (["Oslo is in [1 Norway]", "[7 Oslo] is in [1 Norway]"], [7, 1], {}),
    "honoured before the lowest is given out": (["a b [1 c]", "[1 a] [2 b] [3 c]"], [3, 2, 1], {}),
    "removed": (["[1 Oslo] is in [2 Norway]", "Oslo is in [1 Norway]"], [2], {1: "Oslo"}),
    "markers moved to other text": (["[1 Oslo] is in Norway", "Oslo is in [1 Norway]"], [2], {1: "Oslo"}),
    "returned": (["[1 Oslo] in [2 Norway]", "Oslo in [1 Norway]", "[2 Oslo] in [1 Norway]"], [1, 2], {}),
    "returned with markup": (["[1 x_0] is [2 low]", "x_0 is [1 low]", "[3 $x_0$] is [1 low]"], [1, 2], {}),
    "returned with a typo corrected": (["[1 Bergne] in [2 Norway]", "in [1 Norway]", "[3 Bergen] in [1 Norway]"], [1, 2], {}),
    "reordered": (["[1 Oslo] is in [2 Norway]", "[1 Norway] holds [2 Oslo]"], [2, 1], {}),
    "typos": (["[1 Olso] is in [2 Norwy]", "[1 Old] [2 Oslo] lies in [3 Norway]"], [3, 1, 2], {}),
    "widened": (["By Albert [1 Einstein] in [2 1905]", "By [2 Albert Einstein] in [1 1905]"], [1, 2], {}),
    "corrected": (["[1 Hastings] was fought in [2 1067].", "[1 Hastings] was fought in [2 1066]."], [1, 2], {}),
    "corrected in three words of context": (["It ended in [1 1944]", "It ended in [1 1945]"], [1], {}),
    "replaced in two words of context": (["Ended in [1 1944]", "Ended in [1 1945]"], [2], {1: "1944"}),
    "another list item": (
        ["Metals: [1 iron], [2 tin], [3 gold]", "Metals: [1 iron], [2 zinc], [3 gold]"],
        [1, 4, 3],
        {2: "tin"},
    ),
    "all replaced": (
        ["The capital of [1 Austria] is [2 Vienna]", "The capital of [1 Australia] is [2 Canberra]"],
        [3, 4],
        {1: "Austria", 2: "Vienna"},
    ),
    "an opposite elsewhere": (["It is [1 hypertonic] here", "There, [1 hypotonic]"], [2], {1: "hypertonic"}),
    "equal texts": (["Birds have [1 2] legs and [2 2] wings", "Birds have 2 legs and [1 2] wings"], [2], {1: "2"}),
    "equal text inserted": (["It has [1 2] wings", "It has [1 2] legs and [2 2] wings"], [2, 1], {}),
    "equal texts swapped": (["Has [1 2] legs and [2 2] wings", "With [1 2] wings, [2 2] legs"], [2, 1], {}),
    "merged": (["[1 red] [2 green] [2 blue]", "[1 red] [1 green] [1 blue]"], [2, 2, 2], {1: "red"}),
    "split": (["[1 red] [1 green] [1 blue]", "[1 red] [2 green] [2 blue]"], [2, 1, 1], {}),
    "merge undone": (["[1 red] [2 green]", "[1 red] [1 green]", "[2 red] [1 green]"], [1, 2], {}),
    "split undone": (["[1 red] [1 green]", "[1 red] [2 green]", "[1 red] [1 green]"], [1, 1], {2: "green"}),
    "nested inside": (["[1 the red fox] ran", "[2 the [1 red] fox] ran"], [1, 2], {}),
    "nested around": (["the [1 red] fox ran", "[1 the [2 red] fox] ran"], [2, 1], {}),
    "inner removed": (["[1 the [2 red] fox] ran", "[1 the red fox] ran"], [1], {2: "red"}),
}  # fmt: skip


@pytest.mark.parametrize(("versions", "numbers", "empty_cards"), HISTORIES.values(), ids=HISTORIES)
def test_a_history_of_edits(versions, numbers, empty_cards):
    assert apply_versions(*versions) == (numbers, empty_cards)


WORDS = ["iron", "salt", "cedar", "wolf", "Oslo", "42"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.sampled_from(range(len(WORDS))), min_size=1, unique=True), min_size=2, max_size=6))
def test_a_word_has_one_number_for_ever_whichever_others_are_hidden(releases):
    def format_sentence(hidden):
        return " then ".join(f"[{hidden.index(i) + 1} {w}]" if i in hidden else w for i, w in enumerate(WORDS))

    seen = set()
    for end in range(1, len(releases) + 1):
        numbers, _ = apply_versions(*map(format_sentence, releases[:end]))
        seen.update(zip(sorted(releases[end - 1]), numbers, strict=True))
    assert len(seen) == len({word for word, _ in seen}) == len({card for _, card in seen})


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.tuples(st.integers(1, 4), st.sampled_from(WORDS)), min_size=1), min_size=2, max_size=4))
def test_groups_share_a_number_and_no_number_is_lost(releases):
    versions = [" ".join(f"[{group} {word}]" for group, word in release) for release in releases]
    previous_numbers, previous_empty_cards = apply_versions(*versions[:-1])
    numbers, empty_cards = apply_versions(*versions)
    groups = [group for group, _ in releases[-1]]
    assert len(set(zip(groups, numbers, strict=True))) == len(set(groups)) == len(set(numbers))
    assert empty_cards.keys() == {*previous_numbers, *previous_empty_cards} - set(numbers)
    assert assign_cloze_numbers(
        parse_deletions(versions[-1])[0], numbers, empty_cards, *parse_deletions(versions[-1])
    ) == (numbers, empty_cards)
