"""`errand backup`, `errand restore` and `errand verify`."""

import asyncio
import os
import tempfile
import zlib
from datetime import UTC, datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import sqlalchemy as sa

from bot.cli.commands.operations import operator
from bot.cli.output import CommandFailed, print_error, print_json
from bot.cli.stores import store_of
from config.databases import is_sqlite
from config.workspace import read_settings
from engine.state.backups import BadBackup, check_backup, check_version, restore_backup, write_backup
from engine.state.crypto.masters import master_for
from engine.state.db import tables
from engine.state.db.documents import FORMAT
from engine.state.repositories.switches import RESTORING
from engine.state.store import Store
from engine.state.verifying import read_everything


async def back_up(root: Path, file: Path, *, as_json: bool) -> None:
    if await asyncio.to_thread(file.exists):
        raise CommandFailed(f"{file} exists. Name a new file.")
    try:
        # It has its name only once it is whole.
        with (
            tempfile.TemporaryDirectory(dir=file.parent, prefix=f".{file.name}.") as folder,
            tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft,
        ):
            async with store_of(root) as store:
                with ZipFile(draft, "w") as archive:
                    manifest = await write_backup(store, archive, datetime.now(UTC))
            draft.flush()
            os.fsync(draft.fileno())
            # Not a hard link, which many network shares lack.
            await asyncio.to_thread(Path(draft.name).rename, file)
    except OSError as error:
        raise CommandFailed(f"The backup could not be written to {file}: {error.strerror or error}") from None
    except sa.exc.DBAPIError:
        raise CommandFailed("The database stopped answering, and no backup was written. Try again.") from None
    if as_json:
        print_json({"file": str(file)} | manifest)
    else:
        print(
            f"Wrote {file}, with {manifest['rows']['runs']:,} runs. "
            "It cannot be restored without the master key, which is not in it."
        )


async def restore_from(root: Path, file: Path, *, replace: bool, as_json: bool, is_a_move: bool = False) -> None:
    settings = read_settings(root)[0]
    try:
        with ZipFile(file) as archive:
            manifest = await check_backup(archive, master_for(root, settings))
            async with store_of(root) as store:
                await check_version(store, manifest)
                if not replace and await store.database.read(sa.select(tables.runs.c.id).limit(1)):
                    raise CommandFailed(
                        "The database already holds runs. Add --replace to lose them, or name an empty one."
                    )
                await _stop_the_workers(store, settings.workers.dead_after.total_seconds())
                unfinished = await restore_backup(store, archive, operator(), datetime.now(UTC), is_a_move=is_a_move)
    except (BadZipFile, zlib.error):
        raise CommandFailed(
            f"{file} is damaged, or is no backup of Errand's. Use a file that `errand backup` wrote."
        ) from None
    except BadBackup as error:
        raise CommandFailed(f"{file} cannot be restored. {error}") from None
    except OSError as error:
        raise CommandFailed(f"{file} could not be restored: {error.strerror or error}") from None
    if as_json:
        print_json(manifest | {"unfinished": unfinished, "paused": True})
    else:
        print(
            f"Restored the state of {manifest['at']}, with {unfinished:,} unfinished runs. "
            "Each of their writes counts as perhaps made."
        )
        print("Writes are paused. When you have checked what was done since then, run `errand resume`.")


async def _stop_the_workers(store: Store, dead_after: float) -> None:
    """Each sees the switch when it next renews its leases, starts anew, and waits for the restore to end."""
    await store.database.write(store.switches.setting(RESTORING, operator()))
    lease = await store.leases.get()
    # On PostgreSQL other workers may be running although none leads yet.
    if lease and (lease.owner or not is_sqlite(store.database.url)):
        print_error(f"Waiting {dead_after:g} s for the running workers to stand back…")
        await asyncio.sleep(dead_after)


async def verify_state(root: Path, *, as_json: bool) -> bool:
    async with store_of(root) as store:
        count = await read_everything(store)
        unreadable = list(store.documents.set_aside.values())
    if as_json:
        rows = [{"table": row.table, "key": row.key, "cause": row.cause} for row in unreadable]
        print_json({"format": FORMAT, "rows": count, "unreadable": rows})
    elif unreadable:
        print("\n".join(map(str, unreadable)))
        print(
            f"{len(unreadable):,} of {count:,} rows cannot be read. They are kept, and hold nothing else up. "
            "Upgrade Errand if a newer one wrote them, and otherwise restore a backup."
        )
    else:
        print(f"All {count:,} stored rows can be read.")
    return not unreadable
