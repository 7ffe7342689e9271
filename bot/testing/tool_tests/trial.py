"""A tool's examples, its speed, and bad inputs. Only a read is ever sent to its system."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from adapters.findings import Finding, Verdict
from config import templates
from config.people import Person
from config.tools.base import Example, ToolSpec
from engine.contracts.health import Outcome
from engine.contracts.ports import Tool
from engine.contracts.request import Principal
from engine.contracts.result import Call, Result, ToolFailure
from engine.executor.exchange import checked_args, exchange
from engine.executor.kinds.http import HttpTool

_ODD_VALUES = {"empty": "", "quotes and 中文": 'O\'Brien "中文" %s ${HOME} 😀', "2,000 characters": "x" * 2000}


@dataclass
class Trial:
    tool: Tool
    person: Person
    _works: bool = False

    @property
    def spec(self) -> ToolSpec:
        return self.tool.spec

    @property
    def calls(self) -> list[Example]:
        written = [example for example in self.spec.examples if example.args is not None]
        return written or ([] if self.spec.required_args else [Example(args={})])

    def fitting_args(self) -> dict[str, Any]:
        """In the system's terms, for a stand-in."""
        try:
            return checked_args(self.spec, self.calls[0].args or {})
        except (ToolFailure, IndexError):
            return dict.fromkeys(self.spec.needed_args, "1")

    async def send(self, tool: Tool, theirs: dict[str, Any]) -> Result:
        principal = Principal(kind="person", id=self.person.id)
        origin = {"principal": principal, "caller": self.person.facts, "scopes": self.spec.scopes, "snapshot": ""}
        return await exchange(tool, Call(tool=self.spec.name, args={}, idempotency_key="test", **origin), theirs)

    async def examples(self) -> list[Finding]:
        if not self.calls:
            fix = "Add `examples: [{args: {…}}]` to its file."
            return [Finding(f"{self.spec.name} examples", "untested", "It has no example with arguments.", fix)]
        verdicts = [await self._example(example) for example in self.calls]
        self._works = self.spec.effect == "read" and all(verdict.status == "ok" for verdict in verdicts)
        return [verdict.on(f"{self.spec.name} example {number}") for number, verdict in enumerate(verdicts, 1)]

    async def paging(self) -> list[Finding]:
        """One example that shows where the next page is named is enough."""
        if not (self._works and isinstance(self.tool, HttpTool) and self.tool.spec.paging):
            return []
        strict, subject = replace(self.tool, is_test=True), f"{self.spec.name} paging"
        results = [await self.send(strict, checked_args(self.spec, example.args or {})) for example in self.calls]
        if all(result.error_code for result in results):
            return [Finding(subject, "failed", f"{results[0].error_code}: {results[0].data['message']}.")]
        return [Finding(subject, "ok", "Its list is read to the end.")]

    async def latency(self, budget: timedelta, times: int) -> list[Finding]:
        """After the examples, so that making the connection is not counted."""
        if not self._works:
            return []
        taken, subject = [], f"{self.spec.name} speed"
        for turn in range(times):
            started = time.perf_counter()
            result = await self._result(self.calls[turn % len(self.calls)].args or {})
            taken.append(time.perf_counter() - started)
            if result and result.error_code:
                return [Finding(subject, "failed", f"Call {turn + 1} of {times} failed: {result.data['message']}.")]
        p99, limit = sorted(taken)[math.ceil(times * 0.99) - 1] * 1000, budget.total_seconds() * 1000
        told = f"p99 is {p99:.0f} ms over {times} calls, and the budget {limit:.0f} ms."
        return [
            Finding(subject, "failed", told, "Speed it up, or raise --p99.")
            if p99 > limit
            else Finding(subject, "ok", told)
        ]

    async def bad_inputs(self) -> list[Finding]:
        subject, tried, broken = f"{self.spec.name} bad inputs", 0, []
        for what, args in self._spoilt() if self._works else ():
            result, tried = await self._result(args), tried + 1
            if result and Outcome(result.error_code, 0).is_fault:
                broken.append(f"{what}: {result.data['message']}")
        if broken:
            fix = "Describe what it takes in `input`, so that Errand refuses these itself."
            return [Finding(subject, "failed", f"It breaks on {'; '.join(broken[:3])}.", fix)]
        return [Finding(subject, "ok", "Each is refused or answered, and none breaks it.")] if tried else []

    async def _result(self, args: dict[str, Any]) -> Result | None:
        """None for a write that would have been sent."""
        try:
            theirs = checked_args(self.spec, args)
        except ToolFailure as failure:
            return failure.result
        return await self.send(self.tool, theirs) if self.spec.effect == "read" else None

    async def _example(self, example: Example) -> Verdict:
        if (result := await self._result(example.args or {})) is None:
            return Verdict("ok", "Its arguments fit. It is a write, so it was not sent.")
        if result.error_code:
            return Verdict("failed", f"{result.error_code}: {result.data['message']}.")
        try:
            if example.expect and not templates.holds(example.expect, {"result": result.data}):
                return Verdict(
                    "failed", f"`{example.expect}` does not hold.", "See the result with `errand tools call`."
                )
        except templates.TemplateFault as fault:
            return Verdict("failed", f"{fault}.", "See the result with `errand tools call`.")
        return Verdict("ok", "It answers as expected.")

    def _spoilt(self) -> Iterator[tuple[str, dict[str, Any]]]:
        good = self.calls[0].args or {}
        for name, value in good.items():
            yield f"no `{name}`", {other: value for other, value in good.items() if other != name}
            yield f"`{name}` of another type", good | {name: -1 if isinstance(value, str) else "text"}
            if isinstance(value, str):
                yield from ((f"`{name}` ({what})", good | {name: odd}) for what, odd in _ODD_VALUES.items())
