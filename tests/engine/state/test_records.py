"""Stored records are never out of date, never readable without a key, and a scan says where it stopped."""

from dataclasses import replace
from datetime import date, timedelta

import pytest
import sqlalchemy as sa

from bot.cli.stores import store_of
from config.workspace import read_workspace
from engine.records.building import record_of
from engine.records.scanning import Scan
from engine.records.storing import refresh
from engine.state.db.tables import records
from engine.state.erasing import erase
from jobs.retention import expire
from tests.support.office import NOW, open_office
from tests.support.past_requests import add_copies, hand_over


async def read(scan):
    return [record async for record in scan]


async def test_stored_record_follows_its_run_until_that_is_erased_or_expires(starter):
    async with open_office(starter) as office:
        store, workspace = office.chat.dry_run.store, read_workspace(starter.root)
        await office.submit("mei", "打车86元，午餐120元")
        await office.submit("tom", "Reimburse my taxi, £18")
        made = await read(making := Scan(store, workspace))
        await refresh(store)
        assert await read(reading := Scan(store, workspace)) == made
        assert reading.work == 2 < making.work
        assert not any(b"taxi" in row.sealed for row in await store.database.read(sa.select(records)))

        await office.click("jun", "approve")
        statuses = {record.requester: record.status for record in await read(Scan(store, workspace))}
        assert statuses == {"mei": "running", "tom": "done"}
        await refresh(store)
        await store.database.write(records.update().where(records.c.owner == "person:tom").values(sealed=b"damaged"))
        assert len(await read(Scan(store, workspace))) == 2

        await erase(store, "person:mei", "test", NOW)
        assert await store.database.read(sa.select(records.c.owner)) == [("person:tom",)]
        await expire(store, workspace, NOW + timedelta(days=9000))
        assert await store.database.read(sa.select(records)) == []


async def test_refresh_reaches_every_run_whatever_the_order_of_their_ids(office, monkeypatch):
    monkeypatch.setattr("engine.records.storing._PAGE", 2)
    await office.submit("tom", "Reimburse my taxi, £18")
    (run,), store = await office.runs(), office.chat.dry_run.store
    for days in range(1, 6):
        await add_copies(store, replace(run, created_at=NOW - timedelta(days=days)), [f"r{days:09}"])
    await refresh(store)
    assert len(await store.database.read(sa.select(records))) == 6


async def test_scan_that_stops_says_where_and_can_go_on_from_there(starter, office, reopen):
    await office.submit("tom", "Reimburse my taxi, £18")
    await hand_over(office, starter.root)
    (run,), copies = await office.runs(), [f"r{number:09}" for number in range(59)]
    async with store_of(starter.root) as store:
        await add_copies(store, run, copies[:30])
        await refresh(store)
        await add_copies(store, run, copies[30:])
        pages, before = [], None
        while before or not pages:
            scan = Scan(store, read_workspace(starter.root), before=before, most_work=1)
            pages.append([record.id for record in await read(scan)])
            before = scan.stopped_at and scan.stopped_at.id
    assert len(pages) > 1
    assert [name for page in pages for name in page] == sorted([run.id, *copies], reverse=True)


@pytest.mark.parametrize(
    ("text", "first", "last", "length"),
    [
        ("Annual leave from 8 to 11 January 2027", 8, 11, 2),
        ("Annual leave on the morning of 8 January 2027", 8, 8, 0.5),
    ],
)
async def test_period_has_its_first_and_last_day(office, text, first, last, length):
    await office.submit("tom", text)
    (run,) = await office.runs()
    period = record_of(run, []).fields["period"]
    assert (period.days, period.number) == ((date(2027, 1, first), date(2027, 1, last)), length)
