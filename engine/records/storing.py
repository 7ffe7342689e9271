"""The table of records. It is only a cache: a record counts while its run has the version that it was made from."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag
from pydantic import TypeAdapter

from engine.contracts.events import Record
from engine.records.building import TOLD, record_of
from engine.records.record import RequestRecord
from engine.run.state.run import Run
from engine.state.crypto.keyring import KeyGone
from engine.state.db.statements import Prepared, given
from engine.state.db.tables import audit, records, runs
from engine.state.store import Store

EVERY = timedelta(hours=1)
# Raise it when records are made differently. All are then made again.
_LAYOUT = 1
# So few that other work is not kept waiting while they are made.
AT_ONCE = 25
_PAGE = 2000
# After each few, so that making the records of years leaves most of the processor to people.
_REST_SECONDS = 0.1
_ADAPTER = TypeAdapter(RequestRecord)
_IS_CURRENT = (records.c.run_id == runs.c.id) & (records.c.version == runs.c.version) & (records.c.layout == _LAYOUT)
RUNS_WITH_RECORDS = runs.outerjoin(records, _IS_CURRENT)
NEWEST_FIRST = (runs.c.created_at.desc(), runs.c.id.desc())
IS_ORPHAN = ~sa.exists().where(runs.c.id == records.c.run_id, runs.c.sealed.is_not(None))
_INSERT = Prepared(records.insert().inline().values(given(*records.c.keys())), once=True)


async def opened(store: Store, row: Any) -> RequestRecord | None:
    """None if it has no current record that can be read."""
    if row.sealed is None:
        return None
    try:
        return _ADAPTER.validate_json(await store.keyring.decrypt(row.owner, row.sealed, f"{row.id} record"))
    except (InvalidTag, KeyGone, ValueError):
        return None


async def made_from_runs(store: Store, run_ids: Collection[str]) -> list[tuple[RequestRecord, Run, int]]:
    """Each with its run and that run's version. Those that cannot be read are left out."""
    found = [stored async for stored in store.runs.every(runs.c.id.in_(run_ids))] if run_ids else []
    stories: dict[str, list[tuple[datetime, Record]]] = defaultdict(list)
    if found:
        async for entry in store.audit.search(audit.c.run_id.in_(run_ids), audit.c.kind.in_(TOLD)):
            stories[entry.run_id].append((entry.at, entry.record))
    return [(record_of(stored.run, stories[stored.run.id]), stored.run, stored.version) for stored in found]


async def refresh(store: Store) -> None:
    """Makes the records that are missing or out of date, the newest first."""
    query = sa.select(runs.c.id, runs.c.created_at).select_from(RUNS_WITH_RECORDS).where(records.c.run_id.is_(None))
    page = query = query.where(runs.c.sealed.is_not(None)).order_by(*NEWEST_FIRST).limit(_PAGE)
    while rows := await store.database.read(page):
        for start in range(0, len(rows), AT_ONCE):
            await _save(store, [row.id for row in rows[start : start + AT_ONCE]])
            await asyncio.sleep(_REST_SECONDS)
        page = query.where(*older_than(rows[-1].created_at, rows[-1].id))


def older_than(created_at: Any, run_id: str) -> list[sa.ColumnElement[bool]]:
    return [runs.c.created_at <= created_at, (runs.c.created_at < created_at) | (runs.c.id < run_id)]


def older_than_run(run_id: str | None) -> list[sa.ColumnElement[bool]]:
    """No condition without one."""
    if not run_id:
        return []
    other = runs.alias()
    return older_than(sa.select(other.c.created_at).where(other.c.id == run_id).scalar_subquery(), run_id)


async def _save(store: Store, run_ids: list[str]) -> None:
    removing, writes = records.delete().where(records.c.run_id.in_(run_ids)), []
    await store.database.write(removing)
    for record, run, version in await made_from_runs(store, run_ids):
        owner, plain = str(run.principal), _ADAPTER.dump_json(record, exclude_defaults=True)
        sealed = await store.keyring.encrypt(owner, plain, f"{run.id} record")
        writes.append(_INSERT.write(run_id=run.id, version=version, layout=_LAYOUT, owner=owner, sealed=sealed))
    if writes:
        await store.database.commit(writes)
    # Someone may have been erased meanwhile.
    await store.database.write(removing.where(IS_ORPHAN))
