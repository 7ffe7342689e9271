"""Channels besides chat: e-mail, signed links and a ticket system."""

import asyncio

from aiohttp import ClientSession

from adapters.links.channel import LinkChannel
from adapters.mail.channel import MailChannel
from adapters.tickets.channel import TicketChannel
from bot.wiring import Running
from config.workspace import Workspace
from engine.approvals import form_links
from engine.contracts.ports import Channel, Clock
from engine.contracts.result import Call, Result
from engine.state.store import Store


def outside_channels(
    workspace: Workspace, running: asyncio.Future[Running], store: Store, clock: Clock
) -> list[Channel]:
    """The engine is built from its channels, so they get it later. Links can be turned on without a restart."""

    async def call(call: Call) -> Result:
        return await (await asyncio.shield(running)).tools.call(call)

    async def session() -> ClientSession:
        return (await asyncio.shield(running)).company.connections.http.session

    def current() -> Workspace:
        return running.result().company.workspace if running.done() else workspace

    channels: list[Channel] = [
        LinkChannel(workspace.directory),
        LinkChannel(workspace.directory, form_links.CHANNEL),
        MailChannel(current, call, store.artifacts),
    ]
    if workspace.settings.tickets.url:
        channels.append(TicketChannel(workspace.settings.tickets, store, clock, session))
    return channels
