"""Converts records to and from the JSON objects of the lock, and validates them."""

import re
from collections.abc import Collection
from typing import Any

import msgspec

from ankigen.lockfile.records import DEFAULT_CARD_NUMBERS, MAX_CARD_NUMBER, NoteRecord, NoteTypeRecord
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START

_FORMAT_2_NOTE_KEYS = ("doubt", "fields", "media", "adopted", "first")
_FORMAT_2_NOTE_TYPE_KEYS = ("files",)
_NOTE_DECODER = msgspec.json.Decoder(NoteRecord)


class SchemaError(ValueError):
    """A line is not a valid record."""


def serialize_record(record: NoteRecord | NoteTypeRecord) -> dict[str, Any]:
    values: dict[str, Any] = msgspec.to_builtins(record)
    if isinstance(record, NoteRecord) and record.card_numbers == DEFAULT_CARD_NUMBERS:
        del values["cards"]  # msgspec omits a default list only if it is empty
    return values


def get_required_format(notes: Collection[NoteRecord], types: Collection[NoteTypeRecord]) -> int:
    """Return the lowest lock format that has every key of these records, so that older versions can read the lock."""
    has_format_2_note = any(
        note.doubt or note.field_names or note.media_hashes or note.adopted or note.first_field for note in notes
    )
    return 2 if has_format_2_note or any(record.file_hashes for record in types) else 1


def serialize_as_format_1(record: NoteRecord | NoteTypeRecord) -> dict[str, Any]:
    later_keys = _FORMAT_2_NOTE_KEYS if isinstance(record, NoteRecord) else _FORMAT_2_NOTE_TYPE_KEYS
    return {key: value for key, value in serialize_record(record).items() if key not in later_keys}


def deserialize_record(line: bytes) -> NoteRecord | NoteTypeRecord:
    """Return the record of the JSON object `line`. Raise `SchemaError` if a key is missing, unknown or invalid."""
    try:
        try:
            record = _NOTE_DECODER.decode(line)
        except msgspec.ValidationError:
            if "guid" in msgspec.json.decode(line):
                raise
            return msgspec.json.decode(line, type=NoteTypeRecord)
    except msgspec.ValidationError as error:
        raise SchemaError(_describe_validation_error(error)) from None
    except (msgspec.DecodeError, RecursionError):
        raise SchemaError("this line is not valid JSON") from None
    if record.empty_cards or CLOZE_START in record.question:
        _check_cards(record)
    return record


def _describe_validation_error(error: msgspec.ValidationError) -> str:
    """Return the message of `error`, with the key in front instead of a JSON path at the end."""
    cause, _, json_path = str(error).partition(" - at ")
    cause = cause.removeprefix("Object ").removeprefix("contains ").replace(" field ", " key ")
    key = re.search(r"\w+", json_path)
    return f"key {key[0]}: {cause.lower()}" if key else f"{cause:.60}"


def _check_cards(record: NoteRecord) -> None:
    for digits in record.empty_cards:
        if not (digits.isdecimal() and len(digits) < 10 and 0 < int(digits) <= MAX_CARD_NUMBER):
            raise SchemaError(f"key empty: expected an integer from 1 to {MAX_CARD_NUMBER}, got {digits!r:.40}")
    deletion_count = record.question.count(CLOZE_START)
    if deletion_count and not deletion_count == record.question.count(CLOZE_END) == len(record.card_numbers):
        raise SchemaError(f"key cards: expected one number for each of {deletion_count} closed deletions in key q")
