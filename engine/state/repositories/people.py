"""Everyone whom the server has known, so that a lost row can be told from a leaver, and a newcomer from either."""

from collections import defaultdict
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from config.people import Directory, Person
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.tables import people

# A switch that changes when a command changes who is known.
PEOPLE_CHANGED = "people_changed"
_PRESENT, _MISSING, LEFT = "present", "missing", "left"
_KIND = model_kind(people.name, Person)


def nameless(person_id: str) -> Person:
    """Someone of whom only the id is known."""
    return Person(id=person_id, name="", office="", language="en")


class KnownPeople:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    async def load(self) -> Directory:
        by_state: dict[str, list[Person]] = defaultdict(list)
        for row in await self._database.read(sa.select(people).order_by(people.c.id)):
            person = await self.opened(row) if row.sealed else None
            # Someone who is present is learnt again from the people file.
            if person or row.state != _PRESENT:
                by_state[row.state].append(person or nameless(row.id))
        return Directory(by_state[_PRESENT], left=by_state[LEFT], missing=by_state[_MISSING])

    async def opened(self, row: Any) -> Person | None:
        return await self._documents.decrypt(_KIND, row.sealed, SYSTEM, f"person {row.id}", row.id)

    async def missing_since(self) -> dict[str, datetime]:
        rows = await self._database.read(sa.select(people.c.id, people.c.since).where(people.c.state == _MISSING))
        return {row.id: row.since for row in rows}

    async def save(self, loaded: Directory, known: Directory, now: datetime) -> None:
        """Only what differs from `loaded` is written. Every worker does this, and each comes to the same rows."""
        before, after = _entries(loaded), _entries(known)
        rows = [
            {"id": person.id, "state": state, "since": now, "sealed": await self._sealed(person)}
            for state, person in after.values()
            if before.get(person.id) != (state, person)
        ]
        forgotten = before.keys() - after.keys()
        state = sa.bindparam("new_state", type_=sa.Text)
        since = sa.case((people.c.state == state, people.c.since), else_=sa.literal(now, people.c.since.type))
        update = people.update().where(people.c.id == sa.bindparam("person"))
        update = update.values(state=state, since=since, sealed=sa.bindparam("row"))
        changes = [{"person": row["id"], "new_state": row["state"], "row": row["sealed"]} for row in rows]

        async def write(connection: AsyncConnection) -> None:
            if rows:
                await connection.execute(self._database.insert_once(people), rows)
                await connection.execute(update, changes)
            for person_id in sorted(forgotten):
                await connection.execute(people.delete().where(people.c.id == person_id))

        if rows or forgotten:
            await self._database.transact(write)

    async def _sealed(self, person: Person) -> bytes:
        return await self._documents.encrypt(_KIND, person, SYSTEM, f"person {person.id}")


def _entries(directory: Directory) -> dict[str, tuple[str, Person]]:
    """In the order of the ids, so that two workers lock the same rows in the same order."""
    groups = {_PRESENT: list(directory), _MISSING: directory.missing.values(), LEFT: directory.left.values()}
    entries = {person.id: (state, person) for state, group in groups.items() for person in group}
    return dict(sorted(entries.items()))
