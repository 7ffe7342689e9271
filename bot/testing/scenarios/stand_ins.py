"""Tools that fail or answer as a scenario says, and the record of what was called."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Any

from config.scenarios import ScenarioStep
from config.tools.base import ToolSpec
from config.tools.sql import SqlToolSpec
from engine.contracts.ports import Tool
from engine.contracts.result import Call, ErrorCode, Result, ToolFailure
from engine.executor.bus import Bus


@dataclass(frozen=True)
class Limits:
    # Whether a tool with `sandbox: true` really writes, though not to a copy.
    uses_sandboxes: bool = True
    # The only tools that are really called.
    tools: Collection[str] | None = None


NO_LIMITS = Limits()


@dataclass
class _Cue:
    step: ScenarioStep
    calls_left: int | None


class Script:
    def __init__(self, copied_databases: Collection[str], limits: Limits = NO_LIMITS) -> None:
        # The arguments of each call, as its workflow gave them, by tool.
        self.calls: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._cues: dict[str, list[_Cue]] = defaultdict(list)
        self._copied, self._limits = copied_databases, limits
        # The reads that the limits have kept from being made.
        self.withheld: list[str] = []

    def add(self, tool: str, step: ScenarioStep) -> None:
        """It follows those that last a number of calls, and replaces one that lasts until mended."""
        self._cues[tool] = [*(cue for cue in self._cues[tool] if cue.calls_left), _Cue(step, step.times)]

    def mend(self, tool: str) -> None:
        self._cues[tool].clear()

    def stand_in(self, tool: Tool, args: dict[str, Any]) -> Tool:
        spec = tool.spec
        on_a_copy = isinstance(spec, SqlToolSpec) and spec.database in self._copied
        is_allowed = self._limits.tools is None or spec.name in self._limits.tools
        may_run = is_allowed and (spec.effect == "read" or (spec.sandbox and self._limits.uses_sandboxes) or on_a_copy)
        is_withheld = spec.effect == "read" and not is_allowed

        async def answer(call: Call) -> object:
            self.calls[spec.name].append(args)
            step = self._take(spec.name)
            if step is None and is_withheld:
                self.withheld.append(spec.name)
                raise ToolFailure(ErrorCode.FORBIDDEN, "it is not granted to whoever is trying this")
            if step is None:
                # Only if another call took the last cue since the bus let this one through.
                return await tool(call) if may_run else {}
            if not step.fails:
                return step.answers
            if step.went_through and may_run:
                await tool(call)
            raise ToolFailure(ErrorCode(step.fails), "the scenario makes it fail")

        # The bus simulates any other write, and never calls it.
        is_harmless = may_run or bool(self._cues[spec.name])
        return _StandIn(spec.model_copy(update={"sandbox": is_harmless}), answer)

    def _take(self, tool: str) -> ScenarioStep | None:
        if not (cues := self._cues[tool]):
            return None
        if (cue := cues[0]).calls_left:
            cue.calls_left -= 1
            if not cue.calls_left:
                cues.pop(0)
        return cue.step


@dataclass(frozen=True)
class _StandIn:
    spec: ToolSpec
    answer: Callable[[Call], Awaitable[object]]

    async def __call__(self, call: Call) -> object:
        return await self.answer(call)


class ScriptedBus(Bus):
    """Only the tool is replaced, so permissions, schemas, mappings, health and backups work as they always do."""

    def __init__(self, script: Script, *parts: Any, **options: Any) -> None:
        super().__init__(*parts, **options)
        self._script = script

    async def _made(self, tool: Tool, call: Call) -> Result:
        result = await super()._made(self._script.stand_in(tool, call.args), call)
        if result.simulated:
            self._script.calls[call.tool].append(call.args)
        return result
