"""When a report comes round, and which days it then covers."""

from datetime import datetime, time

from config.calendars import DAY
from config.reports import Covers, Report
from config.workspace import Workspace
from jobs.reports.orders import office_of, today_for
from jobs.reports.period import Period, covered
from jobs.schedules import Occurrence, Timetable

_USUALLY_COVERS: dict[str, Covers] = {"first_of_month": "last_month", "last_of_month": "month_to_date"}


def timetable_of(workspace: Workspace, report: Report, at: str | None = None) -> Timetable:
    assert report.schedule
    moves = at and report.schedule.time_of_day
    schedule = report.schedule.moved_to(time.fromisoformat(at)) if at and moves else report.schedule
    return Timetable(schedule, office_of(workspace, report))


def period_at(workspace: Workspace, report: Report, due: Occurrence) -> Period:
    timetable = timetable_of(workspace, report)
    covers = report.covers or _USUALLY_COVERS.get(timetable.schedule.only, "since_last")
    return covered(covers, due.wall.date(), timetable.day_before(due))


def usual_period(workspace: Workspace, report: Report, now: datetime) -> Period:
    """For when nobody names the days: yesterday, unless its issues cover something else."""
    today, schedule = today_for(workspace, report, now), report.schedule
    is_daily = schedule is None or (schedule.line.endswith("* * *") and schedule.only in ("any", "working"))
    if not is_daily and (last := timetable_of(workspace, report).latest(now)):
        return period_at(workspace, report, last)
    last_open = (
        office_of(workspace, report).working_days.shifted(today, -1) if report.days == "working" else today - DAY
    )
    return covered(report.covers or "since_last", today, last_open)
