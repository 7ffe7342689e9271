"""Questions that are passed on to people. Each is under its asker's key."""

from typing import Any

import sqlalchemy as sa

from engine.contracts.referral import Referral
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.tables import events, referrals

_KIND = model_kind(referrals.name, Referral)


class Referrals:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents
        # The questions and answers that were kept in a dry run, which writes no file.
        self.unwritten: list[tuple[str, str]] = []

    async def saving(self, referral: Referral) -> sa.Insert | sa.Update:
        """Changes no row if someone else has saved it since it was read."""
        owner, saved = f"person:{referral.asker}", referral.model_copy(update={"version": referral.version + 1})
        sealed = await self._documents.encrypt(_KIND, saved, owner, saved.id)
        row = {"owner": owner, "at": saved.at, "version": saved.version, "sealed": sealed}
        row["is_waiting"] = saved.status == "asked"
        if not referral.version:
            return self._database.insert_once(referrals).values(id=saved.id, **row)
        return referrals.update().where(referrals.c.id == saved.id, referrals.c.version == referral.version).values(row)

    async def get(self, referral_id: str) -> Referral | None:
        rows = await self._database.read(sa.select(referrals).where(referrals.c.id == referral_id))
        return await self.opened(rows[0]) if rows else None

    async def waiting(self) -> list[Referral]:
        rows = await self._database.read(sa.select(referrals).where(referrals.c.is_waiting))
        return [referral for row in rows if (referral := await self.opened(row))]

    async def unsatisfied(self, limit: int) -> list[tuple[Referral, bool]]:
        """The newest that Errand did not know, each with True, or that were passed on. None that may be private."""
        outcome = sa.select(events.c.outcome).where(events.c.key == referrals.c.id).scalar_subquery()
        was_unknown = outcome.in_(["not_understood", "labelled"])
        # One that was only offered has been saved once.
        was_passed_on = (referrals.c.version > 1) & (outcome != "not_understood_private")
        query = sa.select(referrals, was_unknown.label("was_unknown")).where(was_unknown | was_passed_on)
        rows = await self._database.read(query.order_by(referrals.c.at.desc()).limit(limit))
        return [(referral, bool(row.was_unknown)) for row in rows if (referral := await self.opened(row))]

    async def opened(self, row: Any) -> Referral | None:
        return await self._documents.decrypt(_KIND, row.sealed, row.owner, row.id)
