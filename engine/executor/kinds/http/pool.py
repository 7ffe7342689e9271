"""What all HTTP tools share: connections, and OAuth2 access tokens."""

from __future__ import annotations

import asyncio
import base64
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote_plus

from config.lazy import aiohttp
from config.secrets import expand
from config.tools.base import ToolSpec
from config.tools.http import HttpToolSpec
from config.tools.http_auth import OAuth2
from engine.contracts.result import Clues, ErrorCode, ToolFailure
from engine.executor.kinds.http.encoding import url_encoded
from engine.executor.kinds.http.replies import failure_of, raise_for_status, read_json
from engine.executor.kinds.http.requests import CONTENT_TYPES, Request
from engine.executor.kinds.http.templates import filled_address
from engine.local_tier import LocalTier

_MARGIN_SECONDS = 60
_UNSTATED_LIFE_SECONDS = 600
# The tool's own request has not been sent, so each failure must be one that says that nothing happened.
_BEFORE_SENDING = {
    ErrorCode.REJECTED: ErrorCode.UNAUTHORIZED,
    ErrorCode.NOT_FOUND: ErrorCode.MISCONFIGURED,
    ErrorCode.BAD_REPLY: ErrorCode.MISCONFIGURED,
    ErrorCode.TOO_LARGE: ErrorCode.MISCONFIGURED,
    ErrorCode.SERVER_ERROR: ErrorCode.BUSY,
    ErrorCode.TIMEOUT: ErrorCode.BUSY,
    ErrorCode.CONNECTION_LOST: ErrorCode.UNREACHABLE,
}


@dataclass(frozen=True, repr=False)
class _Token:
    value: str
    renew_at: float


@dataclass(frozen=True, repr=False)
class _Fetch:
    request: Request
    # A failure is its value, since every call that waited for it may have gone by then.
    task: asyncio.Task[_Token | ToolFailure]


def basic_credentials(username: str, password: str) -> str:
    return base64.b64encode(f"{username}:{password}".encode()).decode()


class Tokens:
    """By the client credentials grant. Losing one costs one request."""

    def __init__(self, seconds: Callable[[], float]) -> None:
        self._seconds, self.shared = seconds, LocalTier()
        self._forgotten: set[str] = set()
        self._latest: dict[str, _Fetch] = {}
        self._running: set[asyncio.Task[_Token | ToolFailure]] = set()

    async def get(
        self, session: aiohttp.ClientSession, grant: OAuth2, *, timeout: float, refused: str | None = None
    ) -> str:
        """Calls that come together share one fetch, also when they were all `refused` the same token."""
        key, request = grant.model_dump_json(), _request_for(grant)
        fetch = self._latest.get(key)
        if not (fetch and fetch.request == request and self._is_good(fetch, refused)):
            task = asyncio.create_task(
                self._obtain(session, request, timeout, refused, is_fresh=key in self._forgotten)
            )
            self._forgotten.discard(key)
            self._running.add(task)
            task.add_done_callback(self._running.discard)
            fetch = self._latest[key] = _Fetch(request, task)
        await asyncio.wait([fetch.task], timeout=timeout)
        outcome = fetch.task.result() if fetch.task.done() else _too_slow(timeout)
        if isinstance(outcome, _Token):
            return outcome.value
        code, details = outcome.result.error_code or ErrorCode.BUSY, outcome.result.data
        message = f"no token from `token_url`: {details['message']}"
        code = _BEFORE_SENDING.get(code, code)
        clues = Clues(marks=["says_credentials"]) if code == ErrorCode.UNAUTHORIZED else None
        raise ToolFailure(code, message, retry_after=details.get("retry_after"), clues=clues)

    def forget(self, grant: OAuth2) -> None:
        self._latest.pop(key := grant.model_dump_json(), None)
        self._forgotten.add(key)

    async def close(self) -> None:
        self._latest.clear()
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _is_good(self, fetch: _Fetch, refused: str | None) -> bool:
        if not fetch.task.done():
            return True
        token = None if fetch.task.cancelled() or fetch.task.exception() else fetch.task.result()
        return isinstance(token, _Token) and token.value != refused and self._seconds() < token.renew_at

    async def _obtain(
        self, session: aiohttp.ClientSession, request: Request, timeout: float, refused: str | None, *, is_fresh: bool
    ) -> _Token | ToolFailure:
        """Some systems void a client's earlier token, so workers that each fetched their own would undo each other."""
        key = f"token {request.url} {sorted(request.headers.items())} {request.body!r}"
        known = await self.shared.fields(key) if self.shared.is_shared and not is_fresh else {}
        if known and known["token"] != refused and (lasts := float(known["until"]) - time.time()) > 0:
            return _Token(known["token"], self._seconds() + lasts)
        token = await self._fetch(session, request, timeout)
        if isinstance(token, _Token) and self.shared.is_shared:
            lasts = token.renew_at - self._seconds()
            await self.shared.put(key, {"token": token.value, "until": str(time.time() + lasts)}, lasts)
        return token

    async def _fetch(self, session: aiohttp.ClientSession, request: Request, timeout: float) -> _Token | ToolFailure:
        asked_at = self._seconds()
        try:
            async with (
                asyncio.timeout(timeout),
                session.post(request.url, data=request.body, headers=request.headers, allow_redirects=False) as reply,
            ):
                raise_for_status(reply)
                return _token_in(await read_json(reply), asked_at)
        except aiohttp.ClientError as error:
            return failure_of(error)
        except TimeoutError:
            return _too_slow(timeout)
        except ToolFailure as failure:
            return failure


def _too_slow(timeout: float) -> ToolFailure:
    return ToolFailure(ErrorCode.TIMEOUT, f"no answer within {timeout:.1f} s")


def _request_for(grant: OAuth2) -> Request:
    client, secret = expand(grant.client_id), expand(grant.client_secret)
    fields = {"grant_type": "client_credentials", "scope": expand(" ".join(grant.scopes)) or None}
    fields |= {name: expand(value) for name, value in grant.fields.items()}
    headers = {"Content-Type": CONTENT_TYPES["form"], "Accept": "application/json"}
    if grant.credentials_in == "body":
        fields |= {"client_id": client, "client_secret": secret}
    else:
        # RFC 6749 has both form-encoded first.
        headers["Authorization"] = f"Basic {basic_credentials(quote_plus(client), quote_plus(secret))}"
    url = filled_address(grant.token_url, {}).with_user(None)
    return Request("POST", url, headers, "&".join(url_encoded(fields, {})).encode())


def _token_in(reply: object, asked_at: float) -> _Token:
    match reply:
        case {"access_token": str(token), **more} if re.fullmatch(r"[!-~]+", token):
            stated = re.fullmatch(r"([0-9]{1,12})(\.[0-9]*)?", str(more.get("expires_in")))
            life = int(stated[1]) if stated else _UNSTATED_LIFE_SECONDS
            return _Token(token, asked_at + life - min(_MARGIN_SECONDS, life / 2))
    raise ToolFailure(ErrorCode.UNAUTHORIZED, "the reply has no `access_token`")


class HttpPool:
    def __init__(self, seconds: Callable[[], float] = time.monotonic) -> None:
        self._session: aiohttp.ClientSession | None = None
        self.tokens = Tokens(seconds)

    @property
    def session(self) -> aiohttp.ClientSession:
        # No cookies: they would carry one person's session into the next person's call. The bus keeps the time.
        self._session = self._session or aiohttp.ClientSession(
            cookie_jar=aiohttp.DummyCookieJar(), timeout=aiohttp.ClientTimeout()
        )
        return self._session

    def forget_token(self, spec: ToolSpec) -> None:
        """The tool's next call fetches a new token, if it uses one."""
        if isinstance(spec, HttpToolSpec) and spec.auth.oauth2:
            self.tokens.forget(spec.auth.oauth2)

    async def close(self) -> None:
        await self.tokens.close()
        if self._session:
            await self._session.close()
