"""The long connection's frames, in protobuf's wire format."""

import io
from dataclasses import dataclass

CONTROL, DATA = 0, 1
_VARINT, _BYTES = 0, 2
_SEQUENCE, _LOG, _SERVICE, _METHOD, _HEADER, _PAYLOAD = 1, 2, 3, 4, 5, 8


@dataclass(frozen=True)
class Frame:
    service: int
    method: int
    headers: dict[str, str]
    payload: bytes = b""
    sequence: int = 0
    log: int = 0

    def encode(self) -> bytes:
        numbers = {_SEQUENCE: self.sequence, _LOG: self.log, _SERVICE: self.service, _METHOD: self.method}
        fields = [_varint(number << 3) + _varint(value) for number, value in numbers.items()]
        for key, value in self.headers.items():
            fields.append(_delimited(_HEADER, _delimited(1, key.encode()) + _delimited(2, value.encode())))
        return b"".join(fields) + (_delimited(_PAYLOAD, self.payload) if self.payload else b"")

    @classmethod
    def decode(cls, data: bytes) -> "Frame":
        """Raises ValueError for broken bytes, and when a required field is missing, even one whose value is 0."""
        numbers, strings = _fields(data)
        try:
            pairs = [dict(_fields(held)[1]) for number, held in strings if number == _HEADER]
            headers = {pair[1].decode(): pair[2].decode() for pair in pairs}
            payload = dict(strings).get(_PAYLOAD, b"")
            return cls(numbers[_SERVICE], numbers[_METHOD], headers, payload, numbers[_SEQUENCE], numbers[_LOG])
        except KeyError as error:
            raise ValueError(f"required field {error} is missing") from error


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def _delimited(number: int, data: bytes) -> bytes:
    return _varint(number << 3 | _BYTES) + _varint(len(data)) + data


def _read(stream: io.BytesIO, size: int) -> bytes:
    if size > len(stream.getbuffer()) - stream.tell():
        raise ValueError("the frame is cut short")
    return stream.read(size)


def _read_varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = _read(stream, 1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("a number is over ten bytes long")


def _fields(data: bytes) -> tuple[dict[int, int], list[tuple[int, bytes]]]:
    stream, numbers, strings = io.BytesIO(data), dict[int, int](), list[tuple[int, bytes]]()
    while stream.tell() < len(data):
        number, wire_type = divmod(_read_varint(stream), 8)
        if wire_type == _VARINT:
            numbers[number] = _read_varint(stream)
        elif wire_type == _BYTES:
            strings.append((number, _read(stream, _read_varint(stream))))
        else:
            raise ValueError(f"no field has wire type {wire_type}")
    return numbers, strings
