"""A last look at the requester's other requests, in the very commit in which a run starts."""

from dataclasses import dataclass
from datetime import datetime

from engine.contracts.events import Clicked, Commissioned, Event
from engine.conversation.earlier import EarlierRequests
from engine.orchestrator.planning.versions import Versions
from engine.run.state.run import Run
from engine.runtime.cancellations import is_refused_by_now
from engine.state.repositories.summaries import Standing
from engine.state.store import Effect, Store, Transaction


@dataclass
class StillAll(Effect):
    """A Conflict if another request has started since these were counted. The event is then applied again."""

    standing: Standing

    async def add_to(self, transaction: Transaction) -> None:
        lock = await transaction.store.waits.locking(self.standing.lock_name, transaction.run)
        transaction.writes += self.standing.still_all(lock)


async def as_others_stand(
    store: Store, versions: Versions, run: Run, event: Event, now: datetime
) -> tuple[Event, list[Effect]]:
    """A ready plan gets the steps that its totals now call for. A person is shown theirs again, if they differ."""
    if isinstance(event, Commissioned):
        earlier = EarlierRequests(store, versions.usual.planner)
        if count := await earlier.count(event.plan, run.id):
            return Commissioned(plan=await earlier.recounted(event.plan, count.counted)), [StillAll(count.standing)]
    elif isinstance(event, Clicked) and _confirms(event, run) and run.plan:
        earlier = EarlierRequests(store, versions.of(run.workflow, run.principal.id).planner)
        count = await earlier.count(run.plan, run.id)
        if (count and earlier.would_change(run.plan, count.counted)) or not await earlier.still_holds(run.plan):
            return event.model_copy(update={"standing": "others_changed"}), []
        # Planning it again gives the reason.
        if await is_refused_by_now(store, earlier.planner, run.plan, event.person, now):
            return event.model_copy(update={"standing": "reservation_taken"}), []
        return event, [StillAll(count.standing)] if count else []
    return event, []


def _confirms(event: Clicked, run: Run) -> bool:
    return run.status == "draft" and event.click.action == "confirm" and event.standing == "unchanged"
