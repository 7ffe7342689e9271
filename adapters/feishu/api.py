"""Calls to Feishu's HTTP API.

The official SDK is not used: it cannot run inside an event loop, and acknowledges an event before it is stored.
"""

import asyncio
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import aiohttp
from yarl import URL

from adapters.connection import Connection, error_page
from adapters.feishu.errors import STALE_TOKEN, FeishuOutage, error_of
from adapters.feishu.settings import Feishu
from engine.contracts.delivery import ReplyLost, TryLater
from engine.contracts.ports import GatewayFailed, Outage
from engine.local_tier import LocalTier

Json = dict[str, Any]

_TOKEN_MARGIN_SECONDS = 300


@dataclass(frozen=True)
class Call:
    verb: str
    path: str
    query: dict[str, str] = field(default_factory=dict)
    # An upload can be sent only once, so it is made anew for each attempt.
    body: Json | Callable[[], aiohttp.FormData] | None = None
    # Whether it shows anyone anything, so that a lost reply matters.
    posts: bool = False
    # Names a call that no message can do without. Its troubles are the connection's.
    needed_for: str | None = None


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class FeishuApi:
    def __init__(self, settings: Feishu, session: aiohttp.ClientSession, shared: LocalTier | None = None) -> None:
        self.settings, self.session, self.shared = settings, session, shared or LocalTier()
        self.connection = Connection("feishu")
        self._token, self._token_until = "", 0.0
        self._fetching = asyncio.Lock()
        self._bot: Json = {}

    async def get(self, path: str, **query: str) -> Json:
        return await self.call(Call("GET", path, query))

    async def call(self, call: Call) -> Json:
        """As the app. Gives the answer's `data`, or all of an answer that has none."""
        try:
            answer = await self._with_a_fresh_token(call)
        except (Outage, GatewayFailed, TryLater) as trouble:
            is_a_wait = isinstance(trouble, TryLater) and trouble.retry_after
            if call.needed_for and not is_a_wait:
                self.connection.down(str(trouble), call.needed_for)
            raise
        if call.needed_for:
            self.connection.up(call.needed_for)
        data: Json = answer.get("data") or answer
        return data

    async def _with_a_fresh_token(self, call: Call) -> Json:
        token = await self.token()
        try:
            return await self.exchange(call, token)
        except FeishuOutage as refusal:
            if refusal.code not in STALE_TOKEN:
                raise
        return await self.exchange(call, await self.token(stale=token))

    async def exchange(self, call: Call, token: str = "") -> Json:
        """One attempt. Errors mostly come with HTTP 400, so only the body tells."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        data = call.body() if callable(call.body) else None
        if isinstance(call.body, dict):
            headers["Content-Type"] = "application/json; charset=utf-8"
        try:
            async with self.session.request(
                call.verb,
                self.url_of(call.path),
                params=call.query,
                data=to_json(call.body).encode() if isinstance(call.body, dict) else data,
                headers=headers,
            ) as response:
                content = await response.read()
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
            raise TryLater("Feishu cannot be reached. Check the network, and ERRAND_FEISHU__PROXY.") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            in_doubt = ReplyLost if call.posts else TryLater
            raise in_doubt(f"Feishu gave no clear answer ({type(error).__name__})") from None
        try:
            answer: Json = json.loads(content)
            code = int(answer["code"])
        except (ValueError, TypeError, KeyError):
            raise error_page("Feishu", response.status, posts=call.posts) from None
        if code:
            raise error_of(code, str(answer.get("msg")), response.headers.get("x-ogw-ratelimit-reset", ""))
        return answer

    def url_of(self, path: str) -> URL:
        return URL(self.settings.api_url).join(URL(path))

    async def token(self, stale: str | None = None) -> str:
        async with self._fetching:
            if self._token == stale or self._token_until <= time.monotonic():
                await self._fetch_token()
            return self._token

    async def check_access(self) -> None:
        """The heartbeat asks for a token alone, since other calls count against the company's monthly quota."""
        await self.token(stale=self._token)

    async def _fetch_token(self) -> None:
        credentials = {"app_id": self.settings.app_id, "app_secret": self.settings.app_secret.get_secret_value()}
        try:
            answer = await self.exchange(Call("POST", "auth/v3/tenant_access_token/internal", body=credentials))
        except Outage as refusal:
            self.connection.down(str(refusal))
            raise
        self.connection.up()
        self._token = answer["tenant_access_token"]
        self._token_until = time.monotonic() + answer["expire"] - _TOKEN_MARGIN_SECONDS

    async def bot(self) -> Json:
        self._bot = self._bot or (await self.get("bot/v3/info"))["bot"]
        return self._bot
