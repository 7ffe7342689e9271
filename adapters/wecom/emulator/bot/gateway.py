"""The smart bot's socket server: its connections, the one subscription, acks, and injected faults."""

import asyncio
import json
import secrets
import ssl
import string
import time
from collections.abc import AsyncIterator, Callable

from aiohttp import WSMsgType, web

from adapters.emulators.ledger import Call, Ledger, Refused
from adapters.emulators.limits import MINUTE
from adapters.emulators.screen import POLL_SECONDS, Json
from adapters.emulators.server import Emulator, json_object, random_text
from adapters.wecom.emulator import errors
from adapters.wecom.emulator.access import CallLimit
from adapters.wecom.emulator.arguments import object_field, text_field
from adapters.wecom.emulator.bot import protocol

# Takes a frame's req_id and body, and returns the body of its ack, if it has one.
Handler = Callable[[str, Json], Json | None]

# WeCom limits subscribing without giving a figure, so this is the one it gives for the rest.
SUBSCRIBES_PER_MINUTE = 30
INJECTED_CODES = {"rate_limited": errors.BOT_RATE_LIMITED, "busy": errors.BUSY}


class Connection:
    def __init__(self, request: web.Request) -> None:
        # The protocol's own ping and close are answered by hand, so that a muted socket can ignore them too.
        self.socket = web.WebSocketResponse(autoping=False, autoclose=False, compress=False, timeout=1)
        self.muted = False
        self.has_subscribed = False
        self.request_ids: set[str] = set()
        self._transport = request.transport

    @property
    def is_live(self) -> bool:
        return self._is_open and not self.socket.closed and not self.muted

    @property
    def _is_open(self) -> bool:
        return self._transport is not None and not self._transport.is_closing()

    async def frames(self) -> AsyncIterator[bytes]:
        async for message in self.socket:
            if not self.is_live:
                continue
            if message.type is WSMsgType.PING:
                await self.socket.pong(message.data)
            elif message.type is WSMsgType.TEXT:
                yield message.data.encode()
            elif message.type is WSMsgType.BINARY:
                yield message.data
        # Returning would answer the bot's close frame. asyncio has no event for a transport's end.
        while self.muted and self._is_open:  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)

    async def write(self, frame: Json) -> bool:
        if not self.is_live:
            return False
        try:
            await self.socket.send_str(json.dumps(frame, ensure_ascii=False))
        except ConnectionError:
            return False
        return True

    async def close(self) -> None:
        if not self.muted:
            await self.socket.close()

    def abort(self) -> None:
        if self._transport is not None:
            self._transport.abort()


class Gateway:
    def __init__(self, emulator: Emulator, ledger: Ledger, *, rate_limits: bool) -> None:
        self.bot_id = "aib" + random_text(29, string.ascii_letters + string.digits)
        self.secret = random_text(43, string.ascii_letters + string.digits)
        self.handlers: dict[str, Handler] = {}
        self.subscriber: Connection | None = None
        self.subscriptions = 0
        self.connections: set[Connection] = set()
        self._url: str | None = None
        self.emulator = emulator
        self.ledger = ledger
        limits = {MINUTE: SUBSCRIBES_PER_MINUTE}
        self._subscribe_limit = CallLimit(emulator.clock, limits, enforced=rate_limits, code=errors.BOT_RATE_LIMITED)
        self._runner: web.AppRunner | None = None

    async def start(self, ssl_context: ssl.SSLContext | None) -> None:
        application = web.Application()
        application.router.add_get("/", self._serve)
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=ssl_context).start()
        self._url = f"{'wss' if ssl_context else 'ws'}://127.0.0.1:{self._runner.addresses[0][1]}"

    async def stop(self) -> None:
        for connection in self.connections:
            connection.abort()
        if self._runner is not None:
            await self._runner.cleanup()
        self._runner = self._url = None

    async def push(self, request_id: str, body: Json) -> bool:
        """Write a callback to the subscriber. Nothing is kept for a bot that is away."""
        return self.subscriber is not None and await self.subscriber.write(_callback_frame(request_id, body))

    def stamped(self, fields: Json) -> Json:
        stamp: Json = {"msgid": secrets.token_hex(16), "aibotid": self.bot_id}
        if fields.get("msgtype") == "event":
            stamp["create_time"] = int(time.time())
        return stamp | fields

    async def evict(self, connection: Connection) -> None:
        event = self.stamped({"msgtype": "event", "event": {"eventtype": "disconnected_event"}})
        await connection.write(_callback_frame(secrets.token_urlsafe(16), event))
        await connection.close()

    async def _serve(self, request: web.Request) -> web.WebSocketResponse:
        connection = Connection(request)
        await connection.socket.prepare(request)
        self.connections.add(connection)
        try:
            async for frame in connection.frames():
                await self._receive(connection, frame)
        finally:
            self.connections.discard(connection)
            if self.subscriber is connection:
                self.subscriber = None
        return connection.socket

    async def _receive(self, connection: Connection, data: bytes) -> None:
        request_id = ""
        try:
            frame = json_object(data, errors.BAD_JSON)
            request_id = text_field(object_field(frame, "headers"), "req_id", code=errors.BAD_REQUEST_ID)
            command, body = text_field(frame, "cmd"), object_field(frame, "body", required=False)
        except Refused as refusal:
            self.ledger.refuse("frame", refusal)
            await connection.write(_ack(request_id, refusal.code, refusal.reason))
            return
        self.ledger.calls.append(Call(command, {name: value for name, value in body.items() if name != "secret"}))

        fault = self.emulator.faults.take(command)
        if code := self.emulator.faults.code_for(command, body):
            await connection.write(_ack(request_id, code, "injected fault"))
        elif fault is None:
            await connection.write(self._answer(connection, command, request_id, body))
        elif fault in INJECTED_CODES:
            await connection.write(_ack(request_id, INJECTED_CODES[fault], "injected fault"))
        elif fault == "slow":
            self.emulator.spawn(self._write_late(connection, self._answer(connection, command, request_id, body)))
        else:
            if fault == "lost_reply":
                self._answer(connection, command, request_id, body)
            connection.abort()

    def _answer(self, connection: Connection, command: str, request_id: str, body: Json) -> Json:
        if command not in protocol.ANSWERS:
            if request_id in connection.request_ids:
                self.ledger.warn(command, f"req_id {request_id!r} is not new, so its acks cannot be told apart")
            connection.request_ids.add(request_id)
        try:
            result = self._perform(connection, command, request_id, body)
        except Refused as refusal:
            # Losing a subscription is an outage, not the bot's mistake.
            if not (refusal.code == errors.NOT_SUBSCRIBED and connection.has_subscribed):
                self.ledger.refuse(command, refusal)
            return _ack(request_id, refusal.code, refusal.reason)
        return _ack(request_id, 0, "ok") | ({"body": result} if result else {})

    def _perform(self, connection: Connection, command: str, request_id: str, body: Json) -> Json | None:
        if command == protocol.SUBSCRIBE:
            self._subscribe(connection, body)
            return None
        # The worse case for a bot: its heartbeat does not reveal a forgotten subscription.
        if command == protocol.PING and connection.has_subscribed:
            return None
        if connection is not self.subscriber:
            raise Refused(errors.NOT_SUBSCRIBED, "this connection is not subscribed")
        if command not in self.handlers:
            raise Refused(errors.API_FORBIDDEN, "the emulator has no such cmd")
        return self.handlers[command](request_id, body)

    def _subscribe(self, connection: Connection, body: Json) -> None:
        self._subscribe_limit.count(self.bot_id)
        if (body.get("bot_id"), body.get("secret")) != (self.bot_id, self.secret):
            raise Refused(errors.BAD_BOT_CREDENTIALS, "bot_id or secret is wrong")
        if connection.has_subscribed:
            raise Refused(errors.BAD_PARAMETER, "a connection subscribes once; open a new one")
        if self.subscriber is not None:
            self.emulator.spawn(self.evict(self.subscriber))
        connection.has_subscribed = True
        self.subscriber = connection
        self.subscriptions += 1

    async def _write_late(self, connection: Connection, ack: Json) -> None:
        await asyncio.sleep(self.emulator.slow_seconds)
        await connection.write(ack)


def _ack(request_id: str, code: str | int, message: str) -> Json:
    return {"headers": {"req_id": request_id}, "errcode": code, "errmsg": message}


def _callback_frame(request_id: str, body: Json) -> Json:
    command = protocol.EVENT_CALLBACK if body.get("msgtype") == "event" else protocol.MESSAGE_CALLBACK
    return {"cmd": command, "headers": {"req_id": request_id}, "body": body}
