"""The base classes of immutable records."""

from collections.abc import Callable
from typing import Any, Self

from msgspec import Struct, msgpack, structs


class Record(Struct, frozen=True, order=True, gc=False, array_like=True):
    """Defining, creating and decoding a record is several times faster than for a `NamedTuple`.

    A subclass repeats `frozen=True` for the type checker. The cycle collector does not track records, so one must never
    be part of a reference cycle.
    """

    def _replace(self, **changes: Any) -> Self:
        """Return a copy with `changes`."""
        return structs.replace(self, **changes)


class BulkRecord(Record, frozen=True):
    """A large record that one process sends to another. Its annotations are the schema of its MessagePack."""

    def __reduce__(self) -> tuple[Callable[..., "BulkRecord"], tuple[bytes, type[Self]]]:
        """Pickle as MessagePack, which is several times faster than pickling each nested value."""
        return _decode_record, (msgpack.encode(self), type(self))


def _decode_record(data: bytes, record_type: type[BulkRecord]) -> BulkRecord:
    return msgpack.decode(data, type=record_type)
