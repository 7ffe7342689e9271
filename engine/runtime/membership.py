"""This worker among the others: its heartbeat, who leads, and who is dead.

The oldest worker leads. It keeps the timers and schedules, and holds any socket that only one worker may have.
"""

import asyncio
import contextlib
import logging
import secrets
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from datetime import timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from config.databases import is_sqlite
from engine.state.repositories.switches import RESTORING
from engine.state.repositories.workers import Worker
from engine.state.store import Store

log = logging.getLogger(__name__)

_BEATS_PER_SILENCE = 8
# It stops making calls at this share of the silence after which others would take its work.
_FIT_FOR = 0.6


class Fenced(Exception):
    """Others have given this worker up, or the state has been restored under it. Nothing that it holds is true."""


class Alone:
    """The only worker there is, as in a rehearsal."""

    id = "alone"
    leads = True

    async def until_fit(self) -> None:
        """Returns when this worker may touch the outside world."""


class Membership(Alone):
    def __init__(self, store: Store, folder: Path, dead_after: timedelta) -> None:
        self.id, self.leads = secrets.token_hex(6), False
        self._store, self._folder, self._silence = store, folder, dead_after.total_seconds()
        self._fit_until = 0.0
        self._beaten = asyncio.Condition()
        self._others: list[Worker] = []
        # Each other worker's count of beats, and since when it has stood still.
        self._still: dict[str, tuple[int, float]] = {}

    @contextlib.asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._lock_of(self.id)):
            await self._join()
            await self._beat()
            try:
                yield
            finally:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._store.workers.leave(self.id), 2)

    async def until_fit(self) -> None:
        """A worker that was frozen, or cut off from the database, must first learn that it still has its work."""
        if time.monotonic() >= self._fit_until:
            async with self._beaten:
                await self._beaten.wait_for(lambda: time.monotonic() < self._fit_until)

    async def keep_beating(self) -> None:
        """Raises Fenced."""
        while True:
            await asyncio.sleep(self._silence / _BEATS_PER_SILENCE)
            await self._beat()

    async def keep_watching(self, take_over: Callable[[str], Awaitable[None]]) -> None:
        while True:
            for worker in [one for one in self._others if self._is_dead(one)]:
                # It cannot beat once it is out, and is not put out if it has just beaten.
                if worker.is_out or await self._store.workers.put_out(worker):
                    if not worker.is_out and not is_sqlite(self._store.database.url):
                        log.warning("The worker %s is gone. Its work is taken over.", worker.id)
                    await take_over(worker.id)
                    await self._store.workers.remove(worker.id)
                    self._lock_of(worker.id).unlink(missing_ok=True)
                await self._beat()
            async with self._beaten:
                await self._beaten.wait()

    async def while_leading(self, job: Callable[[], Coroutine[None, None, None]]) -> None:
        """A leader stays one until it is out."""
        async with self._beaten:
            await self._beaten.wait_for(lambda: self.leads)
        await job()

    async def _beat(self) -> None:
        started = time.monotonic()
        if not await self._store.workers.beat(self.id):
            self._fit_until = 0
            raise Fenced
        everyone, now = await self._store.workers.all(), time.monotonic()
        # After a gap of its own, as when the database was away, it cannot know that the others were silent by fault.
        still = self._still if now < self._fit_until else {}
        self._others = [one for one in everyone if one.id != self.id]
        self._still = {
            one.id: known if (known := still.get(one.id)) and known[0] == one.beats else (one.beats, now)
            for one in self._others
        }
        self._fit_until = started + self._silence * _FIT_FOR
        self.leads = next((one.id for one in everyone if not one.is_out), None) == self.id
        async with self._beaten:
            self._beaten.notify_all()

    def _is_dead(self, worker: Worker) -> bool:
        # A SQLite workspace has one server, and its lock says that this is the one.
        if worker.is_out or is_sqlite(self._store.database.url) or self._has_exited_here(worker.id):
            return True
        return time.monotonic() - self._still[worker.id][1] > self._silence

    def _has_exited_here(self, worker: str) -> bool:
        """On its own machine there is no need to wait: its lock is free."""
        try:
            return (lock := self._lock_of(worker)).exists() and bool(FileLock(lock, timeout=0).acquire())
        except (Timeout, OSError):
            return False

    def _lock_of(self, worker: str) -> Path:
        return self._folder / f"{socket.gethostname()}-{worker}.lock"

    async def _join(self) -> None:
        """A restore sets its switch and then looks for workers. This does the reverse, so that one sees the other."""
        while True:
            await self._store.workers.join(self.id)
            if not await self._is_restoring():
                return
            await self._store.workers.remove(self.id)
            log.warning("The state is being restored, and this worker waits. If that was cut short, restore again.")
            while await self._is_restoring():  # noqa: ASYNC110 - Another process ends it.
                await asyncio.sleep(1)
            self._store.keyring.forget()

    async def _is_restoring(self) -> bool:
        await self._store.switches.refresh()
        return RESTORING in self._store.switches.values
