"""PostgreSQL."""

import ssl
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from config.postgres import asyncpg_arguments
from config.tools.sql import SqlToolSpec
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.sql.dialects.base import Execute, ServerPool

# By the class of the SQLSTATE. After each of these the transaction is known to be rolled back.
_SQLSTATE_CLASSES = {
    "22": ErrorCode.REJECTED,
    "23": ErrorCode.REJECTED,
    "25": ErrorCode.BAD_STATEMENT,
    "28": ErrorCode.UNAUTHORIZED,
    "3D": ErrorCode.MISCONFIGURED,
    "40": ErrorCode.BUSY,
    "42": ErrorCode.BAD_STATEMENT,
    "53": ErrorCode.BUSY,
    "55": ErrorCode.BUSY,
    "P0": ErrorCode.REJECTED,
}
# Behind a pooler in transaction mode, a statement that was prepared under a name is in somebody else's session.
_NO_SESSION_STATE = {
    "statement_cache_size": 0,
    "prepared_statement_cache_size": 0,
    "prepared_statement_name_func": lambda: "",
}


class Postgresql(ServerPool):
    keeps_zones = True

    def engine(self, url: sa.URL, read_only: bool) -> AsyncEngine:
        return create_async_engine(
            url.set(query={}),
            connect_args=asyncpg_arguments(url) | _NO_SESSION_STATE,
            pool_pre_ping=True,
            hide_parameters=True,
            execution_options={"postgresql_readonly": read_only},
        )

    async def guarded(
        self, connection: AsyncConnection, spec: SqlToolSpec, values: dict[str, Any], execute: Execute
    ) -> object:
        if spec.effect == "read":
            # A read-only transaction allows COPY TO a file, DO and SET. None of them can be explained.
            await connection.execute(sa.text(f"EXPLAIN (COSTS OFF) {spec.sql}"), values)
        return await execute()

    def failure(self, cause: BaseException, connected: bool) -> ToolFailure:
        if isinstance(cause, ssl.SSLError) and not connected:
            return ToolFailure(ErrorCode.TLS, "TLS with the database failed: `errand doctor` says why")
        state = getattr(cause, "sqlstate", None) or ""
        code = _SQLSTATE_CLASSES.get(state[:2], ErrorCode.CONNECTION_LOST if connected else ErrorCode.UNREACHABLE)
        # A message about the data quotes the data.
        about_the_statement = code == ErrorCode.BAD_STATEMENT
        message = str(cause).splitlines()[0].rpartition(">: ")[2] if about_the_statement else type(cause).__name__
        return ToolFailure(code, f"{message} (SQLSTATE {state})" if state else message)
