"""Workers tell each other how they are through the database, so that any of them can speak for all."""

import asyncio
import contextlib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from bot.status.vitals import Vitals
from config.text import Text
from engine.contracts.status import Problem, WorkerReport
from engine.i18n import _
from engine.state.repositories.status import Heard

# Of a worker that has died. It may have been replaced under another name, and nobody would ever say so.
_MISSED_FOR = timedelta(minutes=15)
_REPORTS_PER_TERM = 4
_SILENT = _("A worker has died, or is cut off from the database")
_SILENT_FIX = _("The others take its work over. Read its log, and start it again. This is shown for 15 minutes.")
_VERSIONS_DIFFER = _("The workers run different versions of the workspace")
_VERSIONS_FIX = _("Give every worker the same files.")


def name_of(worker: WorkerReport) -> str:
    return f"{worker.host} ({worker.address.removeprefix('http://') if worker.address else worker.id})"


class Peers:
    def __init__(self, vitals: Vitals) -> None:
        self._vitals, self._running = vitals, vitals.running
        self._term = self._running.company.workspace.settings.workers.dead_after
        self._told: Heard | None = None
        self.alive: list[WorkerReport] = []
        self._silent: list[WorkerReport] = []

    async def tell(self) -> None:
        """At once if anything has changed, and otherwise often enough to be known to live."""
        report, now, told = self._vitals.report(), datetime.now(UTC), self._told
        if not told or told.report != report or abs(now - told.at) >= self._term / _REPORTS_PER_TERM:
            await self._running.store.workers.save(report, now)
            self._told = Heard(report, now)

    async def listen(self) -> None:
        store, own = self._running.store, self._running.worker
        alive, silent = [], []
        for report, at in await store.workers.all():
            if report.id == own.id or own.has_outlived(report.id):
                continue
            # Not by the time now: while this worker could not write, neither could the other.
            silence = (self._told.at if self._told else at) - at
            if silence <= self._term:
                alive.append(report)
            elif silence <= _MISSED_FOR:
                silent.append(report)
        self.alive, self._silent = alive, silent

    async def join(self) -> None:
        """It takes the place of those that have died on this machine."""
        for report, _at in await self._running.store.workers.all():
            if self._running.worker.has_outlived(report.id):
                await self._running.store.workers.remove(report.id)
        await self.tell()

    async def leave(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._running.store.workers.remove(self._running.worker.id), 1)

    def problems(self, own: WorkerReport) -> Iterator[Problem]:
        if self._silent:
            names = [Text.same(name_of(worker)) for worker in self._silent]
            yield Problem(
                key="silent", area="workers", severity="attention", title=_SILENT, fix=_SILENT_FIX, details=names
            )
        if any(worker.snapshot != own.snapshot for worker in self.alive):
            versions = [Text.same(f"{name_of(worker)}: {worker.snapshot[:12]}") for worker in (own, *self.alive)]
            yield Problem(
                key="versions",
                area="workers",
                severity="attention",
                title=_VERSIONS_DIFFER,
                fix=_VERSIONS_FIX,
                details=versions,
            )
