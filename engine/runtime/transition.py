"""One version of a run to the next: its events are applied in memory, and what must be stored is gathered."""

from collections import deque
from dataclasses import replace
from datetime import datetime

from engine.approvals.privacy import masked_record
from engine.contracts.events import CallTool, Event, Record, ToolFinished
from engine.contracts.plan import CANCELLING
from engine.executor.references import References
from engine.run import effects
from engine.run.machine import advance, advance_in_place
from engine.run.machine.step import Command
from engine.run.state.call import LeaseOwner
from engine.run.state.run import Run
from engine.runtime.cancellations import marks_of
from engine.runtime.loading import load_results, loaded
from engine.runtime.recounting import as_others_stand
from engine.runtime.resolver import QueryResolver
from engine.runtime.run_stats import count, stats_of
from engine.state.repositories.runs import StoredRun
from engine.state.store import Change, Effect, Store
from engine.tracing import TRACE_ID

_CHANGE_THE_STATS = ("concluded", "escalated", "turned_down")


class Transition:
    def __init__(
        self, store: Store, resolver: QueryResolver, stored: StoredRun, now: datetime, owner: LeaseOwner
    ) -> None:
        """`owner` gets the lease on each call that is started."""
        self._store, self._resolver, self._stored, self._owner = store, resolver, stored, owner
        self._now = max(now, stored.run.updated_at)
        self._references = References(store.artifacts)
        self._records: list[Record] = []
        self._effects: list[Effect] = []
        self._tool_seconds = 0.0
        self.run = stored.run
        TRACE_ID.set(self.run.trace_id)

    @property
    def takes_locks(self) -> bool:
        return bool(self.run.locks - self._stored.run.locks)

    async def apply(self, events: list[Event]) -> None:
        """Each query that the state machine asks is answered, and the answer is applied as one more event."""
        pending = deque(events)
        while pending:
            for command in await self._advance(pending.popleft()):
                if isinstance(command, Record):
                    self._records.append(command)
                elif isinstance(command, Effect):
                    self._effects.append(command)
                elif isinstance(command, CallTool):
                    self.run.tasks[command.task_id].call.owner = self._owner
                else:
                    pending.append(await self._resolver.answer(self.run, command, self._now))

    async def _advance(self, event: Event) -> list[Command]:
        if isinstance(event, ToolFinished):
            self._tool_seconds += event.seconds
            if event.result.data_ref:
                result = await loaded(event.result, self.run, event.task_id, self._references)
                event = event.model_copy(update={"result": result})
        event, guards = await as_others_stand(self._store, self._resolver.versions, self.run, event, self._now)
        self._effects += guards
        is_paused = self._store.switches.is_paused(self.run.workflow and self.run.workflow.removesuffix(CANCELLING))
        if self.run is not self._stored.run:
            return advance_in_place(self.run, event, self._now, is_paused=is_paused)
        await load_results(self.run, self._references)
        self.run, commands = advance(self.run, event, self._now, is_paused=is_paused)
        return commands

    async def change(self) -> Change:
        before, run = self._stored.run, self.run
        records = [masked_record(record, run) for record in self._records]
        change = Change(str(run.principal), run.id, None, records, self._effects, rules=self._resolver.snapshot)
        if run == before:
            return change
        run.updated_at = self._now
        count(before, run, self._records, self._tool_seconds)
        change.run = replace(self._stored, run=run)
        if any(record.kind in _CHANGE_THE_STATS for record in records):
            self._effects.append(effects.SaveStats(stats_of(run)))
        self._effects += marks_of(before, run)
        change.effects = [*_bookkeeping(before, run), *self._effects, *await self._wake_twins(before, run)]
        return change

    async def _wake_twins(self, before: Run, run: Run) -> list[Effect]:
        """Its write, or its end, changes what its likely duplicates must warn of."""
        if not (run.plan and run.plan.duplicate_when_same and before.status == "running"):
            return []
        if run.status == "running" and (before.has_written or not run.has_written):
            return []
        twins = await self._store.runs.twins_of(run, run.plan)
        return [effects.Wake(twin.run_id) for twin in twins if not twin.has_written]


def _bookkeeping(before: Run, run: Run) -> list[Effect]:
    """What it holds and waits for is in tables too, where other runs can look it up."""
    held, holds = before.locks, run.locks
    found: list[Effect] = [effects.Lock(name) for name in sorted(holds - held)]
    found += [effects.Unlock(name) for name in held - holds]
    found += [effects.Reserve(identity) for identity in run.reservations if identity not in before.reservations]
    found += [effects.Release(identity) for identity in before.reservations if identity not in run.reservations]
    waited, waits = before.waits_for, run.waits_for
    if waits != waited:
        found.append(effects.ChangeWaits(waited, waits))
    return found
