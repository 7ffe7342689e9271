"""One question to the language model, within a deadline and a daily budget."""

import asyncio
import json
from dataclasses import replace
from datetime import UTC
from functools import partial
from typing import TYPE_CHECKING, Any

from config.language_model import LanguageModelSettings
from engine.contracts.ports import Clock
from engine.local_tier import LocalTier
from engine.orchestrator.llm.dialects import Dialect
from engine.orchestrator.llm.replies import MAX_REPLY_BYTES, NoAnswer, Refused, Reply, TooSlow

if TYPE_CHECKING:
    from engine.orchestrator.llm.endpoint import Endpoint

# About right for Chinese, and a little high for English.
_BYTES_PER_TOKEN = 3
_LIMITS = {"max_tokens", "max_completion_tokens"}


class Completions:
    def __init__(self, settings: LanguageModelSettings, clock: Clock, shared: LocalTier) -> None:
        self._settings, self._clock, self._shared = settings, clock, shared
        self._endpoint: Endpoint | None = None
        self._connecting = asyncio.Lock()
        self.dialect = Dialect.of(settings)

    async def close(self) -> None:
        endpoint, self._endpoint = self._endpoint, None
        if endpoint:
            await endpoint.close()

    async def ask(self, instructions: str, data: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
        """A JSON object. The endpoint is asked for `fields`, and nothing says that it kept to them."""
        async with self._connecting:
            self._endpoint = self._endpoint or await asyncio.to_thread(_endpoint_of, self._settings, self.dialect)
        # As a JSON string, a message cannot close its own quotation. Half of a surrogate pair cannot be sent.
        message = json.dumps(data, ensure_ascii=False).encode(errors="replace").decode()
        call = partial(self._call, self._endpoint, instructions, message, object_of(fields))
        seconds = self._settings.timeout.total_seconds()
        try:
            async with asyncio.timeout(seconds):
                dialect = self.dialect
                while isinstance(outcome := await call(dialect), Dialect):
                    dialect = outcome
        except TimeoutError:
            raise TooSlow(seconds) from None
        answer = outcome.answer()
        # Only what led to an answer is kept: a refusal may have been about this one message.
        self.dialect = dialect
        return answer

    async def _call(
        self, endpoint: "Endpoint", instructions: str, message: str, schema: dict[str, Any], dialect: Dialect
    ) -> Reply | Dialect:
        """The reply, or another way to ask that is worth trying."""
        spend = partial(self._shared.add, f"tokens {self._clock.now().astimezone(UTC).date()}", seconds=2 * 86_400)
        size = len(f"{instructions}{message}{schema}{schema}".encode())
        # Reserved first, so that calls made together cannot overspend. A call that times out may be billed, so it pays.
        reserved = size // _BYTES_PER_TOKEN + endpoint.most_tokens(dialect)
        if await spend(reserved) > self._settings.daily_tokens:
            await spend(-reserved)
            raise NoAnswer(
                "The day's tokens do not cover a call. Raise ERRAND_LLM__DAILY_TOKENS, or wait for 0:00 UTC."
            )
        try:
            reply = await endpoint.complete(dialect, instructions, message, schema)
        except NoAnswer as problem:
            if not problem.may_be_billed:
                await spend(-reserved)
            if isinstance(problem, Refused) and (other := _after(problem, dialect)):
                return other
            raise
        # An impossible count would switch the model off for the day, or the budget.
        if 0 < reply.tokens <= size + MAX_REPLY_BYTES:
            await spend(reply.tokens - reserved)
        roomy = replace(dialect, thinks=True)
        has_more_room = endpoint.most_tokens(roomy) > endpoint.most_tokens(dialect)
        return roomy if reply.ran_out_thinking and has_more_room else reply


def object_of(fields: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object, as strict endpoints want it."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _after(refusal: Refused, dialect: Dialect) -> Dialect | None:
    """Without what was refused. If it does not say what, the switches of thinking are the likeliest."""
    dropped = [refusal.parameter] if refusal.parameter else list(dialect.thinking_off)
    # No call is made without a limit on its reply.
    has_a_limit = bool(_LIMITS - {*dialect.refused, *dropped})
    return dialect.without(*dropped) if dropped and has_a_limit else None


def _endpoint_of(settings: LanguageModelSettings, dialect: Dialect) -> "Endpoint":
    # Only a process that asks the model pays for importing the library.
    from engine.orchestrator.llm.endpoint import Endpoint

    return Endpoint(settings, dialect)
