"""The examples of docs/card-text.md."""

import re

import pytest
from support.paths import REPOSITORY_ROOT

PAGE = (REPOSITORY_ROOT / "docs" / "card-text.md").read_text("utf-8")


def test_each_typed_text_is_shown_as_documented(author, learner):
    rows = re.findall(r"(?m)^\| `(.*)` \| `(.*)` \|$", PAGE)
    assert len(rows) > 10
    author.write("\n\n".join(f"Q: row {index}\nA: {source_text}" for index, (source_text, _) in enumerate(rows)))
    learner.import_package(author.build(strict=True).output)
    assert [answer for _, answer in learner.get_card_sides()] == [expected for _, expected in rows]


@pytest.mark.parametrize(
    ("source", "card_count"),
    [match[1:] for match in re.findall(r"(?ms)^(`{3,})markdown\n(.*?)^\1\n\*(\d+) cards?\*", PAGE)],
)
def test_each_example_has_the_documented_card_count(author, learner, source, card_count):
    author.write(source)
    learner.import_package(author.build(strict=True).output)
    assert len(learner.find_cards()) == int(card_count)
