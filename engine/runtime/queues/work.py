"""A piece of work, and the queue that hands it to its handler at least once."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:
    from engine.state.db.statements import Write
    from engine.state.store import Transaction


# How many events and wakings one worker handles at once. The rest wait their turn.
MOST_AT_ONCE = 500
_WOKEN_AT_ONCE, _PAUSE_SECONDS = 50, 0.25


@dataclass(frozen=True)
class Work:
    """Ids only. What they stand for is in the store."""

    # "recover" gives up the calls of a run that a stopped worker had started. Its nonce names that worker.
    # "lapse" is the deadline of a question that was passed on to people.
    kind: Literal["event", "deliver", "wake", "recover", "lapse"]
    subject: str
    # Work with the same key is begun in order: one person's messages, or the messages to one recipient.
    partition_key: str | None = None
    due: datetime | None = None
    # Work with the same id is queued once. This tells apart two wakings of one run.
    nonce: str = ""

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.subject}:{self.nonce}" + (f":{self.due.timestamp():.6f}" if self.due else "")


Handler = Callable[[Work], Awaitable[None]]


class WorkQueue(Protocol):
    @property
    def problem(self) -> str | None:
        """Why it hands out no work, if it does not."""

    async def start(self, handler: Handler) -> None: ...

    def insertions(self, works: Sequence[Work]) -> list[Write]:
        """For the transaction that causes this work. Call `committed` after it."""

    def committed(self, works: Sequence[Work]) -> None: ...

    async def enqueue(self, works: Sequence[Work]) -> None:
        """For work that no transaction causes. A server drops what is not due yet, since its timers find it."""

    async def tidy(self) -> None:
        """Removes its records of finished work."""

    async def stop(self) -> None: ...


def wakings(run_ids: Iterable[str]) -> list[Work]:
    return [Work("wake", run_id, nonce=secrets.token_hex(4)) for run_id in run_ids]


def work_left_by(transaction: Transaction) -> list[Work]:
    works = wakings(dict.fromkeys(transaction.wakes))
    works += [Work("deliver", ref.id, ref.partition_key) for ref in transaction.deliveries.values()]
    return works + [Work("event", ref.key, ref.partition_key) for ref in transaction.events]


async def wake_now(queue: WorkQueue, run_ids: Iterable[str]) -> None:
    remaining = iter(run_ids)
    while some := wakings(islice(remaining, _WOKEN_AT_ONCE)):
        await queue.enqueue(some)
        # Waking every run must not hold up those that people are waiting for.
        await asyncio.sleep(_PAUSE_SECONDS * (len(some) == _WOKEN_AT_ONCE))
