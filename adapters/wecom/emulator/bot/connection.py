"""One WebSocket from a bot."""

import asyncio
import json
from collections.abc import AsyncIterator

from aiohttp import WSMsgType, web

from adapters.emulators.screen import POLL_SECONDS, Json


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
