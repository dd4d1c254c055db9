"""Cards among the prose of an Obsidian vault."""

import pytest

import ankigen


@pytest.mark.parametrize(
    ("text", "expected_fields"),
    [
        ("Hund::dog\nKatze :: cat", [("Hund", "dog"), ("Katze", "cat")]),
        ("Hund:::dog", [("Hund", "dog", "y")]),
        ("Some prose.\n\n- What is a Hund?::a dog\n\nMore prose.", [("What is a Hund?", "a dog")]),
        ("one\ntwo\n?\nthree\nfour\n\nProse.", [("one\ntwo", "three\nfour")]),
        ("Hund\n??\ndog\n<!--SR:!2024-01-02,3,250-->", [("Hund", "dog", "y")]),
        ("Code\n?\n```\na\n\nb::c\n```", [("Code", "```\na\n\nb::c\n```")]),
        ("Long\n?\none\n\ntwo\n+++\n\nProse.", [("Long", "one\n\ntwo")]),
        ("What barks? #card\nA dog ^1700000000000", [("What barks?", "A dog")]),
        ("#flashcards\n\nThe ==Nile== flows ==north==^[way].", [("The {{c1::Nile}} flows {{c2::north::way}}.",)]),
        ("Where?::[[Egypt|by the Nile]] and [[Sudan]] %%check%%", [("Where?", "by the Nile and Sudan")]),
        ("status:: done\nUse std::vector or `a::b` here.\n\nWhy?::Speed", [("Why?", "Speed")]),
        ("#flashcards\nstd::vector::a growing array", [("std::vector", "a growing array")]),
    ],
)
def test_each_card_syntax_becomes_a_note(author, text, expected_fields):
    assert author.read(text, "note.md") == expected_fields


def test_a_vault_reaches_anki_with_its_decks_and_images(author, learner):
    author.write("{}", ".obsidian/app.json")
    author.write("picture", "attachments/a map.png")
    author.write("#flashcards/geo/rivers\n\nWhich river?::![[a map.png|100]] Nile\n", "notes/Africa.md")
    author.write("---\ntags: [flashcards/words]\n---\nHund:::dog\n", "notes/German.md")
    author.write("# Monday\n\nmood:: fine\n\nIt was a ==good== day.\n\nTomorrow too.\n", "diary.md")
    author.write("---\ndate: {{date}}\n---\n# {{title}}\n", "Daily.md")
    learner.import_package(author.build(strict=True).output)
    learner.assert_collection_is_valid()
    assert learner.list_decks() == ["geo::rivers", "words"]
    assert learner.get_card_sides() == [("Which river?", "Nile"), ("Hund", "dog"), ("dog", "Hund")]
    assert 'width="100"' in learner.find_notes()[0]["Back"]


def test_studying_in_obsidian_changes_no_note(author):
    author.write("#flashcards\nHund::dog\n\nKatze\n?\ncat\n")
    author.build()
    lock = author.lock.read_bytes()
    schedule = "<!--SR:!2024-01-02,3,250-->"
    author.write(f"---\nsr-due: 2024-01-02\n---\n#flashcards\nHund::dog\n{schedule}\n\nKatze\n?\ncat\n{schedule}\n")
    author.build()
    assert author.lock.read_bytes() == lock


@pytest.mark.parametrize(
    ("text", "expected_diagnostics"),
    [
        ("Why?::\n\nHow?::so", [(1, "warning", "skipped-card")]),
        ("Why?::![[Other note]]", [(1, "warning", "embedded-note")]),
        ("Why?::![[gone.png]]", [(1, "error", "bad-media")]),
        ("Why?::so\nHow?::thus\n\nHund:: dog", [(4, "notice", "doubtful-card")]),
    ],
)
def test_malformed_cards_are_reported_at_their_line(author, text, expected_diagnostics):
    author.write(text)
    assert author.list_diagnostics("cards.md") == expected_diagnostics


def test_options_work_as_in_the_qa_format(author):
    (note,) = ankigen.read(author.write('Why?::so\n<!-- id: "a b" -->\n<!-- type: typed -->\n<!-- type: reversed -->'))
    assert (note.id, set(note.fields)) == ("a b", {"Front", "Back", "Typed", "Reversed"})


@pytest.mark.parametrize(
    ("text", "expected_fields"),
    [
        ("#flashcards\n\n{{c1,2::Paris}} and {{C3::Rome}}", [("{{c1,2::Paris}} and {{c3::Rome}}",)]),
        ("# Europe\n\n{{C1::Paris}} is in France.", [("{{c1::Paris}} is in France.",)]),
        ("河？#card\nriver", [("河？", "river")]),
        ("#flashcards\n\n==ah;;Mercury== ==sa;;Venus;;planet==", [("{{c1::Mercury}} {{c2::Venus::planet}}",)]),
        ("$\\cloze{c^2}{} = \\cloze[3]{\\frac{a}{b}}{ratio}$", [("${{c1::c^2}} = {{c3::\\frac{a}{b}::ratio}}$",)]),
        ("#flashcards\n\nThe ==Nile==.\n\nIt is ==long==.\n+++", [("The {{c1::Nile}}.\n\nIt is {{c2::long}}.",)]),
        (
            "## Why? #card\n\nTwo:\n\n- a\n- b\n\n### More\n\nc\n\n## Next\n\nd",
            [("Why?", "Two:\n\n- a\n- b\n\n ### More\n\nc")],
        ),
        ("## Why?\n\n#card\n\na\n\nb\n\n## How?\n\n#card\n\nc", [("Why?", "a\n\nb"), ("How?", "c")]),
        ("- Why?::a\n\n  b\n- How?::c\n  - d\n  - When?::e", [("Why?", "a\n\nb"), ("How?", "c\n- d"), ("When?", "e")]),
        ("```flashcard\nfront: Hund\nback: dog\nhound\ntype: reversed\n```", [("Hund", "dog\nhound", "y")]),
        ("```flashcard\ntype: cloze\nfront: The {1:Nile}\nback: Egypt\n```", [("The {{c1::Nile}}", "Egypt")]),
        ("````\n```flashcard\nfront: a\nback: b\n```\n````\n\nWhy?::c", [("Why?", "c")]),
        ("> [!CARD] : Why?\n> a::b\n>\n> c\n\nHow?::d", [("Why?", "a::b\n\nc"), ("How?", "d")]),
        ("Rest. #card-reminder\n\nProse.", [("Rest.", "A reminder: choose when to see it again.")]),
        ("Why?::a ^q-abcd\n\nHow? #card\nb\n^q-ab12", [("Why?", "a"), ("How?", "b")]),
    ],
)
def test_the_plugins_syntax_is_read_as_they_read_it(author, text, expected_fields):
    assert author.read(text, "note.md") == expected_fields


def test_a_tag_may_have_combining_marks_and_emoji(author):
    (note,) = ankigen.read(author.write("#flashcards/भूगोल\n\nWhy? #card #🌍geo\nSo.\n"))
    assert (note.deck, note.tags, note.fields["Back"].text) == ("भूगोल", ("🌍geo",), "So.")


def test_an_answer_that_an_empty_line_cuts_gets_a_warning(author):
    author.write("#flashcards\n\nWhy?\n?\nFirst.\n\nSecond.\n")
    assert author.list_diagnostics() == [(7, "warning", "stray-text")]


def test_the_child_of_a_spaced_repetition_card_gets_a_warning(author):
    author.write("#flashcards\n\n- Why?::First.\n  - Second.\n")
    assert author.list_diagnostics() == [(4, "warning", "stray-text")]


def test_a_drawing_gives_no_cards(author):
    author.write("#flashcards\n\nWhy?::So\n")
    author.write("#flashcards\n# Text Elements\n==Switch views==\n\nWhat?::box\n", "map.excalidraw.md")
    assert len(ankigen.read(author.directory)) == 1


def test_the_separators_of_the_vault_apply(author):
    author.write("#flashcards\n\nHund;;dog\nEi;;;egg\n\nWhy\n>>?\na\n\nb\n---\n\nIt is ==red;;colour==.\n")
    settings_path = ".obsidian/plugins/obsidian-spaced-repetition/data.json"
    author.write("not JSON", settings_path)
    author.build()
    author.write(
        '{"settings": {"singleLineCardSeparator": ";;", "singleLineReversedCardSeparator": ";;;",'
        ' "multilineCardSeparator": ">>?", "multilineCardEndMarker": "---"}}',
        settings_path,
    )
    author.build(strict=True)
    assert author.lock.read_text().count('"guid"') == 4
    assert [note.question for note in ankigen.read(author.directory)] == [
        "Hund",
        "Ei",
        "Why",
        "It is {{c1::red::colour}}.",
    ]
