"""What carries work to its handler: at least once, one at a time within a lane, and not before it is due."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Literal, Protocol

from engine.runtime.clocks import VirtualClock

_WOKEN_AT_ONCE, _PAUSE_SECONDS = 50, 0.25


@dataclass(frozen=True)
class Work:
    """Ids only. What they stand for is in the store."""

    kind: Literal["event", "deliver", "wake"]
    subject: str
    lane: str | None = None
    due: datetime | None = None
    # Tells this carrying of it from another, and is the same after a crash.
    token: str = ""

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.subject}" + (f":{self.due.timestamp():.6f}" if self.due else "")


Handler = Callable[[Work], Awaitable[None]]


class Carrier(Protocol):
    async def start(self, handler: Handler) -> None: ...

    async def carry(self, work: Work) -> None: ...

    async def stop(self) -> None: ...


async def wake_now(carrier: Carrier, run_ids: Iterable[str]) -> None:
    """Each is work of its own, since a run may be woken twice within one tick of the clock."""
    works = (Work("wake", f"{run_id} {secrets.token_hex(4)}") for run_id in run_ids)
    while some := list(islice(works, _WOKEN_AT_ONCE)):
        await asyncio.gather(*map(carrier.carry, some))
        # Waking every run must not hold up those that people are waiting for.
        await asyncio.sleep(_PAUSE_SECONDS * (len(some) == _WOKEN_AT_ONCE))


class InlineCarrier:
    """In memory and on a virtual clock, for state that is thrown away."""

    def __init__(self, clock: VirtualClock) -> None:
        self._clock = clock
        self._seen: set[str] = set()
        self._timers: list[tuple[datetime, Work]] = []
        self._running: set[asyncio.Task[None]] = set()
        self._lanes: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def start(self, handler: Handler) -> None:
        self._handler = handler

    async def carry(self, work: Work) -> None:
        if work.id in self._seen:
            return
        self._seen.add(work.id)
        if work.due and work.due > self._clock.now():
            self._timers.append((work.due, work))
        else:
            self._launch(work)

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
        async def in_turn() -> None:
            async with self._lanes[work.lane] if work.lane else asyncio.Lock():
                await self._handler(work)

        self._running.add(task := asyncio.create_task(in_turn()))
        task.add_done_callback(self._running.discard)
