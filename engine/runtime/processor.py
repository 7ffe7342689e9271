"""One execution of one piece of work: apply its event, commit, and make the calls that the run is then waiting for."""

import asyncio
import contextlib
import logging
import secrets
import time
from dataclasses import dataclass, replace
from datetime import datetime

from engine.contracts.events import Broke, Event, ToolFinished, Woke
from engine.contracts.request import Click, Visit
from engine.contracts.result import Call
from engine.conversation.routed import RoutedEvent
from engine.faults import describe_fault
from engine.run.effects import ChangeWaits, Deliver, Unlock
from engine.run.machine.calls import LEASE_MARGIN
from engine.run.machine.outcomes import INTERRUPTED
from engine.run.state.call import LeaseOwner
from engine.run.state.run import INCIDENT, Run
from engine.runtime.calls import Calls
from engine.runtime.observing import observe
from engine.runtime.queues.work import Work, wake_now, work_left_by
from engine.runtime.referrals import timers_of
from engine.runtime.services import Services
from engine.runtime.transition import Transition
from engine.state.db.statements import Conflict
from engine.state.repositories.events import StoredEvent
from engine.state.repositories.runs import StoredRun
from engine.state.store import Change
from engine.tracing import TRACE_ID

log = logging.getLogger(__name__)

# How long an event's commit waits for reads, so that their results are saved with it.
_READ_AHEAD_SECONDS = 0.1


@dataclass(frozen=True)
class Handled:
    event: StoredEvent
    # The run as this execution saved it, if it did.
    saved: Run | None = None


class RunProcessor:
    """Safe to run again after a crash at any point, because it takes its work from the row and not from memory."""

    def __init__(self, services: Services, work: Work) -> None:
        self._services = services
        self._owner = LeaseOwner(worker=services.worker.id, work=work.id, execution=secrets.token_hex(8))
        self._calls = Calls(services, self._owner)
        self._reads_ahead = True

    async def handle_event(self, key: str) -> Handled | None:
        """Up to its commit. None if retention, or a restore, has taken it away."""
        services = self._services
        TRACE_ID.set("")
        while (stored := await services.store.events.get(key)) and stored.outcome is None:
            routed = await services.inbound.route(stored, services.clock.now())
            now = services.clock.now()
            try:
                change = await self._change_for(stored, routed, now)
                await self._save(change, now, routed.run)
            except BaseException as error:
                self._calls.abandon()
                if not isinstance(error, Conflict):
                    raise
            else:
                handled = replace(stored, outcome=routed.outcome, run_id=change.run_id)
                return Handled(handled, change.run.run if change.run else None)
        return Handled(stored) if stored else None

    async def follow_up(self, handled: Handled) -> None:
        services, stored, run = self._services, handled.event, handled.saved
        if run is None and stored.run_id and (found := await services.store.runs.get(stored.run_id)):
            run = found.run
            await services.outbox.dispatch(run.id)
        if run:
            await self._go_on(run)
        event, is_admitted = stored.event, stored.outcome in ("applied", "refused", "home")
        if is_admitted and (isinstance(event, Visit) or (isinstance(event, Click) and event.from_home)):
            await services.inbound.show_home(event)

    async def wake(self, run_id: str, due: datetime | None) -> None:
        await self._go_on(await self._apply(run_id, [Woke()], not_before=due))

    async def recover(self, run_id: str, worker: str) -> None:
        """Nobody knows how far a stopped worker's calls got, and there is no need to wait for their leases to end."""
        if stored := await self._services.store.runs.get(run_id):
            begun = [task_id for task_id, owner in stored.run.call_owners.items() if owner.worker == worker]
            await self._go_on(await self._interrupt(stored.run, begun))

    async def _change_for(self, stored: StoredEvent, routed: RoutedEvent, now: datetime) -> Change:
        change = Change(stored.owner)
        if routed.run:
            transition = self._transition(routed.run, now)
            await transition.apply(routed.events)
            await self._read_ahead(transition)
            change = await transition.change()
        change.event_key, change.outcome = stored.key, routed.outcome
        change.records = routed.records + change.records
        change.effects = [*change.effects, *map(Deliver, routed.replies), *routed.effects]
        return change

    async def _read_ahead(self, transition: Transition) -> None:
        """Quick reads are made before the commit, which spares a commit for each. A crash only repeats them."""
        deadline = time.monotonic() + _READ_AHEAD_SECONDS
        while self._reads_ahead:
            calls = self._calls.to_begin(transition.run)
            if not (calls or self._calls.are_under_way):
                return
            # What is read under a lock counts only once the lock is held.
            if not all(map(_may_precede_its_commit, calls.values())) or transition.takes_locks:
                return
            self._calls.begin(transition.run, calls)
            if not (results := await self._calls.next_results(deadline - time.monotonic())):
                return
            try:
                await transition.apply(results)
            except Exception:  # noqa: BLE001 - It is raised again after the commit, where it ends the run.
                self._reads_ahead = False
                raise Conflict from None

    async def _go_on(self, run: Run | None) -> None:
        """Until no call of this execution's is under way. Results that come together share a commit."""
        try:
            if run:
                run = await self._take_back(run)
            while run:
                self._calls.begin(run, self._calls.to_begin(run))
                if wake_at := run.wake_at:
                    await self._services.queue.enqueue([Work("wake", run.id, due=wake_at)])
                if not self._calls.are_under_way:
                    return
                run = await self._apply(run.id, await self._calls.next_results())
        finally:
            self._calls.abandon()

    async def _take_back(self, run: Run) -> Run | None:
        """The queue hands a piece of work out again when its worker is dead. That one's calls are then given up."""
        mine = self._owner
        lost = [
            name for name, owner in run.call_owners.items() if owner.work == mine.work and owner.worker != mine.worker
        ]
        if not lost:
            return run
        # It may only be cut off, so its calls get all their time.
        last_timeout = max(run.tasks[task_id].due or run.updated_at for task_id in lost) - LEASE_MARGIN
        await asyncio.sleep((last_timeout - self._services.clock.now()).total_seconds())
        return await self._interrupt(run, lost)

    async def _interrupt(self, run: Run, task_ids: list[str]) -> Run | None:
        results: list[Event] = [
            ToolFinished(task_id=task_id, attempt=run.tasks[task_id].call.attempt, result=INTERRUPTED)
            for task_id in task_ids
        ]
        return await self._apply(run.id, results) if results else None

    async def _apply(self, run_id: str, events: list[Event], not_before: datetime | None = None) -> Run | None:
        """A waking, or the results of calls. Gives the run as it then is."""
        try:
            return await self._commit(run_id, events, not_before)
        except Exception as error:  # noqa: BLE001 - Nobody would send this event again, so the run must conclude.
            log.error("Run %s failed unexpectedly: %s", run_id, describe_fault(error))
            return await self._commit(run_id, [Broke()], not_before)

    async def _commit(self, run_id: str, events: list[Event], not_before: datetime | None) -> Run | None:
        services, is_first_try = self._services, True
        # A result is tried on the copy in memory first. Saving it by its version proves that it was true.
        remembered = services.store.runs.remembered(run_id) if isinstance(events[0], ToolFinished) else None
        while stored := remembered or await services.store.runs.get(run_id):
            now = services.clock.now()
            if isinstance(events[0], Woke):
                events = [await services.resolver.waking(stored.run)]
            transition = self._transition(stored, max(now, not_before or now))
            await transition.apply(events)
            change = await transition.change()
            if change.run or not remembered:
                with contextlib.suppress(Conflict):
                    await self._save(change, now, stored)
                    # What beat it may have been a commit of its own, whose answer was lost.
                    if not (change.run and is_first_try):
                        await services.outbox.dispatch(run_id)
                    return transition.run
            remembered, is_first_try = None, False
        return None

    def _transition(self, stored: StoredRun, now: datetime) -> Transition:
        return Transition(self._services.store, self._services.resolver, stored, now, self._owner)

    async def _save(self, change: Change, now: datetime, before: StoredRun | None) -> None:
        """With the work that follows from it, in the same transaction."""
        store, queue = self._services.store, self._services.queue
        transaction = await store.prepare(change, now)
        works = work_left_by(transaction)
        transaction.writes += queue.insertions(works)
        await transaction.commit()
        queue.committed(works)
        observe(change, before, now, self._services.clock.now())
        await wake_now(queue, await self._runs_to_wake(change))
        if timers := timers_of(change):
            await queue.enqueue(timers)

    async def _runs_to_wake(self, change: Change) -> list[str]:
        """After the commit, so that of one run that lets a lock go and one that waits, the later sees the other."""
        waits, found = self._services.store.waits, list[str]()
        for effect in change.effects:
            if isinstance(effect, Unlock):
                # Only one can take a lock, and it wakes the next in its turn. The end of an incident frees all.
                found += await waits.runs_waiting_for_lock(effect.name, only_first=not effect.name.startswith(INCIDENT))
            elif isinstance(effect, ChangeWaits) and change.run_id:
                for name in effect.after.locks - effect.before.locks:
                    if await waits.are_free([name], change.run_id):
                        found.append(change.run_id)
        return list(dict.fromkeys(found))


def _may_precede_its_commit(call: Call) -> bool:
    """Not a read that rests on an approval which is not saved yet, nor one that stores something under its run."""
    return call.max_effect == "read" and not (call.is_approved or call.is_bulk or call.is_built_in)
