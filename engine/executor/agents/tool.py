"""A call to a remote agent. It may take long, for as long as the agent's heartbeats go on."""

import asyncio
import json
import secrets
from dataclasses import dataclass

from config.agents import AgentToolSpec
from config.lazy import aiohttp
from engine.contracts.envelope import Envelope
from engine.contracts.result import Accepted, Call, ErrorCode, ToolFailure
from engine.executor.agents.roster import Roster
from engine.executor.exchange import seconds_allowed
from engine.executor.kinds.http import HttpPool, failure_of, only_once, raise_for_status, read_json
from engine.executor.schemas import as_json
from engine.executor.signing import signed_headers
from engine.tracing import context_of

# Ahead of the bus's own deadline, which would say less.
_HEAD_START = 0.98
_LOOKS_PER_SILENCE = 4


@dataclass(frozen=True)
class AgentTool:
    spec: AgentToolSpec
    roster: Roster
    pool: HttpPool

    async def __call__(self, call: Call) -> object:
        if absence := self.roster.absence(self.spec.agent):
            raise ToolFailure(ErrorCode.UNREACHABLE, absence)
        call = call.model_copy(update={"msg_id": call.msg_id or secrets.token_hex(16)})
        seconds = seconds_allowed(self.spec, call)
        async with self.roster.working_on(call, seconds):
            answer = asyncio.ensure_future(self._post(call))
            try:
                async with asyncio.timeout(seconds * _HEAD_START):
                    await self._while_alive(answer, call)
                return answer.result()
            except TimeoutError:
                raise ToolFailure(
                    ErrorCode.TIMEOUT, f"the agent is alive, and too slow{self._progress(call)}"
                ) from None
            finally:
                answer.cancel()

    async def _while_alive(self, answer: asyncio.Future[object], call: Call) -> None:
        pause = self.roster.grants[self.spec.agent].stale_after.total_seconds() / _LOOKS_PER_SILENCE
        while not (await asyncio.wait([answer], timeout=pause))[0]:
            # Another process may be the one that gets the heartbeats.
            if self.roster.absence(self.spec.agent):
                await self.roster.refresh()
            if absence := self.roster.absence(self.spec.agent):
                raise ToolFailure(ErrorCode.CONNECTION_LOST, f"{absence}{self._progress(call)}")

    def _progress(self, call: Call) -> str:
        presence = self.roster.presence(self.spec.agent)
        note = presence and presence.progress.get(call.msg_id)
        return f". Its last progress: {note}" if note else ""

    async def _post(self, call: Call) -> object:
        presence, token = self.roster.presence(self.spec.agent), self.roster.grants[self.spec.agent].token
        assert presence and token
        envelope = Envelope(
            msg_id=call.msg_id,
            sender=call.sender,
            to=call.tool,
            trace_id=call.trace_id,
            payload=as_json(call.args, self.spec.input),
            scopes=sorted(set(call.scopes) & set(self.roster.grants[self.spec.agent].scopes)),
            hops=call.hops,
            size_budget=call.size_budget,
            caller={name: value for name, value in call.caller.items() if name in ("id", "name", "email", "office")},
            idempotency_key=call.idempotency_key,
        )
        body = json.dumps(envelope.model_dump(), ensure_ascii=False, separators=(",", ":")).encode()
        headers = signed_headers(token.get_secret_value(), body, self.roster.clock.now())
        try:
            async with self.pool.session.post(
                presence.registration.url,
                data=body,
                headers=headers | {"Content-Type": "application/json"} | context_of(call.trace_id, call.span_key),
                allow_redirects=False,
                middlewares=[only_once],
            ) as response:
                raise_for_status(response)
                reply = await read_json(response)
        except aiohttp.ClientError as error:
            raise failure_of(error) from None
        match reply:
            case {"type": "result", "payload": data}:
                return Accepted(data) if response.status == 202 and self.spec.effect != "read" else data
            case {"type": "error", "payload": {"error_code": str(code), "message": str(message)}}:
                raise ToolFailure(_code(code, self.spec), f"the agent says: {message[:300]}")
        raise ToolFailure(ErrorCode.BAD_REPLY, "the agent's reply is not an envelope with a `type` and a `payload`")


def _code(said: str, spec: AgentToolSpec) -> ErrorCode:
    """An agent that passes on another tool's error may already have done part of its own write."""
    sure = (ErrorCode.REJECTED, ErrorCode.BAD_ARGUMENTS, ErrorCode.BUSY)
    known = [code for code in (ErrorCode if spec.effect == "read" else sure) if code != ErrorCode.INTERRUPTED]
    return next((code for code in known if code == said), ErrorCode.SERVER_ERROR)
