"""Where each report stands: when it next goes out, and how its last posts went."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from config.reports import Report
from config.workspace import Workspace
from engine.state.issues import Posting
from engine.state.store import Store
from jobs.agenda import timetable_of
from jobs.reports.subscriptions import subscriptions_to
from jobs.schedules import Timetable

_TIMES_SHOWN = 3


@dataclass(frozen=True)
class DestinationState:
    name: str
    state: str
    next_at: datetime | None
    last: Posting | None


@dataclass(frozen=True)
class ReportState:
    report: Report
    next_times: list[datetime]
    destinations: list[DestinationState]


def next_times(timetable: Timetable, after: datetime) -> list[datetime]:
    return [one.at.astimezone(timetable.office.zone) for one in islice(timetable.after(after), _TIMES_SHOWN)]


async def overview(workspace: Workspace, store: Store, now: datetime) -> list[ReportState]:
    stored, found = await store.subscriptions.all(), []
    for report in workspace.definitions.reports.values():
        last, destinations = await store.issues.last_postings(report.name), []
        for name, one in subscriptions_to(workspace, report, stored).items():
            is_due = report.schedule and one.state == "on"
            times = next_times(timetable_of(workspace, report, one.at), max(now, one.since)) if is_due else []
            destinations.append(DestinationState(name, one.state, next(iter(times), None), last.get(name)))
        times = next_times(timetable_of(workspace, report), now) if report.schedule else []
        found.append(ReportState(report, times, destinations))
    return found
