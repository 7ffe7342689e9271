import asyncio
import json
import os
from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa
from openpyxl import load_workbook

from config.workspace import read_workspace
from engine.contracts.events import Record
from engine.state.audit import chain as audit_chain
from engine.state.db import tables
from jobs.retention import expire, old_rows
from tests.support.office import NOW
from tests.support.states import a_run, saving

COLUMNS = "at, run_id, trace_id, kind, operator, owner, sealed, mac"


async def three_seals(store):
    for person in ("mei", "tom", "jun"):
        for version in range(3):
            await store.commit(saving(a_run(person, status="done"), version, f"{person}{version}"), NOW)
        await store.chain.seal(NOW)


async def test_every_kind_of_tampering_is_found(store):
    await three_seals(store)
    assert (await store.chain.verify()).problems == []
    async with store.database.frozen() as connection:
        rows = {
            table: (await connection.execute(sa.select(table))).mappings().all()
            for table in (tables.audit, tables.seals, tables.runs)
        }
    tamperings = {
        "Record 5 was edited": ["UPDATE audit SET operator = 'person:grace' WHERE seq = 5"],
        "had 3 records and has 2": ["DELETE FROM audit WHERE seq = 5"],
        "reordered": [f"UPDATE audit SET seq = {to} WHERE seq = {seq}" for seq, to in ((4, 99), (5, 4), (99, 5))],
        "The run runtom was removed": ["DELETE FROM runs WHERE id = 'runtom'"],
        "seals from 2 to 2 were removed": [
            "DELETE FROM runs WHERE id = 'runtom'",
            "DELETE FROM audit WHERE seal = 2",
            "DELETE FROM seals WHERE number = 2",
        ],
        "seals from 1 to 1 were removed": ["DELETE FROM audit WHERE seal = 1", "DELETE FROM seals WHERE number = 1"],
        "tail is cut": [
            "DELETE FROM runs WHERE id = 'runjun'",
            "DELETE FROM audit WHERE seal = 3",
            "DELETE FROM seals WHERE number = 3",
        ],
        "is a copy": [f"INSERT INTO audit (seq, {COLUMNS}) SELECT 50, {COLUMNS} FROM audit WHERE seq = 2"],
    }
    for finding, statements in tamperings.items():
        for statement in statements:
            await store.database.write(sa.text(statement))
        assert finding in " ".join((await store.chain.verify()).problems), finding
        for table, kept in rows.items():
            await store.database.write(table.delete())
            await store.database.write(table.insert().values(list(map(dict, kept))))
    assert (await store.chain.verify()).problems == []


async def test_sealing_on_does_not_heal_a_cut_tail_and_a_missing_head_is_named(store):
    await three_seals(store)
    for statement in (
        "DELETE FROM runs WHERE id = 'runjun'",
        "DELETE FROM audit WHERE seal = 3",
        "DELETE FROM seals WHERE number = 3",
    ):
        await store.database.write(sa.text(statement))
    await store.commit(saving(a_run("sam"), 0, "later"), NOW)
    await store.chain.seal(NOW)
    assert (await store.chain.verify()).problems == ["The seals from 3 to 3 were removed."]
    await store.artifacts.shelf.remove("audit/head")
    assert "is missing" in (await store.chain.verify()).problems[-1]


async def test_records_that_come_while_sealing_are_all_sealed_once(store):
    commits = asyncio.gather(*(store.commit(saving(a_run(f"p{n}"), 0, f"d{n}"), NOW) for n in range(200)))
    while not commits.done():
        await store.chain.seal(NOW)
        await asyncio.sleep(0)
    await store.chain.seal(NOW)
    found = await store.chain.verify()
    assert (found.records, found.unsealed, found.problems) == (200, 0, [])


async def test_command_searches_by_person_and_time_and_exports_text_as_text(store, starter, tmp_path):
    await three_seals(store)
    await store.commit(saving(a_run("sam"), 0, "=1+1"), NOW)

    def kinds(*options):
        return [one["kind"] for one in json.loads(starter.errand("audit", *options, "--json").stdout)]

    assert kinds("--person", "Tom", "--since", "2026-12-14") == ["tom0", "tom1", "tom2"]
    assert kinds("--until", NOW.isoformat()) == []
    assert starter.errand("audit", "--person", "sam", "--out", tmp_path / "audit.xlsx").returncode == 0
    heading, row = load_workbook(tmp_path / "audit.xlsx").active.iter_rows()
    cells = {name.value: cell for name, cell in zip(heading, row, strict=True)}
    assert (cells["kind"].value, cells["kind"].data_type) == ("=1+1", "s")
    assert json.loads(cells["snapshot"].value)["status"] == "draft"
    await store.database.write(sa.text("DELETE FROM audit WHERE seq = 1"))
    assert starter.errand("audit", "verify").returncode == 1


async def test_retention_removes_what_is_old_keeps_what_waits_and_leaves_the_chain_valid(store, starter):
    workspace = read_workspace(starter.root)
    await three_seals(store)
    old_file = await store.artifacts.save("received/old", "old", b"old", "person:mei")
    os.utime(starter.root / ".errand/files/received/old", (0, NOW.timestamp()))
    await store.artifacts.shelf.put("someone-elses", b"old")
    os.utime(starter.root / ".errand/files/someone-elses", (0, 0))
    later = NOW + timedelta(days=30)
    waiting = replace(a_run("sam", status="running"), created_at=later, updated_at=later)
    await store.commit(saving(waiting, 0, "waits"), later)
    await store.chain.seal(later)

    await expire(store, workspace, NOW + timedelta(days=399))
    assert (len(await store.runs.search(9)), await store.artifacts.read(old_file)) == (4, b"old")
    await expire(store, workspace, NOW + timedelta(days=401))
    assert (await store.runs.search(9), await store.deliveries.of_run("runmei")) == ([waiting], [])
    assert sorted(await store.artifacts.shelf.listing()) == ["audit/head", "someone-elses"]
    assert ((found := await store.chain.verify()).records, found.problems) == (10, [])
    await expire(store, workspace, NOW + timedelta(days=9000))
    assert ((found := await store.chain.verify()).records, found.problems) == (1, [])
    assert await store.database.read(sa.select(tables.runs.c.id)) == [("runsam",)]


def test_no_table_is_without_a_bound(starter):
    bounded_otherwise = {"audit", "seals", "keys", "leases", "switches", "waits", "locks"}
    assert {table.name for table in old_rows(read_workspace(starter.root), NOW)} | bounded_otherwise == {
        *tables.metadata.tables
    }


async def test_an_emptied_database_is_found_and_sealing_on_does_not_hide_it(store, starter):
    await three_seals(store)
    for table in (tables.audit, tables.seals, tables.runs, tables.keys):
        await store.database.write(table.delete())
    store.keyring.forget()
    assert "the database was replaced" in (await store.chain.verify()).problems[0]
    for version in range(2):
        await store.commit(saving(a_run("sam"), version, f"later{version}"), NOW)
        await store.chain.seal(NOW)
    assert "made anew at seal 1" in starter.errand("audit", "verify").stdout


async def test_an_edited_record_stops_neither_a_search_nor_the_check(store):
    await three_seals(store)
    await store.database.write(sa.text("UPDATE audit SET run_id = 'runmei' WHERE seq = 5"))
    assert [one.seq async for one in store.audit.search() if "damaged" in one.record.detail] == [5]
    await store.database.write(sa.text("UPDATE audit SET seq = -1 WHERE seq = 2"))
    assert "reordered" in (await store.chain.verify()).problems[0]


async def test_pruning_goes_on_past_one_page_of_seals(store, monkeypatch):
    monkeypatch.setattr(audit_chain, "_SEALS_IN_A_PAGE", 2)
    await three_seals(store)
    await store.chain.prune(NOW + timedelta(days=1))
    assert await store.database.read(sa.select(tables.audit.c.seq)) == []


async def test_record_of_no_run_is_stored_once_though_its_commit_is_made_twice(store):
    writes = await store.audit.insertions(None, [Record(kind="paused", operator="someone")], None, NOW)
    for _ in range(2):
        await store.database.commit(writes)
    assert [one.record.kind async for one in store.audit.search()] == ["paused"]
