"""The servers that share this database. Each counts its own heartbeats, so no two clocks need agree."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from config.databases import is_sqlite
from engine.state.db.database import Database
from engine.state.db.statements import Conflict, Prepared
from engine.state.db.tables import workers

_JOINING_LOCK = 0x657272616E65
_ALL = Prepared(sa.select(workers.c.id, workers.c.beats, workers.c.is_out).order_by(workers.c.seq))
_BEAT = Prepared(
    workers.update().where(workers.c.id == sa.bindparam("worker"), ~workers.c.is_out).values(beats=workers.c.beats + 1)
)


@dataclass(frozen=True)
class Worker:
    id: str
    beats: int
    # True once it has left, or been given up. It can never come back under this id.
    is_out: bool


class Workers:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def join(self, worker: str) -> None:
        async def one_at_a_time(connection: AsyncConnection) -> None:
            # Otherwise a later one could be seen first, and take itself for the oldest.
            if not is_sqlite(self._database.url):
                await connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_JOINING_LOCK)))
            await connection.execute(self._database.insert_once(workers).values(id=worker, beats=0, is_out=False))

        await self._database.transact(one_at_a_time)

    async def beat(self, worker: str) -> bool:
        """False if it is out."""
        try:
            await self._database.commit([_BEAT.guard(worker=worker)])
        except Conflict:
            return False
        return True

    async def all(self) -> list[Worker]:
        """The oldest first."""
        return [Worker(*row) for row in await self._database.fetch(_ALL)]

    async def put_out(self, worker: Worker | None = None) -> bool:
        """That one, unless it has had a heartbeat since, or else all."""
        same = [workers.c.id == worker.id, workers.c.beats == worker.beats] if worker else []
        return bool(await self._database.write(workers.update().where(*same).values(is_out=True)))

    async def leave(self, worker: str) -> None:
        await self._database.write(workers.update().where(workers.c.id == worker).values(is_out=True))

    async def remove(self, worker: str) -> None:
        await self._database.write(workers.delete().where(workers.c.id == worker))
