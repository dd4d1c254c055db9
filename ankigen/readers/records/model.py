"""The records that readers pass to the mapper."""

from collections.abc import Sequence

from ankigen.model import Field, SourceRange
from ankigen.record import Record


class Value(Record, frozen=True):
    label: str  # as typed, without markup; if empty, the first value is the question and the second the answer
    field: Field


class Choice(Record, frozen=True):
    field: Field  # without its letter and its correctness marker
    label: str = ""  # its letter or number as typed, without punctuation
    is_correct: bool = False


class CardRecord(Record, frozen=True):
    values: Sequence[Value]
    source_range: SourceRange
    choices: Sequence[Choice] = ()  # unless one `is_correct`, a value labelled `Answer` or `Correct` is the key
    tags: tuple[str, ...] = ()
    deck: str = ""  # as in `Note.deck`
