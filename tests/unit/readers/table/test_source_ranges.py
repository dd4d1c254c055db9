"""Each note and field of a table has the range of its text in the file."""

import pytest
from support.workbooks import build_workbook

import ankigen
from ankigen.model import SourceRange


def slice_range(text, source_range):
    lines = text.split("\n")[source_range.start_line - 1 : source_range.end_line]
    lines[-1] = lines[-1][: source_range.end_column]
    return "\n".join(lines)[source_range.start_column :]


@pytest.mark.parametrize(
    ("name", "text", "expected_note", "expected_fields"),
    [
        ("a.csv", "a,b\n\nHund , dog\n", "Hund , dog", ["Hund", "dog"]),
        ("a.csv", "Back,Front\ndog,Hund\n", "dog,Hund", ["Hund", "dog"]),
        ("a.csv", '"a\nb",c\n"d\ne","f ""g"""\n', '"d\ne","f ""g"""', ["d\ne", 'f ""g""']),
        ("a.csv", "a,b\nc,d\nHund,dog, hound\n", "Hund,dog, hound", ["Hund", "dog, hound"]),
        ("a.csv", "Front,Back\nHund <!-- x,y -->,dog\n", "Hund <!-- x,y -->,dog", ["Hund <!-- x,y -->", "dog"]),
        ("a.csv", "Front,Back,Source,Level\na,b,c,d\n", "a,b,c,d", ["a", "b", "c,d"]),
        ("a.csv", "---\ndeck: Zoo\n---\nsep=;\nHund;dog\n", "Hund;dog", ["Hund", "dog"]),
        ("a.txt", "a\tb\nHund\t\tdog\nor hound\n", "Hund\t\tdog\nor hound", ["Hund", "dog\nor hound"]),
        ("a.txt", "\nHund\tdog;Katze\tcat;Maus\tmouse;", "Maus\tmouse", ["Maus", "mouse"]),
        ("a.md", "| Front | Back |\n|-|-|\n| a \\| b | `c|d` |\n", "| a \\| b | `c|d` |", ["a \\| b", "`c|d`"]),
        ("a.md", "Front | Back\n--|--\na <!-- x|y --> | b\n", "a <!-- x|y --> | b", ["a", "b"]),
    ],
)
def test_ranges_cover_the_row_and_its_cells(author, name, text, expected_note, expected_fields):
    note = ankigen.read(author.write(text, name))[-1]
    assert slice_range(text, note.source_range) == expected_note
    assert [slice_range(text, field.source_range) for field in note.fields.values()] == expected_fields


def test_a_workbook_range_is_a_row_without_columns(author):
    [note] = ankigen.read(author.write(build_workbook(Cards=[["Front", "Back"], [], ["Hund", "dog"]]), "a.xlsx"))
    expected = SourceRange(start_line=3, end_line=3)
    assert {note.source_range, *(field.source_range for field in note.fields.values())} == {expected}


def test_a_diagnostic_covers_all_lines_of_its_row(author):
    [diagnostic] = ankigen.check(author.write('Front,Back\na,b\n"c\nd",\n', "a.csv"))
    assert (diagnostic.code, diagnostic.line, diagnostic.end_line) == ("skipped-card", 3, 4)
