"""Sending one call's requests, with their credentials, which are kept out of its results."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass

from config.lazy import aiohttp
from config.secrets import VARIABLE, expand, is_set, value_of
from config.tools.addresses import ORIGIN
from config.tools.http import HttpToolSpec
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.http.pool import HttpPool, basic_credentials
from engine.executor.kinds.http.replies import failure_of, only_once, raise_for_status, read_body, read_error
from engine.executor.kinds.http.requests import Request
from engine.executor.kinds.http.signatures import parts_of, signed
from engine.executor.kinds.http.templates import filled_address, filled_header
from engine.executor.masking import Mask


@dataclass(frozen=True, repr=False)
class Reply:
    response: aiohttp.ClientResponse
    # Only its start, unless the status is a success.
    body: bytes


async def transmit(session: aiohttp.ClientSession, request: Request, *, is_read: bool) -> Reply:
    try:
        async with session.request(
            request.method,
            request.url,
            data=request.body,
            headers=request.headers,
            allow_redirects=False,
            middlewares=[] if is_read else [only_once],
        ) as response:
            return Reply(response, await (read_body if response.status < 300 else read_error)(response))
    except aiohttp.ClientError as error:
        raise failure_of(error) from None


class Exchange:
    def __init__(self, spec: HttpToolSpec, pool: HttpPool, trace: Mapping[str, str] = {}) -> None:
        self._spec, self._pool, self._trace = spec, pool, trace
        self._deadline = time.monotonic() + spec.timeout.total_seconds()
        self.mask = mask_for(spec)

    async def send(self, request: Request) -> Reply:
        request, token = request.with_headers(self._trace), await self._token()
        reply = await self._attempt(request, token)
        if token and reply.response.status == 401:
            # A request that was refused did nothing, so even a write can be repeated.
            reply = await self._attempt(request, await self._token(refused=token))
        raise_for_status(reply.response, reply.body)
        return reply

    async def _token(self, refused: str | None = None) -> str | None:
        if not (grant := self._spec.auth.oauth2):
            return None
        # Giving up before the bus does: its timeout would leave it unknown whether a write was made.
        timeout = max(self._deadline - time.monotonic(), 0) / 2
        token = await self._pool.tokens.get(self._pool.session, grant, timeout=timeout, refused=refused)
        self.mask.add(token)
        return token

    async def _attempt(self, request: Request, token: str | None) -> Reply:
        if authorization := self._authorization(token):
            request = request.with_headers({"Authorization": authorization})
        if signing := self._spec.auth.hmac:
            request = signed(signing, expand(signing.secret), request, parts_of(signing, request))
        if request.url.user or request.url.password:
            if any(name.lower() == "authorization" for name in request.headers):
                raise ToolFailure(ErrorCode.MISCONFIGURED, "the url has a user, and Authorization is set as well")
            self.mask.add(basic_credentials(request.url.user or "", request.url.password or ""))
        return await transmit(self._pool.session, request, is_read=self._spec.effect == "read")

    def _authorization(self, token: str | None) -> str | None:
        auth = self._spec.auth
        if auth.bearer:
            return filled_header("Authorization", f"Bearer {auth.bearer}", {})
        if auth.basic:
            credentials = basic_credentials(expand(auth.basic.username), expand(auth.basic.password or ""))
            self.mask.add(credentials)
            return f"Basic {credentials}"
        return token and f"Bearer {token}"


def mask_for(spec: HttpToolSpec) -> Mask:
    auth = spec.auth
    declared = (
        auth.bearer,
        auth.basic.password if auth.basic else None,
        auth.oauth2.client_secret if auth.oauth2 else None,
        auth.hmac.secret if auth.hmac else None,
    )
    # A host is no secret, and replies are full of links to it. Any other variable may be one.
    templates = [
        ORIGIN.sub("", spec.url, count=1),
        *spec.headers.values(),
        auth.hmac.message if auth.hmac else "",
        auth.basic.username if auth.basic and not auth.basic.password else "",
    ]
    suspects = [value_of(name) for text in templates for name in VARIABLE.findall(text) if is_set(name)]
    address = filled_address(next(ORIGIN.finditer(spec.url))[0], {})
    suspects += [*address.query.values(), address.password or ""]
    return Mask(map(expand, filter(None, declared)), suspects)
