"""SQLite."""

import asyncio
import sqlite3
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from config.tools.sql import SqlToolSpec
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.sql.dialects.base import Dialect, Execute

LOCK_WAIT_SECONDS = 2
_PRAGMAS_THAT_DESCRIBE = ("table_info", "table_xinfo", "index_list", "index_info", "foreign_key_list")


class Sqlite(Dialect):
    def engine(self, url: sa.URL, read_only: bool) -> AsyncEngine:
        # mode=rw never creates the file, so a wrong path is an error and not an empty database.
        located = url.set(database=Path(url.database or "").as_uri(), query={"uri": "true", "mode": "rw"})
        engine = create_async_engine(located, hide_parameters=True, connect_args={"timeout": LOCK_WAIT_SECONDS})
        if read_only:
            sa.event.listen(engine.sync_engine, "connect", _only_read)
        return engine

    def bindable(self, value: object) -> object:
        if isinstance(value, Decimal):
            # SQLite has no decimals, and would compare one bound as text with numbers wrongly.
            return int(value) if value == int(value) else float(value)
        return value.isoformat() if isinstance(value, date) else value

    async def guarded(
        self, connection: AsyncConnection, spec: SqlToolSpec, values: dict[str, Any], execute: Execute
    ) -> object:
        # Cancelling a coroutine does not stop SQLite's thread, and the rollback would wait for it.
        driver: Any = (await connection.get_raw_connection()).driver_connection
        statement = asyncio.ensure_future(execute())
        try:
            return await asyncio.shield(statement)
        except asyncio.CancelledError:
            await driver.interrupt()
            await asyncio.gather(statement, return_exceptions=True)
            raise

    def failure(self, cause: BaseException, connected: bool) -> ToolFailure:
        if not isinstance(cause, sqlite3.Error):
            return ToolFailure(ErrorCode.CONNECTION_LOST if connected else ErrorCode.UNREACHABLE, type(cause).__name__)
        name = getattr(cause, "sqlite_errorname", "")
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return ToolFailure(ErrorCode.BUSY, str(cause))
        if name.startswith("SQLITE_CONSTRAINT"):
            return ToolFailure(ErrorCode.REJECTED, str(cause))
        return ToolFailure(ErrorCode.BAD_STATEMENT if connected else ErrorCode.UNREACHABLE, str(cause))


def _only_read(raw: Any, _: object) -> None:
    raw.cursor().execute("PRAGMA query_only = ON")
    raw.run_async(lambda driver: driver.set_authorizer(_authorize_read))


def _authorize_read(action: int, name: str | None, argument: str | None, *_: object) -> int:
    """`query_only` lets a PRAGMA turn it off, and lets ATTACH and VACUUM INTO, which attaches, make a file."""
    sets_pragma = action == sqlite3.SQLITE_PRAGMA and argument is not None and name not in _PRAGMAS_THAT_DESCRIBE
    return sqlite3.SQLITE_DENY if sets_pragma or action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK
