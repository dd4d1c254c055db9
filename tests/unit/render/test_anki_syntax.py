"""Anki's syntax in fields: escapes that survive its editor, deletions that it accepts, and private comments."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.learner import extract_text

import ankigen
from ankigen.anki import cloze_renderer as deletions
from ankigen.anki.cloze_renderer import list_hidden_texts, parse_field_tree
from ankigen.anki.escapes import close_deletions, escape_anki_syntax, insert_cloze_numbers
from ankigen.syntax.html import get_visible_text
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START

LIVE_MARKER = re.compile(r"\[sound:|\[latex\]|\[\$\]|\[\[type:|\[anki:|\{\{c\d+::")


def decode_entities(field):
    """Simulate Anki's editor, which saves only `&`, `<`, `>` and quotes as entities."""
    return re.sub(r"&#(\d+);", lambda match: match[0] if chr(int(match[1])) in "&<>\"'" else chr(int(match[1])), field)


def open_notes_in_editor(learner):
    for note in learner.find_notes():
        note.fields = [decode_entities(field) for field in note.fields]
        learner.col.update_note(note)


def import_source(author, learner, source, name="cards.md"):
    author.write(source, name)
    learner.import_package(author.build().output)


def get_cloze_sides(learner):
    return [(extract_text(card.question()), extract_text(card.answer())) for card in learner.find_cards()]


@pytest.mark.parametrize(
    ("source", "question", "answer"),
    [
        ("{{c1::`std::vector`}}", "[...]", "std::vector"),
        ("{{c1::`a:::b`::hint}}", "[hint]", "a:::b"),
        ("{{c1::a&#58;::hint}}", "[hint]", "a:"),
        ("{{c1::`{a: {b}}`}} c", "[...] c", "{a: {b}} c"),
        ("{{c1::{a}}} b", "[...] b", "{a} b"),
        ("{{c1::a::{b}}} c", "[{b}] c", "a c"),
        ("{{c1::[a](http://example.com/std::map)}}", "[...]", "a"),
        (
            r"$x = {{c1::\frac{a}{b^{2}}}} + 1$",
            r"\(x = \class{cloze}{[...]} + 1\)",
            r"\(x = \class{cloze}{\frac{a}{b^{2} } } + 1\)",
        ),
        (r"{{c1::$\sqrt{x^{2}}$}}", "[...]", r"\(\sqrt{x^{2} }\)"),
        (r"{{c1::$a::b$}}", "[...]", r"\(a: :b\)"),
        (r"{{c1::a}} \{{c2::b}}", "[...] {{c2::b}}", "a {{c2::b}}"),
        ("{{c1::`[sound:a.mp3]`}}", "[...]", "[sound:a.mp3]"),
        ("\n```cpp\n{{c1::std::map<int, int> m{{1, 2}};}}\n```", "[...]", "std::map<int, int> m{{1, 2}};"),
    ],
)
def test_a_deletion_survives_the_editor(author, learner, source, question, answer):
    import_source(author, learner, f"C: {source}")
    assert get_cloze_sides(learner) == [(question, answer)]
    open_notes_in_editor(learner)
    assert get_cloze_sides(learner) == [(question, answer)]


@pytest.mark.parametrize(
    "marker", ["[sound:a.mp3]", "[latex]x[/latex]", "[[type:Back]]", "[anki:tts lang=en]", "{{c1::a}}"]
)
def test_a_marker_stays_text_after_the_editor(author, learner, marker):
    contexts = [
        "`{}`",
        "$x {}$",
        '<b title="{}">a</b>',
        '[a](http://example.com "{}")',
        '![a](data:image/png;base64,AA== "{}")',
    ]
    cards = [f"Q: question {index}\nA: {context.replace('{}', marker)}" for index, context in enumerate(contexts)]
    import_source(author, learner, "\n\n".join(cards))
    open_notes_in_editor(learner)
    assert [answer for _, answer in learner.get_card_sides()][::2] == [marker, "a", ""]
    for card in learner.find_cards():
        assert card.answer_av_tags() == []
        assert not LIVE_MARKER.search(card.note()["Back"])


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*":{} a", "{{c2::", "[sound:a]"]), min_size=1).map("".join), st.booleans(), st.booleans()
)
def test_escapes_change_neither_the_deletion_nor_the_text_that_guids_derive_from(text, in_math, has_hint):
    opener, closer = ("\\(", "\\)") if in_math else ("", "")
    content = re.sub(r"c2|sound", "", text) if in_math else text
    field = close_deletions(
        f"{opener}{CLOZE_START}{escape_anki_syntax(content)}{CLOZE_END}{closer}", ["hint" if has_hint else ""]
    )
    expected = f"{opener}{CLOZE_START}{content}{'::hint' if has_hint else ''}}}}}{closer}"
    assert get_visible_text(field) == " ".join(expected.split())
    (hidden_text,) = list_hidden_texts(decode_entities(insert_cloze_numbers([field], [1])[0]), 1)
    assert extract_text(hidden_text).replace(" ", "") == content.replace(" ", "")


@pytest.mark.parametrize(
    ("field", "questions"),
    [
        ("{{c0::label}} {{c1::a}}", ["label [...]"]),
        ("{{c1::}} or {{c2::s}}", ["[...] or s", "or [...]"]),
        ("{{c2::a {{c0::b::hint}} c}} d", ["[...] d"]),
    ],
)
@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("cards.md", "C:\n```{=html}\nFIELD\n```\n"),
        ("cards.txt", "#separator:tab\n#html:true\n#notetype:Cloze\nFIELD\t\n"),
    ],
)
def test_html_fields_accept_what_anki_accepts(author, learner, name, template, field, questions):
    import_source(author, learner, template.replace("FIELD", field), name)
    assert [note.fields[0] for note in learner.find_notes()] == [field]
    assert [question for question, _ in get_cloze_sides(learner)] == questions


def test_ten_numbers_on_one_deletion_give_ten_cards(author, learner):
    import_source(author, learner, "C: {{c1,2,3,4,5,6,7,8,9,10::Rome}} is old")
    assert get_cloze_sides(learner) == [("[...] is old", "Rome is old")] * 10


@pytest.mark.parametrize(
    "source",
    ["{{c1,2,3,4,5,6,7,8,9,10,11::Rome}}", "{{c1::a " * 11 + "}}" * 11, "{{c1,2,3,4,5,6::a {{c7,8,9,10,11::b}}}}"],
)
def test_nesting_past_ankis_depth_is_an_error(author, source):
    author.write(f"C: {source}")
    assert author.list_diagnostics() == [(1, "error", "limit")]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("a <!-- private --> b", "a b"),
        ("<!-- private --> a<!-- private -->b", "ab"),
        ("a <!-- private `x $ --> b `c` $", "a b c $"),
        ("a <!-- private\nprivate --> b", "a b"),
        ("| a | b |\n|---|---|\n| c <!-- private | x --> d | e |", "a b c d e"),
        ("a `<!-- code -->` b", "a <!-- code --> b"),
        ("a <code><!-- code --></code> b", "a <!-- code --> b"),
        ("a\n\n    <p><!-- code --></p>", "a <p><!-- code --></p>"),
        ("a \\<!-- escaped --> b", "a <!-- escaped --> b"),
        ("a <!-- b", "a <!-- b"),
    ],
)
def test_a_comment_outside_code_is_omitted(author, learner, answer, expected):
    import_source(author, learner, f"Q: question\nA:\n{answer}")
    assert learner.get_card_sides() == [("question", expected)]
    assert "private" not in author.lock.read_text(encoding="utf-8")


def test_a_comment_in_a_cell_is_omitted(author, learner):
    import_source(author, learner, "Front,Back\ndog <!-- private --> (n.),der <!-- private --> Hund\n", "cards.csv")
    assert learner.get_card_sides() == [("dog (n.)", "der Hund")]


def test_a_deletion_in_a_comment_makes_no_card(author, learner):
    import_source(author, learner, "C: {{c1::a}} <!-- {{c2::private}} --> b {{c1::<!-- c -->}}")
    assert get_cloze_sides(learner) == [("[...] b [...]", "a b <!-- c -->")]


def test_check_reads_a_bounded_multiple_of_a_note_with_many_deletions(author, monkeypatch):
    text = " ".join(f"word {{{{c{number}::answer{number}}}}}" for number in range(1, 501))
    source = author.write(f"C: {text}\n\nC: {text}")
    parsed_lengths = []
    parse = parse_field_tree
    monkeypatch.setattr(deletions, "parse_field_tree", lambda field: parsed_lengths.append(len(field)) or parse(field))
    assert [diagnostic.code for diagnostic in ankigen.check(source)] == ["duplicate-question"]
    assert sum(parsed_lengths) < 100 * len(text)
