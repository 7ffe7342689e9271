"""How far each schedule has got, so that a new one does not make up for the past, nor an old one repeat it."""

from collections.abc import Mapping
from datetime import datetime

import sqlalchemy as sa

from engine.state.database import Database
from engine.state.tables import schedules


class Schedules:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> dict[str, datetime]:
        return {row.name: row.since for row in await self._database.read(sa.select(schedules))}

    async def done_until(self, starts: Mapping[str, datetime]) -> dict[str, datetime]:
        """One that is not known yet begins at the time given for it."""
        known = await self.all() if starts else {}
        for name in starts.keys() - known.keys():
            await self._database.write(self._database.insert_once(schedules).values(name=name, since=starts[name]))
        return {**starts, **known}

    async def advance(self, name: str, to: datetime) -> None:
        await self._database.write(
            schedules.update().where(schedules.c.name == name, schedules.c.since < to).values(since=to)
        )
