"""Where each report stands: when it next goes out, and how its last posts went."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from config.reports import Report
from config.workspace import Workspace
from engine.state.repositories.editions import Posting
from engine.state.repositories.schedules import Terms
from engine.state.store import Store
from jobs.reports.subscriptions import subscriptions_to
from jobs.reports.timing import timetable_of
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
    return [due.at.astimezone(timetable.office.zone) for due in islice(timetable.after(after), _TIMES_SHOWN)]


async def overview(workspace: Workspace, store: Store, now: datetime) -> list[ReportState]:
    stored, found = await store.subscriptions.all(), []
    for report in workspace.definitions.reports.values():
        last, destinations = await store.issues.last_postings(report.name), []
        for name, subscription in subscriptions_to(workspace, report, stored).items():
            is_due = report.schedule and subscription.state == "on"
            times = (
                next_times(timetable_of(workspace, report, subscription.at), max(now, subscription.since))
                if is_due
                else []
            )
            destinations.append(DestinationState(name, subscription.state, next(iter(times), None), last.get(name)))
        times = next_times(timetable_of(workspace, report), now) if report.schedule else []
        found.append(ReportState(report, times, destinations))
    return found


async def overdue_reports(workspace: Workspace, store: Store, now: datetime) -> dict[str, timedelta]:
    """For each scheduled report: how long ago it was due at a destination that has not had it."""
    stored, since, found = await store.subscriptions.all(), await store.schedules.all(), {}
    for report in (report for report in workspace.definitions.reports.values() if report.schedule):
        last, late = await store.issues.last_postings(report.name), [timedelta(0)]
        built = [stored.issue.at for stored in await store.issues.newest(1, report.name)]
        # The last time that it came round, or else when its schedule came into force.
        in_force = since.get(Terms(report.name, timetable_of(workspace, report).key), now)
        for name, subscription in subscriptions_to(workspace, report, stored).items():
            due = timetable_of(workspace, report, subscription.at).latest(now)
            if (
                subscription.state != "on"
                or due is None
                or due.at < (subscription.since if subscription.at else max(subscription.since, in_force))
            ):
                continue
            posting = last.get(name) if name in last and last[name].at >= due.at else None
            # One that is posted only with exceptions has done its duty by being built.
            is_quiet = report.post == "exceptions" and not posting and any(at >= due.at for at in built)
            late += [] if is_quiet or (posting and posting.status == "sent") else [now - due.at]
        found[report.name] = max(late)
    return found
