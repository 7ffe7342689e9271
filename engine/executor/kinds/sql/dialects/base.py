"""What a SQL tool needs of each kind of database."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import chain
from typing import Any, Generic, TypeVar

import asyncpg
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from config.tools.sql import SqlToolSpec
from engine.contracts.result import ToolFailure
from engine.contracts.rows import CHUNK_ROWS

MAX_ROWS = 50_000
DRIVER_ERRORS = (sa.exc.SQLAlchemyError, asyncpg.PostgresError, asyncpg.InterfaceError, OSError)

Execute = Callable[[], Awaitable[object]]
Found = TypeVar("Found")


@dataclass
class Statement(Generic[Found]):
    execute: Callable[[sa.Connection], Found]
    # None for a read of Errand's own, which needs no guard.
    spec: SqlToolSpec | None = None
    values: dict[str, Any] | None = None
    # Set by the pool. Until then the database cannot have done anything.
    is_connected: bool = False

    @property
    def writes(self) -> bool:
        """A read is rolled back, which also undoes a setting that it changed in PostgreSQL."""
        return self.spec is not None and self.spec.effect != "read"


class Pool(ABC):
    """The connections to one database."""

    # Whether a moment that is bound compares rightly with any column of times.
    keeps_zones = False

    @abstractmethod
    async def run(self, statement: Statement[Found]) -> Found:
        """In a transaction of its own. Cancelling it stops the database's work."""

    @abstractmethod
    async def close(self) -> None: ...

    def rows_of(self, result: sa.CursorResult[Any]) -> Iterable[Sequence[Any]]:
        return chain.from_iterable(result.partitions(CHUNK_ROWS))

    def bindable(self, value: object) -> object:
        return value

    def allowing(self, connection: sa.Connection, rows: int) -> AbstractContextManager[None]:
        """Within it a query may give so many rows, even where the server is what ends a long result."""
        return nullcontext()

    @abstractmethod
    def failure(self, cause: BaseException, connected: bool) -> ToolFailure:
        """It quotes no data."""


class ServerPool(Pool):
    def __init__(self, url: sa.URL, read_only: bool) -> None:
        self._engine = self.engine(url, read_only)

    @abstractmethod
    def engine(self, url: sa.URL, read_only: bool) -> AsyncEngine: ...

    @abstractmethod
    async def guarded(
        self, connection: AsyncConnection, spec: SqlToolSpec, values: dict[str, Any], execute: Execute
    ) -> Any:
        """Execute the statement so that a read changes nothing, and so that cancelling stops the database's work."""

    async def run(self, statement: Statement[Found]) -> Found:
        async with self._engine.connect() as connection:
            statement.is_connected = True
            if statement.spec is None:
                return await connection.run_sync(statement.execute)
            found: Found = await self.guarded(
                connection, statement.spec, statement.values or {}, lambda: connection.run_sync(statement.execute)
            )
            if statement.writes:
                await connection.commit()
            return found

    async def close(self) -> None:
        await self._engine.dispose()
