"""The inputs of a note's conversion: the note itself, and the file that it goes into."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ankigen.config.note_types import NoteTypeRegistry
from ankigen.config.settings import Settings
from ankigen.conversion.media import MediaMapper
from ankigen.model import AnkiNote, Note, RenderedNote
from ankigen.readers.qa.blocks import collect_field_labels
from ankigen.record import Record
from ankigen.render.context import RenderOptions

SHORT_LABEL_TYPE_KEYS = frozenset({"basic", "cloze"})  # the reader always knows the labels of these types
_STANDARD_START_LABELS = frozenset({"q", "c", "question"})


class SourceNote(Record, frozen=True):
    """A note to convert."""

    note: Note
    anki_note: AnkiNote  # what a build of the converted text must give again
    cloze_numbers: Sequence[int] = ()  # the card number of each deletion, in order of opening
    deletion_counts: Sequence[int] = ()  # for each field of the note type; needed only if `note` has source text
    render_options: RenderOptions = RenderOptions()  # of its source file
    directory: Path = Path()  # of its source file
    requires_exact_html: bool = False  # if false, an HTML field may become other HTML that looks the same
    reusable_rendering: RenderedNote | None = None  # of `note`, if the target project has the same templates


class TargetContext(Record, frozen=True):
    """What the output file inherits from the project that it goes into."""

    settings: Settings
    render_options: RenderOptions
    note_types: NoteTypeRegistry
    media: MediaMapper
    deck_descriptions: Mapping[str, str] = {}


class DocumentContext(Record, frozen=True):
    """What determines how a note in the output file is parsed and rendered."""

    note_types: NoteTypeRegistry
    media: MediaMapper
    render_options: RenderOptions
    field_labels: tuple[str, ...]  # the field names of the file's note types
    start_labels: frozenset[str]  # the labels that start a note, case-folded


def create_document_context(target: TargetContext, type_keys: Iterable[str]) -> DocumentContext:
    """Return the context of a file in `target` whose notes have the types `type_keys`."""
    field_names_by_type = [target.note_types[key].fields for key in sorted(set(type_keys) - SHORT_LABEL_TYPE_KEYS)]
    return DocumentContext(
        note_types=target.note_types,
        media=target.media,
        render_options=target.render_options,
        field_labels=collect_field_labels(field_names_by_type),
        start_labels=_STANDARD_START_LABELS | {field_names[0].casefold() for field_names in field_names_by_type},
    )
