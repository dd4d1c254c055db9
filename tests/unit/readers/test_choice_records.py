"""Multiple-choice questions in tables and JSON."""

import json

import pytest

FRONT = "Two cusps?\n\nA. Aortic\nB. Mitral\nC. Tricuspid"
OPTIONS = ["Aortic", "Mitral", "Tricuspid"]
ROW = "Two cusps?,Aortic,Mitral,Tricuspid"


def format_json(**members):
    return json.dumps([{"question": "Two cusps?", **members}])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *[("a.csv", f"Question,A,B,C,Correct\n{ROW},{key}") for key in ("B", "(b)", "mitral", "B) Mitral", "Option B")],
        ("a.csv", f"Question,Option 1,Option 2,Option 3,Answer\n{ROW},2"),
        ("a.csv", f"Question,option_a,option_b,option_c,option_d,Key\n{ROW},,B"),
        ("a.csv", f"Soru,A,B,C,Doğru\n{ROW},B"),
        ("a.csv", f"{ROW},B"),
        ("a.csv", "Correct,C,B,A,Question\nB,Tricuspid,Mitral,Aortic,Two cusps?"),
        ("a.csv", "Question,A,B,C,Correct\nTwo cusps?,A) Aortic,B) Mitral,C) Tricuspid,B"),
        ("a.csv", "Question,Options,Answer\nTwo cusps?,Aortic|Mitral|Tricuspid,Mitral"),
        ("a.csv", "Question,Correct answer,Wrong answer 1,Wrong answer 2\nTwo cusps?,Mitral,Tricuspid,Aortic"),
        ("a.md", "| Question | A | B | C | Answer |\n|-|-|-|-|-|\n| Two cusps? | Aortic | Mitral | Tricuspid | B |"),
        ("a.json", format_json(options=OPTIONS, answer="Mitral")),
        ("a.json", format_json(A1="Aortic", A2="Mitral", A3="Tricuspid", answer="Mitral")),
        ("a.csv", 'Question,Answers,Correct\nTwo cusps?,"Aortic,Mitral,Tricuspid",B'),
        ("a.json", format_json(choices=OPTIONS, correctIndex=1)),
        ("a.json", format_json(options=dict(zip("abc", OPTIONS, strict=True)), correctAnswer="b")),
        ("a.json", format_json(answers=[{"text": text, "isCorrect": text == "Mitral"} for text in OPTIONS])),
        ("a.json", format_json(correct_answer="Mitral", incorrect_answers=["Tricuspid", "Aortic"])),
    ],
)
def test_every_layout_gives_the_same_note(author, name, text):
    assert author.read(text, name) == [(FRONT, "B. Mitral")]


def test_a_learner_sees_the_choices_and_then_each_correct_one(author, learner):
    author.write('Question,A,B,C,Correct,Explanation\nPrime?,2,4,<5,"A, C",Not 4', "a.csv")
    learner.import_package(author.build("a.csv", strict=True).output)
    ((question, answer),) = learner.get_card_sides()
    assert "".join(question.split()) == "Prime?A.2B.4C.<5"
    assert "".join(answer.split()) == "A.2C.<5Not4"


@pytest.mark.parametrize(
    ("keys", "expected_backs"),
    [([0, 1], ["A. 7", "B. 5"]), ([1, 3], ["A. 7", "C. 1"]), ([5, 1], ["B. 5", "C. 1"])],
    ids=["indexes", "numbers", "texts"],
)
def test_the_notation_of_numeric_keys_is_inferred_from_the_whole_file(author, keys, expected_backs):
    records = [{"question": f"n{key}", "options": [7, 5, 1], "answer": key} for key in keys]
    assert [back for _, back in author.read(json.dumps(records), "a.json")] == expected_backs


def test_numeric_keys_that_fit_both_bases_get_a_warning(author):
    author.write(format_json(options=OPTIONS, answer=1), "a.json")
    assert author.list_diagnostics("a.json") == [(1, "warning", "ambiguous-key")]


@pytest.mark.parametrize("key", ["E", "", "Pulmonary", "A) Mitral"])
def test_a_key_that_names_no_choice_is_reported(author, key):
    assert len(author.read(f"Question,A,B,C,Correct\n{ROW},B\nOther?,Aortic,Mitral,None,{key}", "a.csv")) == 1
    assert author.list_diagnostics("a.csv") == [(3, "warning", "bad-key")]


def test_a_bank_without_keys_does_not_teach_its_first_option(author):
    author.write(f"Question,A,B,C\n{ROW}", "a.csv")
    assert author.list_diagnostics("a.csv") == [(0, "error", "no-cards"), (2, "warning", "bad-key")]


def test_a_row_without_choices_is_an_ordinary_card(author):
    notes = author.read(f"Question,A,B,C,Correct\n{ROW},B\nChambers?,,,,four", "a.csv")
    assert notes == [(FRONT, "B. Mitral"), ("Chambers?", "four")]


def test_columns_name_the_choices_and_the_key(author):
    author.write('columns = ["correct", "Front", "choice", "choice", "choice"]', "ankigen.toml")
    assert author.read(f"B,{ROW}", "a.csv") == [(FRONT, "B. Mitral")]


def test_an_explanation_does_not_replace_a_missing_question(author):
    author.write("A,B,Correct,Explanation\nAortic,Mitral,B,Bicuspid", "a.csv")
    assert (2, "warning", "skipped-card") in author.list_diagnostics("a.csv")


@pytest.mark.parametrize("label", ["question_number", "questionType", "Question category"])
def test_a_property_of_the_question_is_not_the_question(author, label):
    record = {label: "7", "question": "Two cusps?", "options": OPTIONS, "answer": "B", "multiSelect": False}
    assert author.read(json.dumps([record]), "a.json") == [(FRONT, "B. Mitral", f"{label}: 7")]


CAPITALS = [
    ("France", "Paris", "Lyon", "Nice"),
    ("Spain", "Bilbao", "Madrid", "Vigo"),
    ("Italy", "Milan", "Turin", "Rome"),
    ("Norway", "Oslo", "Bergen", "Narvik"),
]


@pytest.mark.parametrize("keys", ["0120", "1231", "ABCA"])
@pytest.mark.parametrize("template", ["Capital of {0}?\t{key}\t{1}\t{2}\t{3}", "Capital of {0}?\t{1}\t{2}\t{3}\t{key}"])
def test_a_key_column_is_inferred_without_a_header(author, template, keys):
    text = "\n".join(template.format(*cells, key=key) for cells, key in zip(CAPITALS, keys, strict=True))
    assert [back for _, back in author.read(text, "a.tsv")] == ["A. Paris", "B. Madrid", "C. Rome", "A. Oslo"]


def test_a_difficulty_column_is_not_a_key(author):
    template = "Capital of {0}?\t{1}\tIts government meets in {1}.\tEurope\t{level}"
    text = "\n".join(template.format(*cells, level=level) for cells, level in zip(CAPITALS, "1231", strict=True))
    assert [fields[1] for fields in author.read(text, "a.tsv")] == [cells[1] for cells in CAPITALS]
