"""Connections to the state database, its migrations, and transactions that wait out an outage."""

import asyncio
import contextlib
import logging
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import asyncpg
import sqlalchemy as sa
from prometheus_client import Histogram
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from config.databases import is_sqlite
from config.postgres import asyncpg_arguments
from config.problems import Problem, WorkspaceError
from engine.metrics import STATE_SECONDS
from engine.state.db.postgres_checks import cause_of, unsuitability
from engine.state.db.postgres_driver import LET_GO, PostgresDriver
from engine.state.db.sqlite_driver import SqliteDriver
from engine.state.db.statements import Prepared, Write
from engine.state.db.tables import metadata

log = logging.getLogger(__name__)
Outcome = TypeVar("Outcome")

_OUTAGE_ERRORS = (
    sa.exc.DBAPIError,
    sa.exc.TimeoutError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    sqlite3.DatabaseError,
    OSError,
)
_OUR_MISTAKES = (
    sa.exc.IntegrityError,
    sa.exc.DataError,
    sa.exc.ProgrammingError,
    sqlite3.IntegrityError,
    sqlite3.DataError,
    sqlite3.ProgrammingError,
    asyncpg.IntegrityConstraintViolationError,
    asyncpg.DataError,
    asyncpg.SyntaxOrAccessError,
)
_READS, _WRITES = STATE_SECONDS.labels("read"), STATE_SECONDS.labels("write")
_HYPERTABLE = (
    "SELECT create_hypertable('audit', 'seq', chunk_time_interval => 5000000, "
    "migrate_data => true, if_not_exists => true)"
)
_MIGRATION_LOCK = 0x657272616E64


class StateUnavailable(WorkspaceError):
    def __init__(self, message: str, fix: str) -> None:
        super().__init__(Problem("state", None, message, fix))


class RetryPolicy:
    """Repeats what a database outage broke, without limit: giving up would lose an acknowledged event."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._held_up: dict[object, str] = {}

    @property
    def is_away(self) -> bool:
        """While anything waits for it. A locked SQLite file still answers reads."""
        return bool(self._held_up)

    @property
    def cause(self) -> str | None:
        return next(iter(self._held_up.values()), None)

    async def __call__(self, attempt: Callable[[], Awaitable[Outcome]]) -> Outcome:
        delay = 0.05
        try:
            while True:
                try:
                    outcome = await attempt()
                except _OUR_MISTAKES:
                    raise
                except _OUTAGE_ERRORS as error:
                    _raise_if_damaged(error)
                    if not self.is_away:
                        log.warning("%s is unavailable (%s). Work waits for it.", self._what, _cause(error))
                    self._held_up[attempt] = _cause(error)
                    await asyncio.sleep(delay := min(delay * 2, 2))
                    continue
                if self._held_up.keys() == {attempt}:
                    log.info("%s is back.", self._what)
                return outcome
        finally:
            self._held_up.pop(attempt, None)


class Database:
    def __init__(self, url: sa.URL, *, durable: bool = True) -> None:
        self.url = url
        self.with_retries = RetryPolicy("The state database")
        # Why the last probe failed, unless something has succeeded since.
        self._unreachable: str | None = None
        arguments = {} if is_sqlite(url) else asyncpg_arguments(url)
        self._engine = create_async_engine(url.set(query={}), connect_args=arguments, hide_parameters=True)
        self._writer: asyncio.Lock | contextlib.nullcontext[None] = contextlib.nullcontext()
        self._driver: SqliteDriver | PostgresDriver
        if is_sqlite(url):
            # SQLite has one writer at a time, and its own way of queueing for that is to sleep and poll.
            self._writer = asyncio.Lock()
            pragmas = (f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}", "PRAGMA secure_delete = FAST")
            self._driver = SqliteDriver(url.database or "", self._writer, pragmas)
            for pragma in pragmas:
                sa.event.listen(self._engine.sync_engine, "connect", partial(_on_connect, pragma))
        else:
            self._driver = PostgresDriver(url)

    async def create_scratch_tables(self) -> None:
        """Quicker than migrating, for a database that will never be upgraded."""
        async with self._engine.begin() as connection:
            await connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            await connection.run_sync(metadata.create_all, checkfirst=False)

    async def migrate(self, is_in_use: Callable[[], bool] = lambda: False) -> None:
        """`is_in_use` says whether a server is running, which an upgrade of its tables would break."""
        from alembic.util import CommandError

        try:
            if is_sqlite(self.url):
                Path(self.url.database or "").parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            elif trouble := await unsuitability(self.url):
                raise StateUnavailable(*trouble)
            async with self._engine.begin() as connection:
                await connection.run_sync(_upgrade, is_in_use)
        except StateUnavailable:
            await self.close()
            raise
        except _OUTAGE_ERRORS as error:
            await self.close()
            _raise_if_damaged(error)
            # Its options may hold a password.
            address, cause = self.url.set(query={}).render_as_string(), cause_of(error, self.url) or _cause(error)
            raise StateUnavailable(
                f"The state database {address} cannot be opened ({cause}).",
                "Check that it is running, and `database_url` or ERRAND_DATABASE_URL.",
            ) from None
        except CommandError as error:
            await self.close()
            raise StateUnavailable(f"The state database is from a newer Errand ({error}).", "Upgrade Errand.") from None

    async def close(self) -> None:
        await self._driver.close()
        await self._engine.dispose()

    @property
    def outage(self) -> str | None:
        return self.with_retries.cause or self._unreachable

    async def is_reachable(self) -> bool:
        try:
            async with asyncio.timeout(2), self._engine.connect() as connection:
                await connection.execute(sa.select(1))
            self._unreachable = None
        except _OUTAGE_ERRORS as error:
            self._unreachable = _cause(error)
        return self.outage is None

    async def read(self, query: sa.Executable) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        async def attempt() -> Sequence[sa.Row[*tuple[Any, ...]]]:
            async with self._engine.connect() as connection:
                return (await connection.execute(query)).all()

        return await self._timed(_READS, attempt)

    async def fetch(self, statement: Prepared, **values: Any) -> list[Any]:
        return await self._timed(_READS, lambda: self._driver.fetch(statement, values))

    async def commit(self, writes: Sequence[Write]) -> None:
        """All of them or, raising Conflict, none. A commit whose answer was lost is a Conflict if it has a guard."""
        await self._timed(_WRITES, lambda: self._driver.commit(writes))

    @contextlib.asynccontextmanager
    async def frozen(self) -> AsyncIterator[AsyncConnection]:
        """Every read on it sees one moment, and holds up no writer."""
        async with self._engine.connect() as connection:
            if is_sqlite(self.url):
                await connection.exec_driver_sql("BEGIN")
            else:
                await connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    async def transact(self, work: Callable[[AsyncConnection], Awaitable[Outcome]]) -> Outcome:
        """`work` may run again after a commit whose answer was lost, so it must bear being repeated."""

        async def attempt() -> Outcome:
            async with self._writer, self._engine.begin() as connection:
                if not is_sqlite(self.url):
                    await connection.exec_driver_sql(LET_GO)
                return await work(connection)

        return await self._timed(_WRITES, attempt)

    async def _timed(self, histogram: Histogram, attempt: Callable[[], Awaitable[Outcome]]) -> Outcome:
        started = time.perf_counter()
        try:
            outcome = await self.with_retries(attempt)
            self._unreachable = None
            return outcome
        finally:
            histogram.observe(time.perf_counter() - started)

    async def write(self, statement: sa.Executable) -> int:
        return (await self.transact(lambda connection: connection.execute(statement))).rowcount

    async def overwrite_deleted(self) -> None:
        """As far as that is ours to do. PostgreSQL's own logs and backups keep what they have."""
        async with self._writer, self._engine.connect() as connection:
            await connection.execution_options(isolation_level="AUTOCOMMIT")
            await connection.exec_driver_sql(
                "PRAGMA wal_checkpoint(TRUNCATE)" if is_sqlite(self.url) else "VACUUM FULL keys"
            )

    def insert_once(self, table: sa.Table) -> sa.Insert:
        """An insert that leaves an existing row as it is."""
        if is_sqlite(self.url):
            return sqlite.insert(table).on_conflict_do_nothing()
        return postgresql.insert(table).on_conflict_do_nothing()

    def upsert(self, table: sa.Table, **row: Any) -> sa.Insert:
        insert = (sqlite if is_sqlite(self.url) else postgresql).insert(table).values(row)
        changes = {name: value for name, value in row.items() if not table.c[name].primary_key}
        statement: sa.Insert = insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
        return statement


def _on_connect(pragma: str, raw: Any, _: object) -> None:
    raw.cursor().execute(pragma)


def _upgrade(connection: sa.Connection, is_in_use: Callable[[], bool]) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    # One transaction under a lock, so that neither a crash nor a second process leaves half a schema.
    if is_sqlite(connection.engine.url):
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "engine.state:migrations")
    revision = MigrationContext.configure(connection).get_current_revision()
    # Revisions are numbered in order.
    if revision and revision < (ScriptDirectory.from_config(config).get_current_head() or "") and is_in_use():
        raise StateUnavailable(
            "A server of an older version is running, and this command would upgrade its database.",
            "Make a backup with that version and stop it, as docs/guides/upgrading.md describes.",
        )
    command.upgrade(config, "head")
    timescale = "SELECT 1 FROM pg_extension WHERE extname = 'timescaledb'"
    if not is_sqlite(connection.engine.url) and connection.exec_driver_sql(timescale).first():
        connection.exec_driver_sql(_HYPERTABLE)


def _raise_if_damaged(error: Exception) -> None:
    """No waiting would mend that."""
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
    if code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        fix = "Move its files (by default .errand/state*) aside, and run `errand restore` with a backup."
        raise StateUnavailable(f"The state database is damaged ({_cause(error)}).", fix) from None


def _cause(error: Exception) -> str:
    cause = getattr(error, "orig", None) or error
    return (str(cause) or type(cause).__name__).splitlines()[0]
