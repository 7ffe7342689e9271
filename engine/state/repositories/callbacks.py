"""Callbacks that brought no new event, counted by the minute so that a flood of them cannot fill the database."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from engine.state.db.database import Database
from engine.state.db.tables import callbacks


@dataclass(frozen=True)
class Arrived:
    at: datetime
    channel: str
    kind: str
    outcome: str
    times: int = 1
    sender: str | None = None
    run_id: str | None = None
    # The id of the group in which it was sent.
    group: str | None = None


class Callbacks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: Counter[tuple[datetime, str, str, str]] = Counter()

    def note(self, channel: str, kind: str, outcome: str, now: datetime) -> None:
        self._unsaved[now.replace(second=0, microsecond=0), channel, re.sub(r"[^\w.]", "", kind)[:40], outcome] += 1

    async def newest(self, limit: int) -> list[Arrived]:
        rows = await self._database.read(sa.select(callbacks).order_by(callbacks.c.minute.desc()).limit(limit))
        return [Arrived(*row) for row in rows]

    async def save(self) -> None:
        counts, self._unsaved = self._unsaved, Counter()

        async def add(connection: AsyncConnection) -> None:
            for key, times in counts.items():
                row = dict(zip(callbacks.primary_key.columns.keys(), key, strict=True))
                await connection.execute(self._database.insert_once(callbacks).values(row | {"times": 0}))
                await connection.execute(callbacks.update().filter_by(**row).values(times=callbacks.c.times + times))

        if counts:
            await self._database.transact(add)
