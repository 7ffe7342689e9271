"""What a source is asked for, so that it gives the rows of some intervals."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from config.calendars import DAY
from config.reports import Report
from config.tools.sql import SQL_PARAMETER
from jobs.reports.period import Interval, days_around


def source_args(report: Report, task_id: str, intervals: Sequence[Interval], zone: ZoneInfo) -> dict[str, Any]:
    source, days = report.reads[task_id], days_around(intervals)
    if source.promql:
        pieces = _disjoint(intervals, zone) if source.step else sorted(exact_bounds(intervals, zone))
        return {"pieces": [list(piece) for piece in pieces]}
    # A source may cut its days in another zone than the report's, so it is asked for one more at each end.
    margin = DAY if task_id in report.row_sources else 0 * DAY
    moments = [moment.astimezone(UTC) for interval in intervals for moment in interval.bounds(zone)]
    exact = {"since": min(moments), "until": max(moments)}
    used = {name: moment for name, moment in exact.items() if name in SQL_PARAMETER.findall(source.sql or "")}
    return used | source.args | {"start": days.start - margin, "end": days.end + margin}


def exact_bounds(intervals: Sequence[Interval], zone: ZoneInfo) -> set[tuple[datetime, datetime]]:
    """Those for which an instant query is evaluated: of each interval, and of each of its days."""
    return {one.bounds(zone) for interval in intervals for one in (interval, *interval.units)}


def _disjoint(intervals: Sequence[Interval], zone: ZoneInfo) -> list[tuple[datetime, datetime]]:
    """Each day and each window is made of whole pieces, and no moment is in two."""
    units = {unit.bounds(zone) for interval in intervals for unit in interval.units}
    opened = dict.fromkeys(sorted({edge for unit in units for edge in unit}), 0)
    for start, end in units:
        opened[start] += 1
        opened[end] -= 1
    pieces, depth = [], 0
    for start, end in pairwise(opened):
        depth += opened[start]
        if depth:
            pieces.append((start, end))
    return pieces
