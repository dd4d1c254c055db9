"""Tables, as spreadsheets, Quizlet, Anki and people write them."""

import pytest
from support.workbooks import build_workbook

import ankigen

PETS = [("Hund", "dog"), ("Katze", "cat"), ("Maus", "mouse")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Hund,dog\nKatze,cat\nMaus,mouse"),
        ("a.csv", "Hund;dog\nKatze;cat\nMaus;mouse\n"),
        ("a.csv", "Hund\tdog\t\nKatze\tcat\t\nMaus\tmouse\t\n"),
        ("a.txt", "Hund | dog\nKatze | cat\nMaus | mouse\n"),
        ("a.txt", "Hund - dog\nKatze - cat\nMaus - mouse\n"),
        ("a.txt", "Hund\tdog;Katze\tcat;Maus\tmouse;"),
        ("a.txt", "Hund\t\tdog\nKatze\tcat\nMaus\t\tmouse\n"),
        ("a.csv", '"Hund", "dog"\n"Katze", "cat"\n"Maus", "mouse"\n'),
        ("a.csv", "Front,Back\nHund,dog\nKatze,cat\nMaus,mouse\n"),
        ("a.csv", "ANSWER,Question\ndog,Hund\ncat,Katze\nmouse,Maus\n"),
        ("a.csv", "Deutsch;Englisch\nHund;dog\nKatze;cat\nMaus;mouse\n"),
        ("a.csv", "No.,Term,Definition\n1,Hund,dog\n2,Katze,cat\n3,Maus,mouse\n4,,\n"),
        ("a.csv", "My pets,\n,\nFront,Back\nHund,dog\n,\n\nKatze,cat\nFront,Back\nMaus,mouse\n,\n"),
        ("a.csv", ",,\n,Front,Back\n,Hund,dog\n,Katze,cat\n,Maus,mouse\n"),
        ("a.csv", "sep=;\nHund;dog\nKatze;cat\nMaus;mouse\n"),
        ("a.txt", "#separator:Semicolon\n#html:false\nHund;dog\nKatze;cat\nMaus;mouse\n"),
        ("a.md", "# Pets\n\n| Front | Back |\n|---|---|\n| Hund | dog |\n| Katze | cat |\n| Maus | mouse |\n"),
        ("a.xlsx", build_workbook(Pets=[["Pets"], [], ["Word", "Meaning"], *PETS], Empty=[])),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value[:24],
)
def test_every_serialization_of_a_table_gives_the_same_notes(author, name, text):
    assert author.read(text, name) == PETS
    assert [code for _, severity, code in author.list_diagnostics(name) if severity != "notice"] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a,"one\ntwo, ""three"""\nb,c', [("a", 'one\ntwo, "three"'), ("b", "c")]),
        ('5" nail,short\n"Hi" he said,greeting\nb,c', [('5" nail', "short"), ('"Hi" he said', "greeting"), ("b", "c")]),
        ("Hund,dog, hound\nKatze,cat\nMaus,mouse", [("Hund", "dog, hound"), *PETS[1:]]),
        ("one, two;1, 2\nthree, four;3, 4", [("one, two", "1, 2"), ("three, four", "3, 4")]),
        ("Bayes? | P(A|B)\nPrior? | P(A)", [("Bayes?", "P(A|B)"), ("Prior?", "P(A)")]),
        ("question,Frage\nanswer,Antwort", [("question", "Frage"), ("answer", "Antwort")]),
        ("top,oben\nfront,back\nleft,links", [("top", "oben"), ("front", "back"), ("left", "links")]),
        ("1,one\n2,two\n3,three", [("1", "one"), ("2", "two"), ("3", "three")]),
        ("Q: a,A: b\nQ: c,A: d", [("Q: a", "A: b"), ("Q: c", "A: d")]),
    ],
)
def test_no_cell_or_card_is_lost(author, text, expected):
    assert author.read(text, "a.csv") == expected


def test_cells_are_text_unless_they_are_evidently_html(author, learner):
    author.write("a,**b** List<String> &c\nb,<b>bold</b><br>x &amp; y\nWhat does <br> do?,x^2 + y^2 = 1", "a.csv")
    learner.import_package(author.build().output)
    assert learner.get_card_sides() == [
        ("a", "**b** List<String> &c"),
        ("b", "bold x & y"),
        ("What does <br> do?", r"\(x^2 + y^2 = 1\)"),
    ]


def test_headers_assign_columns_to_tags_decks_and_extra(author, learner):
    author.write(
        'Deck,Tags,Front,Back,Source\nZoo::Pets,"home, very tame",Hund,dog,page 3\n,,Die {{c1::Maus}},,\n', "a.csv"
    )
    learner.import_package(author.build("a.csv", strict=True).output)
    assert learner.list_decks() == ["Zoo::Pets", "a"]
    assert learner.get_card_sides()[0] == ("Hund", "dog Source: page 3")
    assert learner.get_card_sides()[1][0] == "Die [...]"
    assert learner.find_notes()[0].tags == ["home", "very_tame"]


def test_an_uppercase_deletion_makes_a_cloze_note_except_in_html(author, learner):
    author.write("Die {{C1::Maus}},mouse\n<b>Is</b> {{C1::x}} valid?,no\n", "a.csv")
    assert [note.type for note in ankigen.read(author.directory / "a.csv")] == ["cloze", "basic"]
    learner.import_package(author.build("a.csv").output)
    assert learner.get_card_sides()[0][0] == "Die [...]"


def test_an_id_column_keeps_a_rewritten_note(author, learner):
    author.write("id,front,back\nx7,Hund,dog\nx8,Katze,cat", "a.csv")
    learner.import_package(author.build().output)
    learner.review_all_cards()
    author.write("id,front,back\nx7,Pferd,horse\nx8,Katze,cat", "a.csv")
    learner.import_package(author.build().output)
    assert learner.get_review_counts() == {"Pferd": 1, "Katze": 1}


def test_ankis_export_keeps_its_guids(author, learner):
    header = "#separator:tab\n#html:true\n#guid column:1\n#notetype column:2\n#deck column:3\n#tags column:6\n"
    rows = '"a#b"\tBasic (and reversed card)\tZoo\tHund\t<i>dog</i>\tx y\nc\tCloze\tZoo\t{{c1::Maus}}\t\t\n'
    author.write(header + rows, "a.txt")
    learner.import_package(author.build(strict=True).output)
    assert [(note.guid, note.tags, len(note.cards())) for note in learner.find_notes()] == [
        ("a#b", ["x", "y"], 2),
        ("c", [], 1),
    ]


def test_a_teachers_word_list_is_mapped_by_the_columns_setting(author, learner):
    settings = '[files."*.csv"]\ntype = "vocab"\ncolumns = { Vokabel = "Word", Sinn = "Meaning", Ton = "Audio" }\n'
    author.write(settings, "ankigen.toml")
    author.write(
        "Sinn;Ton;Vokabel\n" + "".join(f"thing {index};{index % 3}.mp3;Ding {index}\n" for index in range(3000)),
        "a.csv",
    )
    for number in range(3):
        author.write(f"sound {number}", f"audio/{number}.mp3")
    learner.import_package(author.build(strict=True).output)
    learner.assert_collection_is_valid()
    note = learner.find_notes()[4]
    assert (len(learner.find_cards()), note["Word"], note["Meaning"]) == (6000, "Ding 4", "thing 4")
    assert learner.col.media.have(note["Audio"].removeprefix("[sound:").removesuffix("]"))


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (1914, "1914"),
        (0.1 + 0.2, "0.3"),
        (12345678901234, "12345678901234"),
        ((0.25, "0%"), "25%"),
        ((1234.5, '"$"#,##0.00'), "$1,234.50"),
        ((7, "000"), "007"),
        ((45292, "dd/mm/yyyy"), "2024-01-01"),
        ((0.5625, "h:mm"), "13:30"),
    ],
)
def test_numbers_and_dates_follow_the_cell_format(author, cell, expected):
    assert author.read(build_workbook(One=[["Front", "Back"], ["a", cell]]), "a.xlsx") == [("a", expected)]


def test_sheets_are_subdecks(author):
    path = author.write(build_workbook(Pets=PETS[:2], Pests=PETS[2:]), "Zoo.xlsx")
    assert [note.deck for note in ankigen.read(path)] == ["Zoo::Pets", "Zoo::Pets", "Zoo::Pests"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.csv", "Hund\nKatze\n", [(1, "error", "one-column")]),
        ("a.csv", "Hund,dog\nKatze,\nMaus,mouse", [(2, "warning", "skipped-card")]),
        ("a.csv", "Front,Back\nHund,dog\nKatze,cat,kitten", [(3, "warning", "ragged-row")]),
        ("a.csv", "Pets\nHund,dog\nKatze,cat", [(1, "notice", "title-row")]),
        ("a.csv", "Tier,Beine\nHund,4\nHuhn,2\nAmeise,6", [(1, "notice", "doubtful-header")]),
        ("a.txt", "Hund\tdog\nor hound\nKatze\tcat", [(2, "warning", "joined-line")]),
        ("a.csv", "Front,Back,Audio\nHund,dog,hund.mp3", [(2, "error", "bad-media")]),
        ("a.csv", "Hund,dog [sound:hund.mp3]", [(1, "error", "bad-media")]),
        ("a.txt", "#notetype:Mine\nHund\tdog", [(2, "warning", "unknown-type")]),
        ("a.csv", "---\ncolumns: [Frnot, Back]\n---\nHund,dog", [(1, "error", "bad-columns")]),
        ("a.xlsx", "PK\x03\x04 cut short", [(0, "error", "bad-workbook")]),
    ],
)
def test_an_irregular_table_gets_a_diagnostic(author, name, text, expected):
    author.write(text, name)
    assert author.list_diagnostics(name) == expected


def test_prose_in_a_directory_is_not_a_table(author):
    author.write("Q: a\nA: b")
    author.write("Dear all, hello.\nAs said, no class today.\n", "letter.txt")
    author.write("numpy>=1.2,<2\nscipy>=1.0,<2\n", "requirements.txt")
    assert len(ankigen.read(author.directory)) == 1
