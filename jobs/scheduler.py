"""Starting what is due: scheduled reports and workflows, and new tries at reports that lacked data.

Each start has an id that every worker would give it, so the inbox takes it once.
"""

import logging
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from config.calendars import DAY
from config.people import Person
from config.reports import Report
from config.schedules import ScheduledWorkflow
from config.text import Text
from config.workspace import Workspace
from engine.approvals.notices import to_each
from engine.contracts.delivery import Delivery
from engine.contracts.edition import ReportEdition, Subscription
from engine.contracts.plan import Plan
from engine.contracts.ports import Inbox, NotStored
from engine.contracts.request import Job, Principal
from engine.faults import describe_fault
from engine.i18n import _
from engine.run.machine.step import reply_id
from engine.state.repositories.editions import StoredEdition
from engine.state.repositories.schedules import Terms
from engine.state.store import Store
from jobs.calendars import calendars_ending
from jobs.progress import CLOCK_SKEW, Progress
from jobs.reports.formats import format_moment
from jobs.reports.orders import order_for, own_parts
from jobs.reports.own_rows import own_values
from jobs.reports.pipeline import next_try
from jobs.reports.planning import plan_again, plan_report
from jobs.reports.subscriptions import subscriptions_to
from jobs.reports.timing import period_at, timetable_of
from jobs.schedules import Occurrence, Timetable
from jobs.skipped import skipped_report, skipped_workflow

log = logging.getLogger(__name__)

_NOT_STARTED = _("The schedule “{name}” could not start its request: {reason}")
_SET_BACK = _(
    "The server's clock has gone back from {was} or later to {now} (UTC). Schedules go on from the earlier time. "
    "Workflows that were started ahead of their time are not started again."
)

# Gives the plan for the time at which it was due, or why there is none.
PlanWorkflow = Callable[[Principal, ScheduledWorkflow, datetime], Awaitable[Plan | str]]


@dataclass(frozen=True)
class Entry:
    name: str
    timetable: Timetable
    # Takes the start's id, its occurrence, and those that were missed before it.
    start: Callable[[str, Occurrence, list[Occurrence]], Awaitable[None]]
    # Left out, it is in force from when it is first seen.
    since: datetime | None = None
    is_report: bool = True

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


def _for_subscribers(edition: ReportEdition, subscriptions: list[Subscription]) -> ReportEdition:
    """Without the groups that have paused or unsubscribed since it was built."""
    order = edition.order
    left = {
        subscription.destination.name
        for subscription in subscriptions
        if subscription.report == order.report and subscription.state != "on" and subscription.since >= edition.at
    }
    staying = [destination for destination in order.destinations if destination.name not in left]
    return edition.model_copy(update={"order": order.model_copy(update={"destinations": staying})})


@dataclass(frozen=True)
class Scheduler:
    workspace: Workspace
    store: Store
    inbox: Inbox
    post: Callable[[list[Delivery]], Awaitable[None]]
    plan_workflow: PlanWorkflow

    async def start_due(self, now: datetime) -> datetime | None:
        """Gives the next time at which something is. After downtime, only the latest missed one is started."""
        subscriptions = await self._subscriptions(now)
        entries = list(self._entries(subscriptions))
        starts = {entry.terms: max(entry.since or now, now - DAY) for entry in entries}
        done_until = await self.store.schedules.done_until(starts, now)
        ahead = [entry for entry in entries if done_until[entry.terms] > max(starts[entry.terms], now) + CLOCK_SKEW]
        if ahead:
            done_until |= await self._set_back(ahead, max(done_until.values()), now)
        upcoming = []
        for entry in entries:
            latest, following = entry.timetable.latest(now), next(entry.timetable.after(now), None)
            if latest and latest.at > done_until[entry.terms]:
                await self._start(entry, latest, done_until[entry.terms])
            if following:
                upcoming.append(following.at)
        for stored in await self.store.issues.awaiting_data():
            if next_try_at := await self._try_again(stored, subscriptions, now):
                upcoming.append(next_try_at)
        return min(upcoming, default=None)

    async def _subscriptions(self, now: datetime) -> list[Subscription]:
        """One that was made while the clock was ahead holds from now. Otherwise none waits for more than a day."""
        subscriptions = await self.store.subscriptions.all()
        for place, subscription in enumerate(subscriptions):
            if subscription.since > now + 2 * DAY:
                subscriptions[place] = subscription.model_copy(update={"since": now})
                await self.store.subscriptions.set(subscriptions[place])
        return subscriptions

    async def _progress(self, entry: Entry) -> Progress:
        set_back_at = await self.store.schedules.set_back_at() if entry.is_report else None
        return Progress(self.store, entry.name, entry.timetable, set_back_at)

    async def _set_back(self, entries: list[Entry], was: datetime, now: datetime) -> dict[Terms, datetime]:
        to = {entry.terms: await (await self._progress(entry)).last_start(now) for entry in entries}
        words = _SET_BACK.format(was=format_moment(was.astimezone(UTC)), now=format_moment(now.astimezone(UTC)))
        log.warning("%s", words.en)
        await self.post(to_each(self._operators, reply_id(f"clock set back from {was}"), words))
        await self.store.schedules.set_back(to, now)
        return to

    async def _start(self, entry: Entry, due: Occurrence, since: datetime) -> None:
        try:
            progress = await self._progress(entry)
            await entry.start(progress.id_of(due), due, await progress.missed(due, since))
        except NotStored:
            raise
        except Exception as error:  # noqa: BLE001 - It stays due, and must not hold up the others.
            log.error("The schedule %s could not start: %s", entry.name, describe_fault(error))
        else:
            await self.store.schedules.advance(entry.terms, due.at)

    def _entries(self, stored: list[Subscription]) -> Iterator[Entry]:
        workspace = self.workspace
        for report in workspace.definitions.reports.values():
            if not report.schedule:
                continue
            groups = [group for group in subscriptions_to(workspace, report, stored).values() if group.state == "on"]
            together = [group for group in groups if not group.at]
            yield Entry(report.name, timetable_of(workspace, report), partial(self._report, report, together))
            if report.own_rows and report.own_rows.send_to:
                yield Entry(f"{report.name}:own rows", timetable_of(workspace, report), partial(self._parts, report))
            for group in groups:
                if group.at:
                    name, since = f"{report.name}:{group.destination.name}", group.since - timedelta(seconds=1)
                    timetable = timetable_of(workspace, report, group.at)
                    yield Entry(name, timetable, partial(self._report, report, [group]), since)
        for name, scheduled in workspace.settings.schedules.items():
            timetable = workflow_timetable(workspace, scheduled)
            yield Entry(f"workflow:{name}", timetable, partial(self._workflow, name, scheduled), is_report=False)

    async def _report(
        self, report: Report, subscriptions: list[Subscription], name: str, due: Occurrence, missed: list[Occurrence]
    ) -> None:
        workspace = self.workspace
        subscriptions = [subscription for subscription in subscriptions if subscription.since <= due.at]
        if not subscriptions:
            return
        destinations = [subscription.destination for subscription in subscriptions]
        since = min(subscription.since for subscription in subscriptions)
        missed = [earlier for earlier in missed if earlier.at >= since]
        period = period_at(workspace, report, due, missed)
        order = order_for(workspace, report, period, "scheduled", destinations=destinations, due=due.at)
        await self.inbox.accept(
            Job(id=name, principal=principal_of(report), plan=plan_report(workspace, report, order))
        )
        if missed:
            await self._tell(report.owner, f"{name} skipped", skipped_report(workspace, report, order, missed))

    async def _parts(self, report: Report, name: str, due: Occurrence, missed: list[Occurrence]) -> None:
        """Each reader's own rows are a run of their own, so that no run holds what two people may see."""
        workspace = self.workspace
        period = period_at(workspace, report, due, missed)
        for destination in own_parts(workspace, report):
            if person := workspace.directory.get(destination.to.id):
                details = {"destinations": [destination], "only": own_values(report, person, workspace.directory)}
                plan = plan_report(
                    workspace, report, order_for(workspace, report, period, "scheduled", due=due.at, **details)
                )
                await self.inbox.accept(Job(id=f"{name}:{person.id}", principal=principal_of(report), plan=plan))

    async def _workflow(
        self, schedule: str, scheduled: ScheduledWorkflow, name: str, due: Occurrence, missed: list[Occurrence]
    ) -> None:
        principal = Principal(kind="schedule", id=schedule, owner=scheduled.owner.lower())
        if isinstance(plan := await self.plan_workflow(principal, scheduled, due.at), Plan):
            await self.inbox.accept(Job(id=name, principal=principal, plan=plan))
        else:
            await self._tell(scheduled.owner, name, _NOT_STARTED.format(name=schedule, reason=plan))
        if missed:
            await self._tell(scheduled.owner, f"{name} skipped", skipped_workflow(schedule, missed))

    async def _tell(self, owner_id: str, name: str, words: Text) -> None:
        owner = self.workspace.directory.get(owner_id)
        await self.post(to_each([owner] if owner else self._operators, reply_id(name), words))

    async def _try_again(
        self, stored: StoredEdition, subscriptions: list[Subscription], now: datetime
    ) -> datetime | None:
        """Builds an edition that lacked data again if it is time to. Gives the time of the next try."""
        if stored.issue.at > now + DAY:
            # It was built while the clock was ahead, and its days get their own editions.
            await self.store.issues.tried(stored, None)
            return None
        if stored.next_try_at is None or stored.next_try_at > now:
            return stored.next_try_at
        edition, next_try_at = _for_subscribers(stored.issue, subscriptions), None
        report = self.workspace.definitions.reports.get(edition.order.report)
        if report and edition.order.destinations:
            next_try_at = next_try(report, edition, now)
            plan = plan_again(
                self.workspace, report, edition, "scheduled" if edition.state == "waiting" else "follow_up"
            )
            job_id = f"again:{edition.id}:{stored.tries}"
            await self.inbox.accept(Job(id=job_id, principal=principal_of(report), plan=plan))
        await self.store.issues.tried(stored, next_try_at)
        return next_try_at

    async def warn_of_calendars(self, now: datetime) -> None:
        for name, warning in calendars_ending(self.workspace.settings, now.date()).items():
            await self.post(to_each(self._operators, reply_id(f"calendar {name} {now.isocalendar()[:2]}"), warning))

    @property
    def _operators(self) -> list[Person]:
        return self.workspace.directory.holders(self.workspace.settings.operators)
