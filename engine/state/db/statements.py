"""Statements that are compiled once and run on the bare driver. Building one anew costs more than running it."""

from collections import namedtuple
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.sql.compiler import SQLCompiler

DIALECTS: dict[str, sa.Dialect] = {
    "sqlite": sqlite.dialect(),
    "postgresql": postgresql.asyncpg.dialect(paramstyle="numeric_dollar"),  # type: ignore[no-untyped-call]
}


class Conflict(Exception):
    """A row changed since it was read. Nothing was written: read again, and apply again."""


class Compiled:
    def __init__(self, statement: sa.ClauseElement, dialect: sa.Dialect, suffix: str) -> None:
        compiled = statement.compile(dialect=dialect)
        assert isinstance(compiled, SQLCompiler)
        self.sql = compiled.string + suffix
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup or ()]
        self._binds = [
            (name, bind.value, bind.type.dialect_impl(dialect).bind_processor(dialect)) for name, bind in binds
        ]
        columns = list(statement.selected_columns) if isinstance(statement, sa.Select) else []
        self._row: Any = namedtuple("Row", [column.name for column in columns])  # type: ignore[misc]
        self._readers = [column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns]

    def arguments(self, given: Mapping[str, Any]) -> list[Any]:
        return [write(given.get(name, own)) if write else given.get(name, own) for name, own, write in self._binds]

    def rows(self, raw: Iterable[Sequence[Any]]) -> list[Any]:
        return [
            self._row._make([read(value) if read else value for read, value in zip(self._readers, row, strict=True)])
            for row in raw
        ]


class Prepared:
    """Its `bindparam`s are given by name. It cannot hold an IN list."""

    def __init__(self, statement: sa.ClauseElement, *, once: bool = False) -> None:
        """With `once`, an insert leaves an existing row as it is."""
        self._statement, self._suffix = statement, " ON CONFLICT DO NOTHING" if once else ""
        self._compiled: dict[str, Compiled] = {}

    def on(self, backend: str) -> Compiled:
        if backend not in self._compiled:
            self._compiled[backend] = Compiled(self._statement, DIALECTS[backend], self._suffix)
        return self._compiled[backend]

    def write(self, **values: Any) -> "Write":
        return Write(self, values)

    def writes(self, rows: Sequence[Mapping[str, Any]]) -> "Write":
        return Write(self, {}, is_ordered=True, rows=rows)

    def guard(self, **values: Any) -> "Write":
        return Write(self, values, is_guard=True)


class Write(NamedTuple):
    statement: Prepared
    values: Mapping[str, Any]
    # True if the whole transaction is a Conflict unless this changes a row.
    is_guard: bool = False
    # True if it may touch a row that another of its transaction does.
    is_ordered: bool = False
    # In place of `values`, to run it once for each.
    rows: Sequence[Mapping[str, Any]] = ()


def rare(statement: sa.ClauseElement, *, is_guard: bool = False) -> Write:
    # Without `inline`, an insert would ask for its key back.
    return Write(
        Prepared(statement.inline() if isinstance(statement, sa.Insert) else statement), {}, is_guard, is_ordered=True
    )


def given(*names: str) -> dict[str, Any]:
    return {name: sa.bindparam(name) for name in names}
