"""What a source is asked for, so that it gives the rows of some intervals."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any
from zoneinfo import ZoneInfo

from config.calendars import DAY
from config.reports import Report
from config.tools.sql import SQL_PARAMETER
from jobs.reports.period import Interval, days_around


def source_args(report: Report, task_id: str, intervals: Sequence[Interval], zone: ZoneInfo) -> dict[str, Any]:
    source, days = report.reads[task_id], days_around(intervals)
    # A source may cut its days in another zone than the report's, so it is asked for one more at each end.
    margin = DAY if task_id in report.row_sources else 0 * DAY
    moments = [moment.astimezone(UTC) for interval in intervals for moment in interval.bounds(zone)]
    exact = {"since": min(moments), "until": max(moments)}
    used = {name: moment for name, moment in exact.items() if name in SQL_PARAMETER.findall(source.sql or "")}
    return used | source.args | {"start": days.start - margin, "end": days.end + margin}
