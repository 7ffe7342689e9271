"""Routed calls and how each went, which the ranker learns from."""

from datetime import datetime

import sqlalchemy as sa

from engine.contracts.selection import Lesson
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.tables import lessons

MAX_LESSONS = 2000
_KIND = model_kind(lessons.name, Lesson)


class Lessons:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents
        self._known: list[Lesson] = []
        self._last = 0

    async def insertion(self, lesson: Lesson, owner: str, now: datetime) -> sa.Insert:
        sealed = await self._documents.encrypt(_KIND, lesson, owner, "lesson")
        return lessons.insert().values(owner=owner, at=now, sealed=sealed)

    async def recent(self) -> list[Lesson]:
        """The oldest first. It is the same list until there is a new one."""
        query = sa.select(lessons).where(lessons.c.seq > self._last).order_by(lessons.c.seq.desc()).limit(MAX_LESSONS)
        rows = await self._database.read(query)
        opened = [
            (row.seq, await self._documents.decrypt(_KIND, row.sealed, row.owner, "lesson", row.seq)) for row in rows
        ]
        if fresh := [lesson for seq, lesson in reversed(opened) if lesson and seq > self._last]:
            self._known, self._last = [*self._known, *fresh][-MAX_LESSONS:], rows[0].seq
        return self._known
