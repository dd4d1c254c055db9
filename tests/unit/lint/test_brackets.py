import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.paths import SHARED_DIRECTORY

from ankigen.lint.brackets import find_unbalanced_bracket

LECTURE = SHARED_DIRECTORY / "lecture.txt"

VALID_TEXTS = [
    "",
    "f(g[x], {y}) (twice)",
    "1) mix\n2) heat\n10) cool",
    "Either a) or B), then ii), IV) and 2b) or 3.)",
    "- **a)** first\n* б) второй",
    "(steps 1) and 2) above)",
    "[options: a) this b) that]",
    "(see figure 1)",
    "x in [0, 1) and y in (0, ∞]",
    "(defined on [f(a), f(b)) only)",
    "indices [0..n)",
    "]0, 1[ and ]−∞; 2] and [0, π[.",
    "x∈]0,1[∪]2,3[",
    "[a, b[i]] and [c, [ d ]]",
    "well done :) or not :-( ;)",
    "(a joke :))",
    "(sadly :( it fails)",
    "a[1:] and b[:]",
    "What does \"(\" start, and what does ']' end? “{”",
    '(type "(" first)',
    "The [ command tests a condition",
    "}",
    "Ctrl+] jumps and C-[ escapes",
    r"a literal \[",
    "東京（とうきょう) and 日本語[にほんご]",
    "{{c1::f(x)::a hint}}",
]

# The text before the bracket, the text from it on, and a part of the message.
UNBALANCED_TEXTS = [
    ("the mean ", "(of f(x) is zero", "`(` is never closed: add `)`"),
    ("least squares (LS) ", "(the same fit.", "`(` is never closed"),
    ("the mean of f(x)", ") is zero", "`)` closes nothing"),
    ("y = x + 1", ") squared", "`)` closes nothing"),
    ("E", "[x is finite", "add `]`"),
    ("f(x", "] is odd", "`]` does not match the `(`"),
    ("(the value E", "[x)", "`[` is never closed"),
    ("the set ", "{1, 2", "add `}`"),
    ("1) mix ", "(slowly\nthen heat", "`(` is never closed"),
    ("on [0, 1) ", "(roughly", "`(` is never closed"),
    ("東京", "（とうきょう", "`（` is never closed"),
]


@pytest.mark.parametrize("text", VALID_TEXTS)
def test_an_intentionally_unpaired_bracket_is_accepted(text):
    assert find_unbalanced_bracket(text) is None


@pytest.mark.parametrize(("before", "rest", "message"), UNBALANCED_TEXTS)
def test_an_unbalanced_bracket_is_reported_at_its_offset(before, rest, message):
    offset, actual_message = find_unbalanced_bracket(before + rest)
    assert offset == len(before)
    assert message in actual_message


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text('()[]{}（）,:; 1a\n"', max_size=20))
def test_a_result_points_at_the_bracket_that_it_names(text):
    result = find_unbalanced_bracket(text)
    assert result is None or (text[result[0]] in "()[]{}（）" and result[1].startswith(f"`{text[result[0]]}`"))


@pytest.mark.skipif(not LECTURE.exists(), reason="the lecture is not part of the project")
def test_only_two_cards_of_the_lecture_have_an_unbalanced_bracket():
    _, *cards = re.split(r"(?m)^Q$", LECTURE.read_text(encoding="utf-8"))
    assert len(cards) == 82
    flagged = [n for n, card in enumerate(cards, 1) if any(map(find_unbalanced_bracket, re.split(r"(?m)^A$", card)))]
    assert flagged == [56, 61]
