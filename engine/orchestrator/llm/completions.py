"""One call to an OpenAI-compatible endpoint, within a deadline, a size and a daily budget."""

import asyncio
import json
from datetime import UTC
from functools import partial
from typing import Any

import aiohttp

from config.language_model import LanguageModelSettings
from engine.contracts.ports import Clock
from engine.local_tier import LocalTier

MAX_REPLY_BYTES = 128 * 1024
# About right for Chinese, and a little high for English.
_BYTES_PER_TOKEN = 3

_FIX_BY_STATUS = {
    400: "Check ERRAND_LLM__MODEL, and that the model takes a json_schema response format, temperature and max_tokens.",
    401: "Check ERRAND_LLM__API_KEY.",
    403: "Check ERRAND_LLM__API_KEY, and that the key may use this model.",
    404: "Check ERRAND_LLM__MODEL, and ERRAND_LLM__URL, which usually ends in /v1.",
    429: "Check the account's quota and rate limit.",
}


class NoAnswer(Exception):
    """The problem and its fix. It never quotes the endpoint, whose errors may echo the key or the message."""


class Completions:
    def __init__(self, settings: LanguageModelSettings, clock: Clock, shared: LocalTier) -> None:
        self._settings, self._clock, self._shared = settings, clock, shared
        self._session: aiohttp.ClientSession | None = None

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def ask(self, instructions: str, message: str, fields: dict[str, Any]) -> dict[str, Any]:
        """A JSON object. The endpoint is asked for `fields`, and nothing says that it kept to them."""
        request = self._request(instructions, message, fields)
        spend = partial(self._shared.add, f"tokens {self._clock.now().astimezone(UTC).date()}", seconds=2 * 86_400)
        # Reserved first, so that calls made together cannot overspend. A call that times out may be billed, so it pays.
        reserved = len(request) // _BYTES_PER_TOKEN + self._settings.max_tokens
        if await spend(reserved) > self._settings.daily_tokens:
            await spend(-reserved)
            raise NoAnswer(
                "The day's tokens do not cover a call. Raise ERRAND_LLM__DAILY_TOKENS, or wait for 0:00 UTC."
            )
        try:
            status, body = await self._post(request)
        except TimeoutError:
            seconds = self._settings.timeout.total_seconds()
            raise NoAnswer(f"No answer in {seconds:g} s. Raise ERRAND_LLM__TIMEOUT, or use a faster model.") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            await spend(-reserved)
            raise NoAnswer(
                f"The connection failed ({type(error).__name__}). Check ERRAND_LLM__URL, and that the server is up."
            ) from None
        if status != 200:
            await spend(-reserved)
            raise NoAnswer(f"The endpoint answered HTTP {status}. {_fix_for(status)}")
        reply = _parsed(body)
        used = _at(reply, "usage", "total_tokens")
        # An impossible count would switch the model off for the day, or the budget.
        if type(used) is int and 0 < used <= len(request) + MAX_REPLY_BYTES:
            await spend(used - reserved)
        return _answer_in(reply)

    def _request(self, instructions: str, message: str, fields: dict[str, Any]) -> bytes:
        schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        request = {
            "model": self._settings.model,
            "messages": [
                {"role": "system", "content": instructions},
                # As a JSON string, the message cannot close its own quotation.
                {"role": "user", "content": json.dumps({"message": message}, ensure_ascii=False)},
            ],
            "temperature": 0,
            "max_tokens": self._settings.max_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        return json.dumps(request, ensure_ascii=False).encode(errors="replace")

    async def _post(self, request: bytes) -> tuple[int, bytes]:
        # Uncompressed, so that the limit on what is read also limits memory.
        self._session = self._session or aiohttp.ClientSession(
            auto_decompress=False, cookie_jar=aiohttp.DummyCookieJar(), timeout=aiohttp.ClientTimeout()
        )
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        if key := self._settings.api_key.get_secret_value():
            headers["Authorization"] = f"Bearer {key}"
        url = f"{self._settings.url}/chat/completions"
        async with (
            asyncio.timeout(self._settings.timeout.total_seconds()),
            self._session.post(url, data=request, headers=headers, allow_redirects=False) as response,
        ):
            body = bytearray()
            while response.status == 200 and (chunk := await response.content.read(MAX_REPLY_BYTES)):
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise NoAnswer("The reply is far too long. Check that ERRAND_LLM__URL is an OpenAI-compatible API.")
            return response.status, bytes(body)


def _fix_for(status: int) -> str:
    if 300 <= status < 400:
        return "Redirects are not followed, so set ERRAND_LLM__URL to the final address."
    return _FIX_BY_STATUS.get(status, "Look in the endpoint's own log.")


def _answer_in(reply: object) -> dict[str, Any]:
    content = _at(reply, "choices", 0, "message", "content")
    if isinstance(content, str) and isinstance(answer := _parsed(content), dict):
        return answer
    if _at(reply, "choices", 0, "finish_reason") == "length":
        raise NoAnswer("The reply was cut short. Raise ERRAND_LLM__MAX_TOKENS, or use a model that answers directly.")
    raise NoAnswer("The reply is not the JSON asked for. Use an endpoint and a model that support json_schema replies.")


def _parsed(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _at(value: Any, *path: str | int) -> object:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
