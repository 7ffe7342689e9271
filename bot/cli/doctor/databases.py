"""The state database, the master key, Redis, and the SQL tools' databases. All are only read."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from pydantic import SecretStr
from redis.exceptions import RedisError

from adapters import findings
from adapters.findings import Finding, Verdict
from config.databases import async_url, is_postgres, is_sqlite
from config.master_key import KEY_FILE, read_keys
from config.problems import WorkspaceError
from config.settings import variable_for
from config.workspace import Workspace
from engine.executor.kinds.sql.dialects.base import DRIVER_ERRORS, Statement
from engine.executor.kinds.sql.dialects.mysql import error_number
from engine.executor.kinds.sql.tool import SqlPools
from engine.state.crypto.masters import master_for
from engine.state.db import tables
from engine.state.db.postgres_checks import cause_of, unsuitability
from engine.state.redis_tier import connect, try_out

Found = TypeVar("Found")

# A driver answers an option that it does not know with TypeError or ValueError.
_ERRORS = (*DRIVER_ERRORS, TypeError, ValueError)
_CAUSES = {"28": "the user or the password is refused", "3D": "the server has no database of that name"}
_MYSQL_CAUSES = {
    1044: "the user may not use that database",
    1045: _CAUSES["28"],
    1049: _CAUSES["3D"],
    1698: _CAUSES["28"],
    2003: "the server does not accept a connection",
    2026: "TLS with `ssl_ca` failed",
}
_IS_A_STANDBY = sa.select(sa.func.pg_is_in_recovery())
_CONNECTS = Verdict("ok", "It accepts a connection.")


async def check_databases(workspace: Workspace) -> list[Finding]:
    async def check(name: str, url: SecretStr) -> Finding:
        try:
            # SQLite opens any file, and finds out that it is no database only on reading it.
            await _read(url, workspace.root, lambda connection: sa.inspect(connection).get_table_names())
        except _ERRORS as error:
            return _unopened(error, async_url(url, workspace.root), "databases", name).on(f"Database {name}")
        return _CONNECTS.on(f"Database {name}")

    return await asyncio.gather(*(check(name, url) for name, url in workspace.settings.databases.items()))


async def check_state(workspace: Workspace) -> list[Finding]:
    """Not through Store.open: it would migrate the database, and tie an empty one to this machine's key."""
    written, sample = workspace.settings.database_url, None
    url = async_url(written, workspace.root)
    try:
        state = _file_trouble(Path(url.database or "")) if is_sqlite(url) else await _server_trouble(written, workspace)
        if not state:
            sample, state = await _read(written, workspace.root, _any_key), _CONNECTS
    except _ERRORS as error:
        state = _unopened(error, url, "database_url")
    key = await _master_key(workspace, sample, is_readable=state.status == "ok")
    return [state.on("State database"), key.on("Master key"), *await _redis(workspace)]


async def _redis(workspace: Workspace) -> list[Finding]:
    if not (url := workspace.settings.redis_url):
        return []
    try:
        async with connect(url.get_secret_value()) as client:
            await try_out(client)
    except WorkspaceError as error:
        return [Finding("Redis", "failed", error.problems[0].message, error.problems[0].fix)]
    except (RedisError, OSError) as error:
        fix = "Check that it is running, and `redis_url` or ERRAND_REDIS_URL."
        return [Finding("Redis", "failed", f"It cannot be used ({type(error).__name__}).", fix)]
    return [Finding("Redis", "ok", "It accepts a connection, writes and scripts.")]


async def _server_trouble(written: SecretStr, workspace: Workspace) -> Verdict | None:
    async with asyncio.timeout(findings.DEADLINE_SECONDS):
        trouble = await unsuitability(async_url(written, workspace.root))
    if trouble:
        return Verdict("failed", *trouble)
    if await _read(written, workspace.root, lambda connection: connection.scalar(_IS_A_STANDBY)):
        return Verdict("failed", "It is a read-only standby.", "Point ERRAND_DATABASE_URL at the primary.")
    return None


def _file_trouble(file: Path) -> Verdict | None:
    nearest = next(path for path in (file, *file.parents) if path.exists())
    if not os.access(nearest, os.W_OK):
        return Verdict("failed", f"{nearest} cannot be written.", "Give it to the user that Errand runs as.")
    return None if nearest == file else Verdict("ok", "There is none yet. `errand serve` makes it.")


async def _master_key(workspace: Workspace, sample: sa.Row[Any] | None, *, is_readable: bool) -> Verdict:
    master = master_for(workspace.root, workspace.settings)
    try:
        key = read_keys(workspace.root, workspace.settings) or (
            workspace.settings.vault.url and await master.wrap(bytes(32), "")
        )
        if sample:
            await master.unwrap(sample.wrapped, f"{sample.owner} {sample.version}")
            return Verdict("ok", "It opens the stored state.")
    except WorkspaceError as error:
        problem = error.problems[0]
        return Verdict("failed", f"{problem.file}: {problem.message}".removeprefix("state: "), problem.fix)
    except OSError:
        return Verdict("failed", f"{KEY_FILE} cannot be read.", "Give it to the user that Errand runs as.")
    if not is_readable:
        return Verdict("untested", "It can be tried only on the state database.")
    if key:
        return Verdict("ok", "It is well formed, and nothing is stored under it yet.")
    return Verdict("warning", "There is none yet.", f"`errand serve` makes {KEY_FILE}. Back it up then.")


def _any_key(connection: sa.Connection) -> sa.Row[Any] | None:
    if not sa.inspect(connection).has_table(tables.keys.name):
        return None
    return connection.execute(sa.select(tables.keys).where(tables.keys.c.wrapped.is_not(None)).limit(1)).first()


async def _read(url: SecretStr, root: Path, look: Callable[[sa.Connection], Found]) -> Found:
    pools = SqlPools({"tried": url}, root)
    try:
        async with asyncio.timeout(findings.DEADLINE_SECONDS):
            return await pools.get("tried", read_only=True).run(Statement(look))
    finally:
        await pools.close()


def _unopened(error: Exception, url: sa.URL, *setting: str) -> Verdict:
    """A driver's own message can quote the address, so none is passed on."""
    cause = getattr(error, "orig", None) or error
    named = getattr(cause, "sqlite_errorname", None) or type(cause).__name__
    why = _MYSQL_CAUSES.get(error_number(cause)) or _CAUSES.get((getattr(cause, "sqlstate", None) or "")[:2], named)
    if is_postgres(url):
        why = cause_of(error, url) or why
    fix = f"Check that it is running, and `{'.'.join(setting)}` or {variable_for(*setting)}."
    return Verdict("failed", f"It cannot be opened ({why}).", fix)
