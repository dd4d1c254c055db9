"""`convert` writes multiple choice as a task list."""

import pytest

import ankigen

VALVES = "Q: Two cusps?\n- [ ] aortic\n- [x] mitral\n"


@pytest.mark.parametrize(
    ("name", "text", "expected_text"),
    [
        ("bank.csv", "Question,A,B,Correct\nTwo cusps?,aortic,mitral,B\n", VALVES),
        ("bank.md", VALVES + "Extra: why\n", VALVES + "Extra: why\n"),
        ("bank.md", "Q: Which?\n- [x]\n  ```\n  a\n  ```\n- [ ] b\n  c\n", "- [x]\n  ```\n  a\n  ```\n- [ ] b\n  c\n"),
        ("bank.md", "Q: Which?\n\nA. one\nB. two\nA: B. two, not one\n", "A. one\nB. two\nA: B. two, not one\n"),
    ],
)
def test_choices_become_a_task_list_if_it_builds_the_same_note(author, tmp_path, name, text, expected_text):
    output = tmp_path / "converted" / "cards.md"
    ankigen.convert(author.write(text, name), output)
    assert expected_text in output.read_text()
