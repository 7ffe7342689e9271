"""PostgreSQL's quick path. A whole transaction is one statement, and so one round trip."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import asyncpg
import sqlalchemy as sa

from engine.state.statements import DIALECTS, Conflict, Prepared, Write

CONNECTIONS = 8
# A connection whose far end has vanished says nothing.
_TIMEOUT_SECONDS = 30
# A worker that freezes or vanishes in mid-transaction would keep its rows locked from the one that takes over.
LET_GO = "SET LOCAL idle_in_transaction_session_timeout = '10s'"


class PostgresLane:
    def __init__(self, url: sa.URL) -> None:
        options = DIALECTS["postgresql"].create_connect_args(url)[1]
        self._options = {name: value for name, value in options.items() if not name.startswith("prepared_statement")}
        self._room = asyncio.Semaphore(CONNECTIONS)
        self._idle: list[asyncpg.Connection] = []

    async def fetch(self, statement: Prepared, values: Mapping[str, Any]) -> list[Any]:
        compiled = statement.on("postgresql")
        return compiled.rows(await self._run([(compiled.sql, compiled.arguments(values))]))

    async def commit(self, writes: Sequence[Write]) -> None:
        groups = [[write] for write in writes] if any(write.is_ordered for write in writes) else [writes]
        try:
            await self._run([_as_one(group) for group in groups])
        except asyncpg.DivisionByZeroError:
            raise Conflict from None

    async def close(self) -> None:
        while self._idle:
            self._idle.pop().terminate()

    async def _run(self, statements: Sequence[tuple[str, list[Any]]]) -> Any:
        async with self._room:
            self._idle = [one for one in self._idle if not one.is_closed()]
            connection = self._idle.pop() if self._idle else await self._connect()
            try:
                if statements[1:]:
                    async with connection.transaction():
                        await connection.execute(LET_GO)
                        rows = [await connection.fetch(sql, *arguments) for sql, arguments in statements][-1]
                else:
                    rows = await connection.fetch(statements[0][0], *statements[0][1])
            except asyncpg.DivisionByZeroError:
                self._idle.append(connection)
                raise
            except BaseException:
                connection.terminate()
                raise
            self._idle.append(connection)
            return rows

    async def _connect(self) -> asyncpg.Connection:
        return await asyncpg.connect(**self._options, statement_cache_size=300, command_timeout=_TIMEOUT_SECONDS)


def _as_one(writes: Sequence[Write]) -> tuple[str, list[Any]]:
    arguments = [one for write in writes for one in write.statement.on("postgresql").arguments(write.values)]
    return _joined(tuple((write.statement.on("postgresql").sql, write.is_guard) for write in writes)), arguments


@lru_cache(maxsize=1000)
def _joined(parts: tuple[tuple[str, bool], ...]) -> str:
    """They run in the order in which they are counted. A guard that changes no row divides by zero, undoing all."""
    named, counts, used = [], [], 0
    for number, (sql, is_guard) in enumerate(parts):
        pieces = re.split(r"(?<=\$)(\d+)", sql)
        own = list(map(int, pieces[1::2]))
        pieces[1::2] = [str(one + used) for one in own]
        used += max(own, default=0)
        named.append(f"w{number} AS ({''.join(pieces)} RETURNING 1)")
        counts.append(f"{'1 / ' if is_guard else ''}(SELECT count(*) FROM w{number})")
    return f"WITH {', '.join(named)} SELECT {', '.join(counts)}"
