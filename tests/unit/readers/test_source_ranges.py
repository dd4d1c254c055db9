"""Every note and field knows its range in the source. In `qa` text, the range is exact to the column."""

import random

import pytest

import ankigen

NOTE_COUNT = 300
WORDS = ["alpha", "é", "日本", "`a: b`", "$x^2$", "**bold**", "`<!-- code -->`", "x -- y", "Q\\:", "(1)"]
LABEL_TEMPLATES = ["{}: ", "{}:\t", "{} :  ", "**{}:** ", "**{}**: ", "__{}:__ ", "{}：", "  {}: "]
CONTINUATIONS = ["\nmore", "\n\nparagraph", "\n- item\n  nested", "\n```\nQ: code\n\n<!-- x -->\n```", "\n$$\nx\n$$"]
LEADING_OPTIONS = ["", "", "<!-- tags: above -->\n", "<!--\ntags: above\nignore: bad-tex\n-->\n"]
TRAILING_OPTIONS = ["", "", "\n<!-- tags: below -->", "\n<!--\ntype: reversed\n-->"]
SEPARATORS = ["\n\n", "\n\n\n", "\n\n---\n\n", "\n\n## Heading\n\nProse.\n\n"]


def get_offsets(text, source_range):
    lines = text.split("\n")
    start = sum(len(line) + 1 for line in lines[: source_range.start_line - 1]) + source_range.start_column
    end = sum(len(line) + 1 for line in lines[: source_range.end_line - 1]) + source_range.end_column
    return start, end


def slice_source(text, source_range):
    start, end = get_offsets(text, source_range)
    return text[start:end]


def generate_field(generator, label):
    text = " ".join(generator.choices(WORDS, k=generator.randint(1, 4)))
    layout = generator.choice(["inline", "inline", "bold line", "block", "trailing comment", "continued"])
    if layout == "bold line":
        return f"**{label}: {text} end**"
    if layout == "block":
        return label + generator.choice([":\n", ":\n\n", ": <!-- tags: label -->\n"]) + f"- {text}\n- second"
    field = generator.choice(LABEL_TEMPLATES).format(label) + text
    if layout == "trailing comment":
        return f"{field}  <!-- tags: inline --> <!-- remark -->"
    return field + generator.choice(CONTINUATIONS) if layout == "continued" else field


def generate_note(generator):
    labels = generator.choice([("Q", "A"), ("question", "Answer"), ("Q", "A", "Extra")])
    fields = generator.choice(["\n", "\n\n"]).join(generate_field(generator, label) for label in labels)
    return generator.choice(LEADING_OPTIONS) + fields + generator.choice(TRAILING_OPTIONS)


@pytest.mark.parametrize("seed", range(3))
def test_slicing_qa_text_by_a_range_gives_the_note_or_the_field(author, seed):
    generator = random.Random(seed)
    note_texts = [generate_note(generator) for _ in range(NOTE_COUNT)]
    text = "---\ndeck: Ranges\n---\n" + "".join(note_text + generator.choice(SEPARATORS) for note_text in note_texts)
    notes = ankigen.read(author.write(text))
    assert [slice_source(text, note.source_range) for note in notes] == note_texts
    for note in notes:
        for name in note.fields.keys() - {"Reversed"}:
            assert slice_source(text, note.fields[name].source_range) == note.fields[name].text


def test_replacing_a_range_keeps_labels_and_options(author):
    text = "**Q: old**\n**A:** old <!-- id: x -->\n"
    (note,) = ankigen.read(author.write(text))
    for field in reversed(note.fields.values()):
        start, end = get_offsets(text, field.source_range)
        text = f"{text[:start]}new text{text[end:]}"
    assert text == "**Q: new text**\n**A:** new text <!-- id: x -->\n"


@pytest.mark.parametrize(
    ("answer", "field_text", "source_text"),
    [
        ("A: b <!-- remark -->\nc <!-- id: x -->", "b\nc", "b <!-- remark -->\nc"),
        ("A:\n  - b\n  - c", "\n- b\n- c", "\n  - b\n  - c"),
        ("**A: b**\nc", "b\nc", "b**\nc"),
        ("A:\n<!-- a\nremark --> b", "\nb", "b"),
    ],
)
def test_a_range_includes_what_reading_removes_from_inside_a_field(author, answer, field_text, source_text):
    text = f"Q: a\n{answer}\n"
    (note,) = ankigen.read(author.write(text))
    assert note.fields["Back"].text == field_text
    assert slice_source(text, note.fields["Back"].source_range) == source_text


@pytest.mark.parametrize(
    ("prefix", "note_text", "field_texts"),
    [
        ("# Deck\n\n", "## Why?\n\nSo.\nThus.\n<!-- id: x -->", ["## Why?", "So.\nThus."]),
        ("# Deck\n\n", "## Why?\nIndeed\n%\nSo.", ["## Why?\nIndeed", "So."]),
        ("#flashcards\n\n", "Why? %%remark%%\n?\nSo.\n<!--\nid: x\n-->", ["Why? %%remark%%", "So."]),
        ("#flashcards\n\n", "- Why?::So.", ["- Why?::So.", "- Why?::So."]),
        ("#flashcards\n\n", "The ==Nile==\nflows.", ["The ==Nile==\nflows."]),
        ("T Flashcards\n\n", "1\nQ\n\nWhy?\n\nA\n\nSo.\nThus.", ["Why?", "So.\nThus."]),
    ],
)
def test_other_text_formats_give_ranges_of_whole_lines(author, prefix, note_text, field_texts):
    text = f"{prefix}{note_text}\n\n"
    (note,) = ankigen.read(author.write(text))
    assert slice_source(text, note.source_range) == note_text
    assert [slice_source(text, field.source_range) for field in note.fields.values()] == field_texts
