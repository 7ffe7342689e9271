"""An answer for whoever would otherwise wait for as long as the database is away."""

import asyncio

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.console.pages import page
from bot.status.monitor import MONITOR
from bot.status.vitals import DATABASE_AWAY, DATABASE_FIX
from engine.i18n.choosing import language_for

# Longer than any page that has an answer of its own waits.
_PATIENCE_SECONDS = 4


@web.middleware
async def despite_an_outage(request: web.Request, handler: Handler) -> web.StreamResponse:
    """It says no more than `/readyz` does, since the session may be what cannot be read."""
    if not request.path.startswith("/console"):
        return await handler(request)
    database = request.app[MONITOR].vitals.running.store.database
    handling = asyncio.ensure_future(handler(request))
    while not (await asyncio.wait([handling], timeout=_PATIENCE_SECONDS))[0]:
        if database.outage:
            # An action is never cut off halfway.
            if request.method != "POST":
                handling.cancel()
            language = language_for(request.headers.get("Accept-Language", ""))
            words = {"title": DATABASE_AWAY, "fix": DATABASE_FIX, "was_sent": request.method == "POST"}
            return page("operations/outage", language, status=503, words=words)
    return handling.result()
