import asyncio
import contextlib
from dataclasses import replace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.messengers import messengers_of, open_platforms
from config.workspace import read_workspace
from engine.contracts.ports import NotStored, OutboundMessage
from engine.state.store import Store
from tests.support.forked import ForkedStage
from tests.support.stories import until

# Each way to reach someone: whether it needs the stage's sockets, and whom it reaches.
WAYS = {
    "slack": (False, "oliver"),
    "slack_socket": (True, "oliver"),
    "wecom": (False, "mei"),
    "wecom_bot": (True, "mei"),
    "feishu": (False, "mei"),
    "feishu_socket": (True, "mei"),
    "feishu_chat": (False, "sales_shenzhen"),
    "slack_channel": (False, "sales_london"),
    "wecom_webhook": (False, "sales_shenzhen"),
}


class Inbox:
    def __init__(self):
        self.events, self.notes, self.is_away = [], [], False
        self.forms = self

    async def shown(self, click, receipt):
        return None

    async def accept(self, event):
        if self.is_away:
            raise NotStored
        self.events.append(event)

    def note(self, channel, kind, outcome):
        self.notes.append((kind, outcome))

    async def next(self):
        await until(lambda: self.events, "an event")
        return self.events.pop(0)


class Line:
    """One adapter between a stand-in for the engine and one person or group on an emulator."""

    def __init__(self, stage, platform, name, workspace, messengers, store, inbox):
        recipient = workspace.directory.get(name) or workspace.settings.groups[name]
        self.stage, self.artifacts, self.inbox, self.count = stage, store.artifacts, inbox, 0
        own = [one for one in messengers.channels if one.name.startswith(platform)]
        self.channel = next(one for one in own if one.address_of(name, recipient))
        people = stage.on_feishu if platform == "feishu" else stage.people
        self.address, self.screen = self.channel.address_of(name, recipient), (people | stage.groups)[name]
        self.connections = {
            connection.name: connection for connection in messengers.connections + messengers.leaders_connections
        }
        self.platform = getattr(stage, platform)

    def outbound(self, message, **details):
        self.count += 1
        return replace(OutboundMessage(f"part-{self.count}", self.address, message), **details)

    async def send(self, message):
        return [await self.channel.send(self.outbound(part)) for part in self.channel.split(message)][-1]


@pytest.fixture
async def line_to(starter, monkeypatch, tmp_path):
    async with contextlib.AsyncExitStack() as stack:

        async def line(way, **overrides):
            sockets, name = WAYS[way]
            platform = way.partition("_")[0]
            if way == "feishu_chat":
                starter.edit("errand.yaml", "  sales_shenzhen:\n", "  sales_shenzhen:\n    feishu_chat: oc_sales\n")
            staged = ForkedStage(starter.root, sockets=sockets, feishu=platform == "feishu")
            stage = await stack.enter_async_context(staged)
            for variable, value in (stage.env | overrides).items():
                monkeypatch.setenv(variable, value)
            workspace, store, inbox = read_workspace(starter.root), await Store.scratch(tmp_path), Inbox()
            stack.push_async_callback(store.close)
            platforms = await stack.enter_async_context(open_platforms(workspace.settings))
            messengers, application = messengers_of(workspace, platforms, store.artifacts), web.Application()
            for routes in messengers.endpoints:
                application.add_routes(routes(inbox))
            stage.connect(str((await stack.enter_async_context(TestServer(application))).make_url("")))
            listeners = [
                asyncio.create_task(listen(inbox)) for listen in messengers.listeners + messengers.leaders_listeners
            ]
            stack.push_async_callback(stop, listeners)
            made = Line(stage, platform, name, workspace, messengers, store, inbox)
            if sockets and not overrides:
                await until(lambda: not any(one.problem for one in made.connections.values()), "the sockets")
            if way == "wecom_bot" and not overrides:
                await made.screen.says("你好")
                await inbox.next()
            return made

        yield line


async def stop(listeners):
    assert not any(task.done() for task in listeners)
    for task in listeners:
        task.cancel()
    await asyncio.gather(*listeners, return_exceptions=True)
