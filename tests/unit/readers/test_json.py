"""JSON, JSON Lines and YAML."""

import json
import random

import pytest

import ankigen
from ankigen import limits
from ankigen.model import SourceRange

CARDS = [("Hund", "dog"), ("Katze", "no")]
OBJECTS = '{"front": "Hund", "back": "dog"}', '{"front": "Katze", "back": "no"}'
ARRAY = f"[{OBJECTS[0]}, {OBJECTS[1]}]"
YAML = "- front: Hund\n  back: dog\n- front: Katze\n  back: no\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", ARRAY),
        ("a.csv", ARRAY),
        ("a.txt", ARRAY),
        ("a.JSON", "\ufeff" + json.dumps(json.loads(ARRAY), indent=2).replace("\n", "\r\n")),
        ("a.jsonl", "\n\n".join(OBJECTS)),
        ("a.json", f'{{"version": 1, "data": {{"cards": {ARRAY}}}}}'),
        ("a.json", f'{{"c1": {OBJECTS[0]}, "c2": {OBJECTS[1]}}}'),
        ("a.json", f"[ // pets\n{OBJECTS[0]},\n{OBJECTS[1]},\n]"),
        ("a.json", '[{"answer": "dog", "question": "Hund", "id": "q1"}, {"Term": "Katze", "Definition": "no"}]'),
        ("a.json", '[{"de": "Hund", "en": "dog", "createdAt": 1}, {"de": "Katze", "en": "no", "createdAt": 2}]'),
        ("a.json", f'{{"notes": [{{"fields": {OBJECTS[0]}}}, {{"fields": {OBJECTS[1]}}}]}}'),
        ("a.md", f"Here are your cards:\n\n```json\n{ARRAY}\n```\n\nWould you like more?"),
        ("a.json", '[{"title": "Hund", "answer": "dog"}, {"title": "Katze", "answer": "no"}]'),
        ("a.json", '{"Hund": {"definition": "dog"}, "Katze": {"definition": "no"}}'),
        ("a.json", '{"x": {"title": "T", "questions": [{"text": "Hund", "a": "dog"}, {"text": "Katze", "a": "no"}]}}'),
        ("a.yaml", YAML),
        ("a.yml", f"---\ncards:\n{YAML}"),
        ("a.yml", "---\nfront: Hund\nback: dog\n---\nfront: Katze\nback: no\n"),
        ("a.yml", "- &first {front: Hund, back: dog}\n- <<: *first\n  front: Katze\n  back: no\n"),
    ],
)
def test_every_serialization_gives_the_same_notes(author, name, text):
    assert author.read(text, name) == CARDS
    assert [code for _, severity, code in author.list_diagnostics(name) if severity != "notice"] == []


def test_groups_become_subdecks_and_members_get_their_roles(author):
    card = {"q": "Cusps?", "a": ["two", "2"], "tags": ["valve", "exam"], "hint": "few"}
    path = author.write(
        json.dumps({"title": "Bio <!-- private -->", "sets": [{"name": "Heart", "cards": [card]}]}), "a.json"
    )
    (note,) = ankigen.read(path)
    assert (note.deck, note.tags) == ("Bio::Heart", ("valve", "exam"))
    assert [field.text for field in note.fields.values()] == ["Cusps?", "two\n2", "hint: few"]


def test_the_keys_of_several_lists_become_subdecks(author):
    path = author.write(f'{{"Dogs": [{OBJECTS[0]}], "Cats": [{OBJECTS[1]}]}}', "a.json")
    assert [note.deck for note in ankigen.read(path)] == ["a::Dogs", "a::Cats"]


def test_an_object_of_texts_is_a_word_list_once_its_format_is_named(author):
    assert author.read('{"Hund": "dog", "Katze": "no"}', "a.json") == CARDS
    assert author.list_diagnostics("a.json") == [(0, "warning", "not-cards")]
    assert author.list_diagnostics("a.json", format="json") == []


def test_a_field_has_the_position_of_its_value(author):
    (note,) = ankigen.read(author.write('[\n {"front": "a",\n  "back": "b"}\n]', "a.json"))
    assert note.source_range == SourceRange(start_line=2, start_column=1, end_line=3, end_column=14)
    assert note.fields["Back"].source_range == SourceRange(start_line=3, start_column=10, end_line=3, end_column=13)


def test_columns_name_the_sides(author):
    author.write('columns = { x = "Back", y = "Front", z = "skip" }', "ankigen.toml")
    assert author.read('[{"x": "dog", "y": "Hund", "z": "private"}]', "a.json") == CARDS[:1]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.json", '[\n{"front": "a",\n"back" "b"}]', [(3, "error", "bad-data")]),
        ("a.json", '[{"front": "a",\n"back": "\\sum"}]', [(2, "error", "bad-data")]),
        ("a.json", '[{"front": "a",\n"back": "b', [(2, "error", "bad-data")]),
        ("a.yml", "- front: a\n  back: b: c\n", [(2, "error", "bad-data")]),
        ("a.json", "[]", [(0, "error", "no-cards")]),
        ("a.json", '{"name": "tool", "scripts": {"test": "run"}}', [(0, "error", "no-cards")]),
        ("a.json", '[{"x": 1, "y": 2}, {"x": 3, "y": 4}]', [(0, "warning", "not-cards")]),
        ("a.json", f'[{OBJECTS[0]},\n{{"front": "a", "hint": "b"}}]', [(2, "warning", "skipped-card")]),
        ("a.json", f'[{OBJECTS[0]},\n"text"]', [(2, "warning", "skipped-card")]),
        ("a.json", "[" * 100_000, [(1, "error", "limit")]),
        ("a.yml", "[" * (limits.DATA_NESTING + 1), [(1, "error", "limit")]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_data_is_reported_at_its_line(author, name, text, expected):
    author.write(text, name)
    assert author.list_diagnostics(name) == expected


def test_aliases_that_multiply_are_refused(author):
    levels = [f"l{level}: &l{level} [{', '.join([f'*l{level - 1}'] * 9)}]" for level in range(1, 12)]
    author.write("\n".join(["l0: &l0 [a]", *levels]), "a.yml")
    assert [code for _, _, code in author.list_diagnostics("a.yml")] == ["limit"]


def test_escapes_cannot_smuggle_control_characters_into_a_field(author):
    assert author.read(r'[{"front": "a\u001fb\ufdd0", "back": "\ud800c"}]', "a.json") == [("ab", "\ufffdc")]


@pytest.mark.parametrize("name", ["a.json", "a.yml"])
def test_corrupted_data_gives_notes_or_a_diagnostic(author, name):
    record = {"question": "a?", "options": ["b", "c"], "answer": 0, "tags": ["t"], "fields": {"x": None}}
    text = json.dumps({"title": "T", "cards": [record, {"front": "d", "back": "e"}]}, indent=1)
    tokens = [
        *'[]{}",:\\\n-&*#|>!%\t',
        "",
        "null",
        "true",
        "{}",
        "[]",
        '"answer":',
        "\\u12",
        "<<: ",
        "&a ",
        "*a",
        "---",
    ]
    generator = random.Random(1)
    for _ in range(150):
        offset = generator.randrange(len(text))
        corrupted = text[:offset] + generator.choice(tokens) + text[offset + generator.randint(0, 4) :]
        path = author.write(corrupted, name)
        try:
            assert ankigen.read(path), corrupted
        except ankigen.InputError as error:
            assert all(problem.line <= corrupted.count("\n") + 1 for problem in error.problems), corrupted


def test_an_object_of_scheduling_values_is_on_no_card(author):
    record = {"front": "Hund", "back": "dog", "progress": {"dueDate": "2024-03-01", "reps": 2, "stability": 1.5}}
    assert author.read(json.dumps([record]), "a.json") == [("Hund", "dog")]
