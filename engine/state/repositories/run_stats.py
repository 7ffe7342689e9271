"""One row of numbers for each run, in the clear, for the weekly report, targets and rollouts."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from datetime import datetime

import sqlalchemy as sa

from engine.contracts.run_stats import RunStats
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.statements import Prepared, Write, given, rare
from engine.state.db.tables import tallies

_PAGE = 1000
_KIND = model_kind(tallies.name, RunStats)
_INSERT = Prepared(tallies.insert().inline().values(given(*tallies.c.keys())), once=True)


class RunStatsTable:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    def saving(self, tally: RunStats) -> Write:
        row = {"run_id": tally.run_id, "at": tally.at, "workflow": tally.workflow, "rollout": tally.rollout}
        row |= {"status": tally.status, "numbers": _KIND.encode(tally).decode()}
        # Only a run with a ticket can have a row already.
        return rare(self._database.upsert(tallies, **row)) if tally.counts.tickets else _INSERT.write(**row)

    async def newest(
        self, limit: int, workflow: str, since: datetime, *conditions: sa.ColumnElement[bool]
    ) -> list[RunStats]:
        query = sa.select(tallies).where(tallies.c.workflow == workflow, tallies.c.at >= since, *conditions)
        rows = await self._database.read(query.order_by(tallies.c.at.desc()).limit(limit))
        return [tally for row in rows if (tally := self._documents.read(_KIND, row.numbers.encode(), row.run_id))]

    async def conclusions_since(self, since: datetime) -> dict[str, Counter[str]]:
        """By workflow, how many runs have come to each."""
        keys = (tallies.c.workflow, tallies.c.status)
        query = sa.select(*keys, sa.func.count()).where(tallies.c.at >= since, tallies.c.status != "running")
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for workflow, status, count in await self._database.read(query.group_by(*keys)):
            counts[workflow][status] = count
        return counts

    async def between(self, since: datetime, until: datetime) -> AsyncIterator[RunStats]:
        query = sa.select(tallies).where(tallies.c.at < until).order_by(tallies.c.at, tallies.c.run_id).limit(_PAGE)
        page = query.where(tallies.c.at >= since)
        while rows := await self._database.read(page):
            for row in rows:
                if tally := self._documents.read(_KIND, row.numbers.encode(), row.run_id):
                    yield tally
            last = rows[-1]
            page = query.where(tallies.c.at >= last.at, (tallies.c.at > last.at) | (tallies.c.run_id > last.run_id))
