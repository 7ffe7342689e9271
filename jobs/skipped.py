"""What an owner is told of the times that a schedule missed."""

from config.calendars import DAY
from config.reports import Report
from config.text import Text
from config.workspace import Workspace
from engine.contracts.edition import Order
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from jobs.reports.formats import format_moment, format_period
from jobs.reports.period import Period
from jobs.reports.timing import covers_of, period_at
from jobs.schedules import Occurrence

_SKIPPED_WORKFLOW = _(
    "Errand was not running when the schedule “{name}” came round, so it made no request for: {times}. "
    "Make any that are still needed yourself."
)
_SKIPPED_REPORT = _("Errand was not running when “{title}” was due, so {groups} did not get it for: {times}. {remedy}")
_IS_COVERED = _("The issue for {period} covers those days.")
_SEND_BY_HAND = _(
    "To post the days that were left out, run `errand report run {name} --date {first} --to {last} --send`."
)
_MANY_TIMES = _("{count:,} times from {first} to {last}")
_MOST_TIMES_NAMED = 6


def skipped_workflow(name: str, missed: list[Occurrence]) -> Text:
    return _SKIPPED_WORKFLOW.format(name=name, times=_times(missed))


def skipped_report(workspace: Workspace, report: Report, order: Order, missed: list[Occurrence]) -> Text:
    """`order` is that of the issue which goes out in their place."""
    first, last = (period_at(workspace, report, due) for due in (missed[0], missed[-1]))
    remedy = _IS_COVERED.format(period=format_period(Period.of(order)))
    if report.window:
        remedy = Text.same("")
    elif first.first_day < order.start and covers_of(report) != "since_last":
        remedy = _SEND_BY_HAND.format(name=report.name, first=first.start, last=min(last.last_day, order.start - DAY))
    groups = ", ".join(group.name for group in order.destinations)
    return _SKIPPED_REPORT.format(title=report.title, groups=groups, times=_times(missed), remedy=remedy)


def _times(missed: list[Occurrence]) -> Text:
    if len(missed) <= _MOST_TIMES_NAMED:
        return COMMA.join(format_moment(due.wall) for due in missed)
    first, last = format_moment(missed[0].wall), format_moment(missed[-1].wall)
    return _MANY_TIMES.format(count=len(missed), first=first, last=last)
