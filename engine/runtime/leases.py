"""A worker's leases: on the messages that it is sending and, for one worker, on being the leader.

The leader runs the jobs that need a single holder, such as timers, schedules and a messenger's only socket.
"""

import asyncio
import contextlib
import logging
import secrets
import socket
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Protocol

from filelock import FileLock

from config.databases import is_sqlite
from engine.state.repositories.leases import LeaseRow
from engine.state.repositories.switches import RESTORED_AT, RESTORING
from engine.state.store import Store

log = logging.getLogger(__name__)

_RENEWALS_PER_TERM = 8
# It stops making calls at this share of the silence after which others would take its work.
_TRUSTED_FOR = 0.6


class Fenced(Exception):
    """Another worker has taken its lead, or the state has been restored under it. Nothing that it holds is true."""


class Worker(Protocol):
    id: str
    leads: bool

    async def was_cut_off(self) -> bool:
        """Returns when it may touch the outside world. If that took a wait, its work may have been taken over."""

    def lease_end(self) -> datetime | None:
        """For a lease that it takes now."""

    def has_expired(self, lease_end: datetime | None) -> bool: ...

    def has_outlived(self, worker: str) -> bool:
        """Whether that one had surely stopped when this one started."""


class SoleWorker:
    """The worker of a dry run or a command."""

    id = "alone"
    leads = True

    async def was_cut_off(self) -> bool:
        return False

    def lease_end(self) -> None:
        return None

    def has_expired(self, lease_end: datetime | None) -> bool:
        return False

    def has_outlived(self, worker: str) -> bool:
        return False


class ServerWorker:
    def __init__(self, store: Store, folder: Path, term: timedelta) -> None:
        """A lease runs out when it has not been renewed for `term`."""
        self.id, self.leads = secrets.token_hex(6), False
        self._store, self._folder, self._term = store, folder, term.total_seconds()
        self._renewed = asyncio.Condition()
        # Those that have run on this machine and stopped. Calls that were begun under format 1 name no worker.
        self._predecessors = {""}
        self._restored_at: str | None = None
        # The time for which it has been in touch with the database.
        self._in_touch_since = self._in_touch_until = 0.0
        self._seen: LeaseRow | None = None
        self._seen_since = 0.0

    @contextlib.asynccontextmanager
    async def started(self) -> AsyncIterator[None]:
        """It holds a lock file while it runs, so that the next worker on its machine need wait for no lease to end."""
        self._folder.mkdir(parents=True, exist_ok=True)
        # One at a time, or it could find another's file between its making and its locking.
        with FileLock(self._folder / "starting"):
            self._find_predecessors()
            running = FileLock(self._folder / f"{socket.gethostname()}-{self.id}.lock").acquire()
        with running:
            await self._wait_for_restore()
            try:
                yield
            finally:
                releases = [self._store.deliveries.releasing(self.id), self._store.leases.releasing(self.id)]
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._store.database.commit(releases), 2)

    async def keep_renewing(self) -> None:
        """Raises Fenced."""
        while True:
            await asyncio.sleep(self._term / _RENEWALS_PER_TERM)
            began = time.monotonic()
            await self._store.switches.refresh()
            switches = self._store.switches.values
            if RESTORING in switches or switches.get(RESTORED_AT) != self._restored_at:
                raise Fenced
            await self._renew(began)

    async def while_leading(self, job: Callable[[], Coroutine[None, None, None]]) -> None:
        """A leader stays one until it stops or is fenced."""
        async with self._renewed:
            await self._renewed.wait_for(lambda: self.leads)
        await job()

    async def was_cut_off(self) -> bool:
        if self._is_in_touch():
            return False
        async with self._renewed:
            return await self._renewed.wait_for(self._is_in_touch)

    def lease_end(self) -> datetime:
        return datetime.now(UTC) + timedelta(seconds=self._term)

    def has_expired(self, lease_end: datetime | None) -> bool:
        # After an outage of the database nobody could renew anything, so everyone gets time to.
        has_settled = time.monotonic() - self._in_touch_since > self._term / 2
        return lease_end is None or (lease_end < datetime.now(UTC) and self._is_in_touch() and has_settled)

    def has_outlived(self, worker: str) -> bool:
        # A SQLite workspace has one server, and its lock says that this is the one.
        return worker != self.id and (worker in self._predecessors or is_sqlite(self._store.database.url))

    def _is_in_touch(self) -> bool:
        return time.monotonic() < self._in_touch_until

    def _find_predecessors(self) -> None:
        for lock in self._folder.glob(f"{socket.gethostname()}-{'?' * len(self.id)}.lock"):
            # The Timeout of a lock that is held is an OSError.
            with contextlib.suppress(OSError), FileLock(lock, timeout=0):
                self._predecessors.add(lock.stem.rpartition("-")[2])
                lock.unlink()

    async def _wait_for_restore(self) -> None:
        """A restore sets its switch and then looks at the lease. This does the reverse, so that one sees the other."""
        store = self._store
        while True:
            await store.database.commit([store.leases.creating()])
            await self._renew(time.monotonic())
            if not await self._is_restoring():
                self._restored_at = store.switches.values.get(RESTORED_AT)
                return
            await store.database.commit([store.leases.releasing(self.id)])
            self.leads = False
            log.warning("The state is being restored, and this worker waits. If that was cut short, restore again.")
            while await self._is_restoring():  # noqa: ASYNC110 - Another process ends it.
                await asyncio.sleep(1)
            store.keyring.forget()

    async def _is_restoring(self) -> bool:
        await self._store.switches.refresh()
        return RESTORING in self._store.switches.values

    async def _renew(self, began: float) -> None:
        store = self._store
        sending = store.deliveries.renewing(
            self.id, self.lease_end(), timedelta(seconds=self._term / _RENEWALS_PER_TERM)
        )
        await store.database.commit([sending, store.leases.renewing(self.id)])
        lease = await store.leases.get()
        if not self._is_in_touch():
            self._in_touch_since = time.monotonic()
        if lease and not self.leads and self._is_free(lease):
            await store.database.commit([store.leases.taking(lease, self.id)])
            lease = await store.leases.get()
        leads = lease is not None and lease.owner == self.id
        if self.leads and not leads:
            raise Fenced
        self.leads, self._in_touch_until = leads, began + self._term * _TRUSTED_FOR
        async with self._renewed:
            self._renewed.notify_all()

    def _is_free(self, lease: LeaseRow) -> bool:
        if lease.owner is None or self.has_outlived(lease.owner):
            return True
        if lease != self._seen:
            self._seen, self._seen_since = lease, time.monotonic()
        if time.monotonic() - max(self._seen_since, self._in_touch_since) <= self._term:
            return False
        log.warning("The leading worker %s is gone. This one takes its jobs over.", lease.owner)
        return True
