"""Tools that are one SQL statement, with bound parameters."""

import asyncio
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import SecretStr
from sqlalchemy.util import await_only

from config.databases import async_url
from config.reports import REPORT_SCOPE
from config.tools.base import is_supplied
from config.tools.sql import SqlToolSpec
from engine.contracts.result import Call, Clues, ErrorCode, ToolFailure
from engine.contracts.rows import MAX_ROWS as MAX_REPORT_ROWS
from engine.contracts.rows import Rows, in_columns
from engine.executor.clues import marks_in
from engine.executor.kinds.sql.dialects.base import DRIVER_ERRORS, MAX_ROWS, Pool, Statement
from engine.executor.kinds.sql.dialects.mysql import Mysql
from engine.executor.kinds.sql.dialects.postgresql import Postgresql
from engine.executor.kinds.sql.dialects.sqlite import Sqlite

_PROCEDURE = re.compile(r"(?:\s|--.*\n|#.*\n|/\*[\s\S]*?\*/)*(?:call|begin)\b", re.IGNORECASE)
_STREAMED = {"stream_results": True}
_ABOUT_THE_DATABASE = ("says_pool", "says_permission", "says_credentials")
_POOLS: dict[str, Callable[[sa.URL, bool], Pool]] = {"sqlite": Sqlite, "postgresql": Postgresql, "mysql": Mysql}


class SqlPools:
    """Two pools for each database, so that nothing a write leaves in its session reaches a read."""

    def __init__(self, urls: Mapping[str, SecretStr], root: Path) -> None:
        self._urls, self._root = urls, root
        self._pools: dict[tuple[str, bool], Pool] = {}

    def get(self, name: str, *, read_only: bool) -> Pool:
        if name not in self._urls:
            raise ToolFailure(ErrorCode.MISCONFIGURED, f"errand.yaml has no database `{name}`")
        if (name, read_only) not in self._pools:
            url = async_url(self._urls[name], self._root)
            self._pools[name, read_only] = _POOLS[url.get_backend_name()](url, read_only)
        return self._pools[name, read_only]

    async def close(self) -> None:
        for pool in self._pools.values():
            await pool.close()


@dataclass(frozen=True)
class SqlTool:
    spec: SqlToolSpec
    pools: SqlPools

    @cached_property
    def _sql(self) -> sa.TextClause:
        return sa.text(self.spec.sql)

    async def __call__(self, call: Call) -> object:
        pool = self.pools.get(self.spec.database, read_only=self.spec.effect == "read")
        given = {name: value for name, value in call.args.items() if not is_supplied(name)} | call.supplied
        if REPORT_SCOPE in self.spec.scopes and not pool.keeps_zones:
            # Compared with text, or with a time of no zone, a moment would cut rows off without a sign.
            given |= {moment: given[day] for moment, day in (("since", "start"), ("until", "end")) if moment in given}
        values = {name: pool.bindable(_whole(given.get(name))) for name in self.spec.parameters}
        # Rows that are checked or converted must be looked at one by one.
        is_plain = self.spec.returns == "rows" and not (
            self.spec.output or self.spec.map_output or self.spec.fails_when
        )
        execute = partial(self._stream, pool) if call.is_bulk and is_plain else self._execute
        statement = Statement(partial(execute, values), self.spec, values)
        try:
            return await pool.run(statement)
        except DRIVER_ERRORS as error:
            failure = pool.failure(cause := getattr(error, "orig", None) or error, statement.is_connected)
            # A procedure can commit part of its work before it fails.
            if statement.is_connected and statement.writes and _PROCEDURE.match(self.spec.sql):
                failure = ToolFailure(ErrorCode.SERVER_ERROR, f"the procedure failed: {failure}")
            # Only what a database says of itself: its other messages quote the data.
            marks = [mark for mark in marks_in(str(cause)) if mark in _ABOUT_THE_DATABASE]
            if failure.result.error_code != ErrorCode.REJECTED:
                failure.result = failure.result.model_copy(update={"clues": Clues(marks=marks)})
            raise failure from None

    def _stream(self, pool: Pool, values: dict[str, Any], connection: sa.Connection) -> object:
        with (
            pool.allowing(connection, MAX_REPORT_ROWS),
            connection.execute(self._sql, values, execution_options=_STREAMED) as stream,
        ):
            rows = Rows(list(stream.keys()))
            for columns in in_columns(pool.rows_of(stream)):
                if connection.dialect.is_async:
                    # This runs on the event loop, which compressing would hold up.
                    await_only(asyncio.to_thread(rows.add_columns, columns))
                else:
                    rows.add_columns(columns)
        return rows

    def _execute(self, values: dict[str, Any], connection: sa.Connection) -> object:
        if self.spec.effect == "read":
            with connection.execute(self._sql, values, execution_options=_STREAMED) as stream:
                found = stream.mappings().fetchmany(MAX_ROWS + 1)
        else:
            result = connection.execute(self._sql, values)
            if not result.returns_rows:
                return {"changed": result.rowcount}
            found = result.mappings().all()
        if len(found) > MAX_ROWS:
            raise ToolFailure(ErrorCode.TOO_LARGE, f"the query gives more than {MAX_ROWS:,} rows")
        rows = [{column: _exact(value) for column, value in row.items()} for row in found]
        if self.spec.returns == "rows":
            return rows
        if len(rows) > 1:
            raise ToolFailure(
                ErrorCode.BAD_STATEMENT, f"the query gives {len(rows)} rows, and the tool says `returns: row`"
            )
        return rows[0] if rows else None


def _whole(value: object) -> object:
    if isinstance(value, dict):
        raise ToolFailure(ErrorCode.BAD_ARGUMENTS, "an argument has parts; pass one of them, such as `.amount`")
    return value


def _exact(value: object) -> object:
    """A float as the decimal that was meant: 15 digits survive the trip through binary."""
    return Decimal(f"{value:.15g}") if isinstance(value, float) else value
