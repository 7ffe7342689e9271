"""The queue of a dry run: in memory, with timers on a virtual clock."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from engine.runtime.clocks import VirtualClock
from engine.runtime.queues.work import Handler, Work
from engine.state.db.statements import Write


class VirtualQueue:
    problem = None

    def __init__(self, clock: VirtualClock) -> None:
        self._clock = clock
        self._seen: set[str] = set()
        self._timers: list[tuple[datetime, Work]] = []
        self._running: set[asyncio.Future[None]] = set()

    async def start(self, handler: Handler) -> None:
        self._handler = handler

    def insertions(self, works: Sequence[Work]) -> list[Write]:
        return []

    def committed(self, works: Sequence[Work]) -> None:
        for work in works:
            if work.id in self._seen:
                continue
            self._seen.add(work.id)
            if work.due and work.due > self._clock.now():
                self._timers.append((work.due, work))
            else:
                self._launch(work)

    async def enqueue(self, works: Sequence[Work]) -> None:
        self.committed(works)

    async def tidy(self) -> None:
        """It keeps no records."""

    async def stop(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def idle(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    @property
    def next_timer(self) -> datetime | None:
        return min((due for due, _ in self._timers), default=None)

    async def run_until(self, time: datetime) -> None:
        """Move the clock there, stopping at each timer on the way."""
        await self.idle()
        while due := [timer for timer in self._timers if timer[0] <= time]:
            self._timers.remove(timer := min(due, key=lambda timer: timer[0]))
            self._clock.move_to(timer[0])
            self._launch(timer[1])
            await self.idle()
        self._clock.move_to(time)

    def _launch(self, work: Work) -> None:
        self._running.add(task := asyncio.ensure_future(self._handler(work)))
        task.add_done_callback(self._running.discard)
