"""Runs, each one row with a version. Those of live conversations are also in memory."""

import json
import time
import zlib
from collections import OrderedDict
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

import sqlalchemy as sa

from config.text import STORED
from engine.contracts.base import to_plain
from engine.contracts.events import Twin
from engine.contracts.plan import Plan
from engine.contracts.request import Principal
from engine.run.state.run import RUN, Run
from engine.state.crypto.keyring import Keyring
from engine.state.db.database import Database
from engine.state.db.documents import Documents, Kind
from engine.state.db.statements import Prepared, Write, given
from engine.state.db.tables import events, runs, tallies
from engine.state.db.upgrades import format_1, format_2

IDLE_SECONDS = 300
MOST_IN_MEMORY = 300
UPGRADES = {1: format_1.upgrade_run, 2: format_2.upgrade_run}
_PAGE = 200
_MOST_TROUBLED = 2000
# Only a run that has needed a ticket has a tally before it concludes.
_HAD_TROUBLE = runs.c.id.in_(sa.select(tallies.c.run_id).where(tallies.c.status == sa.literal_column("'running'")))
_MOST_TWINS = 10
_LONGEST_LEASE = timedelta(hours=1)
# Retention and erasure leave a row without its content, for the audit log to refer to.
_IS_KEPT = runs.c.sealed.is_not(None)
IS_ACTIVE = (runs.c.status == sa.literal_column("'draft'")) | (runs.c.status == sa.literal_column("'running'"))
_CHANGING = ("version", "workflow", "status", "fingerprint", "snapshot", "sealed", "updated_at", "wake_at")
_INSERT = Prepared(runs.insert().inline().values(given("id", "trace_id", "owner", "created_at", *_CHANGING)), once=True)
_UPDATE = Prepared(
    runs.update()
    .where(runs.c.id == sa.bindparam("run"), runs.c.version == sa.bindparam("was"))
    .values(given(*_CHANGING))
)
_IF_CHANGED = sa.case((runs.c.version != sa.bindparam("known"), runs.c.sealed)).label("sealed")
_GET = Prepared(
    sa.select(runs.c.id, runs.c.owner, runs.c.version, _IF_CHANGED).where(runs.c.id == sa.bindparam("run"), _IS_KEPT)
)
_EXISTS = Prepared(sa.select(runs.c.id).where(runs.c.id == sa.bindparam("run")))
_DUE = sa.select(runs.c.id, runs.c.wake_at).where(runs.c.wake_at <= sa.bindparam("now")).order_by(runs.c.wake_at)
_OVERDUE = Prepared(_DUE.limit(_PAGE))
_LAST_DEALT_WITH = Prepared(
    sa.select(runs.c.id)
    .join(events, events.c.run_id == runs.c.id)
    .where(
        runs.c.owner == sa.bindparam("owner"), IS_ACTIVE, events.c.owner == runs.c.owner, events.c.outcome == "applied"
    )
    .order_by(events.c.seq.desc())
    .limit(1)
)
_LATELY_DEALT_WITH = Prepared(
    sa.select(events.c.run_id)
    .where(events.c.owner == sa.bindparam("owner"), events.c.outcome == "applied", events.c.run_id.is_not(None))
    .order_by(events.c.seq.desc())
    .limit(20)
)
_ACTIVE_OF = Prepared(sa.select(runs.c.id, runs.c.workflow).where(runs.c.owner == sa.bindparam("owner"), IS_ACTIVE))
_TWINS = Prepared(
    sa.select(runs.c.id, runs.c.status)
    .where(runs.c.fingerprint == sa.bindparam("fingerprint"))
    .order_by(runs.c.created_at)
)


@dataclass(frozen=True)
class StoredRun:
    run: Run
    # 0 for a run that has never been saved.
    version: int = 0
    # The tier that it was read from.
    level: Literal["memory", "sql"] = field(default="memory", compare=False)


def _unpacked(stored: bytes) -> Run:
    rest, _, plan = stored.partition(b"\n")
    return RUN.validate_json(b'{"plan":' + zlib.decompress(plan) + b"," + rest[1:])


class Runs:
    def __init__(self, database: Database, keyring: Keyring, documents: Documents) -> None:
        self._database, self._keyring, self._documents = database, keyring, documents
        self._kind = Kind(runs.name, self._packed, _unpacked, UPGRADES)
        self._live: OrderedDict[str, tuple[StoredRun, float]] = OrderedDict()
        self._plans: dict[str, tuple[Plan | None, bytes]] = {}

    async def get(self, run_id: str) -> StoredRun | None:
        """None also if it is set aside. The table says which version is true, and memory only spares parsing it."""
        known = self.remembered(run_id)
        for row in await self._database.fetch(_GET, run=run_id, known=known.version if known else 0):
            return await self.opened(row) if row.sealed else known
        return None

    async def exists(self, run_id: str) -> bool:
        return bool(await self._database.fetch(_EXISTS, run=run_id))

    def remembered(self, run_id: str) -> StoredRun | None:
        """It may be out of date, so only a change that is then saved by its version may rest on it."""
        return self._live[run_id][0] if run_id in self._live else None

    def remember(self, committed: StoredRun) -> None:
        self._live.pop(committed.run.id, None)
        # One with secrets must be read as the words that were stored. See `_packed`.
        if not (committed.run.concluded or committed.run.secrets):
            self._live[committed.run.id] = committed, time.monotonic()
        self.drop_idle()

    def drop_idle(self) -> None:
        since = time.monotonic() - IDLE_SECONDS
        while self._live and (len(self._live) > MOST_IN_MEMORY or next(iter(self._live.values()))[1] < since):
            self._live.popitem(last=False)
        if len(self._plans) > 2 * len(self._live):
            self._plans = {name: plan for name, plan in self._plans.items() if name in self._live}

    async def last_dealt_with(self, principal: Principal) -> StoredRun | None:
        """The unfinished run of their own that this principal last wrote to or clicked on."""
        rows = await self._database.fetch(_LAST_DEALT_WITH, owner=str(principal))
        return await self.get(rows[0].id) if rows else None

    async def lately_dealt_with(self, principal: Principal) -> list[Run]:
        """Likewise the last few, finished or not, the latest first."""
        rows = await self._database.fetch(_LATELY_DEALT_WITH, owner=str(principal))
        found = [await self.get(run_id) for run_id in dict.fromkeys(row.run_id for row in rows)]
        return [stored.run for stored in found if stored and stored.run.principal == principal]

    async def active_of(self, person_id: str) -> dict[str, str]:
        """The workflow of each."""
        rows = await self._database.fetch(_ACTIVE_OF, owner=f"person:{person_id}")
        return {row.id: row.workflow or "" for row in rows}

    async def active_since(self, then: datetime) -> list[str]:
        """The ids of those that had begun by then, and have not ended."""
        query = sa.select(runs.c.id, runs.c.created_at).where(IS_ACTIVE)
        # Compared here, or the database may go through all old runs by their dates.
        return [row.id for row in await self._database.read(query) if row.created_at <= then]

    async def search(self, limit: int, *, status: str | None = None, person: str | None = None) -> list[Run]:
        wanted = {runs.c.status: status, runs.c.owner: person and str(Principal(kind="person", id=person.lower()))}
        return await self.newest(limit, *(column == value for column, value in wanted.items() if value))

    async def matching(self, prefix: str) -> list[Run]:
        """By the start of a run id, or a whole trace id."""
        start = prefix.lower()
        return await self.newest(
            10,
            runs.c.id.between(start, start + "z" * 10) & runs.c.id.startswith(start, autoescape=True)
            | (runs.c.trace_id == start),
        )

    async def newest(self, limit: int, *conditions: sa.ColumnElement[bool]) -> list[Run]:
        query = sa.select(runs).where(_IS_KEPT, *conditions).order_by(runs.c.created_at.desc(), runs.c.id.desc())
        rows = await self._database.read(query.limit(limit))
        return [stored.run for row in rows if (stored := await self.opened(row))]

    async def stuck(self, limit: int | None, *conditions: sa.ColumnElement[bool]) -> list[Run]:
        """The newest first."""
        return [run for run in await self.newest(_MOST_TROUBLED, _HAD_TROUBLE, *conditions) if run.is_stuck][:limit]

    async def troubled_versions(self) -> list[tuple[str, int]]:
        """Of the runs that may be stuck. Nothing is decrypted."""
        rows = await self._database.read(sa.select(runs.c.id, runs.c.version).where(_HAD_TROUBLE))
        return [(row.id, row.version) for row in rows]

    async def count(self, *conditions: sa.ColumnElement[bool]) -> int:
        return int((await self._database.read(sa.select(sa.func.count()).select_from(runs).where(*conditions)))[0][0])

    async def under_way(self) -> dict[str, int]:
        """How many, by workflow."""
        query = sa.select(runs.c.workflow, sa.func.count().label("runs")).where(runs.c.status == "running")
        return {row.workflow: row.runs for row in await self._database.read(query.group_by(runs.c.workflow))}

    async def every(self, *conditions: sa.ColumnElement[bool]) -> AsyncIterator[StoredRun]:
        """The oldest first, a page at a time."""
        query = sa.select(runs).where(_IS_KEPT, *conditions).order_by(runs.c.created_at, runs.c.id).limit(_PAGE)
        page = query
        while rows := await self._database.read(page):
            for row in rows:
                if stored := await self.opened(row):
                    yield stored
            last = rows[-1]
            is_later = (runs.c.created_at > last.created_at) | (runs.c.id > last.id)
            page = query.where(runs.c.created_at >= last.created_at, is_later)

    async def overdue(self, now: datetime) -> dict[str, datetime]:
        """The first few, each with its time."""
        if not (aside := self._documents.keys_set_aside(runs.name)):
            return {row.id: row.wake_at for row in await self._database.fetch(_OVERDUE, now=now)}
        # They stay overdue, and must not fill the page.
        rows = await self._database.read(_DUE.params(now=now).limit(_PAGE + len(aside)))
        return {row.id: row.wake_at for row in rows if row.id not in aside}

    async def perhaps_calling(self, now: datetime) -> list[str]:
        """The last changed first. A call's lease is its run's wake time, and is short. A longer one is waited out."""
        soon = sa.select(runs.c.id, runs.c.wake_at, runs.c.updated_at).where(runs.c.wake_at <= now + _LONGEST_LEASE)
        rows = await self._database.read(soon.order_by(runs.c.updated_at.desc()))
        return [row.id for row in rows if row.wake_at - row.updated_at <= _LONGEST_LEASE]

    def is_set_aside(self, run_id: str) -> bool:
        return (runs.name, run_id) in self._documents.set_aside

    async def twins_of(self, run: Run, plan: Plan) -> list[Twin]:
        """The oldest few that are under way, and that are carried out."""
        if (fingerprint := await self._fingerprint(run.principal, plan)) is None:
            return []
        rows = [row for row in await self._database.fetch(_TWINS, fingerprint=fingerprint) if row.id != run.id]
        done = [row.id for row in rows if row.status in ("done", "partly_done")]
        twins = [Twin(run_id=run_id, has_written=True) for run_id in done[:_MOST_TWINS]]
        for row in [row for row in rows if row.status == "running"][:_MOST_TWINS]:
            stored = await self.get(row.id)
            twins.append(Twin(run_id=row.id, has_written=stored is None or stored.run.has_written))
        return twins

    async def saving(self, stored: StoredRun) -> Write:
        """A Conflict if the run has been saved since `stored.version`."""
        run, owner = stored.run, str(stored.run.principal)
        row = {
            "version": stored.version + 1,
            "workflow": run.workflow,
            "status": run.status,
            "fingerprint": run.plan and await self._fingerprint(run.principal, run.plan),
            "snapshot": run.plan and run.plan.snapshot,
            "sealed": await self._documents.encrypt(self._kind, run, owner, run.id),
            "updated_at": run.updated_at,
            "wake_at": run.wake_at,
        }
        if stored.version:
            return _UPDATE.guard(**row, run=run.id, was=stored.version)
        return _INSERT.guard(**row, id=run.id, trace_id=run.trace_id, owner=owner, created_at=run.created_at)

    def _packed(self, run: Run) -> bytes:
        """A line of JSON, and then its plan. That is half of it and seldom changes, so it is compressed, once."""
        # Redactions know wording by its exact words, which a later edit to a catalogue would change.
        context = None if run.secrets else STORED
        if (known := self._plans.get(run.id)) is None or known[0] is not run.plan:
            plan = run.plan.model_dump_json(context=context).encode() if run.plan else b"null"
            known = self._plans[run.id] = run.plan, zlib.compress(plan, 1)
        return RUN.dump_json(run, exclude={"plan"}, context=context) + b"\n" + known[1]

    async def opened(self, row: Any) -> StoredRun | None:
        run = await self._documents.decrypt(self._kind, row.sealed, row.owner, row.id)
        return StoredRun(run, row.version, "sql") if run else None

    async def _fingerprint(self, principal: Principal, plan: Plan) -> str | None:
        if not plan.duplicate_when_same:
            return None
        same = [to_plain(plan.inputs[name].meant) for name in plan.duplicate_when_same]
        return await self._keyring.blind_index(str(principal), json.dumps([plan.workflow, same], sort_keys=True))
