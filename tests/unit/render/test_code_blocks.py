"""A card shows a fenced block exactly as typed, line breaks and indentation included."""

import html
import json
import lzma
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import ankigen
from ankigen.render.context import RenderContext, RenderOptions
from ankigen.render.field import render_field

LANGUAGES = ["python", "javascript", "c", "cpp", "rust", "bash", "sql", "html", "yaml", "haskell", "diff", "text", ""]
CODE_TOKENS = [
    *"x 1 0.5 print(x) def return if class SELECT 'a' \"b\" # // /* */ -- <p> </pre> > < & &amp; { } }} :: $x$".split(),
    *["\\(", "[sound:a.mp3]", "{{c1::a}}", "<!-- note -->", "`", "*", "|", "é", " ", "    ", "\t"],
]
CODE_LINES = st.lists(st.lists(st.sampled_from(CODE_TOKENS), max_size=4).map("".join), min_size=1, max_size=6)


def get_displayed_code(card_html):
    blocks = re.findall(r"(?s)<pre><code>(.*?)</code></pre>", card_html)
    return [html.unescape(re.sub(r"<[^<>]*>", "", block)) for block in blocks]


def get_fences(markdown):
    """Return the fence tokens that an unmodified CommonMark parser finds."""
    return [token for token in MarkdownIt().parse(markdown) if token.type == "fence"]


def get_code(fence):
    return fence.content.removesuffix("\n")


def render_markdown_field(markdown):
    return render_field(markdown, "markdown", RenderOptions(), RenderContext())


def assert_anki_displays(author, learner, blocks):
    """`blocks`: pairs of language and code."""
    cards = [
        f"Q: block {index}\nA:\n````````{language}\n{code}\n````````" for index, (language, code) in enumerate(blocks)
    ]
    author.write("\n\n".join(cards))
    learner.import_package(author.build().output)
    assert [get_displayed_code(card.answer()) for card in learner.find_cards()] == [[code] for _, code in blocks]


def test_highlighted_code_keeps_its_line_breaks(author, learner):
    code = 'x = 1\nprint(x)\nif x:\n    # comment\n\n    return "a"\nreturn 2'
    assert_anki_displays(author, learner, [(language, code) for language in LANGUAGES])


@settings(max_examples=400)
@given(st.sampled_from(LANGUAGES), CODE_LINES)
def test_generated_code_is_displayed_as_typed(language, lines):
    code = "\n".join(lines)
    assert get_displayed_code(render_markdown_field(f"Text\n````````{language}\n{code}\n````````")) == [code]


def test_real_fenced_blocks_are_displayed_as_typed(shared, author, learner):
    with lzma.open(shared / "bench" / "real-cards.jsonl.xz", "rt", encoding="utf-8") as lines:
        fields = [field for line in lines if "```" in line or "~~~" in line for field in json.loads(line)]
    blocks = []
    for field in fields:
        fences = get_fences(field)
        displayed_blocks = get_displayed_code(render_markdown_field(field)) if fences else []
        for fence in fences:
            assert get_code(fence) in displayed_blocks, field
            # The reader drops spaces at the end of a line, which no card shows.
            blocks.append((fence.info, re.sub(r"(?m)[ \t]+$", "", get_code(fence))))
    assert len(blocks) > 500
    assert_anki_displays(author, learner, blocks)


@pytest.mark.parametrize("format_name", ["headings", "obsidian", "qa", "table"])
def test_fenced_blocks_of_the_samples_are_displayed_as_typed(shared, author, learners, format_name):
    for sample in sorted((shared / "samples" / format_name).iterdir()):
        path = author.write(b"", f"{sample.name}.d/{sample.name}")
        shutil.copy(sample, path)
        fields = [field for note in ankigen.read(path) for field in note.fields.values()]
        expected = {
            get_code(fence) for field in fields if field.markup == "markdown" for fence in get_fences(field.text)
        }
        learner = learners()
        learner.import_package(author.build(path).output)
        assert learner.find_cards()
        displayed = {code for card in learner.find_cards() for code in get_displayed_code(card.answer())}
        assert expected <= displayed, sample.name


def test_code_builds_with_warnings_as_errors(run, author, learner):
    source = author.write("Q: q\nA:\n```python\nx = 1\nprint(x)\n```\n")
    result = run("build", source, "-o", author.package, env={"PYTHONWARNINGS": "error"})
    assert result.returncode == 0, result.stderr
    learner.import_package(author.package)
    assert get_displayed_code(learner.find_cards()[0].answer()) == ["x = 1\nprint(x)"]
    assert "hl-number" in learner.find_cards()[0].answer()
