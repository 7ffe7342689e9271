"""What the platforms' sign-in pages share: codes that work once, and a page on which a person agrees or refuses."""

import secrets
from html import escape
from typing import Generic, TypeVar

from aiohttp import web

from adapters.emulators.ledger import Refused
from adapters.emulators.limits import Clock

Grant = TypeVar("Grant")


class Codes(Generic[Grant]):
    def __init__(self, clock: Clock, seconds: int, error: str | int) -> None:
        self._clock, self._seconds, self._error = clock, seconds, error
        self._grants: dict[str, tuple[Grant, float]] = {}

    def issue(self, grant: Grant) -> str:
        code = secrets.token_urlsafe(32)
        self._grants[code] = grant, self._clock.now() + self._seconds
        return code

    def redeem(self, code: object) -> Grant:
        found = self._grants.pop(str(code), None)
        if found is None or found[1] <= self._clock.now():
            raise Refused(self._error, "the code is unknown, used or old")
        return found[0]


def consent_page(agreed: object, refused: object) -> web.Response:
    """Each is the address that the person is sent back to."""
    links = f'<a href="{escape(str(agreed))}">Allow</a> <a href="{escape(str(refused))}">Cancel</a>'
    return web.Response(text=f"<!doctype html><title>Sign in</title>{links}", content_type="text/html")
