"""MySQL and MariaDB."""

import asyncio
import contextlib
import re
import ssl
from collections.abc import Iterator
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from config.tools.sql import SQL_PARAMETER, SqlToolSpec
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.sql.dialects.base import DRIVER_ERRORS, MAX_ROWS, Execute, ServerPool

KILL_WAIT_SECONDS = 2
_SYNTAX, _NOT_ROLLED_BACK, _TLS = 1064, 1196, 2026
# After each of these the transaction is known to be rolled back.
_NUMBERS = {
    # A missing default, a truncated or wrong value, a trigger's SIGNAL, MySQL's CHECK, a malformed JSON value.
    ErrorCode.REJECTED: (1265, 1364, 1366, 1644, 3819, 3140, 3141),
    # Too many connections, a lock that was not got in time, a deadlock, a user's quota.
    ErrorCode.BUSY: (1040, 1203, 1205, 1213, 1226, 3572),
    # The password, the host, or a missing grant.
    ErrorCode.UNAUTHORIZED: (1044, 1045, 1130, 1142, 1143, 1227, 1370, 1698),
    # No such database, or a server that is read-only.
    ErrorCode.MISCONFIGURED: (1049, 1290),
    # An ambiguous column, a misused aggregate, mixed collations.
    ErrorCode.BAD_STATEMENT: (1052, 1111, 1267),
    ErrorCode.TLS: (_TLS,),
}
_SQLSTATE_CLASSES = {
    "21": ErrorCode.BAD_STATEMENT,
    "22": ErrorCode.REJECTED,
    "23": ErrorCode.REJECTED,
    "25": ErrorCode.BAD_STATEMENT,
    "42": ErrorCode.BAD_STATEMENT,
}
# These quote only names. Others can quote data: a syntax error shows the statement with its values in it.
_ABOUT_NAMES = (1052, 1054, 1136, 1146, 1305, 1364, 1792)
_COMMENT = r"(?:--\s|#)[^\n]*|/\*.*?\*/"
# Whether a backslash escapes a quote depends on the server's `sql_mode`.
_QUOTED_OR_COMMENT = [
    re.compile(rf"""'(?:{escape}[^'])*'|"(?:{escape}[^"])*"|`[^`]*`|{_COMMENT}""", re.DOTALL)
    for escape in (r"\\.|", "")
]


class Mysql(ServerPool):
    def engine(self, url: sa.URL, read_only: bool) -> AsyncEngine:
        connect = partial(_connect, url, read_only)
        return create_async_engine(url, async_creator=connect, pool_pre_ping=True, hide_parameters=True)

    def bindable(self, value: object) -> object:
        if isinstance(value, list | tuple):
            # The driver escapes a list's items without regard to `sql_mode`.
            raise ToolFailure(ErrorCode.BAD_ARGUMENTS, "an argument is a list, which MySQL cannot bind")
        return value

    @contextlib.contextmanager
    def allowing(self, connection: sa.Connection, rows: int) -> Iterator[None]:
        connection.exec_driver_sql(_limit(rows))
        try:
            yield
        finally:
            if not connection.invalidated:
                connection.exec_driver_sql(_limit(MAX_ROWS))

    async def guarded(
        self, connection: AsyncConnection, spec: SqlToolSpec, values: dict[str, Any], execute: Execute
    ) -> object:
        _refuse_quoted_parameters(spec.sql)
        driver: Any = (await connection.get_raw_connection()).driver_connection
        if spec.effect == "read":
            await _begin_read(connection, spec.sql)
        # A task of its own: cancelled in place, it would first read the rest of its rows.
        statement = asyncio.ensure_future(execute())
        try:
            return await asyncio.shield(statement)
        except asyncio.CancelledError:
            driver.close()
            await asyncio.gather(statement, _kill(connection.engine.url, driver.thread_id()), return_exceptions=True)
            await connection.invalidate()
            raise
        except (*DRIVER_ERRORS, ToolFailure):
            if spec.effect != "read" and not connection.invalidated:
                await _roll_back(connection)
            raise

    def failure(self, cause: BaseException, connected: bool) -> ToolFailure:
        number, state = error_number(cause), getattr(cause, "sqlstate", None) or ""
        listed = next((code for code, numbers in _NUMBERS.items() if number in numbers), None)
        otherwise = ErrorCode.SERVER_ERROR if state else ErrorCode.CONNECTION_LOST
        code = listed or _SQLSTATE_CLASSES.get(state[:2], otherwise if connected else ErrorCode.UNREACHABLE)
        message = str(cause.args[1]) if number in _ABOUT_NAMES else type(cause).__name__
        if number == _SYNTAX:
            message = "the statement has a syntax error, is more than one, or is in a read tool and not a query"
        return ToolFailure(code, f"{message} (MySQL error {number})" if number else message)


def error_number(cause: BaseException) -> int:
    """Zero for an error that is not MySQL's."""
    is_numbered = type(cause).__module__.startswith("pymysql") and cause.args and isinstance(cause.args[0], int)
    return int(cause.args[0]) if is_numbered else 0


def _limit(rows: int) -> str:
    """One more, which shows that there are too many."""
    return f"SET SESSION sql_select_limit = {rows + 1}"


async def _connect(url: sa.URL, read_only: bool) -> Any:
    import aiomysql
    from pymysql.constants import CLIENT

    authority = url.query.get("ssl_ca")
    try:
        tls = ssl.create_default_context(cafile=str(authority)) if authority else None
    except OSError:
        raise aiomysql.OperationalError(_TLS, "ssl_ca cannot be read") from None
    driver = aiomysql.Connection(
        **url.translate_connect_args(username="user", database="db"),
        charset="utf8mb4",
        client_flag=CLIENT.FOUND_ROWS,
        ssl=tls,
        # A result cannot be left half read, so the server must end it.
        init_command=_limit(MAX_ROWS) if read_only else None,
    )
    # aiomysql always asks for several statements at a time, and has no option against it.
    driver.client_flag &= ~CLIENT.MULTI_STATEMENTS
    try:
        await driver.ping(reconnect=True)
    except BaseException as error:
        driver.close()
        if isinstance(error.__cause__, ssl.SSLError):
            raise aiomysql.OperationalError(_TLS, "the TLS handshake failed") from None
        raise
    if tls and not driver.server_capabilities & CLIENT.SSL:
        driver.close()
        raise aiomysql.OperationalError(_TLS, "the server offers no TLS")
    return driver


def _refuse_quoted_parameters(sql: str) -> None:
    """The driver writes each value into the statement in quotes, which would end the quotes around it."""
    if any(SQL_PARAMETER.search(part) for pattern in _QUOTED_OR_COMMENT for part in pattern.findall(sql)):
        message = "a :parameter stands in quotes or a comment; join it with CONCAT, or write a plain colon as \\:"
        raise ToolFailure(ErrorCode.BAD_STATEMENT, message)


async def _begin_read(connection: AsyncConnection, sql: str) -> None:
    """A read-only transaction allows SET and INTO OUTFILE, and DDL ends it. None of them parses as a subquery."""
    await connection.exec_driver_sql("START TRANSACTION READ ONLY")
    query = re.sub(r";(?:\s|(?:--\s|#)[^\n']*+)*+$", "", SQL_PARAMETER.sub("?", sql)).replace("\\:", ":")
    await connection.exec_driver_sql("PREPARE errand_read FROM %s", (f"SELECT EXISTS (\n{query}\n)",))


async def _roll_back(connection: AsyncConnection) -> None:
    await connection.exec_driver_sql("ROLLBACK")
    if any(warning.Code == _NOT_ROLLED_BACK for warning in await connection.exec_driver_sql("SHOW WARNINGS")):
        message = "the statement failed after it changed a table that has no transactions"
        raise ToolFailure(ErrorCode.SERVER_ERROR, message) from None


async def _kill(url: sa.URL, session: int) -> None:
    """The server works on after its client has gone. The pool may have no connection left to tell it."""
    async with asyncio.timeout(KILL_WAIT_SECONDS):
        with contextlib.closing(await _connect(url, read_only=False)) as driver:
            await driver.query(f"KILL CONNECTION {session:d}")
