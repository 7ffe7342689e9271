"""Phrases that people matched to a workflow on a card, kept as further examples of it."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from engine.state.db.database import Database
from engine.state.db.documents import Documents, Kind
from engine.state.db.statements import Prepared
from engine.state.db.tables import examples

_KIND: Kind[str] = Kind(examples.name, str.encode, bytes.decode)
_VERSION = Prepared(sa.select(sa.func.count().label("rows"), sa.func.max(examples.c.at).label("newest")))


@dataclass(frozen=True)
class Example:
    # That of the run which it came from.
    id: str
    workflow: str
    owner: str
    at: datetime
    text: str


class Examples:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents
        self._version: tuple[object, ...] = (0, None)
        self._by_workflow: dict[str, list[str]] = {}

    async def insertion(self, example: Example) -> sa.Insert:
        sealed = await self._documents.encrypt(_KIND, example.text, example.owner, f"{example.id} example")
        row = {"id": example.id, "workflow": example.workflow, "owner": example.owner, "at": example.at}
        return self._database.insert_once(examples).values(row | {"sealed": sealed})

    async def all(self) -> list[Example]:
        """The newest first."""
        found = []
        for row in await self._database.read(sa.select(examples).order_by(examples.c.at.desc(), examples.c.id)):
            if text := await self._documents.decrypt(_KIND, row.sealed, row.owner, f"{row.id} example", row.id):
                found.append(Example(row.id, row.workflow, row.owner, row.at, text))
        return found

    async def remove(self, example_id: str) -> bool:
        return bool(await self._database.write(examples.delete().where(examples.c.id == example_id)))

    async def by_workflow(self) -> dict[str, list[str]]:
        """The oldest first. They are read again only when the table has changed."""
        (version,) = await self._database.fetch(_VERSION)
        if tuple(version) != self._version:
            found: dict[str, list[str]] = {}
            for example in reversed(await self.all()):
                found.setdefault(example.workflow, []).append(example.text)
            self._version, self._by_workflow = tuple(version), found
        return self._by_workflow
