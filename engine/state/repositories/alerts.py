"""The state of each alert, as one document."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from engine.contracts.alert import AlertState
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.tables import alerts

_KIND = model_kind(alerts.name, AlertState)


class Alerts:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    async def saving(self, state: AlertState, now: datetime) -> sa.Insert | sa.Update:
        """Changes no row if someone else has saved it since it was read."""
        saved = replace(state, version=state.version + 1)
        sealed = await self._documents.encrypt(_KIND, saved, SYSTEM, saved.id)
        row = {"at": now, "due_at": saved.due_at, "terms": saved.terms, "version": saved.version, "sealed": sealed}
        if not state.version:
            return self._database.insert_once(alerts).values(id=saved.id, **row)
        return alerts.update().where(alerts.c.id == saved.id, alerts.c.version == state.version).values(row)

    async def get(self, alert_id: str) -> AlertState | None:
        rows = await self._database.read(sa.select(alerts).where(alerts.c.id == alert_id))
        return await self.opened(rows[0]) if rows else None

    async def version_of(self, alert_id: str) -> int:
        """Also of one that cannot be read. 0 if there is none."""
        rows = await self._database.read(sa.select(alerts.c.version).where(alerts.c.id == alert_id))
        return rows[0].version if rows else 0

    async def in_force(self) -> dict[str, tuple[str, datetime | None]]:
        """The terms of each, and when one of its cards is next due. Nothing is decrypted."""
        query = sa.select(alerts.c.id, alerts.c.terms, alerts.c.due_at).where(alerts.c.terms != "")
        return {row.id: (row.terms, row.due_at) for row in await self._database.read(query)}

    async def opened(self, row: Any) -> AlertState | None:
        return await self._documents.decrypt(_KIND, row.sealed, SYSTEM, row.id)
