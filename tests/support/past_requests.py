"""Requests that were played on a virtual clock, as the past of a real server."""

from dataclasses import replace

import sqlalchemy as sa

from bot.cli.stores import store_of
from engine.state.db import tables
from engine.state.repositories.runs import StoredRun


async def hand_over(office, root):
    """Before the server has started."""
    played = office.chat.dry_run.store
    async with store_of(root) as store:
        await store.database.write(tables.keys.delete())
        for table in (tables.keys, tables.snapshots, tables.runs, tables.audit, tables.waits, tables.tallies):
            rows = [row._asdict() for row in await played.database.read(sa.select(table))]
            for row in rows if table is tables.keys else []:
                place = f"{row['owner']} {row['version']}"
                key = await played.keyring.master.unwrap(row["wrapped"], place)
                row["wrapped"] = await store.keyring.master.wrap(key, place)
            if rows:
                await store.database.write(table.insert().values(rows))


async def add_copies(store, run, run_ids):
    await store.database.commit([await store.runs.saving(StoredRun(replace(run, id=name))) for name in run_ids])
