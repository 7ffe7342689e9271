"""SQLite's quick path. Transactions that arrive together share one commit, and so one flush to disk."""

import asyncio
import contextvars
import sqlite3
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

from engine.state.db.statements import Conflict, Prepared, Write

_LOCK_WAIT_SECONDS, _LOCK_POLL_SECONDS = 2, 0.005
_MOST_AT_ONCE = 100
# The share of its time that the event loop may spend in commits, and how much of that it may save up.
_SHARE, _MOST_SAVED_SECONDS = 0.2, 0.2
# After a batch of this many, sharing commits pays for a while.
_CROWD, _CROWDED_SECONDS = 8, 0.5
_Waiting = tuple[Sequence[Write], asyncio.Future[None]]


class SqliteDriver:
    """Statements run on the event loop, where they take microseconds: a thread would wait for the interpreter's lock
    after each. So does the flush while that is quick and seldom. On a slow disk, or under load, it has a thread."""

    def __init__(self, path: str, one_writer: asyncio.Lock, pragmas: Sequence[str]) -> None:
        self._path, self._one_writer, self._pragmas = path, one_writer, pragmas
        self._waiting: list[_Waiting] = []
        self._writing: asyncio.Task[None] | None = None
        self._flusher = ThreadPoolExecutor(1, "state-flush")
        self._time_spent_until = self._crowded_until = 0.0

    @cached_property
    def _reader(self) -> sqlite3.Connection:
        return self._connect()

    @cached_property
    def _writer(self) -> sqlite3.Connection:
        return self._connect()

    async def fetch(self, statement: Prepared, values: Mapping[str, Any]) -> list[Any]:
        compiled = statement.on("sqlite")
        return compiled.rows(self._reader.execute(compiled.sql, compiled.arguments(values)).fetchall())

    async def commit(self, writes: Sequence[Write]) -> None:
        if self._has_committed_at_once(writes):
            return
        self._waiting.append((writes, done := asyncio.get_running_loop().create_future()))
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._keep_writing(), context=contextvars.Context())
        await done

    async def close(self) -> None:
        if self._writing:
            self._writing.cancel()
            await asyncio.gather(self._writing, return_exceptions=True)
        self._flusher.shutdown()
        for name in ("_reader", "_writer"):
            if connection := vars(self).pop(name, None):
                connection.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, timeout=0, isolation_level=None, check_same_thread=False)
        for pragma in self._pragmas:
            connection.execute(pragma)
        return connection

    def _has_committed_at_once(self, writes: Sequence[Write]) -> bool:
        """Handing a commit to another task and a thread takes far longer than a quick disk does."""
        began = time.perf_counter()
        if self._waiting or self._one_writer.locked() or began < max(self._time_spent_until, self._crowded_until):
            return False
        try:
            self._writer.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return False
        try:
            self._execute(writes)
            self._flush()
        except BaseException:
            self._writer.rollback()
            raise
        finally:
            unspent = max(self._time_spent_until, began - _MOST_SAVED_SECONDS / _SHARE)
            self._time_spent_until = unspent + (time.perf_counter() - began) / _SHARE
        return True

    async def _keep_writing(self) -> None:
        while self._waiting:
            async with self._one_writer:
                batch, self._waiting = self._waiting[:_MOST_AT_ONCE], self._waiting[_MOST_AT_ONCE:]
                if len(batch) >= _CROWD:
                    self._crowded_until = time.perf_counter() + _CROWDED_SECONDS
                try:
                    await self._begin()
                    errors = [self._attempt(writes) for writes, _ in batch]
                    await asyncio.get_running_loop().run_in_executor(self._flusher, self._flush)
                except sqlite3.Error as error:
                    errors = [error] * len(batch)
                    if connection := vars(self).pop("_writer", None):
                        connection.close()
            for (_, done), failure in zip(batch, errors, strict=True):
                if not done.done():
                    done.set_exception(failure) if failure else done.set_result(None)

    async def _begin(self) -> None:
        for left in reversed(range(round(_LOCK_WAIT_SECONDS / _LOCK_POLL_SECONDS))):
            try:
                self._writer.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                if not left:
                    raise
                await asyncio.sleep(_LOCK_POLL_SECONDS)
            else:
                return

    def _attempt(self, writes: Sequence[Write]) -> Exception | None:
        execute, failure = self._writer.execute, None
        execute("SAVEPOINT one")
        try:
            self._execute(writes)
        except sqlite3.OperationalError:
            raise
        except Exception as error:  # noqa: BLE001 - It is its own caller's, and must not undo the others.
            execute("ROLLBACK TO one")
            failure = error
        execute("RELEASE one")
        return failure

    def _execute(self, writes: Sequence[Write]) -> None:
        for write in writes:
            compiled = write.statement.on("sqlite")
            changed = self._writer.executemany(compiled.sql, map(compiled.arguments, write.rows or [write.values]))
            if write.is_guard and not changed.rowcount:
                raise Conflict

    def _flush(self) -> None:
        self._writer.commit()
