"""The readers `labels`, `list` and `choice`. A case in fixtures/pasted is a title, a text, a dot and its notes."""

import random
import re
from pathlib import Path

import pytest
from support.paths import FIXTURES, REPOSITORY_ROOT

import ankigen
from ankigen.config.media import MediaFinder
from ankigen.config.note_types import NoteTypeRegistry
from ankigen.config.settings import Settings
from ankigen.readers import detection, markdown_document
from ankigen.readers.base import MIN_CARD_CONFIDENCE, Source
from ankigen.readers.pasted import reader
from ankigen.readers.registry import read_source
from ankigen.system.files import normalize_text

FORMATS = ("labels", "list", "choice")


def load_cases():
    for format in FORMATS:
        text = (FIXTURES / "pasted" / f"{format}.txt").read_text("utf-8")
        for case in f"\n{text}".split("\n== ")[1:]:
            title, _, body = case.partition("\n")
            source_text, _, expected = body.rpartition("\n.\n")
            yield pytest.param(format, f"{source_text}\n", expected.strip().split("\n"), id=f"{format}: {title}")


CASES = list(load_cases())


def make_source(text, is_explicit=True, **settings):
    return Source(
        path=Path("a.md"),
        text=normalize_text(text),
        settings=Settings(**settings),
        note_types=NoteTypeRegistry(None, MediaFinder(Path(), ())),
        is_explicit=is_explicit,
    )


def read_text(text, format, **settings):
    return read_source(make_source(text, **settings), format)


def format_note(note):
    values = [field.text.replace("\n", "⏎") for field in note.fields.values()]
    return " ‖ ".join([*values, *(f"#{tag}" for tag in note.tags), *([f"id={note.id}"] if note.id else [])])


def format_result(result):
    title = [f"title: {result.title}"] if result.title else []
    diagnostics = [f"line {diagnostic.line}: {diagnostic.code}" for diagnostic in result.diagnostics]
    return [*title, *map(format_note, result.notes), *diagnostics]


@pytest.mark.parametrize(("format", "text", "expected"), CASES)
def test_a_layout_gives_its_notes(format, text, expected):
    assert format_result(read_text(text, format)) == expected


@pytest.mark.parametrize(
    ("separator", "text", "expected"),
    [
        (" - ", "a: b - c\nd: e - f\n", ["a: b ‖ c", "d: e ‖ f"]),
        (":", "a: b - c\nd: e - f\n", ["a ‖ b - c", "d ‖ e - f"]),
        (" means ", "sol means sun\n", ["sol ‖ sun"]),
        (",", "a,b;c,d;e,f\n", ["a ‖ b", "c ‖ d", "e ‖ f"]),
    ],
)
def test_the_separator_setting_decides(separator, text, expected):
    assert format_result(read_text(text, "list", separator=separator)) == expected


def test_columns_gives_labels_their_roles():
    text = "English: dog\nSpanish: perro\n\nEnglish: cat\nSpanish: gato\n"
    result = read_text(text, "labels", columns={"Spanish": "Front", "English": "Back"})
    assert format_result(result) == ["perro ‖ dog", "gato ‖ cat"]


def test_the_range_of_a_field_holds_its_text():
    text = "1. **Front:** Hund | **Back:** dog\n"
    (note,) = read_text(text, "labels").notes
    ranges = [field.source_range for field in note.fields.values()]
    assert [text[span.start_column : span.end_column] for span in ranges] == ["Hund", "dog"]


@pytest.mark.parametrize(
    "text",
    [
        "1.2.0: add a flag\n1.1.1: fix a crash\n1.1.0: faster start\n1.0.0: first release\n",
        "2024-01-05 - 71.2 kg\n2024-01-06 - 71.0 kg\n2024-01-07 - 70.8 kg\n2024-01-08 - 70.9 kg\n",
        "max_size = 10\nlog_level = 3\nuse_cache = true\ndata_path = 4\n",
        "Time: 10:01\nTemp: 20.1\n\nTime: 10:02\nTemp: 20.3\n\nTime: 10:03\nTemp: 20.4\n",
        "# Tool\n\nIt sorts files.\n\nInstall it:\n\n    pip install tool\n\nRun it:\n\n    tool .\n",
        "Shopping\n- [x] milk\n- [ ] eggs\n\nChores\n- [ ] laundry\n- [x] dishes\n",
        "apples\nlemons\nbutter\ncheese\nonions\ncarrots\n",
        "* The parser no longer fails on a file that ends\n  without a line break.\n"
        "* The summary now names every file that the run has\n  skipped.\n",
    ],
)
@pytest.mark.parametrize("format", FORMATS)
def test_other_text_does_not_pass_for_cards(text, format):
    result = read_text(text, format)
    assert not result.notes or result.confidence < MIN_CARD_CONFIDENCE


def test_choices_without_keys_are_not_read_as_answers():
    text = "1. One?\na) x\nb) y\n\n2. Two?\na) x\nb) y\n"
    assert read_text(text, "list").confidence < MIN_CARD_CONFIDENCE


@pytest.mark.parametrize("seed", range(6))
def test_shuffled_and_truncated_lines_give_notes_inside_the_text(seed):
    generator = random.Random(seed)
    texts = [case.values[1].split("\n") for case in CASES]
    for _ in range(60):
        lines = [line for text in generator.sample(texts, 2) for line in text]
        for _ in range(generator.randrange(6)):
            line = generator.choice(generator.choice(texts))
            start = generator.choice([0, generator.randint(0, len(line))])
            index = generator.randrange(len(lines))
            lines[index : index + generator.randrange(2)] = [line[start : generator.choice([None, start + 6])]]
        for format in FORMATS:
            result = read_text("\n".join(lines), format)
            assert 0 <= result.confidence <= 1
            for note in result.notes:
                assert 1 <= note.source_range.start_line <= note.source_range.end_line <= len(lines)
                assert all(field.text.strip() for field in note.fields.values())


def load_gallery():
    text = (REPOSITORY_ROOT / "docs" / "pasted-text.md").read_text("utf-8")
    return re.findall(r"(?s)<!-- (\d+) notes? -->\n(`{3,})\w*\n(.*?)\n\2\n", text)


def test_the_gallery_has_examples():
    assert len(load_gallery()) >= 10


@pytest.mark.parametrize(("note_count", "fence", "text"), load_gallery())
def test_an_example_of_the_gallery_builds_and_converts_with_its_guids(tmp_path, note_count, fence, text):
    source = tmp_path / "pasted" / "cards.txt"
    source.parent.mkdir()
    source.write_text(f"{text}\n", "utf-8")
    result = ankigen.build(source, tmp_path / "pasted.apkg")
    assert not result.problems
    guids = read_guids(tmp_path / "pasted.apkg")
    assert len(guids) == int(note_count)

    converted = tmp_path / "converted" / "cards.md"
    converted.parent.mkdir()
    ankigen.convert(source, converted)
    ankigen.build(converted, tmp_path / "converted.apkg")
    assert read_guids(tmp_path / "converted.apkg") == guids


def read_guids(package):
    return sorted(note.origin.guid for note in ankigen.read(package))


@pytest.mark.parametrize(
    "text",
    [
        "**Front:** Which valve has two cusps?\n**Back:** The mitral valve\n\n**Front:** Beat?\n**Back:** Node\n",
        "Which valve has two cusps? = The mitral valve\nWhere is the beat? = Node\nWhat pumps? = Heart\n",
        "1. Which valve has two cusps?\na) The aortic valve\nb) The mitral valve\nAnswer: b\n",
    ],
)
def test_an_edit_keeps_the_notes(tmp_path, text):
    source, package = tmp_path / "cards.txt", tmp_path / "cards.apkg"
    source.write_text(text, "utf-8")
    ankigen.build(source, package)
    guids = read_guids(package)
    source.write_text(text.replace("Which valve has", "Which heart valve has"), "utf-8")
    ankigen.build(source, package)
    assert read_guids(package) == guids
    assert "heart valve" in ankigen.read(source)[0].question


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("choice", "1. What is DNA?\n   - **Answer:** A molecule\n   - **Difficulty:** Easy\n"),
        ("labels", "Frage: question\nAntwort: answer\nHund: dog\nKatze: cat\nMaus: mouse\nHaus: house\nBaum: tree\n"),
    ],
)
def test_a_reader_leaves_another_format_alone(format, text):
    assert not read_text(text, format).notes


@pytest.mark.parametrize(("format", "text", "_expected"), CASES)
def test_skipping_readers_and_layouts_that_cannot_win_does_not_change_the_detection(
    monkeypatch, format, text, _expected
):
    source = make_source(text, is_explicit=False)
    explanation = detection.find_best_explanation(source)
    select_layout = reader._select_layout

    def select_among_all_layouts(document, parse_layouts, min_score):
        return select_layout(document, lambda *_: parse_layouts(document, lambda _plausibility: True), min_score)

    monkeypatch.setattr(reader, "_select_layout", select_among_all_layouts)
    monkeypatch.setattr(detection, "_is_outranked", lambda *_: False)
    monkeypatch.setattr(detection, "_excludes_list", lambda *_: False)
    assert detection.find_best_explanation(source) == explanation


def test_a_detection_classifies_the_lines_once_for_all_readers(monkeypatch):
    texts = []
    classify_lines = markdown_document.classify_lines
    monkeypatch.setattr(
        markdown_document, "classify_lines", lambda text, labels: texts.append(text) or classify_lines(text, (), labels)
    )
    source = make_source("# Words\n\n## Animals\n\nHund - dog\nKatze - cat\nMaus - mouse\nPferd - horse\n")
    assert detection.find_best_explanation(source).format == "list"
    assert texts == [source.text]
