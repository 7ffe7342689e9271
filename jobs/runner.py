"""Running jobs by the clock, on APScheduler."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import UTC, datetime, timedelta

from apscheduler.executors.base import BaseExecutor
from apscheduler.job import Job
from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from engine.contracts.ports import Clock, NotStored
from engine.faults import describe_fault

log = logging.getLogger(__name__)

# This often the schedules are looked at even if none is due: for new subscriptions, and for a clock that has jumped.
_LONGEST_WAIT = timedelta(seconds=10)


class JobRunner:
    def __init__(self, scheduler: AsyncIOScheduler) -> None:
        self._scheduler = scheduler

    def every(self, seconds: float, run: Callable[[], Awaitable[object]], name: str, *, delay: float = 0) -> Job:
        """The first round comes after `delay`, so that frequent restarts cannot put a job off for ever."""
        first = datetime.now(UTC) + timedelta(seconds=delay)
        return self._scheduler.add_job(run, _Trigger(timedelta(seconds=seconds)), name=name, next_run_time=first)

    def when_due(self, clock: Clock, start_due: Callable[[datetime], Awaitable[datetime | None]], name: str) -> None:
        """`start_due` takes the time by `clock`, and gives the time of the next occurrence."""

        async def run() -> None:
            with contextlib.suppress(NotStored):
                if due := await start_due(clock.now()):
                    job.reschedule(_Trigger(_LONGEST_WAIT, first_wait=due - clock.now()))

        job = self.every(_LONGEST_WAIT.total_seconds(), run, name)


@contextlib.asynccontextmanager
async def job_runner() -> AsyncIterator[JobRunner]:
    """When the block ends or is cancelled, the rounds under way are cancelled and waited for."""
    async with asyncio.TaskGroup() as group:
        executor = _Executor(group)
        scheduler = AsyncIOScheduler(timezone=UTC, executors={"default": executor}, jobstores={"default": _JobStore()})
        scheduler.start()
        try:
            yield JobRunner(scheduler)
        finally:
            # Shutting down takes a turn of the event loop, in which no round must start.
            scheduler.pause()
            scheduler.shutdown()
            executor.cancel_rounds()


class _Trigger(BaseTrigger):  # type: ignore[misc]
    """Counts from now, since the engine's clock need not be APScheduler's, and missed rounds are not made up.

    APScheduler's own cron trigger numbers weekdays differently from cron, knows no holidays, and fires twice in an
    hour that the clocks repeat. So the wait for an occurrence is worked out by `jobs.schedules.Timetable`.
    """

    def __init__(self, interval: timedelta, first_wait: timedelta = timedelta.max) -> None:
        self._interval, self._first_wait = interval, min(first_wait, interval)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + (self._interval if previous_fire_time else self._first_wait)


class _JobStore(MemoryJobStore):  # type: ignore[misc]
    """APScheduler goes by the wall clock. If that is set back an hour, no job must wait for it to catch up."""

    _last_look = datetime.min.replace(tzinfo=UTC)

    def get_due_jobs(self, now: datetime) -> list[Job]:
        if now < self._last_look:
            for job in self.get_all_jobs():
                job.modify(next_run_time=now)
        self._last_look = now
        return list(super().get_due_jobs(now))


class _Executor(BaseExecutor):  # type: ignore[misc]
    """APScheduler's own would log each skipped round and the text of each error, and cannot be waited for."""

    def __init__(self, group: asyncio.TaskGroup) -> None:
        super().__init__()
        self._group = group
        self._rounds: dict[str, asyncio.Task[None]] = {}
        self._failing: set[str] = set()

    def submit_job(self, job: Job, run_times: list[datetime]) -> None:
        last_round = self._rounds.get(job.id)
        if last_round is None or last_round.done():
            self._do_submit_job(job, run_times)

    def cancel_rounds(self) -> None:
        for task in self._rounds.values():
            task.cancel()

    def _do_submit_job(self, job: Job, run_times: list[datetime]) -> None:
        self._rounds[job.id] = self._group.create_task(self._run(job))

    async def _run(self, job: Job) -> None:
        try:
            await job.func()
        except Exception as error:  # noqa: BLE001 - The server must outlive any job, and the next round makes up for it.
            if job.id not in self._failing:
                cause = error.strerror if isinstance(error, OSError) else None
                log.error("%s failed: %s", job.name, cause or describe_fault(error))
            self._failing.add(job.id)
        else:
            self._failing.discard(job.id)
