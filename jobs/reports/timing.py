"""When a report comes round, and which days it then covers."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from config.calendars import DAY
from config.reports import Covers, Report
from config.workspace import Workspace
from jobs.reports.orders import office_of, today_for
from jobs.reports.period import MAX_DAYS, Interval, Window, covered
from jobs.schedules import Occurrence, Timetable

_USUALLY_COVERS: dict[str, Covers] = {"first_of_month": "last_month", "last_of_month": "month_to_date"}


def timetable_of(workspace: Workspace, report: Report, at: str | None = None) -> Timetable:
    assert report.schedule
    moves = at and report.schedule.time_of_day
    schedule = report.schedule.moved_to(time.fromisoformat(at)) if at and moves else report.schedule
    return Timetable(schedule, office_of(workspace, report))


def _days_covered(report: Report) -> Covers | None:
    return None if isinstance(report.covers, timedelta) else report.covers


def covers_of(report: Report) -> Covers:
    assert report.schedule
    return _days_covered(report) or _USUALLY_COVERS.get(report.schedule.only, "since_last")


def period_at(workspace: Workspace, report: Report, due: Occurrence, missed: Sequence[Occurrence] = ()) -> Interval:
    """With `since_last`, it reaches back over the times that were missed just before."""
    if report.window:
        return Window.ending(due.at, report.window, office_of(workspace, report).zone)
    timetable, today = timetable_of(workspace, report), due.wall.date()
    last_time = timetable.day_before(due)
    if missed:
        # With several times a day, an earlier one on the first missed day has covered the days before it.
        had_one = timetable.latest(missed[0].at - timedelta(seconds=1))
        is_same_day = not timetable.schedule.time_of_day and had_one and had_one.wall.date() == missed[0].wall.date()
        last_time = min(last_time, missed[0].wall.date() if is_same_day else timetable.day_before(missed[0]))
    return covered(covers_of(report), today, max(last_time, today - MAX_DAYS * DAY))


def usual_period(workspace: Workspace, report: Report, now: datetime) -> Interval:
    """For when nobody names the days: yesterday, unless its issues cover something else."""
    if report.window:
        return Window.ending(now, report.window, office_of(workspace, report).zone)
    today, schedule = today_for(workspace, report, now), report.schedule
    is_daily = schedule is None or (schedule.line.endswith("* * *") and schedule.only in ("any", "working"))
    if not is_daily and (last := timetable_of(workspace, report).latest(now)):
        return period_at(workspace, report, last)
    last_open = (
        office_of(workspace, report).working_days.shifted(today, -1) if report.days == "working" else today - DAY
    )
    return covered(_days_covered(report) or "since_last", today, last_open)
