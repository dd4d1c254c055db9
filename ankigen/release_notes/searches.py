"""Builds the Anki searches of release notes.

Learners who had an adopted note before have it under another id, and Anki cannot search by GUID. So such a note is
also selected by its note type and first field, with the `dupe:` search of Anki's duplicate check.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from ankigen.anki.search import build_card_search, build_note_search
from ankigen.lockfile import NoteRecord
from ankigen.syntax.html import get_visible_text

_GROUP_SIZE = 50  # of the terms in one pair of parentheses; SQLite limits the depth of an expression to 1,000


class SearchBuilder:
    """Selects notes among `records`. `first_fields` has the HTML of the first field of each built note, by GUID."""

    def __init__(self, records: Sequence[NoteRecord], first_fields: Mapping[str, str]) -> None:
        self._records = records
        self._first_fields = first_fields
        self._adopted_records = {record.guid: record for record in records if record.adopted}

    def build_note_search(self, records: Iterable[NoteRecord]) -> str:
        records = list(records)
        terms = sorted({self._build_field_term(record) for record in records})
        return _join_terms([build_note_search(records), *terms])

    def build_card_search(self, cards: Iterable[tuple[NoteRecord, Iterable[int]]]) -> str:
        cards = list(cards)
        terms = [
            f"(card:{number} {term})"
            for record, numbers in cards
            if (term := self._build_field_term(record))
            for number in sorted(numbers)
        ]
        return _join_terms([build_card_search(cards), *sorted(set(terms))])

    def is_selectable(self, record: NoteRecord) -> bool:
        """Return whether a search for `record` finds it in the collection of every learner."""
        return record.guid not in self._adopted_records or bool(self._build_field_term(record))

    def _build_field_term(self, record: NoteRecord) -> str:
        """Return a term for an adopted note, or an empty string if it might select another note too."""
        if record.guid not in self._adopted_records:
            return ""
        current_record = self._adopted_records[record.guid]
        html = self._get_first_field(record if record.adopted and current_record.removed else current_record)
        key = (current_record.note_type_id, _normalize_field(html))
        own_count = key == self._get_key(current_record)
        if not key[1] or "\n" in html or self._counts_by_key[key] > own_count:
            return ""
        escaped_html = html.replace("\\", "\\\\").replace('"', '\\"')
        return f'"dupe:{current_record.note_type_id},{escaped_html}"'

    def _get_first_field(self, record: NoteRecord) -> str:
        return self._first_fields.get(record.guid) or record.first_field or record.question

    def _get_key(self, record: NoteRecord) -> tuple[int, str]:
        return record.note_type_id, _normalize_field(self._get_first_field(record))

    @cached_property
    def _counts_by_key(self) -> Counter[tuple[int, str]]:
        return Counter(map(self._get_key, self._records))


def _normalize_field(html: str) -> str:
    """Return a text that is equal for any two fields that Anki takes for duplicates."""
    return re.sub(r"\s", "", get_visible_text(html))


def _join_terms(terms: Iterable[str]) -> str:
    terms = list(filter(None, terms))
    while len(terms) > _GROUP_SIZE:
        groups = (terms[start : start + _GROUP_SIZE] for start in range(0, len(terms), _GROUP_SIZE))
        terms = [f"({' or '.join(group)})" for group in groups]
    return " or ".join(terms)
