"""SQLite."""

import asyncio
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, cast

import sqlalchemy as sa

from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.sql.dialects.base import Found, Pool, Statement

LOCK_WAIT_SECONDS = 2
_CONNECTIONS = 15
# How many of its instructions SQLite runs before it looks whether the call has been cancelled.
_STEPS_BETWEEN_LOOKS = 100_000
_PRAGMAS_THAT_DESCRIBE = ("table_info", "table_xinfo", "index_list", "index_info", "foreign_key_list")


class Sqlite(Pool):
    """A whole transaction runs in one thread. An asynchronous driver would change threads a dozen times for it."""

    def __init__(self, url: sa.URL, read_only: bool) -> None:
        # mode=rw never creates the file, so a wrong path is an error and not an empty database.
        located = sa.URL.create(
            "sqlite", database=Path(url.database or "").as_uri(), query={"uri": "true", "mode": "rw"}
        )
        self._engine = sa.create_engine(
            located, hide_parameters=True, pool_size=_CONNECTIONS, connect_args={"timeout": LOCK_WAIT_SECONDS}
        )
        self._threads = ThreadPoolExecutor(_CONNECTIONS, "sqlite-tool")
        if read_only:
            sa.event.listen(self._engine, "connect", _only_read)

    async def run(self, statement: Statement[Found]) -> Found:
        is_cancelled = threading.Event()
        job = self._threads.submit(self._transact, statement, is_cancelled)
        running = asyncio.wrap_future(job)
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            is_cancelled.set()
            if not job.cancel():
                await asyncio.gather(running, return_exceptions=True)
            raise

    def _transact(self, statement: Statement[Found], is_cancelled: threading.Event) -> Found:
        with self._engine.connect() as connection:
            statement.is_connected = True
            driver: Any = connection.connection.driver_connection
            driver.set_progress_handler(is_cancelled.is_set, _STEPS_BETWEEN_LOOKS)
            try:
                found = statement.execute(connection)
                driver.set_progress_handler(None, 0)
                if statement.writes and not is_cancelled.is_set():
                    connection.commit()
                return found
            finally:
                driver.set_progress_handler(None, 0)
                # After a COMMIT that was refused the transaction is still open, and the next call would commit it.
                driver.rollback()

    async def close(self) -> None:
        # A closed pool may be used again, so its threads are left to end when it is collected.
        self._engine.dispose()

    def rows_of(self, result: sa.CursorResult[Any]) -> Iterable[Sequence[Any]]:
        # The driver's own tuples. Wrapping each would take a third of the time.
        return cast(sqlite3.Cursor, result.cursor)

    def bindable(self, value: object) -> object:
        if isinstance(value, Decimal):
            # SQLite has no decimals, and would compare one bound as text with numbers wrongly.
            return int(value) if value == int(value) else float(value)
        return value.isoformat() if isinstance(value, date) else value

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
    raw.set_authorizer(_authorize_read)


def _authorize_read(action: int, name: str | None, argument: str | None, *_: object) -> int:
    """`query_only` lets a PRAGMA turn it off, and lets ATTACH and VACUUM INTO, which attaches, make a file."""
    sets_pragma = action == sqlite3.SQLITE_PRAGMA and argument is not None and name not in _PRAGMAS_THAT_DESCRIBE
    return sqlite3.SQLITE_DENY if sets_pragma or action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK
