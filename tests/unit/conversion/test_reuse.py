"""A reused rendering gives the output that rendering every candidate gives."""

import csv
import io
import random

import pytest

import ankigen
from ankigen.conversion import document, verification

FRAGMENTS = (
    "word", "the value x", "x^2 + 1", "$y_1$", "$x$ and x", "p(a|b)", "2*3*4", "**bold**", "a_b_", "`code`", "$5",
    "<b>tag</b>", "<!-- note -->", "{=html}", "&amp;", "\n", "\n\n", "\n• item", "\n- item", "\n  1. step", "\nQ: x",
    "\n# title", "https://example.com/a_b", "\\", "[link](target)", "α = β", "x<!-- note -->^2", "`x < y`",
)  # fmt: skip
# Once its backticks are escaped, detection finds a formula in this plain text.
DETECTION_DEFECT = "`~x + 1`"


def generate_cards(seed):
    generator = random.Random(seed)

    def generate_field(prefix):
        return " ".join([prefix, *generator.choices(FRAGMENTS, k=generator.randint(0, 5))]).strip()

    return [(generate_field(f"Question {index}"), generate_field("Answer")) for index in range(60)]


def format_csv(cards):
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows([("Front", "Back"), *cards])
    return output.getvalue()


def format_qa(cards):
    return "".join(f"Q: {' '.join(question.split())}\nA: {' '.join(answer.split())}\n\n" for question, answer in cards)


def convert_to_files(source, output_directory):
    ankigen.convert(source, output_directory / "cards.md")
    return {path.name: path.read_text() for path in output_directory.iterdir() if path.is_file()}


def record_calls(monkeypatch, module, function_name):
    """Return a list that receives the first argument of each call of the function."""
    function = getattr(module, function_name)
    first_arguments = []

    def record_call(*arguments):
        first_arguments.append(arguments[0])
        return function(*arguments)

    monkeypatch.setattr(module, function_name, record_call)
    return first_arguments


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("name", "format_cards"), [("cards.csv", format_csv), ("cards.md", format_qa)])
def test_reuse_changes_neither_the_text_nor_the_lock(author, tmp_path, monkeypatch, seed, name, format_cards):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    source = author.write(format_cards(generate_cards(seed)), name)
    actual_files = convert_to_files(source, tmp_path / "reused")
    monkeypatch.setattr(verification, "reuse_source_rendering", lambda *_: None)
    monkeypatch.setattr(document, "depends_on_formula_detection", lambda *_: True)
    assert actual_files == convert_to_files(source, tmp_path / "rendered")
    assert "ankigen.lock" in actual_files


def test_plain_text_is_not_rendered_again_as_markdown(author, tmp_path, monkeypatch):
    source = author.write(format_csv([("Square?", "It is x^2 + 1"), ("Marker?", "A *star*")]), "cards.csv")
    rendered_notes = record_calls(monkeypatch, verification, "render_note")
    text = convert_to_files(source, tmp_path / "converted")["cards.md"]
    assert "A: It is $x^2 + 1$" in text
    assert "A: A \\*star\\*" in text
    assert rendered_notes == []


def test_only_notes_that_detection_affects_are_converted_again_without_it(author, tmp_path, monkeypatch):
    source = author.write(format_csv([("Capital?", "Lima"), ("Defect?", DETECTION_DEFECT)]), "cards.csv")
    sources = record_calls(monkeypatch, document, "convert_note")
    assert "formulas: false" in convert_to_files(source, tmp_path / "converted")["cards.md"]
    assert [source.note.question for source in sources] == ["Capital?", "Defect?", "Defect?"]
