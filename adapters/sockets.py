"""What the platforms' WebSockets share."""

import json
from collections.abc import AsyncIterator
from typing import Any

import aiohttp

MAX_FRAME_BYTES = 1024 * 1024
SOCKET_ERRORS = (aiohttp.ClientError, ConnectionError, TimeoutError)


async def open_socket(
    session: aiohttp.ClientSession, url: str, ping_seconds: float | None = None
) -> aiohttp.ClientWebSocketResponse:
    # A dead peer does not answer a close either.
    timeout = aiohttp.ClientWSTimeout(ws_close=1)
    return await session.ws_connect(url, heartbeat=ping_seconds, timeout=timeout, max_msg_size=MAX_FRAME_BYTES)


async def frames_of(socket: aiohttp.ClientWebSocketResponse) -> AsyncIterator[dict[str, Any]]:
    """Each JSON object, until the socket closes. Anything else is passed over."""
    async for message in socket:
        try:
            frame = json.loads(message.data)
        except (TypeError, ValueError, RecursionError):
            continue
        if isinstance(frame, dict):
            yield frame
