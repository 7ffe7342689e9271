"""The smart bot's uploads, which come in chunks."""

import hashlib
import secrets
from dataclasses import dataclass, field

from adapters.emulators.ledger import Refused
from adapters.emulators.limits import MINUTE, Clock
from adapters.emulators.screen import Json
from adapters.wecom.emulator import errors
from adapters.wecom.emulator.access import CallLimit
from adapters.wecom.emulator.arguments import base64_field, integer_field, text_field
from adapters.wecom.emulator.media import MAX_BYTES, MIN_BYTES, MediaStore

LIFETIME_SECONDS = 30 * MINUTE
MAX_CHUNKS = 100
MAX_CHUNK_BYTES = 512 * 1024


@dataclass
class Transfer:
    kind: str
    filename: str
    size: int
    count: int
    md5: str
    expires_at: float
    chunks: dict[int, bytes] = field(default_factory=dict)


class Uploads:
    def __init__(self, media: MediaStore, allowance: CallLimit, clock: Clock) -> None:
        self._media = media
        self._allowance = allowance
        self._clock = clock
        self._transfers: dict[str, Transfer] = {}

    def begin(self, request_id: str, body: Json) -> Json:
        self._allowance.count("uploads")
        kind = text_field(body, "type", code=errors.BAD_MEDIA_TYPE)
        self._media.check_kind(kind)
        upload_id = secrets.token_urlsafe(24)
        self._transfers[upload_id] = Transfer(
            kind=kind,
            filename=text_field(body, "filename"),
            size=integer_field(body, "total_size", MIN_BYTES, MAX_BYTES[kind], code=errors.BAD_FILE_SIZE),
            count=integer_field(body, "total_chunks", 1, MAX_CHUNKS),
            md5=text_field(body, "md5"),
            expires_at=self._clock.now() + LIFETIME_SECONDS,
        )
        return {"upload_id": upload_id}

    def add_chunk(self, request_id: str, body: Json) -> None:
        transfer = self._transfer(body)
        index = integer_field(body, "chunk_index", 0, transfer.count - 1)
        data = base64_field(body, "base64_data")
        if len(data) > MAX_CHUNK_BYTES:
            raise Refused(errors.BAD_FILE_SIZE, f"the chunk has {len(data)} bytes, over {MAX_CHUNK_BYTES}")
        transfer.chunks.setdefault(index, data)

    def finish(self, request_id: str, body: Json) -> Json:
        transfer = self._transfer(body)
        if missing := [index for index in range(transfer.count) if index not in transfer.chunks]:
            raise Refused(errors.BAD_PARAMETER, f"chunks {missing} have not arrived")
        data = b"".join(transfer.chunks[index] for index in range(transfer.count))
        if len(data) != transfer.size:
            raise Refused(errors.BAD_FILE_SIZE, f"the chunks hold {len(data)} bytes, not {transfer.size}")
        if hashlib.md5(data, usedforsecurity=False).hexdigest() != transfer.md5:
            raise Refused(errors.WRONG_MD5, "md5 is not that of the whole file")
        stored = self._media.upload({"type": transfer.kind, "filename": transfer.filename, "data": data})
        del self._transfers[body["upload_id"]]
        return stored

    def _transfer(self, body: Json) -> Transfer:
        transfer = self._transfers.get(text_field(body, "upload_id"))
        if transfer is None or transfer.expires_at <= self._clock.now():
            raise Refused(errors.BAD_PARAMETER, "upload_id is unknown, finished or over 30 minutes old")
        return transfer
