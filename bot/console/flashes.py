"""What came of an action, carried over its redirect in a cookie, so that neither a link nor a reload can claim it."""

import hmac
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from aiohttp import web

Look = Literal["good", "info", "warn", "bad"]
_COOKIE, _PATH = "errand_flash", "/console"
# Quoted, a Chinese character takes 9 of a cookie's 4,096 bytes.
_MOST_CHARACTERS = 300


class Flash(NamedTuple):
    look: str
    words: str


def carrying(response: web.Response, flash: Flash, session: str) -> web.Response:
    words = flash.words if len(flash.words) <= _MOST_CHARACTERS else f"{flash.words[:_MOST_CHARACTERS]}…"
    content = f"{flash.look}.{quote(words, safe='', errors='replace')}"
    value = f"{_signature(content, session)}.{content}"
    response.set_cookie(_COOKIE, value, max_age=60, path=_PATH, httponly=True, samesite="Lax")
    return response


def read(request: web.Request, session: str) -> Flash | None:
    signature, _, content = request.cookies.get(_COOKIE, "").partition(".")
    if not (signature.isascii() and hmac.compare_digest(signature, _signature(content, session))):
        return None
    look, _, words = content.partition(".")
    return Flash(look, unquote(words))


def cleared(response: web.Response) -> web.Response:
    response.del_cookie(_COOKIE, path=_PATH)
    return response


def _signature(content: str, session: str) -> str:
    return hmac.new(session.encode(), content.encode(errors="replace"), "sha256").hexdigest()
