"""Starting what is due: scheduled reports and workflows, and new tries at reports that lacked data.

Each start has an id that every worker would give it, so the inbox takes it once.
"""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from config.calendars import DAY
from config.fields import Text
from config.people import Person
from config.reports import Report
from config.schedules import ScheduledWorkflow
from config.workspace import Workspace
from engine.collaboration.notices import to_each
from engine.contracts.delivery import Delivery
from engine.contracts.issue import Issue, Subscription
from engine.contracts.plan import Plan
from engine.contracts.ports import Clock, Inbox, NotStored
from engine.contracts.request import Job, Principal
from engine.faults import describe_fault
from engine.runtime.machine.step import reply_id
from engine.state.schedules import Terms
from engine.state.store import Store
from jobs.calendars import calendars_ending
from jobs.reports.orders import order_for
from jobs.reports.pipeline import next_try
from jobs.reports.planning import plan_again, plan_report
from jobs.reports.subscriptions import subscriptions_to
from jobs.reports.timing import period_at, timetable_of
from jobs.schedules import Occurrence, Timetable

log = logging.getLogger(__name__)

# Short sleeps follow new subscriptions, a clock that is adjusted, and a machine that was suspended.
_LONGEST_SLEEP = timedelta(seconds=10)
_NOT_STARTED = Text(
    en="The schedule “{name}” could not start its request: {reason}", zh="定时任务“{name}”未能发起：{reason}"
)

# Gives the plan, or why there is none.
PlanWorkflow = Callable[[Principal, ScheduledWorkflow], Awaitable[Plan | str]]


@dataclass(frozen=True)
class Entry:
    name: str
    timetable: Timetable
    start: Callable[[str, Occurrence], Awaitable[None]]
    # Left out, it is in force from when it is first seen.
    since: datetime | None = None

    @property
    def terms(self) -> Terms:
        """A group that moves its own time has a new entry, which may owe it today's. An edited file has none."""
        own = f" {self.timetable.schedule.time_of_day} {self.since.timestamp()}" if self.since else ""
        return Terms(self.name + own, self.timetable.key)


def workflow_timetable(workspace: Workspace, scheduled: ScheduledWorkflow) -> Timetable:
    owner, offices = workspace.directory.get(scheduled.owner), workspace.settings.offices
    return Timetable(scheduled.when, offices[owner.office if owner else next(iter(offices))].under(scheduled.when))


def principal_of(report: Report) -> Principal:
    return Principal(kind="schedule", id=report.name, owner=report.owner.lower())


def _for_subscribers(issue: Issue, subscriptions: list[Subscription]) -> Issue:
    """Without the groups that have paused or unsubscribed since it was built."""
    order = issue.order
    left = {
        one.destination.name
        for one in subscriptions
        if one.report == order.report and one.state != "on" and one.since >= issue.at
    }
    staying = [one for one in order.destinations if one.name not in left]
    return issue.model_copy(update={"order": order.model_copy(update={"destinations": staying})})


@dataclass(frozen=True)
class Agenda:
    workspace: Workspace
    store: Store
    inbox: Inbox
    post: Callable[[list[Delivery]], Awaitable[None]]
    plan_workflow: PlanWorkflow

    async def keep(self, clock: Clock) -> None:
        """Runs until it is cancelled."""
        warned_on = None
        while True:
            upcoming = (now := clock.now()) + _LONGEST_SLEEP
            try:
                with contextlib.suppress(NotStored):
                    upcoming = min(upcoming, await self.start_due(now) or upcoming)
                if warned_on != now.date():
                    await self._warn_of_calendars(now)
                    warned_on = now.date()
            except Exception as error:  # noqa: BLE001 - The next look makes up for it.
                log.error("The schedules could not be looked at: %s", describe_fault(error))
            await asyncio.sleep((upcoming - clock.now()).total_seconds())

    async def start_due(self, now: datetime) -> datetime | None:
        """Gives the next time at which something is. After downtime, only the latest missed one is started."""
        entries = list(self._entries(subscriptions := await self.store.subscriptions.all()))
        starts = {entry.terms: max(entry.since or now, now - DAY) for entry in entries}
        done_until = await self.store.schedules.done_until(starts, now)
        upcoming: list[datetime | None] = []
        for entry in entries:
            if (due := entry.timetable.latest(now)) and due.at > done_until[entry.terms]:
                await self._start(entry, due)
            upcoming += [next((one.at for one in entry.timetable.after(now)), None)]
        return min(filter(None, [*upcoming, *await self._try_again(subscriptions, now)]), default=None)

    async def _start(self, entry: Entry, due: Occurrence) -> None:
        try:
            await entry.start(f"schedule:{entry.name}:{entry.timetable.name_of(due)}", due)
        except NotStored:
            raise
        except Exception as error:  # noqa: BLE001 - It stays due, and must not hold up the others.
            log.error("The schedule %s could not start: %s", entry.name, describe_fault(error))
        else:
            await self.store.schedules.advance(entry.terms, due.at)

    def _entries(self, stored: list[Subscription]) -> Iterator[Entry]:
        workspace = self.workspace
        for report in (one for one in workspace.definitions.reports.values() if one.schedule):
            active = [one for one in subscriptions_to(workspace, report, stored).values() if one.state == "on"]
            together = [one for one in active if not one.at]
            yield Entry(report.name, timetable_of(workspace, report), partial(self._report, report, together))
            for one in (one for one in active if one.at):
                name, timetable = f"{report.name}:{one.destination.name}", timetable_of(workspace, report, one.at)
                yield Entry(name, timetable, partial(self._report, report, [one]), one.since - timedelta(seconds=1))
        for name, scheduled in workspace.settings.schedules.items():
            timetable = workflow_timetable(workspace, scheduled)
            yield Entry(f"workflow:{name}", timetable, partial(self._workflow, name, scheduled))

    async def _report(self, report: Report, subscriptions: list[Subscription], name: str, due: Occurrence) -> None:
        if destinations := [one.destination for one in subscriptions if one.since <= due.at]:
            period = period_at(self.workspace, report, due)
            order = order_for(self.workspace, report, period, "scheduled", destinations=destinations, due=due.at)
            await self.inbox.accept(
                Job(id=name, principal=principal_of(report), plan=plan_report(self.workspace, report, order))
            )

    async def _workflow(self, schedule: str, scheduled: ScheduledWorkflow, name: str, due: Occurrence) -> None:
        principal = Principal(kind="schedule", id=schedule, owner=scheduled.owner.lower())
        if isinstance(plan := await self.plan_workflow(principal, scheduled), Plan):
            await self.inbox.accept(Job(id=name, principal=principal, plan=plan))
            return
        owner = self.workspace.directory.get(scheduled.owner)
        words = _NOT_STARTED.format(name=schedule, reason=plan)
        await self.post(to_each([owner] if owner else self._operators, reply_id(name), words))

    async def _try_again(self, subscriptions: list[Subscription], now: datetime) -> list[datetime | None]:
        upcoming = []
        for stored in await self.store.issues.awaiting_data():
            issue, again = stored.issue, stored.next_try_at
            if again and again <= now:
                issue = _for_subscribers(issue, subscriptions)
                report = (
                    self.workspace.definitions.reports.get(issue.order.report) if issue.order.destinations else None
                )
                again = next_try(report, issue, now) if report else None
                if report:
                    plan = plan_again(
                        self.workspace, report, issue, "scheduled" if issue.state == "waiting" else "follow_up"
                    )
                    await self.inbox.accept(
                        Job(id=f"again:{issue.id}:{stored.tries}", principal=principal_of(report), plan=plan)
                    )
                await self.store.issues.tried(stored, again)
            upcoming.append(again)
        return upcoming

    async def _warn_of_calendars(self, now: datetime) -> None:
        for name, warning in calendars_ending(self.workspace.settings, now.date()).items():
            await self.post(to_each(self._operators, reply_id(f"calendar {name} {now.isocalendar()[:2]}"), warning))

    @property
    def _operators(self) -> list[Person]:
        return self.workspace.directory.holders(self.workspace.settings.operators)
