"""What runs wait for and hold, in the clear so that it can be looked up: people, locks, and delegations."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from engine.contracts.ballot import Delegation
from engine.run.state.run import WaitsFor
from engine.state.crypto.keyring import SYSTEM, Keyring
from engine.state.db.database import Database
from engine.state.db.statements import Prepared, Write, given
from engine.state.db.tables import delegations, locks, runs, waits

_NAME, _RUN = sa.bindparam("name", type_=sa.Text), sa.bindparam("run_id", type_=sa.Text)
_WAITERS = (
    sa.select(runs.c.id, runs.c.created_at)
    .join(waits, waits.c.run_id == runs.c.id)
    .where(waits.c.name == _NAME)
    .order_by(runs.c.created_at, runs.c.id)
)
_WAITING, _FIRST_WAITING = Prepared(_WAITERS), Prepared(_WAITERS.limit(1))
_WAIT = Prepared(waits.insert().inline().values(given("run_id", "name")), once=True)
_END_WAIT = Prepared(waits.delete().where(waits.c.run_id == _RUN, waits.c.name == _NAME))
_HOLDER = Prepared(sa.select(locks.c.run_id).where(locks.c.name == _NAME))
_LOCK = Prepared(locks.insert().inline().values(given("name", "run_id")), once=True)
_UNLOCK = Prepared(locks.delete().where(locks.c.name == _NAME, locks.c.run_id == _RUN))
_NOT_OVER = Prepared(sa.select(delegations).where(delegations.c.ends > sa.bindparam("now")))


class Waits:
    """A run waits for a person, by their id, or for a lock."""

    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring

    async def runs_waiting_for(self, names: Collection[str]) -> list[str]:
        """The oldest first."""
        rows = [row for name in names for row in await self._database.fetch(_WAITING, name=name)]
        return list(dict.fromkeys(row.id for row in sorted(rows, key=lambda row: (row.created_at, row.id))))

    async def runs_waiting_for_lock(self, name: str, *, only_first: bool = False) -> list[str]:
        """The oldest first."""
        rows = await self._database.fetch(_FIRST_WAITING if only_first else _WAITING, name=await self._hashed(name))
        return [row.id for row in rows]

    async def runs_with_others_than(self, people: Collection[str]) -> list[str]:
        """Those under way whose requester, or something that they wait for, is not among these."""
        running = sa.select(runs.c.id).where(runs.c.status == "running")
        if not people:
            return [row.id for row in await self._database.read(running)]
        # Names first: there are far fewer of them than there are runs.
        names = [row.name for row in await self._database.read(sa.select(waits.c.name).distinct())]
        found = await self.runs_waiting_for([name for name in names if name not in people])
        for row in await self._database.read(running.with_only_columns(runs.c.owner).distinct()):
            if row.owner.startswith("person:") and row.owner.removeprefix("person:") not in people:
                found += [run.id for run in await self._database.read(running.where(runs.c.owner == row.owner))]
        return list(dict.fromkeys(found))

    async def changing(self, run_id: str, before: WaitsFor, after: WaitsFor) -> list[Write]:
        old, new = [{*people, *[await self._hashed(name) for name in wanted]} for people, wanted in (before, after)]
        ended = [_END_WAIT.write(run_id=run_id, name=name) for name in old - new]
        return ended + [_WAIT.write(run_id=run_id, name=name) for name in new - old]

    async def are_free(self, names: Collection[str], run_id: str) -> bool:
        holders = [row for name in names for row in await self._database.fetch(_HOLDER, name=await self._hashed(name))]
        return all(row.run_id == run_id for row in holders)

    async def locking(self, name: str, run_id: str) -> Write:
        """A Conflict if it is held."""
        return _LOCK.guard(name=await self._hashed(name), run_id=run_id)

    async def unlocking(self, name: str, run_id: str) -> Write:
        return _UNLOCK.write(name=await self._hashed(name), run_id=run_id)

    async def release_locks_of(self, run_id: str) -> list[str]:
        """For a run that will not let go by itself. Gives the runs that wait for them."""
        held = sa.select(locks.c.name).where(locks.c.run_id == run_id)
        waiting = await self._database.read(sa.select(waits.c.run_id).where(waits.c.name.in_(held)).distinct())
        await self._database.write(locks.delete().where(locks.c.run_id == run_id))
        return [row.run_id for row in waiting]

    async def _hashed(self, name: str) -> str:
        return await self._keyring.blind_index(SYSTEM, f"lock {name}")


class Delegations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def not_over(self, now: datetime) -> list[Delegation]:
        rows = await self._database.fetch(_NOT_OVER, now=now)
        return [Delegation(**row._asdict()) for row in rows]

    async def set(self, new: Delegation) -> None:
        """It replaces those of the same person that it overlaps."""
        overlapping = (
            delegations.c.person == new.person,
            delegations.c.starts < new.ends,
            delegations.c.ends > new.starts,
        )

        async def replace(connection: AsyncConnection) -> None:
            await connection.execute(delegations.delete().where(*overlapping))
            await connection.execute(delegations.insert().values(new.model_dump()))

        await self._database.transact(replace)

    def ending(self, person_id: str) -> sa.Delete:
        return delegations.delete().where(delegations.c.person == person_id)
