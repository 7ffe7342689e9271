"""PostgreSQL's quick path. A whole transaction is one statement, and statements of one shape share a round trip."""

import asyncio
import contextvars
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import asyncpg
import sqlalchemy as sa

from config.postgres import asyncpg_arguments
from engine.state.db.statements import Conflict, Prepared, Write

CONNECTIONS = 8
# Few enough that this process can go on with one batch's answers while the database does the next.
_MOST_AT_ONCE = 12
# A connection whose far end has vanished says nothing.
_TIMEOUT_SECONDS = 30
# A worker that freezes or vanishes in mid-transaction would keep its rows locked from the one that takes over.
LET_GO = "SET LOCAL idle_in_transaction_session_timeout = '10s'"
# These undo a whole batch, and are the fault of some of it.
_ONE_OF_THEM = (asyncpg.DataError, asyncpg.IntegrityConstraintViolationError, asyncpg.DeadlockDetectedError)
_Waiting = tuple[list[Any], asyncio.Future[list[Any]]]


class PostgresDriver:
    def __init__(self, url: sa.URL) -> None:
        self._options = asyncpg_arguments(url)
        self._room = asyncio.Semaphore(CONNECTIONS)
        self._idle: list[asyncpg.Connection] = []
        self._waiting: dict[str, list[_Waiting]] = {}
        self._senders: set[asyncio.Task[None]] = set()

    async def fetch(self, statement: Prepared, values: Mapping[str, Any]) -> list[Any]:
        compiled = statement.on("postgresql")
        arguments = compiled.arguments(values)
        numbered = f"SELECT ${len(arguments) + 1}::integer, {compiled.sql.removeprefix('SELECT ')}"
        return compiled.rows(await self._with_its_like(numbered, arguments))

    async def commit(self, writes: Sequence[Write]) -> None:
        try:
            if any(write.is_ordered for write in writes):
                await self._run(partial(_in_order, writes))
            else:
                await self._with_its_like(*_as_one(writes))
        except asyncpg.DivisionByZeroError:
            raise Conflict from None

    async def close(self) -> None:
        for sender in self._senders:
            sender.cancel()
        await asyncio.gather(*self._senders, return_exceptions=True)
        while self._idle:
            self._idle.pop().terminate()

    async def _with_its_like(self, sql: str, arguments: list[Any]) -> list[Any]:
        """Those that arrive together share a round trip and a commit. None joins one that has already left."""
        if sql not in self._waiting:
            self._waiting[sql] = []
            self._senders.add(sender := asyncio.create_task(self._keep_sending(sql), context=contextvars.Context()))
            sender.add_done_callback(self._senders.discard)
        done: asyncio.Future[list[Any]] = asyncio.get_running_loop().create_future()
        self._waiting[sql].append((arguments, done))
        return await done

    async def _keep_sending(self, sql: str) -> None:
        while batch := self._waiting[sql][:_MOST_AT_ONCE]:
            del self._waiting[sql][:_MOST_AT_ONCE]
            await self._send(sql, batch)
        del self._waiting[sql]

    async def _send(self, sql: str, batch: list[_Waiting]) -> None:
        failure, answers = None, [list[Any]() for _ in batch]
        try:
            if sql.startswith("SELECT"):
                # Each row comes with the number of whoever asked for it.
                numbered = [(*arguments, number) for number, (arguments, _) in enumerate(batch)]
                for number, *row in await self._run(lambda connection: connection.fetchmany(sql, numbered)):
                    answers[number].append(row)
            else:
                await self._run(lambda connection: connection.executemany(sql, [arguments for arguments, _ in batch]))
        except Exception as error:  # noqa: BLE001 - It is its callers'.
            if batch[1:] and isinstance(error, _ONE_OF_THEM):
                await asyncio.gather(*(self._send(sql, [waiting]) for waiting in batch))
                return
            failure = error
        for (_, done), rows in zip(batch, answers, strict=True):
            if not done.done():
                done.set_exception(failure) if failure else done.set_result(rows)

    async def _run(self, work: Callable[[asyncpg.Connection], Awaitable[Any]]) -> Any:
        async with self._room:
            self._idle = [connection for connection in self._idle if not connection.is_closed()]
            connection = self._idle.pop() if self._idle else await self._connect()
            try:
                rows = await work(connection)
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


async def _in_order(writes: Sequence[Write], connection: asyncpg.Connection) -> None:
    async with connection.transaction():
        await connection.execute(LET_GO)
        for write in writes:
            if write.rows:
                compiled = write.statement.on("postgresql")
                await connection.executemany(compiled.sql, list(map(compiled.arguments, write.rows)))
            else:
                sql, arguments = _as_one([write])
                await connection.execute(sql, *arguments)


def _as_one(writes: Sequence[Write]) -> tuple[str, list[Any]]:
    arguments = [value for write in writes for value in write.statement.on("postgresql").arguments(write.values)]
    return _joined(tuple((write.statement.on("postgresql").sql, write.is_guard) for write in writes)), arguments


@lru_cache(maxsize=1000)
def _joined(parts: tuple[tuple[str, bool], ...]) -> str:
    """They run in the order in which they are counted. A guard that changes no row divides by zero, undoing all."""
    named, counts, used = [], [], 0
    for number, (sql, is_guard) in enumerate(parts):
        pieces = re.split(r"(?<=\$)(\d+)", sql)
        own = list(map(int, pieces[1::2]))
        pieces[1::2] = [str(place + used) for place in own]
        used += max(own, default=0)
        named.append(f"w{number} AS ({''.join(pieces)} RETURNING 1)")
        counts.append(f"{'1 / ' if is_guard else ''}(SELECT count(*) FROM w{number})")
    return f"WITH {', '.join(named)} SELECT {', '.join(counts)}"
