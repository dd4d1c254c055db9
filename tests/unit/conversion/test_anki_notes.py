"""One Anki note, or one of its fields, becomes text that builds it again."""

import pytest

from ankigen.config.settings import Settings
from ankigen.conversion.anki_notes import convert_anki_field, convert_anki_note
from ankigen.conversion.context import TargetContext, create_document_context
from ankigen.conversion.media import MediaMapper
from ankigen.pipeline import plan_build
from ankigen.project.discovery import locate_project
from ankigen.project.rendering import load_render_options

FILE_SETTINGS = Settings(deck="Deck", tags=("shared",))
FRONT_MATTER = "---\ndeck: Deck\ntags: [shared]\n---\n"


def plan_text(author, text):
    author.write(FRONT_MATTER + text)
    return plan_build(locate_project(author.directory / "cards.md"))


def create_context(plan):
    project = plan.loaded_project.project
    target = TargetContext(
        settings=FILE_SETTINGS,
        render_options=load_render_options(project),
        note_types=plan.loaded_project.note_types,
        media=MediaMapper(plan, project.root, project.source.parent),
    )
    return create_document_context(target, [note.type.key for note in plan.anki_notes])


def replace_back(note, html):
    front, _, *other_fields = note.fields
    return note._replace(fields=[front, html, *other_fields])


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("", ""),
        ("<b>bold</b>&nbsp;text", "**bold** text"),
        ("<div>one</div><div>Q: two</div>", "one\nQ\\: two"),
        ("<ul><li>one</li><li>two</li></ul>", "\n- one\n- two"),
        (r"\(x^2\)", "$x^2$"),
        ("<video controls></video>", "\n```{=html}\n<video controls></video>\n```"),
    ],
)
def test_a_field_becomes_the_text_after_its_label(author, html, markdown):
    plan = plan_text(author, "Q: question\nA: answer\nExtra: extra")
    [note] = plan.anki_notes
    front, back, _, *flags = note.fields
    edited_note = note._replace(fields=[front, back, html, *flags])
    assert convert_anki_field(edited_note, "Extra", create_context(plan)) == markdown


@pytest.mark.parametrize("html", ["<b>bold</b> text", "<div>one</div><div>two</div>", "2*3*4"])
def test_an_exact_field_builds_the_same_html(author, html):
    plan = plan_text(author, "Q: question\nA: answer")
    note = replace_back(plan.anki_notes[0], html)
    markdown = convert_anki_field(note, "Back", create_context(plan), exact=True)
    assert plan_text(author, f"Q: question\nA: {markdown}").anki_notes[0].fields == note.fields


@pytest.mark.parametrize(
    "block",
    [
        "Q: question\nA: **answer**",
        "Q: question\nA: answer\n<!-- type: reversed -->\n<!-- deck: Other -->\n<!-- tags: easy -->",
        "C: {{c2::Paris::city}} is in {{c1::France}}\nExtra: extra",
    ],
)
def test_a_note_becomes_a_block_with_the_options_that_its_file_does_not_imply(author, block):
    plan = plan_text(author, block)
    assert convert_anki_note(plan.anki_notes[0], FILE_SETTINGS, create_context(plan)) == block


def test_a_note_that_no_text_builds_has_no_block(author):
    plan = plan_text(author, "C: {{c1::Paris}}")
    [note] = plan.anki_notes
    note_without_deletion = note._replace(fields=["Paris", *note.fields[1:]])
    assert convert_anki_note(note_without_deletion, FILE_SETTINGS, create_context(plan)) is None


def test_an_empty_back_leaves_the_front_as_markdown(author):
    plan = plan_text(author, "Q: **question**\nA: answer")
    note = replace_back(plan.anki_notes[0], "")
    block = convert_anki_note(note, FILE_SETTINGS, create_context(plan))
    assert block.startswith("Q: **question**\nA:\n")
    assert plan_text(author, block).anki_notes[0].fields == note.fields
