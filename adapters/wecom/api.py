"""Calls to WeCom's HTTP API, with its errors turned into what the caller should do."""

import asyncio
import json
import time
from collections.abc import Callable
from typing import Any

import aiohttp

from adapters.connection import Connection, error_page
from adapters.wecom.settings import WeCom
from engine.contracts.delivery import DeliveryFailed, PayloadRefused, ReplyLost, TryLater
from engine.contracts.ports import GatewayFailed, Outage
from engine.local_tier import LocalTier

Json = dict[str, Any]
# A form can be sent only once, so a body is made anew for each attempt.
Body = Callable[[], aiohttp.FormData | bytes]

# The codes are on page 90313 of WeCom's developer documentation.
TASK_ID_TAKEN = 42014
NO_SUCH_MEMBER = (40003, 46004, 60111)
# A sign-in's code is unknown, used or old.
BAD_CODE = (40029, 40163, 42003)
# A member's `status`.
DISABLED, NOT_ACTIVATED, LEFT = 2, 4, 5
_STALE_TOKEN = (40014, 41001, 42001)
_WAIT_SECONDS = {-1: 0, 6000: 0, 45033: 0, 45035: 0, 45009: 60, 846607: 60}
_BAD_FORM = (40008, *range(40016, 40021), 40035, 40058, 40063, 41016, 42018, 42019, 42020, *range(42027, 42052), 45002)
_BAD_CONTENT = (*range(40004, 40012), 40033, 40123, 40145, 40201, 40206, 41006, 44001, 44004, 45001, 93018, 301019)
# The card, or the message that is being answered, is out of reach.
_BAD_REFERENCE = (TASK_ID_TAKEN, 42015, 42016, 42017, 42022, 60140, 846604, 846605, 846608)
UNSEEN_MEMBER = (*NO_SUCH_MEMBER, 40031, 50002, 60011, 60021, 81013)
_BAD_GROUP = (40050, 49008, 86008, 93000, 93001, 93004, 93006, 93008, 600039)
_BAD_DEPARTMENT_OR_TAG = (40066, 40068, 60003, 60123)
# Only these say that this very call is wrong. Any other code, known or not, is taken for an outage.
_FINAL = {*_BAD_CONTENT, *_BAD_REFERENCE, *UNSEEN_MEMBER, *_BAD_GROUP, *_BAD_DEPARTMENT_OR_TAG, *BAD_CODE}

_UNSEEN = "Check their wecom id in people.csv, and that they are in the app's visible range (可见范围)."
_FIXES = {
    **dict.fromkeys((40001, 40091), "Check ERRAND_WECOM__SECRET."),
    40013: "Check ERRAND_WECOM__CORP_ID.",
    40056: "Check ERRAND_WECOM__AGENT_ID.",
    45031: "WeCom finds the secret unsafe. Reset it on the app's page, and set ERRAND_WECOM__SECRET anew.",
    **dict.fromkeys((48001, 48002, 60031), "The app may not make this call. Have an administrator allow it."),
    48006: "WeCom took the idle app's permissions back. Have an administrator turn it on again under 应用管理.",
    50001: "Set the app's trusted domain (可信域名) to the host and port of `console.url`.",
    50003: "The app is turned off. Turn it on under 应用管理.",
    301002: "The secret belongs to another app than ERRAND_WECOM__AGENT_ID.",
    853000: "Check ERRAND_WECOM__BOT_ID and ERRAND_WECOM__BOT_SECRET, and that the bot is in long-connection mode.",
    600039: "WeCom does not let the bot write first in this group. Give the group a `wecom_webhook`.",
    60020: "Add this server's outbound address to the app's trusted IPs (企业可信IP).",
    **dict.fromkeys(UNSEEN_MEMBER, _UNSEEN),
    **dict.fromkeys(_BAD_FORM, "It does not accept the message's form."),
    **dict.fromkeys((93000, 93004), "Copy the group's webhook address again."),
}
_TOKEN_MARGIN_SECONDS = 120
# Repeated wrong secrets get the server's address blocked for an hour, so a refused token is asked for ever more slowly.
_FIRST_TOKEN_PAUSE_SECONDS, _LONGEST_TOKEN_PAUSE_SECONDS = 5, 300


class WeComRefused(DeliveryFailed):
    def __init__(self, code: int) -> None:
        fix = _FIXES.get(code, "Look it up at https://developer.work.weixin.qq.com/document/path/90313")
        super().__init__(f"WeCom refused with error {code}. {fix}")
        self.code = code


class WeComOutage(WeComRefused, Outage):
    @property
    def has_a_known_cause(self) -> bool:
        return self.code in _FIXES


class FormRefused(WeComRefused, PayloadRefused):
    pass


def error_of(code: int) -> WeComRefused | TryLater:
    if code in _WAIT_SECONDS:
        return TryLater(f"WeCom asks to wait (error {code})", _WAIT_SECONDS[code])
    if code in _BAD_FORM:
        return FormRefused(code)
    return WeComRefused(code) if code in _FINAL else WeComOutage(code)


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
        # A webhook can be tried only by posting to it.
        self.webhooks = Connection("wecom_webhook", has_heartbeat=False)
        # Apart, since a stranger can make these calls fail, and must not make the app look down.
        self._sign_ins = Connection("wecom_sign_in", has_heartbeat=False)
        self._token: str | WeComOutage = ""
        self._token_until = 0.0
        self._token_pause = _FIRST_TOKEN_PAUSE_SECONDS
        self._fetching = asyncio.Lock()

    async def call(self, method: str, query: dict[str, str], body: Body | None = None, *, posts: bool) -> Json:
        """`posts` says whether the call shows anyone anything, so that a lost reply matters."""
        connection = {"webhook": self.webhooks, "auth": self._sign_ins}.get(method.partition("/")[0], self.connection)
        call = method if method.startswith(("message/", "media/", "webhook/")) else None
        try:
            answer = await self._exchange(method, query, body, posts=posts)
        except (TryLater, GatewayFailed) as problem:
            connection.down(str(problem), call)
            raise
        code = answer["errcode"]
        error = error_of(code) if code else None
        if isinstance(error, Outage) and code not in _STALE_TOKEN:
            connection.down(str(error), call)
        # A token is issued even to an address that is not trusted, so it proves nothing.
        elif method != "gettoken" and not isinstance(error, Outage | TryLater):
            connection.up(call)
        if error:
            raise error
        return answer

    async def _exchange(self, method: str, query: dict[str, str], body: Body | None, *, posts: bool) -> Json:
        data = body() if body else None
        headers = {"Content-Type": "application/json"} if isinstance(data, bytes) else {}
        url = self.settings.api_url + method
        # aiohttp's errors quote the address, and its query holds the secret, so none is passed on.
        try:
            async with self.session.request(
                "POST" if body else "GET", url, params=query, data=data, headers=headers
            ) as response:
                content = await response.read()
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
            raise TryLater("WeCom cannot be reached. Check the network, and ERRAND_WECOM__PROXY.") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            in_doubt = ReplyLost if posts else TryLater
            raise in_doubt(f"WeCom gave no clear answer ({type(error).__name__})") from None
        try:
            answer: Json = json.loads(content)
            return answer | {"errcode": int(answer["errcode"])}
        except (ValueError, TypeError, KeyError):
            raise error_page("WeCom", response.status, posts=posts) from None

    async def check_access(self) -> None:
        """Asks for the app itself, because a token is issued even to an address that is not trusted."""
        await self.call_as_app("agent/get", None, posts=False, agentid=str(self.settings.agent_id))

    async def call_as_app(self, method: str, body: Body | None, *, posts: bool, **query: str) -> Json:
        token = await self.access_token()
        try:
            return await self.call(method, query | {"access_token": token}, body, posts=posts)
        except WeComOutage as refusal:
            if refusal.code not in _STALE_TOKEN:
                raise
        token = await self.access_token(token)
        try:
            return await self.call(method, query | {"access_token": token}, body, posts=posts)
        except WeComOutage as refusal:
            if refusal.code in _STALE_TOKEN:
                self.connection.down(str(refusal))
            raise

    async def access_token(self, stale: str | None = None) -> str:
        """Whatever the reason, a token that cannot be had is an outage."""
        async with self._fetching:
            if self._token == stale or time.monotonic() >= self._token_until:
                try:
                    self._token, lasts = await self._new_token(stale)
                    self._token_pause = _FIRST_TOKEN_PAUSE_SECONDS
                except WeComRefused as refusal:
                    self._token, lasts = WeComOutage(refusal.code), self._token_pause
                    self._token_pause = min(self._token_pause * 2, _LONGEST_TOKEN_PAUSE_SECONDS)
                except TryLater as later:
                    self.connection.down(str(later))
                    raise
                self._token_until = time.monotonic() + lasts
            if isinstance(self._token, WeComOutage):
                self.connection.down(str(self._token))
                raise WeComOutage(self._token.code)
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
