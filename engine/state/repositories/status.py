"""Each running worker's report on itself, and the history of problems."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from engine.contracts.status import Episode, WorkerReport
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.statements import Prepared, rare
from engine.state.db.tables import episodes, workers

_REPORT, _EPISODE = model_kind(workers.name, WorkerReport), model_kind(episodes.name, Episode)
_ALL_WORKERS = Prepared(sa.select(workers).order_by(workers.c.id))
_MOST_EPISODES = 2000


class Heard(NamedTuple):
    report: WorkerReport
    # By the real clock.
    at: datetime


class Workers:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    async def save(self, report: WorkerReport, at: datetime) -> None:
        sealed = await self._documents.encrypt(_REPORT, report, SYSTEM, report.id)
        await self._database.commit([rare(self._database.upsert(workers, id=report.id, seen_at=at, sealed=sealed))])

    async def remove(self, worker_id: str) -> None:
        await self._database.commit([rare(workers.delete().where(workers.c.id == worker_id))])

    async def all(self) -> list[Heard]:
        found = []
        for row in await self._database.fetch(_ALL_WORKERS):
            if report := await self._documents.decrypt(_REPORT, row.sealed, SYSTEM, row.id):
                found.append(Heard(report, row.seen_at))
        return found


class Episodes:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    async def save(self, changed: Iterable[Episode]) -> None:
        writes = []
        for episode in changed:
            sealed = await self._documents.encrypt(_EPISODE, episode, SYSTEM, episode.id)
            writes.append(rare(self._database.upsert(episodes, id=episode.id, until=episode.until, sealed=sealed)))
        await self._database.commit(writes)

    async def after(self, time: datetime) -> list[Episode]:
        query = sa.select(episodes).where(episodes.c.until > time).order_by(episodes.c.until.desc())
        rows = await self._database.read(query.limit(_MOST_EPISODES))
        return [episode for row in rows if (episode := await self.opened(row))]

    async def opened(self, row: Any) -> Episode | None:
        return await self._documents.decrypt(_EPISODE, row.sealed, SYSTEM, row.id)
