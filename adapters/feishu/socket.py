"""The long connection: Feishu's events and clicks over a socket that Errand opens."""

import asyncio
import base64
import contextlib
import json
import time
from typing import Any

import aiohttp
from google.protobuf.message import DecodeError
from multidict import MultiDict
from yarl import URL

from adapters.connection import Connection
from adapters.feishu import frames
from adapters.feishu.api import Call, FeishuApi, Json, to_json
from adapters.feishu.errors import error_of
from adapters.feishu.inbound import FeishuInbound
from adapters.sockets import SOCKET_ERRORS, open_socket
from engine.contracts.delivery import DeliveryFailed, TryLater

# The socket's own pings find a dead line sooner than Feishu's, which are two minutes apart.
_SOCKET_PING_SECONDS = 20
_USUAL_PING_SECONDS = 120


async def endpoint(api: FeishuApi) -> Json:
    credentials = {"AppID": api.settings.app_id, "AppSecret": api.settings.app_secret.get_secret_value()}
    found: Json = (await api.exchange(Call("POST", "../callback/ws/endpoint", body=credentials)))["data"]
    return found


class FeishuSocket:
    def __init__(self, api: FeishuApi) -> None:
        self._api = api
        self.connection = Connection("feishu_socket")
        self._ping_seconds: float = _USUAL_PING_SECONDS

    async def listen(self, inbound: FeishuInbound) -> None:
        """Runs until it is cancelled. Each address works once."""
        async with asyncio.TaskGroup() as tasks:
            while True:
                try:
                    await self._read(await endpoint(self._api), inbound, tasks)
                    self.connection.down("the socket closed, or stopped answering pings")
                except (DeliveryFailed, TryLater) as error:
                    self.connection.down(str(error))
                except aiohttp.WSServerHandshakeError as refusal:
                    self.connection.down(_cause_of(refusal))
                except (*SOCKET_ERRORS, LookupError, TypeError, ValueError) as error:
                    self.connection.down(f"the socket broke ({type(error).__name__})")
                await self.connection.pause()

    async def _read(self, found: Json, inbound: FeishuInbound, tasks: asyncio.TaskGroup) -> None:
        self._configure(found.get("ClientConfig"))
        service, parts = int(URL(found["URL"]).query.get("service_id", 0)), frames.Parts()
        async with await open_socket(self._api.session, found["URL"], _SOCKET_PING_SECONDS) as socket:
            self.connection.up()
            pinging = tasks.create_task(self._ping(socket, service))
            try:
                async for message in socket:
                    try:
                        frame = frames.Frame.FromString(message.data)
                        if frame.method == frames.CONTROL:
                            self._configure(json.loads(frame.payload or "{}"))
                        # A click may be typed `event` or `card`, so the type is not looked at.
                        elif (whole := parts.whole(frame)) is not None:
                            tasks.create_task(_take(socket, inbound, frame, json.loads(whole)))
                    except (DecodeError, TypeError, ValueError, RecursionError):
                        if message.type != aiohttp.WSMsgType.ERROR:
                            inbound.inbox.note("feishu", "unread", "malformed")
            finally:
                pinging.cancel()

    def _configure(self, given: object) -> None:
        match given:
            case {"PingInterval": int(seconds) | float(seconds)} if seconds > 0:
                self._ping_seconds = seconds

    async def _ping(self, socket: aiohttp.ClientWebSocketResponse, service: int) -> None:
        with contextlib.suppress(*SOCKET_ERRORS):
            while True:
                await socket.send_bytes(frames.ping(service))
                await asyncio.sleep(self._ping_seconds)


def _cause_of(refusal: aiohttp.WSServerHandshakeError) -> str:
    headers = refusal.headers or MultiDict[str]()
    code = headers.get("handshake-autherrcode") or headers.get("handshake-status") or ""
    return str(error_of(int(code))) if code.isdecimal() else f"the socket was refused (HTTP {refusal.status})"


async def _take(socket: aiohttp.ClientWebSocketResponse, inbound: FeishuInbound, frame: Any, payload: Json) -> None:
    began = time.monotonic()
    answer = await inbound.take(payload)
    acknowledgement: Json = {"code": 500 if answer is None else 200}
    if answer:
        acknowledgement["data"] = base64.b64encode(to_json(answer).encode()).decode()
    frame.headers.add(key="biz_rt", value=str(round((time.monotonic() - began) * 1000)))
    frame.payload = to_json(acknowledgement).encode()
    # If this is lost, Feishu sends a message again and it is dropped as a repeat.
    with contextlib.suppress(*SOCKET_ERRORS):
        await socket.send_bytes(frame.SerializeToString())
