"""Delivery over Socket Mode: single-use URLs, envelopes, acknowledgements and broken links."""

import asyncio
import contextlib
import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from adapters.emulators.callbacks import Attempt
from adapters.emulators.ledger import Refused
from adapters.emulators.screen import POLL_SECONDS, Json, NothingArrived
from adapters.emulators.server import json_object
from adapters.slack.emulator.workspace import Workspace

SOCKET = "socket"
MAX_SOCKETS = 10
# How long a socket stays open after it is told to refresh.
GRACE_SECONDS = 10


@dataclass(eq=False)
class _Link:
    socket: web.WebSocketResponse
    transport: asyncio.Transport
    muted: bool = False
    closing: asyncio.TimerHandle | None = None
    # Whether another socket may acknowledge an envelope is unconfirmed, so only its own can.
    awaited: dict[str, asyncio.Future[Json | None]] = field(default_factory=dict)

    @property
    def is_fresh(self) -> bool:
        return not self.muted and self.closing is None

    async def send(self, frame: Json) -> None:
        if not self.muted:
            # The reading side notices a broken link, and fails whatever waits on it.
            with contextlib.suppress(ConnectionError):
                await self.socket.send_json(frame)


class Sockets:
    def __init__(self, workspace: Workspace, origin: Callable[[], str], *, enabled: bool) -> None:
        self._workspace = workspace
        self._origin = origin
        self._enabled = enabled
        self._tickets: set[str] = set()
        self._links: list[_Link] = []
        self._turn = 0

    @property
    def count(self) -> int:
        return len(self._links)

    def issue_url(self, arguments: Json) -> Json:
        ticket = str(uuid.uuid4())
        self._tickets.add(ticket)
        origin = self._origin().replace("http://", "ws://")
        return {"url": f"{origin}/link/?ticket={ticket}&app_id={self._workspace.app_id}"}

    def void_urls(self) -> None:
        self._tickets.clear()

    async def serve(self, request: web.Request) -> web.StreamResponse:
        ticket, transport = request.query.get("ticket", ""), request.transport
        if ticket not in self._tickets or transport is None:
            self._workspace.ledger.refuse(SOCKET, "the URL is unknown or was used before")
            return web.Response(status=401)
        self._tickets.remove(ticket)
        socket = web.WebSocketResponse(autoping=False, autoclose=False)
        await socket.prepare(request)
        link = _Link(socket, transport)
        if not self._enabled or self.count >= MAX_SOCKETS:
            reason = "too_many_websockets" if self._enabled else "link_disabled"
            self._workspace.ledger.refuse(SOCKET, reason)
            await link.send({"type": "disconnect", "reason": reason})
            return socket
        await self._converse(link)
        # A dead link does not answer a close frame either: the bot has to give up by itself.
        while link.muted and not transport.is_closing():  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
        return socket

    async def send_event(self, payload: Json, retry: int, last: Attempt | None, deadline: float) -> Attempt:
        retries = {"retry_attempt": retry, "retry_reason": "" if last is None else "timeout"}
        envelope = {"type": "events_api", "payload": payload, "accepts_response_payload": False, **retries}
        return await self._exchange(envelope, deadline)

    async def send_interaction(self, payload: Json, deadline: float) -> Attempt:
        takes_answer = payload["type"] in ("view_submission", "block_suggestion")
        envelope = {"type": "interactive", "payload": payload, "accepts_response_payload": takes_answer}
        return await self._exchange(envelope, deadline)

    async def until_connected(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not any(link.is_fresh for link in self._links):
            if time.monotonic() >= deadline:
                raise NothingArrived(f"The bot opened no working socket in {timeout:g} s.")
            await asyncio.sleep(POLL_SECONDS)

    async def refresh(self, reason: str) -> None:
        grace = 0 if reason == "link_disabled" else GRACE_SECONDS
        for link in list(self._links):
            await link.send({"type": "disconnect", "reason": reason})
            if link.is_fresh:
                link.closing = asyncio.get_running_loop().call_later(grace, link.transport.close)

    def drop(self) -> None:
        for link in list(self._links):
            link.transport.abort()
            self._forget(link)

    def mute(self) -> None:
        for link in self._links:
            link.muted = True

    async def _converse(self, link: _Link) -> None:
        self._links.append(link)
        try:
            app = {"app_id": self._workspace.app_id}
            await link.send({"type": "hello", "num_connections": self.count, "connection_info": app})
            async for frame in link.socket:
                if link.muted:
                    continue
                if frame.type == WSMsgType.PING:
                    with contextlib.suppress(ConnectionError):
                        await link.socket.pong(frame.data)
                elif frame.type == WSMsgType.TEXT:
                    self._take_acknowledgement(link, frame.data)
                elif frame.type == WSMsgType.BINARY:
                    self._workspace.ledger.refuse(SOCKET, "a binary frame was ignored")
        finally:
            self._forget(link)

    def _take_acknowledgement(self, link: _Link, text: str) -> None:
        try:
            frame = json_object(text.encode(), "invalid_frame")
        except Refused as refusal:
            self._workspace.ledger.refuse(SOCKET, refusal)
            return
        if not isinstance(frame.get("envelope_id"), str):
            self._workspace.ledger.refuse(SOCKET, "a frame without an envelope_id was ignored")
        elif (answer := link.awaited.get(frame["envelope_id"])) and not answer.done():
            answer.set_result(frame)

    def _forget(self, link: _Link) -> None:
        if link in self._links:
            self._links.remove(link)
        if link.closing is not None:
            link.closing.cancel()
        for answer in link.awaited.values():
            if not answer.done():
                answer.set_result(None)

    async def _exchange(self, envelope: Json, deadline: float) -> Attempt:
        links = [link for link in self._links if link.is_fresh] or self._links
        if not links:
            return Attempt(None, 0)
        self._turn += 1
        link, envelope_id, started = links[self._turn % len(links)], str(uuid.uuid4()), time.monotonic()
        answer = link.awaited[envelope_id] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(deadline):
                await link.send({"envelope_id": envelope_id, **envelope})
                frame = await answer
        except TimeoutError:
            return Attempt(None, time.monotonic() - started, timed_out=True)
        finally:
            del link.awaited[envelope_id]
        seconds = time.monotonic() - started
        # A bot that blocks a shared event loop also holds back the timeout.
        if frame is None or seconds > deadline:
            return Attempt(None, seconds, timed_out=seconds > deadline)
        return Attempt(200, seconds, body=json.dumps(frame["payload"]).encode() if frame.get("payload") else b"")
