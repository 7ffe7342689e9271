"""MCP's streamable HTTP, with the limits and error codes of an HTTP tool."""

import contextlib
import re
import socket
import ssl
from collections.abc import AsyncIterator
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.limits import MAX_REPLY_BYTES, too_large
from engine.executor.kinds.mcp.server import Address

# Other statuses are left to the SDK, which learns from them which version of the protocol a server speaks.
_REFUSALS = {401: ErrorCode.UNAUTHORIZED, 403: ErrorCode.UNAUTHORIZED, 429: ErrorCode.RATE_LIMITED}


class HttpTrouble(httpx2.RequestError):
    """The SDK fails the one request with this as its cause, and keeps the session."""

    def __init__(self, failure: ToolFailure) -> None:
        super().__init__(str(failure))
        self.failure = failure


@contextlib.asynccontextmanager
async def over_http(address: Address) -> AsyncIterator[tuple[Any, Any]]:
    """The SDK follows a redirect only within the server's own origin, so none carries a header away."""
    if not _is_web_address(address.url):
        raise ToolFailure(ErrorCode.MISCONFIGURED, "the tool's url is not a web address")
    async with (
        httpx2.AsyncClient(
            transport=_Bounded(),
            # Uncompressed, so that the limit counts what would be held in memory.
            headers={"Accept-Encoding": "identity", **dict(address.headers)},
            # A cookie would carry one person's session into the next person's call. The bus keeps the time.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            timeout=None,
        ) as http,
        streamable_http_client(
            address.url, http_client=http, max_sse_event_size=2 * MAX_REPLY_BYTES, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


def _is_web_address(written: str) -> bool:
    try:
        url = httpx2.URL(written)
    except httpx2.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host) and (url.port or 0) < 2**16


class _Bounded(httpx2.AsyncHTTPTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        # A GET resumes a call that was sent already, so its failure must not say that nothing happened.
        if request.method != "POST":
            return await super().handle_async_request(request)
        try:
            response = await super().handle_async_request(request)
        except httpx2.ConnectError as error:
            raise HttpTrouble(_unconnected(error, request.url)) from None
        if code := _REFUSALS.get(response.status_code):
            await response.aclose()
            wait = response.headers.get("Retry-After", "")
            retry_after = int(wait) if re.fullmatch("[0-9]{1,9}", wait) else None
            raise HttpTrouble(ToolFailure(code, f"HTTP {response.status_code}", retry_after=retry_after))
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Limited(response.stream)
        return response


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise HttpTrouble(too_large())
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def _unconnected(error: BaseException | None, url: httpx2.URL) -> ToolFailure:
    while error and not isinstance(error, ssl.SSLError | socket.gaierror):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLError):
        return ToolFailure(ErrorCode.TLS, f"the TLS handshake with {url.host} failed")
    if error:
        return ToolFailure(ErrorCode.DNS, f"{url.host} could not be resolved")
    return ToolFailure(ErrorCode.UNREACHABLE, f"could not connect to {url.netloc.decode()}")
