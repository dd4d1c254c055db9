"""The records that all stages share: source notes, note types, rendered notes and package notes."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import IO, Literal, NamedTuple

from ankigen.record import Record

# "html" is a verbatim Anki field: Anki interprets its `[sound:…]`, `\(…\)` and `{{c1::…}}`.
Markup = Literal["markdown", "plain", "html"]


class SourceRange(Record, frozen=True):
    """A range of a source file. Lines count from 1, and both are inclusive.

    Columns are offsets into the normalized line (`normalize_text`); `end_column` is exclusive. A format without
    columns, such as a workbook, gives 0 for both.
    """

    start_line: int = 0  # 0 if the range is unknown
    start_column: int = 0
    end_line: int = 0
    end_column: int = 0


class Field(Record, frozen=True):
    """Source text. Markdown of one line is never a list or a quote, unless it starts with a line break."""

    text: str
    line: int
    markup: Markup = "markdown"
    source_range: SourceRange = SourceRange()  # of the text, without its label


class Origin(Record, frozen=True):
    """The identity of a note that comes from Anki. An id or time of 0 is unknown."""

    guid: str
    note_id: int = 0
    modified_time: int = 0
    type: "NoteType | None" = None  # with its own id and name: equivalent types share one key


class Note(Record, frozen=True):
    type: str  # a key of the project's note types
    fields: Mapping[str, Field]  # by the note type's field names; empty fields are omitted
    path: str  # the display path
    line: int
    deck: str = ""  # from a reader: a full name, "" for the file's deck, or "::Name" for a subdeck of it
    tags: tuple[str, ...] = ()
    id: str = ""
    origin: Origin | None = None
    ignore: tuple[str, ...] = ()  # codes of the warnings that this note suppresses
    source_range: SourceRange = SourceRange()  # of all its lines, including labels and option comments

    @property
    def question(self) -> str:
        """The text of the first non-empty field."""
        return next((field.text for field in self.fields.values()), "")


class CardTemplate(Record, frozen=True):
    name: str
    front: str
    back: str


class MediaFile(Record, frozen=True):
    name: str  # in the learner's collection
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int


class TypeOptions(NamedTuple):
    """Anki's editor and browser options for a note type. The names are keys of type.toml."""

    sort_field: str = ""  # empty for the first field
    right_to_left: tuple[str, ...] = ()  # field names
    latex_header: str = ""  # empty for Anki's default
    latex_footer: str = ""
    latex_svg: bool = False
    image_occlusion: bool = False


class FieldSettings(NamedTuple):
    """How Anki's editor presents a field. The names are keys of type.toml; the defaults are genanki's."""

    font: str = "Liberation Sans"
    font_size: int = 20
    description: str = ""
    sticky: bool = False
    plain_text: bool = False
    collapsed: bool = False
    exclude_from_search: bool = False
    prevent_deletion: bool = False
    tag: int | None = None  # the role of the field in a stock type, such as the masks of image occlusion


class CardSettings(NamedTuple):
    """A card template's browser appearance and deck override. The names are keys of type.toml."""

    browser_front: str = ""
    browser_back: str = ""
    browser_font: str = ""
    browser_font_size: int = 0
    deck_id: int = 0


class NoteType(Record, frozen=True):
    key: str  # the value of `type:` that selects it
    fields: tuple[str, ...]
    cards: tuple[CardTemplate, ...]
    css: str
    cloze_fields: tuple[str, ...] = ()  # the fields that hold deletions; none unless it is a cloze type
    media: tuple[MediaFile, ...] = ()  # fonts and images that the templates and the CSS use
    speech: tuple[str, ...] = ()  # (the field that gets speech when it is empty, the field that is spoken)
    revision: int = 1
    path: str = ""  # of its type.toml, for messages
    name: str = ""  # `name`, `id` and `modified_time` are set where the type comes from Anki, and by the lock
    id: int = 0
    modified_time: int = 0
    options: TypeOptions = TypeOptions()
    back_cloze_fields: tuple[str, ...] = ()  # the last of `cloze_fields`: those that are not part of the question
    field_settings: tuple[tuple[str, FieldSettings], ...] = ()  # by field name, without those that are all defaults
    card_settings: tuple[tuple[str, CardSettings], ...] = ()  # likewise, by card template name
    fixed_files: tuple[
        tuple[str, str], ...
    ] = ()  # name and hash of each file that is packed only under its original name


class RenderedNote(Record, frozen=True):
    """A note as Anki fields, whose deletions still lack their card numbers."""

    note: Note
    file: str  # the source's path in the project
    fields: list[str]  # HTML, in the note type's order; `CLOZE_START` replaces the `{{c1::` of each deletion
    cloze_numbers: list[int]  # the number that the author gave each deletion, in order of opening
    template_numbers: list[int]  # of the card templates whose front is not empty
    content_hash: str  # of the fields and tags
    question: str  # source text on one line, with `CLOZE_START` and `CLOZE_END` around deletions
    answer: str
    extra: str


class AnkiNote(Record, frozen=True):
    """A note as a package stores it."""

    guid: str
    id: int
    modified_time: int
    type: NoteType
    deck: str
    fields: list[str]
    tags: tuple[str, ...]
    card_numbers: list[int]  # 1-based indexes of card templates, or cloze numbers


BUILT_IN_TYPE_KEYS = ("basic", "cloze", "vocab")
FLAG_FIELDS = ("Reversed", "Typed")  # the fields of `basic` that `type:` fills
EXTRA_FIELD = "Extra"  # the field of `RenderedNote.extra`
ANSWER_SEPARATOR = " | "  # between the fields in `RenderedNote.answer`


def get_flag_fields(type_key: str) -> tuple[str, ...]:
    return FLAG_FIELDS if type_key == "basic" else ()
