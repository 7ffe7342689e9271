"""Phrases that people matched to a workflow on a card, or that an operator labelled, kept as further examples of it."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from engine.nlp.masking import mask_numbers
from engine.nlp.spans import normalise
from engine.state.db.database import Database
from engine.state.db.documents import Documents, Kind
from engine.state.db.statements import Prepared
from engine.state.db.tables import examples

_KIND: Kind[str] = Kind(examples.name, str.encode, bytes.decode)
_VERSION = Prepared(sa.select(sa.func.count().label("rows"), sa.func.max(examples.c.at).label("newest")))


@dataclass(frozen=True)
class Example:
    # That of the run which it came from, or the start of its message's key.
    id: str
    workflow: str
    owner: str
    at: datetime
    text: str
    labelled_by: str | None = None


class Examples:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents
        self._version: tuple[object, ...] = (0, None)
        self._by_workflow: dict[str, list[str]] = {}
        self._labels: dict[str, str] = {}

    async def insertion(self, example: Example) -> sa.Insert:
        sealed = await self._documents.encrypt(_KIND, example.text, example.owner, f"{example.id} example")
        row = {"id": example.id, "workflow": example.workflow, "owner": example.owner, "at": example.at}
        return self._database.insert_once(examples).values(row | {"sealed": sealed, "labelled_by": example.labelled_by})

    async def all(self) -> list[Example]:
        """The newest first."""
        found = []
        for row in await self._database.read(sa.select(examples).order_by(examples.c.at.desc(), examples.c.id)):
            if text := await self._documents.decrypt(_KIND, row.sealed, row.owner, f"{row.id} example", row.id):
                found.append(Example(row.id, row.workflow, row.owner, row.at, text, row.labelled_by))
        return found

    def removal(self, example_id: str) -> sa.Delete:
        return examples.delete().where(examples.c.id == example_id)

    async def remove(self, example_id: str) -> bool:
        return bool(await self._database.write(self.removal(example_id)))

    def label_of(self, text: str) -> str | None:
        """The workflow that an operator has said these very words ask for, as `by_workflow` last read it."""
        return self._labels.get(_plain(text)) if self._labels else None

    async def by_workflow(self) -> dict[str, list[str]]:
        """The oldest first. They are read again only when the table has changed."""
        (version,) = await self._database.fetch(_VERSION)
        if tuple(version) != self._version:
            found: dict[str, list[str]] = {}
            oldest_first = list(reversed(await self.all()))
            for example in oldest_first:
                found.setdefault(example.workflow, []).append(example.text)
            self._labels = {_plain(one.text): one.workflow for one in oldest_first if one.labelled_by}
            self._version, self._by_workflow = tuple(version), found
        return self._by_workflow


def _plain(text: str) -> str:
    return normalise(mask_numbers(text)).casefold().strip(" .?!。")
