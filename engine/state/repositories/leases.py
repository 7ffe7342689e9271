"""The one row that says which worker leads. Its owner counts its renewals, so no two clocks need agree."""

from typing import NamedTuple

import sqlalchemy as sa

from engine.state.db.database import Database
from engine.state.db.statements import Prepared, Write
from engine.state.db.tables import leases

_NAME = "leader"
_GET = Prepared(sa.select(leases.c.owner, leases.c.renewals))
_CREATE = Prepared(leases.insert().inline().values(name=_NAME, renewals=0), once=True)
_TAKE = Prepared(
    leases.update()
    .where(leases.c.renewals == sa.bindparam("seen"))
    .values(owner=sa.bindparam("worker"), renewals=leases.c.renewals + 1)
)
_IS_OWN = leases.c.owner == sa.bindparam("worker")
_RENEW = Prepared(leases.update().where(_IS_OWN).values(renewals=leases.c.renewals + 1))
_RELEASE = Prepared(leases.update().where(_IS_OWN).values(owner=sa.null()))


class LeaseRow(NamedTuple):
    owner: str | None
    renewals: int


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self) -> LeaseRow | None:
        """None if no server has run on this state."""
        rows = await self._database.fetch(_GET)
        return LeaseRow(*rows[0]) if rows else None

    def creating(self) -> Write:
        return _CREATE.write()

    def taking(self, seen: LeaseRow, worker: str) -> Write:
        """It changes nothing if the row has been renewed or taken since it was seen."""
        return _TAKE.write(seen=seen.renewals, worker=worker)

    def renewing(self, worker: str) -> Write:
        return _RENEW.write(worker=worker)

    def releasing(self, worker: str) -> Write:
        return _RELEASE.write(worker=worker)
