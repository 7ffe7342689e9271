"""Routed calls and how each went, which the ranker learns from."""

from datetime import datetime

import sqlalchemy as sa

from engine.contracts.selection import Lesson
from engine.state.database import Database
from engine.state.keyring import Keyring
from engine.state.tables import lessons

MAX_LESSONS = 2000


class Lessons:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring
        self._known: list[Lesson] = []
        self._last = 0

    async def insertion(self, lesson: Lesson, owner: str, now: datetime) -> sa.Insert:
        sealed = await self._keyring.seal(owner, lesson.model_dump_json().encode(), "lesson")
        return lessons.insert().values(owner=owner, at=now, sealed=sealed)

    async def recent(self) -> list[Lesson]:
        """The oldest first. It is the same list until there is a new one."""
        query = sa.select(lessons).where(lessons.c.seq > self._last).order_by(lessons.c.seq.desc()).limit(MAX_LESSONS)
        rows = await self._database.read(query)
        opened = [(row.seq, await self._keyring.open(row.owner, row.sealed, "lesson")) for row in rows]
        if fresh := [Lesson.model_validate_json(text) for seq, text in reversed(opened) if seq > self._last]:
            self._known, self._last = [*self._known, *fresh][-MAX_LESSONS:], rows[0].seq
        return self._known
