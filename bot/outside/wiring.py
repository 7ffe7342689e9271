"""The channels and routes that the server gets from this package."""

import asyncio

from aiohttp import web

from bot.outside.link_channel import LinkChannel
from bot.outside.link_page import LinkPage
from bot.outside.mail_channel import MailChannel
from bot.outside.runs_api import RunsApi
from bot.outside.ticket_callbacks import TicketCallbacks
from bot.outside.ticket_channel import TicketChannel
from bot.wiring import Running
from config.workspace import Workspace
from engine.contracts.ports import Artifacts, Channel
from engine.contracts.result import Call, Result


def outside_channels(workspace: Workspace, running: asyncio.Future[Running], artifacts: Artifacts) -> list[Channel]:
    """The engine is built from its channels, so they get it later. Links can be turned on without a restart."""

    async def call(call: Call) -> Result:
        return await (await asyncio.shield(running)).tools.call(call)

    mail = MailChannel(lambda: running.result().company.workspace if running.done() else workspace, call, artifacts)
    tickets = [TicketChannel(running)] if workspace.settings.tickets.url else []
    return [LinkChannel(workspace.directory), mail, *tickets]


def outside_routes(running: Running) -> list[web.RouteDef]:
    return [*LinkPage(running).routes(), *TicketCallbacks(running).routes(), *RunsApi(running).routes()]
