"""Live evidence: which of the graph's signs hold for one failed call, each with its figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from statistics import median

from engine.contracts.health import ENOUGH_CALLS, CallSample
from engine.contracts.result import ErrorCode, Exchange, Result

Found = Iterator[tuple[str, dict[str, object]]]

# How many of a tool's calls are searched for the start of the trouble.
_EPISODE_CALLS = 12
_BURST, _MINUTE = timedelta(seconds=10), timedelta(minutes=1)
_BURST_CALLS, _TIMES_THE_USUAL = 5, 3
_LARGE_BYTES, _LARGE_ANYWHERE_BYTES = 2000, 20_000
# Of the timeout.
_SLOW, _QUICK = 0.4, 0.2
_LONG_WAIT_SECONDS = 120
# A busy system, a limiter and a gateway with nothing behind it all answer with these.
_AMBIGUOUS_STATUSES = (503, 504)
# An outage is only the best guess while nothing else is known, so any sign but these takes its place.
_SAY_NOTHING = {"web_page", "signed", "alone", "rate_low", "usual_size", "worked_before"}
_BROKEN = (ErrorCode.TIMEOUT, ErrorCode.CONNECTION_LOST)


def signs_of(tool: str, result: Result, recent: Sequence[CallSample]) -> dict[str, dict[str, object]]:
    signs: dict[str, dict[str, object]] = {mark: {} for mark in (result.clues.marks if result.clues else [])}
    if (seconds := result.data.get("retry_after")) is not None:
        signs |= {"retry_after": {"seconds": seconds}} | ({"long_wait": {}} if seconds >= _LONG_WAIT_SECONDS else {})
    if result.exchange:
        case = _Case(tool, result, result.exchange, recent)
        for test in (case.history, case.neighbours, case.load, case.size, case.speed):
            signs |= dict(test())
    if result.clues and result.clues.status in _AMBIGUOUS_STATUSES and signs.keys() <= _SAY_NOTHING:
        signs["no_reason"] = {}
    return signs


@dataclass(frozen=True)
class _Case:
    tool: str
    result: Result
    exchange: Exchange
    recent: Sequence[CallSample]

    @cached_property
    def own(self) -> list[CallSample]:
        return [sample for sample in self.recent if sample.tool == self.tool]

    @cached_property
    def on_system(self) -> list[CallSample]:
        return [sample for sample in self.recent if sample.exchange.system == self.exchange.system]

    @cached_property
    def onset(self) -> int:
        alike = [sample.order for sample in self.own[-_EPISODE_CALLS:] if self._is_alike(sample)]
        return min(alike, default=self.recent[-1].order + 1 if self.recent else 0)

    def history(self) -> Found:
        since = [sample for sample in self.own if sample.order >= self.onset]
        last_success = max((sample.order for sample in self.own if not sample.failure), default=-1)
        streak = [sample for sample in self.own if sample.order > last_success]
        worked = [sample for sample in since if not sample.failure]
        if len(streak) >= ENOUGH_CALLS:
            yield "keeps_failing", {"count": len(streak)}
        if len(people := {sample.exchange.caller for sample in streak if self._is_alike(sample)}) > 1:
            yield "everyone_fails", {"count": len(people)}
        failed_for = {sample.exchange.caller for sample in since if self._is_alike(sample)}
        if (
            worked
            and failed_for == {self.exchange.caller}
            and not failed_for & {sample.exchange.caller for sample in worked}
        ):
            yield "only_this_caller", {"count": len(worked)}
        # A lone failure long before a run of them is something else.
        elif worked and not (len(streak) >= ENOUGH_CALLS and len(since) - len(worked) - len(streak) <= 1):
            yield "comes_and_goes", {"count": len(worked)}
        if before := sum(not sample.failure and sample.order < self.onset for sample in self.own):
            yield "worked_before", {"count": before}
        elif last_success < 0 and len(streak) >= ENOUGH_CALLS:
            yield "never_worked", {"count": len(streak)}

    def neighbours(self) -> Found:
        since = [sample for sample in self.recent if sample.order >= self.onset]
        near = [
            sample for sample in since if sample.tool != self.tool and sample.exchange.system == self.exchange.system
        ]
        failed = [sample for sample in near if sample.failure]
        if near and len(failed) * 3 >= len(near) * 2:
            yield "system_fails", {"system": self.exchange.system, "tools": _tools(failed)}
        elif near and len(failed) * 3 <= len(near):
            yield (
                "system_works",
                {"system": self.exchange.system, "tools": _tools([sample for sample in near if not sample.failure])},
            )
        broken = [sample for sample in since if sample.failure and sample.failure.error_code in _BROKEN]
        if len(far := [sample for sample in broken if sample.exchange.system != self.exchange.system]) > 1:
            yield "others_fail", {"tools": _tools(far)}
        here = [
            sample.failure for sample in broken if sample.failure and sample.exchange.system == self.exchange.system
        ]
        if len({failure.error_code for failure in here}) > 1:
            yield "mixed_failures", {}

    def load(self) -> Found:
        at_once, pool = self.exchange.at_once, self.exchange.pool
        if at_once >= ENOUGH_CALLS:
            yield "crowded", {"count": at_once}
        elif at_once == 1:
            yield "alone", {}
        if pool and at_once > pool:
            yield "pool_full", {"count": pool}
        # As it was when the trouble began: the retries that follow are its effect.
        if not (began := next((sample.at for sample in self.own if sample.order >= self.onset), None)):
            return
        burst = sum(began - _BURST < sample.at <= began for sample in self.on_system)
        earlier = [sample.at for sample in self.on_system if sample.at <= began - _BURST]
        usual = len(earlier) * _BURST / max(began - min(earlier), _MINUTE) if earlier else 0
        if burst >= max(_BURST_CALLS, _TIMES_THE_USUAL * usual):
            yield "rate_high", {"count": burst}
        elif (count := sum(began - _MINUTE < sample.at <= began for sample in self.on_system)) < ENOUGH_CALLS:
            yield "rate_low", {"count": count}

    def size(self) -> Found:
        sent, most = (
            self.exchange.sent,
            max((sample.exchange.sent for sample in self.own if not sample.failure), default=0),
        )
        if sent >= (max(_LARGE_BYTES, _TIMES_THE_USUAL * most) if most else _LARGE_ANYWHERE_BYTES):
            yield "larger", {"size": f"{sent:,}", "most": f"{most:,}"}
        elif sent <= max(most, _LARGE_BYTES // 2):
            yield "usual_size", {"size": f"{sent:,}"}

    def speed(self) -> Found:
        worked = [sample for sample in self.on_system if not sample.failure]
        since = [sample for sample in worked if sample.order >= self.onset]
        # Those just before the first failure count too: a system slows down before it stops answering.
        if not (latest := since[-5:] or worked[-1:]):
            return
        share = median(sample.exchange.seconds / sample.exchange.timeout for sample in latest)
        if share >= _SLOW:
            took = median(sample.exchange.seconds for sample in latest)
            yield "slowing", {"took": f"{took:.2g}", "limit": f"{self.exchange.timeout:g}"}
        elif since and share <= _QUICK:
            yield "otherwise_quick", {}

    def _is_alike(self, other: CallSample) -> bool:
        if other.failure is None:
            return False
        both = (other.failure, self.result)
        return all(failure.error_code in _BROKEN for failure in both) or other.failure.codes == self.result.codes


def _tools(sightings: list[CallSample]) -> str:
    return ", ".join(sorted({sample.tool for sample in sightings})[:5])
