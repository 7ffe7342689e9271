"""The HTTP server: callbacks from platforms and systems, agents' requests, the console, metrics and health checks."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler

from adapters.base import Wiring
from bot.cli.output import CommandFailed
from bot.console.operations.outage import despite_an_outage
from bot.console.routes import console_routes
from bot.server.agent_routes import AgentRoutes
from bot.server.gauges import scrape
from bot.server.link_page import LinkPage
from bot.server.runs_api import RunsApi
from bot.server.ticket_callbacks import TicketCallbacks
from bot.server.tool_callbacks import callback_route
from bot.server.webhooks import Webhooks
from bot.status.monitor import MONITOR, Monitor
from bot.wiring import Running

MAX_BODY_BYTES = 1024 * 1024


@asynccontextmanager
async def listening(running: Running, messengers: Wiring, monitor: Monitor) -> AsyncIterator[str]:
    """Serve until the block ends, giving the address."""
    http, inbox = running.company.workspace.settings.http, running.engine

    async def alive(request: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def ready(request: web.Request) -> web.Response:
        parts, is_ready = await monitor.vitals.readiness()
        return web.json_response(parts, status=200 if is_ready else 503)

    @web.middleware
    async def note_oversized(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPRequestEntityTooLarge:
            inbox.note(request.path.split("/")[1], "unread", "too_large")
            raise

    running.identity_providers = messengers.identity_providers
    application = web.Application(client_max_size=MAX_BODY_BYTES, middlewares=[note_oversized, despite_an_outage])
    application[MONITOR] = monitor
    application.add_routes(
        [web.get("/healthz", alive), web.get("/readyz", ready), web.get("/metrics", partial(scrape, running))]
    )
    for part in (
        AgentRoutes(running),
        LinkPage(running),
        TicketCallbacks(running),
        RunsApi(running),
        Webhooks(running),
    ):
        application.add_routes(part.routes())
    application.add_routes([callback_route(running), *console_routes(running)])
    for routes in messengers.endpoints:
        application.add_routes(routes(inbox))
    # No access log: some platforms' signatures and ciphertext travel in the address.
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, http.host, http.port).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise CommandFailed(
                f"Cannot listen on {http.host}:{http.port}: {cause}. Set ERRAND_HTTP__PORT or __HOST."
            ) from error
        running.address = f"http://{f'[{http.host}]' if ':' in http.host else http.host}:{runner.addresses[0][1]}"
        yield running.address
    finally:
        await runner.cleanup()
