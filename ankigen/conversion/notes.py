"""Converts the fields of one note to `qa` text, using for each the first candidate that builds the same card."""

from collections.abc import Iterator, Mapping, Sequence

from ankigen.conversion.context import DocumentContext, SourceNote
from ankigen.conversion.fields import (
    RAW_HTML_LANGUAGE,
    format_raw_html,
    iter_candidates_from_html,
    iter_candidates_from_source,
)
from ankigen.conversion.labels import format_note_fields
from ankigen.conversion.task_lists import format_task_list
from ankigen.conversion.verification import RebuiltNote, is_equivalent_html, is_parsable_field, rebuild_note
from ankigen.model import RenderedNote, get_flag_fields
from ankigen.record import Record
from ankigen.syntax.html import get_visible_text


class ConvertedNote(Record, frozen=True):
    text: str  # the labelled fields, without option comments
    field_texts: Mapping[str, str]  # by field name, without labels or escapes of structure
    rendered_note: RenderedNote | None  # as a build of `text` gives it; None if no candidate gives the same card
    is_first_attempt: bool = False  # whether `text` is the only one that was verified
    is_reused: bool = False  # as in `RebuiltNote`

    def count_raw_html_fields(self) -> int:
        return self.text.count(f"```{RAW_HTML_LANGUAGE}")


def convert_note(source: SourceNote, context: DocumentContext) -> ConvertedNote:
    """Return `source` as `qa` text. Each field that builds differently advances to its next candidate."""
    note_type = context.note_types[source.note.type]
    expected_html = dict(zip(note_type.fields, source.anki_note.fields, strict=True))
    flag_names = get_flag_fields(note_type.key)  # the `type` option fills these
    candidates = {
        name: _iter_candidates(name, html, source, context)
        for name, html in expected_html.items()
        if name not in flag_names
    }
    first_candidates = {name: next(field_candidates) for name, field_candidates in candidates.items()}
    field_texts = first_candidates
    while True:
        text = format_note_fields(field_texts, note_type, context)
        rebuilt = rebuild_note(text, source, first_candidates, context)
        if rebuilt:
            failed_names = _find_mismatched_fields(rebuilt, expected_html, source, note_type.cloze_fields)
        else:
            failed_names = _find_invalid_fields(field_texts, expected_html, context)
        next_texts = _advance_candidates(candidates, failed_names)
        if not next_texts:
            break
        field_texts = field_texts | next_texts

    # The last candidate is accepted if only its markup differs.
    failed_names = [name for name in failed_names if name in field_texts]
    if not rebuilt or not _has_same_visible_text(rebuilt, expected_html, failed_names):
        return ConvertedNote(text=text, field_texts=field_texts, rendered_note=None)
    task_list_texts = format_task_list(field_texts) if note_type.key == "basic" else None
    if task_list_texts:
        task_list_text = format_note_fields(task_list_texts, note_type, context)
        task_list_note = rebuild_note(task_list_text, source, first_candidates, context)
        if task_list_note and task_list_note.html_by_field == rebuilt.html_by_field:
            text, rebuilt = task_list_text, task_list_note
    return ConvertedNote(
        text=text,
        field_texts=field_texts,
        rendered_note=rebuilt.rendered_note,
        is_first_attempt=field_texts is first_candidates and not task_list_texts,
        is_reused=rebuilt.is_reused,
    )


def _iter_candidates(field_name: str, html: str, source: SourceNote, context: DocumentContext) -> Iterator[str]:
    field = source.note.fields.get(field_name)
    if field is None:
        if (source.note.type, field_name) != ("basic", "Back"):  # the reader rejects a basic note without `A:` text
            yield ""
    elif field.markup != "html":
        if field.markup == "markdown":
            field = field._replace(text=context.media.rewrite_markdown(field.text, source.directory))
        yield from iter_candidates_from_source(field, _get_cloze_numbers(field_name, source), source.render_options)
    html = context.media.rewrite_html(html)
    if html:
        is_cloze = field_name in source.anki_note.type.cloze_fields
        yield from iter_candidates_from_html(html, is_cloze, context.render_options.lang)
    yield format_raw_html(html)


def _get_cloze_numbers(field_name: str, source: SourceNote) -> Sequence[int]:
    """Return the numbers of the deletions in one field of `source`."""
    note_type = source.anki_note.type
    if field_name not in note_type.cloze_fields:
        return ()
    field_index = note_type.fields.index(field_name)
    start = sum(source.deletion_counts[:field_index])
    return source.cloze_numbers[start : start + source.deletion_counts[field_index]]


def _find_mismatched_fields(
    rebuilt: RebuiltNote, expected_html: Mapping[str, str], source: SourceNote, cloze_fields: Sequence[str]
) -> list[str]:
    mismatched_names = []
    for name, expected in expected_html.items():
        actual = rebuilt.html_by_field[name]
        if actual == expected:
            continue
        field = source.note.fields.get(name)
        allows_equivalent = field is not None and field.markup == "html" and not source.requires_exact_html
        if not allows_equivalent or not is_equivalent_html(actual, expected, name in cloze_fields):
            mismatched_names.append(name)
    return mismatched_names


def _find_invalid_fields(
    field_texts: Mapping[str, str], expected_html: Mapping[str, str], context: DocumentContext
) -> list[str]:
    """Return the fields that probably keep the note from building.

    Those are the fields that do not parse, or else the first that has text; or all, if those have no candidate left.
    """
    names = [name for name, text in field_texts.items() if not is_parsable_field(text, context)]
    if not names:
        names = [name for name, text in field_texts.items() if text][:1]
    for name in names:
        last_candidate = format_raw_html(context.media.rewrite_html(expected_html[name]))
        if field_texts[name] != last_candidate:
            return names
    return list(field_texts)


def _advance_candidates(candidates: Mapping[str, Iterator[str]], failed_names: Sequence[str]) -> dict[str, str]:
    """Return the next candidate of each of `failed_names` that has one."""
    next_texts = {}
    # A flag field has no text of its own: `Typed` is derived from `Back`.
    for name in dict.fromkeys(name if name in candidates else "Back" for name in failed_names):
        text = next(candidates[name], None)
        if text is not None:
            next_texts[name] = text
    return next_texts


def _has_same_visible_text(rebuilt: RebuiltNote, expected_html: Mapping[str, str], field_names: Sequence[str]) -> bool:
    return all(
        get_visible_text(rebuilt.html_by_field[name]) == get_visible_text(expected_html[name]) for name in field_names
    )
