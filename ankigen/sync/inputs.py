"""The two sides that the planner merges with the base, and the options that decide how."""

from collections.abc import Mapping, Sequence, Set
from typing import Literal

from ankigen.lockfile import NoteRecord, NoteTypeRecord
from ankigen.model import AnkiNote, CardTemplate, NoteType
from ankigen.record import Record

Side = Literal["text", "anki"]

REMOVED_TAG = "ankigen::removed"
# Starts the `file` of a package's notes. No project-relative path starts with it on every platform.
PACKAGE_PREFIX = "package:"


class SyncOptions(Record, frozen=True):
    dry_run: bool = False
    pull: bool = False
    prefer: Side | None = None
    delete: bool = False
    force: bool = False
    uses_ankiweb: bool = False  # set by the session once Anki is known to be logged in


class TextNote(Record, frozen=True):
    note: AnkiNote
    file: str  # as the lock stores it
    path: str  # the display path
    line: int
    position: int  # its index in the build plan

    def get_fields(self) -> dict[str, str]:
        return dict(zip(self.note.type.fields, self.note.fields, strict=True))


class RemovedNote(Record, frozen=True):
    """A note that the lock or the base has for a file of the source, and that the text lacks."""

    note_id: int
    file: str
    is_in_lock: bool = False


class TextSide(Record, frozen=True):
    notes: Mapping[str, TextNote]  # this mapping and the next two are by GUID
    removed_notes: Mapping[str, RemovedNote]
    previous_records: Mapping[str, NoteRecord]  # the whole lock, before this build
    types: Mapping[int, NoteType]
    previous_types: Mapping[int, NoteTypeRecord]
    project_decks: Set[str] = frozenset()  # decks that belong to the source even if it has no note in them
    release_files: Set[str] = frozenset()  # for a package, the `file` of the synced releases of the same deck
    earlier_decks: Mapping[str, Sequence[str]] = {}  # by GUID, for notes without a base: where an import put them


class CollectionNote(Record, frozen=True):
    id: int
    type_id: int
    modified_time: int
    fields: dict[str, str]
    tags: list[str]
    card_ids: list[int]

    @property
    def is_tagged_removed(self) -> bool:
        return any(tag.casefold() == REMOVED_TAG for tag in self.tags)


class CollectionType(Record, frozen=True):
    name: str
    modified_time: int
    fields: tuple[str, ...]
    cards: tuple[CardTemplate, ...]
    css: str
    is_cloze: bool
    has_duplicate: bool  # an import made a copy `Name+`, which the next import would merge back


class CollectionSide(Record, frozen=True):
    notes: Mapping[str, CollectionNote]  # by GUID, without `unchanged_guids`; any other note is not in Anki
    unchanged_guids: Set[str] = frozenset()  # these notes equal the base on both sides
    types: Mapping[int, CollectionType] = {}
    type_names: Mapping[int, str] = {}  # of all note types, by id
    read_time: int = 0  # in seconds, from before the notes were read
    added_note_ids: Sequence[int] = ()  # the notes in the text's decks that neither the lock nor the base has
    suspended_card_ids: Set[int] = frozenset()  # read only if a note is removed or restored
    card_ids_by_deck: Mapping[str, Set[int]] = {}  # for the decks that notes leave
    selected_note_ids: Set[int] = frozenset()  # in the browser
    reviewed_card_id: int = 0
