"""What the reflector has asked people and been told, and its advice on paths."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from engine.contracts.diagnosis import Advice, CauseVerdict
from engine.contracts.inquiry import Inquiry
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.tables import advice, inquiries

MAX_VERDICTS = 200
_KIND = model_kind(inquiries.name, Inquiry)


@dataclass(frozen=True)
class StoredInquiry:
    inquiry: Inquiry
    answer: str | None


class Inquiries:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    async def insertion(self, inquiry: Inquiry) -> sa.Insert:
        sealed = await self._documents.encrypt(_KIND, inquiry, SYSTEM, inquiry.id)
        row = inquiry.model_dump(include={"id", "kind", "at", "tool", "code"})
        return self._database.insert_once(inquiries).values(row | {"sealed": sealed})

    def answering(self, inquiry_id: str, answer: str, person_id: str, now: datetime) -> sa.Update:
        """Changes no row if it has been answered."""
        unanswered = inquiries.update().where(inquiries.c.id == inquiry_id, inquiries.c.answer.is_(None))
        return unanswered.values(answer=answer, answered_by=person_id, answered_at=now)

    async def get(self, inquiry_id: str) -> StoredInquiry | None:
        rows = await self._database.read(sa.select(inquiries).where(inquiries.c.id == inquiry_id))
        inquiry = await self.opened(rows[0]) if rows else None
        return StoredInquiry(inquiry, rows[0].answer) if inquiry else None

    async def codes_asked_about(self) -> dict[tuple[str, str], datetime]:
        """When each last was, by tool and code."""
        query = sa.select(inquiries.c.tool, inquiries.c.code, inquiries.c.at).where(inquiries.c.kind == "code")
        return {(row.tool, row.code): row.at for row in await self._database.read(query.order_by(inquiries.c.at))}

    async def verdicts(self) -> list[CauseVerdict]:
        answered = sa.select(inquiries).where(inquiries.c.kind == "cause", inquiries.c.answer.is_not(None))
        found = []
        for row in await self._database.read(answered.order_by(inquiries.c.at.desc()).limit(MAX_VERDICTS)):
            if (asked := await self.opened(row)) is None:
                continue
            found.append(
                CauseVerdict(at=row.at, tool=row.tool, symptom=asked.symptom, signs=asked.signs, cause=row.answer)
            )
        return found

    async def opened(self, row: sa.Row[tuple[object, ...]]) -> Inquiry | None:
        return await self._documents.decrypt(_KIND, row.sealed, SYSTEM, row.id)


class Advices:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def in_force(self, now: datetime) -> dict[str, int]:
        """The number of each, by the tool that it advises against."""
        query = sa.select(advice.c.tool, advice.c.seq).where(advice.c.until > now)
        return {row.tool: row.seq for row in await self._database.read(query)}

    def insertion(self, new: Advice) -> sa.Insert:
        """Adds nothing while there is advice against that tool, so that it runs out and the tool is tried again."""
        values = new.model_dump()
        standing = sa.select(advice.c.seq).where(advice.c.tool == new.tool, advice.c.until > new.since)
        row = sa.select(*(sa.literal(value, advice.c[name].type) for name, value in values.items()))
        return advice.insert().from_select(list(values), row.where(~standing.exists()))

    def counting(self, number: int, what: str) -> sa.Update:
        return advice.update().where(advice.c.seq == number).values({what: advice.c[what] + 1})

    async def newest(self, limit: int) -> list[dict[str, object]]:
        query = (
            sa.select(*(column for column in advice.c if column.name != "seq"))
            .order_by(advice.c.seq.desc())
            .limit(limit)
        )
        return [dict(row._mapping) for row in await self._database.read(query)]
