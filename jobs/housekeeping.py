"""The engine's own periodic jobs: timers, sweeps, seals, and keeping up with the other workers."""

from datetime import timedelta

from engine.run.state.run import PAUSED
from engine.runtime.engine import Engine
from engine.runtime.outbox.renewing import renew_cards
from engine.runtime.outbox.sender import LEADER
from engine.runtime.queues.work import Work, wake_now
from engine.runtime.referrals import lapse_referrals
from engine.runtime.set_aside import SetAsideReporter
from engine.state.repositories.switches import KEYS
from jobs.runner import JobRunner

# Work is left to whoever stored it for this long.
_SWEEP_AFTER = timedelta(seconds=30)


class Housekeeping:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._pauses_lifted: int | None = None
        self._keys = engine.services.store.switches.values.get(KEYS)

    def add_worker_jobs(self, jobs: JobRunner) -> None:
        store = self._engine.services.store
        jobs.every(1, self._follow_switches, "Reading the switches")
        jobs.every(2, self._share_health, "Sharing health")
        jobs.every(1, store.calls.save, "Saving the call log")
        jobs.every(1, store.callbacks.save, "Saving the callbacks")
        jobs.every(1, SetAsideReporter(self._engine).report, "Reporting unreadable rows")
        jobs.every(30, self._drop_idle, "Dropping what is idle")

    def add_leader_jobs(self, jobs: JobRunner) -> None:
        services = self._engine.services
        jobs.every(0.5, self._fire_timers, "Firing timers")
        jobs.every(2, lambda: services.store.chain.seal(services.clock.now()), "Sealing the audit log")
        jobs.every(_SWEEP_AFTER.seconds, lambda: self._engine.sweep(_SWEEP_AFTER), "Sweeping")
        jobs.every(60, lambda: lapse_referrals(self._engine.services), "Closing questions that nobody answers")
        jobs.every(3600, lambda: renew_cards(self._engine.services), "Issuing old cards again")
        jobs.every(5, lambda: self._engine.outbox.dispatch(), "Sending what other workers have left")

    async def _fire_timers(self) -> None:
        services = self._engine.services
        works = [
            Work("wake", run_id, due=due)
            for run_id, due in (await services.store.runs.overdue(services.clock.now())).items()
        ]
        if services.outbox.has_a_leaders_channel:
            works += [
                Work("deliver", ref.id, ref.partition_key)
                for ref in await services.store.deliveries.last_unsent(worker=LEADER)
            ]
        await services.queue.enqueue(works)

    async def _follow_switches(self) -> None:
        store = self._engine.services.store
        await store.switches.refresh()
        if (keys := store.switches.values.get(KEYS)) != self._keys:
            store.keyring.forget()
        # Every worker wakes them, since one that has not seen the change yet would only put them back.
        if (lifted := store.switches.pauses_lifted) != self._pauses_lifted:
            await wake_now(self._engine.services.queue, await store.waits.runs_waiting_for_lock(PAUSED))
        self._keys, self._pauses_lifted = keys, lifted

    async def _share_health(self) -> None:
        services = self._engine.services
        await services.resolver.tools.roster.refresh()
        if services.store.shared.is_shared:
            await services.resolver.tools.bus.health.share(services.store.shared, services.worker.id)

    async def _drop_idle(self) -> None:
        self._engine.services.store.runs.drop_idle()
        await self._engine.services.store.shared.tidy()
