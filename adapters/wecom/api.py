"""Calls to WeCom's HTTP API, with its errors turned into what the caller should do."""

import asyncio
import json
import time
from collections.abc import Callable
from typing import Any

import aiohttp

from adapters.connection import Connection
from config.settings import WeCom
from engine.contracts.delivery import DeliveryFailed, PayloadRefused, ReplyLost, TryLater
from engine.local_tier import LocalTier

Json = dict[str, Any]
# A form can be sent only once, so a body is made anew for each attempt.
Body = Callable[[], aiohttp.FormData | bytes]

TASK_ID_TAKEN = 42014
NO_SUCH_MEMBER = (40003, 46004, 60111)
_WAIT_SECONDS = {-1: 0, 45033: 0, 45009: 60, 846607: 60}
_BAD_PAYLOAD = (40008, 40016, 40058, 42031, 42037, 42039, 42045, 45002)
_BAD_ACCESS = (40001, 40013, 40056, 301002, 60020)
_STALE_TOKEN = (40014, 41001, 42001)
_BAD_WEBHOOK = "Copy the group's webhook address again."
_UNSEEN = "Check their wecom id in people.csv, and that they are in the app's visible range (可见范围)."
_FIXES = {
    40001: "Check ERRAND_WECOM__SECRET.",
    40013: "Check ERRAND_WECOM__CORP_ID.",
    40056: "Check ERRAND_WECOM__AGENT_ID.",
    301002: "The secret belongs to another app than ERRAND_WECOM__AGENT_ID.",
    853000: "Check ERRAND_WECOM__BOT_ID and ERRAND_WECOM__BOT_SECRET, and that the bot is in long-connection mode.",
    600039: "WeCom does not let the bot write first in this group. Give the group a `wecom_webhook`.",
    60020: "Add this server's outbound address to the app's trusted IPs (企业可信IP).",
    **dict.fromkeys((40003, 60011, 60111, 81013), _UNSEEN),
    **dict.fromkeys((93000, 93004), _BAD_WEBHOOK),
}
_TOKEN_MARGIN_SECONDS = 120
# Repeated wrong secrets get the server's address blocked for an hour.
_AFTER_REFUSAL_SECONDS = 300


class WeComRefused(DeliveryFailed):
    def __init__(self, code: int) -> None:
        super().__init__(f"WeCom refused with error {code}. {_FIXES.get(code, '')}".strip())
        self.code = code


def raise_for_code(code: int) -> None:
    if code in _WAIT_SECONDS:
        raise TryLater(f"WeCom asks to wait (error {code})", _WAIT_SECONDS[code])
    if code in _BAD_PAYLOAD:
        raise PayloadRefused(f"WeCom refused the message's form with error {code}.")
    if code:
        raise WeComRefused(code)


def json_body(payload: Json) -> Body:
    # WeCom refuses \uXXXX escapes.
    return lambda: json.dumps(payload, ensure_ascii=False).encode()


def file_body(name: str, content: bytes) -> Body:
    def form() -> aiohttp.FormData:
        # People see the file's name as it is sent, so it must not be percent-encoded.
        data = aiohttp.FormData(quote_fields=False)
        data.add_field("media", content, filename=name, content_type="application/octet-stream")
        return data

    return form


class WeComApi:
    def __init__(self, settings: WeCom, session: aiohttp.ClientSession, shared: LocalTier | None = None) -> None:
        self.shared = shared or LocalTier()
        self.settings, self.session = settings, session
        self.connection = Connection("wecom")
        self._token: str | WeComRefused = ""
        self._token_until = 0.0
        self._fetching = asyncio.Lock()

    async def call(self, method: str, query: dict[str, str], body: Body | None = None, *, posts: bool) -> Json:
        """`posts` says whether the call shows anyone anything, so that a lost reply matters."""
        data = body() if body else None
        headers = {"Content-Type": "application/json"} if isinstance(data, bytes) else {}
        url = self.settings.api_url + method
        # aiohttp's errors quote the address, and its query holds the secret, so none is passed on.
        try:
            async with self.session.request(
                "POST" if body else "GET", url, params=query, data=data, headers=headers
            ) as response:
                if 400 <= response.status < 500 and response.status != 429:
                    raise DeliveryFailed(
                        f"WeCom's address answered HTTP {response.status}. Check its API_URL and PROXY."
                    )
                answer: Json = await response.json(content_type=None)
            code = int(answer["errcode"])
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
            self.connection.down(unreachable := "WeCom cannot be reached. Check the network, and ERRAND_WECOM__PROXY.")
            raise TryLater(unreachable) from None
        except (aiohttp.ClientError, TimeoutError, ValueError, TypeError, KeyError) as error:
            raise (ReplyLost if posts else TryLater)(f"WeCom gave no clear answer ({type(error).__name__})") from None
        if code in _BAD_ACCESS:
            self.connection.down(str(WeComRefused(code)))
        elif not code and "access_token" in query:
            self.connection.up()
        raise_for_code(code)
        return answer

    async def check_access(self) -> None:
        """Asks for the app itself, because a token is issued even to an address that is not trusted."""
        await self.call_as_app("agent/get", None, posts=False, agentid=str(self.settings.agent_id))

    async def call_as_app(self, method: str, body: Body | None, *, posts: bool, **query: str) -> Json:
        token = await self.access_token()
        try:
            return await self.call(method, query | {"access_token": token}, body, posts=posts)
        except WeComRefused as refusal:
            if refusal.code not in _STALE_TOKEN:
                raise
        return await self.call(method, query | {"access_token": await self.access_token(token)}, body, posts=posts)

    async def access_token(self, stale: str | None = None) -> str:
        async with self._fetching:
            if self._token == stale or time.monotonic() >= self._token_until:
                try:
                    self._token, lasts = await self._new_token(stale)
                except WeComRefused as refusal:
                    self._token, lasts = refusal, _AFTER_REFUSAL_SECONDS
                except DeliveryFailed as error:
                    self.connection.down(str(error))
                    raise
                self._token_until = time.monotonic() + lasts
            if isinstance(self._token, WeComRefused):
                raise WeComRefused(self._token.code)
            return self._token

    async def _new_token(self, stale: str | None) -> tuple[str, float]:
        """Another worker's, if it has one: WeCom limits how often they are asked for."""
        query = {"corpid": self.settings.corp_id, "corpsecret": self.settings.secret.get_secret_value()}
        key = f"token wecom {query}"
        known = await self.shared.fields(key) if self.shared.is_shared else {}
        if known and known["token"] != stale and (lasts := float(known["until"]) - time.time()) > 0:
            return known["token"], lasts
        issued = await self.call("gettoken", query, posts=False)
        token, lasts = issued["access_token"], issued["expires_in"] - _TOKEN_MARGIN_SECONDS
        if self.shared.is_shared:
            await self.shared.put(key, {"token": token, "until": str(time.time() + lasts)}, lasts)
        return token, lasts
