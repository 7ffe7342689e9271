"""Every version of the workspace's definitions that a run may have pinned."""

import json
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from config.definitions import Definitions, parse_definitions
from config.problems import Problem, WorkspaceError
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.database import Database
from engine.state.db.documents import Documents, Kind
from engine.state.db.tables import snapshots

_KIND: Kind[Definitions] = Kind(
    snapshots.name,
    lambda definitions: json.dumps(dict(definitions.sources)).encode(),
    lambda stored: parse_definitions(json.loads(stored)),
)


class SnapshotUnreadable(WorkspaceError):
    def __init__(self, name: str) -> None:
        message = f"The stored version {name[:12]} of the workspace's files cannot be read."
        super().__init__(Problem("state", None, message, "See `errand verify`."))


class Snapshots:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents
        self._known: dict[str, Definitions] = {}

    async def add(self, definitions: Definitions, now: datetime) -> None:
        name = definitions.snapshot
        sealed = await self._documents.encrypt(_KIND, definitions, SYSTEM, name)
        await self._database.write(self._database.upsert(snapshots, hash=name, sealed=sealed, used_at=now))
        self._known[name] = definitions

    async def get(self, name: str) -> Definitions:
        if name not in self._known:
            rows = await self._database.read(sa.select(snapshots).where(snapshots.c.hash == name))
            definitions = await self.opened(rows[0]) if rows else None
            if definitions is None:
                raise SnapshotUnreadable(name)
            self._known[name] = definitions
        return self._known[name]

    async def opened(self, row: Any) -> Definitions | None:
        return await self._documents.decrypt(_KIND, row.sealed, SYSTEM, row.hash)
