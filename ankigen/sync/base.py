"""The base of the three-way merge: what the text and Anki last agreed on, and the writes that may have followed.

A sync records each write here before it makes it. The next plan compares that record with what it finds, so reading
back a write and recovering from an interrupted one are the same step.
"""

# ruff: noqa: RUF012  (msgspec copies an empty default for each record)

from typing import Literal

from ankigen.record import Record

NoteStatus = Literal[
    "live",
    "adding",  # may or may not be in Anki
    "appending",  # added in Anki; may or may not be in the text
    "suspending",  # may or may not be suspended and tagged
    "removed",  # suspended and tagged
    "deleting",  # may or may not be deleted from Anki
    "deleted",  # by sync, after a backup
]


class BaseNote(Record, frozen=True, array_like=False, omit_defaults=True, forbid_unknown_fields=True):
    """The lists and dicts are shared between records, so never mutate them. The dicts are by field name."""

    note_id: int  # in Anki, where it can differ from the lock's
    file: str
    deck: str
    fields: dict[str, str | None]  # the text's HTML; None if it is unknown
    tags: list[str] = []  # the text's
    anki_time: int = 0  # while Anki's note has this modified time, it equals this record; 0 if it must be read
    status: NoteStatus = "live"
    anki_fields: dict[str, str] = {}  # Anki's HTML, where it corresponds to other HTML in `fields`
    fields_before_pull: dict[str, list[str]] = {}  # the text's values that a pull replaced
    is_pulled: bool = False  # whether the note was added in Anki
    suspended_card_ids: list[int] = []  # those that sync suspended
    pending_pushes: dict[str, str] = {}
    pending_pulls: dict[str, list[str]] = {}  # the text's new HTML, and Anki's
    pending_tags: list[str] = []  # those that sync may have added, or not yet removed
    pending_decks: list[str] = []  # those that sync may have moved cards to
    backup_names: list[str] = []  # the packages in `.ankigen/` that have the note as sync deleted it
    was_deleted: bool = False  # whether Anki has deleted a note with this id before


# By part of a note type (its CSS, or one side of a template): the text's value, then those that sync may have written.
BaseType = dict[str, list[str]]
