"""How a tool's recent calls went."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, Self

from engine.contracts.result import CALLERS_FAULTS, Exchange, Result

SPAN = timedelta(minutes=5)
SICK_AT = 0.4
# Fewer say nothing of a rate.
ENOUGH_CALLS = 3
ToolStanding = Literal["idle", "healthy", "last_failed", "sick"]


class Outcome(NamedTuple):
    error_code: str | None
    seconds: float

    @property
    def is_fault(self) -> bool:
        """A system that turns down a bad request is working."""
        return self.error_code is not None and self.error_code not in CALLERS_FAULTS


class HourOfCalls(NamedTuple):
    """Those to one tool that ended alike."""

    tool: str
    start: datetime
    error_code: str | None
    calls: int
    milliseconds: int


class CallSample(NamedTuple):
    """One call that reached its tool."""

    # Among all calls. Many may share one time.
    order: int
    at: datetime
    tool: str
    exchange: Exchange
    failure: Result | None


@dataclass(frozen=True)
class Window:
    calls: int
    failures: int
    error_codes: dict[str, int]
    median_seconds: float
    p95_seconds: float

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Self:
        times = sorted(outcome.seconds for outcome in outcomes) or [0.0]
        codes = Counter(str(outcome.error_code) for outcome in outcomes if outcome.error_code)
        failures = sum(outcome.is_fault for outcome in outcomes)
        return cls(len(outcomes), failures, dict(codes), times[len(times) // 2], times[int(len(times) * 0.95)])

    @property
    def success_rate(self) -> float:
        return 1 - self.failures / self.calls if self.calls else 1.0

    @property
    def is_healthy(self) -> bool:
        return is_healthy(self.calls, self.failures)


def is_healthy(calls: int, failures: int) -> bool:
    return calls < ENOUGH_CALLS or failures < SICK_AT * calls


def standing_after(outcomes: Sequence[Outcome]) -> ToolStanding:
    """By a tool's last few calls, the newest first. Unlike a window, it does not heal by time alone."""
    if not outcomes:
        return "idle"
    faults = [outcome.is_fault for outcome in outcomes]
    if not faults[0]:
        return "healthy"
    return "last_failed" if is_healthy(len(faults), sum(faults)) else "sick"
