"""A run's files and rows go when its own retention ends, whatever other runs wait."""

import os
from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa

from config.workspace import read_workspace
from engine.contracts.draft import Draft
from engine.contracts.request import Principal
from engine.contracts.result import Result
from engine.executor.references import References
from engine.run.effects import Reserve
from engine.run.state.task import TaskState
from engine.state.db import tables
from engine.state.erasing import erase
from jobs.retention import expire
from tests.support.office import NOW
from tests.support.states import a_run, saving

DAY = timedelta(days=1)


async def a_file(store, starter, name, owner, written=NOW):
    file = await store.artifacts.save(name, "receipt.pdf", b"receipt", f"person:{owner}")
    os.utime(starter.root / ".errand/files" / name, (0, written.timestamp()))
    return file


async def keep(store, run, at=NOW, **more):
    run = replace(run, created_at=at, updated_at=at)
    await store.commit(saving(run, 0, run.id, **more), at)
    await store.chain.seal(at)


async def files_after(store, starter, days):
    await expire(store, read_workspace(starter.root), NOW + days * DAY)
    return set(await store.artifacts.shelf.listing()) - {"audit/head"}


async def test_a_waiting_run_keeps_its_own_files_and_nobody_elses(store, starter):
    found = {"file": {"name": "ticket.pdf", "content_base64": "aGk="}}
    large = await References(store.artifacts).shrunk(Result.success(found), Principal(kind="person", id="sam"), 1)
    waiting = {*await store.artifacts.shelf.listing(), "received/waiting"}
    for name in waiting - {"received/waiting"}:
        os.utime(starter.root / ".errand/files" / name, (0, NOW.timestamp()))
    own = await a_file(store, starter, "received/waiting", "sam")
    tasks = {"find": TaskState(status="done", result=large)}
    await keep(store, a_run("sam", status="running", attachments=[own], tasks=tasks))

    # A restore has written this one anew.
    paid = await a_file(store, starter, "received/paid", "mei", written=NOW + 300 * DAY)
    await keep(store, a_run("mei", status="done", attachments=[paid]), NOW + DAY)
    await a_file(store, starter, "received/never-used", "jun")
    await a_file(store, starter, "issues/old/en/sales.png", "jun")

    shared = await a_file(store, starter, "received/tried-twice", "tom")
    failed = a_run("tom", status="failed", attachments=[shared], draft=Draft(workflow="expense", turns=[]))
    await keep(store, failed)
    await keep(store, replace(failed, id="again", status="done"), NOW + 50 * DAY)

    assert len(await files_after(store, starter, 399)) == 7
    for _ in range(2):
        assert await files_after(store, starter, 402) == waiting | {"received/tried-twice"}
    assert await files_after(store, starter, 451) == waiting


async def test_a_waiting_run_keeps_its_own_rows_and_audit_records_and_nobody_elses(store, starter):
    await keep(store, a_run("sam", status="running"), effects=[Reserve("invoice of sam")])
    await keep(store, a_run("mei", status="done"), NOW + 2 * DAY, effects=[Reserve("invoice of mei")])
    await keep(store, a_run("tom", status="running"), NOW + 3 * DAY)
    await store.database.write(tables.deliveries.update().values(owner="system", status="sent"))
    await erase(store, "person:tom", "command:test", NOW + 4 * DAY)
    await store.chain.seal(NOW + 4 * DAY)

    await files_after(store, starter, 4000)
    for column in (tables.runs.c.id, tables.reservations.c.run_id, tables.deliveries.c.run_id):
        assert await store.database.read(sa.select(column)) == [("runsam",)]
    assert [entry.run_id async for entry in store.audit.search()] == ["runsam"]
    assert {row.owner for row in await store.database.read(sa.select(tables.audit))} == {"person:sam", ""}
    assert (await store.chain.verify()).problems == []

    emptied = (await store.database.read(sa.select(tables.audit).where(tables.audit.c.owner == "")))[0]
    forged = {name: value for name, value in emptied._mapping.items() if name not in ("seq", "mac", "seal")}
    await store.database.write(tables.audit.update().where(tables.audit.c.seq == 1).values(forged))
    assert "Record 1 was edited." in (await store.chain.verify()).problems
