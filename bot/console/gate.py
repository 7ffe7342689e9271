"""The one gate that every page for a signed-in person passes."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from aiohttp import web
from aiohttp.typedefs import Handler
from multidict import MultiDict

from bot.console import wording
from bot.console.signing_in import is_from_elsewhere, sign_out, stranger_page, visitor_of
from bot.console.visitor import Refused, Visitor
from bot.wiring import Running

View = Callable[[Visitor], Awaitable[web.Response]]
_MOST_CHARACTERS = 200


@dataclass(frozen=True)
class Route:
    method: str
    # After /console.
    path: str
    view: View
    # Otherwise the view itself looks at whose run or workflow it is.
    for_operators: bool = False
    # For a route that takes files.
    max_bytes: int | None = None


def gated(running: Running, route: Route) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        if (visitor := await visitor_of(running, request)) is None:
            return stranger_page(running, request)
        try:
            if route.view is not sign_out:
                await visitor.refuse_if_shut_out()
            if route.for_operators and not visitor.is_operator:
                raise Refused(403, wording.NEEDS_ROLE.format(role=visitor.workspace.settings.operators))
            await _read(visitor, route)
            token = visitor.given.get("token", "").encode(errors="replace")
            is_ours = hmac.compare_digest(token, visitor.form_token.encode())
            if request.method == "POST" and (is_from_elsewhere(request) or not is_ours):
                raise Refused(403, wording.STALE_FORM)
            return await route.view(visitor)
        except Refused as refused:
            return visitor.page("notice", refused.status, words=refused.words)

    return handle


async def _read(visitor: Visitor, route: Route) -> None:
    request = visitor.request
    if route.max_bytes:
        request = request.clone(client_max_size=route.max_bytes)
    try:
        pairs = list((await request.post() if request.method == "POST" else request.query).items())
    except web.HTTPRequestEntityTooLarge:
        raise Refused(413, wording.TOO_LARGE.format(megabytes=request.client_max_size // 2**20)) from None
    except (ValueError, LookupError):
        raise Refused(400, wording.STALE_FORM) from None
    texts = [(name, value) for name, value in pairs if isinstance(value, str)]
    visitor.sent = MultiDict((name, value.replace("\0", "").replace("\r\n", "\n")) for name, value in texts)
    visitor.given = {name: value.strip()[:_MOST_CHARACTERS] for name, value in visitor.sent.items()}
    visitor.uploads = [value for _, value in pairs if isinstance(value, web.FileField)]
