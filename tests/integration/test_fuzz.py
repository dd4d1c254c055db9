"""Seeded random input for each parser gives a result or a diagnostic: no traceback, and no note lost unreported."""

import random
import re

import pytest
from support.error_causes import assert_errors_have_causes, get_errors

from ankigen import InputError
from ankigen.lockfile import parse_lock
from ankigen.pipeline import plan_build
from ankigen.project.discovery import locate_project

EXAMPLE_COUNT = 300
TOKENS = [
    *'\n\n\n   ab1$*_`\\[](){}<>|#-:!&^=~%"',
    *[
        "\nQ: ",
        "\nA: ",
        "\nC: ",
        "\nExtra: ",
        "\nB: ",
        "\n---\n",
        "\n# ",
        "\n- ",
        "\n> ",
        "\n1. ",
        "\n```",
        "\n```c\n",
        "$$",
    ],
    *[
        "{{",
        "}}",
        "{{c1::",
        "{{c2::",
        "::",
        "<!--",
        "-->",
        "<!-- type: typed -->",
        "<b>",
        "</b>",
        "<td>",
        "<br>",
        "\n|-|-|\n",
    ],
    *[
        "![](",
        "](",
        "\\(",
        "\\)",
        "\\[",
        "\\]",
        "x^2",
        "β",
        "\\frac",
        "https://a.b/",
        "\n  • ",
        "\nA\n",
        "\n2\nQ\n",
        "{=html}",
    ],
]
SOURCE_TEMPLATES = [
    "Q: x{}\nA: y{}",
    "C: {{{{c1::x{}}}}} {}",
    "C: [x] {} {}",
    "T Flashcards\n1\nQ\n\nx{}\n\nA\n\ny{}",
    "---\ndeck: {}\n{}\n---",
]


def generate_fragment(generator):
    return "".join(generator.choices(TOKENS, k=generator.randint(0, 9)))


@pytest.mark.parametrize("template", SOURCE_TEMPLATES)
def test_random_text_gives_notes_or_diagnostics(author, template):
    generator = random.Random(template)
    last_note_text = "\n\n3\nQ\n\nlast\n\nA\n\ncard" if "Flashcards" in template else "\n\nQ: last\nA: card"
    is_front_matter = template.startswith("-")
    valid_count = 0
    for _ in range(EXAMPLE_COUNT):
        fragments = [generate_fragment(generator), generate_fragment(generator)]
        text = template.format(*fragments) + last_note_text
        plan = plan_build(locate_project(author.write(text)), format="brainscape" if "Flashcards" in template else "qa")
        errors = get_errors(plan.diagnostics)
        if errors:
            last_generated_line = text.count("\n") + 1 - last_note_text.count("\n")
            assert all(1 <= error.line <= last_generated_line for error in errors), text
            if not is_front_matter:
                assert_errors_have_causes(errors, fragments)
            if not any(error.code == "bad-setting" for error in errors):
                assert [field.text for field in plan.loaded_project.notes[-1].fields.values()] == ["last", "card"], text
            continue
        valid_count += 1
        assert plan.anki_notes[-1].fields[:2] == ["last", "card"], text
        assert len(plan.anki_notes) > 1 or plan.diagnostics or is_front_matter, text
        assert not re.search("[\ufdd0-\ufdef]", "".join(field for note in plan.anki_notes for field in note.fields)), (
            text
        )
    # Random text is far less often valid as YAML than as the text of a card.
    assert valid_count >= EXAMPLE_COUNT * (0.05 if is_front_matter else 0.25)


def test_a_corrupted_lock_is_read_or_rejected(author):
    author.write("Q: a\nA: b\n<!-- tags: t -->\nC: {{c}} {{d}}")
    author.build()
    lock_bytes, generator = author.lock.read_bytes(), random.Random(1)
    for _ in range(500):
        offset = generator.randrange(len(lock_bytes))
        corrupted_bytes = (
            lock_bytes[:offset]
            + generator.choice([b"", b"\n", b'"', b"[", b"0", b"-", b"\xff", b"e9"])
            + lock_bytes[offset + generator.randint(0, 3) :]
        )
        try:
            assert len(parse_lock(corrupted_bytes, "lock").notes) == 2
        except InputError as error:
            assert [diagnostic.code for diagnostic in error.problems] == ["bad-lock"]
            continue
        author.lock.write_bytes(corrupted_bytes)
        assert len(plan_build(locate_project(author.directory)).anki_notes) == 2
