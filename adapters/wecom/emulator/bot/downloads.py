"""What people send to the smart bot, served encrypted from short-lived URLs."""

import base64
import secrets
from collections.abc import Callable
from typing import NamedTuple

from aiohttp import web

from adapters.emulators.ledger import Refused
from adapters.emulators.limits import MINUTE, Clock
from adapters.emulators.screen import Json
from adapters.wecom.emulator import errors
from adapters.wecom.emulator.cipher import MediaCipher
from adapters.wecom.emulator.media import MEGABYTE, attachment_headers

METHOD = "aibot/media"
PATH = f"/{METHOD}"
LIFETIME_SECONDS = 5 * MINUTE
MAX_BYTES = 100 * MEGABYTE
HTTP_STATUS: dict[str | int, int] = {errors.RATE_LIMITED: 429, errors.BUSY: 503}


class Item(NamedTuple):
    name: str
    ciphertext: bytes
    expires_at: float


class Downloads:
    def __init__(self, clock: Clock, origin: Callable[[], str]) -> None:
        self._clock = clock
        self._origin = origin
        self._items: dict[str, Item] = {}

    def offer(self, data: bytes, name: str = "") -> Json:
        if len(data) > MAX_BYTES:
            raise ValueError("WeCom gives a smart bot no file over 100 MB.")
        item_id, key = secrets.token_urlsafe(24), base64.b64encode(secrets.token_bytes(32)).decode().rstrip("=")
        self._items[item_id] = Item(name, MediaCipher(key).encrypt_bytes(data), self._clock.now() + LIFETIME_SECONDS)
        return {"url": f"{self._origin()}{PATH}?id={item_id}", "aeskey": key}

    def serve(self, arguments: Json) -> web.Response:
        item = self._items.get(arguments.get("id", ""))
        if item is None or item.expires_at <= self._clock.now():
            raise Refused(errors.BAD_MEDIA_ID, "the URL is unknown or over 5 minutes old")
        return web.Response(body=item.ciphertext, headers=attachment_headers(item.name) if item.name else None)


def error_response(refusal: Refused) -> web.Response:
    """The URLs belong to a file store, which fails with an HTTP status and no errcode."""
    return web.Response(status=HTTP_STATUS.get(refusal.code, 403), text=refusal.reason)
