"""The queue of a server on SQLite, which starts work at once. The tables say what a crash has left undone."""

import asyncio
import contextvars
import time
from collections.abc import Sequence
from datetime import timedelta

from engine.contracts.ports import Clock
from engine.runtime.queues.work import MOST_AT_ONCE, Handler, Work
from engine.state.db.statements import Write

_DELIVERIES_DRAIN_SECONDS = 3


class LocalQueue:
    problem = None

    def __init__(self, clock: Clock, drain_for: timedelta) -> None:
        self._clock, self._drain_for = clock, drain_for
        self._running: dict[str, tuple[Work, asyncio.Task[bool]]] = {}
        self._room = asyncio.Semaphore(MOST_AT_ONCE)
        self._is_draining = False

    async def start(self, handler: Handler) -> None:
        self._handler = handler

    def insertions(self, works: Sequence[Work]) -> list[Write]:
        return []

    def committed(self, works: Sequence[Work]) -> None:
        for work in works:
            self.launch(work)

    async def enqueue(self, works: Sequence[Work]) -> None:
        self.committed(self.due_among(works))

    def due_among(self, works: Sequence[Work]) -> list[Work]:
        return [work for work in works if not work.due or work.due <= self._clock.now()]

    def launch(self, work: Work) -> asyncio.Task[bool]:
        """Its task gives False if the server began to stop before its turn came."""
        if work.id not in self._running:
            self._running[work.id] = work, asyncio.create_task(self._run(work), context=contextvars.Context())
        return self._running[work.id][1]

    async def tidy(self) -> None:
        """It keeps no records."""

    async def stop(self) -> None:
        """Calls that have begun get time to end, and then their messages get a moment."""
        self._is_draining = True
        await self._wait_for({"event", "wake", "recover"}, self._drain_for.total_seconds())
        await self._wait_for({"deliver"}, _DELIVERIES_DRAIN_SECONDS)
        left = [task for _, task in self._running.values()]
        for task in left:
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)

    async def _wait_for(self, kinds: set[str], seconds: float) -> None:
        ends = time.monotonic() + seconds
        while tasks := [task for work, task in self._running.values() if work.kind in kinds]:
            _, pending = await asyncio.wait(tasks, timeout=max(0.0, ends - time.monotonic()))
            if pending:
                return

    async def _run(self, work: Work) -> bool:
        try:
            # A delivery can wait for hours while its platform is down, so it takes up no room.
            if work.kind == "deliver":
                await self._handler(work)
                return True
            async with self._room:
                # No table remembers a waking that is not a timer's, so it is not left for the next start.
                if self._is_draining and (work.kind != "wake" or work.due):
                    return False
                await self._handler(work)
                return True
        finally:
            del self._running[work.id]
