"""A backup: every table as JSON lines, and every file, in one ZIP. It fits either kind of database.

What is encrypted stays so, and the master key is not in it.
"""

import base64
import contextlib
import io
import json
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from config.databases import is_sqlite
from engine.contracts.events import Record
from engine.state.artifacts import inside
from engine.state.audit.chain import HEAD
from engine.state.crypto.keyring import SYSTEM, Master
from engine.state.db import tables
from engine.state.db.documents import FORMAT
from engine.state.erasing import erase, erasures
from engine.state.lost_time import Since
from engine.state.repositories.runs import IS_ACTIVE, StoredRun
from engine.state.repositories.switches import HALF_RESTORED, KEYS, PAUSE, RESTORED_AT, RESTORING
from engine.state.store import Change, Store

_MANIFEST, _FILES = "manifest.json", "files/"
_AT_ONCE = 1000
_REVISION = sa.text("SELECT version_num FROM alembic_version")
# Leases and workers are about the servers that were running, and records are worked out from the runs again.
_LEFT_OUT = (tables.leases, tables.workers, tables.records)
_TABLES = [table for table in tables.metadata.sorted_tables if table not in _LEFT_OUT]


class BadBackup(Exception):
    """The text names the cause and the fix."""


async def write_backup(store: Store, archive: ZipFile, now: datetime) -> dict[str, Any]:
    """Gives its manifest."""
    shelf, counts = store.artifacts.shelf, {}
    # The head before the tables, and the other files after them, so that neither names what the backup lacks.
    if await store.chain.head():
        archive.writestr(_FILES + HEAD, await shelf.get(HEAD))
    async with store.database.frozen() as connection:
        revision = await connection.scalar(_REVISION)
        for table in _TABLES:
            archive.compression, counts[table.name] = ZIP_DEFLATED, 0
            with archive.open(f"{table.name}.jsonl", "w", force_zip64=True) as lines:
                async for rows in (await connection.stream(sa.select(table))).partitions(_AT_ONCE):
                    lines.write("".join(json.dumps(row._asdict(), default=_written) + "\n" for row in rows).encode())
                    counts[table.name] += len(rows)
    for ref in (await shelf.listing()).keys() - {HEAD}:
        with contextlib.suppress(FileNotFoundError):
            archive.writestr(_FILES + ref, await shelf.get(ref))
    manifest = {"revision": revision, "format": FORMAT, "at": now.isoformat(), "rows": counts}
    archive.writestr(_MANIFEST, json.dumps(manifest))
    return manifest


async def check_backup(archive: ZipFile, master: Master) -> dict[str, Any]:
    """Gives its manifest. Call it before the store is opened, which would give an empty database a key of its own."""
    if archive.testzip() or _MANIFEST not in archive.namelist() or "keys.jsonl" not in archive.namelist():
        raise BadBackup("It is damaged, or is no backup of Errand's. Use a file that `errand backup` wrote.")
    for row in _rows_in(archive, tables.keys):
        if row["owner"] == SYSTEM:
            await master.unwrap(row["wrapped"], f"{SYSTEM} {row['version']}")
    manifest: dict[str, Any] = json.loads(archive.read(_MANIFEST))
    return manifest


async def check_version(store: Store, manifest: dict[str, Any]) -> None:
    # Revisions are numbered in order, and none so far changes what a backup holds.
    revision = (await store.database.read(_REVISION))[0].version_num
    if manifest["revision"] > revision or manifest.get("format", 1) > FORMAT:
        raise BadBackup("It is from a newer version of Errand. Upgrade Errand, and then restore it.")


async def restore_backup(store: Store, archive: ZipFile, by: str, now: datetime, *, is_a_move: bool = False) -> int:
    """With no worker running. Writes are left paused. Gives the number of unfinished runs."""
    database = store.database
    destroyed = [row._asdict() for row in await database.read(tables.keys.select().filter_by(wrapped=None))]
    gone = {(row["owner"], row["version"]) for row in destroyed}
    kept = {(row["owner"], row["version"]) for row in _rows_in(archive, tables.keys) if row["wrapped"]}
    erased = sorted({owner for owner, _ in gone & kept})
    active = {row["id"] for row in _rows_in(archive, tables.runs) if row["status"] in ("draft", "running")}
    backed_up = datetime.fromisoformat(json.loads(archive.read(_MANIFEST))["at"])
    since = await Since.known_to(store, active, backed_up, is_a_move=is_a_move)
    switches = {PAUSE: by, RESTORING: by, HALF_RESTORED: by, RESTORED_AT: now.isoformat(), KEYS: now.isoformat()}

    async def replace(connection: AsyncConnection) -> None:
        for table in tables.metadata.sorted_tables:
            await connection.execute(table.delete())
        for table in _TABLES:
            rows = _rows_in(archive, table)
            while some := list(islice(rows, _AT_ONCE)):
                await connection.execute(table.insert(), some)
            if "seq" in table.c and not is_sqlite(database.url):
                serial = sa.func.pg_get_serial_sequence(table.name, "seq")
                await connection.execute(
                    sa.select(sa.func.setval(serial, sa.func.coalesce(sa.func.max(table.c.seq), 1)))
                )
        # A backup does not bring back whoever has been erased since, even if the restore ends here.
        for statement in (erasure for owner in erased for erasure in erasures(store, owner)):
            await connection.execute(statement)
        if destroyed:
            await connection.execute(database.insert_once(tables.keys), destroyed)
        # Each may have been sent, or have come round, since the backup.
        unsent = tables.deliveries.c.status.in_(["pending", "sending"])
        await connection.execute(tables.deliveries.update().where(unsent).values(status="sending", worker=None))
        await connection.execute(tables.schedules.update().values(since=now))
        await connection.execute(tables.issues.update().values(next_try_at=None))
        for change in (*since.statements, *(store.switches.setting(name, value) for name, value in switches.items())):
            await connection.execute(change)

    for name in archive.namelist():
        if name.startswith(_FILES) and name != _FILES + HEAD:
            await store.artifacts.shelf.put(inside(name.removeprefix(_FILES)), archive.read(name))
    await database.transact(replace)
    if _FILES + HEAD in archive.namelist():
        await store.artifacts.shelf.put(HEAD, archive.read(_FILES + HEAD))
    else:
        await store.artifacts.shelf.remove(HEAD)
    # Otherwise the state would again depend on a master key that the operator was told only backups need.
    await store.keyring.rewrap()
    store.keyring.forget()
    unfinished = 0
    async for stored in store.runs.every(IS_ACTIVE):
        unfinished += 1
        doubted = StoredRun(since.doubted(stored.run, now), stored.version)
        await store.commit(
            Change(str(stored.run.principal), stored.run.id, doubted, [Record(kind="restored", operator=by)]), now
        )
        await store.profiles.forget(stored.run.principal.id)
    for owner in erased:
        await erase(store, owner, by, now)
    ended = [store.switches.setting(name, None) for name in (RESTORING, HALF_RESTORED)]
    await store.administer(by, "restored", now, *ended, unfinished=unfinished)
    return unfinished


def _written(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else base64.b64encode(value).decode()  # type: ignore[arg-type]


def _rows_in(archive: ZipFile, table: sa.Table) -> Iterator[dict[str, Any]]:
    readers: dict[type, Any] = {
        sa.LargeBinary: base64.b64decode,
        tables.Instant: datetime.fromisoformat,
        sa.Date: date.fromisoformat,
    }
    # A backup of an earlier version lacks the tables and columns that were added since.
    if table.name not in json.loads(archive.read(_MANIFEST))["rows"]:
        return
    special = {column.name: readers[type(column.type)] for column in table.c if type(column.type) in readers}
    with io.TextIOWrapper(archive.open(f"{table.name}.jsonl"), encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            yield row | {name: read(row[name]) for name, read in special.items() if row.get(name) is not None}
