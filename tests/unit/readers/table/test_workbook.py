"""A card shows what the sheet shows, and nothing that the author hid or commented out."""

import tracemalloc

import pytest
from support.workbooks import RawCell, build_archive, build_rich_cell, build_workbook, edit_workbook

HEADER = ["Front", "Back"]
NUMBER_FORMATS = [
    (0.5, "# ?/?", "1/2"),
    (2.75, "# ??/??", "2 3/4"),
    (2.75, "?/?", "11/4"),
    (0.5, "# ?/8", "4/8"),
    (3, "# ?/?", "3"),
    (-1.5, '# ?/?" cups"', "-1 1/2 cups"),
    (0.1234, "0.0%", "12.3%"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (1234.5, "[$£-809]#,##0", "£1,235"),
    (-5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($5.00)"),
    (-5, "0.00;[Red]0.00", "-5.00"),
    (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$0.00"),
    (0, '"yes";"yes";"no"', "no"),
    (2500000, '0.0,," M"', "2.5 M"),
    (501, "00000", "00501"),
    (5551234, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "555-1234"),
    (2125551234, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(212) 555-1234"),
    (6.022e23, "0.00E+00", "6.02E+23"),
    (0.0009999, "0.0E+00", "1.0E-03"),
    (12345, "##0.0E+0", "12.3E+3"),
    (70, 'General" kg"', "70 kg"),
    (5, '0" mg/100 ml"', "5 mg/100 ml"),
    (3, "0\\.", "3."),
    (0.5, "#.##", "0.5"),
    (45352, "mmm\\-yy", "Mar-24"),
    (45352, "mmmm", "March"),
    (45352, "d\\-mmm", "1-Mar"),
    (45352, "dddd", "Friday"),
    (45352, "yyyy", "2024"),
    (45352.5, "d mmmm yyyy", "2024-03-01"),
    (45352.5, "m/d/yy h:mm", "2024-03-01 12:00"),
    (200 / 86400, "mm:ss", "03:20"),
    (69.58 / 86400, "m:ss.00", "1:09.58"),
    (1.5, "[h]:mm:ss", "36:00:00"),
]


def import_deck(author, learner, content, name="cards.xlsx"):
    """Return the severity and code of each diagnostic."""
    author.write(content, name)
    result = author.build(name)
    learner.import_package(author.package)
    return [(diagnostic.severity, diagnostic.code) for diagnostic in result.problems]


def hide_column(number):
    return {"<sheetData>": f'<cols><col min="{number}" max="{number}" hidden="1"/></cols><sheetData>'}


def test_numbers_keep_their_format(author, learner):
    rows = [[f"row {index}", (value, code)] for index, (value, code, _) in enumerate(NUMBER_FORMATS)]
    author.write("formulas = false", "ankigen.toml")
    assert import_deck(author, learner, build_workbook(Cards=[HEADER, *rows])) == []
    assert [answer for _, answer in learner.get_card_sides()] == [expected for *_, expected in NUMBER_FORMATS]


def test_hidden_rows_columns_and_sheets_are_omitted(author, learner):
    rows = [[*HEADER, "Notes"], ["Hund", "dog", "private"], ["private", "row"], ["Katze", "cat"]]
    replacements = hide_column(3) | {
        '<row r="3"': '<row r="3" hidden="1"',
        'name="Grades"': 'name="Grades" state="hidden"',
    }
    data = edit_workbook(build_workbook(Cards=rows, Grades=[["private", "sheet"]]), replacements)
    assert import_deck(author, learner, data) == [("notice", "hidden-cells")] * 3
    assert learner.get_card_sides() == [("Hund", "dog"), ("Katze", "cat")]


def test_hiding_the_header_and_the_id_column_keeps_the_reviews(author, learner):
    import_deck(author, learner, build_workbook(Cards=[["Id", "Back", "Front"], ["first", "dog", "Hund"]]))
    learner.review_all_cards()
    data = build_workbook(Cards=[["Id", "Back", "Front"], ["first", "a bird", "Vogel"]])
    assert (
        import_deck(author, learner, edit_workbook(data, hide_column(1) | {'<row r="1"': '<row r="1" hidden="1"'}))
        == []
    )
    assert learner.get_review_counts() == {"Vogel": 1}


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (["2", ("3", "superscript"), " = 8"], "2<sup>3</sup> = 8"),
        (["H", ("2", "subscript"), "O & <ice>\nsteam"], "H<sub>2</sub>O &amp; &lt;ice&gt;<br>steam"),
        ([("50", "strike"), "5 mg"], "<s>50</s>5 mg"),
        (["m", ("2<!-- pri", "superscript"), "vate --> each"], "m<sup>2</sup> each"),
    ],
)
def test_formatted_runs_reach_the_card(author, learner, runs, expected):
    assert import_deck(author, learner, build_workbook(Cards=[HEADER, ["question", build_rich_cell(*runs)]])) == []
    assert expected in learner.find_cards()[0].answer()
    assert "vate" not in learner.find_notes()[0]["Back"]


def test_a_cell_font_applies_to_the_whole_cell(author, learner):
    replacements = {
        "<numFmts>": "<fonts><font/><font><strike/></font></fonts><numFmts>",
        '"165"/>': '"165" fontId="1"/>',
    }
    import_deck(author, learner, edit_workbook(build_workbook(Cards=[HEADER, ["dose", 50]]), replacements))
    assert "<s>50</s>" in learner.find_cards()[0].answer()


@pytest.mark.parametrize(
    ("cell", "code", "answer"),
    [
        (RawCell('t="e" vm="1"', "<v>#VALUE!</v>"), "cell-picture", "dog"),
        (RawCell('t="str"', '<f>_xlfn.DISPIMG("ID_1",1)</f><v>=DISPIMG("ID_1",1)</v>'), "cell-picture", "dog"),
        (RawCell('t="e"', "<f>1/0</f><v>#DIV/0!</v>"), "cell-value", "dog"),
        (RawCell("", "<f>1+1</f><v/>"), "cell-value", "dog"),
        ((45352, "[$-407]mmmm"), "cell-value", "dog March"),
        ((12, "[DBNum1]General"), "cell-value", "dog 12"),
    ],
)
def test_a_cell_that_cannot_be_shown_gets_a_warning(author, learner, cell, code, answer):
    assert import_deck(author, learner, build_workbook(Cards=[[*HEADER, "Extra"], ["Hund", "dog", cell]])) == [
        ("warning", code)
    ]
    assert learner.get_card_sides() == [("Hund", answer)]


def test_a_picture_over_a_cell_gets_a_warning(author, learner):
    parts = {
        "xl/worksheets/_rels/0.xml.rels": '<Relationships><Relationship Id="a" Type="x/drawing" Target="../d.xml"/></Relationships>',
        "xl/d.xml": '<wsDr xmlns="x"><oneCellAnchor><from><col>1</col><row>1</row></from><pic/></oneCellAnchor></wsDr>',
    }
    import_deck(author, learner, edit_workbook(build_workbook(Cards=[HEADER, ["Hund", "dog"]]), parts=parts))
    assert author.list_diagnostics("cards.xlsx") == [(2, "warning", "cell-picture")]
    assert learner.get_card_sides() == [("Hund", "dog")]


@pytest.mark.parametrize(("column", "row"), [("S", 999_991), ("XFD", 1_048_576)])
def test_a_distant_cell_needs_little_memory(author, learner, column, row):
    distant_row = f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row></sheetData>'
    data = edit_workbook(build_workbook(Cards=[HEADER, ["Hund", "dog"]]), {"</sheetData>": distant_row})
    assert import_deck(author, learner, data) == [("warning", "skipped-card")]
    assert learner.get_card_sides() == [("Hund", "dog")]
    tracemalloc.start()
    try:
        author.read(data, "cards.xlsx")
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_an_ods_workbook_follows_the_same_rules(author, learner):
    def build_row(*cells, attributes=""):
        elements = "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)
        return f"<table:table-row {attributes}>{elements}</table:table-row>"

    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    content = f"""<office:document-content {namespaces}><office:automatic-styles>
        <style:style style:name="T1"><style:text-properties style:text-position="super 58%"/></style:style>
        </office:automatic-styles><office:body><office:spreadsheet><table:table table:name="Cards">
        <table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>
        {build_row(*HEADER, "Notes")}
        {build_row("eight", '2<text:span text:style-name="T1">3</text:span>', "private")}
        {build_row("private", "row", attributes='table:visibility="filter"')}
        <table:table-row><table:table-cell><text:p>a quarter</text:p></table:table-cell>
        <table:table-cell office:value-type="percentage" office:value="0.25"><text:p>25%</text:p></table:table-cell>
        </table:table-row><table:table-row table:number-rows-repeated="1048000">
        <table:table-cell table:number-columns-repeated="16384"/></table:table-row>
        </table:table></office:spreadsheet></office:body></office:document-content>"""
    diagnostics = import_deck(author, learner, build_archive({"content.xml": content}), "cards.ods")
    assert diagnostics == [("notice", "hidden-cells")] * 2
    assert [note.fields[:3] for note in learner.find_notes()] == [
        ["eight", "2<sup>3</sup>", ""],
        ["a quarter", "25%", ""],
    ]


COMMENT = "<!-- private -->"
COMMENTED_ROWS = [
    ["Front", f"Back {COMMENT}", "Notes", "Tags", "Deck"],
    [f"Hund {COMMENT}", f"a {COMMENT} <b>dog</b>", COMMENT, f"pet {COMMENT}", f"Zoo {COMMENT}"],
    [COMMENT, "", "", "", ""],
    ["Katze", "cat <!-- private,too; really -->", "", COMMENT, "Zoo"],
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cards.csv", "\n".join(map(",".join, COMMENTED_ROWS))),
        ("cards.csv", "\n".join(map(";".join, COMMENTED_ROWS))),
        ("cards.txt", f"#html:true\n#tags:{COMMENT}\n" + "\n".join(map("\t".join, COMMENTED_ROWS))),
        ("cards.md", "\n".join(f"|{'|'.join(row)}|" for row in [COMMENTED_ROWS[0], ["---"] * 5, *COMMENTED_ROWS[1:]])),
        ("cards.xlsx", build_workbook(Cards=COMMENTED_ROWS)),
    ],
    ids=["comma", "semicolon", "html", "markdown", "workbook"],
)
def test_comments_in_cells_are_omitted(author, learner, name, content):
    assert import_deck(author, learner, content, name) == []
    assert learner.get_card_sides() == [("Hund", "a dog"), ("Katze", "cat")]
    assert [note.tags for note in learner.find_notes()] == [["pet"], []]
    assert learner.list_decks() == ["Zoo"]
    assert "private" not in str([note.fields for note in learner.find_notes()]) + author.lock.read_text()


def test_cards_about_comments_keep_their_text(author, learner):
    import_deck(author, learner, "Front,Back\nA comment?,<!-- text -->\n<!--,is closed by -->\n", "cards.csv")
    assert learner.get_card_sides() == [("A comment?", "<!-- text -->"), ("<!--", "is closed by -->")]
