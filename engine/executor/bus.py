"""The one way to a tool. Every call is checked for permission, bounded, logged, and ends as a Result."""

import time
from datetime import timedelta
from typing import Any

from config.tools.base import ToolSpec
from engine.contracts.envelope import Passage
from engine.contracts.health import Outcome
from engine.contracts.ports import Artifacts, CallLog, Tool
from engine.contracts.result import Call, ErrorCode, Exchange, Result, ToolFailure
from engine.contracts.rows import Rows
from engine.executor.exchange import checked_args, exchange, seconds_allowed
from engine.executor.health import RecentCalls
from engine.executor.last_answers import LastAnswers
from engine.executor.permissions import refusal_for
from engine.executor.references import References, encoded
from engine.executor.registry import Registry
from engine.metrics import TOOL_CALLS, TOOL_SECONDS
from engine.nlp.masking import mask_numbers
from engine.nlp.secrets import said_by_the_tool
from engine.tracing import TRACER, Attributes

# As aiohttp and SQLAlchemy have them.
POOL_SIZES = {"http": 100, "sql": 15}


class Bus:
    def __init__(
        self,
        health: RecentCalls,
        artifacts: Artifacts | None = None,
        log: CallLog | None = None,
        *,
        is_dry_run: bool = False,
    ) -> None:
        """In a dry run anyone can act as anyone, so only writes marked `sandbox` are really made."""
        self.health, self.references = health, References(artifacts) if artifacts else None
        self._log, self._is_dry_run, self._last = log, is_dry_run, LastAnswers()

    async def call(self, registry: Registry, call: Call) -> Result:
        """A read may be answered by its backup. A write's is chosen by its run, before the call is recorded."""
        spec = registry.describe(call.tool)
        if spec is None or spec.effect != "read" or not call.may_use_backup or refusal_for(spec, call):
            return await self._logged(registry, call)
        if self.avoids(spec, call.is_retry) and (other := await self._instead(registry, spec, call)):
            return other
        result, now = await self._logged(registry, call), self.health.clock.now()
        if result.status == "success":
            if call.may_be_stale and spec.stale_for:
                self._last.keep(call, result, now)
        elif Outcome(result.error_code, 0).is_fault and not self.health.is_healthy(spec.name):
            return await self._instead(registry, spec, call) or result
        return result

    def avoids(self, spec: ToolSpec, is_retry: bool) -> bool:
        """Whether anything else is better than this tool now. A call that has already failed is spared the probe."""
        return not self.health.is_healthy(spec.name) and (is_retry or not self.health.is_probe_due(spec))

    async def _instead(self, registry: Registry, spec: ToolSpec, call: Call) -> Result | None:
        backup = registry.describe(spec.fallback or "")
        if backup and not self.avoids(backup, is_retry=False):
            update = {"tool": backup.name, "max_effect": "read", "is_retry": False}
            if (result := await self._logged(registry, call.model_copy(update=update))).status == "success":
                return result.model_copy(update={"served_by": backup.name})
        return self._last.get(spec, call, self.health.clock.now()) if call.may_be_stale else None

    async def _logged(self, registry: Registry, call: Call) -> Result:
        started, tool = time.perf_counter(), registry.get(call.tool)
        try:
            result = await self._made(tool, call) if tool else _unknown(call)
        except ToolFailure as failure:
            result = failure.result
        seconds = time.perf_counter() - started
        self._measure(tool, call, result, seconds)
        if self._log:
            self._log.note(
                Passage(
                    at=self.health.clock.now(),
                    tool=call.tool if tool else "",
                    sender=call.sender,
                    principal=str(call.principal),
                    trace_id=call.trace_id,
                    hops=call.hops,
                    error_code=result.error_code,
                    code=mask_numbers(result.codes[0]) if result.codes[1:] else None,
                    milliseconds=round(seconds * 1000),
                    size=0 if isinstance(result.data, Rows) else len(encoded(result.carried)),
                )
            )
        return result

    def _measure(self, tool: Tool | None, call: Call, result: Result, seconds: float) -> None:
        # Agents name their own tools, and may name any number.
        label = "unknown" if tool is None else "agent" if tool.spec.kind == "agent" else call.tool
        TOOL_CALLS.labels(label, result.error_code or "success").inc()
        TOOL_SECONDS.labels(label).observe(seconds)
        if TRACER.is_on:
            end, name = self.health.clock.now(), call.tool if tool else label
            about: Attributes = {"tool.name": name, "tool.latency_ms": round(seconds * 1000, 1), "tool.hops": call.hops}
            start = end - timedelta(seconds=seconds)
            TRACER.span(f"tool {name}", call.trace_id, call.span_key, start, end, about, result.error_code or "")

    async def _made(self, tool: Tool, call: Call) -> Result:
        spec = tool.spec
        if refusal := refusal_for(spec, call):
            return refusal
        args = await self.references.followed(call.args, call.principal) if self.references else call.args
        theirs = checked_args(spec, args)
        if self._is_dry_run and spec.effect != "read" and not spec.sandbox:
            return Result(status="success", data={}, simulated=True)
        # While a tool is sick, first attempts would be as much of a storm as retries.
        draws = call.is_retry or not self.health.is_healthy(spec.name)
        if draws and not self.health.draw(spec) and not call.is_by_hand:
            return Result.error(ErrorCode.HELD_BACK, f"`{spec.name}` keeps failing, and its retry budget is spent")
        if spec.kind == "agent":
            # An agent fetches what it needs of a reference.
            theirs = {name: call.args[name] for name in theirs}
        result = await self._watched(tool, call, theirs, drew=draws)
        if self.references and result.status == "success":
            return await self.references.shrunk(result, call.principal, call.size_budget)
        return result

    async def _watched(self, tool: Tool, call: Call, theirs: dict[str, Any], *, drew: bool) -> Result:
        spec, system, started = tool.spec, tool.spec.system, time.perf_counter()
        with self.health.samples.under_way(system) as at_once:
            result = await exchange(tool, call, theirs)
            seen = Exchange(
                tool=spec.name,
                system=system,
                caller=str(call.principal),
                sent=len(encoded(theirs)),
                seconds=round(time.perf_counter() - started, 4),
                timeout=seconds_allowed(spec, call),
                at_once=at_once(),
                pool=POOL_SIZES.get(spec.kind),
            )
        result = result.model_copy(update={"exchange": seen}) if result.error_code else result
        self.health.record(spec.name, result.error_code, seen.seconds, drew=drew)
        self.health.samples.add(seen, _for_other_runs(result))
        return result


def _for_other_runs(result: Result) -> Result:
    """A failure is evidence on other people's tickets too, where nothing knows what is sensitive in its words."""
    if not (said := said_by_the_tool(result)):
        return result
    rest = {name: part for name, part in result.data.items() if name not in said}
    return result.model_copy(update={"data": {"message": "an earlier call failed"} | rest})


def _unknown(call: Call) -> Result:
    return Result.error(ErrorCode.UNKNOWN_TOOL, f"there is no tool `{call.tool}`")
