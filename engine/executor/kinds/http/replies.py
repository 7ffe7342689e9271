"""Reading a reply within limits, and naming what went wrong without quoting a secret."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
import time
from decimal import Decimal
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from config.lazy import aiohttp
from engine.contracts.result import Clues, ErrorCode, ToolFailure
from engine.executor.clues import code_in, marks_in, reason_in
from engine.executor.kinds.limits import MAX_REPLY_BYTES, refuse_deep_nesting, too_large

MAX_ERROR_BYTES = 4000
_ERROR_BODY_SECONDS = 0.1
_STATUS_CODES = {
    401: ErrorCode.UNAUTHORIZED,
    403: ErrorCode.UNAUTHORIZED,
    404: ErrorCode.NOT_FOUND,
    405: ErrorCode.MISCONFIGURED,
    408: ErrorCode.BUSY,
    429: ErrorCode.RATE_LIMITED,
}


async def only_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """A middleware. aiohttp silently repeats a GET, PUT or DELETE whose connection drops, if the error is its own."""
    try:
        return await send(request)
    except aiohttp.ClientError as error:
        raise failure_of(error) from None


def failure_of(error: aiohttp.ClientError) -> ToolFailure:
    """aiohttp's own messages quote the address, which can hold a secret, so none of them is passed on."""
    match error:
        case aiohttp.InvalidURL() | aiohttp.NonHttpUrlClientError():
            return ToolFailure(ErrorCode.MISCONFIGURED, "the tool's url is not a web address")
        case aiohttp.ClientSSLError():
            return ToolFailure(ErrorCode.TLS, f"the TLS handshake with {error.host} failed")
        case aiohttp.ClientConnectorDNSError():
            return ToolFailure(ErrorCode.DNS, f"{error.host} could not be resolved")
        case aiohttp.ClientConnectorError():
            return ToolFailure(ErrorCode.UNREACHABLE, f"could not connect to {error.host}:{error.port}")
    return ToolFailure(ErrorCode.CONNECTION_LOST, f"the connection broke ({type(error).__name__})")


def raise_for_status(response: aiohttp.ClientResponse, body: bytes = b"") -> None:
    status = response.status
    if status < 300:
        return
    clues = clues_in(response, body)
    if status < 400:
        # A write that is answered with a redirect may well have been made.
        message = f"HTTP {status}: redirects are not followed, so give the final address"
        raise ToolFailure(ErrorCode.BAD_REPLY, message, clues=clues)
    code = ErrorCode.SERVER_ERROR if status >= 500 else _STATUS_CODES.get(status, ErrorCode.REJECTED)
    raise ToolFailure(
        code, f"HTTP {status}", retry_after=_wait_in(response.headers.get("Retry-After", "")), clues=clues
    )


def clues_in(response: aiohttp.ClientResponse, body: bytes) -> Clues:
    status, headers = response.status, response.headers
    text, code = body[:MAX_ERROR_BYTES].decode(errors="replace"), None
    reason = reason_in(text) if response.content_type == "text/plain" else None
    with contextlib.suppress(ValueError, RecursionError):
        said = json.loads(text)
        code, reason, text = code_in(said), reason_in(said), str(said)
    words = f"{text} {headers.get('WWW-Authenticate', '')} {headers.get('Location', '')}"
    noticed = {
        "empty": not body and status < 300,
        "web_page": response.content_type == "text/html" and bool(body),
        "redirected": 300 <= status < 400,
        "limit_spent": any(re.search("limit.*remaining", name, re.I) and headers[name] == "0" for name in headers),
    }
    marks = [*marks_in(words), *(name for name, holds in noticed.items() if holds)]
    is_refusal = 400 <= status < 500 and status not in _STATUS_CODES
    return Clues(
        status=status if status >= 300 else None,
        code=None if code == str(status) else code,
        marks=marks,
        reason=reason if is_refusal else None,
    )


def _wait_in(header: str) -> int | None:
    if re.fullmatch("[0-9]{1,9}", header):
        return int(header)
    return max(0, mktime_tz(date) - int(time.time())) if (date := parsedate_tz(header)) else None


async def read_error(response: aiohttp.ClientResponse) -> bytes:
    """Its start, if that comes at once. The status must not be lost for want of it."""
    with contextlib.suppress(TimeoutError, aiohttp.ClientError):
        async with asyncio.timeout(_ERROR_BODY_SECONDS):
            return await response.content.read(MAX_ERROR_BYTES)
    return b""


async def read_body(response: aiohttp.ClientResponse) -> bytes:
    """The limit counts bytes as they are after decompression."""
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise too_large()
    return bytes(body)


async def read_json(response: aiohttp.ClientResponse) -> Any:
    return parse_json(await read_body(response), response.content_type)


def parse_json(body: bytes, content_type: str) -> Any:
    try:
        data = json.loads(body, parse_float=Decimal, parse_constant=lambda _: None)
    except (ValueError, ArithmeticError, RecursionError):
        raise ToolFailure(ErrorCode.BAD_REPLY, f"the reply is not JSON ({content_type}, {len(body)} bytes)") from None
    refuse_deep_nesting([data])
    return data
