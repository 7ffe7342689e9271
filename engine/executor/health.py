"""How each tool's recent calls went, and how many more a sick one may get. Losing this loses only evidence."""

import json
from collections import defaultdict, deque
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from config.tools.base import ToolSpec
from engine.contracts.health import SPAN, Outcome, Window, is_healthy
from engine.contracts.ports import Clock
from engine.contracts.result import ErrorCode
from engine.executor.call_samples import CallSamples
from engine.local_tier import LocalTier

MAX_CALLS_KEPT = 1000
SUCCESSES_TO_RECOVER = 2
_SILENT_SECONDS = 30


@dataclass
class _Record:
    calls: deque[tuple[datetime, Outcome]] = field(default_factory=deque)
    failures: int = 0
    failed_at: float = 0
    recovered_at: float = 0
    # When each call that drew on the retry budget was let through. One that succeeds is given back.
    drawn: list[datetime] = field(default_factory=list)
    last_tried: datetime | None = None
    successes_in_a_row: int = 0


class RecentCalls:
    def __init__(self, clock: Clock) -> None:
        self.clock, self.samples = clock, CallSamples(clock)
        self._records: dict[str, _Record] = defaultdict(_Record)
        # Each other worker's calls, failures and last failure, by tool.
        self._others: dict[str, list[tuple[int, int, float]]] = {}

    def record(self, tool: str, error_code: ErrorCode | None, seconds: float, *, drew: bool = False) -> None:
        record, outcome = self._records[tool], Outcome(error_code, seconds)
        record.successes_in_a_row = 0 if outcome.is_fault else record.successes_in_a_row + 1
        record.last_tried = self.clock.now() if outcome.is_fault else None
        if drew and record.drawn and not outcome.is_fault:
            record.drawn.pop()
        if drew and record.successes_in_a_row >= SUCCESSES_TO_RECOVER and not self.is_healthy(tool):
            record.calls.clear()
            record.drawn.clear()
            record.failures, record.recovered_at = 0, self.clock.now().timestamp()
        record.calls.append((self.clock.now(), outcome))
        if outcome.is_fault:
            record.failures, record.failed_at = record.failures + 1, self.clock.now().timestamp()
        self._current(tool)

    def is_healthy(self, tool: str) -> bool:
        """By all workers' calls, but for failures from before this one saw it recover."""
        record = self._current(tool)
        calls, failures = len(record.calls), record.failures
        for their_calls, their_failures, failed_at in self._others.get(tool, ()):
            if not 0 < failed_at <= record.recovered_at:
                calls, failures = calls + their_calls, failures + their_failures
        return is_healthy(calls, failures)

    async def share(self, shared: LocalTier, worker: str) -> None:
        now = self.clock.now().timestamp()
        records = {tool: self._current(tool) for tool in self._records}
        own = {tool: [len(mine.calls), mine.failures, mine.failed_at] for tool, mine in records.items() if mine.calls}
        said = {
            name: json.loads(written) for name, written in (await shared.fields("health")).items() if name != worker
        }
        gone = {name for name, (at, _) in said.items() if at < now - _SILENT_SECONDS}
        await shared.put("health", dict.fromkeys(gone) | {worker: json.dumps([now, own])}, SPAN.total_seconds())
        self._others = defaultdict(list)
        for name in said.keys() - gone:
            for tool, counts in said[name][1].items():
                self._others[tool].append(counts)

    def _current(self, tool: str) -> _Record:
        record, since = self._records[tool], self.clock.now() - SPAN
        while record.calls and (record.calls[0][0] <= since or len(record.calls) > MAX_CALLS_KEPT):
            record.failures -= record.calls.popleft()[1].is_fault
        return record

    def window(self, tool: str) -> Window:
        """It changes nothing and reads a copy, since the finder asks from a thread while the loop records calls."""
        record, since = self._records.get(tool), self.clock.now() - SPAN
        calls = record.calls.copy() if record else ()
        return Window.of([outcome for at, outcome in calls if at > since])

    def is_probe_due(self, spec: ToolSpec) -> bool:
        """Half of the budget is spread out over the five minutes, so that a recovery is noticed in time."""
        last = self._records[spec.name].last_tried
        return last is None or self.clock.now() - last >= _probe_every(spec)

    def draw(self, spec: ToolSpec) -> bool:
        """Takes one call from the tool's retry budget, if there is one to take."""
        record, now = self._records[spec.name], self.clock.now()
        record.drawn = [at for at in record.drawn if at > now - SPAN]
        may_burst = len(record.drawn) < spec.retry_budget / 2
        if not (may_burst or (self.is_probe_due(spec) and len(record.drawn) < spec.retry_budget)):
            return False
        record.drawn.append(now)
        record.last_tried = now
        return True


def _probe_every(spec: ToolSpec) -> timedelta:
    return SPAN / max(1, spec.retry_budget // 2)
