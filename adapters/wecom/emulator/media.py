"""Uploaded media. The app, the smart bot and each webhook have a store of their own."""

import re
import secrets
import time
from dataclasses import dataclass
from urllib.parse import quote

from aiohttp import web

from adapters.emulators.ledger import Ledger, Refused
from adapters.emulators.limits import DAY, Clock
from adapters.emulators.screen import Json, ShownFile, image_format
from adapters.wecom.emulator import errors
from adapters.wecom.emulator.arguments import text_field

MEGABYTE = 1024 * 1024
MAX_BYTES = {"image": 10 * MEGABYTE, "file": 20 * MEGABYTE, "voice": 2 * MEGABYTE, "video": 10 * MEGABYTE}
MIN_BYTES = 6
LIFETIME_SECONDS = 3 * DAY
PERCENT_ESCAPE = re.compile(r"%[0-9A-F]{2}")
BYTE_RANGE = re.compile(r"bytes=([0-9]{1,12})-([0-9]{0,12})")


@dataclass(frozen=True)
class Upload:
    kind: str
    file: ShownFile
    expires_at: float


class MediaStore:
    def __init__(self, method: str, kinds: tuple[str, ...], clock: Clock, ledger: Ledger) -> None:
        self._method = method
        self._kinds = kinds
        self._clock = clock
        self._ledger = ledger
        self._uploads: dict[str, Upload] = {}

    def upload(self, arguments: Json) -> Json:
        kind, name, data = arguments.get("type", ""), arguments["filename"], arguments["data"]
        self.check_kind(kind)
        if not data:
            raise Refused(errors.EMPTY_FILE, "the file is empty")
        if not MIN_BYTES <= len(data) <= MAX_BYTES[kind]:
            raise Refused(errors.BAD_FILE_SIZE, f"{len(data)} bytes is not within {MIN_BYTES} to {MAX_BYTES[kind]}")
        if kind == "image":
            require_png_or_jpeg(data)
        if PERCENT_ESCAPE.search(name):
            self._ledger.warn(self._method, f"people will see the file name as {name!r}")
        return {"type": kind, "media_id": self.keep(kind, name, data), "created_at": str(int(time.time()))}

    def check_kind(self, kind: str) -> None:
        if kind not in self._kinds:
            raise Refused(errors.BAD_MEDIA_TYPE, f"type is {kind!r}; the emulator takes {' or '.join(self._kinds)}")

    def keep(self, kind: str, name: str, data: bytes) -> str:
        """Store an item unchecked, as a person's client does, and return its media_id."""
        media_id = secrets.token_urlsafe(48)
        file = ShownFile(name, data, is_image=kind == "image")
        self._uploads[media_id] = Upload(kind, file, self._clock.now() + LIFETIME_SECONDS)
        return media_id

    def download(self, arguments: Json) -> web.Response:
        upload = self._uploads.get(text_field(arguments, "media_id", code=errors.BAD_MEDIA_ID))
        if upload is None or upload.expires_at <= self._clock.now():
            raise Refused(errors.BAD_MEDIA_ID, "media_id is unknown or over 3 days old")
        data, status, headers = upload.file.data, 200, attachment_headers(upload.file.name)
        if wanted := BYTE_RANGE.fullmatch(arguments["range"]):
            first, last = int(wanted[1]), min(int(wanted[2] or len(data)), len(data) - 1)
            if first > last:
                return web.Response(status=416, headers={"Content-Range": f"bytes */{len(data)}"})
            headers["Content-Range"] = f"bytes {first}-{last}/{len(data)}"
            data, status = data[first : last + 1], 206
        if len(data) > MAX_BYTES["file"]:
            raise Refused(errors.RANGE_REQUIRED, "over 20 MB must be fetched in parts, with a Range header")
        return web.Response(body=data, status=status, headers=headers)

    def file(self, body: Json, kind: str) -> ShownFile:
        upload = self._uploads.get(text_field(body, "media_id", code=errors.BAD_MEDIA_ID))
        if upload is None or upload.kind != kind or upload.expires_at <= self._clock.now():
            raise Refused(errors.BAD_MEDIA_ID, f"media_id is not a live {kind} uploaded by this sender")
        return upload.file


def attachment_headers(name: str) -> dict[str, str]:
    escaped = quote(name, safe="")
    return {"Content-Disposition": f"attachment; filename=\"{escaped}\"; filename*=UTF-8''{escaped}"}


def require_png_or_jpeg(data: bytes) -> None:
    if image_format(data) not in ("png", "jpeg"):
        raise Refused(errors.BAD_FILE_TYPE, "an image must be a PNG or a JPEG")
