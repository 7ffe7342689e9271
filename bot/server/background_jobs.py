"""What a server does besides answering: the jobs of every worker, and those that only the leader runs."""

import asyncio
import logging
from dataclasses import dataclass, field
from functools import partial

from bot.cli.commands.people import no_source, scheduled_sync
from bot.designer.publishing import RolledOutChanges
from bot.messengers import Platforms
from bot.server.reloading import Reloader
from bot.server.rollouts import Rollouts
from bot.server.unattended import scheduler_of, watcher_of
from bot.status.monitor import Monitor
from bot.wiring import Running
from engine.records import storing
from jobs import drift, retention
from jobs.housekeeping import Housekeeping
from jobs.runner import job_runner

log = logging.getLogger(__name__)

# The first round of what is heavy waits, so that a start is quick.
_SETTLING_SECONDS, _FIRST_ALERTS_SECONDS = 60, 3


@dataclass
class BackgroundJobs:
    running: Running
    platforms: Platforms
    reloader: Reloader
    reloaded: asyncio.Event
    monitor: Monitor
    _schedules_changed: asyncio.Event = field(default_factory=asyncio.Event)

    def __post_init__(self) -> None:
        self._rollouts = Rollouts(self.running)

    async def before_listening(self) -> None:
        """So that a server which is stopped at once still leaves its schedules in force."""
        if self.running.engine.services.worker.leads:
            await scheduler_of(self.running).start_due(self.running.clock.now())

    async def as_a_worker(self) -> None:
        """Runs until it is cancelled."""
        async with job_runner() as jobs, asyncio.TaskGroup() as group:
            Housekeeping(self.running.engine).add_worker_jobs(jobs)
            self.monitor.add_jobs(jobs)
            jobs.every(0.5, self._rollouts.follow, "Following rollouts")
            jobs.every(1, self._retrain, "Retraining the router")
            group.create_task(self.reloader.keep_watching())
            while True:
                self.reloaded.clear()
                await self._warm_up(group)
                await self.reloaded.wait()
                self._schedules_changed.set()

    async def as_the_leader(self) -> None:
        """Runs until it is cancelled."""
        running = self.running
        async with job_runner() as jobs, asyncio.TaskGroup() as group:
            Housekeeping(running.engine).add_leader_jobs(jobs)
            jobs.every(drift.EVERY.total_seconds(), self._look_for_drift, "Checking error codes")
            jobs.every(5, self._rollouts.judge, "Judging rollouts")
            jobs.every(1, RolledOutChanges(running).follow, "Following the designer's rollouts")
            jobs.every(300, running.queue.tidy, "Removing finished work", delay=_SETTLING_SECONDS)
            jobs.every(retention.EVERY.total_seconds(), self._expire, "Retention", delay=_SETTLING_SECONDS)
            refresh_records = partial(storing.refresh, running.store)
            jobs.every(storing.EVERY.total_seconds(), refresh_records, "Refreshing records", delay=_SETTLING_SECONDS)
            if interval := running.company.workspace.settings.people_sync.every:
                if sync := scheduled_sync(running, self.platforms, self.reloader.reload):
                    jobs.every(interval.total_seconds(), sync.run, "The people sync")
                else:
                    log.warning(no_source())
            group.create_task(self._run_schedules())
            group.create_task(self._follow_people())

    async def _warm_up(self, group: asyncio.TaskGroup) -> None:
        """Trains the router and reads the documents, so that the first person to write does not wait."""
        company = self.running.company
        group.create_task(asyncio.to_thread(company.dialogue.router.warm_up))
        group.create_task(asyncio.to_thread(self.running.documents.warm_up))
        if any(task.mode for workflow in company.planner.workflows.values() for task in workflow.tasks.values()):
            finder = await self.running.tools.finder(company.workspace.definitions.snapshot)
            group.create_task(asyncio.to_thread(finder.warm_up))

    async def _retrain(self) -> None:
        learned = await self.running.store.examples.by_workflow()
        if await asyncio.to_thread(self.running.company.dialogue.retrain, learned):
            log.info("The router was retrained. Learnt examples: %d.", sum(map(len, learned.values())))

    async def _run_schedules(self) -> None:
        """Begun again for each version of the workspace."""
        clock = self.running.clock
        while True:
            self._schedules_changed.clear()
            async with watcher_of(self.running).watching() as look, job_runner() as jobs:
                jobs.every(1, look, "Watching the alerts", delay=_FIRST_ALERTS_SECONDS)
                jobs.when_due(clock, scheduler_of(self.running).start_due, "Starting the schedules")
                jobs.every(
                    3600, lambda: scheduler_of(self.running).warn_of_calendars(clock.now()), "Checking calendars"
                )
                await self._schedules_changed.wait()

    async def _follow_people(self) -> None:
        changed = self.reloader.people_changed
        await self.running.engine.review(only_leavers=True)
        while await changed.wait():
            changed.clear()
            await self.running.engine.review()

    async def _look_for_drift(self) -> None:
        running = self.running
        await drift.look_for_drift(running.company.workspace, running.store, running.engine.outbox, running.clock.now())

    async def _expire(self) -> None:
        await retention.expire(self.running.store, self.running.company.workspace, self.running.clock.now())
