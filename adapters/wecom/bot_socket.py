"""The smart bot's one WebSocket: subscribing, heartbeats, and matching acknowledgements to frames."""

import asyncio
import contextlib
import json
import secrets
import weakref
from collections.abc import AsyncIterator, Callable

import aiohttp

from adapters.connection import Connection
from adapters.sockets import SOCKET_ERRORS, frames_of, open_socket
from adapters.wecom.api import Json, error_of
from adapters.wecom.settings import WeCom
from engine.contracts.delivery import DeliveryFailed, ReplyLost, TryLater

PING_SECONDS = 15
ACK_SECONDS = 10
_NOT_SUBSCRIBED = 846609
# Subscribing is rate-protected, and a wrong secret will not mend itself.
_AFTER_REFUSAL_SECONDS = 60


class _TakenOver(Exception):
    pass


class BotSocket:
    def __init__(self, settings: WeCom, session: aiohttp.ClientSession) -> None:
        self._settings, self._session = settings, session
        self.connection = Connection("wecom_bot")
        self._socket: aiohttp.ClientWebSocketResponse | None = None
        self._awaited: dict[str, asyncio.Future[Json | None]] = {}
        self._turns: weakref.WeakValueDictionary[str, asyncio.Lock] = weakref.WeakValueDictionary()

    @property
    def is_subscribed(self) -> bool:
        return self._socket is not None

    async def listen(self, take: Callable[[Json], None]) -> None:
        """Runs until it is cancelled, handing each callback frame to `take`."""
        while True:
            wait = 0.0
            try:
                async with self.subscribed(take) as reading:
                    while not (await asyncio.wait([reading], timeout=PING_SECONDS))[0]:
                        await self.request("ping", None, posts=False)
                    reading.result()
                self.connection.down("the socket closed")
            except _TakenOver:
                # Coming straight back would push the other one out, and it would do the same.
                self.connection.down("another program has connected as this bot, and only one can. Stop that one.")
                wait = self._settings.bot_retake_after.total_seconds()
            except DeliveryFailed as error:
                self.connection.down(str(error))
                wait = _AFTER_REFUSAL_SECONDS
            except TryLater as error:
                self.connection.down(str(error))
                wait = error.retry_after
            await asyncio.sleep(wait)
            await self.connection.pause()

    @contextlib.asynccontextmanager
    async def subscribed(self, take: Callable[[Json], None]) -> AsyncIterator[asyncio.Task[None]]:
        """Gives the task that reads the socket, which ends when the socket does."""
        try:
            socket = await open_socket(self._session, self._settings.bot_url)
        except SOCKET_ERRORS:
            raise TryLater("WeCom cannot be reached. Check the network, and ERRAND_WECOM__PROXY.") from None
        reading = asyncio.create_task(self._read(socket, take))
        try:
            credentials = {"bot_id": self._settings.bot_id, "secret": self._settings.bot_secret.get_secret_value()}
            await self._exchange(socket, "aibot_subscribe", credentials, secrets.token_hex(12), posts=False)
            self._socket = socket
            self.connection.up()
            yield reading
        finally:
            self._socket = None
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
            await socket.close()

    async def request(self, command: str, body: Json | None, *, posts: bool, answering: str | None = None) -> Json:
        """The acknowledgement's body. `answering` is the req_id of the callback that this answers."""
        req_id = answering or secrets.token_hex(12)
        # Frames that share a req_id get identical acknowledgements, so they go one at a time.
        async with self._turns.setdefault(req_id, asyncio.Lock()):
            if self._socket is None or self._socket.closed:
                raise TryLater(f"the smart bot is not connected: {self.connection.problem}")
            return await self._exchange(self._socket, command, body, req_id, posts=posts)

    async def _exchange(
        self, socket: aiohttp.ClientWebSocketResponse, command: str, body: Json | None, req_id: str, *, posts: bool
    ) -> Json:
        frame = {"cmd": command, "headers": {"req_id": req_id}} | ({} if body is None else {"body": body})
        self._awaited[req_id] = acknowledged = asyncio.get_running_loop().create_future()
        ack = None
        try:
            with contextlib.suppress(*SOCKET_ERRORS):
                async with asyncio.timeout(ACK_SECONDS):
                    await socket.send_str(json.dumps(frame, ensure_ascii=False))
                    ack = await acknowledged
        finally:
            del self._awaited[req_id]
        if ack is None or ack.get("errcode") == _NOT_SUBSCRIBED:
            # Open or not, this socket is of no more use.
            await socket.close()
            in_doubt = ReplyLost if posts and ack is None else TryLater
            raise in_doubt("WeCom did not answer on the bot's socket" if ack is None else "the subscription was lost")
        if code := ack.get("errcode"):
            raise error_of(code)
        return dict(ack.get("body") or {})

    async def _read(self, socket: aiohttp.ClientWebSocketResponse, take: Callable[[Json], None]) -> None:
        try:
            with contextlib.suppress(*SOCKET_ERRORS):
                async for frame in frames_of(socket):
                    match frame:
                        case {"body": {"event": {"eventtype": "disconnected_event"}}}:
                            raise _TakenOver
                        case {"cmd": "aibot_msg_callback" | "aibot_event_callback"}:
                            take(frame)
                        case {"headers": {"req_id": str(req_id)}} if (
                            waiting := self._awaited.get(req_id)
                        ) and not waiting.done():
                            waiting.set_result(frame)
        finally:
            self._socket = None
            for waiting in self._awaited.values():
                if not waiting.done():
                    waiting.set_result(None)
