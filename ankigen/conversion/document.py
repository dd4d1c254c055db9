"""Converts notes to one `qa` file. What they share goes into front matter and headings, and the rest into options."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

from ankigen.anki.field_markup import SPEECH_TAG_LANGUAGE
from ankigen.anki.names import normalize_tag
from ankigen.config.settings import Settings
from ankigen.conversion.context import DocumentContext, SourceNote, TargetContext, create_document_context
from ankigen.conversion.front_matter import SettingValue, format_front_matter
from ankigen.conversion.notes import ConvertedNote, convert_note
from ankigen.conversion.options import format_option_comments, format_type_option
from ankigen.conversion.reuse import depends_on_formula_detection
from ankigen.diagnostics import InputError, format_excerpt, make_error
from ankigen.model import BUILT_IN_TYPE_KEYS, Note, RenderedNote
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.readers.qa.reader import read_qa
from ankigen.readers.registry import detect_format
from ankigen.record import Record
from ankigen.render.context import RenderOptions
from ankigen.syntax.html import restore_variables
from ankigen.syntax.lines import strip_heading_markup
from ankigen.system.parallel import ProgressCallback, parallel_map

# What the `lang` setting puts at the start of a field, in the note types that use it.
_LANGUAGE_PATTERNS = (define_pattern(r'<(?:span|div) lang="([\w-]+)">'), SPEECH_TAG_LANGUAGE)
_MAX_HEADING_LEVEL = 6
_MIN_NOTES_PER_HEADING = 2  # on average


class DocumentInput(Record, frozen=True):
    sources: Sequence[SourceNote]
    target: TargetContext


class Document(Record, frozen=True):
    text: str
    rendered_notes: list[RenderedNote]  # as a build of `text` gives them


class _Attempt(Record, frozen=True):
    """The notes of a file, converted under one value of the `formulas` setting."""

    document: DocumentInput
    context: DocumentContext
    converted_notes: list[ConvertedNote]

    def count_defects(self) -> tuple[int, int]:
        """Return the number of unconvertible notes, and the number of raw HTML fields."""
        failure_count = sum(note.rendered_note is None for note in self.converted_notes)
        return failure_count, sum(note.count_raw_html_fields() for note in self.converted_notes)


def convert_documents(inputs: Sequence[DocumentInput], progress: ProgressCallback | None = None) -> list[Document]:
    """Return the file for each of `inputs`. Raise `InputError` if no text builds one of their notes.

    A file has formula detection if its source used it, unless the result has fewer defects without it.
    """
    contexts = [_create_context(document) for document in inputs]
    jobs = [
        (source, context) for document, context in zip(inputs, contexts, strict=True) for source in document.sources
    ]
    # One batch for all files, since a single file has too few notes to use several processes.
    converted_notes = iter(parallel_map(lambda job: convert_note(*job), jobs, progress))
    attempts = [
        _Attempt(
            document=document, context=context, converted_notes=list(islice(converted_notes, len(document.sources)))
        )
        for document, context in zip(inputs, contexts, strict=True)
    ]
    retried_indexes = [
        index
        for index, attempt in enumerate(attempts)
        if attempt.context.render_options.formulas and any(attempt.count_defects())
    ]
    retries = _retry_without_formulas([attempts[index] for index in retried_indexes], progress)
    for index, retry in zip(retried_indexes, retries, strict=True):
        attempts[index] = min(attempts[index], retry, key=_Attempt.count_defects)
    return [_format_document(attempt) for attempt in attempts]


def _create_context(document: DocumentInput) -> DocumentContext:
    sources, target = document.sources, document.target
    render_options = target.render_options._replace(
        formulas=any(map(_uses_formula_detection, sources)), lang=_infer_language(sources) or target.settings.lang
    )
    context = create_document_context(target, (source.note.type for source in sources))
    return context._replace(render_options=render_options)


def _retry_without_formulas(attempts: Sequence[_Attempt], progress: ProgressCallback | None) -> Iterator[_Attempt]:
    """Yield each of `attempts` with formula detection off."""
    contexts = [
        attempt.context._replace(render_options=attempt.context.render_options._replace(formulas=False))
        for attempt in attempts
    ]
    jobs = [
        (source, previous, context)
        for attempt, context in zip(attempts, contexts, strict=True)
        for source, previous in zip(attempt.document.sources, attempt.converted_notes, strict=True)
    ]
    retried_notes = iter(parallel_map(lambda job: _retry_note(*job), jobs, progress))
    for attempt, context in zip(attempts, contexts, strict=True):
        converted_notes = [next(retried_notes) or previous for previous in attempt.converted_notes]
        yield attempt._replace(context=context, converted_notes=converted_notes)


def _retry_note(source: SourceNote, previous: ConvertedNote, context: DocumentContext) -> ConvertedNote | None:
    """Return `source` converted in `context`, or None if `previous`, which had formula detection, is that result."""
    rendered_note = previous.rendered_note if previous.is_first_attempt else None
    if rendered_note and not depends_on_formula_detection(rendered_note, context.render_options, previous.is_reused):
        return None
    return convert_note(source, context)


def _format_document(attempt: _Attempt) -> Document:
    sources, target = attempt.document.sources, attempt.document.target
    notes = [source.note for source in sources]
    settings = _select_file_settings(notes)
    body = _format_body(sources, attempt, settings)
    body_source = Source(path=Path("cards.md"), text=body, settings=settings, note_types=target.note_types)
    rendered_notes = _verify_body(body_source, notes, attempt.converted_notes)
    front_matter = format_front_matter(_build_front_matter(body_source, attempt.context.render_options, target))
    return Document(text=f"{front_matter}\n{body}", rendered_notes=rendered_notes)


def _uses_formula_detection(source: SourceNote) -> bool:
    """Return whether `source` is built with formula detection, or has a lone letter that detection set as math."""
    return any(
        restore_variables(field.text) != field.text if field.markup == "html" else source.render_options.formulas
        for field in source.note.fields.values()
    )


def _infer_language(sources: Sequence[SourceNote]) -> str:
    """Return the `lang` setting that all `sources` were built with, or an empty string."""
    languages = {source.render_options.lang for source in sources}
    if languages == {""} and all(source.anki_note.type.key in BUILT_IN_TYPE_KEYS for source in sources):
        languages = _find_field_languages(sources)  # a package has the setting only in its fields
    return languages.pop() if len(languages) == 1 else ""


def _find_field_languages(sources: Sequence[SourceNote]) -> set[str]:
    field_texts = [field.text for source in sources for field in source.note.fields.values()]
    for pattern in _LANGUAGE_PATTERNS:
        matches = filter(None, map(pattern.match, field_texts))
        if languages := {match[1].replace("_", "-") for match in matches}:
            return languages
    return set()


def _select_file_settings(notes: Sequence[Note]) -> Settings:
    """Return the most common deck and type of `notes`, and the tags that they all have."""
    type_options = [format_type_option(note) for note in notes if note.type != "cloze"]
    common_tags = [tag for tag in notes[0].tags if all(tag in note.tags for note in notes)] if len(notes) > 1 else []
    return Settings(
        deck=_find_most_common([note.deck for note in notes]),
        tags=tuple(tag for tag in common_tags if not tag.startswith("#")),  # front matter would drop the `#`
        type=_find_most_common(type_options) if type_options else "basic",
    )


def _find_most_common(values: Sequence[str]) -> str:
    [(value, _)] = Counter(values).most_common(1)
    return value


def _format_body(sources: Sequence[SourceNote], attempt: _Attempt, settings: Settings) -> str:
    tags_by_note = [[tag for tag in source.note.tags if tag not in settings.tags] for source in sources]
    heading_tags = _select_heading_tags(tags_by_note)
    blocks: list[str] = []
    previous_heading_tag = ""
    for index, source in enumerate(sources):
        heading_tag = heading_tags[index]
        blocks += _format_headings(previous_heading_tag, heading_tag)
        previous_heading_tag = heading_tag
        option_tags = tags_by_note[index][1:] if heading_tag else tags_by_note[index]
        comments = format_option_comments(source, option_tags, settings, attempt.context)
        blocks.append("\n".join([attempt.converted_notes[index].text, *comments]))
    return "\n\n".join(blocks) + "\n"


def _select_heading_tags(tags_by_note: Sequence[Sequence[str]]) -> list[str]:
    """Return the first tag of each note if those tags form sections, or else an empty string for each note."""
    first_tags = [tags[0] if tags else "" for tags in tags_by_note]
    section_tags = [tag for tag, _ in groupby(first_tags)]
    forms_sections = (
        all(section_tags[1:])  # a heading lasts until the next, so only the first section can lack one
        and len(set(section_tags)) == len(section_tags)
        and len(section_tags) * _MIN_NOTES_PER_HEADING <= len(first_tags)
        and all(map(_is_valid_heading_tag, section_tags))
    )
    return first_tags if forms_sections else [""] * len(first_tags)


def _is_valid_heading_tag(tag: str) -> bool:
    """Return whether the headings for `tag` are read as `tag` again."""
    if len(tag.split("::")) > _MAX_HEADING_LEVEL or tag.endswith("#"):
        return False
    return normalize_tag(strip_heading_markup(tag.replace("_", " "))) == tag


def _format_headings(previous_tag: str, tag: str) -> Iterator[str]:
    """Yield the headings that change the current tag from `previous_tag` to `tag`."""
    if tag == previous_tag:
        return
    parts = tag.split("::")
    previous_parts = previous_tag.split("::")
    for level, part in enumerate(parts, 1):
        if parts[:level] != previous_parts[:level] or level == len(parts):
            yield f"{'#' * level} {part.replace('_', ' ')}"


def _verify_body(body: Source, notes: Sequence[Note], converted_notes: Sequence[ConvertedNote]) -> list[RenderedNote]:
    """Return the rendered notes. Raise `InputError` for one that is unconvertible or parses differently in `body`."""
    parsed_notes = iter(read_qa(body).notes)
    rendered_notes = []
    for note, converted_note in zip(notes, converted_notes, strict=True):
        parsed_note = next(parsed_notes, None)
        rendered_note = converted_note.rendered_note
        if not rendered_note or not parsed_note or _get_content(parsed_note) != _get_content(rendered_note.note):
            message = f"{format_excerpt(note.question)} cannot be written as text that gives the same card; simplify it"
            end_line = note.source_range.end_line
            raise InputError(make_error(note.path, note.line, "unconvertible", message, end_line=end_line))
        rendered_notes.append(rendered_note)
    return rendered_notes


def _get_content(note: Note) -> tuple[str, dict[str, str]]:
    return note.type, {name: field.text for name, field in note.fields.items()}


def _build_front_matter(body: Source, options: RenderOptions, target: TargetContext) -> dict[str, SettingValue]:
    """Return the settings of the file, without the defaults that it would get from `target` anyway."""
    settings = body.settings
    values: dict[str, SettingValue] = {
        "deck": settings.deck,
        "description": target.deck_descriptions.get(settings.deck, ""),
        "tags": settings.tags,
    }
    if settings.type != "basic" or target.settings.type:
        values["type"] = settings.type
    values["lang"] = options.lang
    if options.formulas != target.settings.formulas:
        values["formulas"] = str(options.formulas).lower()
    if target.settings.format or detect_format(body, ("brainscape", "qa")) != "qa":
        values["format"] = "qa"
    return values
