"""Every version of the workspace's definitions that a run may have pinned."""

import json
from datetime import datetime

import sqlalchemy as sa

from config.definitions import Definitions, parse_definitions
from engine.state.database import Database
from engine.state.keyring import SYSTEM, Keyring
from engine.state.tables import snapshots


class Snapshots:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring
        self._known: dict[str, Definitions] = {}

    async def add(self, definitions: Definitions, now: datetime) -> None:
        name = definitions.snapshot
        sealed = await self._keyring.seal(SYSTEM, json.dumps(dict(definitions.sources)).encode(), name)
        await self._database.write(self._database.upsert(snapshots, hash=name, sealed=sealed, used_at=now))
        self._known[name] = definitions

    async def get(self, name: str) -> Definitions:
        if name not in self._known:
            (row,) = await self._database.read(sa.select(snapshots.c.sealed).where(snapshots.c.hash == name))
            sources = json.loads(await self._keyring.open(SYSTEM, row.sealed, name))
            self._known[name] = parse_definitions(sources)
        return self._known[name]
