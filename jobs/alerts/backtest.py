"""How often an alert would have fired lately. It works on a state of its own, so nothing is stored or sent."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

from config.calendars import DAY
from engine.contracts.alert import AlertState, Reading
from engine.contracts.result import Call, Result
from jobs.alerts.machine import Check
from jobs.alerts.reader import Reader
from jobs.alerts.watch import Watch

# A check every minute would be too many windows to work out while someone waits.
_SHORTEST_STEP = timedelta(minutes=5)
_MOST_READINGS = 100_000


def days_tested(watch: Watch) -> int:
    return 28 if watch.alert.is_daily else 7


async def times_fired(watch: Watch, call: Callable[[Call], Awaitable[Result]], now: datetime) -> int | None:
    """The number of its cards. None where that would take many queries, or too long. Raises Unreadable."""
    alert = watch.alert
    if alert.unusual or any(watch.report.reads[task_id].promql for task_id in watch.measure.tasks):
        return None
    step = DAY if alert.is_daily else max(alert.interval, min(_SHORTEST_STEP, alert.length))
    steps = days_tested(watch) * DAY // step
    ends = list(dict.fromkeys(watch.end_at(now - step * back) for back in reversed(range(steps))))
    readings = await Reader(watch, call).past_readings(ends, _MOST_READINGS)
    return None if readings is None else await asyncio.to_thread(_cards, watch, ends, readings)


def _cards(watch: Watch, ends: list[datetime], readings: list[list[Reading]]) -> int:
    state = AlertState(watch.id, watch.report.name, watch.name, 0)
    checks = zip(ends, readings, strict=True)
    return sum(len(Check(state, watch.alert, end, end).read(found).fired) for end, found in checks)
