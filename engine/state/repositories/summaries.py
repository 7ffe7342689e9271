"""A person's requests that stand, read without the rest of their runs, and remembered until they change."""

import zlib
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from engine.contracts.plan import Input
from engine.contracts.summary import Summary
from engine.state.db.database import Database
from engine.state.db.documents import Documents, Kind
from engine.state.db.statements import Prepared, Write
from engine.state.db.tables import events, locks, runs
from engine.state.repositories.runs import UPGRADES

_MOST_IN_MEMORY = 20_000
_PAGE = 200
_EVER = datetime(1970, 1, 1, tzinfo=UTC)
_SINCE = sa.bindparam("since", type_=runs.c.created_at.type)
# Compared with true, so that the index on the owner is used, and never that on the status.
_STANDS = sa.literal_column("(status IN ('running', 'done', 'partly_done'))") == sa.true()
_OF_THE_WORKFLOW = sa.select(runs.c.id, runs.c.version, runs.c.created_at).where(
    _STANDS, runs.c.workflow == sa.bindparam("kind"), runs.c.id != sa.bindparam("run"), runs.c.sealed.is_not(None)
)
_WANTED = sa.union_all(
    _OF_THE_WORKFLOW.where(runs.c.owner == sa.bindparam("person"), runs.c.updated_at >= _SINCE),
    # Only its sealed plan says whom a key or a schedule made a request for. These ranges hold all owners but people.
    _OF_THE_WORKFLOW.where(runs.c.owner.between("a", "p"), runs.c.created_at >= _SINCE),
    _OF_THE_WORKFLOW.where(runs.c.owner.between("q", "zz"), runs.c.created_at >= _SINCE),
).subquery()
_STANDING = Prepared(sa.select(_WANTED.c.id, _WANTED.c.version).order_by(_WANTED.c.created_at.desc()))
_HOW_MANY = sa.select(sa.func.count()).select_from(_WANTED).scalar_subquery()
_UNLOCK_IF_AS_MANY = Prepared(
    locks.delete().where(locks.c.name == sa.bindparam("lock"), sa.bindparam("seen", type_=sa.Integer) == _HOW_MANY)
)
# A click or a message at the same instant as another still comes after it.
_LAST_EVENT = sa.select(sa.func.coalesce(sa.func.max(events.c.seq), 0)).where(events.c.run_id == runs.c.id)
_PLANNED = (
    sa.select(runs.c.id, runs.c.version)
    .where(runs.c.sealed.is_not(None), runs.c.snapshot.is_not(None))
    .order_by(runs.c.updated_at.desc(), _LAST_EVENT.scalar_subquery().desc())
)


class _Head(BaseModel):
    """The part of a plan that is wanted. Passing over its tasks saves most of the time."""

    requester: dict[str, str] = {}
    inputs: dict[str, Input] = {}


def _head_of(stored: bytes) -> _Head:
    return _Head.model_validate_json(zlib.decompress(stored.partition(b"\n")[2]))


# Under a name of its own, so that reading this much of a run never counts as having read the whole.
_KIND = Kind("summaries", lambda _: b"", _head_of, UPGRADES)


@dataclass(frozen=True)
class Standing:
    """The requests that are under way or carried out, the newest first."""

    requests: list[Summary]
    # What was asked of the table, and how many rows it gave.
    query: dict[str, Any]

    @property
    def lock_name(self) -> str:
        return f"requests: {self.query['person']} {self.query['kind']}"

    def still_all(self, lock: Write) -> list[Write]:
        """A Conflict if another has come or gone since. Under the lock, the later of two commits sees the earlier."""
        unlock = _UNLOCK_IF_AS_MANY.guard(**self.query, lock=lock.values["name"])
        return [lock._replace(is_ordered=True), unlock]


class Summaries:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents
        self._known: OrderedDict[tuple[str, int], Summary] = OrderedDict()

    async def standing(
        self, person_id: str, workflow: str, *, since: datetime | None = None, but: str = "", limit: int | None = None
    ) -> Standing:
        """Those that have changed since then, but for one run."""
        query = {"person": f"person:{person_id}", "kind": workflow, "since": since or _EVER, "run": but}
        rows = await self._database.fetch(_STANDING, **query)
        found: list[Summary] = []
        for start in range(0, len(rows), limit or _PAGE):
            page = await self._summaries(rows[start : start + (limit or _PAGE)])
            found += [summary for summary in page if summary.requester == person_id]
            if limit and len(found) >= limit:
                break
        return Standing(found[:limit], query | {"seen": len(rows)})

    async def made_by(self, person_id: str) -> list[Summary]:
        """All that have a plan, however they ended, the last changed first."""
        return await self._planned(runs.c.owner == f"person:{person_id}")

    async def dealt_with_by(self, person_id: str) -> list[Summary]:
        """Those of others that this person has clicked on, the last changed first."""
        owner, theirs = f"person:{person_id}", events.alias()
        return await self._planned(
            runs.c.id.in_(sa.select(theirs.c.run_id).where(theirs.c.owner == owner)), runs.c.owner != owner
        )

    async def _planned(self, *conditions: sa.ColumnElement[bool]) -> list[Summary]:
        rows = await self._database.read(_PLANNED.where(*conditions))
        pages = [await self._summaries(rows[start : start + _PAGE]) for start in range(0, len(rows), _PAGE)]
        return [summary for page in pages for summary in page]

    async def get(self, run_ids: Sequence[str]) -> list[Summary]:
        """Of those that have a plan and can be read, whoever's they are and however they ended."""
        if not run_ids:
            return []
        query = sa.select(runs).where(runs.c.id.in_(run_ids), runs.c.sealed.is_not(None), runs.c.snapshot.is_not(None))
        found = []
        for row in await self._database.read(query):
            if head := await self._documents.decrypt(_KIND, row.sealed, row.owner, row.id):
                requester = head.requester.get("id", "")
                found.append(Summary(row.id, row.workflow, row.status, requester, row.created_at, head.inputs))
                self._known[row.id, row.version] = found[-1]
        while len(self._known) > _MOST_IN_MEMORY:
            self._known.popitem(last=False)
        return found

    async def _summaries(self, rows: Sequence[Any]) -> list[Summary]:
        known = {row.id: self._known.get((row.id, row.version)) for row in rows}
        for summary in await self.get([run_id for run_id, summary in known.items() if summary is None]):
            known[summary.id] = summary
        return [summary for summary in known.values() if summary]
