"""The audit log: a record of each change, written in the change's own transaction, each with a keyed hash."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag
from pydantic_core import to_json

from engine.contracts.base import from_tagged, to_tagged
from engine.contracts.events import Record
from engine.run.state.run import Run
from engine.state.crypto.keyring import SYSTEM, Cipher, KeyGone, Keyring
from engine.state.db.database import Database
from engine.state.db.documents import Kind
from engine.state.db.statements import Prepared, Write, given
from engine.state.db.tables import audit

# Owns the key of the hashes, so that erasing anyone leaves them as they are.
AUDITOR = "audit"
# The record of a change that has no word of its own.
CHANGED = Record(kind="changed", operator="errand")
_COVERED = ("run_id", "trace_id", "task_id", "kind", "operator", "snapshot", "owner")
_INSERT = Prepared(audit.insert().inline().values(given("at", *_COVERED, "sealed", "mac")))
# A run's version keeps a commit whose answer was lost from being made twice. A record of no run has only its hash.
_GIVEN = {name: sa.bindparam(name, type_=audit.c[name].type) for name in ("at", *_COVERED, "sealed", "mac")}
_IS_NEW = ~sa.select(audit.c.seq).where(audit.c.run_id == _GIVEN["run_id"], audit.c.mac == _GIVEN["mac"]).exists()
_INSERT_ONCE = Prepared(audit.insert().inline().from_select(list(_GIVEN), sa.select(*_GIVEN.values()).where(_IS_NEW)))
_PAGE = 1000
_KIND: Kind[Any] = Kind(audit.name, to_json, json.loads)


def mac_of(cipher: Cipher, row: Any) -> bytes:
    head = to_json([row["at"].astimezone(UTC).isoformat(), *[row[name] for name in _COVERED]])
    return cipher.mac(head + row["sealed"])


@dataclass(frozen=True)
class Entry:
    seq: int
    at: datetime
    # Both are empty for what was done to Errand itself.
    run_id: str
    trace_id: str
    owner: str
    record: Record
    rule_version: str | None
    # The run's status and its tasks', after the change. None once its owner is erased, and so are the details.
    snapshot: dict[str, Any] | None


class AuditLog:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring

    async def insertions(self, run: Run | None, records: list[Record], rules: str | None, now: datetime) -> list[Write]:
        owner, auditor = str(run.principal) if run else SYSTEM, await self._keyring.first(AUDITOR)
        state = {"status": run.status, "tasks": {name: task.status for name, task in run.tasks.items()}} if run else {}
        common = {"at": run.updated_at if run else now, "run_id": run.id if run else "", "owner": owner}
        common |= {
            "trace_id": run.trace_id if run else "",
            "snapshot": run.plan.snapshot if run and run.plan else rules,
        }
        writes = []
        for record in records:
            content = _KIND.encode([to_tagged(record.detail), state])
            row = common | {"task_id": record.task_id, "kind": record.kind, "operator": record.operator}
            sealed = await self._keyring.encrypt(owner, content, f"{common['run_id']} audit")
            mac = mac_of(auditor, row | {"sealed": sealed})
            writes.append((_INSERT if run else _INSERT_ONCE).write(**row, sealed=sealed, mac=mac))
        return writes

    async def of_run(self, run: Run) -> list[tuple[datetime, Record]]:
        """Its story, without the changes that have no word of their own."""
        entries = self.search(audit.c.run_id == run.id, audit.c.kind != CHANGED.kind)
        return [(entry.at, entry.record) async for entry in entries]

    def matching(
        self, person: str | None, since: datetime | None, until: datetime | None, run_id: str | None = None
    ) -> AsyncIterator[Entry]:
        """A person's are those of their requests, and those that they made."""
        name = f"person:{(person or '').lower()}"
        wanted: list[sa.ColumnElement[bool]] = [(audit.c.owner == name) | (audit.c.operator == name)] if person else []
        wanted += [audit.c.at >= since] if since else []
        wanted += [audit.c.at < until] if until else []
        return self.search(*wanted, *([audit.c.run_id == run_id] if run_id else []))

    async def search(self, *conditions: sa.ColumnElement[bool]) -> AsyncIterator[Entry]:
        """The oldest first, without those that retention has emptied."""
        query, after = sa.select(audit).where(audit.c.owner != "", *conditions).order_by(audit.c.seq).limit(_PAGE), 0
        while rows := await self._database.read(query.where(audit.c.seq > after)):
            for row in rows:
                try:
                    detail, state = _KIND.decode(
                        await self._keyring.decrypt(row.owner, row.sealed, f"{row.run_id} audit")
                    )
                except KeyGone:
                    detail, state = {}, None
                except (InvalidTag, ValueError):
                    # The rest of the log is needed most when some of it has been tampered with.
                    detail, state = {"damaged": "see `errand audit verify`"}, {}
                record = Record(kind=row.kind, task_id=row.task_id, operator=row.operator, detail=from_tagged(detail))
                yield Entry(row.seq, row.at, row.run_id, row.trace_id, row.owner, record, row.snapshot, state)
            after = rows[-1].seq
            if len(rows) < _PAGE:
                return
