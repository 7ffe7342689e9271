"""One execution of one piece of work: apply its event, commit, then do whatever the row says is unfinished."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections import deque
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from config.workspace import Workspace
from engine.approvals.privacy import masked_record
from engine.contracts import events
from engine.contracts.events import Event
from engine.contracts.ports import Clock
from engine.contracts.request import Click, Visit
from engine.conversation.router import InboundRouter
from engine.executor.references import References
from engine.faults import describe_fault
from engine.run.machine import advance, take_answer
from engine.run.machine.outcomes import INTERRUPTED
from engine.run.state.call import LeaseOwner
from engine.run.state.run import INCIDENT, Run, recovery_of
from engine.runtime.loading import load_results, loaded
from engine.runtime.membership import Alone
from engine.runtime.observing import observe
from engine.runtime.outbox.sender import OutboxSender
from engine.runtime.queues.work import Work, WorkQueue, wake_now, wakings
from engine.runtime.resolver import QueryResolver
from engine.runtime.run_stats import count, stats_of
from engine.state.db.statements import Conflict, Write
from engine.state.repositories.events import StoredEvent
from engine.state.repositories.examples import Example
from engine.state.repositories.runs import StoredRun
from engine.state.store import Change, Store, Stored
from engine.tracing import TRACE_ID

log = logging.getLogger(__name__)

_TALLIED = ("concluded", "escalated", "turned_down")


@dataclass(frozen=True)
class Services:
    workspace: Workspace
    store: Store
    clock: Clock
    queue: WorkQueue
    outbox: OutboxSender
    resolver: QueryResolver
    inbound: InboundRouter
    membership: Alone


@dataclass(frozen=True)
class Handled:
    event: StoredEvent
    # The run as this execution saved it, if it did.
    saved: StoredRun | None


@dataclass
class RunProcessor:
    """Safe to run again after a crash at any point, because it takes its work from the row and not from memory."""

    services: Services
    _token: str = field(default_factory=lambda: secrets.token_hex(8))
    _taken_up: set[tuple[str, int]] = field(default_factory=set)
    _results: list[Event] = field(default_factory=list)
    _in_turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    # True after a Conflict, which may have been a commit of its own whose answer was lost.
    _has_lost: bool = False

    @cached_property
    def _owner(self) -> LeaseOwner:
        return LeaseOwner(worker=self.services.membership.id, execution=self._token)

    async def handle_event(self, key: str) -> Handled | None:
        """Up to its commit. None if retention, or a restore, has taken it away."""
        store, saved = self.services.store, None
        TRACE_ID.set("")
        while (stored := await store.events.get(key)) and stored.outcome is None:
            meaning = await self.services.inbound.route(stored, self.services.clock.now())
            now = self.services.clock.now()
            change = await self._change(meaning.run, meaning.events, now) if meaning.run else Change(stored.owner)
            change.event_key, change.outcome = key, meaning.outcome
            change.records, change.deliveries = meaning.records + change.records, change.deliveries + meaning.replies
            change.follow_ups += meaning.follow_ups
            change.ends_delegations_of, change.wakes = meaning.ends_delegations_of, change.wakes + meaning.wakes
            change.inquiries, change.answer = change.inquiries + meaning.inquiries, meaning.answer
            with contextlib.suppress(Conflict):
                await self._save(change, now)
                saved, stored = change.run, replace(stored, outcome=meaning.outcome, run_id=change.run_id)
                break
        return Handled(stored, saved) if stored else None

    async def follow_up(self, handled: Handled) -> None:
        stored, saved = handled.event, handled.saved
        if stored.run_id and (found := saved or await self.services.store.runs.get(stored.run_id)):
            await self._take_work(found.run, is_dispatched=saved is not None)
        event, admitted = stored.event, stored.outcome in ("applied", "refused", "home")
        if admitted and (isinstance(event, Visit) or (isinstance(event, Click) and event.from_home)):
            await self.services.inbound.show_home(event)

    async def recover(self, run_id: str) -> None:
        """Nobody knows how far a dead worker's calls got, and there is no need to wait for their leases to end."""
        if (stored := await self.services.store.runs.get(run_id)) is None:
            return
        alive = {worker.id for worker in await self.services.store.workers.all() if not worker.is_out}
        interrupted: list[Event] = [
            events.ToolFinished(task_id=task_id, attempt=state.call.attempt, result=INTERRUPTED)
            for task_id, state in stored.run.tasks.items()
            if state.call.owner and state.call.owner.worker not in alive
        ]
        if interrupted:
            await self.apply(run_id, interrupted)

    async def apply(self, run_id: str, happened: list[Event], not_before: datetime | None = None) -> None:
        """A waking, or the results of calls."""
        try:
            run, is_saved = await self._commit(run_id, happened, not_before)
        except Exception as error:  # noqa: BLE001 - Nobody would send this event again, so the run must conclude.
            log.error("Run %s failed unexpectedly: %s", run_id, describe_fault(error))
            run, is_saved = await self._commit(run_id, [events.Broke()], not_before)
        if run:
            await self._take_work(run, is_dispatched=is_saved)

    async def _commit(self, run_id: str, happened: list[Event], not_before: datetime | None) -> tuple[Run | None, bool]:
        runs = self.services.store.runs
        # Two commits at once would only undo each other's work.
        async with self._in_turn:
            # A result is tried on the copy in memory first. Saving it by its version proves that it was true.
            stored = runs.remembered(run_id) if isinstance(happened[0], events.ToolFinished) else None
            while found := stored or await runs.get(run_id):
                now = self.services.clock.now()
                if isinstance(happened[0], events.Woke):
                    happened = [await self.services.resolver.waking(found.run)]
                change = await self._change(found, happened, max(now, not_before or now))
                with contextlib.suppress(Conflict):
                    if change.run or not stored:
                        await self._save(change, now)
                        return (change.run or found).run, change.run is not None and not self._has_lost
                stored, self._has_lost = None, True
        return None, False

    async def _save(self, change: Change, now: datetime) -> None:
        """With the work that follows from it, in the same transaction."""
        store, queue = self.services.store, self.services.queue
        works = wakings(dict.fromkeys(change.wakes))

        def enqueuing(stored: Stored) -> list[Write]:
            works.extend(Work("deliver", ref.id, ref.lane) for ref in stored.deliveries)
            works.extend(Work("event", ref.key, ref.lane) for ref in stored.events)
            return queue.insertions(works)

        await store.commit(change, now, enqueuing)
        queue.committed(works)
        observe(change, now, self.services.clock.now())
        # After the commit, so that a run which began to wait meanwhile is found.
        waking: list[str] = []
        for name in change.unlocks:
            waiting = await store.waits.runs_waiting_for([name], are_locks=True)
            # Only one can take a lock, and it wakes the next in its turn. The end of an incident frees all.
            waking += waiting if name.startswith(INCIDENT) else waiting[:1]
        await wake_now(queue, dict.fromkeys(waking))

    async def _change(self, stored: StoredRun, happened: list[Event], now: datetime) -> Change:
        run, pending, references = stored.run, deque(happened), References(self.services.store.artifacts)
        change = Change(str(run.principal), run.id, rules=self.services.resolver.snapshot)
        TRACE_ID.set(run.trace_id)
        await load_results(run, references)
        unasked = len(happened)
        while pending:
            if isinstance(event := pending.popleft(), events.ToolFinished) and event.result.data_ref:
                event = event.model_copy(update={"result": await loaded(event.result, run, event.task_id, references)})
            is_paused = self.services.store.switches.is_paused(run.workflow)
            if (unasked := unasked - 1) >= 0:
                run, commands = advance(run, event, now, is_paused=is_paused)
            else:
                commands = take_answer(run, event, is_paused=is_paused)
            for command in commands:
                match command:
                    case events.Record():
                        change.records.append(command)
                    case events.Deliver():
                        change.deliveries.append(command.delivery)
                    case events.Learn():
                        change.example = Example(run.id, command.workflow, change.owner, now, command.text)
                    case events.Remind():
                        change.follow_ups.append(self.services.inbound.reminder_for(command.person, now))
                    case events.Teach():
                        change.lessons.append(command.lesson)
                    case events.Inquire():
                        change.inquiries.append(command.inquiry)
                    case events.Advise():
                        change.advice.append(command.advice)
                    case events.CountAdvice():
                        change.advice_uses.append(command)
                    case events.CallTool():
                        run.tasks[command.task_id].call.owner = self._owner
                    case _:
                        pending.append(await self.services.resolver.answer(run, command, run.updated_at))
        if run != stored.run:
            seconds = sum(event.seconds for event in happened if isinstance(event, events.ToolFinished))
            count(stored.run, run, change.records, seconds)
            change.run = replace(stored, run=run)
            change.tally = stats_of(run) if any(one.kind in _TALLIED for one in change.records) else None
            closed = {one.id for one in stored.run.questions if one.outcome}
            change.closed_cards = [at for at, one in enumerate(run.questions) if one.outcome and one.id not in closed]
        change.claims = [invoice for invoice in run.reservations if invoice not in stored.run.reservations]
        change.releases = [invoice for invoice in stored.run.reservations if invoice not in run.reservations]
        change.locks, change.unlocks = run.locks - stored.run.locks, stored.run.locks - run.locks
        before, after = stored.run.waits_for, run.waits_for
        change.waits = (before, after) if before != after else None
        change.records = [masked_record(record, run) for record in change.records]
        change.wakes += await self._twins_to_wake(stored.run, run)
        # Having begun to wait for a lock, it looks once more, in case that was let go at the same moment.
        change.wakes += [run.id] if after[1] - before[1] else []
        return change

    async def _twins_to_wake(self, before: Run, run: Run) -> list[str]:
        """Its write, or its end, changes what they must warn of."""
        if not (run.plan and run.plan.duplicate_when_same and before.status == "running"):
            return []
        if run.status == "running" and (before.has_written or not run.has_written):
            return []
        return [twin.run_id for twin in await self.services.store.runs.twins_of(run, run.plan) if not twin.has_written]

    async def _take_work(self, run: Run, *, is_dispatched: bool) -> None:
        async with asyncio.TaskGroup() as group:
            for task_id, state in run.tasks.items():
                # Only calls that this very execution started: taking up anyone's would double a write in flight.
                if state.call.owner == self._owner and (task_id, state.call.attempt) not in self._taken_up:
                    self._taken_up.add((task_id, state.call.attempt))
                    group.create_task(self._call(run, task_id))
            if not is_dispatched:
                await self.services.outbox.dispatch(run.id)
            if wake_at := run.wake_at:
                await self.services.queue.enqueue([Work("wake", run.id, due=wake_at)])

    async def _call(self, run: Run, task_id: str) -> None:
        state = run.tasks[task_id]
        call, lease_ends = state.call.request, state.due
        assert run.plan and call and lease_ends
        await self.services.membership.until_fit()
        # Once the lease is nearly spent, as after a database outage, someone else may be about to take the task up.
        ends_by = self.services.clock.now() + run.plan.task(task_id).timeout
        may_call = ends_by < lease_ends
        began = time.perf_counter()
        result = await self.services.resolver.tools.call(call) if may_call else INTERRUPTED
        seconds = time.perf_counter() - began
        self._results.append(
            events.ToolFinished(task_id=task_id, attempt=state.call.attempt, result=result, seconds=seconds)
        )
        # Results that come together share a commit.
        await asyncio.sleep(0)
        if results := self._results:
            self._results = []
            await self.apply(call.run_id, results)
        if self.services.resolver.has_just_recovered(call.tool):
            waiting = await self.services.store.waits.runs_waiting_for([recovery_of(call.tool)], are_locks=True)
            await wake_now(self.services.queue, waiting)
