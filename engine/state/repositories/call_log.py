"""Every call that passes the bus. Lines are written in batches, so that no call waits for its own."""

import asyncio
from collections import Counter, defaultdict, deque
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from engine.contracts.envelope import Passage
from engine.contracts.health import SPAN, HourOfCalls, Outcome, ToolStanding, Window, standing_after
from engine.contracts.inquiry import CodeCount
from engine.contracts.result import NEVER_SENT
from engine.state.db.database import Database
from engine.state.db.statements import Prepared, given
from engine.state.db.tables import calls

WEEK = timedelta(days=7)
MAX_UNSAVED = 100_000
_FIELDS = [calls.c[name] for name in Passage.model_fields]
_INSERT = Prepared(calls.insert().inline().values(given(*Passage.model_fields)))
_AT_ONCE = 500
_LAST_OF_TOOL = Prepared(
    sa.select(*_FIELDS).where(calls.c.tool == sa.bindparam("tool")).order_by(calls.c.seq.desc()).limit(100)
)
_CALLS_JUDGED = 10


class CallLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: deque[Passage] = deque(maxlen=MAX_UNSAVED)
        self._saving: asyncio.Task[None] | None = None

    def note(self, passage: Passage) -> None:
        self._unsaved.append(passage)

    async def save(self) -> None:
        """Lines that it has taken are written even if it is cancelled, and the next call waits for them."""
        self._saving = asyncio.create_task(self._save_after(self._saving))
        await asyncio.shield(self._saving)

    async def _save_after(self, earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            await asyncio.wait([earlier])
        while rows := [vars(self._unsaved.popleft()) for _ in range(min(len(self._unsaved), _AT_ONCE))]:
            await self._database.commit([_INSERT.writes(rows)])

    async def newest(self, limit: int, *, trace_id: str | None = None) -> list[Passage]:
        query = sa.select(*_FIELDS).order_by(calls.c.seq.desc()).limit(limit)
        rows = await self._database.read(query.where(calls.c.trace_id == trace_id) if trace_id else query)
        return [Passage(**row._mapping) for row in rows]

    async def standing_of(self, tool: str, since: datetime) -> tuple[ToolStanding, Passage | None]:
        """Also gives the last call that reached it."""
        rows = await self._database.fetch(_LAST_OF_TOOL, tool=tool)
        rows = [row for row in rows if row.at > since and row.error_code not in NEVER_SENT][:_CALLS_JUDGED]
        outcomes = [Outcome(row.error_code, row.milliseconds / 1000) for row in rows]
        return standing_after(outcomes), Passage(**rows[0]._asdict()) if rows else None

    async def by_hour(self, since: datetime) -> list[HourOfCalls]:
        seconds = sa.cast(sa.extract("epoch", calls.c.at), sa.BigInteger)
        alike = (calls.c.tool, seconds.op("/")(sa.literal_column("3600")), calls.c.error_code)
        query = sa.select(*alike, sa.func.count(), sa.func.sum(calls.c.milliseconds)).where(calls.c.at >= since)
        return [
            HourOfCalls(tool, datetime.fromtimestamp(hour * 3600, UTC), error_code, count, milliseconds)
            for tool, hour, error_code, count, milliseconds in await self._database.read(query.group_by(*alike))
            if error_code not in NEVER_SENT
        ]

    async def failed_traces(self, since: datetime, limit: int) -> list[str]:
        """The latest first."""
        query = sa.select(calls.c.trace_id).where(calls.c.at > since, calls.c.error_code.is_not(None))
        query = query.group_by(calls.c.trace_id).order_by(sa.func.max(calls.c.at).desc()).limit(limit)
        return [row.trace_id for row in await self._database.read(query)]

    async def code_counts(self, now: datetime) -> list[CodeCount]:
        code = sa.func.coalesce(calls.c.code, calls.c.error_code).label("coded")
        weeks: list[Counter[tuple[str, str | None]]] = []
        for end in (now, now - WEEK):
            query = sa.select(calls.c.tool, code, sa.func.count().label("times")).group_by(calls.c.tool, code)
            rows = await self._database.read(query.where(calls.c.at > end - WEEK, calls.c.at <= end))
            weeks.append(Counter({(row.tool, row.coded): row.times for row in rows if row.coded not in NEVER_SENT}))
        totals = [Counter[str](), Counter[str]()]
        for week, total in zip(weeks, totals, strict=True):
            for (tool, _), times in week.items():
                total[tool] += times
        return [
            CodeCount(
                tool=tool,
                code=coded,
                times=weeks[0][tool, coded],
                calls=totals[0][tool],
                times_before=weeks[1][tool, coded],
                calls_before=totals[1][tool],
            )
            for tool, coded in weeks[0] | weeks[1]
            if coded
        ]

    async def windows(self, now: datetime) -> dict[str, Window]:
        outcomes = defaultdict(list)
        for row in await self._database.read(sa.select(*_FIELDS).where(calls.c.at > now - SPAN)):
            if row.error_code not in NEVER_SENT:
                outcomes[row.tool].append(Outcome(row.error_code, row.milliseconds / 1000))
        return {tool: Window.of(found) for tool, found in outcomes.items()}
