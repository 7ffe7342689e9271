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
        return [one for one in self.recent if one.tool == self.tool]

    @cached_property
    def on_system(self) -> list[CallSample]:
        return [one for one in self.recent if one.exchange.system == self.exchange.system]

    @cached_property
    def onset(self) -> int:
        alike = [one.order for one in self.own[-_EPISODE_CALLS:] if self._is_alike(one)]
        return min(alike, default=self.recent[-1].order + 1 if self.recent else 0)

    def history(self) -> Found:
        since = [one for one in self.own if one.order >= self.onset]
        last_success = max((one.order for one in self.own if not one.failure), default=-1)
        streak = [one for one in self.own if one.order > last_success]
        worked = [one for one in since if not one.failure]
        if len(streak) >= ENOUGH_CALLS:
            yield "keeps_failing", {"count": len(streak)}
        if len(people := {one.exchange.caller for one in streak if self._is_alike(one)}) > 1:
            yield "everyone_fails", {"count": len(people)}
        failed_for = {one.exchange.caller for one in since if self._is_alike(one)}
        if worked and failed_for == {self.exchange.caller} and not failed_for & {one.exchange.caller for one in worked}:
            yield "only_this_caller", {"count": len(worked)}
        # A lone failure long before a run of them is something else.
        elif worked and not (len(streak) >= ENOUGH_CALLS and len(since) - len(worked) - len(streak) <= 1):
            yield "comes_and_goes", {"count": len(worked)}
        if before := sum(not one.failure and one.order < self.onset for one in self.own):
            yield "worked_before", {"count": before}
        elif last_success < 0 and len(streak) >= ENOUGH_CALLS:
            yield "never_worked", {"count": len(streak)}

    def neighbours(self) -> Found:
        since = [one for one in self.recent if one.order >= self.onset]
        near = [one for one in since if one.tool != self.tool and one.exchange.system == self.exchange.system]
        failed = [one for one in near if one.failure]
        if near and len(failed) * 3 >= len(near) * 2:
            yield "system_fails", {"system": self.exchange.system, "tools": _tools(failed)}
        elif near and len(failed) * 3 <= len(near):
            yield (
                "system_works",
                {"system": self.exchange.system, "tools": _tools([one for one in near if not one.failure])},
            )
        broken = [one for one in since if one.failure and one.failure.error_code in _BROKEN]
        if len(far := [one for one in broken if one.exchange.system != self.exchange.system]) > 1:
            yield "others_fail", {"tools": _tools(far)}
        here = [one.failure for one in broken if one.failure and one.exchange.system == self.exchange.system]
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
        if not (began := next((one.at for one in self.own if one.order >= self.onset), None)):
            return
        burst = sum(began - _BURST < one.at <= began for one in self.on_system)
        earlier = [one.at for one in self.on_system if one.at <= began - _BURST]
        usual = len(earlier) * _BURST / max(began - min(earlier), _MINUTE) if earlier else 0
        if burst >= max(_BURST_CALLS, _TIMES_THE_USUAL * usual):
            yield "rate_high", {"count": burst}
        elif (count := sum(began - _MINUTE < one.at <= began for one in self.on_system)) < ENOUGH_CALLS:
            yield "rate_low", {"count": count}

    def size(self) -> Found:
        sent, most = self.exchange.sent, max((one.exchange.sent for one in self.own if not one.failure), default=0)
        if sent >= (max(_LARGE_BYTES, _TIMES_THE_USUAL * most) if most else _LARGE_ANYWHERE_BYTES):
            yield "larger", {"size": f"{sent:,}", "most": f"{most:,}"}
        elif sent <= max(most, _LARGE_BYTES // 2):
            yield "usual_size", {"size": f"{sent:,}"}

    def speed(self) -> Found:
        worked = [one for one in self.on_system if not one.failure]
        since = [one for one in worked if one.order >= self.onset]
        # Those just before the first failure count too: a system slows down before it stops answering.
        if not (latest := since[-5:] or worked[-1:]):
            return
        share = median(one.exchange.seconds / one.exchange.timeout for one in latest)
        if share >= _SLOW:
            took = median(one.exchange.seconds for one in latest)
            yield "slowing", {"took": f"{took:.2g}", "limit": f"{self.exchange.timeout:g}"}
        elif since and share <= _QUICK:
            yield "otherwise_quick", {}

    def _is_alike(self, other: CallSample) -> bool:
        if other.failure is None:
            return False
        both = (other.failure, self.result)
        return all(one.error_code in _BROKEN for one in both) or other.failure.codes == self.result.codes


def _tools(sightings: list[CallSample]) -> str:
    return ", ".join(sorted({one.tool for one in sightings})[:5])
