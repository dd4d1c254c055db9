"""Front matter that needs no YAML parser has the values that the parser would give it."""

from hypothesis import given
from hypothesis import strategies as st

from ankigen.config.front_matter import split_front_matter
from ankigen.diagnostics import InputError

VALUES = st.text(" \t:#'\"[]{}|>&*!%@`,-\\aé字\x9f\u200b\U0001f600", max_size=8)
LINES = st.builds("{}:{}".format, st.sampled_from(["deck", "Deck", "title", "description", "tags"]), VALUES)


def parse_values(lines):
    try:
        return split_front_matter("\n".join(["---", *lines, "---", ""]), "a.md").raw
    except InputError:
        return None


@given(st.lists(LINES, min_size=1, max_size=3))
def test_a_comment_line_changes_no_value(lines):
    lines = [line.rstrip(" \t") for line in lines]
    assert parse_values(lines) == parse_values(["# a comment needs the parser", *lines])
