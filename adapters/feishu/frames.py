"""The long connection's frames, which are Protocol Buffers."""

import time
from typing import Any

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorProto

CONTROL, DATA = 0, 1
_PARTS_KEPT_SECONDS = 5


def _field(number: int, name: str, kind: str, label: str = "OPTIONAL", **more: str) -> dict[str, object]:
    return {"number": number, "name": name, "type": f"TYPE_{kind}", "label": f"LABEL_{label}", **more}


_HEADER = [_field(1, "key", "STRING"), _field(2, "value", "STRING")]
_FRAME = [
    _field(1, "SeqID", "UINT64", "REQUIRED"),
    _field(2, "LogID", "UINT64", "REQUIRED"),
    _field(3, "service", "INT32", "REQUIRED"),
    _field(4, "method", "INT32", "REQUIRED"),
    _field(5, "headers", "MESSAGE", "REPEATED", typeName=".Header"),
    # The fields that are not named here go back unchanged.
    _field(8, "payload", "BYTES"),
]
_FILE = {
    "name": "frame.proto",
    "messageType": [{"name": "Header", "field": _HEADER}, {"name": "Frame", "field": _FRAME}],
}
_POOL = descriptor_pool.DescriptorPool()
_POOL.Add(json_format.ParseDict(_FILE, FileDescriptorProto()))
Frame: Any = message_factory.GetMessageClass(_POOL.FindMessageTypeByName("Frame"))


def ping(service: int) -> bytes:
    frame = Frame(SeqID=0, LogID=0, service=service, method=CONTROL, headers=[{"key": "type", "value": "ping"}])
    return bytes(frame.SerializeToString())


def headers_of(frame: Any) -> dict[str, str]:
    return {header.key: header.value for header in frame.headers}


class Parts:
    """Joins a payload that came in several frames, in any order."""

    def __init__(self) -> None:
        self._begun: dict[str, tuple[float, dict[int, bytes]]] = {}

    def whole(self, frame: Any) -> bytes | None:
        headers, now = headers_of(frame), time.monotonic()
        self._begun = {name: kept for name, kept in self._begun.items() if now - kept[0] < _PARTS_KEPT_SECONDS}
        name = headers.get("message_id", "")
        _, parts = self._begun.setdefault(name, (now, {}))
        parts[int(headers.get("seq", 0))] = frame.payload
        if len(parts) < int(headers.get("sum", 1)):
            return None
        del self._begun[name]
        return b"".join(payload for _, payload in sorted(parts.items()))
