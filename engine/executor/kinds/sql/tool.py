"""Tools that are one SQL statement, with bound parameters."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import SecretStr
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from config.databases import async_url
from config.tools.base import is_supplied
from config.tools.sql import SqlToolSpec
from engine.contracts.result import Call, Clues, ErrorCode, ToolFailure
from engine.contracts.rows import CHUNK_ROWS, Rows
from engine.executor.clues import marks_in
from engine.executor.kinds.sql.dialects.base import DRIVER_ERRORS, MAX_ROWS, Dialect
from engine.executor.kinds.sql.dialects.mysql import Mysql
from engine.executor.kinds.sql.dialects.postgresql import Postgresql
from engine.executor.kinds.sql.dialects.sqlite import Sqlite

_PROCEDURE = re.compile(r"(?:\s|--.*\n|#.*\n|/\*[\s\S]*?\*/)*(?:call|begin)\b", re.IGNORECASE)
_ABOUT_THE_DATABASE = ("says_pool", "says_permission", "says_credentials")
_DIALECTS: dict[str, Dialect] = {"sqlite": Sqlite(), "postgresql": Postgresql(), "mysql": Mysql()}


class SqlPools:
    """Two pools for each database, so that nothing a write leaves in its session reaches a read."""

    def __init__(self, urls: Mapping[str, SecretStr], root: Path) -> None:
        self._urls, self._root = urls, root
        self._engines: dict[tuple[str, bool], AsyncEngine] = {}

    def engine(self, name: str, *, read_only: bool) -> AsyncEngine:
        if name not in self._urls:
            raise ToolFailure(ErrorCode.MISCONFIGURED, f"errand.yaml has no database `{name}`")
        if (name, read_only) not in self._engines:
            url = async_url(self._urls[name], self._root)
            self._engines[name, read_only] = _DIALECTS[url.get_backend_name()].engine(url, read_only)
        return self._engines[name, read_only]

    async def close(self) -> None:
        for engine in self._engines.values():
            await engine.dispose()


@dataclass(frozen=True)
class SqlTool:
    spec: SqlToolSpec
    pools: SqlPools

    async def __call__(self, call: Call) -> object:
        engine = self.pools.engine(self.spec.database, read_only=self.spec.effect == "read")
        dialect = _DIALECTS[engine.url.get_backend_name()]
        given = {name: value for name, value in call.args.items() if not is_supplied(name)} | call.supplied
        values = {name: dialect.bindable(_whole(given.get(name))) for name in self.spec.parameters}
        # Rows that are checked or converted must be looked at one by one.
        is_plain = self.spec.returns == "rows" and not (
            self.spec.output or self.spec.map_output or self.spec.fails_when
        )
        execute, connected = self._stream if call.is_bulk and is_plain else self._execute, False
        try:
            async with engine.connect() as connection:
                connected = True
                data = await dialect.guarded(connection, self.spec, values, partial(execute, connection, values))
                # A read is rolled back, which also undoes a setting that it changed in PostgreSQL.
                if self.spec.effect != "read":
                    await connection.commit()
                return data
        except DRIVER_ERRORS as error:
            failure = dialect.failure(cause := getattr(error, "orig", None) or error, connected)
            # A procedure can commit part of its work before it fails.
            if connected and self.spec.effect != "read" and _PROCEDURE.match(self.spec.sql):
                failure = ToolFailure(ErrorCode.SERVER_ERROR, f"the procedure failed: {failure}")
            # Only what a database says of itself: its other messages quote the data.
            marks = [mark for mark in marks_in(str(cause)) if mark in _ABOUT_THE_DATABASE]
            if failure.result.error_code != ErrorCode.REJECTED:
                failure.result = failure.result.model_copy(update={"clues": Clues(marks=marks)})
            raise failure from None

    async def _stream(self, connection: AsyncConnection, values: dict[str, Any]) -> object:
        async with connection.stream(sa.text(self.spec.sql), values) as stream:
            rows = Rows(list(stream.keys()))
            async for chunk in stream.partitions(CHUNK_ROWS):
                await asyncio.to_thread(rows.add, chunk)
        return rows

    async def _execute(self, connection: AsyncConnection, values: dict[str, Any]) -> object:
        statement = sa.text(self.spec.sql)
        if self.spec.effect == "read":
            async with connection.stream(statement, values) as stream:
                found = await stream.mappings().fetchmany(MAX_ROWS + 1)
        else:
            result = await connection.execute(statement, values)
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
