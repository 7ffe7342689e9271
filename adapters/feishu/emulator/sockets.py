"""Delivery over the long connection: its endpoint, pings, frames in parts, and acknowledgements."""

import asyncio
import base64
import contextlib
import json
import secrets
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from adapters.emulators.callbacks import Attempt
from adapters.emulators.ledger import Refused
from adapters.emulators.screen import POLL_SECONDS, Json, NothingArrived
from adapters.feishu.emulator import errors
from adapters.feishu.emulator.frames import CONTROL, DATA, Frame
from adapters.feishu.emulator.tenant import Tenant

PATH = "/ws/v2"
_SOCKET = "socket"
_SERVICE = 33554678
_MAX_CONNECTIONS = 50


@dataclass(eq=False)
class _Link:
    socket: web.WebSocketResponse
    transport: asyncio.Transport
    # By each frame's own message_id. None is the answer of a link that broke.
    awaited: dict[str, asyncio.Future[tuple[int, bytes] | None]] = field(default_factory=dict)

    async def send(self, frame: Frame) -> None:
        # The reading side notices a broken link, and fails whatever waits on it.
        with contextlib.suppress(ConnectionError):
            await self.socket.send_bytes(frame.encode())


class Sockets:
    def __init__(self, tenant: Tenant, origin: Callable[[], str]) -> None:
        # Feishu has a client wait 120 s between attempts, after up to 30 s of jitter.
        self.client_config = {"PingInterval": 120, "ReconnectInterval": 1, "ReconnectNonce": 0, "ReconnectCount": -1}
        self.links: list[_Link] = []
        self._tenant, self._origin = tenant, origin
        self._tickets: set[str] = set()

    def endpoint(self, arguments: Json) -> Json:
        if (arguments.get("AppID"), arguments.get("AppSecret")) != (self._tenant.app_id, self._tenant.app_secret):
            raise Refused(errors.BAD_ENDPOINT_CREDENTIALS, "app_id or app_secret is invalid")
        ticket = str(uuid.uuid4())
        self._tickets.add(ticket)
        query = f"device_id={secrets.randbits(62)}&service_id={_SERVICE}&ticket={ticket}"
        return {
            "URL": f"{self._origin().replace('http://', 'ws://')}{PATH}?{query}",
            "ClientConfig": self.client_config,
        }

    async def serve(self, request: web.Request) -> web.StreamResponse:
        ticket = request.query.get("ticket", "")
        if ticket not in self._tickets or request.transport is None:
            return self._refuse_upgrade("the URL is unknown or was used before", {"handshake-status": "403"})
        self._tickets.remove(ticket)
        if len(self.links) >= _MAX_CONNECTIONS:
            headers = {"handshake-status": "514", "handshake-autherrcode": str(errors.TOO_MANY_CONNECTIONS)}
            return self._refuse_upgrade("too many connections", headers)
        link = _Link(web.WebSocketResponse(), request.transport)
        await link.socket.prepare(request)
        self.links.append(link)
        try:
            async for message in link.socket:
                try:
                    if message.type != WSMsgType.BINARY:
                        raise ValueError("it is not binary")
                    await self._take(link, Frame.decode(message.data))
                except ValueError as error:
                    self._tenant.ledger.refuse(_SOCKET, f"a frame was ignored: {error}")
        finally:
            self._forget(link)
        return link.socket

    async def until_connected(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not self.links:
            if time.monotonic() >= deadline:
                raise NothingArrived(f"The bot opened no long connection in {timeout:g} s.")
            await asyncio.sleep(POLL_SECONDS)

    def drop(self) -> None:
        for link in list(self.links):
            link.transport.abort()
            self._forget(link)

    async def send(self, payload: Json, deadline: float, frame_type: str, frame_bytes: int | None) -> Attempt:
        if not self.links:
            return Attempt(None, 0)
        link, message_id, started = secrets.choice(self.links), str(uuid.uuid4()), time.monotonic()
        data = json.dumps(payload, ensure_ascii=False).encode()
        size = frame_bytes or len(data)
        parts = [data[start : start + size] for start in range(0, len(data), size)]
        headers = {"type": frame_type, "message_id": message_id, "trace_id": uuid.uuid4().hex, "sum": str(len(parts))}
        awaited = link.awaited[message_id] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(deadline):
                for position, part in reversed(list(enumerate(parts))):
                    numbered = headers | {"seq": str(position)}
                    await link.send(Frame(_SERVICE, DATA, numbered, part, secrets.randbits(31), secrets.randbits(64)))
                answer = await awaited
        except TimeoutError:
            return Attempt(None, time.monotonic() - started, timed_out=True)
        finally:
            del link.awaited[message_id]
        seconds = time.monotonic() - started
        # A bot that blocks a shared event loop also holds back the timeout.
        if answer is None or seconds > deadline:
            return Attempt(None, seconds, timed_out=seconds > deadline)
        return Attempt(answer[0], seconds, body=answer[1])

    async def _take(self, link: _Link, frame: Frame) -> None:
        if frame.service != _SERVICE:
            raise ValueError("its service is not the URL's service_id")
        if frame.method == CONTROL:
            if frame.headers.get("type") != "ping":
                raise ValueError("a client's only control frame is a ping")
            await link.send(Frame(_SERVICE, CONTROL, {"type": "pong"}, json.dumps(self.client_config).encode()))
            return
        answer = _acknowledgement(frame)
        if (awaited := link.awaited.get(frame.headers["message_id"])) and not awaited.done():
            awaited.set_result(answer)

    def _forget(self, link: _Link) -> None:
        if link in self.links:
            self.links.remove(link)
        for awaited in link.awaited.values():
            if not awaited.done():
                awaited.set_result(None)

    def _refuse_upgrade(self, reason: str, headers: dict[str, str]) -> web.Response:
        self._tenant.ledger.refuse(_SOCKET, reason)
        return web.Response(status=403, headers=headers | {"handshake-msg": reason})


def _acknowledgement(frame: Frame) -> tuple[int, bytes]:
    answer = json.loads(frame.payload)
    if "message_id" not in frame.headers or not isinstance(answer, dict) or not isinstance(answer.get("code"), int):
        raise ValueError("an acknowledgement needs a code, and the header message_id")
    # The official SDK leaves it out when it reports a failure.
    if answer["code"] == 200 and not frame.headers.get("biz_rt", "").isdecimal():
        raise ValueError("a success needs the header biz_rt")
    if not isinstance(data := answer.get("data") or "", str):
        raise ValueError("a reply goes in `data` as base64")
    return answer["code"], base64.b64decode(data, validate=True)
