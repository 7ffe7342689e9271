"""What a server does besides answering: every worker's chores, and the leader's."""

import asyncio
import logging
from dataclasses import dataclass, field

from bot.cli.commands.people import NO_SOURCE, scheduled_sync
from bot.messengers import Platforms
from bot.server.reloading import Reloader
from bot.server.rollouts import Rollouts
from bot.server.scheduling import agenda_of
from bot.wiring import Running
from engine.runtime.upkeep import Upkeep, every
from jobs import drift, retention

log = logging.getLogger(__name__)

# The first round of what is heavy waits, so that a start is quick.
_SETTLING_SECONDS = 60
_TIDY_SECONDS = 300
_JUDGING_SECONDS = 5
_LEARNING_SECONDS = 1


@dataclass
class BackgroundJobs:
    running: Running
    platforms: Platforms
    reloader: Reloader
    reloaded: asyncio.Event
    _agenda_is_old: asyncio.Event = field(default_factory=asyncio.Event)

    def __post_init__(self) -> None:
        self._rollouts = Rollouts(self.running)

    async def before_listening(self) -> None:
        """So that a server which is stopped at once still leaves its schedules in force."""
        if self.running.engine.services.membership.leads:
            await agenda_of(self.running).start_due(self.running.clock.now())
        await self._rollouts.follow()

    async def as_a_worker(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(Upkeep(self.running.engine).as_a_worker())
            group.create_task(self.reloader.keep_watching())
            group.create_task(every(0.5, self._rollouts.follow, "Following rollouts"))
            group.create_task(every(_LEARNING_SECONDS, self._retrain, "Retraining the router"))
            while True:
                self.reloaded.clear()
                await self._warm_up(group)
                await self.reloaded.wait()
                self._agenda_is_old.set()

    async def as_the_leader(self) -> None:
        running = self.running
        async with asyncio.TaskGroup() as group:
            for job in (Upkeep(running.engine).as_the_leader(), self._keep_the_agenda(), self._follow_people()):
                group.create_task(job)
            group.create_task(every(drift.EVERY.total_seconds(), self._look_for_drift, "Checking error codes"))
            group.create_task(every(_JUDGING_SECONDS, self._rollouts.judge, "Judging rollouts"))
            if interval := running.company.workspace.settings.people_sync.every:
                if sync := scheduled_sync(running, self.platforms, self.reloader.reload):
                    group.create_task(sync.keep(interval))
                else:
                    log.warning(NO_SOURCE)
            await asyncio.sleep(_SETTLING_SECONDS)
            group.create_task(every(_TIDY_SECONDS, running.queue.tidy, "Removing finished work"))
            group.create_task(every(retention.EVERY.total_seconds(), self._expire, "Retention"))

    async def _warm_up(self, group: asyncio.TaskGroup) -> None:
        """Trains the router, so that the first person to write does not wait for it."""
        company = self.running.company
        group.create_task(asyncio.to_thread(company.dialogue.router.warm_up))
        if any(task.mode for one in company.planner.workflows.values() for task in one.tasks.values()):
            finder = await self.running.tools.finder(company.workspace.definitions.snapshot)
            group.create_task(asyncio.to_thread(finder.warm_up))

    async def _retrain(self) -> None:
        learned = await self.running.store.examples.by_workflow()
        if await asyncio.to_thread(self.running.company.dialogue.retrain, learned):
            log.info("The router was retrained. Learnt examples: %d.", sum(map(len, learned.values())))

    async def _keep_the_agenda(self) -> None:
        """Begun again for each version of the workspace."""
        async with asyncio.TaskGroup() as group:
            while True:
                self._agenda_is_old.clear()
                keeping = group.create_task(agenda_of(self.running).keep(self.running.clock))
                await self._agenda_is_old.wait()
                keeping.cancel()

    async def _follow_people(self) -> None:
        await self.running.engine.review(only_leavers=True)
        while await self.reloader.people_changed.wait():
            self.reloader.people_changed.clear()
            await self.running.engine.review()

    async def _look_for_drift(self) -> None:
        running = self.running
        await drift.DriftWatch(running.company.workspace, running.store, running.engine.outbox).check(
            running.clock.now()
        )

    async def _expire(self) -> None:
        await retention.expire(self.running.store, self.running.company.workspace, self.running.clock.now())
