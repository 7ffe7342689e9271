"""What a SQL tool needs of each kind of database."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any

import asyncpg
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from config.tools.sql import SqlToolSpec
from engine.contracts.result import ToolFailure

MAX_ROWS = 50_000
DRIVER_ERRORS = (sa.exc.SQLAlchemyError, asyncpg.PostgresError, asyncpg.InterfaceError, OSError)

Execute = Callable[[], Awaitable[object]]


class Dialect(ABC):
    @abstractmethod
    def engine(self, url: sa.URL, read_only: bool) -> AsyncEngine: ...

    def bindable(self, value: object) -> object:
        return value

    @abstractmethod
    async def guarded(
        self, connection: AsyncConnection, spec: SqlToolSpec, values: dict[str, Any], execute: Execute
    ) -> object:
        """Execute the statement so that a read changes nothing, and so that cancelling stops the database's work."""

    @abstractmethod
    def failure(self, cause: BaseException, connected: bool) -> ToolFailure:
        """It quotes no data."""
