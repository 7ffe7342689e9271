"""Calls that agents make, for themselves or on behalf of a call that they are working on."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from engine.contracts.envelope import Envelope
from engine.contracts.ports import AnswerBook
from engine.contracts.request import Principal
from engine.contracts.result import Call, ErrorCode, Result, ToolFailure
from engine.executor.agents.roster import Roster
from engine.executor.references import encoded

# It also ends a loop among agents that name no `parent`.
MAX_CALLS_AT_ONCE = 16
_WORTH_REPEATING = (ErrorCode.UNREACHABLE, ErrorCode.DNS, ErrorCode.BUSY, ErrorCode.RATE_LIMITED, ErrorCode.HELD_BACK)


@dataclass
class Gateway:
    roster: Roster
    answers: AnswerBook
    call_tool: Callable[[Call], Awaitable[Result]]
    snapshot: Callable[[], str]
    _under_way: dict[tuple[str, str], asyncio.Future[Result]] = field(default_factory=dict)
    _busy: Counter[str] = field(default_factory=Counter)

    async def call_for(self, agent: str, envelope: Envelope) -> Call:
        """With no more rights than the agent's grant, nor than the call that caused it. Raises ToolFailure."""
        grant = self.roster.grants[agent]
        if envelope.sender not in ("", agent, f"agent:{agent}"):
            raise ToolFailure(ErrorCode.FORBIDDEN, f"this token is that of `{agent}`")
        if envelope.type != "call" or not isinstance(envelope.payload, dict):
            raise ToolFailure(ErrorCode.BAD_ARGUMENTS, "send `type: call`, with the arguments as the `payload` object")
        cause = await self._cause(agent, envelope.parent)
        wanted = grant.scopes if envelope.scopes is None else envelope.scopes
        # Derived from the sender's own id, so that two agents' ids cannot collide.
        msg_id, key = (
            hashlib.sha256(f"{agent} {given}".encode(errors="replace")).hexdigest()[:32]
            for given in (envelope.msg_id, envelope.idempotency_key or envelope.msg_id)
        )
        update = {
            "tool": envelope.to,
            "args": envelope.payload,
            "scopes": sorted({*cause.scopes} & {*grant.scopes} & {*wanted}),
            "msg_id": msg_id,
            "trace_id": cause.trace_id or msg_id,
            "idempotency_key": key,
            "chain": [*cause.chain, agent],
            "hops": cause.hops + 1,
            "size_budget": envelope.size_budget,
            # An approval covers the writes that were planned, and none that an agent thinks of.
            "is_approved": False,
            "is_retry": False,
            "is_by_hand": False,
            "may_be_stale": False,
        }
        return cause.model_copy(update=update)

    async def answer(self, agent: str, call: Call, *, is_unrepeatable: bool) -> Result:
        """A repeated `msg_id` gets the first one's answer, and waits for it if need be. So does the repeated key of a
        write that must not be repeated, unless that surely did not happen."""
        is_keyed = is_unrepeatable and call.msg_id != call.idempotency_key
        call = call.model_copy(update={"msg_id": call.idempotency_key}) if is_keyed else call
        asked = hashlib.sha256(encoded([call.tool, call.args, str(call.principal), call.scopes])).hexdigest()
        if (call.msg_id, asked) not in self._under_way:
            if self._busy[agent] >= MAX_CALLS_AT_ONCE:
                return Result.error(ErrorCode.RATE_LIMITED, f"{MAX_CALLS_AT_ONCE} calls of this agent's are under way")
            self._busy[agent] += 1
            self._under_way[call.msg_id, asked] = asyncio.ensure_future(self._answer_once(agent, call, asked, is_keyed))
        # Shielded: a write goes on, and its answer is kept, even if the agent hangs up.
        return await asyncio.shield(self._under_way[call.msg_id, asked])

    async def _answer_once(self, agent: str, call: Call, asked: str, is_keyed: bool) -> Result:
        try:
            stored = await self.answers.claim(call.msg_id, asked, str(call.principal), self.roster.clock.now())
            if stored and is_keyed and stored.error_code in _WORTH_REPEATING:
                await self.answers.forget(call.msg_id)
                stored = await self.answers.claim(call.msg_id, asked, str(call.principal), self.roster.clock.now())
            if stored:
                return stored
            result = await self.call_tool(call)
            await self.answers.keep(call.msg_id, str(call.principal), result)
            return result
        finally:
            self._busy[agent] -= 1
            del self._under_way[call.msg_id, asked]

    async def _cause(self, agent: str, parent: str | None) -> Call:
        if parent is None:
            grant = self.roster.grants[agent]
            return Call(
                tool="",
                args={},
                principal=Principal(kind="agent", id=agent, owner=grant.owner),
                scopes=grant.scopes,
                snapshot=self.snapshot(),
                hops=0,
            )
        cause = await self.roster.open_call(parent)
        spec = cause and self.roster.describe(cause.tool)
        if not (cause and spec and spec.agent == agent):
            raise ToolFailure(ErrorCode.FORBIDDEN, "`parent` is not a call that this agent is working on")
        return cause.model_copy(update={"max_effect": "read" if spec.effect == "read" else "write"})
