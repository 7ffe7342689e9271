"""What a worker does by the clock: timers, sweeps, seals, and keeping up with the other workers."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta

from engine.faults import describe_fault
from engine.run.state.run import PAUSED
from engine.runtime.engine import Engine
from engine.runtime.outbox.sender import LEADER
from engine.runtime.queues.work import Work, wake_now
from engine.runtime.set_aside import SetAsideReporter
from engine.state.repositories.switches import KEYS

log = logging.getLogger(__name__)

# Work is left to whoever stored it for this long.
_SWEEP_AFTER = timedelta(seconds=30)


async def every(seconds: float, job: Callable[[], Awaitable[object]], what: str) -> None:
    """Until it is cancelled. A round that fails is made up for by the next."""
    is_failing = False
    while True:
        try:
            await job()
            is_failing = False
        except Exception as error:  # noqa: BLE001 - The server must outlive any chore.
            if not is_failing:
                log.error("%s failed: %s", what, error if isinstance(error, OSError) else describe_fault(error))
            is_failing = True
        await asyncio.sleep(seconds)


class Upkeep:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._pauses_lifted: int | None = None
        self._keys = engine.services.store.switches.values.get(KEYS)

    async def as_a_worker(self) -> None:
        store = self._engine.services.store
        async with asyncio.TaskGroup() as group:
            group.create_task(every(1, self._follow_switches, "Reading the switches"))
            group.create_task(every(2, self._meet_the_others, "Sharing health"))
            group.create_task(every(1, store.calls.save, "Saving the call log"))
            group.create_task(every(1, store.callbacks.save, "Saving the callbacks"))
            group.create_task(every(1, SetAsideReporter(self._engine).report, "Reporting unreadable rows"))
            group.create_task(every(30, self._drop_idle, "Dropping what is idle"))

    async def as_the_leader(self) -> None:
        services = self._engine.services
        async with asyncio.TaskGroup() as group:
            group.create_task(every(0.5, self._fire_timers, "Firing timers"))
            group.create_task(
                every(2, lambda: services.store.chain.seal(services.clock.now()), "Sealing the audit log")
            )
            group.create_task(every(_SWEEP_AFTER.seconds, lambda: self._engine.sweep(_SWEEP_AFTER), "Sweeping"))

    async def _fire_timers(self) -> None:
        services = self._engine.services
        works = [
            Work("wake", run_id, due=due)
            for run_id, due in (await services.store.runs.overdue(services.clock.now())).items()
        ]
        if services.outbox.has_a_leaders_channel:
            works += [
                Work("deliver", ref.id, ref.lane) for ref in await services.store.deliveries.last_unsent(worker=LEADER)
            ]
        await services.queue.enqueue(works)

    async def _follow_switches(self) -> None:
        store = self._engine.services.store
        await store.switches.refresh()
        if (keys := store.switches.values.get(KEYS)) != self._keys:
            store.keyring.forget()
        # Every worker wakes them, since one that has not seen the change yet would only put them back.
        if (lifted := store.switches.pauses_lifted) != self._pauses_lifted:
            await wake_now(self._engine.services.queue, await store.waits.runs_waiting_for([PAUSED], are_locks=True))
        self._keys, self._pauses_lifted = keys, lifted

    async def _meet_the_others(self) -> None:
        services = self._engine.services
        await services.resolver.tools.roster.refresh()
        if services.store.shared.is_shared:
            await services.resolver.tools.bus.health.share(services.store.shared, services.membership.id)

    async def _drop_idle(self) -> None:
        self._engine.services.store.runs.drop_idle()
        await self._engine.services.store.shared.tidy()
