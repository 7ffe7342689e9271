"""The designer's drafts, and the history of what it has published."""

from typing import Any

import sqlalchemy as sa

from engine.contracts.workspace_change import WorkspaceChange
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.statements import Write, rare
from engine.state.db.tables import changes

_KIND = model_kind(changes.name, WorkspaceChange)


class Changes:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    async def saving(self, change: WorkspaceChange) -> Write:
        """A Conflict if it has been saved since it was read."""
        saved = change.model_copy(update={"version": change.version + 1})
        row: dict[str, object] = {"state": saved.state, "at": saved.at, "version": saved.version}
        row["sealed"] = await self._documents.encrypt(_KIND, saved, SYSTEM, saved.id)
        if change.version:
            return rare(changes.update().where(*_as_read(change)).values(row), is_guard=True)
        fixed = {"id": saved.id, "subject": saved.subject, "author": f"person:{saved.author}"}
        return rare(self._database.insert_once(changes).values(fixed | row), is_guard=True)

    def removing(self, change: WorkspaceChange) -> Write:
        return rare(changes.delete().where(*_as_read(change)), is_guard=True)

    async def get(self, change_id: str) -> WorkspaceChange | None:
        return next(iter(await self._newest(1, changes.c.id == change_id)), None)

    async def history(self, subject: str, limit: int) -> list[WorkspaceChange]:
        return await self._newest(limit, changes.c.subject == subject, changes.c.state != "draft")

    async def last_live(self, subject: str) -> WorkspaceChange | None:
        return next(iter(await self._newest(1, changes.c.subject == subject, changes.c.state == "live")), None)

    async def by_author(self, person_id: str, limit: int) -> list[WorkspaceChange]:
        return await self._newest(limit, changes.c.author == f"person:{person_id}")

    async def rolling_out(self) -> list[WorkspaceChange]:
        return await self._newest(None, changes.c.state == "rolling_out")

    async def opened(self, row: Any) -> WorkspaceChange | None:
        return await self._documents.decrypt(_KIND, row.sealed, SYSTEM, row.id)

    async def _newest(self, limit: int | None, *wanted: sa.ColumnElement[bool]) -> list[WorkspaceChange]:
        rows = await self._database.read(sa.select(changes).where(*wanted).order_by(changes.c.at.desc()).limit(limit))
        return [change for row in rows if (change := await self.opened(row))]


def _as_read(change: WorkspaceChange) -> list[sa.ColumnElement[bool]]:
    return [changes.c.id == change.id, changes.c.version == change.version]
