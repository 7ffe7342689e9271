"""One call to an OpenAI-compatible endpoint, within a daily budget."""

import asyncio
import json
from datetime import UTC
from functools import partial
from typing import TYPE_CHECKING, Any

from config.language_model import LanguageModelSettings
from engine.contracts.ports import Clock
from engine.local_tier import LocalTier
from engine.orchestrator.llm.replies import MAX_REPLY_BYTES, NoAnswer, answer_in, tokens_in

if TYPE_CHECKING:
    from engine.orchestrator.llm.endpoint import Endpoint

# About right for Chinese, and a little high for English.
_BYTES_PER_TOKEN = 3


class Completions:
    def __init__(self, settings: LanguageModelSettings, clock: Clock, shared: LocalTier) -> None:
        self._settings, self._clock, self._shared = settings, clock, shared
        self._endpoint: Endpoint | None = None
        self._connecting = asyncio.Lock()

    async def close(self) -> None:
        endpoint, self._endpoint = self._endpoint, None
        if endpoint:
            await endpoint.close()

    async def ask(self, instructions: str, message: str, fields: dict[str, Any]) -> dict[str, Any]:
        """A JSON object. The endpoint is asked for `fields`, and nothing says that it kept to them."""
        async with self._connecting:
            endpoint = self._endpoint = self._endpoint or await asyncio.to_thread(_endpoint_of, self._settings)
        # A message may hold half of a surrogate pair, which cannot be sent.
        request = json.dumps(self._request(instructions, message, fields), ensure_ascii=False).encode(errors="replace")
        spend = partial(self._shared.add, f"tokens {self._clock.now().astimezone(UTC).date()}", seconds=2 * 86_400)
        # Reserved first, so that calls made together cannot overspend. A call that times out may be billed, so it pays.
        reserved = len(request) // _BYTES_PER_TOKEN + self._settings.max_tokens
        if await spend(reserved) > self._settings.daily_tokens:
            await spend(-reserved)
            raise NoAnswer(
                "The day's tokens do not cover a call. Raise ERRAND_LLM__DAILY_TOKENS, or wait for 0:00 UTC."
            )
        try:
            body = await endpoint.complete(json.loads(request))
        except NoAnswer as problem:
            if not problem.may_be_billed:
                await spend(-reserved)
            raise
        used = tokens_in(body)
        # An impossible count would switch the model off for the day, or the budget.
        if 0 < used <= len(request) + MAX_REPLY_BYTES:
            await spend(used - reserved)
        return answer_in(body)

    def _request(self, instructions: str, message: str, fields: dict[str, Any]) -> dict[str, Any]:
        schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        return {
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


def _endpoint_of(settings: LanguageModelSettings) -> "Endpoint":
    # Only a process that asks the model pays for importing the SDK.
    from engine.orchestrator.llm.endpoint import Endpoint

    return Endpoint(settings)
