"""An answer for whoever would otherwise wait for as long as the database is away."""

import asyncio

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.console.pages import page
from bot.status.monitor import MONITOR
from bot.status.vitals import DATABASE_AWAY, DATABASE_FIX
from engine.i18n.choosing import language_for

# Twice this is longer than any page that has an answer of its own waits, and than a passing lock lasts.
_LOOK_SECONDS = 2


@web.middleware
async def despite_an_outage(request: web.Request, handler: Handler) -> web.StreamResponse:
    """It says no more than `/readyz` does, since the session may be what cannot be read."""
    if not request.path.startswith("/console"):
        return await handler(request)
    database = request.app[MONITOR].vitals.running.store.database
    handling, looks_failed = asyncio.ensure_future(handler(request)), 0
    while looks_failed < 2:
        if (await asyncio.wait([handling], timeout=_LOOK_SECONDS))[0]:
            return handling.result()
        looks_failed = 0 if await database.is_reachable() or handling.done() else looks_failed + 1
    # An action is never cut off halfway.
    if request.method != "POST":
        handling.cancel()
    language = language_for(request.headers.get("Accept-Language", ""))
    words = {"title": DATABASE_AWAY, "fix": DATABASE_FIX, "was_sent": request.method == "POST"}
    return page("operations/outage", language, status=503, words=words)
