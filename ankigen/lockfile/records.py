"""The contents of `ankigen.lock`, and how two versions of a record merge.

An attribute's JSON key is its name, unless `field` gives another. Users commit these keys, their order and the omitted
defaults: none may change.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from msgspec import Meta, field

from ankigen import limits
from ankigen.record import Record

LOCK_FILE_NAME = "ankigen.lock"
DEFAULT_CARD_NUMBERS = [1]
MAX_CARD_NUMBER = 2**16 - 1

_Id = Annotated[int, Meta(ge=1, le=limits.MAX_ID)]
_Time = Annotated[int, Meta(ge=1, le=limits.MAX_TIME)]
_CardNumber = Annotated[int, Meta(ge=1, le=MAX_CARD_NUMBER)]


class NoteRecord(Record, frozen=True, array_like=False, omit_defaults=True, forbid_unknown_fields=True):
    """A note as it was last built. The lists and dicts are shared between records, so never mutate them."""

    guid: Annotated[str, Meta(min_length=1)]
    note_id: _Id = field(name="nid")
    note_type_id: _Id = field(name="mid")
    modified_time: _Time = field(name="time")
    content_hash: str = field(name="hash")  # of the fields and tags; empty to force a new `modified_time`
    type_key: str = field(name="type")
    file: str
    deck: str
    question: str = field(name="q")
    answer: str = field(name="a")
    extra: str = ""
    tags: list[str] = field(default_factory=list)
    explicit_id: str = field(name="id", default="")  # the author's `id` option
    # For a cloze note, the number of each deletion.
    card_numbers: list[_CardNumber] = field(name="cards", default_factory=DEFAULT_CARD_NUMBERS.copy)
    # By card number, the text that the card hid before an edit emptied it.
    empty_cards: dict[str, str] = field(name="empty", default_factory=dict)
    removed: bool = False
    doubt: str = ""  # the GUID of the removed note that this one may be an edit of, until the author resolves it
    # The field of `question`, then that of each part of `answer`.
    field_names: list[str] = field(name="fields", default_factory=list)
    # Of each file that keeps the name that learners have.
    media_hashes: dict[str, str] = field(name="media", default_factory=dict)
    adopted: bool = False  # learners may have this note under another note id and note type id
    first_field: str = field(name="first", default="")  # of an adopted note, as HTML, unless that equals `question`


class NoteTypeRecord(Record, frozen=True, array_like=False, omit_defaults=True, forbid_unknown_fields=True):
    note_type_id: _Id = field(name="mid")
    type_key: str = field(name="type")
    name: str
    modified_time: _Time = field(name="time")
    content_hash: str = field(name="hash")  # of the templates and CSS
    field_names: list[str] = field(name="fields")
    card_names: list[str] = field(name="cards")
    revision: int = 1
    file_hashes: dict[str, str] = field(name="files", default_factory=dict)  # of each template file with a fixed name


class Lock(Record, frozen=True):
    notes: Sequence[NoteRecord] = ()  # file by file, in source order
    types: Mapping[int, NoteTypeRecord] = {}
    versions: Mapping[str, Sequence[NoteRecord]] = {}  # by GUID: the other records of a lock merged from two branches
    lines: Mapping[
        str, tuple[NoteRecord, bytes]
    ] = {}  # by GUID: as read, so that an unchanged record is not serialized
    text: bytes = b""  # in UTF-8: one wide character would double the size of a `str`


class Doubt(Record, frozen=True):
    new_record: NoteRecord
    old_record: NoteRecord


def list_doubts(records: Iterable[NoteRecord]) -> list[Doubt]:
    """Return each current note of `records` that may be an edit of a removed one, with that note."""
    records = list(records)
    new_records = [record for record in records if record.doubt and not record.removed]
    removed_records = {record.guid: record for record in records if record.removed} if new_records else {}
    return [
        Doubt(new_record=record, old_record=removed_records[record.doubt])
        for record in new_records
        if record.doubt in removed_records
    ]


def has_same_cards(first: NoteRecord, second: NoteRecord) -> bool:
    """Return whether both records have the same content hash and card numbers."""
    return first.content_hash == second.content_hash and first.card_numbers == second.card_numbers


def merge_note_records(records: Sequence[NoteRecord]) -> tuple[NoteRecord, list[NoteRecord]]:
    """Return one record for a note that several branches wrote, and the older records.

    Learners may hold any version, so if the versions differ, the hash is cleared to force a new `modified_time`.
    """
    newest, *older = sorted(records, key=lambda record: -record.modified_time)
    has_conflict = not all(has_same_cards(record, newest) for record in older)
    empty_cards = {number: text for record in (*older, newest) for number, text in record.empty_cards.items()}
    merged = newest._replace(
        content_hash="" if has_conflict else newest.content_hash,
        empty_cards=empty_cards,
        note_id=min(record.note_id for record in records),
        doubt=newest.doubt if all(record.doubt for record in older) else "",  # one branch may have resolved it
    )
    return merged, older


def merge_type_records(first: NoteTypeRecord, second: NoteTypeRecord) -> NoteTypeRecord:
    """Return the later revision. If the hashes differ, the hash is cleared to force a new `modified_time`."""
    newest = max(first, second, key=lambda record: (record.revision, record.modified_time))
    return newest._replace(
        modified_time=max(first.modified_time, second.modified_time),
        content_hash=first.content_hash if first.content_hash == second.content_hash else "",
    )


def is_within_path(file: str, path: str) -> bool:
    """Return whether `file` is `path` or lies below it. Both are relative to the project root.

    A file outside the root, which the `include` setting names, counts as part of `source`.
    """
    if path == "source" and file.startswith("../"):
        return True
    return path == "." or file == path or file.startswith(path + "/")
