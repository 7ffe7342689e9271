"""How far each schedule has got, so that a new one does not make up for the past, nor an old one repeat it."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from engine.state.db.database import Database
from engine.state.db.tables import schedules, switches

_SET_BACK = "clock_set_back_at"


class Terms(NamedTuple):
    name: str
    timetable: str


class Schedules:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> dict[Terms, datetime]:
        return {Terms(row.name, row.timetable): row.since for row in await self._database.read(sa.select(schedules))}

    async def done_until(self, starts: Mapping[Terms, datetime], now: datetime) -> dict[Terms, datetime]:
        """A new one begins at the time given for it, and a changed one now. Those that are not given are forgotten."""
        known = await self.all()
        for gone in known.keys() - starts.keys():
            await self._database.write(schedules.delete().filter_by(**gone._asdict()))
        names = {schedule.name for schedule in known}
        for new in starts.keys() - known.keys():
            known[new] = now if new.name in names else starts[new]
            await self._database.write(self._database.insert_once(schedules).values(**new._asdict(), since=known[new]))
        return known

    async def advance(self, terms: Terms, to: datetime) -> None:
        earlier = schedules.update().filter_by(**terms._asdict()).where(schedules.c.since < to)
        await self._database.write(earlier.values(since=to))

    async def set_back(self, to: Mapping[Terms, datetime], now: datetime) -> None:
        """After the clock was ahead."""
        await self._database.write(self._database.upsert(switches, name=_SET_BACK, value=now.isoformat()))
        for terms, since in to.items():
            await self._database.write(schedules.update().filter_by(**terms._asdict()).values(since=since))

    async def set_back_at(self) -> datetime | None:
        rows = await self._database.read(sa.select(switches.c.value).where(switches.c.name == _SET_BACK))
        return datetime.fromisoformat(rows[0].value) if rows else None
