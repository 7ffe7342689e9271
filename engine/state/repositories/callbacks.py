"""Callbacks that brought no new event, counted by the minute so that a flood of them cannot fill the database."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from engine.state.db.database import Database
from engine.state.db.tables import callbacks

_REFUSALS_KEPT_FOR = timedelta(hours=1)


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
        # By channel: how many this worker has refused since it last accepted one, and when it last did so.
        self._refused: dict[str, tuple[int, datetime]] = {}

    def note(self, channel: str, kind: str, outcome: str, now: datetime) -> None:
        self._unsaved[now.replace(second=0, microsecond=0), channel, re.sub(r"[^\w.]", "", kind)[:40], outcome] += 1
        if outcome in ("wrong_signature", "not_decrypted"):
            self._refused[channel] = self.refused_in_a_row(now).get(channel, 0) + 1, now
        elif kind != "unread":
            self.note_accepted(channel)

    def note_accepted(self, channel: str) -> None:
        self._refused.pop(channel, None)

    def refused_in_a_row(self, now: datetime) -> dict[str, int]:
        return {channel: count for channel, (count, at) in self._refused.items() if now - at < _REFUSALS_KEPT_FOR}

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
