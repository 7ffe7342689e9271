"""Socket Mode: Slack's events over a connection that Errand opens.

Bolt's socket handler is not used. After one failed handshake it tries the same single-use address for ever, it takes
up to ten seconds to replace a dropped socket, and it closes a socket on which acknowledgements are still owed.
"""

import asyncio
import contextlib
import json

import aiohttp

from adapters.connection import Connection
from adapters.slack.api import Json, SlackApi
from adapters.slack.inbound import NOT_STORED, SlackInbound
from adapters.sockets import SOCKET_ERRORS, frames_of, open_socket
from config.people import Directory
from engine.contracts.delivery import DeliveryFailed, TryLater
from engine.contracts.ports import Inbox

PING_SECONDS = 10


class SlackSocket:
    def __init__(self, api: SlackApi, directory: Directory) -> None:
        self._api, self._directory = api, directory
        self.connection = Connection("slack_socket")

    async def connect(self) -> aiohttp.ClientWebSocketResponse:
        token = self._api.settings.app_token.get_secret_value()
        with self._api.guard(posts=False, connection=self.connection, token="APP_TOKEN"):
            url = (await self._api.client.apps_connections_open(app_token=token))["url"]
            return await open_socket(self._api.session, url, PING_SECONDS)

    async def listen(self, inbox: Inbox) -> None:
        """Runs until it is cancelled. A socket that Slack is about to close is read on while the next is opened."""
        inbound = SlackInbound(self._api, inbox, self._directory)
        async with asyncio.TaskGroup() as tasks:
            while True:
                try:
                    socket, needs_replacing = await self.connect(), asyncio.Event()
                except (DeliveryFailed, TryLater) as error:
                    self.connection.down(str(error))
                    await asyncio.sleep(error.retry_after if isinstance(error, TryLater) else 0)
                else:
                    tasks.create_task(self._read(socket, inbound, tasks, needs_replacing))
                    await needs_replacing.wait()
                await self.connection.pause()

    async def _read(
        self,
        socket: aiohttp.ClientWebSocketResponse,
        inbound: SlackInbound,
        tasks: asyncio.TaskGroup,
        needs_replacing: asyncio.Event,
    ) -> None:
        async with socket:
            with contextlib.suppress(*SOCKET_ERRORS):
                async for frame in frames_of(socket):
                    if frame.get("type") == "hello":
                        self.connection.is_shared = frame.get("num_connections") not in (None, 0, 1)
                        self.connection.up()
                    elif frame.get("type") == "disconnect":
                        if frame.get("reason") == "link_disabled":
                            self.connection.down("Socket Mode was turned off in the app's settings.")
                        needs_replacing.set()
                    elif "envelope_id" in frame:
                        tasks.create_task(_take(socket, inbound, frame))
            if not needs_replacing.is_set():
                self.connection.down("the socket closed, or stopped answering pings")
                needs_replacing.set()


async def _take(socket: aiohttp.ClientWebSocketResponse, inbound: SlackInbound, envelope: Json) -> None:
    acknowledgement = {"envelope_id": envelope["envelope_id"]}
    try:
        response = await inbound.dispatch_unsigned(envelope.get("payload") or {})
        if response.status == NOT_STORED:
            return
        # A form's errors and a menu's options travel with it.
        if response.status == 200 and response.body:
            acknowledgement["payload"] = json.loads(response.body)
    except Exception as error:  # noqa: BLE001 - One odd payload must not end the listening.
        inbound.note_malformed(error)
    # If this is lost, Slack sends the event again and it is dropped as a repeat.
    with contextlib.suppress(*SOCKET_ERRORS):
        await socket.send_json(acknowledgement)
