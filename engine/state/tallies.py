"""One row of numbers for each run, in the clear, for the weekly report, targets and rollouts."""

from collections.abc import AsyncIterator
from datetime import datetime

import sqlalchemy as sa

from engine.contracts.tally import Tally
from engine.state.database import Database
from engine.state.statements import Prepared, Write, given, rare
from engine.state.tables import tallies

_PAGE = 1000
_INSERT = Prepared(tallies.insert().inline().values(given(*tallies.c.keys())), once=True)


class Tallies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def saving(self, tally: Tally) -> Write:
        row = {"run_id": tally.run_id, "at": tally.at, "workflow": tally.workflow, "rollout": tally.rollout}
        row |= {"status": tally.status, "numbers": tally.model_dump_json()}
        # Only a run with a ticket can have a row already.
        return rare(self._database.upsert(tallies, **row)) if tally.counts.tickets else _INSERT.write(**row)

    async def newest(
        self, limit: int, workflow: str, since: datetime, *conditions: sa.ColumnElement[bool]
    ) -> list[Tally]:
        query = sa.select(tallies.c.numbers).where(tallies.c.workflow == workflow, tallies.c.at >= since, *conditions)
        rows = await self._database.read(query.order_by(tallies.c.at.desc()).limit(limit))
        return [Tally.model_validate_json(row.numbers) for row in rows]

    async def between(self, since: datetime, until: datetime) -> AsyncIterator[Tally]:
        query = sa.select(tallies).where(tallies.c.at < until).order_by(tallies.c.at, tallies.c.run_id).limit(_PAGE)
        page = query.where(tallies.c.at >= since)
        while rows := await self._database.read(page):
            for row in rows:
                yield Tally.model_validate_json(row.numbers)
            last = rows[-1]
            page = query.where(tallies.c.at >= last.at, (tallies.c.at > last.at) | (tallies.c.run_id > last.run_id))
