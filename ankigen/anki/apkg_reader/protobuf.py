"""Decodes the part of protobuf's wire format that the settings of a new package use."""

_WIRE_TYPE_COUNT = 8  # a key is `field_number * 8 + wire_type`
_VARINT = 0
_LENGTH_DELIMITED = 2
_FIXED_SIZES = {1: 8, 5: 4}  # in bytes, by wire type
_MAX_VARINT_BYTES = 10
_VARINT_PAYLOAD_BITS = 7
_CONTINUATION_BIT = 1 << _VARINT_PAYLOAD_BITS


class Message:
    """The fields of a message, by field number. The constructor raises `ValueError` if `data` is malformed."""

    def __init__(self, data: bytes) -> None:
        self._integers: dict[int, int] = {}
        self._payloads: dict[int, list[bytes]] = {}
        offset = 0
        while offset < len(data):
            offset = self._decode_field(data, offset)

    def get_integer(self, field_number: int, default: int = 0) -> int:
        return self._integers.get(field_number, default)

    def get_text(self, field_number: int) -> str:
        return self._payloads.get(field_number, [b""])[-1].decode()

    def get_messages(self, field_number: int) -> list["Message"]:
        return [Message(payload) for payload in self._payloads.get(field_number, ())]

    def _decode_field(self, data: bytes, offset: int) -> int:
        """Store the field at `offset`, and return its end offset."""
        key, offset = _decode_varint(data, offset)
        field_number, wire_type = divmod(key, _WIRE_TYPE_COUNT)
        if wire_type == _VARINT:
            self._integers[field_number], offset = _decode_varint(data, offset)
            return offset
        if wire_type == _LENGTH_DELIMITED:
            size, offset = _decode_varint(data, offset)
        elif wire_type in _FIXED_SIZES:
            size = _FIXED_SIZES[wire_type]
        else:
            raise ValueError(f"field {field_number} has the unsupported wire type {wire_type}")
        end = offset + size
        if end > len(data):
            raise ValueError(f"field {field_number} ends at offset {end} of a message of {len(data)} bytes")
        self._payloads.setdefault(field_number, []).append(data[offset:end])
        return end


def _decode_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Return the value and the end offset of the varint at `offset`."""
    value = 0
    for index, byte in enumerate(data[offset : offset + _MAX_VARINT_BYTES]):
        value |= (byte & ~_CONTINUATION_BIT) << (_VARINT_PAYLOAD_BITS * index)
        if not byte & _CONTINUATION_BIT:
            return value, offset + index + 1
    raise ValueError(f"the varint at offset {offset} is not terminated")
