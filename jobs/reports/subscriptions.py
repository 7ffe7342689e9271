"""Which groups get a scheduled report, and the built-in tool that changes that."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, time

from config.calendars import DAY
from config.reports import REPORT_SCOPE, Report
from config.tools.base import ToolSpec
from config.workspace import Workspace
from engine.contracts.edition import Destination, Subscription
from engine.contracts.ports import Clock
from engine.contracts.result import Call
from engine.state.store import Store
from jobs.reports.orders import named_destination, office_of, still_allowed

SUBSCRIBE = ToolSpec(
    name="errand-subscribe",
    description="Changes whether and when a group gets a report",
    kind="built-in",
    effect="idempotent_write",
    scopes=[REPORT_SCOPE],
    sandbox=True,
)
_ALWAYS = datetime.fromtimestamp(0, UTC)


def subscriptions_to(workspace: Workspace, report: Report, stored: Iterable[Subscription]) -> dict[str, Subscription]:
    """Those of its file, and then those made in chat, as far as it may still be posted there."""
    found = {
        name: Subscription(
            report=report.name, destination=named_destination(workspace, name), state="on", since=_ALWAYS, by=""
        )
        for name in report.to
    }
    for subscription in stored:
        if subscription.report != report.name:
            continue
        for destination in still_allowed(workspace, report, [subscription.destination]):
            found[destination.name] = subscription.model_copy(update={"destination": destination})
    return found


@dataclass(frozen=True)
class Subscribe:
    workspace: Workspace
    store: Store
    clock: Clock
    spec: ToolSpec = SUBSCRIBE

    async def __call__(self, call: Call) -> object:
        """Rights are looked at again, since the card may have waited for days."""
        workspace, destination = self.workspace, Destination.model_validate(call.args["destination"])
        report = workspace.definitions.reports.get(call.args["report"])
        person = workspace.directory.get(call.principal.id)
        if not (report and report.schedule and person and report.may_be_edited_by(person)):
            return {"is_set": False}
        if not still_allowed(workspace, report, [destination]):
            return {"is_set": False}
        old = subscriptions_to(workspace, report, await self.store.subscriptions.all()).get(destination.name)
        now = self.clock.now().astimezone(office_of(workspace, report).zone)
        state, at, since = call.args["state"], call.args["at"] or (old.at if old and old.state != "off" else None), now
        if old and state == "on":
            was_at = time.fromisoformat(old.at) if old.at else report.schedule.time_of_day
            # Whichever way its time moves, the group gets today's exactly once.
            midnight = datetime.combine(now.date(), time(), now.tzinfo)
            was_due = was_at and datetime.combine(now.date(), was_at, now.tzinfo)
            if old.state == "on":
                has_had_it = was_due and old.since <= was_due <= now
                since = old.since if at == old.at else midnight + DAY if has_had_it else max(midnight, old.since)
            elif was_due and was_due <= old.since:
                since = midnight + DAY
        new = Subscription(report=report.name, destination=destination, state=state, at=at, since=since, by=person.id)
        await self.store.subscriptions.set(new)
        return {"is_set": True}
