"""Errand's own runs, as a source for reports: one row for each that concluded."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any

from config.reports import REPORT_SCOPE
from config.tools.base import ToolSpec
from engine.contracts.result import Call
from engine.contracts.run_stats import RunStats

if TYPE_CHECKING:
    from engine.state.store import Store

ACTIVITY = ToolSpec(
    name="errand-activity",
    description="Errand's concluded runs, in numbers",
    kind="built-in",
    effect="read",
    scopes=[REPORT_SCOPE],
    timeout=timedelta(minutes=10),
)


def row_of(tally: RunStats) -> dict[str, Any]:
    counts = tally.counts
    return {
        "at": tally.at.isoformat(),
        "workflow": tally.workflow or "?",
        "conclusion": tally.status,
        "runs": 1,
        "succeeded": int(not tally.has_failed),
        "needed_a_person": int(counts.tickets > 0),
        "retried": int(counts.retries > 0),
        "degraded": int(tally.is_degraded),
        "hops": counts.calls,
        "minutes": round(tally.seconds / 60, 3),
        "approvals": tally.approvals,
        "approval_hours": round(tally.approval_seconds / 3600, 4),
        "incidents": counts.incidents,
        "incident_hours": round(counts.incident_seconds / 3600, 4),
        "confirmations": int(tally.was_understood is not None),
        "confirmed_first": int(bool(tally.was_understood)),
        "routed": tally.routed,
        "routed_well": tally.routed_well,
        "advised": counts.advised,
        "advice_helped": counts.helped,
        "diagnoses": counts.diagnoses,
        "confidence": round(counts.confidence, 4),
    }


@dataclass(frozen=True)
class Activity:
    open_store: Callable[[], AbstractAsyncContextManager[Store]]
    spec = ACTIVITY

    async def __call__(self, call: Call) -> object:
        start, end = (
            datetime.combine(date.fromisoformat(str(call.args[edge])), time(), UTC) for edge in ("start", "end")
        )
        async with self.open_store() as store:
            return [row_of(stats) async for stats in store.run_stats.between(start, end) if stats.status != "running"]
