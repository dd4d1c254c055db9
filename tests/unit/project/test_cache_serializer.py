"""A value that passes through the cache equals the original."""

import pickle

import pytest

from ankigen.config.media import MediaSearch
from ankigen.config.settings import Settings
from ankigen.diagnostics import make_warning
from ankigen.model import Field, Note, SourceRange
from ankigen.project.cache_serializer import CachedFile, StoredCache, deserialize_cache, serialize_cache
from ankigen.render.note import FieldDiagnostic, MediaReference, RenderedFields


def round_trip(files=(), rendered_fields=()):
    return deserialize_cache(
        serialize_cache(StoredCache(files=dict(files), rendered_fields=dict(rendered_fields), note_keys={}))
    )


def test_data_of_another_schema_is_rejected():
    assert deserialize_cache(b"\x91\x01") is None


@pytest.mark.parametrize("columns", [("Front", "Back"), {"Word": "Front"}])
def test_a_parsed_file_keeps_its_source_ranges_and_end_lines(columns):
    field_range = SourceRange(start_line=3, start_column=2, end_line=4, end_column=7)
    note = Note(
        type="basic",
        fields={"Front": Field(text="Dose?", line=3, markup="plain", source_range=field_range)},
        path="cards.md",
        line=2,
        deck="::Drugs",
        tags=("exam",),
        id="dose",
        ignore=("no-answer",),
        source_range=SourceRange(start_line=2, start_column=1, end_line=6, end_column=9),
    )
    warning = make_warning("cards.md", 2, "no-answer", "this note has no answer", end_line=6)
    file = CachedFile(
        format="qa",
        settings=Settings(deck="Cardio", tags=("all",), formulas=False, columns=columns),
        notes=[note],
        diagnostics=[warning],
        title="Title",
        confidence=0.5,
        has_ambiguous_labels=True,
        unused_lines=[(1, "prose")],
        has_given_format=True,
        is_export=False,
        media_searches=[MediaSearch(name="a.png", anywhere=True, result=None)],
    )
    assert round_trip(files={"key": file}).files["key"] == file
    assert pickle.loads(pickle.dumps(file)) == file


def test_rendered_fields_keep_their_media_references_and_diagnostics():
    rendered = RenderedFields(
        fields=["front", "back"],
        cloze_numbers=[2, 1],
        template_numbers=[1],
        content_hash="hash",
        question="question",
        answer="answer",
        extra="extra",
        media=[MediaReference(field_name="Back", line_offset=1, target="a.png")],
        diagnostics=[FieldDiagnostic(field_name="Front", line_offset=2, severity="error", code="limit", message="m")],
    )
    restored = round_trip(rendered_fields={"key": rendered}).rendered_fields["key"]
    assert restored == rendered
    assert (restored.media[0].target, restored.diagnostics[0].code) == ("a.png", "limit")
