"""The queue of the workers on PostgreSQL. PgQueuer hands work out, bounds it, and takes it back from dead workers.

Timers stay in the runs' own rows, since many deferred jobs slow every other one down. A delivery is sent by the worker
that stored it, since it may wait for hours.
"""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from typing import TypeVar

import asyncpg
import sqlalchemy as sa
from pgqueuer import AsyncpgDriver, Job, Queries, QueueManager, RetryRequested
from pgqueuer.adapters.persistence import qb
from pgqueuer.domain.settings import DBSettings
from pgqueuer.ports.driver import NotifyCallback
from pydantic import TypeAdapter

from config.postgres import asyncpg_arguments
from engine.faults import describe_fault
from engine.runtime.queues.local import LocalQueue
from engine.runtime.queues.work import MOST_AT_ONCE, Handler, Work
from engine.state.db.database import Database, RetryPolicy
from engine.state.db.statements import Prepared, Write, given

log = logging.getLogger(__name__)
Answer = TypeVar("Answer")

_ENTRYPOINT = "errand"
# The defaults, whatever the environment says. PgQueuer would follow such common names as DB_SCHEMA and CHANNEL.
_SETTINGS = DBSettings.model_construct()
_WORK = TypeAdapter(Work)
_JOBS = sa.table(
    _SETTINGS.queue_table,
    sa.column("priority", sa.Integer),
    sa.column("status"),
    sa.column("entrypoint", sa.Text),
    sa.column("dedupe_key", sa.Text),
    sa.column("payload", sa.LargeBinary),
)
# A plain insert, so that it goes in one statement with the rest of its transaction.
_QUEUED = {"priority": 0, "status": sa.literal_column("'queued'"), "entrypoint": _ENTRYPOINT}
_INSERT = Prepared(_JOBS.insert().inline().values(given("dedupe_key", "payload") | _QUEUED), once=True)
_BATCH, _LOOK_EVERY, _ANSWER_SECONDS = 100, timedelta(seconds=1), 30
_RESTART_SECONDS = 2


class _ReconnectingDriver(AsyncpgDriver):
    """Waits out an outage, and then listens again."""

    def __init__(self, url: sa.URL) -> None:
        super().__init__(None)
        self._url, self.with_retries = url, RetryPolicy("The work queue's database")
        self._listeners: dict[str, NotifyCallback] = {}
        self._one_at_a_time = asyncio.Lock()

    async def fetch(self, query: str, *args: object) -> list[dict[str, object]]:
        return await self._connected(lambda: AsyncpgDriver.fetch(self, query, *args))

    async def execute(self, query: str, *args: object) -> str:
        return await self._connected(lambda: AsyncpgDriver.execute(self, query, *args))

    async def notify(self, channel: str, payload: str) -> None:
        await self._connected(lambda: AsyncpgDriver.notify(self, channel, payload))

    async def add_listener(self, channel: str, callback: NotifyCallback) -> None:
        await self._connected(lambda: AsyncpgDriver.add_listener(self, channel, callback))
        self._listeners[channel] = callback

    def close(self) -> None:
        if self._connection:
            self._connection.terminate()

    async def _connected(self, use: Callable[[], Awaitable[Answer]]) -> Answer:
        async def attempt() -> Answer:
            async with self._one_at_a_time:
                try:
                    if self._connection is None or self._connection.is_closed():
                        await self._connect()
                    return await use()
                except Exception:
                    # Also one that is open but of no use, as to a server that has become a standby.
                    self.close()
                    raise

        return await self.with_retries(attempt)

    async def _connect(self) -> None:
        self._connection = await asyncpg.connect(**asyncpg_arguments(self._url), command_timeout=_ANSWER_SECONDS)
        for channel, callback in self._listeners.items():
            await AsyncpgDriver.add_listener(self, channel, callback)


class PostgresQueue:
    def __init__(self, database: Database, local: LocalQueue, dead_after: timedelta) -> None:
        self._database, self._local, self._dead_after = database, local, dead_after
        self._driver = _ReconnectingDriver(database.url)
        self._queries = Queries(
            self._driver,
            qb.QueryBuilderEnvironment(_SETTINGS),
            qb.QueryQueueBuilder(_SETTINGS),
            qb.QuerySchedulerBuilder(_SETTINGS),
        )
        self._manager = QueueManager(self._queries, _SETTINGS.channel)
        self._manager.entrypoint(_ENTRYPOINT)(self._run)
        self._fault: str | None = None

    @property
    def problem(self) -> str | None:
        return "unavailable" if self._driver.with_retries.is_away else self._fault

    async def start(self, handler: Handler) -> None:
        # It logs each job, and an outage that Errand reports itself.
        logging.getLogger("pgqueuer").setLevel(logging.ERROR)
        await self._local.start(handler)
        await self._queries.upgrade()
        self._dequeuing = asyncio.create_task(self._keep_dequeuing())

    async def _keep_dequeuing(self) -> None:
        """A worker that took no work would still acknowledge messages."""
        while not self._manager.shutdown.is_set():
            try:
                if self._fault:
                    await self._queries.upgrade()
                    await self._manager.verify_structure()
                    self._fault = None
                await self._manager.run(
                    dequeue_timeout=_LOOK_EVERY,
                    batch_size=_BATCH,
                    max_concurrent_tasks=MOST_AT_ONCE,
                    heartbeat_timeout=self._dead_after,
                    log_aggregation_interval=timedelta(0),
                )
            except Exception as error:  # noqa: BLE001 - It is shown in /readyz, and tried again.
                if not self._fault:
                    log.error("The work queue failed, and is started again: %s", describe_fault(error))
                self._fault = f"it failed ({type(error).__name__}). See the log."
                self._driver.close()
                await asyncio.sleep(_RESTART_SECONDS)

    def insertions(self, works: Sequence[Work]) -> list[Write]:
        shared = [work for work in works if work.kind != "deliver"]
        return [_INSERT.write(dedupe_key=work.id, payload=_WORK.dump_json(work)) for work in shared]

    def committed(self, works: Sequence[Work]) -> None:
        self._local.committed([work for work in works if work.kind == "deliver"])

    async def enqueue(self, works: Sequence[Work]) -> None:
        due = self._local.due_among(works)
        await asyncio.gather(*(self._database.commit([insertion]) for insertion in self.insertions(due)))
        self.committed(due)

    async def tidy(self) -> None:
        """PgQueuer logs each change of a job, and nothing reads that."""
        await self._queries.clear_queue_log(_ENTRYPOINT)

    async def stop(self) -> None:
        self._manager.shutdown.set()
        await self._local.stop()
        # While the database is away, the jobs in hand are left to be taken back.
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(self._dequeuing), 2)
        self._driver.close()
        self._dequeuing.cancel()

    async def _run(self, job: Job) -> None:
        task = self._local.launch(_WORK.validate_json(job.payload or b""))
        await asyncio.wait([task])
        if task.cancelled() or not task.result():
            raise RetryRequested(reason="its worker stopped")
