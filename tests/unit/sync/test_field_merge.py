import pytest

from ankigen.sync.base import BaseNote
from ankigen.sync.field_merge import merge_fields
from ankigen.sync.html_comparison import is_same_html, is_stored_value


@pytest.mark.parametrize(
    ("base", "text", "anki", "extra", "expected"),
    [
        ("a", "a", "a", {}, "equal"),
        ("a", "b", "b", {}, "equal"),
        ("a", "b", "a", {}, "push"),
        ("a", "a", "b", {}, "keep"),
        ("a", "b", "c", {}, "conflict"),
        (None, "a", "a", {}, "equal"),
        (None, "a", "", {}, "conflict"),
        ("a", "a", "b", {"pending_pushes": {"F": "b"}}, "push"),
        ("a", "b", "a", {"pending_pushes": {"F": "b"}}, "push"),
        ("a", "b", "c", {"pending_pushes": {"F": "b"}}, "conflict"),
        ("a", "b", "B", {"pending_pulls": {"F": ["b", "B"]}}, "equal"),
        ("a", "a", "B", {"pending_pulls": {"F": ["b", "B"]}}, "keep"),
        ("b", "c", "B", {"anki_fields": {"F": "B"}}, "push"),
        ("b", "a", "b", {"fields_before_pull": {"F": ["a"]}}, "conflict"),
    ],
)
def test_a_field_is_merged_three_ways(base, text, anki, extra, expected):
    base_note = BaseNote(note_id=1, file="cards.md", deck="Bio", fields={"F": base}, **extra)
    merge = merge_fields(base_note, {"F": text}, {"F": anki}, prefer=None)
    outcomes = {"push": merge.pushes, "keep": merge.kept_names, "conflict": merge.conflicts}
    assert ([name for name, values in outcomes.items() if values] or ["equal"]) == [expected]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("a&#58;&#125;", "a:}", True),
        ("a &lt; b&nbsp;", "a < b\xa0", True),
        ("<IMG src='a.png' alt=\"\"/><br />", '<img alt src="a.png"><br>', True),
        ("&lt;b&gt;a", "<b>a", False),
        ("<b>a</b>", "<i>a</i>", False),
        ("<pre>a  b</pre>", "<pre>a b</pre>", False),
        ("a<!-- b -->", "a", False),
        ("<![a", "<![b", False),
    ],
)
def test_fields_are_compared_as_parsed_html(first, second, expected):
    assert is_same_html(first, second) == expected


@pytest.mark.parametrize(
    ("stored_name", "expected"),
    [("a b.png", True), (f"a b-{'0' * 40}.png", True), ("A b_1700000000000.png", True), ("a b2.png", False)],
)
def test_a_file_that_an_import_renamed_counts_as_stored(stored_name, expected):
    assert is_stored_value(f'<img src="{stored_name}">', '<img src="A%20b.png">') == expected
